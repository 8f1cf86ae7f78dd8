#include "memory/budget.h"

#include "runtime/queue.h"

void lcl_count_allocation(struct lcl_state *state, size_t bytes) {
    state->live_bytes += bytes;
    state->peak_bytes = LCL_MAX(state->peak_bytes, state->live_bytes);
}

void lcl_count_release(struct lcl_state *state, size_t bytes) {
    state->live_bytes -= bytes;
    state->surviving_bytes = LCL_MIN(state->surviving_bytes, state->live_bytes);
}

/* A collection costs time in proportion to the Lua heap, and filling memory in proportion to its
 * size, so a small heap can be collected often for a fixed share of the time. The ceiling keeps a
 * large heap from letting garbage pile up without end. */
static size_t allowance(const struct lcl_state *state, size_t heap, bool fast) {
    size_t affordable = heap * (fast ? 4096 : 128);
    size_t ceiling = LCL_MAX(state->surviving_bytes, (fast ? 1024 : 256) * LCL_MIB);
    return LCL_MAX(LCL_MIN(affordable, LCL_MAX(ceiling, 2 * heap)), 16 * LCL_MIB);
}

bool lcl_pace_collector(lua_State *L, size_t bytes, bool fast) {
    struct lcl_state *state = lcl_state(L);
    size_t grown = state->live_bytes - state->surviving_bytes + bytes;
    if (grown <= 16 * LCL_MIB || lua_gc(L, LUA_GCISRUNNING) != 1) return false;
    if (grown <= allowance(state, (size_t)lua_gc(L, LUA_GCCOUNT) * LCL_KIB, fast)) return false;
    lua_gc(L, LUA_GCCOLLECT);
    lcl_poll_queues(state);
    state->surviving_bytes = state->live_bytes;
    return true;
}

void lcl_collect_instead_of_copying(lua_State *L, size_t bytes, const struct lcl_device *device) {
    if (bytes < LCL_MIB || lua_gc(L, LUA_GCISRUNNING) != 1) return;
    size_t heap = (size_t)lua_gc(L, LUA_GCCOUNT) * LCL_KIB;
    if (heap * (device->shares_host_memory ? 16 : 512) < bytes) lua_gc(L, LUA_GCCOLLECT);
}

static void set_count(lua_State *L, const char *key, size_t count) {
    lua_pushinteger(L, (lua_Integer)count);
    lua_setfield(L, -2, key);
}

static int memory_stats(lua_State *L) {
    struct lcl_state *state = lcl_state(L);
    lcl_reap_queues(state);
    lua_createtable(L, 0, 4);
    set_count(L, "live_bytes", state->live_bytes);
    set_count(L, "peak_bytes", state->peak_bytes);
    set_count(L, "pooled_bytes", state->pooled_bytes);
    lua_createtable(L, 0, (int)state->kind_count);
    for (unsigned i = 0; i < state->kind_count; i++)
        set_count(L, state->kinds[i].class->face->name, state->kinds[i].live);
    lua_setfield(L, -2, "objects");
    return 1;
}

static int trim_memory(lua_State *L) {
    struct lcl_state *state = lcl_state(L);
    lua_gc(L, LUA_GCCOLLECT);
    lcl_reap_queues(state);
    state->free_idle_memory(state);
    return 0;
}

const luaL_Reg lcl_budget_functions[] = {
    {"memory_stats", memory_stats}, {"trim_memory", trim_memory}, {NULL, NULL}};
