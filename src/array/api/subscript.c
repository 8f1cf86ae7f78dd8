/* Reads subscripts, and cuts views by them. The fast paths use the same readers, which raise
 * nothing; the checks beside them take the rarer forms, and say what is wrong with the rest. */
#include "array/api/subscript.h"

#include "array/api/base.h"
#include "base/arguments.h"
#include "base/metatable.h"
#include "base/scratch.h"

#include <stdlib.h>
#include <string.h>

#define LIST_FORM "x[{position, {first, last, step}, true}], with an item for each axis"
#define TAKE_FORM "a list of positions or of booleans goes to :take or :filter"

static lua_Integer step_of(const struct lcl_range *range) {
    return range->present[2] ? range->given[2] : 1;
}

/* The first or last position, from 1. */
static lua_Integer end_of(const struct lcl_range *range, int which, lua_Integer length) {
    if (!range->present[which]) return (step_of(range) > 0) == (which == 0) ? 1 : length;
    return range->given[which] < 0 ? range->given[which] + length + 1 : range->given[which];
}

static bool narrow(struct lcl_view *view, unsigned axis, const struct lcl_range *range) {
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

struct tally {
    unsigned named, ellipses;
    int gained; /* axes */
};

static struct tally tally_of(const struct lcl_subscript *subscript) {
    struct tally tally = {0};
    for (unsigned i = 0; i < subscript->count; i++) {
        const struct lcl_item *item = &subscript->items[i];
        tally.named += item->span;
        tally.ellipses += item->kind == LCL_ELLIPSIS;
        tally.gained += (item->kind == LCL_NEW_AXIS) - (item->kind == LCL_PICK);
    }
    return tally;
}

static void append_axis(struct lcl_view *view, size_t length, ptrdiff_t stride) {
    view->layout.stride[view->shape.rank] = stride;
    view->shape.length[view->shape.rank++] = length;
}

/* The axes that arrays name stay whole. */
static bool cut(struct lcl_view *view, void *data) {
    struct lcl_subscript *subscript = data;
    const struct lcl_view whole = *view;
    const size_t *length = whole.shape.length;
    const ptrdiff_t *stride = whole.layout.stride;
    struct tally tally = tally_of(subscript);
    unsigned rank = whole.shape.rank, axis = 0;
    subscript->culprit = NULL;
    if (tally.named > rank || tally.ellipses > 1 || (int)rank + tally.gained > LCL_MAX_RANK)
        return false;
    view->shape.rank = 0;
    for (unsigned i = 0; i < subscript->count; i++) {
        struct lcl_item *item = &subscript->items[i];
        subscript->culprit = item;
        item->from = axis, item->to = view->shape.rank;
        if (item->kind == LCL_PICK) {
            size_t offset = lcl_offset_of(item->range.given[0], length[axis]);
            if (offset >= length[axis]) return false;
            view->layout.offset += (ptrdiff_t)offset * stride[axis++];
            continue;
        }
        if (item->kind == LCL_NEW_AXIS) append_axis(view, 1, 0);
        unsigned end = axis + (item->kind == LCL_ELLIPSIS ? rank - tally.named : item->span);
        for (; axis < end; axis++) append_axis(view, length[axis], stride[axis]);
        if (item->kind == LCL_RANGE && !narrow(view, item->to, &item->range)) return false;
    }
    for (; axis < rank; axis++) append_axis(view, length[axis], stride[axis]);
    return true;
}

_Noreturn static void refuse_count(lua_State *L, const struct lcl_shape *shape, lua_Integer count) {
    lcl_error(L,
              "got %lld indices for shape %s, which has %u axes; a range is one item, as in "
              "x[{{first, last}}], and " TAKE_FORM,
              count, lcl_show_shape(L, shape), shape->rank);
}

_Noreturn static void refuse_item(lua_State *L, const struct lcl_item *item, lua_Integer length) {
    const struct lcl_range *range = &item->range;
    const char *advice = range->given[0] == 0 && (item->kind == LCL_PICK || range->present[0])
                             ? "; the first position is 1, and the last is -1"
                             : "";
    if (item->kind == LCL_PICK)
        lcl_error(L, "index %lld is out of range for axis %u, of length %lld%s", range->given[0],
                  item->from + 1, length, advice);
    if (step_of(range) == 0) lcl_error(L, "the step for axis %u must not be 0", item->from + 1);
    lcl_error(L, "positions %lld to %lld%s are out of range for axis %u, of length %lld%s",
              range->present[0] ? range->given[0] : end_of(range, 0, length),
              range->present[1] ? range->given[1] : end_of(range, 1, length),
              step_of(range) < 0 ? ", downwards," : "", item->from + 1, length, advice);
}

static struct lcl_view check_cut(lua_State *L, const struct lcl_array *array,
                                 struct lcl_subscript *subscript) {
    const struct lcl_shape *shape = &array->view.shape;
    struct lcl_view view = array->view;
    if (cut(&view, subscript)) return view;
    if (subscript->culprit)
        refuse_item(L, subscript->culprit, (lua_Integer)shape->length[subscript->culprit->from]);
    struct tally tally = tally_of(subscript);
    if (tally.ellipses > 1) lcl_error(L, "only one item may be \"...\"; use true for a whole axis");
    if (tally.named > shape->rank) refuse_count(L, shape, tally.named);
    lcl_error(L, "array.newaxis gives shape %s more axes than the limit of %d",
              lcl_show_shape(L, shape), LCL_MAX_RANK);
}

/* The table's highest key, or -1 if one is not a position. */
static lua_Integer highest_key(lua_State *L, int index) {
    lua_Integer highest = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        lua_Integer key = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
        if (key < 1) return lua_pop(L, 2), -1;
        highest = LCL_MAX(highest, key);
    }
    return highest;
}

