#include "base/call.h"
#include "base/attempt.h"
#include "base/error.h"
#include "base/wrapper.h"

#include <stdio.h>
#include <string.h>

bool lcl_forked;

static const char state_key;

enum { STATE = 1, FUNCTION, NAME, MOST_ARGUMENTS };

int lcl_count_arguments(lua_State *L, int most) {
    int count = lua_gettop(L);
    for (; count > most && lua_isnil(L, count); count--) lua_pop(L, 1);
    return count;
}

/* The caller is `level` calls up. A method's `self` is counted only if it stands in the brackets.
 */
static void refuse_surplus(lua_State *L, int level, const char *prefix, int most) {
    int count = lcl_count_arguments(L, most);
    if (count <= most) return;
    lua_Debug call;
    int self = most > 0 && lua_getstack(L, level - 1, &call) && lua_getinfo(L, "n", &call) &&
               strcmp(call.namewhat, "method") == 0;
    luaL_where(L, level);
    lua_pushfstring(L, "%stoo many arguments: it takes at most %d, and got %d", prefix, most - self,
                    count - self);
    lua_concat(L, 2);
    lua_error(L);
}

/* `name` is copied before Lua allocates, so it need not be on the stack. */
static void refuse_surplus_of(lua_State *L, int level, const char *name, int most) {
    if (lcl_count_arguments(L, most) <= most) return;
    char prefix[64];
    (void)snprintf(prefix, sizeof prefix, "%s: ", name);
    refuse_surplus(L, level, prefix, most);
}

void lcl_refuse_surplus(lua_State *L, const char *name, int most) {
    refuse_surplus_of(L, 1, name, most);
}

int lcl_refuse_surplus_in_lua(lua_State *L) {
    const char *name = luaL_checkstring(L, 1);
    int most = (int)luaL_checkinteger(L, 2);
    lua_remove(L, 1);
    lua_remove(L, 1);
    refuse_surplus_of(L, 2, name, most);
    return 0;
}

void lcl_shift_options(lua_State *L, int index) {
    if (lcl_count_arguments(L, index) > index)
        lcl_error(L, "too many arguments: the options come last");
    lua_pushnil(L);
    lua_insert(L, index);
}

int lcl_guard(lua_State *L) {
    struct lcl_state *state = lcl_state(L);
    if (!lcl_usable(state))
        return luaL_error(L, state->closed ? "opencl has shut down"
                                           : "OpenCL cannot be used in a forked child process");
    int count = lua_gettop(L), most = (int)lua_tointeger(L, lua_upvalueindex(MOST_ARGUMENTS));
    if (count > most) {
        refuse_surplus(L, 1, lua_tostring(L, lua_upvalueindex(NAME)), most);
        count = most;
    }
    size_t pins = state->pins.count;
    lua_pushvalue(L, lua_upvalueindex(FUNCTION));
    lua_insert(L, 1);
    int status = lua_pcall(L, count, LUA_MULTRET, 0);
    lcl_list_truncate(&state->pins, pins);
    if (status == LUA_OK) return lua_gettop(L);
    if (status == LUA_ERRRUN && state->composing != L && lua_type(L, -1) == LUA_TSTRING) {
        luaL_where(L, 1);
        lua_pushvalue(L, lua_upvalueindex(NAME));
        lua_rotate(L, -3, 2);
        lua_concat(L, 3);
    }
    return lua_error(L);
}

void lcl_push_state(lua_State *L) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &state_key);
}

void lcl_push_function(lua_State *L, struct lcl_function function, int upvalues) {
    lcl_push_state(L);
    lua_insert(L, -upvalues - 1);
    lua_pushcclosure(L, function.function, upvalues + 1);
    lcl_push_state(L);
    lua_insert(L, -2);
    lua_pushfstring(L, function.name ? "%s: " : "", function.name);
    lua_pushinteger(L, function.most_arguments);
    lua_pushcclosure(L, lcl_guard, LCL_GUARD_UPVALUES);
}

