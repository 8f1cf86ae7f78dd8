/* OpenGL's buffers and textures: what they hold, and copies to and from the host. Every function
 * leaves OpenGL's bindings and pixel settings as it found them. */
#ifndef LCL_GL_OBJECT_H
#define LCL_GL_OBJECT_H

#include "gl/library.h"

/* A texture format that both APIs have. */
struct lcl_gl_format {
    const char *name;
    int internal;
    unsigned layout, type; /* of its pixels in host memory */
    cl_image_format image;
};

struct lcl_gl_object {
    const struct lcl_gl_kind *kind;
    cl_context_properties context; /* the OpenGL one in which the id means it */
    unsigned id;
    int level;
    size_t size; /* in bytes */
    int width, height;
    const struct lcl_gl_format *format; /* NULL for a buffer */
};

struct lcl_gl_kind {
    const char *name;
    /* Fills in what follows `level`. Raises if there is no such object, or it cannot be used. */
    void (*measure)(lua_State *L, const struct lcl_gl *gl, struct lcl_gl_object *object);
    /* These leave a failure in OpenGL's error flags. */
    void (*read)(const struct lcl_gl *gl, const struct lcl_gl_object *object, void *bytes);
    void (*write)(const struct lcl_gl *gl, const struct lcl_gl_object *object, const void *bytes);
};

extern const struct lcl_gl_kind lcl_gl_buffer_kind, lcl_gl_texture_kind;

#endif
