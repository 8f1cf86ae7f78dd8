#include "base/attempt.h"

struct attempt {
    lcl_work *work;
    void *data;
};

static int run(lua_State *L) {
    const struct attempt *attempt = lua_touserdata(L, 1);
    lua_pop(L, 1);
    attempt->work(L, attempt->data);
    return 0;
}

bool lcl_attempt(lua_State *L, lcl_work *work, void *data) {
    luaL_checkstack(L, 2, NULL);
    lua_rawgeti(L, LUA_REGISTRYINDEX, lcl_state(L)->attempt_ref);
    lua_pushlightuserdata(L, &(struct attempt){work, data});
    return lua_pcall(L, 1, 0, 0) == LUA_OK;
}

cl_int lcl_caught_code(lua_State *L) {
    if (!lua_istable(L, -1)) lua_error(L);
    lua_getfield(L, -1, "code");
    cl_int code = (cl_int)lua_tointeger(L, -1);
    lua_pop(L, 1);
    return code;
}

int lcl_attempt_depth(lua_State *L) {
    int depth = 0;
    for (lua_Debug call; lua_getstack(L, depth, &call) && lua_getinfo(L, "f", &call); depth++) {
        bool is_attempt = lua_tocfunction(L, -1) == run;
        lua_pop(L, 1);
        if (!is_attempt) break;
    }
    return depth;
}

void lcl_open_attempts(lua_State *L, struct lcl_state *state) {
    lua_pushvalue(L, -1);
    lua_pushcclosure(L, run, 1);
    state->attempt_ref = luaL_ref(L, LUA_REGISTRYINDEX);
}
