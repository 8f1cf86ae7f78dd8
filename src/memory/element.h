/* A vector or struct of a host array, as Lua sees it: a table with the values that the element had
 * when it was read, whose changes also go to the array. */
#ifndef LCL_MEMORY_ELEMENT_H
#define LCL_MEMORY_ELEMENT_H

#include "memory/span.h"

/* Pushes the element at byte `offset` of `host`, whose wrapper is at index 1. */
void lcl_push_host_element(lua_State *L, struct lcl_span *host, size_t offset);

void lcl_open_elements(lua_State *L);

#endif