/* How many entries a plain table has, or -1 for any other. */
static lua_Integer count_entries(lua_State *L, int index) {
    if (lua_getmetatable(L, index)) return lua_pop(L, 1), -1;
    lua_Integer count = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) count++;
    return count;
}

static bool read_range(lua_State *L, int index, struct lcl_range *range) {
    lua_Integer left = count_entries(L, index), most = LCL_MAX_SIZE;
    int read = 0;
    for (int exact; read < 3 && left > 0; read++) {
        if (lua_rawgeti(L, index, read + 1) != LUA_TNUMBER) continue;
        lua_Integer given = range->given[read] = lua_tointegerx(L, -1, &exact);
        range->present[read] = exact && given >= -most && given <= most;
        left -= range->present[read];
    }
    lua_pop(L, read);
    return left == 0;
}

static void check_range(lua_State *L, int index, const char *what, struct lcl_range *range) {
    lua_Integer count = highest_key(L, index), most = LCL_MAX_SIZE;
    bool good = count >= 0 && count <= 3;
    for (int i = 0; good && i < 3; i++, lua_pop(L, 1)) {
        range->present[i] = lua_geti(L, index, i + 1) != LUA_TNIL;
        good = !lua_isboolean(L, -1);
        if (good && range->present[i])
            range->given[i] = lcl_check_integer(L, -1, what, -most, most);
    }
    if (!good)
        lcl_error(L, "%s: a range is {first, last, step} and nothing else; " TAKE_FORM, what);
}

static bool read_item(lua_State *L, int index, struct lcl_item *item) {
    *item = (struct lcl_item){LCL_RANGE, .span = 1};
    switch (lua_type(L, index)) {
    case LUA_TBOOLEAN: return lua_toboolean(L, index);
    case LUA_TTABLE: return read_range(L, index, &item->range);
    case LUA_TNUMBER: item->kind = LCL_PICK; return lcl_to_integer(L, index, item->range.given);
    default:
        item->span = 0;
        item->kind = lcl_is_word(L, index, "...") ? LCL_ELLIPSIS : LCL_NEW_AXIS;
        return item->kind == LCL_ELLIPSIS || lcl_is_word(L, index, "newaxis");
    }
}

/* Adds the item at `index`. `number` is its place in a list, or 0. */
static void check_item(lua_State *L, const struct lcl_array *array, int index, int number,
                       struct lcl_subscript *subscript) {
    struct lcl_item *item = &subscript->items[subscript->count++];
    if (read_item(L, index, item)) return;
    const char *what = number ? lcl_format(L, "item %d", number) : "index";
    if (lua_istable(L, index)) {
        check_range(L, index, what, &item->range);
        return;
    }
    struct lcl_array *given = lcl_test(L, index, &lcl_array_class, what);
    if (!given)
        lcl_expected(L, index, what,
                     number ? "a whole position, {first, last, [step]}, true for all of an axis, "
                              "\"...\", array.newaxis or an array"
                            : "a whole position, a mask, an array of integers, or " LIST_FORM);
    enum lcl_dtype type = given->view.type;
    if (type != LCL_BOOL && !lcl_is_integer(type))
        lcl_error(L,
                  "%s: got an array of %s; use one of integers, as :astype(\"int\") gives, or a "
                  "mask, as :ne(0) gives",
                  what, lcl_dtype_name(type));
    item->kind = type == LCL_BOOL ? LCL_MASK : LCL_INTEGERS;
    item->span = type == LCL_BOOL ? given->view.shape.rank : 1;
    item->node = lcl_check_value(L, index, what, array->context, type);
    subscript->arrays[subscript->array_count++] = item;
}

