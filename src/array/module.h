/* opencl.array. The core knows it only through runtime/deferral.h and memory/operand.h. */
#ifndef LCL_ARRAY_MODULE_H
#define LCL_ARRAY_MODULE_H

#include "base/common.h"

/* Registers the class, and returns the module's table. */
int lcl_make_array_module(lua_State *L);

#endif
