/* How the functions in lua/opencl/array/statistics.lua read their operands. */
#include "array/api/array.h"

/* (x, ...): the inexact type of a result from these, in which only arrays have a say; the type that
 * it is computed in; and the widest float. */
static int floating(lua_State *L) {
    const struct lcl_array *array = lcl_self(L, &lcl_array_class);
    enum lcl_dtype type = array->view.type, widest = lcl_widest_float(array->context);
    for (int i = lua_gettop(L); i > 1; i--) {
        const struct lcl_array *other = lcl_test(L, i, &lcl_array_class, "operand");
        if (other) type = lcl_promote(type, other->view.type, array->context);
    }
    if (!lcl_is_inexact(type)) type = widest;
    lua_pushstring(L, lcl_dtype_name(type));
    lua_pushstring(L, lcl_dtype_name(lcl_computing_type(type)));
    lua_pushstring(L, lcl_dtype_name(widest));
    return 3;
}

/* (x, value, what, type): an array, a table or a number, as an array of this type beside `x`.
 * That may be the value itself. */
static int operand(lua_State *L) {
    const struct lcl_array *array = lcl_self(L, &lcl_array_class);
    enum lcl_dtype type = lcl_check_dtype(L, 4, array->context);
    const struct lcl_array *given = lcl_test(L, 2, &lcl_array_class, luaL_checkstring(L, 3));
    if (given && given->view.type == type && given->context == array->context) {
        lua_settop(L, 2);
        return 1;
    }
    return lcl_push_node(L, array->context,
                         lcl_check_value(L, 2, luaL_checkstring(L, 3), array->context, type));
}

const struct lcl_function lcl_operand_primitives[] = {
    {"floating", floating, 3}, {"operand", operand, 4}, {0}};
