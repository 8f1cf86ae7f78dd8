/* Buffers are copied through a staging buffer, because that works for all of them: one with
 * immutable storage may refuse both mapping and glBufferSubData. */
#include "gl/object.h"

#include "base/error.h"

#include <string.h>

enum {
    GL_COPY_READ_BUFFER = 0x8F36, /* this and the next are also the queries for their bindings */
    GL_COPY_WRITE_BUFFER = 0x8F37,
    GL_BUFFER_SIZE = 0x8764,
    GL_STREAM_READ = 0x88E1,
    GL_STREAM_DRAW = 0x88E0,
    GL_MAP_READ_BIT = 1,
};

static unsigned bind(const struct lcl_gl *gl, unsigned target, unsigned id) {
    return lcl_gl_swap(gl, gl->BindBuffer, target, target, id);
}

static void measure(lua_State *L, const struct lcl_gl *gl, struct lcl_gl_object *buffer) {
    if (!gl->IsBuffer(buffer->id))
        lcl_error(L, "the current OpenGL context has no buffer %u", buffer->id);
    int64_t size = 0;
    unsigned before = bind(gl, GL_COPY_READ_BUFFER, buffer->id);
    gl->GetBufferParameteri64v(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
    gl->BindBuffer(GL_COPY_READ_BUFFER, before);
    buffer->size = (size_t)size;
}

/* Exactly one of `in` and `out` is given. */
static void copy(const struct lcl_gl *gl, const struct lcl_gl_object *buffer, const void *in,
                 void *out) {
    ptrdiff_t size = (ptrdiff_t)buffer->size;
    unsigned staging = 0;
    gl->GenBuffers(1, &staging);
    unsigned source = bind(gl, GL_COPY_READ_BUFFER, in ? staging : buffer->id);
    unsigned target = bind(gl, GL_COPY_WRITE_BUFFER, in ? buffer->id : staging);
    gl->BufferData(in ? GL_COPY_READ_BUFFER : GL_COPY_WRITE_BUFFER, size, in,
                   in ? GL_STREAM_DRAW : GL_STREAM_READ);
    gl->CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, size);
    const void *mapped =
        out ? gl->MapBufferRange(GL_COPY_WRITE_BUFFER, 0, size, GL_MAP_READ_BIT) : NULL;
    if (mapped) memcpy(out, mapped, buffer->size);
    gl->BindBuffer(GL_COPY_READ_BUFFER, source);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, target);
    gl->DeleteBuffers(1, &staging); /* which unmaps it */
}

static void read_bytes(const struct lcl_gl *gl, const struct lcl_gl_object *buffer, void *bytes) {
    copy(gl, buffer, NULL, bytes);
}

static void write_bytes(const struct lcl_gl *gl, const struct lcl_gl_object *buffer,
                        const void *bytes) {
    copy(gl, buffer, bytes, NULL);
}

const struct lcl_gl_kind lcl_gl_buffer_kind = {"buffer", measure, read_bytes, write_bytes};
