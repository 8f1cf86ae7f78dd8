/* What multiplies stored matrices, and how it sees a stack of them. */
#ifndef LCL_ARRAY_LINALG_PRODUCT_H
#define LCL_ARRAY_LINALG_PRODUCT_H

#include "array/graph/shape.h"
#include "array/kernels/library.h"

/* CBLAS's constants, which CLBlast shares. */
enum { LCL_BLAS_ROW_MAJOR = 101, LCL_BLAS_PLAIN = 111, LCL_BLAS_TRANSPOSED = 112 };

/* The axes of a stack, which say which matrix, row and column. */
enum { LCL_MATRIX, LCL_ROW, LCL_COLUMN };

/* The distance from line to line, if the lines along `axis` are contiguous and apart; else 0. */
static inline size_t lcl_pitch_along(const struct lcl_view *stack, unsigned axis) {
    unsigned other = LCL_ROW + LCL_COLUMN - axis;
    size_t length = stack->shape.length[axis];
    ptrdiff_t across = stack->layout.stride[other];
    if (length > 1 && stack->layout.stride[axis] != 1) return 0;
    if (stack->shape.length[other] == 1) return length;
    return across >= (ptrdiff_t)length ? (size_t)across : 0;
}

static inline int lcl_blas_form(const struct lcl_view *stack) {
    return lcl_pitch_along(stack, LCL_COLUMN) ? LCL_BLAS_PLAIN : LCL_BLAS_TRANSPOSED;
}

/* It is 0 for matrices that they cannot read where they lie. */
static inline size_t lcl_blas_pitch(const struct lcl_view *stack) {
    return lcl_pitch_along(stack, lcl_blas_form(stack) == LCL_BLAS_PLAIN ? LCL_COLUMN : LCL_ROW);
}

/* Stacks of one type and height, with pitches and no negative stride, not empty, and within reach
 * of an int. */
struct lcl_product {
    struct lcl_queue *queue;
    struct lcl_view a, b, result;
};

static inline void lcl_use_product(lua_State *L, struct lcl_command *command,
                                   const struct lcl_product *product, enum lcl_mode written) {
    const struct lcl_view *stacks[] = {&product->a, &product->b, &product->result};
    for (size_t i = 0; i < LCL_COUNT(stacks); i++) {
        size_t begin, end;
        lcl_view_extent(stacks[i], &begin, &end);
        lcl_use(L, command, stacks[i]->block, begin, end, i < 2 ? LCL_READ : written);
    }
    command->items = lcl_size_of(&product->a.shape) * product->b.shape.length[LCL_COLUMN];
}

extern struct lcl_library lcl_clblast;

/* Whether the queue's device is this process's own CPU, and can run OpenBLAS as a command. */
bool lcl_openblas_suits(lua_State *L, struct lcl_queue *queue);

/* These queue the product. A library must be loaded, and only OpenBLAS gets complex numbers. */
void lcl_openblas_multiply(lua_State *L, const struct lcl_product *product);
void lcl_clblast_multiply(lua_State *L, const struct lcl_product *product);
void lcl_tiles_multiply(lua_State *L, const struct lcl_product *product);

#endif
