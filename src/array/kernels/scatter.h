/* Sends values to the rows that their keys name: what put, its relatives and histogram share. */
#ifndef LCL_ARRAY_KERNELS_SCATTER_H
#define LCL_ARRAY_KERNELS_SCATTER_H

#include "array/api/take.h"
#include "array/schedule/index.h"

struct lcl_bins {
    struct lcl_block *edges; /* each bin's lower one, in the keys' type */
    size_t reached;          /* how many of the first bins a key can be in */
    uint64_t low, high;      /* the least and greatest key that counts */
    uint64_t scale;          /* bins to a unit, in the keys' type or for integers a float */
    float start;             /* where `low` lies, in bins */
};

enum lcl_update { LCL_STORE_AT, LCL_ADD_AT, LCL_LEAST_AT, LCL_GREATEST_AT };

struct lcl_scatter {
    struct lcl_algorithm algorithm;
    enum lcl_update update;
    bool any_order;                 /* no two keys are equal, or their values are too */
    struct lcl_array *array;        /* whose memory the target is, if any */
    struct lcl_node *keys, *values; /* not empty. A histogram has bins, and no values */
    const struct lcl_bins *bins;
    struct lcl_view target;
    size_t outer, rows, inner;

    /* Set by lcl_send. */
    struct lcl_launcher *launcher;
    struct lcl_axes axes; /* the target's, or none if it is packed */
    size_t count;
};

void lcl_send(lua_State *L, struct lcl_queue *queue, struct lcl_scatter scatter);

/* `values` has the array's type, and must broadcast to the selection's shape. */
void lcl_put(lua_State *L, const struct lcl_selection *selection, struct lcl_node *values);

#endif
