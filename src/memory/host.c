#include "memory/host.h"

#include "base/arguments.h"
#include "base/collector.h"
#include "base/metatable.h"
#include "base/scratch.h"
#include "memory/element.h"
#include "runtime/scope.h"
#include "runtime/shutdown.h"
#include "types/convert.h"

#include <string.h>

enum { OWNER = 1 }; /* the wrapper's user value */

struct lcl_place lcl_host_place(lua_State *L, int index, struct lcl_span *host) {
    struct lcl_place place = lcl_span_place(L, host);
    if (lua_getiuservalue(L, index, OWNER) > LUA_TNIL) place.anchor = lcl_anchor(L, -1);
    lua_pop(L, 1);
    return place;
}

/* A long string is lent to the transfer, and a short one is cheaper to copy. */
static struct lcl_place string_data(lua_State *L, int index, bool queued) {
    struct lcl_place data = {.type = lcl_scalar_type(LCL_BYTE)};
    const char *bytes = lua_tolstring(L, index, &data.size);
    if (queued && data.size < LCL_PINNED_FROM) {
        data.block = lcl_host_block(L, NULL, data.size);
        memcpy(data.block->storage.pointer, bytes, data.size);
    } else {
        data.block = lcl_borrowed_block(L, (char *)bytes, data.size);
        if (queued) data.anchor = lcl_anchor(L, index);
    }
    return data;
}

static struct lcl_place table_data(lua_State *L, int index, const struct lcl_type *type,
                                   struct lcl_context *context) {
    size_t count = lcl_check_list(L, index, "data", LCL_MAX_SIZE);
    struct lcl_place data = {.size = lcl_multiply(L, count, type->size), .type = type};
    data.block = lcl_staging_block(L, context, data.size);
    lcl_pack_list(L, index, type, data.block->storage.pointer, count,
                  &(struct lcl_path){.name = "data"});
    return data;
}

struct lcl_place lcl_check_data(lua_State *L, int index, const struct lcl_type *type,
                                struct lcl_context *context) {
    if (lua_istable(L, index)) return table_data(L, index, type, context);
    struct lcl_span *host = lcl_test(L, index, &lcl_host_class, "data");
    if (!host && lua_type(L, index) != LUA_TSTRING)
        lcl_expected(L, index, "data", "a table, a string of packed bytes or a host array");
    struct lcl_place data = host ? lcl_host_place(L, index, host) : string_data(L, index, context);
    lcl_check_types_agree(L, data.type, type);
    if (data.size % type->size)
        lcl_error(L, "data: %zu bytes is not a whole number of %s, which takes %zu bytes",
                  data.size, type->name, type->size);
    return data;
}

void lcl_data_queued(lua_State *L, int index, const struct lcl_place *data) {
    if (!lua_isuserdata(L, index)) lcl_block_abandon(data->block);
}

void lcl_check_writable(lua_State *L, const struct lcl_span *host) {
    if (host->root->access == CL_MEM_READ_ONLY)
        lcl_error(L, "this map is read-only; map the buffer with \"w\" or \"rw\" to write");
}

void lcl_check_fit(lua_State *L, size_t size, const struct lcl_place *target) {
    const struct lcl_type *type = target->type;
    if (size > target->size)
        lcl_error(L,
                  "the source is longer than the target: %zu %s (%zu bytes) into %zu (%zu bytes)",
                  size / type->size, type->name, size, target->size / type->size, target->size);
    if (size % type->size)
        lcl_error(L, "the source's %zu bytes are not a whole number of %s, which takes %zu bytes",
                  size, type->name, type->size);
}

static char *bytes_of(lua_State *L, struct lcl_span *host, size_t offset, size_t size,
                      enum lcl_mode mode) {
    if (mode & LCL_WRITE) lcl_check_writable(L, host);
    struct lcl_block *block = lcl_span_place(L, host).block;
    if (mode & LCL_WRITE) block->written = ++block->object.state->serial;
    return lcl_host_bytes(L, block, host->offset + offset, size, mode);
}

/* Page-locking takes a context, but a small host array starts no driver, and any works without one.
 */
