/* opencl.gl. */
#ifndef LCL_GL_MODULE_H
#define LCL_GL_MODULE_H

#include "base/common.h"

/* Returns the module's table. */
int lcl_make_gl_module(lua_State *L);

#endif
