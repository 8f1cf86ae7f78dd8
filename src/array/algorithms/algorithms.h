/* The functions of each algorithm. A method takes an array first; a maker does not. */
#ifndef LCL_ARRAY_ALGORITHMS_H
#define LCL_ARRAY_ALGORITHMS_H

#include "base/common.h"

extern const struct lcl_function lcl_random_makers[];
extern const struct lcl_function lcl_reduce_methods[];
extern const struct lcl_function lcl_sort_methods[], lcl_matmul_methods[];
extern const struct lcl_function lcl_npy_makers[], lcl_npy_methods[];
extern const struct lcl_function lcl_scan_methods[], lcl_filter_methods[], lcl_take_methods[];
extern const struct lcl_function lcl_scatter_methods[], lcl_histogram_methods[],
    lcl_concat_makers[];

#define LCL_ALGORITHM_MAKERS lcl_random_makers, lcl_npy_makers, lcl_concat_makers
#define LCL_ALGORITHM_METHODS                                                                      \
    lcl_reduce_methods, lcl_sort_methods, lcl_matmul_methods, lcl_npy_methods, lcl_scan_methods,   \
        lcl_filter_methods, lcl_take_methods, lcl_scatter_methods, lcl_histogram_methods

void lcl_open_random(lua_State *L);

#endif
