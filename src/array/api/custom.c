/* array.map: the user's own C as an operation. */
#include "array/api/array.h"

#include "array/run/snippet.h"
#include "base/arguments.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { VALUES = 3 };

static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Sorted, so that the same call always has the same structure. They stay on the stack. */
static unsigned read_names(lua_State *L, const char **names) {
    if (!lua_istable(L, VALUES))
        lcl_expected(L, VALUES, "values", "a table from names to arrays and numbers");
    luaL_checkstack(L, 2 * LCL_MAX_NODE_INPUTS + LUA_MINSTACK, NULL);
    unsigned count = 0;
    for (lua_pushnil(L); lua_next(L, VALUES); lua_copy(L, -2, -1)) {
        if (count == LCL_MAX_NODE_INPUTS)
            lcl_error(L, "values: there are more than the limit of %d", LCL_MAX_NODE_INPUTS);
        names[count++] = lcl_check_identifier(L, -2, "a name in values");
    }
    qsort(names, count, sizeof *names, by_name);
    return count;
}

struct call {
    lua_State *L;
    enum lcl_dtype result;
    unsigned count;
    const char *names[LCL_MAX_NODE_INPUTS];
    struct lcl_array *arrays[LCL_MAX_NODE_INPUTS]; /* NULL for a number */
    int first;                                     /* the values are on the stack from here */
    unsigned array_types;                          /* a bit for each */
};

#define BIT(type) (1U << (type))
#define LONGS (BIT(LCL_INT64) | BIT(LCL_UINT64))
#define LARGE_INTEGERS (BIT(LCL_INT32) | BIT(LCL_UINT32) | LONGS)
#define DOUBLES (BIT(LCL_FLOAT64) | BIT(LCL_COMPLEX128))
#define FLOATS (BIT(LCL_FLOAT32) | BIT(LCL_COMPLEX64) | DOUBLES)

/* Whether it has only its values, integers and operators that keep integers exact. */
static bool is_integer_arithmetic(const struct call *call, const char *expression) {
    for (size_t size; *(expression += strspn(expression, " \t\r\n()+-*%<>=!&|^~?:"));
         expression += size) {
        size = strspn(expression, LCL_IDENTIFIER_LETTERS);
        bool known = size && size == strspn(expression, "0123456789");
        for (unsigned i = 0; i < call->count; i++)
            known |=
                strlen(call->names[i]) == size && memcmp(call->names[i], expression, size) == 0;
        if (!known) return false;
    }
    for (unsigned i = 0; i < call->count; i++) {
        int index = call->first + (int)i;
        if (lua_type(call->L, index) == LUA_TNUMBER &&
            !lcl_to_integer(call->L, index, &(lua_Integer){0}))
            return false;
    }
    return !(call->array_types & FLOATS) && !lcl_is_inexact(call->result);
}

/* The types of C's literals, except that a float is a double only among doubles. */
static enum lcl_dtype narrow_type(const struct call *call, int index) {
    uint64_t bits;
    if (lua_isboolean(call->L, index)) return LCL_BOOL;
    if (lua_isinteger(call->L, index))
        return lcl_to_element(call->L, index, LCL_INT32, &bits) ? LCL_INT32 : LCL_INT64;
    enum lcl_dtype real =
        (call->array_types | BIT(call->result)) & DOUBLES ? LCL_FLOAT64 : LCL_FLOAT32;
    return lua_istable(call->L, index) ? lcl_complex_type(real) : real;
}

/* Lua's own types, unless the arrays and the result ask for 32-bit arithmetic. */
static enum lcl_dtype wide_type(const struct call *call, int index,
                                const struct lcl_context *context, bool integral) {
    lua_State *L = call->L;
    unsigned types = call->array_types | BIT(call->result);
    if (lua_isinteger(L, index)) {
        bool beside_uint = call->array_types & BIT(LCL_UINT32);
        bool wraps = beside_uint ? lua_tointeger(L, index) >= 0
                                 : !lcl_is_inexact(call->result) && call->result != LCL_BOOL;
        if (!wraps || (types & (LONGS | DOUBLES))) return LCL_INT64;
    } else if (lua_type(L, index) == LUA_TNUMBER && (types & LARGE_INTEGERS)) {
        return integral ? LCL_INT64 : lcl_widest_float(context);
    }
    return narrow_type(call, index);
}

