#include "memory/stats.h"

#include "base/collector.h"
#include "runtime/deferral.h"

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
        set_count(L, state->kinds[i].class->binding->name, state->kinds[i].live);
    lua_setfield(L, -2, "objects");
    return 1;
}

static int trim_memory(lua_State *L) {
    struct lcl_state *state = lcl_state(L);
    lcl_queue_deferred_writes(L);
    lcl_collect(L);
    if (state->deferral) state->deferral->let_go(L);
    lcl_reap_queues(state);
    state->free_idle_memory(state);
    return 0;
}

const struct lcl_function lcl_stats_functions[] = {
    {"memory_stats", memory_stats, 0}, {"trim_memory", trim_memory, 0}, {0}};
