/* Nodes that reduce. */
#ifndef LCL_ARRAY_GRAPH_REDUCTION_H
#define LCL_ARRAY_GRAPH_REDUCTION_H

#include "array/graph/node.h"

struct lcl_reduction {
    enum lcl_fold fold;
    unsigned axes; /* a bit for each */
    bool keep;     /* the reduced axes stay, with length 1 */
    /* If set, the elements are taken in the order of these strides, where the result allows. */
    const struct lcl_layout *order;
    struct lcl_snippet *combiner; /* with `identity`, a constant, for a custom fold */
    struct lcl_node *identity;
};

static inline unsigned lcl_all_axes(const struct lcl_shape *shape) {
    return (1U << shape->rank) - 1;
}

/* The pinned result has the node's type, or is a long position from 1. An empty axis gives the
 * identity, so callers refuse it where there is none. */
struct lcl_node *lcl_reduce(lua_State *L, struct lcl_context *context, struct lcl_node *node,
                            const struct lcl_reduction *reduction);

#endif