static struct lcl_context *context_for(lua_State *L, int options, size_t size) {
    const struct lcl_state *state = lcl_state(L);
    if (size < LCL_PINNED_FROM && !state->default_device && !state->scoped)
        return lcl_option_object(L, options, "context", &lcl_context_class);
    lcl_discover(L);
    return state->devices.count ? lcl_option_context(L, options) : NULL;
}

static struct lcl_block *foreign_block(lua_State *L, const struct lcl_type *type) {
    if (!lua_islightuserdata(L, -1) || !lua_touserdata(L, -1))
        lcl_expected(L, -1, "pointer", "a light userdata that is not null");
    size_t size = lcl_multiply(L, lcl_check_size(L, 2, "length"), type->size);
    return lcl_borrowed_block(L, lua_touserdata(L, -1), size);
}

static struct lcl_block *own_block(lua_State *L, const struct lcl_type *type, int options) {
    if (lua_type(L, 2) == LUA_TNUMBER) {
        size_t size = lcl_multiply(L, lcl_check_size(L, 2, "length"), type->size);
        bool init = lcl_option_flag(L, options, "init", true);
        lcl_pace_collector(L, size);
        struct lcl_block *block = lcl_host_block(L, context_for(L, options, size), size);
        if (init && !block->storage.zeroed) memset(block->storage.pointer, 0, size);
        return block;
    }
    if (lua_istable(L, 2)) {
        size_t size = lcl_multiply(L, lcl_check_list(L, 2, "data", LCL_MAX_SIZE), type->size);
        return table_data(L, 2, type, context_for(L, options, size)).block;
    }
    struct lcl_place data = lcl_check_data(L, 2, type, NULL);
    struct lcl_block *block = lcl_host_block(L, context_for(L, options, data.size), data.size);
    memcpy(block->storage.pointer, lcl_host_bytes(L, data.block, data.offset, data.size, LCL_READ),
           data.size);
    return block;
}

static int new_host(lua_State *L) {
    const struct lcl_type *type = lcl_check_type(L, 1, "type");
    int options = LCL_OPTIONS(L, 3, "context", "init", "pointer", "owner");
    lua_settop(L, 3);
    bool owned = lcl_option(L, options, "owner"), foreign = lcl_option(L, options, "pointer");
    if (owned && !foreign) lcl_error(L, "owner: it is the owner of 'pointer', which is not given");
    struct lcl_block *block = foreign ? foreign_block(L, type) : own_block(L, type, options);
    lcl_push(L, lcl_span_new(L, &lcl_host_class, block, type));
    if (!owned) return 1;
    lua_pushvalue(L, 4);
    lua_setiuservalue(L, -2, OWNER);
    return 1;
}

static int write_data(lua_State *L) {
    struct lcl_span *host = lcl_self(L, &lcl_host_class);
    struct lcl_place data = lcl_check_data(L, 2, host->type, NULL), place = lcl_span_place(L, host);
    lcl_check_fit(L, data.size, &place);
    const char *from = lcl_host_bytes(L, data.block, data.offset, data.size, LCL_READ);
    memmove(bytes_of(L, host, 0, data.size, LCL_WRITE), from, data.size);
    return 0;
}

static const void *check_element(lua_State *L, int index, const struct lcl_type *type,
                                 const struct lcl_path *path) {
    void *value = lcl_scratch(L, 1, type->size);
    lcl_pack(L, index, type, value, path);
    return value;
}

static int fill(lua_State *L) {
    struct lcl_span *host = lcl_self(L, &lcl_host_class);
    const void *value = check_element(L, 2, host->type, &(struct lcl_path){.name = "value"});
    lcl_repeat(bytes_of(L, host, 0, host->size, LCL_WRITE), host->size, value, host->type->size);
    return 0;
}

static int to_table(lua_State *L) {
    struct lcl_span *host = lcl_self(L, &lcl_host_class);
    lcl_push_list(L, host->type, bytes_of(L, host, 0, host->size, LCL_READ), lcl_span_length(host));
    return 1;
}

static int to_string(lua_State *L) {
    struct lcl_span *host = lcl_self(L, &lcl_host_class);
    lua_pushlstring(L, bytes_of(L, host, 0, host->size, LCL_READ), host->size);
    return 1;
}