/* A float rounds every number a little, but from 2^23 it changes which integers lie below it. */
static void check_number(const struct call *call, unsigned i, enum lcl_dtype type) {
    lua_State *L = call->L;
    int index = call->first + (int)i;
    lua_Number value = lua_tonumber(L, index);
    if (type == LCL_INT64 && (call->array_types & BIT(LCL_UINT64)) && value < 0) {
        lua_pushinteger(L, lua_tointeger(L, index));
        lcl_refuse_negative(L, -1, call->names[i]);
    }
    unsigned types = call->array_types | BIT(call->result);
    if (type == LCL_FLOAT32 && (types & LARGE_INTEGERS) && call->result != LCL_FLOAT32 &&
        fabs(value) >= 0x1p23 && (float)value != value)
        lcl_error(L, "%s: it would be a float here, which cannot hold %.17g; give an integer",
                  call->names[i], value);
}

static struct lcl_context *read_values(lua_State *L, struct call *call) {
    struct lcl_context *context = NULL;
    call->count = read_names(L, call->names);
    call->first = lua_gettop(L) + 1;
    for (unsigned i = 0; i < call->count; i++) {
        lua_getfield(L, VALUES, call->names[i]);
        struct lcl_array *array = call->arrays[i] =
            lcl_test(L, -1, &lcl_array_class, call->names[i]);
        if (!array && lua_type(L, -1) != LUA_TNUMBER && !lua_isboolean(L, -1) &&
            !lcl_is_complex_value(L, -1))
            lcl_expected(L, -1, call->names[i], "an array or a number");
        if (!array) continue;
        if (!context) context = array->context;
        call->array_types |= BIT(lcl_computing_type(array->view.type));
    }
    if (!context) lcl_error(L, "values: at least one must be an array");
    return context;
}

static int map(lua_State *L) {
    struct call call = {.L = L};
    lua_settop(L, VALUES + 1);
    struct lcl_preamble *preamble =
        lcl_option(L, LCL_OPTIONS(L, VALUES + 1, "preamble"), "preamble")
            ? lcl_check_preamble(L, -1)
            : NULL;
    struct lcl_context *context = read_values(L, &call);
    enum lcl_dtype result = lcl_check_dtype(L, 1, context);
    call.result = lcl_computing_type(result);
    bool integral = is_integer_arithmetic(&call, lcl_check_text(L, 2, "expression"));
    enum lcl_dtype types[LCL_MAX_NODE_INPUTS], narrow[LCL_MAX_NODE_INPUTS];
    for (unsigned i = 0; i < call.count; i++) {
        struct lcl_array *array = call.arrays[i];
        types[i] = array ? lcl_computing_type(array->view.type)
                         : wide_type(&call, call.first + (int)i, context, integral);
        narrow[i] =
            array ? lcl_computing_type(array->view.type) : narrow_type(&call, call.first + (int)i);
    }
    struct lcl_snippet *snippet = lcl_check_snippet(L, 2, context, call.result, call.names, types,
                                                    narrow, call.count, preamble);

    struct lcl_node *inputs[LCL_MAX_NODE_INPUTS];
    for (unsigned i = 0; i < call.count; i++) {
        if (!call.arrays[i]) check_number(&call, i, types[i]);
        inputs[i] = lcl_check_value(L, call.first + (int)i, call.names[i], context, types[i]);
    }
    struct lcl_node *node = lcl_elementwise(L, NULL, call.result, inputs, call.count);
    node->snippet = lcl_ref(snippet);
    return lcl_push_node(L, context, lcl_convert(L, node, result));
}

const struct lcl_function lcl_custom_functions[] = {{"map", map, 4}, {0}};
