/* Views: other arrangements of the same memory. */
#include "array/api/array.h"

#include "base/arguments.h"
#include "base/call.h"
#include "base/scratch.h"

#include <stdlib.h>

/* Narrows an axis to the {first, last, step} on top of the stack. */
static void narrow(lua_State *L, struct lcl_view *view, unsigned axis, int number) {
    static const char *const no_keys[] = {NULL};
    const char *what = "slice";
    int range = lcl_check_keys(L, -1, no_keys, 3);
    lua_Integer length = (lua_Integer)view->shape.length[axis], most = LCL_MAX_SIZE, given[3],
                ends[2];
    bool present[3];
    for (int i = 0; i < 3; i++, lua_pop(L, 1)) {
        present[i] = lua_geti(L, range, i + 1) != LUA_TNIL;
        given[i] = present[i] ? lcl_check_integer(L, -1, what, -most, most) : 0;
    }
    lua_Integer step = present[2] ? given[2] : 1;
    if (step == 0) lcl_error(L, "the step for axis %d must not be 0", number);
    for (int i = 0; i < 2; i++)
        ends[i] = !present[i]    ? ((step > 0) == (i == 0) ? 1 : length)
                  : given[i] < 0 ? given[i] + length + 1
                                 : given[i];
    lua_Integer low = ends[step < 0], high = ends[step > 0];
    if (low < 1 || high < low - 1 || high > length)
        lcl_error(L, "positions %lld to %lld%s are out of range for axis %d, of length %lld",
                  present[0] ? given[0] : ends[0], present[1] ? given[1] : ends[1],
                  step < 0 ? ", downwards," : "", number, length);
    size_t count = lcl_divide_up((size_t)(high - low + 1), (size_t)llabs(step));
    view->shape.length[axis] = count;
    if (count) view->layout.offset += (ends[0] - 1) * view->layout.stride[axis];
    if (count > 1) view->layout.stride[axis] *= step;
}

static int slice(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    int given = lcl_count_arguments(L, 1 + (int)array->view.shape.rank) - 1;
    lcl_check_index_count(L, &array->view.shape, given);
    struct lcl_view view = array->view;
    unsigned axis = 0;
    for (int i = 1; i <= given; i++, lua_pop(L, 1)) {
        lua_pushvalue(L, i + 1);
        if (lua_type(L, -1) == LUA_TNUMBER)
            lcl_view_pick(&view, axis, lcl_check_position(L, -1, "index", view.shape.length[axis]));
        else if (lua_istable(L, -1))
            narrow(L, &view, axis++, i);
        else if (lua_isboolean(L, -1) && lua_toboolean(L, -1))
            axis++;
        else
            lcl_expected(L, -1, lcl_format(L, "axis %d", i),
                         "a position, {first, last, [step]} or true");
    }
    return lcl_push_view(L, array, &view);
}

/* Finds strides that give the view's elements the new shape, if there are any: going from the last
 * axis, each run of old axes that steps evenly must end where a new axis does. */
static bool restride(const struct lcl_view *view, const struct lcl_shape *shape,
                     struct lcl_layout *layout) {
    *layout = lcl_row_major(shape);
    layout->offset = view->layout.offset;
    if (lcl_is_packed(view)) return true;
    unsigned old = view->shape.rank;
    size_t left = 1; /* elements of the present run that no new axis has taken */
    ptrdiff_t stride = 0;
    for (unsigned axis = shape->rank; axis-- > 0;) {
        size_t length = shape->length[axis];
        while (left % length) {
            old--;
            if (view->shape.length[old] == 1) continue;
            if (left == 1) stride = view->layout.stride[old];
            if (view->layout.stride[old] != stride * (ptrdiff_t)left) return false;
            left *= view->shape.length[old];
        }
        layout->stride[axis] = stride;
        stride *= (ptrdiff_t)length;
        left /= length;
    }
    return true;
}

static int reshape(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct lcl_shape shape = lcl_check_new_shape(L, 2, &array->view.shape);
    struct lcl_view reshaped = {NULL, array->view.type, .shape = shape};
    if (restride(&array->view, &shape, &reshaped.layout)) return lcl_push_view(L, array, &reshaped);
    return lcl_push_node(L, array->context, lcl_reshape(L, lcl_array_node(L, array), &shape));
}

static int transpose(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    unsigned rank = array->view.shape.rank, order[LCL_MAX_RANK];
    for (unsigned i = 0; i < rank; i++) order[i] = rank - 1 - i;
    size_t count = lua_isnoneornil(L, 2) ? rank : lcl_check_list(L, 2, "axes", LCL_MAX_LIST);
    if (count != rank)
        lcl_error(L, "axes: got %zu for shape %s, which has %u", count,
                  lcl_show_shape(L, &array->view.shape), rank);
    if (!lua_isnoneornil(L, 2)) lcl_check_axes(L, 2, &array->view.shape, order);
    struct lcl_view turned = lcl_permuted_view(&array->view, order);
    return lcl_push_view(L, array, &turned);
}

const struct lcl_function lcl_view_functions[] = {
    {"slice", slice, LCL_VARIADIC}, {"reshape", reshape, 2}, {"transpose", transpose, 2}, {0}};
