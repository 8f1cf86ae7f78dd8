#include "program/kernel.h"

#include "runtime/release.h"
#include "runtime/scope.h"

static void destroy(void *self) {
    struct lcl_kernel *kernel = self;
    LCL_RELEASE(self, clReleaseKernel, kernel->handle);
    LCL_RELEASE(self, clReleaseKernel, kernel->exposed);
    lcl_unref(kernel->signature);
    if (kernel->object.owner == self) lcl_unref(kernel->program);
}

static void read_limits(lua_State *L, struct lcl_kernel *kernel) {
    const struct lcl_list *devices = &kernel->program->context->devices;
    for (size_t i = 0; i < devices->count; i++) {
        cl_device_id device = ((struct lcl_device *)devices->items[i])->handle;
        cl_ulong bytes;
        LCL_CALL(L, clGetKernelWorkGroupInfo, kernel->handle, device, CL_KERNEL_LOCAL_MEM_SIZE,
                 sizeof bytes, &bytes, NULL);
        kernel->own_local_bytes = LCL_MAX(kernel->own_local_bytes, bytes);
        lcl_required_group(L, kernel->handle, devices->items[i], kernel->required_group);
    }
}

struct lcl_kernel *lcl_kernel_new(lua_State *L, struct lcl_program *program,
                                  struct lcl_signature *signature, cl_kernel foreign) {
    struct lcl_kernel *kernel =
        lcl_new(L, &lcl_kernel_class, signature->arity * sizeof(struct lcl_setting));
    kernel->program = lcl_ref(program);
    kernel->signature = lcl_ref(signature);
    kernel->id = ++lcl_state(L)->serial;
    kernel->shared = foreign;
    if (foreign)
        LCL_RETAIN(L, kernel->handle, clRetainKernel, foreign);
    else
        LCL_CREATE(L, kernel->handle, clCreateKernel, program->handle, signature->name);
    read_limits(L, kernel);
    return kernel;
}

void lcl_kernel_renew(lua_State *L, struct lcl_kernel *kernel) {
    cl_kernel old = kernel->handle;
    cl_kernel fresh = lcl_passing_kernel(L, kernel->program->handle, kernel->signature->name);
    LCL_RETAIN(L, kernel->handle, clRetainKernel, fresh);
    if (kernel->shared)
        kernel->exposed = old;
    else
        LCL_RELEASE(kernel, clReleaseKernel, old);
    kernel->shared = false;
    for (size_t i = 0; i < kernel->signature->arity; i++)
        kernel->settings[i] = (struct lcl_setting){0};
    kernel->has_svm_pointers = false;
}

static struct lcl_status query(lua_State *L, void *self, cl_uint name, size_t size, void *value,
                               size_t *actual_size) {
    const struct lcl_kernel *kernel = self;
    if (name < CL_KERNEL_WORK_GROUP_SIZE)
        return LCL_TRY(clGetKernelInfo, kernel->handle, name, size, value, actual_size);
    return LCL_TRY(clGetKernelWorkGroupInfo, kernel->handle,
                   lcl_asked_device(L, kernel->program->context)->handle, name, size, value,
                   actual_size);
}

static void push_name(lua_State *L, void *self) {
    lua_pushstring(L, ((struct lcl_kernel *)self)->signature->name);
}

static void push_arity(lua_State *L, void *self) {
    lua_pushinteger(L, (lua_Integer)((struct lcl_kernel *)self)->signature->arity);
}

static void push_parameter(lua_State *L, const struct lcl_parameter *parameter) {
    lua_createtable(L, 0, 4);
    lua_pushstring(L, parameter->name);
    lua_setfield(L, -2, "name");
    lua_pushstring(L, parameter->type && !parameter->also_fits ? parameter->type->name
                                                               : parameter->base);
    lua_setfield(L, -2, "type");
    lcl_push_name(L, lcl_address_spaces, parameter->address);
    lua_setfield(L, -2, "address");
    lua_pushboolean(L, lcl_only_reads(parameter));
    lua_setfield(L, -2, "const");
}

