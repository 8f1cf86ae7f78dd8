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

static size_t heap_bytes(lua_State *L) {
    return (size_t)lua_gc(L, LUA_GCCOUNT) * LCL_KIB;
}

/* A collection costs time in proportion to the Lua heap, and filling memory in proportion to its
 * size, so a small heap can be collected often for a fixed share of the time. The ceiling keeps a
 * large heap from letting garbage pile up without end. */
static size_t allowance(const struct lcl_state *state, size_t heap, bool fast) {
    size_t affordable = heap * (fast ? 4096 : 128);
    size_t ceiling = LCL_MAX(state->surviving_bytes, (fast ? 1024 : 256) * LCL_MIB);
    return LCL_MAX(LCL_MIN(affordable, LCL_MAX(ceiling, 2 * heap)), 16 * LCL_MIB);
}

void lcl_pace_collector(lua_State *L, size_t bytes, bool fast) {
    struct lcl_state *state = lcl_state(L);
    size_t grown = state->live_bytes - state->surviving_bytes + bytes;
    if (grown <= 16 * LCL_MIB || lua_gc(L, LUA_GCISRUNNING) != 1) return;
    if (grown <= allowance(state, heap_bytes(L), fast)) return;
    lua_gc(L, LUA_GCCOLLECT);
    lcl_poll_queues(state);
    state->surviving_bytes = state->live_bytes;
}

/* A step of this size is a minor collection in generational mode, which costs little more than the
 * finalizers that it runs, and a whole one in incremental mode. Either way it gets at most a
 * quarter of the time. */
static void collect_young(lua_State *L, struct lcl_state *state) {
    double started = lcl_clock();
    if (started < state->next_young_collection || lua_gc(L, LUA_GCISRUNNING) != 1) return;
#if LUA_VERSION_NUM == 504
    lua_gc(L, LUA_GCSTEP, lua_gc(L, LUA_GCCOUNT));
#else
    lua_gc(L, LUA_GCSTEP, heap_bytes(L));
#endif
    state->young_seconds = lcl_clock() - started;
    state->next_young_collection = started + 4 * state->young_seconds;
    state->young_blocks = state->young_bytes = 0;
}

void lcl_collect_temporaries(lua_State *L, bool pool_is_empty) {
    enum { ENOUGH_BLOCKS = 24, MANY_BLOCKS = 4096 };
    static const double cheap_seconds = 200e-6;
    struct lcl_state *state = lcl_state(L);
    if (pool_is_empty ? state->young_blocks >= ENOUGH_BLOCKS || state->young_bytes >= 8 * LCL_MIB
                      : state->young_blocks >=
                            (state->young_seconds < cheap_seconds ? ENOUGH_BLOCKS : MANY_BLOCKS))
        collect_young(L, state);
}

void lcl_collect_instead_of_copying(lua_State *L, size_t bytes, const struct lcl_device *device) {
    if (bytes < LCL_MIB || lua_gc(L, LUA_GCISRUNNING) != 1) return;
    size_t heap = heap_bytes(L);
    if (heap * (device->shares_host_memory ? 16 : 512) < bytes)
        lua_gc(L, LUA_GCCOLLECT);
    else
        collect_young(L, lcl_state(L));
}

bool lcl_collect_if_cheap(lua_State *L, size_t bytes) {
    if (lua_gc(L, LUA_GCISRUNNING) != 1 || heap_bytes(L) > LCL_MAX(bytes, 2 * LCL_MIB))
        return false;
    lua_gc(L, LUA_GCCOLLECT);
    return true;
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

const struct lcl_function lcl_budget_functions[] = {
    {"memory_stats", memory_stats, 0}, {"trim_memory", trim_memory, 0}, {0}};
