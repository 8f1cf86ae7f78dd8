/* The current queue. lua/opencl/state.lua keeps a table from coroutines to scopes, which this
 * makes and reads. A queue fixes a context and a device, so a scope is little more than a queue. */
#ifndef LCL_RUNTIME_SCOPE_H
#define LCL_RUNTIME_SCOPE_H

#include "runtime/context.h"

/* The results stay valid until the running call ends. */
struct lcl_queue *lcl_current_queue(lua_State *L);
struct lcl_device *lcl_current_device(lua_State *L);

/* The current queue if it is of this context, else context.queue. */
struct lcl_queue *lcl_queue_for(lua_State *L, struct lcl_context *context);

/* The option `context`, else the context of the option `queue`, else the current one. */
struct lcl_context *lcl_option_context(lua_State *L, int options);

/* The queue for a context and a device, of which either or both may be NULL: what is missing keeps
 * its current value if that fits, and is derived otherwise. */
struct lcl_queue *lcl_resolve_queue(lua_State *L, struct lcl_context *context,
                                    struct lcl_device *device);

/* For a field's push or query function: the device given to info(), else the one for `context`. */
struct lcl_device *lcl_asked_device(lua_State *L, struct lcl_context *context);

/* Adds `scopes` and `make_scope` to the table on top. */
void lcl_open_scopes(lua_State *L);

extern const struct lcl_function lcl_scope_functions[];

#endif
