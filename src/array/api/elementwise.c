/* Operators and element-wise functions, which only add to the graph. */
#include "array/api/array.h"

#include "base/arguments.h"
#include "base/call.h"
#include "base/scratch.h"
#include "runtime/scope.h"

/* Reads `count` operands from index 1 on, and returns their context. */
static struct lcl_context *check_terms(lua_State *L, struct lcl_term *terms, unsigned count) {
    static const char *const names[] = {"operand 1", "operand 2", "operand 3"};
    struct lcl_context *context = NULL;
    for (unsigned i = 0; i < LCL_MIN(count, LCL_COUNT(names)); i++) {
        int index = (int)i + 1, type = lua_type(L, index);
        terms[i] = (struct lcl_term){NULL, index};
        if (type == LUA_TNUMBER || type == LUA_TBOOLEAN) continue;
        struct lcl_array *array = lcl_test(L, index, &lcl_array_class, names[i]);
        if (!array) lcl_expected(L, index, names[i], "an array or a number");
        if (context) lcl_check_context(L, array->context, context, names[i]);
        context = array->context;
        terms[i].node = lcl_array_node(L, array);
    }
    return context ? context : lcl_current_queue(L)->context;
}

static int push_operation(lua_State *L, const struct lcl_operation *operation) {
    struct lcl_term terms[3];
    struct lcl_context *context = check_terms(L, terms, operation->arity);
    return lcl_push_node(L, context, lcl_apply_terms(L, context, operation, terms));
}

/* Upvalue 2 is the operation. */
static int operate(lua_State *L) {
    return push_operation(L, lua_touserdata(L, lua_upvalueindex(2)));
}

void lcl_open_operations(lua_State *L, int metatable, int functions) {
    for (const struct lcl_operation *operation = lcl_operations; operation->name; operation++) {
        bool is_operator = *operation->name == '_';
        /* Lua gives a unary operator its operand twice. */
        struct lcl_function function = {NULL, operate, is_operator ? 2 : (int)operation->arity};
        if (!is_operator) function.name = lcl_format(L, "array.%s", operation->name);
        lua_pushlightuserdata(L, (void *)operation);
        lcl_push_function(L, function, 1);
        lua_setfield(L, is_operator ? metatable : functions, operation->name);
    }
}

/* These two take the place of their rows' functions, to take a second operand as Lua's do. */
static int arc_tangent(lua_State *L) {
    return push_operation(L, &lcl_operations[lua_isnoneornil(L, 2) ? LCL_ATAN : LCL_ATAN2]);
}

static int logarithm(lua_State *L) {
    if (lua_isnoneornil(L, 2)) return push_operation(L, &lcl_operations[LCL_LOG]);
    lua_Number base = lua_type(L, 2) == LUA_TNUMBER ? lua_tonumber(L, 2) : 0;
    return push_operation(L, base == 2    ? &lcl_operations[LCL_LOG2]
                             : base == 10 ? &lcl_operations[LCL_LOG10]
                                          : &lcl_logarithm_to_base);
}

/* A bound that is nil, or an integer beyond the array's type on its own side, changes nothing. */
static struct lcl_node *bound(lua_State *L, struct lcl_array *array, struct lcl_node *node,
                              int index, enum lcl_operator which) {
    uint64_t bits;
    if (lua_isnoneornil(L, index)) return node;
    if (lua_isinteger(L, index) && array->view.type != LCL_BOOL &&
        (lua_tointeger(L, index) < 0) == (which == LCL_MAXIMUM) &&
        !lcl_to_element(L, index, array->view.type, &bits))
        return node;
    const char *what = which == LCL_MAXIMUM ? "low" : "high";
    struct lcl_term terms[] = {{node, 0}, {NULL, index}};
    const struct lcl_array *other = lcl_test(L, index, &lcl_array_class, what);
    if (other) terms[1].node = lcl_check_value(L, index, what, array->context, other->view.type);
    if (!other && lua_type(L, index) != LUA_TNUMBER)
        lcl_expected(L, index, what, "an array, a number or nil");
    return lcl_apply_terms(L, array->context, &lcl_operations[which], terms);
}

static int clamp(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct lcl_node *raised = bound(L, array, lcl_array_node(L, array), 2, LCL_MAXIMUM);
    return lcl_push_node(L, array->context, bound(L, array, raised, 3, LCL_MINIMUM));
}

static int astype(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    enum lcl_dtype type = lcl_check_dtype(L, 2, array->context);
    return lcl_push_node(L, array->context, lcl_convert(L, lcl_array_node(L, array), type));
}

static int copy(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    return lcl_push_node(L, array->context, lcl_array_node(L, array));
}

const struct lcl_function lcl_elementwise_functions[] = {
    {"clamp", clamp, 3},      {"astype", astype, 2}, {"copy", copy, 1},
    {"atan", arc_tangent, 2}, {"log", logarithm, 2}, {0}};
