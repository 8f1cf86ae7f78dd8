/* x:pad and x:roll, as a gather along each axis that they change. */
#include "array/api/array.h"

#include "base/arguments.h"

enum mode { CONSTANT, EDGE, WRAP, REFLECT };

static const struct lcl_name modes[] = {
    {"constant", CONSTANT}, {"edge", EDGE}, {"wrap", WRAP}, {"reflect", REFLECT}, {NULL, 0}};

struct padding {
    lua_State *L;
    struct lcl_context *context;
    enum mode mode;
    struct lcl_node *value;
    enum lcl_dtype position; /* the narrowest type that holds twice an axis */
};

static struct lcl_node *apply(const struct padding *p, struct lcl_node *a, enum lcl_operator which,
                              struct lcl_node *b) {
    return lcl_apply(p->L, p->context, which, a, b, NULL);
}

static struct lcl_node *number(const struct padding *p, size_t value) {
    return lcl_constant(p->L, p->position, value);
}

/* Brings positions that lie up to `reach` outside an axis of this length into it. */
static struct lcl_node *fold_in(const struct padding *p, struct lcl_node *at, size_t length,
                                size_t reach) {
    if (p->mode == WRAP && reach <= length) /* many times as fast as dividing */
        return lcl_elementwise(p->L, &lcl_wrapping, p->position,
                               (struct lcl_node *[]){at, number(p, length)}, 2);
    if (p->mode == WRAP) return apply(p, at, LCL_MODULO, number(p, length));
    if (p->mode != REFLECT || length == 1)
        return apply(p, apply(p, at, LCL_MAXIMUM, number(p, 0)), LCL_MINIMUM,
                     number(p, length - 1));
    struct lcl_node *period = number(p, 2 * length - 2);
    at = apply(p, at, LCL_MODULO, period);
    return apply(p, at, LCL_MINIMUM, apply(p, period, LCL_SUBTRACT, at));
}

/* `count` positions along an axis, of which `before` lie before its start. */
static struct lcl_node *positions(struct padding *p, size_t count, size_t before) {
    struct lcl_shape line = lcl_line(count);
    p->position = count < LCL_WIDE_FROM / 2 ? LCL_INT32 : LCL_INT64;
    return apply(p, lcl_convert(p->L, lcl_positions(p->L, &line), p->position), LCL_SUBTRACT,
                 number(p, before));
}

static struct lcl_node *pad_axis(struct padding *p, struct lcl_node *node, unsigned axis,
                                 const size_t widths[2]) {
    lua_State *L = p->L;
    struct lcl_shape shape = node->view.shape;
    size_t length = shape.length[axis];
    shape.length[axis] += widths[0] + widths[1];
    lcl_check_shape_size(L, &shape);
    if (length == 0 && p->mode != CONSTANT)
        lcl_error(L, "axis %u is empty, so it can be padded only with a constant", axis + 1);
    if (length == 0) return lcl_expand(L, p->value, &shape);
    struct lcl_node *at = positions(p, shape.length[axis], widths[0]);
    struct lcl_node *inside = fold_in(p, at, length, LCL_MAX(widths[0], widths[1])),
                    *padded = lcl_gather(L, node, axis, inside);
    if (p->mode != CONSTANT) return padded;
    struct lcl_layout along = {0};
    along.stride[axis] = 1;
    return lcl_apply(L, p->context, LCL_WHERE,
                     lcl_reindex(L, apply(p, at, LCL_EQUAL, inside), &shape, &along), padded,
                     p->value);
}

/* The width or {before, after} on top of the stack. */
static void check_widths(lua_State *L, size_t widths[2]) {
    bool is_pair = lua_istable(L, -1);
    if (is_pair && lcl_check_list(L, -1, "widths", 2) != 2)
        lcl_error(L, "widths: expected a width or {before, after} for each axis");
    for (int i = 0; i < 2; i++, lua_pop(L, is_pair)) {
        if (is_pair) lua_geti(L, -1, i + 1);
        widths[i] = lcl_check_size(L, -1, "widths");
    }
}

