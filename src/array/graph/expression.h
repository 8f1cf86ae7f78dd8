/* Element-wise nodes, by NumPy's rules. Every result is pinned. */
#ifndef LCL_ARRAY_GRAPH_EXPRESSION_H
#define LCL_ARRAY_GRAPH_EXPRESSION_H

#include "array/graph/indexing.h"

/* An operand: a node, or without one, the Lua number, boolean or complex value at `index`. That is
 * weak: it takes the type of the arrays beside it. */
struct lcl_term {
    struct lcl_node *node;
    int index;
};

struct lcl_node *lcl_apply_terms(lua_State *L, struct lcl_context *context,
                                 const struct lcl_operation *operation,
                                 const struct lcl_term *terms);

/* Whether, for floats of one type and shape and for numbers, that only makes a node of the
 * operation; and the same for a fast path, with numbers made constants. */
bool lcl_is_plain(const struct lcl_operation *operation);
struct lcl_node *lcl_try_plainly(const struct lcl_operation *operation,
                                 const struct lcl_view *operand, struct lcl_node *const *inputs);

/* In exact.c: the same for a binary operator whose operands no one type holds; else NULL. */
struct lcl_node *lcl_apply_exactly(lua_State *L, struct lcl_context *context,
                                   enum lcl_operator which, const struct lcl_term *terms);
/* The same for nodes; give NULL for the operands that the operator does not take. */
struct lcl_node *lcl_apply(lua_State *L, struct lcl_context *context, enum lcl_operator which,
                           struct lcl_node *a, struct lcl_node *b, struct lcl_node *c);

/* `node` itself if it has that type. */
struct lcl_node *lcl_convert(lua_State *L, struct lcl_node *node, enum lcl_dtype type);

/* A complex number of two floats or two doubles, and a part of one. */
struct lcl_node *lcl_pair(lua_State *L, struct lcl_node *re, struct lcl_node *im);
struct lcl_node *lcl_part(lua_State *L, struct lcl_node *node, bool imaginary);

_Noreturn void lcl_refuse_order(lua_State *L, enum lcl_dtype type);

/* An operation as it stands, with no rule for types. It broadcasts `inputs`, in place. */
struct lcl_node *lcl_elementwise(lua_State *L, const struct lcl_operation *operation,
                                 enum lcl_dtype type, struct lcl_node **inputs, unsigned count);

#endif
