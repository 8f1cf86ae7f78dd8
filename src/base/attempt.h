/* Running part of a call so that its failure can be handled. */
#ifndef LCL_BASE_ATTEMPT_H
#define LCL_BASE_ATTEMPT_H

#include "base/object.h"

/* It sees the state and the pins of the running call, and an empty stack. */
typedef void lcl_work(lua_State *L, void *data);

/* Returns false if `work` raised, and leaves the error on the stack. */
bool lcl_attempt(lua_State *L, lcl_work *work, void *data);

/* The code of the driver error on top of the stack. Any other error is raised again. */
cl_int lcl_caught_code(lua_State *L);

/* How many attempts stand between the running code and the function that Lua called. */
int lcl_attempt_depth(lua_State *L);

/* The state's userdata is on top of the stack. */
void lcl_open_attempts(lua_State *L, struct lcl_state *state);

#endif
