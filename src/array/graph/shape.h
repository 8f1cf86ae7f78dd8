/* Shapes, broadcasting, and where an array's elements lie in a block. */
#ifndef LCL_ARRAY_GRAPH_SHAPE_H
#define LCL_ARRAY_GRAPH_SHAPE_H

#include "array/graph/dtype.h"
#include "memory/operand.h"

struct lcl_shape {
    unsigned rank;
    size_t length[LCL_MAX_RANK];
};

/* Both count elements. */
struct lcl_layout {
    ptrdiff_t offset, stride[LCL_MAX_RANK];
};

/* Elements in memory. It holds no reference, so its block must be pinned. */
struct lcl_view {
    struct lcl_block *block;
    enum lcl_dtype type;
    struct lcl_shape shape;
    struct lcl_layout layout;
};

/* The product of the lengths of the axes from `first` up to, and without, `end`. */
static inline size_t lcl_size_between(const struct lcl_shape *shape, unsigned first, unsigned end) {
    size_t size = 1;
    for (unsigned i = first; i < end; i++) size *= shape->length[i];
    return size;
}

static inline size_t lcl_size_of(const struct lcl_shape *shape) {
    return lcl_size_between(shape, 0, shape->rank);
}

static inline struct lcl_shape lcl_line(size_t length) {
    return (struct lcl_shape){1, {length}};
}

static inline bool lcl_same_shape(const struct lcl_shape *a, const struct lcl_shape *b) {
    bool same = a->rank == b->rank;
    for (unsigned i = 0; same && i < a->rank; i++) same = a->length[i] == b->length[i];
    return same;
}
const char *lcl_show_shape(lua_State *L, const struct lcl_shape *shape);

/* Raises if the shape has too many elements, counting empty axes as 1. */
void lcl_check_shape_size(lua_State *L, const struct lcl_shape *shape);

/* A length or a list of them. */
struct lcl_shape lcl_check_shape(lua_State *L, int index);

/* A shape with as many elements as `old`, in which one length may be -1. */
struct lcl_shape lcl_check_new_shape(lua_State *L, int index, const struct lcl_shape *old);

/* An axis, counted from 0. */
unsigned lcl_check_axis(lua_State *L, int index, const struct lcl_shape *shape);

/* A list of different axes. Returns how many. */
unsigned lcl_check_axes(lua_State *L, int index, const struct lcl_shape *shape, unsigned *axes);

/* Grows `shape` to take in `other`, or raises. */
void lcl_broadcast(lua_State *L, struct lcl_shape *shape, const struct lcl_shape *other);

/* Raises unless `source` broadcasts to just `target`. Extra leading axes of length 1 may pass. */
void lcl_check_broadcasts_to(lua_State *L, const struct lcl_shape *source,
                             const struct lcl_shape *target);

/* The stride of `view` along an axis of a shape that it is broadcast to. */
static inline ptrdiff_t lcl_broadcast_stride(const struct lcl_view *view,
                                             const struct lcl_shape *shape, unsigned axis) {
    if (axis + view->shape.rank < shape->rank) return 0;
    unsigned own = axis + view->shape.rank - shape->rank;
    return view->shape.length[own] == 1 ? 0 : view->layout.stride[own];
}

static inline void lcl_set_row_major(struct lcl_layout *layout, const struct lcl_shape *shape) {
    ptrdiff_t stride = 1;
    for (unsigned i = shape->rank; i-- > 0; stride *= (ptrdiff_t)LCL_MAX(shape->length[i], 1))
        layout->stride[i] = stride;
}

static inline struct lcl_layout lcl_row_major(const struct lcl_shape *shape) {
    struct lcl_layout layout = {0};
    lcl_set_row_major(&layout, shape);
    return layout;
}

/* The start of `block`, in row-major order. */
static inline struct lcl_view lcl_packed_view(struct lcl_block *block, enum lcl_dtype type,
                                              const struct lcl_shape *shape) {
    return (struct lcl_view){block, type, *shape, lcl_row_major(shape)};
}

static inline bool lcl_is_row_major(const struct lcl_shape *shape,
                                    const struct lcl_layout *layout) {
    ptrdiff_t stride = 1;
    for (unsigned i = shape->rank; i-- > 0; stride *= (ptrdiff_t)shape->length[i])
        if (shape->length[i] > 1 && layout->stride[i] != stride) return lcl_size_of(shape) == 0;
    return true;
}

static inline bool lcl_is_packed(const struct lcl_view *view) {
    return lcl_is_row_major(&view->shape, &view->layout);
}

static inline size_t lcl_view_bytes(const struct lcl_view *view) {
    return lcl_size_of(&view->shape) * lcl_dtype_size(view->type);
}

static inline size_t lcl_view_start(const struct lcl_view *view) {
    return (size_t)view->layout.offset * lcl_dtype_size(view->type);
}

/* The bytes from its lowest to its highest. */
void lcl_view_extent(const struct lcl_view *view, size_t *begin, size_t *end);

bool lcl_same_view(const struct lcl_view *a, const struct lcl_view *b);

/* Its bytes, as the core describes them. */
struct lcl_operand lcl_view_operand(const struct lcl_view *view);

bool lcl_views_overlap(const struct lcl_view *a, const struct lcl_view *b);

/* Its axes in the given order. */
struct lcl_view lcl_permuted_view(const struct lcl_view *view, const unsigned *order);

/* Fixes an axis at `position`, counted from 0, which removes it. */
void lcl_view_pick(struct lcl_view *view, unsigned axis, size_t position);

#endif
