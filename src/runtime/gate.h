/* User events, and the knowledge of what is behind them that turns a hang into an error. */
#ifndef LCL_RUNTIME_GATE_H
#define LCL_RUNTIME_GATE_H

#include "runtime/fence.h"

/* A pinned fence for a new user event, which stays closed until lcl_gate_open. */
struct lcl_fence *lcl_gate_new(lua_State *L, struct lcl_context *context);

/* Does nothing if it is open already. */
struct lcl_status lcl_gate_open(struct lcl_fence *gate);

/* Other code is getting its handle, and may open it. */
void lcl_gate_share(struct lcl_fence *gate);
void lcl_open_all_gates(struct lcl_state *state);

/* Finds the gates that other code has opened through their raw handles. */
void lcl_notice_opened_gates(struct lcl_state *state);

/* Raises unless `*blockers`, a count in a fence or a queue, is zero. */
void lcl_check_unblocked(lua_State *L, const size_t *blockers);

#endif
