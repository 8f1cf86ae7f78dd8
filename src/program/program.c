#include "program/program.h"

#include "base/arguments.h"
#include "base/call.h"
#include "base/metatable.h"
#include "program/kernel.h"
#include "runtime/release.h"
#include "runtime/scope.h"

#include <stdlib.h>
#include <string.h>

static void destroy(void *self) {
    struct lcl_program *program = self;
    for (size_t i = 0; i < program->kernel_count; i++) lcl_free(program->kernels[i]);
    free(program->kernels);
    free(program->name);
    lcl_unref(program->log);
    lcl_unref(program->recipe);
    lcl_list_clear(&program->sources);
    LCL_RELEASE(self, clReleaseProgram, program->handle);
    lcl_unref(program->context);
}

struct lcl_program *lcl_program_new(lua_State *L, struct lcl_context *context, const char *name) {
    struct lcl_program *program = lcl_new(L, &lcl_program_class, 0);
    program->context = lcl_ref(context);
    program->name = lcl_copy_string(L, name);
    program->log = lcl_ref(lcl_text_new(L));
    return program;
}

static const char *name_of(const void *kernel) {
    return (*(struct lcl_kernel *const *)kernel)->signature->name;
}

static int by_name(const void *a, const void *b) {
    return strcmp(name_of(a), name_of(b));
}

static int has_name(const void *name, const void *kernel) {
    return strcmp(name, name_of(kernel));
}

void lcl_program_add_kernels(lua_State *L, struct lcl_program *program,
                             const struct lcl_list *signatures) {
    program->kernels = lcl_resize(L, NULL, signatures->count, sizeof(struct lcl_kernel *));
    for (size_t i = 0; i < signatures->count; i++) {
        struct lcl_kernel *kernel = lcl_kernel_new(L, program, signatures->items[i], NULL);
        lcl_join(kernel, program);
        lcl_unref(program); /* a member holds no reference to its owner */
        program->kernels[program->kernel_count++] = kernel;
    }
    qsort(program->kernels, program->kernel_count, sizeof(struct lcl_kernel *), by_name);
    program->executable = true;
}

static const char *kernel_names(lua_State *L, const struct lcl_program *program) {
    struct lcl_text *names = lcl_text_new(L);
    for (size_t i = 0; i < program->kernel_count; i++)
        lcl_text_list(L, names, name_of(&program->kernels[i]));
    return names->data;
}

static struct lcl_kernel **find(const struct lcl_program *program, const char *name) {
    if (program->kernel_count == 0) return NULL;
    return bsearch(name, program->kernels, program->kernel_count, sizeof(struct lcl_kernel *),
                   has_name);
}

struct lcl_kernel *lcl_program_kernel(lua_State *L, const struct lcl_program *program,
                                      const char *name) {
    struct lcl_kernel **found = find(program, name);
    if (found) return *found;
    if (!program->executable)
        lcl_error(L, "the program has no kernel '%.60s': it must be linked first", name);
    if (!program->kernel_count)
        lcl_error(L, "the program has no kernel '%.60s', nor any other", name);
    lcl_error(L, "the program has no kernel '%.60s'; its kernels are %s", name,
              kernel_names(L, program));
}

/* program.kernels is a table that holds only the program, under this key, so that each look-up
 * gives the kernel's present wrapper. */
#define KERNELS "opencl.kernels"
static const char program_key;

static struct lcl_program *program_of_kernels(lua_State *L) {
    if (!lua_istable(L, 1)) lcl_expected(L, 1, "self", "a program's kernels");
    lua_rawgetp(L, 1, &program_key);
    return lcl_check(L, -1, &lcl_program_class, "self");
}

static int index_kernels(lua_State *L) {
    const char *name = lcl_check_text(L, 2, "kernel name");
    return lcl_push(L, lcl_program_kernel(L, program_of_kernels(L), name));
}

static int next_kernel(lua_State *L) {
    const char *last = lua_isnoneornil(L, 2) ? NULL : lcl_check_text(L, 2, "kernel name");
    const struct lcl_program *program = program_of_kernels(L);
    struct lcl_kernel **found = last ? find(program, last) : NULL;
    size_t next = found ? (size_t)(found - program->kernels) + 1 : 0;
    if (next == program->kernel_count || (last && !found)) return 0;
    lua_pushstring(L, name_of(&program->kernels[next]));
    return 1 + lcl_push(L, program->kernels[next]);
}

static int pair_kernels(lua_State *L) {
    lua_settop(L, 1);
    lcl_push_function(L, (struct lcl_function){NULL, next_kernel, 2}, 0);
    lua_insert(L, 1);
    return 2;
}

static int show_kernels(lua_State *L) {
    lua_pushfstring(L, "kernels {%s}", kernel_names(L, program_of_kernels(L)));
    return 1;
}

void lcl_open_programs(lua_State *L) {
    static const struct lcl_function metamethods[] = {{"__index", index_kernels, 2},
                                                      {"__pairs", pair_kernels, 1},
                                                      {"__tostring", show_kernels, 1},
                                                      {"__newindex", lcl_refuse_assignment, 3},
                                                      {0}};
    luaL_newmetatable(L, KERNELS);
    lcl_set_functions(L, metamethods, NULL);
    lua_pop(L, 1);
}

static void push_kernels(lua_State *L, void *self) {
    lua_createtable(L, 0, 1);
    lcl_push_private(L, self);
    lua_rawsetp(L, -2, &program_key);
    luaL_setmetatable(L, KERNELS);
}

static struct lcl_status query(lua_State *L, void *self, cl_uint name, size_t size, void *value,
                               size_t *actual_size) {
    const struct lcl_program *program = self;
    if (name < CL_PROGRAM_BUILD_STATUS)
        return LCL_TRY(clGetProgramInfo, program->handle, name, size, value, actual_size);
    return LCL_TRY(clGetProgramBuildInfo, program->handle,
                   lcl_asked_device(L, program->context)->handle, name, size, value, actual_size);
}

