/* What the functions in lua/opencl/array/ are composed with. primitives.lua describes each. */
#include "array/api/take.h"

#include "base/arguments.h"

static const char *name_at(lua_State *L, int index) {
    return luaL_checkstring(L, index);
}

static int compose(lua_State *L) {
    lua_pushvalue(L, 2);
    lcl_push_composed(L, name_at(L, 1), lua_toboolean(L, 3) ? &lcl_array_class : NULL);
    return 1;
}

static int is_array(lua_State *L) {
    lua_pushboolean(L, lcl_test(L, 1, &lcl_array_class, "argument") != NULL);
    return 1;
}

static int check_array(lua_State *L) {
    lcl_check_array(L, 1, name_at(L, 2));
    lua_settop(L, 1);
    return 1;
}

static int expected(lua_State *L) {
    lcl_expected(L, 1, name_at(L, 2), name_at(L, 3));
}

static int check_options(lua_State *L) {
    const char *keys[16] = {0};
    for (int i = 2; i <= lua_gettop(L); i++) keys[i - 2] = name_at(L, i);
    if (lua_type(L, 1) == LUA_TNUMBER && lcl_is_word(L, 2, "axis")) {
        lua_createtable(L, 0, 1);
        lua_pushvalue(L, 1);
        lua_setfield(L, -2, "axis");
    } else if (lcl_check_keys(L, 1, keys, 0)) {
        lua_pushvalue(L, 1);
    } else {
        lua_newtable(L);
    }
    return 1;
}

static int check_flag(lua_State *L) {
    lua_pushboolean(L, lcl_option_flag(L, 1, name_at(L, 2), lua_toboolean(L, 3)));
    return 1;
}

static int check_integer(lua_State *L) {
    const lua_Integer most = LCL_MAX_SIZE;
    lua_pushinteger(L, lcl_check_integer(L, 1, name_at(L, 2), luaL_optinteger(L, 3, -most),
                                         luaL_optinteger(L, 4, most)));
    return 1;
}

static int check_number(lua_State *L) {
    lcl_check_number(L, 1, name_at(L, 2));
    lua_settop(L, 1);
    return 1;
}

static int check_choice(lua_State *L) {
    struct lcl_name names[16] = {0};
    for (int i = 3; i <= lua_gettop(L); i++) names[i - 3].name = name_at(L, i);
    lcl_check_name(L, 1, name_at(L, 2), names);
    lua_settop(L, 1);
    return 1;
}

static int check_list(lua_State *L) {
    size_t limit = (size_t)luaL_optinteger(L, 3, LCL_MAX_LIST),
           count = lcl_check_list(L, 1, name_at(L, 2), limit);
    lcl_push_table_for(L, count);
    for (lua_Integer i = 1; i <= (lua_Integer)count; i++) lua_geti(L, 1, i), lua_rawseti(L, -2, i);
    return 1;
}

static int check_shape(lua_State *L) {
    struct lcl_shape shape = lcl_check_shape(L, 1);
    lcl_push_sizes(L, shape.length, shape.rank);
    return 1;
}

static int show_shape(lua_State *L) {
    struct lcl_shape shape = lcl_check_shape(L, 1);
    lua_pushstring(L, lcl_show_shape(L, &shape));
    return 1;
}

static int check_axis(lua_State *L) {
    const struct lcl_array *array = lcl_self(L, &lcl_array_class);
    lua_pushinteger(L, 1 + lcl_check_axis(L, 2, &array->view.shape));
    return 1;
}

static int check_axes(lua_State *L) {
    const struct lcl_array *array = lcl_self(L, &lcl_array_class);
    const struct lcl_shape *shape = &array->view.shape;
    unsigned axes[LCL_MAX_RANK], count = lua_isnoneornil(L, 2) ? shape->rank : 1;
    for (unsigned i = 0; i < count; i++) axes[i] = i;
    if (lua_istable(L, 2))
        count = lcl_check_axes(L, 2, shape, axes);
    else if (!lua_isnoneornil(L, 2))
        axes[0] = lcl_check_axis(L, 2, shape);
    size_t numbers[LCL_MAX_RANK];
    for (unsigned i = 0; i < count; i++) numbers[i] = axes[i] + 1;
    lcl_push_sizes(L, numbers, count);
    return 1;
}

static int kind(lua_State *L) {
    const struct lcl_array *array = lcl_test(L, 1, &lcl_array_class, "type");
    const struct lcl_dtype_row *row =
        &lcl_dtypes[array ? array->view.type : lcl_check_dtype(L, 1, NULL)];
    lua_pushlstring(L, &row->kind, 1);
    lua_pushinteger(L, 8 * (lua_Integer)row->size);
    lua_pushinteger(L, row->digits);
    return 3;
}

/* A shape, its strides and an offset, which stand from index 2 on. */
static struct lcl_view check_layout(lua_State *L) {
    struct lcl_view view = {.type = LCL_BOOL, .shape = lcl_check_shape(L, 2)};
    view.layout.offset = (ptrdiff_t)luaL_optinteger(L, 4, 0);
    for (unsigned i = 0; i < view.shape.rank; i++, lua_pop(L, 1)) {
        lua_geti(L, 3, i + 1);
        view.layout.stride[i] = (ptrdiff_t)luaL_checkinteger(L, -1);
    }
    return view;
}

static int reindex(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct lcl_view view = check_layout(L);
    size_t begin, end;
    lcl_view_extent(&view, &begin, &end);
    if (begin > end || end > lcl_size_of(&array->view.shape))
        lcl_error(L, "the elements lie outside shape %s", lcl_show_shape(L, &array->view.shape));
    return lcl_push_node(L, array->context,
                         lcl_reindex(L, lcl_array_node(L, array), &view.shape, &view.layout));
}

static int places(lua_State *L) {
    struct lcl_context *context = lcl_maker_context(L, 1);
    struct lcl_view view = check_layout(L);
    size_t begin, end;
    lcl_view_extent(&view, &begin, &end);
    struct lcl_shape line = lcl_line(end);
    struct lcl_node *node = lcl_reindex(L, lcl_positions(L, &line), &view.shape, &view.layout);
    return lcl_push_node(L, context, lcl_convert(L, node, lcl_position_type(end)));
}

static int expand(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct lcl_shape shape = lcl_check_shape(L, 2);
    if (shape.rank < array->view.shape.rank)
        lcl_error(L, "shape %s has more axes than %s", lcl_show_shape(L, &array->view.shape),
                  lcl_show_shape(L, &shape));
    return lcl_push_node(L, array->context, lcl_expand(L, lcl_array_node(L, array), &shape));
}

const struct lcl_function lcl_primitives[] = {
    {"compose", compose, 3},
    {"is_array", is_array, 1},
    {"array", check_array, 2},
    {"expected", expected, 3},
    {"options", check_options, 16},
    {"flag", check_flag, 3},
    {"integer", check_integer, 4},
    {"number", check_number, 2},
    {"choice", check_choice, 17},
    {"list", check_list, 3},
    {"shape", check_shape, 1},
    {"show_shape", show_shape, 1},
    {"axis", check_axis, 2},
    {"axes", check_axes, 2},
    {"kind", kind, 1},
    {"reindex", reindex, 4},
    {"places", places, 4},
    {"expand", expand, 2},
    {0},
};