static int pad(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    const struct lcl_view *view = &array->view;
    int options = LCL_OPTIONS(L, 3, "mode", "value");
    struct padding padding = {L, array->context, .mode = CONSTANT};
    if (lcl_option(L, options, "mode"))
        padding.mode = (enum mode)lcl_check_name(L, -1, "mode", modes);
    bool has_value = lcl_option(L, options, "value");
    if (has_value && padding.mode != CONSTANT)
        lcl_error(L, "value: only the mode \"constant\" takes one");
    padding.value = has_value
                        ? lcl_check_constant(L, -1, view->type, &(struct lcl_path){.name = "value"})
                        : lcl_constant(L, view->type, 0);

    bool is_list = lua_istable(L, 2);
    size_t count = is_list ? lcl_check_list(L, 2, "widths", LCL_MAX_LIST) : view->shape.rank,
           widths[2] = {0};
    if (count != view->shape.rank)
        lcl_error(
            L, "widths: got %zu for shape %s, which has %u axes; give one for each, as in {{1, 2}}",
            count, lcl_show_shape(L, &view->shape), view->shape.rank);
    if (!is_list) widths[0] = widths[1] = lcl_check_size(L, 2, "widths");
    struct lcl_node *node = lcl_array_node(L, array);
    for (unsigned axis = 0; axis < count; axis++, lua_pop(L, is_list)) {
        if (is_list) lua_geti(L, 2, axis + 1), check_widths(L, widths);
        if (widths[0] || widths[1]) node = pad_axis(&padding, node, axis, widths);
    }
    return lcl_push_node(L, array->context, node);
}

/* By the shift on top of the stack. */
static struct lcl_node *roll_axis(struct padding *p, struct lcl_node *node, unsigned axis) {
    lua_Integer shift = lcl_check_integer(p->L, -1, "shift", LUA_MININTEGER, LUA_MAXINTEGER),
                length = (lua_Integer)node->view.shape.length[axis];
    if (lcl_node_size(node) == 0 || shift % length == 0) return node;
    size_t before = (size_t)((shift % length + length) % length);
    return lcl_gather(p->L, node, axis,
                      fold_in(p, positions(p, (size_t)length, before), (size_t)length, before));
}

/* Without an axis, the elements move in row-major order. */
static int roll(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct padding padding = {L, array->context, .mode = WRAP};
    struct lcl_shape shape = array->view.shape;
    lua_settop(L, 3);
    if (lua_istable(L, 3)) {
        LCL_OPTIONS(L, 3, "axis");
        lua_getfield(L, 3, "axis");
        lua_replace(L, 3);
    }
    unsigned axes[LCL_MAX_RANK] = {0}, count = 1;
    if (lua_istable(L, 3))
        count = lcl_check_axes(L, 3, &shape, axes);
    else if (!lua_isnil(L, 3))
        axes[0] = lcl_check_axis(L, 3, &shape);
    else
        shape = lcl_line(lcl_size_of(&shape));
    bool is_list = lua_istable(L, 2);
    size_t shifts = is_list ? lcl_check_list(L, 2, "shift", LCL_MAX_RANK) : count;
    if (shifts != count)
        lcl_error(L,
                  "got %zu shifts for %u axes; give one for all, or one for each, as in :roll({1, "
                  "-1}, {axis = {1, 2}})",
                  shifts, count);
    struct lcl_node *node = lcl_reshape(L, lcl_array_node(L, array), &shape);
    for (unsigned i = 0; i < count; i++) {
        if (is_list)
            lua_geti(L, 2, i + 1);
        else
            lua_pushvalue(L, 2);
        node = roll_axis(&padding, node, axes[i]);
    }
    lcl_push_node(L, array->context, node);
    if (!lua_isnil(L, 3)) return 1;
    struct lcl_view whole = lcl_packed_view(NULL, array->view.type, &array->view.shape);
    return lcl_push_view(L, lcl_check_array(L, -1, "result"), &whole);
}

const struct lcl_function lcl_pad_methods[] = {{"pad", pad, 3}, {"roll", roll, 3}, {0}};
