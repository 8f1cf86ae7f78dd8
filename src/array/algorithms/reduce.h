/* Reduces a tree along an axis, or whole. */
#ifndef LCL_ARRAY_ALGORITHMS_REDUCE_H
#define LCL_ARRAY_ALGORITHMS_REDUCE_H

#include "array/node.h"
#include "array/snippet.h"

enum lcl_fold {
    LCL_SUM,
    LCL_PRODUCT,
    LCL_LEAST,
    LCL_GREATEST,
    LCL_PLACE_OF_LEAST,
    LCL_PLACE_OF_GREATEST,
    LCL_CUSTOM_FOLD
};

enum { LCL_ALL_AXES = -1 };

struct lcl_reduction {
    enum lcl_fold fold;
    int axis;
    bool keep;                          /* the reduced axes stay, with length 1 */
    const struct lcl_snippet *combiner; /* with `identity`, for a custom fold */
    uint64_t identity;
    bool for_host; /* the result is for lcl_push_reduced, so a sum may come as a row of parts */
};

/* The result is in a new block. It has the node's type, or is a long position from 1. An empty axis
 * gives the identity, so callers refuse it where there is none. */
struct lcl_view lcl_reduce(lua_State *L, struct lcl_queue *queue, struct lcl_node *node,
                           const struct lcl_reduction *reduction);

/* Pushes the one value of a reduction of all axes. */
void lcl_push_reduced(lua_State *L, struct lcl_queue *queue, const struct lcl_view *result);

#endif
