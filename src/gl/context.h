/* OpenCL contexts for an OpenGL context. */
#ifndef LCL_GL_CONTEXT_H
#define LCL_GL_CONTEXT_H

#include "runtime/context.h"

/* Whether it shares memory with OpenGL. Any other context works by copies. */
bool lcl_gl_shares(lua_State *L, struct lcl_context *context);

/* gl.context and gl.is_shared */
extern const struct lcl_function lcl_gl_context_functions[];

#endif
