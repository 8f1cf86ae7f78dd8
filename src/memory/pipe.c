#include "memory/pipe.h"

#include "base/arguments.h"
#include "base/scratch.h"
#include "runtime/scope.h"

static void destroy(void *self) {
    struct lcl_pipe *pipe = self;
    lcl_unref(pipe->block);
    lcl_type_unref(pipe->type);
}

static void check_device(lua_State *L, struct lcl_device *device, const struct lcl_type *type) {
    size_t limit =
        device->version >= 200 ? lcl_device_integer(L, device, CL_DEVICE_PIPE_MAX_PACKET_SIZE) : 0;
    lcl_require(
        L, device,
        limit && (device->version < 300 || lcl_device_integer(L, device, CL_DEVICE_PIPE_SUPPORT)),
        "pipes");
    if (type->size > limit)
        lcl_error(L, "type: %s takes %zu bytes, and a packet on device '%s' at most %zu",
                  type->name, type->size, device->name, limit);
}

static int new_pipe(lua_State *L) {
    const struct lcl_type *type = lcl_check_type(L, 1, "type");
    size_t capacity = (size_t)lcl_check_integer(L, 2, "capacity", 1, INT32_MAX);
    struct lcl_context *context = lcl_option_context(L, LCL_OPTIONS(L, 3, "context"));
    for (size_t i = 0; i < context->devices.count; i++)
        check_device(L, context->devices.items[i], type);
    struct lcl_pipe *pipe = lcl_new(L, &lcl_pipe_class, 0);
    pipe->type = lcl_type_ref(type);
    pipe->packet_size = type->size;
    pipe->block = lcl_ref(lcl_unfilled_block(L, context, lcl_multiply(L, capacity, type->size)));
    LCL_OBTAIN(L, &pipe->block->storage, clCreatePipe, context->handle, 0, (cl_uint)type->size,
               (cl_uint)capacity, NULL);
    return lcl_push(L, pipe);
}

static struct lcl_status query(lua_State *L, void *self, cl_uint name, size_t size, void *value,
                               size_t *actual_size) {
    return lcl_query_block(L, ((struct lcl_pipe *)self)->block, name, size, value, actual_size);
}

static void push_type(lua_State *L, void *self) {
    lcl_push_type(L, ((struct lcl_pipe *)self)->type);
}

static void push_context(lua_State *L, void *self) {
    lcl_push(L, ((struct lcl_pipe *)self)->block->context);
}

static const char *describe(lua_State *L, void *self) {
    return lcl_format(L, "%s[%zu]", ((struct lcl_pipe *)self)->type->name,
                      (size_t)lcl_ask_integer(L, query, self, CL_PIPE_MAX_PACKETS));
}

static void *handle(lua_State *L, void *self, bool expose) {
    (void)L, (void)expose;
    const struct lcl_pipe *pipe = self;
    return pipe->block ? pipe->block->storage.handle : NULL;
}

static void *adopt(lua_State *L, void *raw) {
    struct lcl_pipe *pipe = lcl_new(L, &lcl_pipe_class, 0);
    pipe->type = lcl_scalar_type(LCL_BYTE);
    pipe->block = lcl_ref(lcl_adopted_block(L, raw, CL_MEM_OBJECT_PIPE, CL_MEM_OBJECT_PIPE));
    pipe->packet_size = lcl_ask_integer(L, query, pipe, CL_PIPE_PACKET_SIZE);
    return pipe;
}

static const struct lcl_name mem_types[] = {{"pipe", CL_MEM_OBJECT_PIPE}, {NULL, 0}};

static const struct lcl_field fields[] = {
    {"type", .push = push_type},
    {"context", .push = push_context},
    {"mem_type", CL_MEM_TYPE, LCL_ENUM, .names = mem_types},
    {"packet_size", CL_PIPE_PACKET_SIZE, .decoding = LCL_INTEGER},
    {"max_packets", CL_PIPE_MAX_PACKETS, .decoding = LCL_INTEGER},
    {0},
};

static const struct lcl_binding binding = {
    "pipe",           .fields = fields, .query = query, .transient = true, .describe = describe,
    .handle = handle, .adopt = adopt,
};
const struct lcl_class lcl_pipe_class = {sizeof(struct lcl_pipe), destroy, &binding};
const struct lcl_function lcl_pipe_functions[] = {{"pipe", new_pipe, 3}, {0}};
