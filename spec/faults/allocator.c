/* Allocators with planned failures, and further lua_States that use them. Loading the module
 * replaces the allocator of the state that asks. In LD_PRELOAD it also replaces reallocarray, which
 * the binding makes its C objects with and drivers do not use.
 *
 *   allocator.lua, allocator.c    the two heaps, each with:
 *     .count()                    how many allocations there have been
 *     .fail(n, times)             allocations fail from the n-th on; Lua tries each one twice
 *     .reset()                    cancels that, and tells whether one did fail
 *   allocator.cap(bytes)          allocations fail once Lua's heaps have grown by this much
 *   allocator.state()             a new lua_State, closed when it is collected
 *   state(source)                 runs Lua there; its result or error comes back as a string */
#include <lauxlib.h>
#include <lualib.h>
#include <stdbool.h>
#include <stdlib.h>

#define STATE "spec.state"

struct heap {
    lua_Integer allocations, countdown, failures_left;
    bool fired;
};

static struct heap lua_heap, c_heap;
static lua_Integer grown, most = LUA_MAXINTEGER;

static bool strikes(struct heap *heap) {
    heap->allocations++;
    if (heap->failures_left == 0 || --heap->countdown > 0) return false;
    heap->failures_left--;
    return heap->fired = true;
}

void *reallocarray(void *ptr, size_t nmemb, size_t size) {
    size_t bytes;
    if (strikes(&c_heap) || __builtin_mul_overflow(nmemb, size, &bytes)) return NULL;
    return realloc(ptr, bytes ? bytes : 1);
}

static void *allocate(void *unused, void *block, size_t old_size, size_t size) {
    (void)unused;
    lua_Integer growth = (lua_Integer)size - (block ? (lua_Integer)old_size : 0);
    if (growth > 0 && (strikes(&lua_heap) || grown + growth > most)) return NULL;
    if (size == 0) free(block);
    void *resized = size ? realloc(block, size) : NULL;
    if (resized || size == 0) grown += growth;
    return resized;
}

static struct heap *own_heap(lua_State *L) {
    return lua_touserdata(L, lua_upvalueindex(1));
}

static int count(lua_State *L) {
    lua_pushinteger(L, own_heap(L)->allocations);
    return 1;
}

static int fail(lua_State *L) {
    own_heap(L)->countdown = luaL_checkinteger(L, 1);
    own_heap(L)->failures_left = luaL_checkinteger(L, 2);
    return 0;
}

static int reset(lua_State *L) {
    struct heap *heap = own_heap(L);
    lua_pushboolean(L, heap->fired);
    heap->failures_left = 0;
    heap->fired = false;
    return 1;
}

static void add_heap(lua_State *L, const char *name, struct heap *heap) {
    static const luaL_Reg functions[] = {
        {"count", count}, {"fail", fail}, {"reset", reset}, {NULL, NULL}};
    lua_newtable(L);
    lua_pushlightuserdata(L, heap);
    luaL_setfuncs(L, functions, 1);
    lua_setfield(L, -2, name);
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
    static const luaL_Reg functions[] = {{"cap", cap}, {"state", new_state}, {NULL, NULL}};
    static const luaL_Reg metamethods[] = {
        {"__gc", close_state}, {"__call", run_in_state}, {NULL, NULL}};
    lua_setallocf(L, allocate, NULL);
    luaL_newmetatable(L, STATE);
    luaL_setfuncs(L, metamethods, 0);
    luaL_newlib(L, functions);
    add_heap(L, "lua", &lua_heap);
    add_heap(L, "c", &c_heap);
    return 1;
}
