/* The rule: garbage is collected once it may be worth the time. That is soon, by a step, while
 * steps take under a quarter of the time, or far less if they free nothing; and in full, at any
 * price, when it may have outgrown its allowance. */
#include "base/collector.h"

#define STEP_BYTES (8 * LCL_MIB)
#define LEAST_ALLOWANCE (16 * LCL_MIB)
enum { STEP_BLOCKS = 24, FEWEST_WRAPPERS = 2048, MOST_FUTILE_STEPS = 5 };

static size_t heap_bytes(lua_State *L) {
    return (size_t)lua_gc(L, LUA_GCCOUNT) * LCL_KIB;
}

static bool may_collect(lua_State *L) {
    return !lcl_state(L)->planning && lua_gc(L, LUA_GCISRUNNING) == 1;
}

/* A step of this size is a minor collection in generational mode, which costs little more than the
 * finalizers that it runs, and a whole one in incremental mode. */
static void step(lua_State *L) {
    struct lcl_state *state = lcl_state(L);
    struct lcl_collector *collector = &state->collector;
    size_t bytes = state->live_bytes;
    double started = lcl_clock();
#if LUA_VERSION_NUM == 504
    lua_gc(L, LUA_GCSTEP, lua_gc(L, LUA_GCCOUNT));
#else
    lua_gc(L, LUA_GCSTEP, heap_bytes(L));
#endif
    collector->recent_bytes = 0;
    collector->futile_steps =
        state->live_bytes < bytes ? 0 : LCL_MIN(collector->futile_steps + 1, MOST_FUTILE_STEPS);
    collector->next_step = started + (4 << collector->futile_steps) * (lcl_clock() - started);
}

void lcl_collect(lua_State *L) {
    struct lcl_state *state = lcl_state(L);
    if (state->planning) return;
    lua_gc(L, LUA_GCCOLLECT);
    state->collector.surviving_bytes = state->live_bytes;
    state->collector.surviving_weight = state->weight;
    state->collector.surviving_wrappers = state->wrappers;
}

static size_t growth(size_t now, size_t *least) {
    *least = LCL_MIN(*least, now);
    return now - *least;
}

/* A collection takes time in proportion to the Lua heap, and filling memory in proportion to its
 * size, far less on a discrete device. The ceiling keeps a large heap from excusing any amount. */
static bool has_too_many_bytes(lua_State *L, struct lcl_state *state, size_t coming) {
    struct lcl_collector *collector = &state->collector;
    size_t bytes = growth(state->live_bytes, &collector->surviving_bytes) + coming;
    size_t ceiling =
        LCL_MAX((collector->discrete ? 1024 : 192) * LCL_MIB, collector->surviving_bytes);
    return bytes > LEAST_ALLOWANCE &&
           bytes > LCL_MIN(heap_bytes(L) * (collector->discrete ? 4096 : 128), ceiling);
}

/* Their weight is as good as Lua's own heap. Lua takes those that await their finalizer for
 * survivors, so a loop that drops nothing else would have it collect ever more rarely. */
static bool has_too_many_wrappers(lua_State *L, struct lcl_state *state) {
    struct lcl_collector *collector = &state->collector;
    size_t count = growth(state->wrappers, &collector->surviving_wrappers);
    size_t weight = growth(state->weight, &collector->surviving_weight);
    return (count >= LCL_MAX(FEWEST_WRAPPERS, collector->surviving_wrappers) ||
            weight >= LCL_MAX(2 * LEAST_ALLOWANCE, collector->surviving_weight)) &&
           weight >= heap_bytes(L);
}

void lcl_pace_collector(lua_State *L, size_t bytes) {
    struct lcl_state *state = lcl_state(L);
    if (state->planning) return;
    if (state->collector.recent_bytes + bytes >= STEP_BYTES &&
        lcl_clock() >= state->collector.next_step && may_collect(L))
        step(L);
    if ((has_too_many_bytes(L, state, bytes) || has_too_many_wrappers(L, state)) && may_collect(L))
        lcl_collect(L);
    state->collector.last_seen = state->live_bytes + state->weight;
}

void lcl_count_temporary(struct lcl_state *state, size_t bytes, bool on_discrete_device) {
    state->collector.recent_bytes +=
        LCL_MAX(on_discrete_device ? bytes / 16 : bytes, STEP_BYTES / STEP_BLOCKS);
    state->collector.discrete = on_discrete_device;
}

bool lcl_collect_while(lua_State *L, bool (*in_doubt)(void *data), void *data) {
    if (!may_collect(L)) return false;
    if (in_doubt(data)) step(L);
    if (in_doubt(data)) lcl_collect(L);
    return true;
}