/* Upvalue 2 is the Lua function, and 3 the class of its first argument, or NULL. */
static int run_composed(lua_State *L) {
    struct lcl_state *state = lcl_state(L);
    const struct lcl_class *class = lua_touserdata(L, lua_upvalueindex(3));
    if (class) lcl_self(L, class);
    lua_State *outer = state->composing;
    lua_pushvalue(L, lua_upvalueindex(2));
    lua_insert(L, 1);
    state->composing = L;
    int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
    state->composing = outer;
    return status == LUA_OK ? lua_gettop(L) : lua_error(L);
}

void lcl_push_composed(lua_State *L, const char *name, const struct lcl_class *self) {
    lua_Debug function;
    lua_pushvalue(L, -1);
    lua_getinfo(L, ">u", &function);
    lua_pushlightuserdata(L, (void *)self);
    int most = function.isvararg ? LCL_VARIADIC : function.nparams;
    lcl_push_function(L, (struct lcl_function){name, run_composed, most}, 2);
}

int lcl_caller_level(lua_State *L) {
    int inner = lcl_attempt_depth(L);
    lua_Debug call;
    for (int level = 0; lcl_state(L)->composing == L && lua_getstack(L, level, &call); level++) {
        lua_getinfo(L, "f", &call);
        if (lua_tocfunction(L, -1) == run_composed) inner = level;
        lua_pop(L, 1);
    }
    return inner + 2; /* above the function and its guard */
}

void lcl_add_fast_path(lua_State *L, lua_CFunction fast, int upvalues) {
    for (int i = 1; i <= LCL_GUARD_UPVALUES; i++) lua_getupvalue(L, -i, i);
    lua_remove(L, -LCL_GUARD_UPVALUES - 1);
    lua_rotate(L, -LCL_GUARD_UPVALUES - upvalues, LCL_GUARD_UPVALUES);
    lua_pushcclosure(L, fast, LCL_GUARD_UPVALUES + upvalues);
}

void lcl_set_functions(lua_State *L, const struct lcl_function *functions, const char *prefix) {
    for (; functions && functions->name; functions++) {
        if (functions->most_arguments == LCL_FAST_PATH) {
            lua_getfield(L, -1, functions->name);
            lcl_add_fast_path(L, functions->function, 0);
            lua_setfield(L, -2, functions->name);
            continue;
        }
        struct lcl_function named = *functions;
        named.name =
            prefix ? lua_pushfstring(L, "%s%s", prefix, named.name) : lua_pushstring(L, NULL);
        lcl_push_function(L, named, 0);
        lua_setfield(L, -3, functions->name);
        lua_pop(L, 1);
    }
}

/* Stands in for the guard, and is a plain function so that pushing it cannot fail. */
static int run_guarded(lua_State *L) {
    lcl_push_function(L, (struct lcl_function){NULL, lua_tocfunction(L, 1), 1}, 0);
    lua_insert(L, 2);
    lua_call(L, 1, 0);
    return 0;
}

void lcl_run_quietly(struct lcl_state *state, lua_CFunction function, void *data) {
    lua_State *L = state->service;
    if (!lua_checkstack(L, 3)) return;
    lua_pushcfunction(L, run_guarded);
    lua_pushcfunction(L, function);
    lua_pushlightuserdata(L, data);
    if (lua_pcall(L, 2, 0, 0) != LUA_OK) lua_pop(L, 1);
}

void lcl_open_state(lua_State *L, lua_CFunction shutdown) {
    bool exists = lua_rawgetp(L, LUA_REGISTRYINDEX, &state_key) != LUA_TNIL;
    lua_pop(L, 1);
    if (exists) return;
    struct lcl_state *state = lua_newuserdatauv(L, sizeof *state, 1);
    memset(state, 0, sizeof *state);
    lcl_link_init(&state->busy_queues);
    lcl_link_init(&state->closed_gates);
    lcl_link_init(&state->polled);
    lcl_link_init(&state->postponed);
    lcl_link_init(&state->idle_storage);
    lcl_link_init(&state->mirrored_pages);
    state->service = lua_newthread(L);
    lua_setiuservalue(L, -2, 1);
    lcl_open_attempts(L, state);
    /* Lua finalizes in reverse order, so this outlasts every wrapper. */
    lua_createtable(L, 0, 1);
    lua_pushvalue(L, -2);
    lua_pushcclosure(L, shutdown, 1);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &state_key);
}
