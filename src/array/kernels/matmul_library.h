/* The libraries that multiply matrices, and how they see one. */
#ifndef LCL_ARRAY_KERNELS_MATMUL_LIBRARY_H
#define LCL_ARRAY_KERNELS_MATMUL_LIBRARY_H

#include "array/graph/shape.h"
#include "array/kernels/library.h"

/* CBLAS's constants, which CLBlast shares. */
enum { LCL_BLAS_ROW_MAJOR = 101, LCL_BLAS_PLAIN = 111, LCL_BLAS_TRANSPOSED = 112 };

/* The distance from line to line, if the lines along `axis` are contiguous and apart; else 0. */
static inline size_t lcl_pitch_along(const struct lcl_view *matrix, unsigned axis) {
    size_t length = matrix->shape.length[axis];
    ptrdiff_t across = matrix->layout.stride[!axis];
    if (length > 1 && matrix->layout.stride[axis] != 1) return 0;
    if (matrix->shape.length[!axis] == 1) return length;
    return across >= (ptrdiff_t)length ? (size_t)across : 0;
}

static inline int lcl_blas_form(const struct lcl_view *matrix) {
    return lcl_pitch_along(matrix, 1) ? LCL_BLAS_PLAIN : LCL_BLAS_TRANSPOSED;
}

/* It is 0 for a matrix that they cannot read where it lies. */
static inline size_t lcl_blas_pitch(const struct lcl_view *matrix) {
    return lcl_pitch_along(matrix, lcl_blas_form(matrix) == LCL_BLAS_PLAIN);
}

/* Matrices of one float type, with pitches, not empty, and within reach of an int. */
struct lcl_product {
    struct lcl_queue *queue;
    struct lcl_view a, b, result;
};

static inline void lcl_use_product(lua_State *L, struct lcl_command *command,
                                   const struct lcl_product *product, enum lcl_mode written) {
    const struct lcl_view *matrices[] = {&product->a, &product->b, &product->result};
    for (size_t i = 0; i < LCL_COUNT(matrices); i++) {
        size_t begin, end;
        lcl_view_extent(matrices[i], &begin, &end);
        lcl_use(L, command, matrices[i]->block, begin, end, i < 2 ? LCL_READ : written);
    }
    command->items = lcl_size_of(&product->a.shape) * product->b.shape.length[1];
}

extern struct lcl_library lcl_openblas, lcl_clblast;

/* Whether the queue's device is this process's own CPU, and can run OpenBLAS as a command. */
bool lcl_openblas_suits(lua_State *L, struct lcl_queue *queue);

/* Both queue the product. Their library must be loaded. */
void lcl_openblas_multiply(lua_State *L, const struct lcl_product *product);
void lcl_clblast_multiply(lua_State *L, const struct lcl_product *product);

#endif
