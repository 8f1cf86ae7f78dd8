/* Subscripts with masks or arrays of integers in them, by NumPy's rules. */
#ifndef LCL_ARRAY_KERNELS_SELECTOR_H
#define LCL_ARRAY_KERNELS_SELECTOR_H

#include "array/api/subscript.h"

extern const struct lcl_selector lcl_selector;

#endif
