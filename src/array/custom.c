/* array.map: the user's own C as a step of a tree. */
#include "array/array.h"

#include "array/snippet.h"
#include "base/arguments.h"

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

/* As a literal would be in C, except that a float is a double only among doubles. */
static enum lcl_scalar literal_type(lua_State *L, int index, bool among_doubles) {
    uint64_t bits;
    if (lua_isboolean(L, index)) return LCL_BOOL;
    if (lua_isinteger(L, index))
        return lcl_to_element(L, index, LCL_INT, &bits) ? LCL_INT : LCL_LONG;
    return among_doubles ? LCL_DOUBLE : LCL_FLOAT;
}

static int map(lua_State *L) {
    const char *names[LCL_MAX_NODE_INPUTS];
    const struct lcl_array *arrays[LCL_MAX_NODE_INPUTS];
    struct lcl_context *context = NULL;
    bool among_doubles = lcl_is_word(L, 1, "double");
    lua_settop(L, VALUES);
    unsigned count = read_names(L, names);
    int first = lua_gettop(L) + 1;
    for (unsigned i = 0; i < count; i++) {
        lua_getfield(L, VALUES, names[i]);
        arrays[i] = lcl_test(L, -1, &lcl_array_class, names[i]);
        if (!arrays[i] && lua_type(L, -1) != LUA_TNUMBER && !lua_isboolean(L, -1))
            lcl_expected(L, -1, names[i], "an array or a number");
        if (arrays[i] && !context) context = arrays[i]->context;
        among_doubles |= arrays[i] && arrays[i]->type == LCL_DOUBLE;
    }
    if (!context) lcl_error(L, "values: at least one must be an array");
    enum lcl_scalar result = lcl_check_dtype(L, 1, context), types[LCL_MAX_NODE_INPUTS];
    struct lcl_node *inputs[LCL_MAX_NODE_INPUTS];
    for (unsigned i = 0; i < count; i++) {
        types[i] = arrays[i] ? arrays[i]->type : literal_type(L, first + (int)i, among_doubles);
        inputs[i] = lcl_check_value(L, first + (int)i, names[i], context, types[i]);
    }
    struct lcl_snippet *snippet = lcl_check_snippet(L, 2, context, result, names, types, count);
    struct lcl_node *node = lcl_branch(L, context, result, inputs, count);
    node->kind = LCL_CUSTOM;
    node->snippet = lcl_ref(snippet);
    return lcl_push_node(L, context, node);
}

const struct lcl_function lcl_custom_functions[] = {{"map", map, 3}, {0}};
