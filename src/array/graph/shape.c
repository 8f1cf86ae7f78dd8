#include "array/graph/shape.h"

#include "base/arguments.h"
#include "base/scratch.h"

#include <stdlib.h>
#include <string.h>

const char *lcl_show_shape(lua_State *L, const struct lcl_shape *shape) {
    struct lcl_text *text = lcl_text_new(L);
    for (unsigned i = 0; i < shape->rank; i++)
        lcl_text_list(L, text, lcl_format(L, "%zu", shape->length[i]));
    return lcl_format(L, "{%s}", text->data);
}

void lcl_check_shape_size(lua_State *L, const struct lcl_shape *shape) {
    size_t size = 1;
    for (unsigned i = 0; i < shape->rank; i++)
        if (__builtin_mul_overflow(size, LCL_MAX(shape->length[i], 1), &size) ||
            size > LCL_MAX_SIZE)
            lcl_error(L, "the shape %s is too large: the limit is %zu elements",
                      lcl_show_shape(L, shape), LCL_MAX_SIZE);
}

/* With `open_axis`, one length may be -1; it is read as 1, and its axis is stored there. */
static struct lcl_shape read_shape(lua_State *L, int index, int *open_axis) {
    bool is_list = lua_istable(L, index);
    if (!is_list && lua_type(L, index) != LUA_TNUMBER)
        lcl_expected(L, index, "shape", "a length or a list of them");
    struct lcl_shape shape = {
        .rank = is_list ? (unsigned)lcl_check_list(L, index, "shape", LCL_MAX_RANK) : 1};
    for (unsigned i = 0; i < shape.rank; i++, lua_pop(L, is_list)) {
        if (is_list) lua_geti(L, index, i + 1);
        lua_Integer length =
            lcl_check_integer(L, is_list ? -1 : index, "shape", open_axis ? -1 : 0, LCL_MAX_SIZE);
        if (open_axis && length < 0) {
            if (*open_axis >= 0) lcl_error(L, "shape: only one length may be -1");
            *open_axis = (int)i;
        }
        shape.length[i] = length < 0 ? 1 : (size_t)length;
    }
    lcl_check_shape_size(L, &shape);
    return shape;
}

struct lcl_shape lcl_check_shape(lua_State *L, int index) {
    return read_shape(L, index, NULL);
}

struct lcl_shape lcl_check_new_shape(lua_State *L, int index, const struct lcl_shape *old) {
    int open_axis = -1;
    struct lcl_shape shape = read_shape(L, index, &open_axis);
    size_t size = lcl_size_of(old), given = lcl_size_of(&shape);
    if (open_axis >= 0 && (given == 0 || size % given))
        lcl_error(L,
                  "no length for -1 makes the %zu elements of shape %s: the other lengths multiply "
                  "to %zu",
                  size, lcl_show_shape(L, old), given);
    if (open_axis >= 0) shape.length[open_axis] = size / given;
    if (lcl_size_of(&shape) != size)
        lcl_error(L, "the %zu elements of shape %s do not make shape %s, which has %zu", size,
                  lcl_show_shape(L, old), lcl_show_shape(L, &shape), given);
    return shape;
}

unsigned lcl_check_axis(lua_State *L, int index, const struct lcl_shape *shape) {
    lua_Integer axis, rank = shape->rank;
    if (!lcl_to_integer(L, index, &axis)) lcl_expected(L, index, "axis", "an integer");
    if (axis == 0 || axis > rank || axis < -rank)
        lcl_error(L, "axis %lld is out of range for shape %s, which has %lld", axis,
                  lcl_show_shape(L, shape), rank);
    return (unsigned)(axis < 0 ? axis + rank : axis - 1);
}

unsigned lcl_check_axes(lua_State *L, int index, const struct lcl_shape *shape, unsigned *axes) {
    unsigned count = (unsigned)lcl_check_list(L, index, "axes", LCL_MAX_RANK), seen = 0;
    for (unsigned i = 0; i < count; i++, lua_pop(L, 1)) {
        lua_geti(L, index, i + 1);
        axes[i] = lcl_check_axis(L, -1, shape);
        if (seen >> axes[i] & 1) lcl_error(L, "axes: axis %u is listed twice", axes[i] + 1);
        seen |= 1U << axes[i];
    }
    return count;
}

/* The length of the axis that is `back` from the last, which is 1 past the first. */
static size_t from_back(const struct lcl_shape *shape, unsigned back) {
    return back < shape->rank ? shape->length[shape->rank - 1 - back] : 1;
}

