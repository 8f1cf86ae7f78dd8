#include "program/signature.h"

#include "memory/format.h"
#include "runtime/release.h"

#include <stdlib.h>
#include <string.h>

const struct lcl_name lcl_address_spaces[] = {
    {"global", CL_KERNEL_ARG_ADDRESS_GLOBAL},
    {"local", CL_KERNEL_ARG_ADDRESS_LOCAL},
    {"constant", CL_KERNEL_ARG_ADDRESS_CONSTANT},
    {"private", CL_KERNEL_ARG_ADDRESS_PRIVATE},
    {NULL, 0},
};

static void destroy(void *self) {
    struct lcl_signature *signature = self;
    for (size_t i = 0; i < signature->arity; i++) {
        struct lcl_parameter *parameter = &signature->parameters[i];
        free(parameter->name), free(parameter->written), free(parameter->base),
            free(parameter->title);
        lcl_type_unref(parameter->type);
    }
    free(signature->name);
}

struct lcl_signature *lcl_signature_new(lua_State *L, const char *name, size_t arity) {
    static const struct lcl_class class = {sizeof(struct lcl_signature), destroy, NULL};
    struct lcl_signature *signature = lcl_new(L, &class, arity * sizeof(struct lcl_parameter));
    signature->arity = arity;
    signature->name = lcl_copy_string(L, name);
    return signature;
}

const char *lcl_pointee_name(lua_State *L, const struct lcl_parameter *parameter) {
    return lcl_format(L, parameter->hides_pointer ? "__typeof__(*(%s)0)" : "%s", parameter->base);
}

const char *lcl_struct_name(const struct lcl_parameter *parameter) {
    static const char keyword[] = "struct ";
    return parameter->base +
           (strncmp(parameter->base, keyword, strlen(keyword)) == 0 ? strlen(keyword) : 0);
}

static const char *declaration(lua_State *L, const struct lcl_parameter *parameter) {
    static const struct lcl_name accesses[] = {{"read_only ", CL_KERNEL_ARG_ACCESS_READ_ONLY},
                                               {"write_only ", CL_KERNEL_ARG_ACCESS_WRITE_ONLY},
                                               {"read_write ", CL_KERNEL_ARG_ACCESS_READ_WRITE},
                                               {NULL, 0}};
    bool points =
        parameter->kind == LCL_POINTER_PARAMETER || parameter->kind == LCL_LOCAL_PARAMETER;
    if (points && strchr(parameter->written, '*'))
        return lcl_format(
            L, "%s %s%s *", lcl_name_of(lcl_address_spaces, parameter->address),
            parameter->is_const && parameter->address != CL_KERNEL_ARG_ADDRESS_CONSTANT ? "const "
                                                                                        : "",
            parameter->base);
    const char *access = lcl_name_of(accesses, parameter->access);
    return lcl_format(L, "%s%s%s ", access ? access : "",
                      parameter->kind == LCL_PIPE_PARAMETER ? "pipe " : "", parameter->base);
}

void lcl_signature_finish(lua_State *L, struct lcl_signature *signature) {
    for (size_t i = 0; signature->known && i < signature->arity; i++) {
        struct lcl_parameter *parameter = &signature->parameters[i];
        parameter->title =
            lcl_copy_string(L, lcl_format(L, "kernel '%s', argument %zu (%s%s)", signature->name,
                                          i + 1, declaration(L, parameter), parameter->name));
    }
}

bool lcl_awaits_struct(const struct lcl_signature *signature) {
    for (const struct lcl_parameter *at = signature->parameters;
         at < signature->parameters + signature->arity; at++)
        if (!at->type && at->size && at->kind != LCL_LOCAL_PARAMETER) return true;
    return false;
}

static bool is_qualifier(const char *word, size_t size) {
    static const char *const qualifiers[] = {"global",    "local",      "constant",   "private",
                                             "generic",   "const",      "volatile",   "restrict",
                                             "read_only", "write_only", "read_write", "pipe"};
    size_t underscores = strncmp(word, "__", 2) == 0 ? 2 : 0;
    for (size_t i = 0; i < LCL_COUNT(qualifiers); i++)
        if (strlen(qualifiers[i]) + underscores == size &&
            memcmp(word + underscores, qualifiers[i], size - underscores) == 0)
            return true;
    return false;
}

