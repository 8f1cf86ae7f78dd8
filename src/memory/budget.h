/* Counts the bytes that Lua's collector cannot see, and runs it by that count. */
#ifndef LCL_MEMORY_BUDGET_H
#define LCL_MEMORY_BUDGET_H

#include "runtime/device.h"

void lcl_count_allocation(struct lcl_state *state, size_t bytes);
void lcl_count_release(struct lcl_state *state, size_t bytes);

/* Call before asking for new memory. Collects if the garbage may have outgrown its allowance.
 * `fast` is for memory that a GPU fills in far less time than Lua takes to
 * collect, which earns a larger allowance. */
void lcl_pace_collector(lua_State *L, size_t bytes, bool fast);

/* Collects the results that a loop has just dropped, if there may be enough of them, so that it
 * goes on in a few blocks that are still in the cache. That is worth more when the pool has
 * nothing. */
void lcl_collect_temporaries(lua_State *L, bool pool_is_empty);

/* Collects, if that takes less time than `device` needs to copy `bytes` that may be garbage. */
void lcl_collect_instead_of_copying(lua_State *L, size_t bytes, const struct lcl_device *device);

/* Collects, and returns true, if the Lua heap is small, or small beside work on `bytes`. */
bool lcl_collect_if_cheap(lua_State *L, size_t bytes);

extern const struct lcl_function lcl_budget_functions[];

#endif
