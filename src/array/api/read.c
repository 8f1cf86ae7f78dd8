/* Reading arrays: one element, or nested tables. */
#include "array/api/base.h"

#include "array/schedule/keep.h"
#include "base/arguments.h"
#include "base/call.h"

/* About what can be computed in the time that one element takes, with its launch and its wait. */
#define BYTES_PER_PEEK (256 * LCL_KIB)

void lcl_push_element_at(lua_State *L, struct lcl_queue *queue, const struct lcl_view *view) {
    lcl_push_element(
        L, view->type,
        lcl_peek(L, queue, view->block, lcl_view_start(view), lcl_dtype_size(view->type)));
}

/* Of a large deferred value, until that has cost as much as all of it would. */
static bool computes_one_element(lua_State *L, struct lcl_array *base) {
    if (!lcl_base_is_behind(L, base) || !base->node || lcl_prefers_whole(base->node, 1))
        return false;
    size_t bytes = lcl_view_bytes(&base->view);
    return bytes > base->context->max_allocation || base->peeks++ < bytes / BYTES_PER_PEEK;
}

void lcl_push_element_of(lua_State *L, struct lcl_array *array, const struct lcl_view *element) {
    struct lcl_array *base = array->base;
    struct lcl_queue *queue = lcl_array_queue(L, array);
    struct lcl_view view = *element;
    if (computes_one_element(L, base))
        view = lcl_evaluate(L, queue, lcl_reindex(L, base->node, &view.shape, &view.layout));
    else
        view.block = lcl_array_view(L, array, queue).block;
    lcl_push_element_at(L, queue, &view);
}

bool lcl_push_mirrored(lua_State *L, const struct lcl_array *array, ptrdiff_t offset) {
    const struct lcl_array *base = array->base;
    enum lcl_dtype type = array->view.type;
    if (base->node || base->write || lcl_arrays(base)->deferral.has_writes ||
        !base->memory->block || lcl_is_complex(type))
        return false;
    const char *bytes = lcl_mirrored(base->memory->block, (size_t)offset * lcl_dtype_size(type));
    if (!bytes) return false;
    if (type == LCL_BOOL)
        lua_pushboolean(L, *bytes);
    else
        lcl_push_scalar(L, lcl_dtypes[type].stored, bytes);
    return true;
}

static int get(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    int given = lcl_count_arguments(L, 1 + (int)array->view.shape.rank) - 1;
    if (given != (int)array->view.shape.rank)
        lcl_error(L, "shape %s takes %u indices, and got %d", lcl_show_shape(L, &array->view.shape),
                  array->view.shape.rank, given);
    struct lcl_view element = array->view;
    lcl_check_positions(L, &element, given);
    lcl_push_element_of(L, array, &element);
    return 1;
}

static int get_quickly(lua_State *L) {
    const struct lcl_array *array = lcl_quick_self(L, &lcl_array_class);
    if (!array || lua_gettop(L) != 1 + (int)array->view.shape.rank) return lcl_guard(L);
    const struct lcl_view *view = &array->view;
    ptrdiff_t offset = view->layout.offset;
    for (unsigned axis = 0; axis < view->shape.rank; axis++) {
        lua_Integer position;
        lcl_to_integer(L, 2 + (int)axis, &position); /* or 0, which is out of range */
        size_t at = lcl_offset_of(position, view->shape.length[axis]);
        if (at >= view->shape.length[axis]) return lcl_guard(L);
        offset += (ptrdiff_t)at * view->layout.stride[axis];
    }
    return lcl_push_mirrored(L, array, offset) ? 1 : lcl_guard(L);
}

static void push_nested(lua_State *L, const struct lcl_view *view, unsigned axis,
                        const char *first) {
    if (axis == view->shape.rank) {
        lcl_push_element(L, view->type, first);
        return;
    }
    size_t count = view->shape.length[axis];
    ptrdiff_t stride = lcl_size_of(&view->shape) ? view->layout.stride[axis] : 0;
    if (axis + 1 == view->shape.rank && stride == 1) {
        lcl_push_elements(L, view->type, first, count);
        return;
    }
    lcl_push_table_for(L, count);
    for (size_t i = 0; i < count; i++) {
        push_nested(L, view, axis + 1,
                    first + (ptrdiff_t)i * stride * (ptrdiff_t)lcl_dtype_size(view->type));
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static int to_table(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct lcl_queue *queue = lcl_array_queue(L, array);
    struct lcl_view view = lcl_array_read(L, array, queue);
    size_t begin, end;
    lcl_view_extent(&view, &begin, &end);
    if (end - begin > 4 * lcl_view_bytes(&view) + 64 * LCL_KIB) {
        view = lcl_compute(L, queue, lcl_load(L, &view));
        lcl_view_extent(&view, &begin, &end);
    }
    const char *bytes =
        lcl_download(L, &(struct lcl_route){.queue = queue}, view.block, begin, end - begin);
    push_nested(L, &view, 0, bytes + (end ? lcl_view_start(&view) - begin : 0));
    return 1;
}

const struct lcl_function lcl_read_functions[] = {
    {"get", get, LCL_VARIADIC}, {"get", get_quickly, LCL_FAST_PATH}, {"totable", to_table, 1}, {0}};