/* "__global const unsigned int [4]*" has the base "unsigned int". */
static const char *base_of(lua_State *L, const char *written) {
    struct lcl_text *base = lcl_text_new(L);
    for (const char *word = written; !strchr("*[(", *(word += strspn(word, " ")));) {
        size_t size = strcspn(word, " *[(");
        if (!is_qualifier(word, size))
            lcl_text_printf(L, base, "%s%.*s", base->size ? " " : "", (int)size, word);
        word += size;
    }
    return base->data;
}

static size_t repeat_of(const char *written) {
    size_t repeat = 1;
    for (const char *at = written; (at = strchr(at, '[')); at++)
        if (__builtin_mul_overflow(repeat, strtoull(at + 1, NULL, 10), &repeat)) return 1;
    return LCL_MAX(repeat, 1);
}

static const struct lcl_type *builtin_named(const char *base) {
    static const char *const aliases[][2] = {
        {"signed char", "char"}, {"unsigned char", "uchar"}, {"unsigned short", "ushort"},
        {"unsigned", "uint"},    {"unsigned int", "uint"},   {"unsigned long", "ulong"},
        {"atomic_flag", "int"},
    };
    for (size_t i = 0; i < LCL_COUNT(aliases); i++)
        if (strcmp(base, aliases[i][0]) == 0) return lcl_find_type(aliases[i][1]);
    if (strncmp(base, "atomic_", strlen("atomic_")) == 0) base += strlen("atomic_");
    const struct lcl_type *type = lcl_find_type(base);
    return type && type->scalar != LCL_BYTE ? type
                                            : NULL; /* a kernel's "byte" is its own typedef */
}

static cl_mem_object_type image_named(lua_State *L, const char *base) {
    for (const struct lcl_name *type = lcl_image_types; type->name; type++)
        if (strcmp(base, lcl_format(L, "%s_t", type->name)) == 0 ||
            strcmp(base, lcl_format(L, "%s_depth_t", type->name)) == 0)
            return (cl_mem_object_type)type->value;
    return 0;
}

static void classify(lua_State *L, struct lcl_parameter *parameter, cl_ulong qualifiers) {
    const char *star = strchr(parameter->written, '*');
    parameter->image_type = image_named(L, parameter->base);
    if (qualifiers & CL_KERNEL_ARG_TYPE_PIPE)
        parameter->kind = LCL_PIPE_PARAMETER;
    else if (parameter->image_type || (!star && parameter->access != CL_KERNEL_ARG_ACCESS_NONE))
        parameter->kind = LCL_IMAGE_PARAMETER;
    else if (strcmp(parameter->base, "sampler_t") == 0)
        parameter->kind = LCL_SAMPLER_PARAMETER;
    else if (parameter->address == CL_KERNEL_ARG_ADDRESS_LOCAL)
        parameter->kind = LCL_LOCAL_PARAMETER;
    else if (parameter->address != CL_KERNEL_ARG_ADDRESS_PRIVATE)
        parameter->kind = LCL_POINTER_PARAMETER;
    if (parameter->kind == LCL_IMAGE_PARAMETER || parameter->kind == LCL_SAMPLER_PARAMETER) return;

    bool points =
        parameter->kind == LCL_POINTER_PARAMETER || parameter->kind == LCL_LOCAL_PARAMETER;
    parameter->is_const = points && (qualifiers & CL_KERNEL_ARG_TYPE_CONST);
    parameter->hides_pointer = points && !star;
    parameter->takes_any = strcmp(parameter->base, "void") == 0;
    if (parameter->takes_any) return;
    parameter->type = builtin_named(star && strchr(star + 1, '*') ? "ulong" : parameter->base);
    parameter->size = parameter->type ? parameter->type->size : 0;
    parameter->unresolved = !parameter->type;
}

struct argument_query {
    cl_kernel kernel;
    cl_uint index;
};

static struct lcl_status query_argument(lua_State *L, void *self, cl_uint query, size_t size,
                                        void *value, size_t *actual_size) {
    (void)L;
    const struct argument_query *asked = self;
    return LCL_TRY(clGetKernelArgInfo, asked->kernel, asked->index, query, size, value,
                   actual_size);
}