void lcl_broadcast(lua_State *L, struct lcl_shape *shape, const struct lcl_shape *other) {

    struct lcl_shape both = {.rank = LCL_MAX(shape->rank, other->rank)};
    for (unsigned back = 0; back < both.rank; back++) {
        size_t a = from_back(shape, back), b = from_back(other, back);
        if (a != b && a != 1 && b != 1)
            lcl_error(
                L,
                "shapes %s and %s do not broadcast: lengths %zu and %zu differ, and neither is 1",
                lcl_show_shape(L, shape), lcl_show_shape(L, other), a, b);
        both.length[both.rank - 1 - back] = a == 1 ? b : a;
    }
    lcl_check_shape_size(L, &both);
    *shape = both;
}

void lcl_check_broadcasts_to(lua_State *L, const struct lcl_shape *source,
                             const struct lcl_shape *target) {
    for (unsigned back = 0; back < source->rank; back++)
        if (from_back(source, back) != 1 && from_back(source, back) != from_back(target, back))
            lcl_error(L, "the source's shape %s does not broadcast to the target's shape %s",
                      lcl_show_shape(L, source), lcl_show_shape(L, target));
}

void lcl_view_extent(const struct lcl_view *view, size_t *begin, size_t *end) {
    *begin = *end = 0;
    if (lcl_size_of(&view->shape) == 0) return;
    ptrdiff_t low = view->layout.offset, high = low + 1;
    for (unsigned i = 0; i < view->shape.rank; i++) {
        ptrdiff_t reach = view->layout.stride[i] * (ptrdiff_t)(view->shape.length[i] - 1);
        *(reach < 0 ? &low : &high) += reach;
    }
    *begin = (size_t)low * lcl_dtype_size(view->type);
    *end = (size_t)high * lcl_dtype_size(view->type);
}

void lcl_view_pick(struct lcl_view *view, unsigned axis, size_t position) {
    view->layout.offset += (ptrdiff_t)position * view->layout.stride[axis];
    for (view->shape.rank--; axis < view->shape.rank; axis++) {
        view->shape.length[axis] = view->shape.length[axis + 1];
        view->layout.stride[axis] = view->layout.stride[axis + 1];
    }
}

bool lcl_same_view(const struct lcl_view *a, const struct lcl_view *b) {
    bool same = a->type == b->type && a->layout.offset == b->layout.offset &&
                a->shape.rank == b->shape.rank;
    for (unsigned i = 0; same && i < a->shape.rank; i++)
        same = a->shape.length[i] == b->shape.length[i] &&
               (a->layout.stride[i] == b->layout.stride[i] || a->shape.length[i] == 1);
    return same;
}

struct lcl_operand lcl_view_operand(const struct lcl_view *view) {
    struct lcl_operand operand = {view->block, lcl_stored_type(view->type),
                                  .size = lcl_view_bytes(view)};
    operand.offset = operand.size ? lcl_view_start(view) : 0;
    if (lcl_is_packed(view)) return operand;
    for (unsigned i = 0; i < view->shape.rank; i++) {
        if (view->shape.length[i] == 1) continue;
        operand.shape[operand.rank] = view->shape.length[i];
        operand.strides[operand.rank++] = view->layout.stride[i] * (ptrdiff_t)operand.type->size;
    }
    return operand;
}

/* Whether `b` is `a` moved by less than its length along each axis, as a stencil's views are. It
 * may miss some that are. */
static bool is_shifted(const struct lcl_view *a, const struct lcl_view *b) {
    if (a->type != b->type || !lcl_same_shape(&a->shape, &b->shape)) return false;
    ptrdiff_t shift = b->layout.offset - a->layout.offset;
    for (unsigned i = 0; i < a->shape.rank; i++) {
        ptrdiff_t stride = a->layout.stride[i];
        if (stride != b->layout.stride[i] || stride <= 0) return false;
        ptrdiff_t steps = (shift + (shift < 0 ? -stride : stride) / 2) / stride;
        if ((size_t)labs(steps) >= a->shape.length[i]) return false;
        shift -= steps * stride;
    }
    return shift == 0;
}

bool lcl_views_overlap(const struct lcl_view *a, const struct lcl_view *b) {
    if (a->block != b->block) return false;
    if (is_shifted(a, b)) return true;
    struct lcl_operand first = lcl_view_operand(a), second = lcl_view_operand(b);
    return lcl_operands_overlap(&first, &second);
}

struct lcl_view lcl_permuted_view(const struct lcl_view *view, const unsigned *order) {
    struct lcl_view permuted = *view;
    for (unsigned i = 0; i < view->shape.rank; i++) {
        permuted.shape.length[i] = view->shape.length[order[i]];
        permuted.layout.stride[i] = view->layout.stride[order[i]];
    }
    return permuted;
}
