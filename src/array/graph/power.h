/* Powers whose exponent is a Lua number. */
#ifndef LCL_ARRAY_GRAPH_POWER_H
#define LCL_ARRAY_GRAPH_POWER_H

#include "array/graph/node.h"

static inline bool lcl_is_power(const struct lcl_operation *operation) {
    return operation == &lcl_operations[LCL_POWER] || operation == &lcl_operations[LCL_POW] ||
           operation == &lcl_operations[LCL_POWN];
}

/* A cheaper operation for these two inputs, which it may change, if `operation` is a power and the
 * second is the constant `exponent`. Else `operation` itself. */
const struct lcl_operation *lcl_simplify_power(const struct lcl_operation *operation,
                                               double exponent, struct lcl_node **inputs);

#endif
