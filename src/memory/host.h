/* Host arrays, and the three forms that host data takes: a table, a string or a host array. */
#ifndef LCL_MEMORY_HOST_H
#define LCL_MEMORY_HOST_H

#include "memory/span.h"

extern const struct lcl_function lcl_host_functions[];

/* The bytes of the data at `index`, as elements of `type`, in a host block that a queued command
 * may go on reading. `context` is where they are bound, or NULL if they will be used at once. */
struct lcl_place lcl_check_data(lua_State *L, int index, const struct lcl_type *type,
                                struct lcl_context *context);

/* Call once the data's transfer is queued. */
void lcl_data_queued(lua_State *L, int index, const struct lcl_place *data);

/* The place of the host array at `index`, with its memory's owner anchored. */
struct lcl_place lcl_host_place(lua_State *L, int index, struct lcl_span *host);

/* Raises if it is a map that was not opened for writing. */
void lcl_check_writable(lua_State *L, const struct lcl_span *host);

/* Raises unless `size` bytes fit into `target`, in whole elements. */
void lcl_check_fit(lua_State *L, size_t size, const struct lcl_place *target);

#endif
