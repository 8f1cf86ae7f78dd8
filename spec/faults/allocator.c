/* Lua's allocator with planned failures, and further lua_States that use it. Loading the module
 * installs it in the state that asks.
 *
 *   allocator.count()             how many allocations there have been
 *   allocator.fail(n, times)      allocations fail from the n-th on; Lua tries each one twice
 *   allocator.reset()             cancels that, and tells whether one did fail
 *   allocator.cap(bytes)          allocations fail once the heaps have grown by this much
 *   allocator.state()             a new lua_State, closed when it is collected
 *   state(source)                 runs Lua there; its result or error comes back as a string */
#include <lauxlib.h>
#include <lualib.h>
#include <stdbool.h>
#include <stdlib.h>

#define STATE "spec.state"

static lua_Integer allocations, countdown, failures_left, grown, most = LUA_MAXINTEGER;
static bool fired;

static bool strikes(void) {
    allocations++;
    if (failures_left == 0 || --countdown > 0) return false;
    failures_left--;
    return fired = true;
}

static void *allocate(void *unused, void *block, size_t old_size, size_t size) {
    (void)unused;
    lua_Integer growth = (lua_Integer)size - (block ? (lua_Integer)old_size : 0);
    if (growth > 0 && (strikes() || grown + growth > most)) return NULL;
    if (size == 0) free(block);
    void *resized = size ? realloc(block, size) : NULL;
    if (resized || size == 0) grown += growth;
    return resized;
}

static int count(lua_State *L) {
    lua_pushinteger(L, allocations);
    return 1;
}

static int fail(lua_State *L) {
    countdown = luaL_checkinteger(L, 1);
    failures_left = luaL_checkinteger(L, 2);
    return 0;
}

static int reset(lua_State *L) {
    lua_pushboolean(L, fired);
    failures_left = 0;
    fired = false;
    return 1;
}

static int cap(lua_State *L) {
    most = luaL_checkinteger(L, 1);
    return 0;
}

static int close_state(lua_State *L) {
    lua_State **inner = luaL_checkudata(L, 1, STATE);
    if (*inner) lua_close(*inner);
    *inner = NULL;
    return 0;
}

static int describe_error(lua_State *L) {
    luaL_traceback(L, L, luaL_tolstring(L, 1, NULL), 1);
    return 1;
}

static int run_in_state(lua_State *L) {
    lua_State *inner = *(lua_State **)luaL_checkudata(L, 1, STATE);
    const char *source = luaL_checkstring(L, 2);
    lua_settop(inner, 0);
    lua_pushcfunction(inner, describe_error);
    bool ok = luaL_loadstring(inner, source) == LUA_OK && lua_pcall(inner, 0, 1, 1) == LUA_OK;
    lua_pushstring(L, lua_tostring(inner, -1));
    return ok ? 1 : lua_error(L);
}

static int new_state(lua_State *L) {
    lua_State **inner = lua_newuserdatauv(L, sizeof(lua_State *), 0);
    *inner = luaL_newstate();
    luaL_setmetatable(L, STATE);
    if (!*inner) return luaL_error(L, "cannot make a lua_State");
    luaL_openlibs(*inner);
    lua_setallocf(*inner, allocate, NULL);
    return 1;
}

int luaopen_spec_allocator(lua_State *L) {
    static const luaL_Reg functions[] = {{"count", count}, {"fail", fail},       {"reset", reset},
                                         {"cap", cap},     {"state", new_state}, {NULL, NULL}};
    static const luaL_Reg metamethods[] = {
        {"__gc", close_state}, {"__call", run_in_state}, {NULL, NULL}};
    lua_setallocf(L, allocate, NULL);
    luaL_newmetatable(L, STATE);
    luaL_setfuncs(L, metamethods, 0);
    luaL_newlib(L, functions);
    return 1;
}
