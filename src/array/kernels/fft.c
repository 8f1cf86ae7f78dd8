#include "array/kernels/algorithms.h"

const struct lcl_function lcl_fft_primitives[] = {{0}};