static void push_parameters(lua_State *L, void *self) {
    const struct lcl_signature *signature = ((struct lcl_kernel *)self)->signature;
    if (!signature->known) {
        lua_pushnil(L);
        return;
    }
    lua_createtable(L, (int)signature->arity, 0);
    for (size_t i = 0; i < signature->arity; i++) {
        push_parameter(L, &signature->parameters[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

/* The driver's own answer would include the last launch's arguments. */
static void push_local_size(lua_State *L, void *self) {
    lua_pushinteger(L, (lua_Integer)((struct lcl_kernel *)self)->own_local_bytes);
}

static void push_program(lua_State *L, void *self) {
    lcl_push(L, ((struct lcl_kernel *)self)->program);
}

static void push_context(lua_State *L, void *self) {
    lcl_push(L, ((struct lcl_kernel *)self)->program->context);
}

static const char *describe(lua_State *L, void *self) {
    const struct lcl_signature *signature = ((struct lcl_kernel *)self)->signature;
    struct lcl_text *names = lcl_text_new(L);
    for (size_t i = 0; signature->known && i < signature->arity; i++)
        lcl_text_list(L, names, signature->parameters[i].name);
    return lcl_format(L, "%s(%s)", signature->name, names->data);
}

static void *handle(lua_State *L, void *self, bool expose) {
    (void)L;
    struct lcl_kernel *kernel = self;
    if (kernel->exposed) return kernel->exposed;
    kernel->shared |= expose;
    return kernel->handle;
}

static void *adopt(lua_State *L, void *raw) {
    cl_program owner;
    LCL_CALL(L, clGetKernelInfo, raw, CL_KERNEL_PROGRAM, sizeof(cl_program), &owner, NULL);
    struct lcl_program *program = lcl_adopt(L, &lcl_program_class, owner);
    const char *name =
        lcl_ask_string(L, query, &(struct lcl_kernel){.handle = raw}, CL_KERNEL_FUNCTION_NAME);
    const struct lcl_kernel *twin = lcl_program_kernel(L, program, name);
    struct lcl_kernel *kernel = lcl_kernel_new(L, program, twin->signature, raw);
    kernel->own_local_bytes = twin->own_local_bytes; /* its own count includes any arguments set */
    return kernel;
}

static const struct lcl_field fields[] = {
    {"name", .push = push_name},
    {"function_name", .push = push_name},
    {"arity", .push = push_arity},
    {"num_args", .push = push_arity},
    {"params", .push = push_parameters},
    {"program", .push = push_program},
    {"context", .push = push_context},
    {"attributes", CL_KERNEL_ATTRIBUTES, .decoding = LCL_STRING},
    {"work_group_size", CL_KERNEL_WORK_GROUP_SIZE, .decoding = LCL_INTEGER},
    {"compile_work_group_size", CL_KERNEL_COMPILE_WORK_GROUP_SIZE, .decoding = LCL_SIZES},
    {"preferred_work_group_size_multiple", CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
     .decoding = LCL_INTEGER},
    {"local_mem_size", .push = push_local_size},
    {"private_mem_size", CL_KERNEL_PRIVATE_MEM_SIZE, .decoding = LCL_INTEGER},
    {0},
};

static const struct lcl_hint hints[] = {
    {"set_arg set_args set_scalar_arg_dtypes",
     "give the arguments in the call, as kernel(range, ...), or use :bind"},
    {"get_work_group_info get_info", "use :info(), or a field"},
    {"get_arg_info", "use .params"},
    {0},
};

static const struct lcl_binding binding = {
    "kernel",
    .methods = lcl_launch_methods,
    .metamethods = lcl_launch_metamethods,
    .fields = fields,
    .hints = hints,
    .query = query,
    .describe = describe,
    .handle = handle,
    .adopt = adopt,
};
const struct lcl_class lcl_kernel_class = {sizeof(struct lcl_kernel), destroy, &binding};
