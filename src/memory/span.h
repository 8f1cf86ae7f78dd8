/* What buffers and host arrays share: a typed range of a block. The one that was allocated is the
 * root; sub and view make others, which stop working when it is released. */
#ifndef LCL_MEMORY_SPAN_H
#define LCL_MEMORY_SPAN_H

#include "memory/transfer.h"

struct lcl_span {
    struct lcl_object object;
    struct lcl_span *root; /* itself, or a reference */
    const struct lcl_type *type;
    size_t offset, size;            /* in bytes, within the block */
    struct lcl_sub_buffer *exposed; /* the sub-buffer that a range gave as its handle */

    /* In a root only. */
    struct lcl_block *block; /* NULL once released */
    cl_mem_flags access;
    struct lcl_object *mapping; /* for a map: unmaps when destroyed */
    struct lcl_span *mapped;    /* for a map: the root of its buffer */
};

extern const struct lcl_class lcl_buffer_class, lcl_host_class;
extern const struct lcl_name lcl_access_names[];

/* A pinned root over the whole block. */
struct lcl_span *lcl_span_new(lua_State *L, const struct lcl_class *class, struct lcl_block *block,
                              const struct lcl_type *type);

static inline size_t lcl_span_length(const struct lcl_span *span) {
    return span->size / span->type->size;
}

static inline bool lcl_span_is_usable(const struct lcl_span *span) {
    return span->root->block && (!span->root->mapped || span->root->mapped->block);
}

/* Its bytes, pinned. Raises if they were released. */
struct lcl_place lcl_span_place(lua_State *L, struct lcl_span *span);

/* The parts of both classes' bindings. */
void lcl_span_destroy(void *self);
void lcl_span_check(lua_State *L, void *self, const char *what);
void lcl_span_closing(void *self, bool released);
const char *lcl_span_describe(lua_State *L, void *self);
int lcl_span_sub(lua_State *L);
int lcl_span_view(lua_State *L);
int lcl_span_push_length(lua_State *L);
void lcl_span_push_type(lua_State *L, void *self);
void lcl_span_push_byte_size(lua_State *L, void *self);
void lcl_span_push_byte_offset(lua_State *L, void *self);
void lcl_span_push_access(lua_State *L, void *self);

#endif
