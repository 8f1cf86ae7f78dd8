/* The guard that every call from Lua passes: it drops the call's pins, puts errors at the caller's
 * line, and refuses arguments too many, and calls after shutdown or in a forked child. */
#ifndef LCL_BASE_CALL_H
#define LCL_BASE_CALL_H

#include "base/object.h"

/* Set in the child of a process that had used a driver, where any driver call may hang. */
extern bool lcl_forked;

static inline bool lcl_usable(const struct lcl_state *state) {
    return !state->closed && !lcl_forked;
}

/* Pushes the function behind the guard. It takes `upvalues` values from the stack, which become its
 * upvalues from 2 on. Its name, if not NULL, starts its error messages. */
void lcl_push_function(lua_State *L, struct lcl_function function, int upvalues);

/* Stores guarded functions in the table on top, named in errors as `prefix` and their key. */
void lcl_set_functions(lua_State *L, const struct lcl_function *functions, const char *prefix);

/* Puts the Lua function on top behind the guard, so that it counts its arguments and places its
 * errors as one in C does. The calls that it makes add no name or line to theirs. `self`, if not
 * NULL, is the class of its first argument. */
void lcl_push_composed(lua_State *L, const char *name, const struct lcl_class *self);

/* How many calls up the user's code is. */
int lcl_caller_level(lua_State *L);

/* A fast path does a function's usual cases without the guard, so it pins nothing, and lets Lua
 * raise or collect only while it holds nothing. It has the guard's upvalues, and leaves any other
 * case to lcl_guard, with the stack as it found it. */
enum { LCL_GUARD_UPVALUES = 4 };
int lcl_guard(lua_State *L);

/* Replaces the guarded function on top with `fast`. The `upvalues` values below it are taken too,
 * and follow the guard's. */
void lcl_add_fast_path(lua_State *L, lua_CFunction fast, int upvalues);

/* The guard's check of the arguments, for a function that has no guard. `name` starts the error. */
void lcl_refuse_surplus(lua_State *L, const char *name, int most);

/* The same for functions in Lua, which call it as (name, most, ...). */
int lcl_refuse_surplus_in_lua(lua_State *L);

/* Drops the nils at the end of the arguments, as far as `most` are left. Returns how many are. */
int lcl_count_arguments(lua_State *L, int most);

/* For options that may stand at `index`, in place of the optional argument before them: moves them
 * up, and refuses anything after them. */
void lcl_shift_options(lua_State *L, int index);

/* Runs `function` with `data` as a light userdata argument, and ignores any error. This is how a
 * destructor, which has no lua_State and may not raise, uses code that needs one. */
void lcl_run_quietly(struct lcl_state *state, lua_CFunction function, void *data);

/* Pushes the state's userdata, for use as a first upvalue. */
void lcl_push_state(lua_State *L);

/* Makes this lua_State's state, unless it has one. `shutdown` is its finalizer. */
void lcl_open_state(lua_State *L, lua_CFunction shutdown);

#endif
