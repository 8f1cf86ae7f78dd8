#include "array/kernels/algorithms.h"

const struct lcl_function lcl_linalg_primitives[] = {{0}};
