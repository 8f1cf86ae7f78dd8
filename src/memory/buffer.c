#include "memory/buffer.h"

#include "base/arguments.h"
#include "memory/commands.h"
#include "memory/host.h"
#include "memory/operand.h"
#include "runtime/scope.h"

static void require_svm(lua_State *L, const struct lcl_context *context) {
    for (size_t i = 0; i < context->devices.count; i++) {
        struct lcl_device *device = context->devices.items[i];
        lcl_require(L, device,
                    device->version >= 200 &&
                        lcl_device_integer(L, device, CL_DEVICE_SVM_CAPABILITIES),
                    "shared virtual memory (svm)");
    }
}

static int construct(lua_State *L, enum lcl_supply supply) {
    const struct lcl_type *type = lcl_check_type(L, 1, "type");
    int options = LCL_OPTIONS(L, 3, "access", "init", "context", LCL_ROUTE_KEYS);
    cl_mem_flags access =
        lcl_option_name(L, options, "access", lcl_access_names, CL_MEM_READ_WRITE);
    bool init = lcl_option_flag(L, options, "init", true);
    struct lcl_context *context = lcl_option_context(L, options);
    if (supply == LCL_SVM) require_svm(L, context);
    struct lcl_route route = lcl_route(L, context, options);
    struct lcl_place data = {0};
    if (lua_type(L, 2) == LUA_TNUMBER)
        data.size = lcl_multiply(L, lcl_check_size(L, 2, "length"), type->size);
    else
        data = lcl_check_data(L, 2, type, context);

    struct lcl_block *block = lcl_device_block(L, context, data.size, supply);
    struct lcl_span *buffer = lcl_span_new(L, &lcl_buffer_class, block, type);
    buffer->access = access;
    if (data.block) {
        lcl_transfer(L, &route, (struct lcl_place){.block = block}, data,
                     lcl_byte_region(data.size));
        lcl_data_queued(L, 2, &data);
    } else if (init && !block->storage.zeroed) {
        lcl_fill(L, &route, block, 0, block->size, "", 1);
    }
    return lcl_push(L, buffer);
}

static int new_buffer(lua_State *L) {
    return construct(L, LCL_DRIVER);
}

static int new_svm(lua_State *L) {
    return construct(L, LCL_SVM);
}

static void locate(lua_State *L, void *self, struct lcl_queue *queue, struct lcl_operand *operand) {
    (void)queue;
    struct lcl_span *buffer = self;
    operand->block = lcl_pin(L, buffer->root->block);
    operand->type = buffer->type;
    operand->offset = buffer->offset;
    operand->size = buffer->size;
    operand->rank = 0;
}

static void push_context(lua_State *L, void *self) {
    lcl_push(L, lcl_span_place(L, self).block->context);
}

static void push_mem_type(lua_State *L, void *self) {
    (void)self;
    lua_pushliteral(L, "buffer");
}

static void push_pointer(lua_State *L, void *self) {
    struct lcl_place place = lcl_span_place(L, self);
    if (place.block->storage.supply != LCL_SVM) {
        lua_pushnil(L);
        return;
    }
    lcl_block_expose_address(place.block);
    lua_pushlightuserdata(L, place.block->storage.pointer + place.offset);
}

static void push_address(lua_State *L, void *self) {
    push_pointer(L, self);
    if (!lua_isnil(L, -1)) lua_pushinteger(L, (lua_Integer)(uintptr_t)lua_touserdata(L, -1));
}

static void *handle(lua_State *L, void *self, bool expose) {
    struct lcl_span *buffer = self;
    if (expose) lcl_queue_deferred_writes(L);
    struct lcl_block *block = buffer->root->block;
    if (!expose && buffer->root != buffer) return buffer->exposed ? buffer->exposed->handle : NULL;
    if (!block) return NULL;
    block->shared |= expose;
    if (buffer->size == block->size || buffer->size == 0) return block->storage.handle;
    if (!buffer->exposed)
        buffer->exposed = lcl_ref(lcl_sub_buffer(L, block, buffer->offset, buffer->size));
    if (!buffer->exposed)
        lcl_error(L,
                  "handle: this range starts at byte offset %zu, and only one at a multiple of "
                  "%zu has a handle",
                  buffer->offset, block->context->base_alignment);
    return buffer->exposed->handle;
}

static void *adopt(lua_State *L, void *raw) {
    struct lcl_block *block = lcl_adopted_block(L, raw, CL_MEM_OBJECT_BUFFER, CL_MEM_OBJECT_BUFFER);
    struct lcl_span *buffer = lcl_span_new(L, &lcl_buffer_class, block, lcl_scalar_type(LCL_BYTE));
    buffer->access = block->access;
    return buffer;
}

static const struct lcl_function methods[] = {
    {"sub", lcl_span_sub, 3}, {"view", lcl_span_view, 2}, {"map", lcl_buffer_map, 3}, {0}};
static const struct lcl_function metamethods[] = {{"__len", lcl_span_push_length, 2}, {0}};

static const struct lcl_field fields[] = {
    {"type", .push = lcl_span_push_type},
    {"byte_size", .push = lcl_span_push_byte_size},
    {"byte_offset", .push = lcl_span_push_byte_offset},
    {"access", .push = lcl_span_push_access},
    {"context", .push = push_context},
    {"mem_type", .push = push_mem_type},
    {"pointer", .push = push_pointer},
    {"address", .push = push_address},
    {0},
};

static const struct lcl_operand_hooks operand_hooks = {.locate = locate};

static const struct lcl_hint hints[] = {
    {"size length len", "use #buffer for its elements, or .byte_size"},
    {"nbytes", "use .byte_size"},
    {"dtype", "use .type"},
    {"get tolist totable to_host", "use :read()"},
    {"set", "use :write"},
    {"get_sub_region slice", "use :sub"},
    {"copy", "use :copy_to"},
    {"free", "use :release()"},
    {"int_ptr", "use .handle"},
    {"get_info", "use :info(), or a field"},
    {0},
};

static const struct lcl_binding binding = {
    "buffer",
    .weight = LCL_KIB,
    .methods = methods,
    .more_methods = lcl_memory_commands,
    .metamethods = metamethods,
    .fields = fields,
    .hints = hints,
    .transient = true,
    .describe = lcl_span_describe,
    .check = lcl_span_check,
    .closing = lcl_span_closing,
    .handle = handle,
    .adopt = adopt,
    .operand = &operand_hooks,
};
const struct lcl_class lcl_buffer_class = {sizeof(struct lcl_span), lcl_span_destroy, &binding};
const struct lcl_function lcl_buffer_functions[] = {
    {"buffer", new_buffer, 3}, {"svm", new_svm, 3}, {0}};
