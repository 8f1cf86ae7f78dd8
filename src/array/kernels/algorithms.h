/* The functions of each algorithm. A method takes an array first; a maker does not. */
#ifndef LCL_ARRAY_KERNELS_ALGORITHMS_H
#define LCL_ARRAY_KERNELS_ALGORITHMS_H

#include "base/common.h"

extern const struct lcl_function lcl_random_makers[], lcl_concat_makers[], lcl_sort_methods[],
    lcl_matmul_methods[], lcl_scan_methods[], lcl_filter_methods[], lcl_scatter_methods[],
    lcl_moment_methods[], lcl_search_methods[];

#define LCL_ALGORITHM_MAKERS lcl_random_makers, lcl_concat_makers
#define LCL_ALGORITHM_METHODS                                                                      \
    lcl_sort_methods, lcl_matmul_methods, lcl_scan_methods, lcl_filter_methods,                    \
        lcl_scatter_methods, lcl_moment_methods, lcl_search_methods

/* These serve the functions in lua/opencl/array/. */
extern const struct lcl_function lcl_fft_primitives[], lcl_linalg_primitives[],
    lcl_operand_primitives[], lcl_histogram_primitives[];
#define LCL_ALGORITHM_PRIMITIVES                                                                   \
    lcl_fft_primitives, lcl_linalg_primitives, lcl_operand_primitives, lcl_histogram_primitives

void lcl_open_random(lua_State *L);

#endif
