#include "base/call.h"

#include <string.h>

bool lcl_forked;

static const char state_key;

enum { STATE = 1, FUNCTION, NAME };

int lcl_guard(lua_State *L) {
    struct lcl_state *state = lcl_state(L);
    if (!lcl_usable(state))
        return luaL_error(L, state->closed ? "opencl has shut down"
                                           : "OpenCL cannot be used in a forked child process");
    size_t pins = state->pins.count;
    lua_pushvalue(L, lua_upvalueindex(FUNCTION));
    lua_insert(L, 1);
    int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
    lcl_list_truncate(&state->pins, pins);
    if (status == LUA_OK) return lua_gettop(L);
    if (status == LUA_ERRRUN && lua_type(L, -1) == LUA_TSTRING) {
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

void lcl_push_function(lua_State *L, lua_CFunction function, const char *name, int upvalues) {
    lcl_push_state(L);
    lua_insert(L, -upvalues - 1);
    lua_pushcclosure(L, function, upvalues + 1);
    lcl_push_state(L);
    lua_insert(L, -2);
    lua_pushfstring(L, name ? "%s: " : "", name);
    lua_pushcclosure(L, lcl_guard, NAME);
}

void lcl_set_functions(lua_State *L, const luaL_Reg *functions, const char *prefix) {
    for (; functions && functions->name; functions++) {
        const char *name = lua_pushfstring(L, "%s%s", prefix ? prefix : "", functions->name);
        lcl_push_function(L, functions->func, prefix ? name : NULL, 0);
        lua_setfield(L, -3, functions->name);
        lua_pop(L, 1);
    }
}

/* Stands in for the guard, and is a plain function so that pushing it cannot fail. */
static int run_guarded(lua_State *L) {
    lcl_push_function(L, lua_tocfunction(L, 1), NULL, 0);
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
    lcl_link_init(&state->idle_storage);
    state->service = lua_newthread(L);
    lua_setiuservalue(L, -2, 1);
    /* Lua finalizes in reverse order, so this outlasts every wrapper. */
    lua_createtable(L, 0, 1);
    lua_pushvalue(L, -2);
    lua_pushcclosure(L, shutdown, 1);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &state_key);
}
