/* The functions of each algorithm. A method takes an array first; a maker does not. */
#ifndef LCL_ARRAY_KERNELS_ALGORITHMS_H
#define LCL_ARRAY_KERNELS_ALGORITHMS_H

#include "base/common.h"

extern const struct lcl_function lcl_random_makers[], lcl_concat_makers[], lcl_sort_methods[],
    lcl_matmul_methods[], lcl_scan_methods[], lcl_filter_methods[], lcl_scatter_methods[],
    lcl_histogram_methods[];

#define LCL_ALGORITHM_MAKERS lcl_random_makers, lcl_concat_makers
#define LCL_ALGORITHM_METHODS                                                                      \
    lcl_sort_methods, lcl_matmul_methods, lcl_scan_methods, lcl_filter_methods,                    \
        lcl_scatter_methods, lcl_histogram_methods

void lcl_open_random(lua_State *L);

#endif