/* The key at index 2: a list of items, or a position or an array by itself. */
static struct lcl_view check_key(lua_State *L, const struct lcl_array *array,
                                 struct lcl_subscript *subscript) {
    subscript->count = subscript->array_count = 0;
    if (lua_isboolean(L, 2))
        lcl_error(L,
                  "index: a boolean cannot stand alone; use a mask, as :eq gives, or " LIST_FORM);
    if (!lua_istable(L, 2)) {
        check_item(L, array, 2, 0, subscript);
        return check_cut(L, array, subscript);
    }
    lua_Integer count = highest_key(L, 2);
    if (count < 0) lcl_error(L, "index: the table is not a list; use " LIST_FORM);
    lua_Integer length = luaL_len(L, 2);
    count = LCL_MAX(count, length);
    if (count > LCL_MAX_ITEMS) refuse_count(L, &array->view.shape, count);
    for (int i = 1; i <= count; i++, lua_pop(L, 1)) {
        lua_geti(L, 2, i);
        check_item(L, array, lua_gettop(L), i, subscript);
    }
    return check_cut(L, array, subscript);
}

void lcl_array_index(lua_State *L, void *self) {
    struct lcl_array *array = self;
    bool is_number = lua_type(L, 2) == LUA_TNUMBER;
    if (is_number && lua_tonumber(L, 2) == (lua_Number)lcl_first_length(L, array) + 1) {
        lua_pushnil(L); /* where ipairs ends */
        return;
    }
    struct lcl_subscript subscript;
    struct lcl_view view = check_key(L, array, &subscript);
    if (subscript.array_count)
        lcl_arrays(array)->selector->get(L, array, &view, &subscript);
    else if (is_number && view.shape.rank == 0)
        lcl_push_element_of(L, array, &view);
    else
        lcl_push_view(L, array, &view);
}

bool lcl_array_index_quickly(lua_State *L, void *self) {
    struct lcl_subscript subscript;
    lua_Integer count = count_entries(L, 2);
    bool good = count >= 0 && count <= LCL_MAX_ITEMS;
    for (int i = 0; good && i < count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, 2, i + 1);
        good = read_item(L, 3, &subscript.items[i]);
    }
    subscript.count = (unsigned)count;
    return good &&
           lcl_push_view_quickly(L, ((struct lcl_array *)self)->object.state, cut, &subscript);
}

/* For strings that are written as NumPy's subscripts are. */
const char *lcl_array_advise(lua_State *L, void *self, const char *key) {
    (void)L, (void)self;
    return *key && (strchr(key, ':') || strchr("-.0123456789", *key) || strcmp(key, "newaxis") == 0)
               ? "a subscript is written " LIST_FORM
               : NULL;
}

int lcl_array_newindex(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    if (lua_type(L, 2) == LUA_TSTRING) {
        const char *advice = lcl_array_advise(L, array, lua_tostring(L, 2));
        if (advice) lcl_error(L, "cannot set %s in an array; %s", lcl_show(L, 2), advice);
        return lcl_refuse_assignment(L);
    }
    struct lcl_subscript subscript;
    struct lcl_view view = check_key(L, array, &subscript);
    struct lcl_node *values = lcl_check_value(L, 3, "value", array->context, view.type);
    if (subscript.array_count)
        lcl_arrays(array)->selector->set(L, array, &view, &subscript, values);
    else
        lcl_assign(L, array, view, values);
    return 0;
}

int lcl_slice(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    int count = lcl_count_arguments(L, 1 + (int)array->view.shape.rank) - 1;
    if (count > LCL_MAX_ITEMS) refuse_count(L, &array->view.shape, count);
    struct lcl_subscript subscript;
    subscript.count = subscript.array_count = 0;
    for (int i = 1; i <= count; i++) check_item(L, array, i + 1, i, &subscript);
    if (subscript.array_count)
        lcl_error(L, "what an array picks is a copy, and no view; use x[{...}], or :take");
    struct lcl_view view = check_cut(L, array, &subscript);
    return lcl_push_view(L, array, &view);
}

int lcl_slice_quickly(lua_State *L) {
    const struct lcl_array *array = lcl_quick_self(L, &lcl_array_class);
    struct lcl_subscript subscript;
    subscript.count = (unsigned)lua_gettop(L) - 1;
    bool good = array && subscript.count <= LCL_MAX_ITEMS;
    for (unsigned i = 0; good && i < subscript.count; i++)
        good = read_item(L, (int)i + 2, &subscript.items[i]);
    return good && lcl_push_view_quickly(L, array->object.state, cut, &subscript) ? 1
                                                                                  : lcl_guard(L);
}
