/* Building trees by NumPy's rules. Every result is pinned. */
#ifndef LCL_ARRAY_EXPRESSION_H
#define LCL_ARRAY_EXPRESSION_H

#include "array/node.h"

/* An operand: a tree, or with no node, the Lua number or boolean at `index`. A number is weak: it
 * takes the type of the arrays beside it. */
struct lcl_term {
    struct lcl_node *node;
    int index;
};

struct lcl_node *lcl_apply_terms(lua_State *L, struct lcl_context *context,
                                 const struct lcl_operation *operation,
                                 const struct lcl_term *terms);

/* In exact.c: the same for a binary operator whose operands no one type holds; else NULL. */
struct lcl_node *lcl_apply_exactly(lua_State *L, struct lcl_context *context,
                                   enum lcl_operator which, const struct lcl_term *terms);
/* The same for trees; give NULL for the operands that the operator does not take. */
struct lcl_node *lcl_apply(lua_State *L, struct lcl_context *context, enum lcl_operator which,
                           struct lcl_node *a, struct lcl_node *b, struct lcl_node *c);

/* `node` itself if it has that type. */
struct lcl_node *lcl_convert(lua_State *L, struct lcl_context *context, struct lcl_node *node,
                             enum lcl_scalar type);

/* `node` itself if it has that shape, to which it must broadcast. */
struct lcl_node *lcl_expand(lua_State *L, struct lcl_context *context, struct lcl_node *node,
                            const struct lcl_shape *shape);

#endif