static void read_parameter(lua_State *L, struct argument_query *asked,
                           struct lcl_parameter *parameter) {
    parameter->name =
        lcl_copy_string(L, lcl_ask_string(L, query_argument, asked, CL_KERNEL_ARG_NAME));
    parameter->written =
        lcl_copy_string(L, lcl_ask_string(L, query_argument, asked, CL_KERNEL_ARG_TYPE_NAME));
    parameter->base = lcl_copy_string(L, base_of(L, parameter->written));
    parameter->repeat = repeat_of(parameter->written);
    parameter->address =
        (cl_uint)lcl_ask_integer(L, query_argument, asked, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    parameter->access =
        (cl_uint)lcl_ask_integer(L, query_argument, asked, CL_KERNEL_ARG_ACCESS_QUALIFIER);
    if (!lcl_name_of(lcl_address_spaces, parameter->address))
        parameter->address = CL_KERNEL_ARG_ADDRESS_PRIVATE;
    classify(L, parameter, lcl_ask_integer(L, query_argument, asked, CL_KERNEL_ARG_TYPE_QUALIFIER));
}

struct passing_kernel {
    struct lcl_object object;
    cl_kernel handle;
};

static void release_kernel(void *self) {
    LCL_RELEASE(self, clReleaseKernel, ((struct passing_kernel *)self)->handle);
}

cl_kernel lcl_passing_kernel(lua_State *L, cl_program program, const char *name) {
    static const struct lcl_class class = {sizeof(struct passing_kernel), release_kernel, NULL};
    struct passing_kernel *kernel = lcl_new(L, &class, 0);
    LCL_CREATE(L, kernel->handle, clCreateKernel, program, name);
    return kernel->handle;
}

LCL_DEFINE_QUERY(query_kernel, struct passing_kernel, clGetKernelInfo)

void lcl_required_group(lua_State *L, cl_kernel kernel, const struct lcl_device *device,
                        size_t group[3]) {
    LCL_CALL(L, clGetKernelWorkGroupInfo, kernel, device->handle, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
             3 * sizeof *group, group, NULL);
    if (!lcl_has_quirk(device, LCL_HIDES_REQUIRED_GROUP) || group[0]) return;
    char *rest = strstr(lcl_ask_string(L, query_kernel, &(struct passing_kernel){.handle = kernel},
                                       CL_KERNEL_ATTRIBUTES),
                        "reqd_work_group_size");
    for (size_t i = 0; rest && i < 3; i++)
        group[i] = strtoull(rest + strcspn(rest, "0123456789"), &rest, 10);
}

static struct lcl_signature *read_signature(lua_State *L, cl_program program, const char *name) {
    struct argument_query asked = {lcl_passing_kernel(L, program, name), 0};
    cl_uint arity;
    LCL_CALL(L, clGetKernelInfo, asked.kernel, CL_KERNEL_NUM_ARGS, sizeof arity, &arity, NULL);
    struct lcl_signature *signature = lcl_signature_new(L, name, arity);
    for (cl_uint query = CL_KERNEL_ARG_ADDRESS_QUALIFIER; arity && query <= CL_KERNEL_ARG_NAME;
         query++) {
        struct lcl_status status = query_argument(L, &asked, query, 0, NULL, &(size_t){0});
        if (status.code == CL_KERNEL_ARG_INFO_NOT_AVAILABLE) return signature;
        lcl_ensure(L, status);
    }
    for (; asked.index < arity; asked.index++)
        read_parameter(L, &asked, &signature->parameters[asked.index]);
    signature->known = true;
    lcl_signature_finish(L, signature);
    return signature;
}

static struct lcl_status query_program(lua_State *L, void *self, cl_uint query, size_t size,
                                       void *value, size_t *actual_size) {
    (void)L;
    return LCL_TRY(clGetProgramInfo, self, query, size, value, actual_size);
}

struct lcl_list *lcl_read_signatures(lua_State *L, cl_program program) {
    struct lcl_list *signatures = lcl_scratch_list(L);
    if (lcl_ask_integer(L, query_program, program, CL_PROGRAM_NUM_KERNELS) == 0) return signatures;
    const char *names = lcl_ask_string(L, query_program, program, CL_PROGRAM_KERNEL_NAMES);
    for (size_t size; (size = strcspn(names += strspn(names, ";"), ";")); names += size)
        lcl_list_add(L, signatures,
                     read_signature(L, program, lcl_format(L, "%.*s", (int)size, names)));
    return signatures;
}
