#include "memory/span.h"

#include "base/arguments.h"
#include "base/scratch.h"

const struct lcl_name lcl_access_names[] = {
    {"r", CL_MEM_READ_ONLY},
    {"w", CL_MEM_WRITE_ONLY},
    {"rw", CL_MEM_READ_WRITE},
    {"wr", CL_MEM_READ_WRITE},
    {NULL, 0},
};

static void let_go(struct lcl_span *root) {
    if (root->block) lcl_block_abandon(root->block);
    LCL_SET(root->mapping, NULL);
    LCL_SET(root->block, NULL);
}

void lcl_span_destroy(void *self) {
    struct lcl_span *span = self;
    let_go(span);
    lcl_unref(span->exposed);
    lcl_unref(span->mapped);
    if (span->root != span) lcl_unref(span->root);
    lcl_type_unref(span->type);
}

void lcl_span_closing(void *self, bool released) {
    struct lcl_span *span = self;
    if (!released || span->object.wrappers) return;
    if (span->block) lcl_block_release(span->block);
    let_go(span);
}

struct lcl_span *lcl_span_new(lua_State *L, const struct lcl_class *class, struct lcl_block *block,
                              const struct lcl_type *type) {
    struct lcl_span *span = lcl_new_in(L, block->object.state, class, 0);
    span->root = span;
    span->type = lcl_type_ref(type);
    span->size = block->size;
    span->block = lcl_ref(block);
    block->owned = true;
    span->access = CL_MEM_READ_WRITE;
    return span;
}

void lcl_span_check(lua_State *L, void *self, const char *what) {
    const struct lcl_span *span = self;
    if (!lcl_span_is_usable(span))
        lcl_error(L, "%s: the memory of this %s was released", what,
                  span->object.class->binding->name);
}

struct lcl_place lcl_span_place(lua_State *L, struct lcl_span *span) {
    lcl_queue_deferred_writes(L);
    lcl_span_check(L, span, "memory");
    if (span->root->mapping) lcl_pin(L, span->root->mapping);
    return (struct lcl_place){lcl_pin(L, span->root->block), span->offset, span->size,
                              .type = span->type};
}

static struct lcl_span *check_self(lua_State *L) {
    struct lcl_span *span = lcl_test(L, 1, &lcl_buffer_class, "self");
    if (!span) span = lcl_test(L, 1, &lcl_host_class, "self");
    if (!span) lcl_expected(L, 1, "self", "a buffer or a host array");
    return span;
}

static int push_part(lua_State *L, const struct lcl_span *whole, const struct lcl_type *type,
                     size_t offset, size_t size) {
    struct lcl_span *part = lcl_new(L, whole->object.class, 0);
    part->root = lcl_ref(whole->root);
    part->type = lcl_type_ref(type);
    part->offset = whole->offset + offset;
    part->size = size;
    lcl_push(L, part);
    lua_getiuservalue(L, 1, 1); /* the owner of a host array's memory */
    lua_setiuservalue(L, -2, 1);
    return 1;
}

int lcl_span_sub(lua_State *L) {
    const struct lcl_span *span = check_self(L);
    size_t first, count;
    lcl_check_range(L, 2, lcl_span_length(span), &first, &count);
    return push_part(L, span, span->type, first * span->type->size, count * span->type->size);
}

int lcl_span_view(lua_State *L) {
    const struct lcl_span *span = check_self(L);
    const struct lcl_type *type = lcl_check_type(L, 2, "type");
    if (span->size % type->size)
        lcl_error(L, "%zu bytes is not a whole number of %s, which takes %zu bytes", span->size,
                  type->name, type->size);
    return push_part(L, span, type, 0, span->size);
}

int lcl_span_push_length(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)lcl_span_length(check_self(L)));
    return 1;
}

const char *lcl_span_describe(lua_State *L, void *self) {
    const struct lcl_span *span = self;
    const char *note = !lcl_span_is_usable(span)                      ? " (released)"
                       : span->root->mapped                           ? " (map)"
                       : span->root->block->storage.supply == LCL_SVM ? " (svm)"
                                                                      : "";
    return lcl_format(L, "%s[%zu]%s", span->type->name, lcl_span_length(span), note);
}

void lcl_span_push_type(lua_State *L, void *self) {
    lcl_push_type(L, ((struct lcl_span *)self)->type);
}

void lcl_span_push_byte_size(lua_State *L, void *self) {
    lua_pushinteger(L, (lua_Integer)((struct lcl_span *)self)->size);
}

void lcl_span_push_byte_offset(lua_State *L, void *self) {
    lua_pushinteger(L, (lua_Integer)((struct lcl_span *)self)->offset);
}

void lcl_span_push_access(lua_State *L, void *self) {
    lcl_push_name(L, lcl_access_names, ((struct lcl_span *)self)->root->access);
}
