/* The rule: garbage is collected once it may be worth the time. That is soon, by a step, while
 * steps take under a fifth of the time; and in full, at any price, when it may have outgrown its
 * allowance. */
#include "base/collector.h"

#define STEP_BYTES (8 * LCL_MIB)
#define LEAST_ALLOWANCE (16 * LCL_MIB)
enum { STEP_BLOCKS = 24, WRAPPER_BYTES = 512, FEWEST_WRAPPERS = 2048 };

static size_t heap_bytes(lua_State *L) {
    return (size_t)lua_gc(L, LUA_GCCOUNT) * LCL_KIB;
}

static bool may_collect(lua_State *L) {
    return !lcl_state(L)->planning && lua_gc(L, LUA_GCISRUNNING) == 1;
}

/* A step of this size is a minor collection in generational mode, which costs little more than the
 * finalizers that it runs, and a whole one in incremental mode. */
static void step(lua_State *L) {
    struct lcl_collector *collector = &lcl_state(L)->collector;
    double started = lcl_clock();
#if LUA_VERSION_NUM == 504
    lua_gc(L, LUA_GCSTEP, lua_gc(L, LUA_GCCOUNT));
#else
    lua_gc(L, LUA_GCSTEP, heap_bytes(L));
#endif
    collector->next_step = started + 5 * (lcl_clock() - started);
}

void lcl_collect(lua_State *L) {
    struct lcl_state *state = lcl_state(L);
    if (state->planning) return;
    lua_gc(L, LUA_GCCOLLECT);
    state->collector.surviving_bytes = state->live_bytes + state->weight;
    state->collector.surviving_wrappers = state->wrappers;
}

/* A collection takes time in proportion to the Lua heap, and filling memory in proportion to its
 * size, far less on a discrete device. The ceiling keeps a large heap from excusing any amount.
 * Wrappers are counted too: Lua takes those that await their finalizer for survivors, so a loop
 * that drops nothing else would have it collect ever more rarely. */
static bool is_over_allowance(lua_State *L, const struct lcl_collector *collector, size_t bytes,
                              size_t wrappers) {
    size_t heap = heap_bytes(L), ceiling = (collector->discrete ? 1024 : 256) * LCL_MIB;
    size_t allowance = LCL_MIN(heap * (collector->discrete ? 4096 : 128),
                               LCL_MAX(ceiling, collector->surviving_bytes));
    return bytes > LCL_MAX(allowance, LEAST_ALLOWANCE) ||
           wrappers >= LCL_MAX(heap / WRAPPER_BYTES,
                               LCL_MAX(collector->surviving_wrappers, FEWEST_WRAPPERS));
}

void lcl_pace_collector(lua_State *L, size_t bytes) {
    struct lcl_state *state = lcl_state(L);
    struct lcl_collector *collector = &state->collector;
    for (bool stepped = false;; stepped = true) {
        size_t held = state->live_bytes + state->weight;
        collector->surviving_bytes = LCL_MIN(collector->surviving_bytes, held);
        collector->surviving_wrappers = LCL_MIN(collector->surviving_wrappers, state->wrappers);
        size_t grown = held - collector->surviving_bytes + bytes;
        size_t wrappers = state->wrappers - collector->surviving_wrappers;
        bool soon = !stepped && collector->recent_bytes + bytes >= STEP_BYTES;
        if ((!soon && grown <= LEAST_ALLOWANCE && wrappers < FEWEST_WRAPPERS) || !may_collect(L))
            return;
        if (soon) collector->recent_bytes = 0;
        if (!soon || lcl_clock() < collector->next_step) {
            if (is_over_allowance(L, collector, grown, wrappers)) lcl_collect(L);
            return;
        }
        step(L);
    }
}

void lcl_count_temporary(struct lcl_state *state, size_t bytes, bool on_discrete_device) {
    state->collector.recent_bytes +=
        LCL_MAX(on_discrete_device ? bytes / 4 : bytes, STEP_BYTES / STEP_BLOCKS);
    state->collector.discrete = on_discrete_device;
}

bool lcl_collect_while(lua_State *L, bool (*in_doubt)(void *data), void *data) {
    if (!may_collect(L)) return false;
    if (in_doubt(data)) step(L);
    if (in_doubt(data)) lcl_collect(L);
    return true;
}