static void push_name(lua_State *L, void *self) {
    lua_pushstring(L, ((struct lcl_program *)self)->name);
}

static void push_log(lua_State *L, void *self) {
    lua_pushstring(L, ((struct lcl_program *)self)->log->data);
}

static void push_context(lua_State *L, void *self) {
    lcl_push(L, ((struct lcl_program *)self)->context);
}

static void push_devices(lua_State *L, void *self) {
    lcl_push_all(L, &((struct lcl_program *)self)->context->devices);
}

static void push_kernel_count(lua_State *L, void *self) {
    lua_pushinteger(L, (lua_Integer)((struct lcl_program *)self)->kernel_count);
}

static void push_kernel_names(lua_State *L, void *self) {
    const struct lcl_program *program = self;
    lua_createtable(L, (int)program->kernel_count, 0);
    for (size_t i = 0; i < program->kernel_count; i++) {
        lua_pushstring(L, name_of(&program->kernels[i]));
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static const char *describe(lua_State *L, void *self) {
    const struct lcl_program *program = self;
    return lcl_format(L, "%s (%s)", program->name,
                      program->executable ? kernel_names(L, program) : "not linked");
}

static void *handle(lua_State *L, void *self, bool expose) {
    (void)L, (void)expose;
    return ((struct lcl_program *)self)->handle;
}

static struct lcl_status query_first_device(lua_State *L, void *self, cl_uint name, size_t size,
                                            void *value, size_t *actual_size) {
    (void)L;
    const struct lcl_program *program = self;
    return LCL_TRY(clGetProgramBuildInfo, program->handle,
                   lcl_first_device(program->context)->handle, name, size, value, actual_size);
}

/* Its maker may not have asked for argument information, so a twin is built to learn it. */
static struct lcl_list *adopted_signatures(lua_State *L, struct lcl_program *program) {
    const char *text = lcl_ask_string(L, query, program, CL_PROGRAM_SOURCE);
    if (!*text) return lcl_read_signatures(L, program->handle);
    struct lcl_source *source = lcl_source_from_options(L, 0);
    lcl_text_printf(L, source->options, " %s",
                    lcl_ask_string(L, query_first_device, program, CL_PROGRAM_BUILD_OPTIONS));
    lcl_source_add(L, source, text, strlen(text), LCL_SOURCE_NAME, false);
    struct lcl_program *twin = lcl_program_new(L, program->context, program->name);
    struct lcl_list *signatures = lcl_build_executable(L, twin, source);
    program->recipe = lcl_ref(twin->recipe);
    return signatures;
}

static void *adopt(lua_State *L, void *raw) {
    cl_context owner;
    LCL_CALL(L, clGetProgramInfo, raw, CL_PROGRAM_CONTEXT, sizeof(cl_context), &owner, NULL);
    struct lcl_program *program =
        lcl_program_new(L, lcl_adopt(L, &lcl_context_class, owner), "<adopted>");
    LCL_RETAIN(L, program->handle, clRetainProgram, raw);
    if (lcl_ask_integer(L, query_first_device, program, CL_PROGRAM_BUILD_STATUS) !=
        CL_BUILD_SUCCESS)
        lcl_error(L, "handle: the program has not been built");
    cl_ulong type = lcl_ask_integer(L, query_first_device, program, CL_PROGRAM_BINARY_TYPE);
    if (type != CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT && type != CL_PROGRAM_BINARY_TYPE_LIBRARY)
        lcl_program_add_kernels(L, program, adopted_signatures(L, program));
    return program;
}

static const struct lcl_name binary_types[] = {
    {"none", CL_PROGRAM_BINARY_TYPE_NONE},
    {"compiled_object", CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT},
    {"library", CL_PROGRAM_BINARY_TYPE_LIBRARY},
    {"executable", CL_PROGRAM_BINARY_TYPE_EXECUTABLE},
    {NULL, 0},
};

static const struct lcl_function methods[] = {{"binary", lcl_program_binary, 1}, {0}};

static const struct lcl_field fields[] = {
    {"kernels", .push = push_kernels},
    {"name", .push = push_name},
    {"log", .push = push_log},
    {"context", .push = push_context},
    {"devices", .push = push_devices},
    {"num_kernels", .push = push_kernel_count},
    {"kernel_names", .push = push_kernel_names},
    {"num_devices", CL_PROGRAM_NUM_DEVICES, .decoding = LCL_INTEGER},
    {"source", CL_PROGRAM_SOURCE, .decoding = LCL_STRING},
    {"build_options", CL_PROGRAM_BUILD_OPTIONS, .decoding = LCL_STRING},
    {"binary_type", CL_PROGRAM_BINARY_TYPE, LCL_ENUM, .names = binary_types},
    {0},
};

static const char *advise(lua_State *L, void *self, const char *key) {
    return find(self, key) ? lcl_format(L, "its kernel is .kernels.%s", key) : NULL;
}

static const struct lcl_hint hints[] = {
    {"build", "cl.program has built it already"},
    {"all_kernels", "use .kernels"},
    {"binaries", "use :binary()"},
    {"get_build_info build_log", "use .log"},
    {"get_info", "use :info(), or a field"},
    {0},
};

static const struct lcl_binding binding = {
    "program",        .weight = LCL_MIB, .methods = methods,   .fields = fields, .hints = hints,
    .advise = advise, .query = query,    .describe = describe, .handle = handle, .adopt = adopt,
};
const struct lcl_class lcl_program_class = {sizeof(struct lcl_program), destroy, &binding};