static void get(lua_State *L, void *self) {
    struct lcl_span *host = self;
    size_t length = lcl_span_length(host);
    if (lua_tonumber(L, 2) == (lua_Number)length + 1) {
        lua_pushnil(L);
        return;
    }
    lcl_push_host_element(L, host, lcl_check_position(L, 2, "position", length) * host->type->size);
}

static int set(lua_State *L) {
    struct lcl_span *host = lcl_self(L, &lcl_host_class);
    if (lua_type(L, 2) != LUA_TNUMBER) return lcl_refuse_assignment(L);
    size_t at = lcl_check_position(L, 2, "position", lcl_span_length(host)),
           size = host->type->size;
    struct lcl_path whole = {.name = "host"}, item = {&whole, NULL, at + 1};
    const void *value = check_element(L, 3, host->type, &item);
    memcpy(bytes_of(L, host, at * size, size, LCL_WRITE), value, size);
    return 0;
}

/* NULL unless it is a scalar that no transfer is using. */
static char *idle_element(const struct lcl_span *host, lua_Integer position) {
    const struct lcl_type *type = host->type;
    size_t at = (size_t)position - 1;
    if (!lcl_is_number(type) || at >= LCL_MAX_SIZE || at * type->size >= host->size ||
        !lcl_span_is_usable(host) || host->root->block->storage.usage.count)
        return NULL;
    return host->root->block->storage.pointer + host->offset + at * type->size;
}

static bool quick_get(lua_State *L, void *self, lua_Integer position) {
    const char *element = idle_element(self, position);
    if (element) lcl_push_scalar(L, ((struct lcl_span *)self)->type->scalar, element);
    return element;
}

static bool quick_set(lua_State *L, void *self, lua_Integer position) {
    const struct lcl_span *host = self;
    char *element = idle_element(host, position);
    return element && host->root->access != CL_MEM_READ_ONLY &&
           lcl_pack_scalar(L, 3, host->type->scalar, element);
}

static void push_pointer(lua_State *L, void *self) {
    struct lcl_span *host = self;
    struct lcl_place place = lcl_span_place(L, host);
    lua_pushlightuserdata(L,
                          lcl_host_bytes(L, place.block, place.offset, place.size, LCL_READ_WRITE));
}

static const struct lcl_function methods[] = {
    {"sub", lcl_span_sub, 3},
    {"view", lcl_span_view, 2},
    {"write", write_data, 2},
    {"fill", fill, 2},
    {"totable", to_table, 1},
    {"tostring", to_string, 1},
    {0},
};

static const struct lcl_function metamethods[] = {
    {"__len", lcl_span_push_length, 2}, {"__newindex", set, 3}, {0}};

static const struct lcl_field fields[] = {
    {"type", .push = lcl_span_push_type},
    {"byte_size", .push = lcl_span_push_byte_size},
    {"byte_offset", .push = lcl_span_push_byte_offset},
    {"access", .push = lcl_span_push_access},
    {"pointer", .push = push_pointer, .unlisted = true},
    {0},
};

static const struct lcl_hint hints[] = {
    {"size length len", "use #host for its elements, or .byte_size"},
    {"nbytes", "use .byte_size"},
    {"dtype", "use .type"},
    {"tolist read", "use :totable()"},
    {"tobytes", "use :tostring()"},
    {"slice", "use :sub"},
    {"free unmap", "use :release()"},
    {0},
};

static const struct lcl_binding binding = {
    "host",
    .methods = methods,
    .metamethods = metamethods,
    .fields = fields,
    .hints = hints,
    .transient = true,
    .weight = LCL_KIB / 2,
    .user_values = OWNER,
    .describe = lcl_span_describe,
    .check = lcl_span_check,
    .closing = lcl_span_closing,
    .index = get,
    .quick_get = quick_get,
    .quick_set = quick_set,
};
const struct lcl_class lcl_host_class = {sizeof(struct lcl_span), lcl_span_destroy, &binding};
const struct lcl_function lcl_host_functions[] = {{"host", new_host, 3}, {0}};
