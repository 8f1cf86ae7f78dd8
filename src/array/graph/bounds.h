/* What can be told of integers without computing them, which spares indices their check. */
#ifndef LCL_ARRAY_GRAPH_BOUNDS_H
#define LCL_ARRAY_GRAPH_BOUNDS_H

#include "array/graph/node.h"

struct lcl_bounds lcl_bounds_of(const struct lcl_node *node);

struct lcl_bounds lcl_bounds_of_elements(enum lcl_dtype type, const void *elements, size_t count);

static inline struct lcl_bounds lcl_between(int64_t low, int64_t high) {
    return (struct lcl_bounds){low, high, true, low > 0 || high < 0};
}

#endif
