/* When a value must be computed although nothing has asked for it. */
#ifndef LCL_ARRAY_SCHEDULE_GROWTH_H
#define LCL_ARRAY_SCHEDULE_GROWTH_H

#include "array/graph/node.h"

enum lcl_growth {
    LCL_MAY_GROW,
    LCL_TOO_DEEP,     /* cut its older half */
    LCL_ACCUMULATING, /* compute it: it gathers ever newer blocks */
};

/* For a node that is about to become an array. The answer depends only on the calls that the
 * program has made, and not on what is still alive. */
enum lcl_growth lcl_check_growth(struct lcl_node *node);

/* Whether it is a few element-wise steps from what is in memory, so that more can join its kernel.
 */
bool lcl_is_short_formula(struct lcl_node *node);

/* The bytes that it reads and no array or buffer has. */
size_t lcl_orphaned_bytes(struct lcl_node *node);

static inline bool lcl_is_worth_freeing(size_t held, size_t needed) {
    return held > needed + needed / 2 + LCL_KIB;
}

/* A block that only this value reads, element for element, so that its result can go there. */
struct lcl_block *lcl_reusable_block(const struct lcl_node *node);

#endif
