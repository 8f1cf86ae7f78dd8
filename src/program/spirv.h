/* Reads kernels' signatures from a SPIR-V module, for which drivers give none. */
#ifndef LCL_PROGRAM_SPIRV_H
#define LCL_PROGRAM_SPIRV_H

#include "program/signature.h"

/* Raises unless the bytes have the frame of a module: a header, then whole instructions. */
struct lcl_list *lcl_spirv_signatures(lua_State *L, const char *bytes, size_t size);

#endif
