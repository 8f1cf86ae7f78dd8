#include "array/kernels/algorithms.h"

const struct lcl_function lcl_sorted_primitives[] = {{0}};
