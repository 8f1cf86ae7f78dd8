/* Sends values to the rows that their keys name: what put, add_at and histogram share. */
#ifndef LCL_ARRAY_ALGORITHMS_SCATTER_H
#define LCL_ARRAY_ALGORITHMS_SCATTER_H

#include "array/node.h"

/* In the keys' type: a histogram's edges, the outer two of them, and bins to a unit. */
struct lcl_bins {
    struct lcl_block *edges;
    uint64_t low, high, scale;
};

/* Counts `values` into `counts`, a zeroed line of long. */
void lcl_count_in_bins(lua_State *L, struct lcl_queue *queue, struct lcl_node *values,
                       const struct lcl_bins *bins, const struct lcl_view *counts);

#endif
