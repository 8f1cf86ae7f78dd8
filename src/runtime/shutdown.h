/* The end of a lua_State. */
#ifndef LCL_RUNTIME_SHUTDOWN_H
#define LCL_RUNTIME_SHUTDOWN_H

#include "base/object.h"

/* The state's finalizer: finishes all work, then gives back every driver object. */
int lcl_shut_down(lua_State *L);

/* A pinned object that keeps the Lua value at `index` alive, and its finalizer from running until
 * all work is finished even in lua_close. For a command to hold. */
void *lcl_anchor(lua_State *L, int index);

#endif
