/* Buffers: typed device memory, plain or shared virtual. */
#ifndef LCL_MEMORY_BUFFER_H
#define LCL_MEMORY_BUFFER_H

#include "memory/span.h"

extern const struct lcl_function lcl_buffer_functions[];

/* buffer:map, in map.c. */
int lcl_buffer_map(lua_State *L);

#endif
