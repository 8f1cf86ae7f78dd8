/* The OpenGL calls that are used here, found at run time. A context is current, so its libraries
 * are loaded already: nothing links against OpenGL, and building needs none of its headers. */
#ifndef LCL_GL_LIBRARY_H
#define LCL_GL_LIBRARY_H

#include "base/common.h"

enum { LCL_GL_TEXTURE_2D = 0x0DE1 };

#define LCL_GL_CALLS(CALL)                                                                         \
    CALL(const char *, GetString, unsigned name)                                                   \
    CALL(const char *, GetStringi, unsigned name, unsigned index)                                  \
    CALL(unsigned, GetError, void)                                                                 \
    CALL(void, GetIntegerv, unsigned name, int *value)                                             \
    CALL(void, Finish, void)                                                                       \
    CALL(void, MemoryBarrier, unsigned bits) /* NULL where shaders cannot write memory */          \
    CALL(void, PixelStorei, unsigned name, int value)                                              \
    CALL(unsigned char, IsBuffer, unsigned id)                                                     \
    CALL(void, GenBuffers, int count, unsigned *ids)                                               \
    CALL(void, DeleteBuffers, int count, const unsigned *ids)                                      \
    CALL(void, BindBuffer, unsigned target, unsigned id)                                           \
    CALL(void, GetBufferParameteri64v, unsigned target, unsigned name, int64_t *value)             \
    CALL(void, BufferData, unsigned target, ptrdiff_t size, const void *data, unsigned usage)      \
    CALL(void, CopyBufferSubData, unsigned from, unsigned to, ptrdiff_t from_offset,               \
         ptrdiff_t to_offset, ptrdiff_t size)                                                      \
    CALL(void *, MapBufferRange, unsigned target, ptrdiff_t offset, ptrdiff_t size,                \
         unsigned access)                                                                          \
    CALL(unsigned char, IsTexture, unsigned id)                                                    \
    CALL(void, BindTexture, unsigned target, unsigned id)                                          \
    CALL(void, GetTexLevelParameteriv, unsigned target, int level, unsigned name, int *value)      \
    CALL(void, GetTexImage, unsigned target, int level, unsigned layout, unsigned type,            \
         void *pixels)                                                                             \
    CALL(void, TexSubImage2D, unsigned target, int level, int x, int y, int width, int height,     \
         unsigned layout, unsigned type, const void *pixels)                                       \
    CALL(void, GenFramebuffers, int count, unsigned *ids)                                          \
    CALL(void, DeleteFramebuffers, int count, const unsigned *ids)                                 \
    CALL(void, BindFramebuffer, unsigned target, unsigned id)                                      \
    CALL(void, FramebufferTexture2D, unsigned target, unsigned attachment,                         \
         unsigned texture_target, unsigned id, int level)                                          \
    CALL(void, ReadPixels, int x, int y, int width, int height, unsigned layout, unsigned type,    \
         void *pixels)

#define LCL_GL_MEMBER(result, name, ...) result (*name)(__VA_ARGS__); /* NOLINT */

struct lcl_gl {
    LCL_GL_CALLS(LCL_GL_MEMBER)
    bool embedded;                       /* OpenGL ES */
    cl_context_properties properties[5]; /* name the context to cl_khr_gl_sharing */
};

/* The calling thread's current context, until the running call ends. Raises if it has none. */
const struct lcl_gl *lcl_gl_current(lua_State *L);

/* Gives one of OpenGL's recorded errors, or 0, and clears them all. */
unsigned lcl_gl_take_error(const struct lcl_gl *gl);

/* Binds `id` to `target`, and returns what `query` says was bound before. */
unsigned lcl_gl_swap(const struct lcl_gl *gl, void (*bind)(unsigned, unsigned), unsigned target,
                     unsigned query, unsigned id);

#endif
