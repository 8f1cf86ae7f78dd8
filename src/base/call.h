/* The guard that every call from Lua passes: it drops the call's pins, puts errors at the caller's
 * line, and refuses calls after shutdown or in a forked child. */
#ifndef LCL_BASE_CALL_H
#define LCL_BASE_CALL_H

#include "base/object.h"

/* Set in the child of a process that had used a driver, where any driver call may hang. */
extern bool lcl_forked;

static inline bool lcl_usable(const struct lcl_state *state) {
    return !state->closed && !lcl_forked;
}

/* Pushes `function` behind the guard. It takes `upvalues` values from the stack, which become its
 * upvalues from 2 on. `name`, if not NULL, starts its error messages. */
void lcl_push_function(lua_State *L, lua_CFunction function, const char *name, int upvalues);

/* Stores guarded functions in the table on top, named in errors as `prefix` and their key. */
void lcl_set_functions(lua_State *L, const luaL_Reg *functions, const char *prefix);

/* For a fast path in front of a guard: runs the guard's work, given the same three upvalues (the
 * state, the function and its name). */
int lcl_guard(lua_State *L);

/* Runs `function` with `data` as a light userdata argument, and ignores any error. This is how a
 * destructor, which has no lua_State and may not raise, uses code that needs one. */
void lcl_run_quietly(struct lcl_state *state, lua_CFunction function, void *data);

/* Pushes the state's userdata, for use as a first upvalue. */
void lcl_push_state(lua_State *L);

/* Makes this lua_State's state, unless it has one. `shutdown` is its finalizer. */
void lcl_open_state(lua_State *L, lua_CFunction shutdown);

#endif
