/* The few CLBlast routines that matmul needs, loaded when first used. */
#ifndef LCL_ARRAY_KERNELS_MATMUL_CLBLAST_H
#define LCL_ARRAY_KERNELS_MATMUL_CLBLAST_H

#include "array/graph/shape.h"

/* Raises, saying what to install, unless the library loads. */
void lcl_clblast_require(lua_State *L, struct lcl_context *context);

/* Whether CLBlast can read this matrix where it lies. */
bool lcl_clblast_takes(const struct lcl_view *matrix);

/* Queues a * b, which are matrices of one float type that it takes, and not empty. */
void lcl_clblast_multiply(lua_State *L, struct lcl_queue *queue, const struct lcl_view *a,
                          const struct lcl_view *b, const struct lcl_view *result);

#endif
