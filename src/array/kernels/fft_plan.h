/* Each context's built Fourier transforms. The least recently used go. */
#ifndef LCL_ARRAY_KERNELS_FFT_PLAN_H
#define LCL_ARRAY_KERNELS_FFT_PLAN_H

#include "array/graph/shape.h"
#include "array/kernels/fft_script.h"

/* Gives a pinned plan, or NULL for a real transform that can be done only as a complex one. */
struct lcl_fft_plan *lcl_fft_plan(lua_State *L, struct lcl_queue *queue, const struct lcl_fft *fft);

/* It can read any packed view that starts at 0, and some others. */
bool lcl_fft_can_read(const struct lcl_fft_plan *plan, const struct lcl_view *input);

/* The output is packed and starts at 0. For a complex transform it may be the input. */
void lcl_run_fft(lua_State *L, struct lcl_queue *queue, struct lcl_fft_plan *plan,
                 const struct lcl_view *input, const struct lcl_view *output);

#endif
