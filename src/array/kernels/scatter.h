/* Sends values to the rows that their keys name: what put, its relatives and histogram share. */
#ifndef LCL_ARRAY_KERNELS_SCATTER_H
#define LCL_ARRAY_KERNELS_SCATTER_H

#include "array/api/take.h"

struct lcl_bins {
    struct lcl_block *edges; /* each bin's lower one, in the keys' type */
    size_t reached;          /* how many of the first bins a key can be in */
    uint64_t low, high;      /* the least and greatest key that counts */
    uint64_t scale;          /* bins to a unit, in the keys' type or for integers a float */
    float start;             /* where `low` lies, in bins */
};

/* Counts `values` into `counts`, a zeroed line of long. */
void lcl_count_in_bins(lua_State *L, struct lcl_queue *queue, struct lcl_node *values,
                       const struct lcl_bins *bins, const struct lcl_view *counts);

/* `values` has the array's type, and must broadcast to the selection's shape. */
void lcl_put(lua_State *L, const struct lcl_selection *selection, struct lcl_node *values);

#endif
