/* A product of matrices as a deferred expression. */
#ifndef LCL_ARRAY_LINALG_SUMS_H
#define LCL_ARRAY_LINALG_SUMS_H

#include "array/graph/node.h"

/* `count` products, each of `lines[0]` rows by `lines[1]` columns, along an inner axis. */
struct lcl_product_size {
    size_t count, lines[2], inner;
};

enum { LCL_SHORT_SUM = 8 }; /* the most terms that are written out */

/* Whether it is a stack whose products have at most this many rows and columns. */
static inline bool lcl_is_stack_within(const struct lcl_product_size *size, size_t side) {
    return size->count > 1 && LCL_MAX(size->lines[0], size->lines[1]) <= side;
}

enum { LCL_SMALL_SIDE = 16 };

/* Each operand holds `count` matrices or one, in row-major order; `lies_along` tells if its inner
 * axis runs along memory. The result is pinned, and has the products' elements in row-major order.
 */
struct lcl_node *lcl_sum_products(lua_State *L, struct lcl_context *context,
                                  const struct lcl_product_size *size,
                                  struct lcl_node *const operands[2], const bool lies_along[2]);

#endif
