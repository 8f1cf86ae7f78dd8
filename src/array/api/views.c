/* Views: other arrangements of the same memory. */
#include "array/api/array.h"

#include "base/arguments.h"
#include "base/call.h"
#include "base/scratch.h"

#include <stdlib.h>

/* {first, last, step}, of which any may be absent. */
struct range {
    lua_Integer given[3];
    bool present[3];
};

static lua_Integer step_of(const struct range *range) {
    return range->present[2] ? range->given[2] : 1;
}

/* The first or last position, from 1. */
static lua_Integer end_of(const struct range *range, int which, lua_Integer length) {
    if (!range->present[which]) return (step_of(range) > 0) == (which == 0) ? 1 : length;
    return range->given[which] < 0 ? range->given[which] + length + 1 : range->given[which];
}

static bool narrow(struct lcl_view *view, unsigned axis, const struct range *range) {
    lua_Integer length = (lua_Integer)view->shape.length[axis], step = step_of(range);
    lua_Integer first = end_of(range, 0, length), last = end_of(range, 1, length);
    lua_Integer low = step < 0 ? last : first, high = step < 0 ? first : last;
    if (step == 0 || low < 1 || high < low - 1 || high > length) return false;
    size_t count = (size_t)(high - low + 1);
    if (llabs(step) > 1) count = lcl_divide_up(count, (size_t)llabs(step));
    view->shape.length[axis] = count;
    if (count) view->layout.offset += (first - 1) * view->layout.stride[axis];
    if (count > 1) view->layout.stride[axis] *= step;
    return true;
}

/* Narrows an axis to the range on top of the stack. */
static void check_range(lua_State *L, struct lcl_view *view, unsigned axis, int number) {
    static const char *const no_keys[] = {NULL};
    int index = lcl_check_keys(L, -1, no_keys, 3);
    lua_Integer length = (lua_Integer)view->shape.length[axis], most = LCL_MAX_SIZE;
    struct range range;
    for (int i = 0; i < 3; i++, lua_pop(L, 1)) {
        range.present[i] = lua_geti(L, index, i + 1) != LUA_TNIL;
        range.given[i] = range.present[i] ? lcl_check_integer(L, -1, "slice", -most, most) : 0;
    }
    if (narrow(view, axis, &range)) return;
    if (step_of(&range) == 0) lcl_error(L, "the step for axis %d must not be 0", number);
    lcl_error(L, "positions %lld to %lld%s are out of range for axis %d, of length %lld",
              range.present[0] ? range.given[0] : end_of(&range, 0, length),
              range.present[1] ? range.given[1] : end_of(&range, 1, length),
              step_of(&range) < 0 ? ", downwards," : "", number, length);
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
            check_range(L, &view, axis++, i);
        else if (lua_isboolean(L, -1) && lua_toboolean(L, -1))
            axis++;
        else
            lcl_expected(L, -1, lcl_format(L, "axis %d", i),
                         "a position, {first, last, [step]} or true");
    }
    return lcl_push_view(L, array, &view);
}

struct slicing {
    int count;
    struct range ranges[LCL_MAX_RANK];
    bool picks[LCL_MAX_RANK]; /* the one position that is given first */
};

/* Takes only a plain table of nothing but its integers. It leaves some values on the stack. */
static bool read_range(lua_State *L, int index, struct range *range) {
    if (lua_getmetatable(L, index)) return false;
    int entries = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) entries++;
    for (int i = 0; i < 3 && entries; i++) {
        int type = lua_rawgeti(L, index, i + 1), exact;
        if (type == LUA_TNIL) continue;
        lua_Integer given = range->given[i] = lua_tointegerx(L, -1, &exact), most = LCL_MAX_SIZE;
        if (type != LUA_TNUMBER || !exact || given < -most || given > most) return false;
        range->present[i] = true;
        entries--;
    }
    return entries == 0;
}

static bool read_slicing(lua_State *L, struct slicing *slicing) {
    for (int i = 0; i < slicing->count; i++) {
        struct range *range = &slicing->ranges[i];
        int index = i + 2, type = lua_type(L, index);
        *range = (struct range){0};
        slicing->picks[i] = type == LUA_TNUMBER;
        if (type == LUA_TNUMBER) range->given[0] = lua_tointeger(L, index);
        if (type == LUA_TTABLE) {
            bool plain = read_range(L, index, range);
            lua_settop(L, slicing->count + 1);
            if (!plain) return false;
        } else if (type != LUA_TNUMBER && (type != LUA_TBOOLEAN || !lua_toboolean(L, index))) {
            return false;
        }
    }
    return true;
}

static bool apply_slicing(struct lcl_view *view, const void *data) {
    const struct slicing *slicing = data;
    unsigned axis = 0;
    for (int i = 0; i < slicing->count; i++) {
        if (slicing->picks[i]) {
            size_t offset = lcl_offset_of(slicing->ranges[i].given[0], view->shape.length[axis]);
            if (offset >= view->shape.length[axis]) return false;
            lcl_view_pick(view, axis, offset);
        } else if (!narrow(view, axis++, &slicing->ranges[i])) {
            return false;
        }
    }
    return true;
}

static int slice_quickly(lua_State *L) {
    const struct lcl_array *array = lcl_quick_self(L, &lcl_array_class);
    struct slicing slicing;
    slicing.count = lua_gettop(L) - 1;
    if (array && slicing.count <= (int)array->view.shape.rank && read_slicing(L, &slicing) &&
        lcl_push_view_quickly(L, array->object.state, apply_slicing, &slicing))
        return 1;
    return lcl_guard(L);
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

const struct lcl_function lcl_view_functions[] = {{"slice", slice, LCL_VARIADIC},
                                                  {"slice", slice_quickly, LCL_FAST_PATH},
                                                  {"reshape", reshape, 2},
                                                  {"transpose", transpose, 2},
                                                  {0}};
