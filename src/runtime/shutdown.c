#include "runtime/shutdown.h"

#include "base/call.h"
#include "runtime/deferral.h"
#include "runtime/gate.h"
#include "runtime/release.h"

#include <stdio.h>

static void finish_all(struct lcl_state *state) {
    lcl_open_all_gates(state);
    lcl_drain_queues(state);
}

int lcl_shut_down(lua_State *L) {
    struct lcl_state *state = lcl_state(L);
    if (!lcl_usable(state)) return 0;

    lcl_close_wrappers(state);
    finish_all(state);
    (void)fflush(stdout); /* for a kernel's printf */
    state->closed = true;
    LCL_SET(state->recorder, NULL);
    LCL_SET(state->deferral, NULL);
    for (size_t i = 0; i < state->devices.count; i++) {
        struct lcl_device *device = state->devices.items[i];
        LCL_SET(device->default_context, NULL);
    }
    lcl_list_clear(&state->devices);
    lcl_list_clear(&state->platforms);
    lcl_list_clear(&state->known_structs);
    lcl_list_clear(&state->pins);
    lcl_release_postponed(state);
    lcl_free_spares(state);
    return 0;
}

/* The registry holds a sentinel, and the sentinel holds the value. Being younger than the value,
 * the sentinel is finalized before it; if the anchor is still in use by then, Lua is closing. */
struct anchor {
    struct lcl_object object;
    struct anchor **sentinel;
};

static void destroy_anchor(void *self) {
    struct anchor *anchor = self;
    lua_State *L = anchor->object.state->service;
    if (!anchor->sentinel) return;
    *anchor->sentinel = NULL;
    if (!lua_checkstack(L, 2)) return;
    /* Else the value would come back to life for the sentinel's finalizer, and count as in use. */
    lua_rawgetp(L, LUA_REGISTRYINDEX, anchor);
    lua_pushnil(L);
    lua_setiuservalue(L, -2, 1);
    lua_pop(L, 1);
    lua_pushnil(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, anchor);
}

static int finalize_sentinel(lua_State *L) {
    struct anchor **sentinel = lua_touserdata(L, 1);
    if (*sentinel && lcl_usable(lcl_state(L))) finish_all(lcl_state(L));
    return 0;
}

void *lcl_anchor(lua_State *L, int index) {
    static const struct lcl_class anchor_class = {sizeof(struct anchor), destroy_anchor, NULL};
    index = lua_absindex(L, index);
    struct anchor *anchor = lcl_new(L, &anchor_class, 0);
    struct anchor **sentinel = lua_newuserdatauv(L, sizeof(struct anchor *), 1);
    *sentinel = NULL;
    lua_pushvalue(L, index);
    lua_setiuservalue(L, -2, 1);
    lua_createtable(L, 0, 1);
    lcl_push_state(L);
    lua_pushcclosure(L, finalize_sentinel, 1);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    lua_rawsetp(L, LUA_REGISTRYINDEX, anchor);
    anchor->sentinel = sentinel;
    *sentinel = anchor;
    return anchor;
}
