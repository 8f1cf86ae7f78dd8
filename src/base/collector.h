/* Runs Lua's collector for the memory that it cannot see. No other file runs it. */
#ifndef LCL_BASE_COLLECTOR_H
#define LCL_BASE_COLLECTOR_H

#include "base/object.h"

/* Collects if that is due, now that `bytes` more are about to be used. Allocating never does, so
 * finalizers run only where this is called. */
void lcl_pace_collector(lua_State *L, size_t bytes);

/* The same before making a wrapper, which most often has nothing new to go by. */
static inline void lcl_pace_collector_for_wrapper(lua_State *L, const struct lcl_state *state) {
    if (state->live_bytes + state->weight - state->collector.last_seen >= 64 * LCL_KIB)
        lcl_pace_collector(L, 0);
}

/* Counts a block from the pool. A loop that reuses a few of those keeps them in the cache. */
void lcl_count_temporary(struct lcl_state *state, size_t bytes, bool on_discrete_device);

/* For a caller that must know what is alive: collects as little as makes `in_doubt` false, and at
 * most everything. Returns false if the collector is stopped. */
bool lcl_collect_while(lua_State *L, bool (*in_doubt)(void *data), void *data);

/* Collects everything, even if the collector is stopped. */
void lcl_collect(lua_State *L);

#endif
