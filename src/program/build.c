/* Making programs from source, files, compiled units and SPIR-V. */
#include "program/program.h"

#include "base/arguments.h"
#include "program/declarations.h"
#include "program/diagnostics.h"
#include "program/spirv.h"
#include "runtime/recorder.h"
#include "runtime/release.h"
#include "runtime/scope.h"

#include <errno.h>
#include <string.h>

struct log_query {
    cl_program program;
    cl_device_id device;
};

static struct lcl_status query_log(lua_State *L, void *self, cl_uint query, size_t size,
                                   void *value, size_t *actual_size) {
    (void)L;
    const struct log_query *asked = self;
    return LCL_TRY(clGetProgramBuildInfo, asked->program, asked->device, query, size, value,
                   actual_size);
}

const char *lcl_driver_log(lua_State *L, const struct lcl_program *program) {
    struct lcl_text *all = lcl_text_new(L);
    for (size_t i = 0; program->handle && i < program->context->devices.count; i++) {
        const struct lcl_device *device = program->context->devices.items[i];
        const char *log =
            lcl_ask_string(L, query_log, &(struct log_query){program->handle, device->handle},
                           CL_PROGRAM_BUILD_LOG);
        if (!strstr(all->data, log)) lcl_text_printf(L, all, "%s\n", log);
    }
    return all->data;
}

void lcl_conclude_build(lua_State *L, struct lcl_program *program, const struct lcl_source *source,
                        struct lcl_status status, double started) {
    if (lcl_state(L)->recorder) lcl_record_build(L, program->name, started);
    const char *log = lcl_driver_log(L, program);
    /* Some drivers narrate a build that has nothing to report. */
    if (status.code == CL_SUCCESS && !strcasestr(log, "warning")) return;
    struct lcl_text *explained = lcl_explain_log(L, source, log);
    LCL_SET(program->log, explained);
    if (status.code == CL_SUCCESS) return;
    /* A compiler that has found no error in the source has not got as far as that. */
    bool of_options = status.code == CL_INVALID_BUILD_OPTIONS ||
                      status.code == CL_INVALID_COMPILER_OPTIONS ||
                      (*log && !strcasestr(log, "error"));
    const char *detail = of_options && source ? source->options->data : NULL;
    if (status.code == CL_LINK_PROGRAM_FAILURE && !explained->size)
        detail = "the driver gives no reason; a function may be missing, or defined twice";
    lcl_fail(L, status, detail, explained->data);
}

static void drop_handle(struct lcl_program *program) {
    LCL_RELEASE(program, clReleaseProgram, program->handle);
    program->handle = NULL;
}

static void create(lua_State *L, struct lcl_program *program, const char *text) {
    drop_handle(program);
    LCL_CREATE(L, program->handle, clCreateProgramWithSource, program->context->handle, 1, &text,
               NULL);
}

static struct lcl_status compile_with_headers(lua_State *L, const struct lcl_program *program,
                                              const struct lcl_source *source) {
    cl_uint count = (cl_uint)source->headers.count;
    if (count && (program->context->quirks & LCL_IGNORES_HEADERS))
        lcl_error(
            L,
            "the driver does not support headers from memory; list their texts before the source");
    cl_program *headers = count ? lcl_scratch(L, count, sizeof(cl_program)) : NULL;
    const char **names = count ? lcl_scratch(L, count, sizeof *names) : NULL;
    for (cl_uint i = 0; i < count; i++) {
        const struct lcl_source *header = source->headers.items[i];
        struct lcl_program *holder = lcl_program_new(L, program->context, "");
        create(L, holder, header->text->size ? header->text->data : "\n");
        headers[i] = holder->handle;
        names[i] = header->parts->label;
    }
    return LCL_TRY(clCompileProgram, program->handle, 0, NULL, source->options->data, count,
                   headers, names, NULL, NULL);
}

struct lcl_status lcl_try_build(lua_State *L, struct lcl_program *program,
                                const struct lcl_source *source, bool only_compile) {
    const char *text = source->text->data;
    /* A signed sum takes SPIR-V 1.4, which is the most that any unit gets. */
    if (only_compile && (program->context->quirks & LCL_LINK_NEEDS_ONE_VERSION))
        text = lcl_format(L, "%s\nint lcl_version_%llu(int lcl_n) { return lcl_n + 1; }\n", text,
                          (unsigned long long)++lcl_state(L)->serial);
    create(L, program, text);
    if (only_compile) return compile_with_headers(L, program, source);
    return LCL_TRY(clBuildProgram, program->handle, 0, NULL, source->options->data, NULL, NULL);
}

struct lcl_status lcl_try_first_build(lua_State *L, struct lcl_program *program,
                                      struct lcl_source *source, bool only_compile) {
    lcl_guess_declarations(source);
    struct lcl_status status;
    do status = lcl_try_build(L, program, source, only_compile);
    while (status.code != CL_SUCCESS && source->declarations.count &&
           lcl_correct_declarations(L, source, lcl_driver_log(L, program)));
    return status;
}

struct lcl_status lcl_try_link(lua_State *L, struct lcl_program *program,
                               struct lcl_program *const *inputs, size_t count,
                               const char *options) {
    cl_program *handles = lcl_scratch(L, count, sizeof(cl_program));
    for (size_t i = 0; i < count; i++) handles[i] = inputs[i]->handle;
    if (program->context->quirks & LCL_LINK_DROPS_ARGUMENT_INFO)
        options = lcl_format(L, "%s " LCL_ARGUMENT_INFO, options);
    drop_handle(program);
    cl_int code;
    return LCL_TRY_CREATE(program->handle, code, clLinkProgram, program->context->handle, 0, NULL,
                          options, (cl_uint)count, handles, NULL, NULL);
}

static struct lcl_program *make(lua_State *L, struct lcl_context *context,
                                struct lcl_source *source, const char *name, bool only_compile) {
    struct lcl_program *program = lcl_program_new(L, context, name);
    double started = lcl_clock();
    lcl_conclude_build(L, program, source, lcl_try_first_build(L, program, source, only_compile),
                       started);
    return program;
}

struct lcl_program *lcl_build(lua_State *L, struct lcl_context *context, struct lcl_source *source,
                              const char *name) {
    return make(L, context, source, name, false);
}

static int push_from_source(lua_State *L, int options, struct lcl_source *source, const char *name,
                            bool only_compile) {
    struct lcl_context *context = lcl_option_context(L, options);
    struct lcl_program *program =
        only_compile ? make(L, context, source, name, true) : lcl_program_new(L, context, name);
    if (only_compile)
        lcl_list_add(L, &program->sources, source);
    else
        lcl_program_add_kernels(L, program, lcl_build_executable(L, program, source));
    return lcl_push(L, program);
}

/* Leaves the name on the stack. */
static const char *option_name(lua_State *L, int options, const char *fallback) {
    return lcl_option(L, options, "name") ? lcl_check_text(L, -1, "name") : fallback;
}

static void add_string(lua_State *L, struct lcl_source *source, int index, const char *label,
                       bool is_literal) {
    if (lua_type(L, index) != LUA_TSTRING)
        lcl_expected(L, index, "source", "a string or a list of strings");
    lcl_source_add(L, source, lua_tostring(L, index), lua_rawlen(L, index), label, is_literal);
}

static int from_strings(lua_State *L, bool only_compile) {
    lua_settop(L, 2);
    int options = LCL_OPTIONS(L, 2, LCL_SOURCE_KEYS);
    const char *given = option_name(L, options, NULL), *name = given ? given : LCL_SOURCE_NAME;
    struct lcl_source *source = lcl_source_from_options(L, options);
    size_t count = lua_istable(L, 1) ? lcl_check_list(L, 1, "source", LCL_MAX_PARTS) : 0;
    if (lua_istable(L, 1) && count == 0) lcl_error(L, "source: the list is empty");
    if (count == 0) add_string(L, source, 1, name, !given);
    for (size_t i = 1; i <= count; i++, lua_pop(L, 1)) {
        lua_geti(L, 1, (lua_Integer)i);
        add_string(L, source, -1, count > 1 ? lcl_format(L, "%s[%zu]", name, i) : name, !given);
    }
    return push_from_source(L, options, source, name, only_compile);
}

static int program(lua_State *L) {
    return from_strings(L, false);
}

static int compile(lua_State *L) {
    return from_strings(L, true);
}

static int program_file(lua_State *L) {
    lua_settop(L, 2);
    const char *path = lcl_check_text(L, 1, "path"), *slash = strrchr(path, '/');
    int options = LCL_OPTIONS(L, 2, LCL_SOURCE_KEYS);
    const struct lcl_text *text = lcl_text_read(L, path, LCL_MAX_SOURCE);
    if (!text) lcl_error(L, "cannot read '%s': %s", path, strerror(errno));
    struct lcl_source *source = lcl_source_from_options(L, options);
    lcl_source_include(L, source,
                       slash ? lcl_format(L, "%.*s", (int)(slash - path + 1), path) : ".");
    const char *name = option_name(L, options, path);
    lcl_source_add(L, source, text->data, text->size, name, false);
    return push_from_source(L, options, source, name, false);
}

static void gather_sources(lua_State *L, struct lcl_program *program,
                           struct lcl_program *const *inputs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        lcl_check_context(L, inputs[i]->context, program->context,
                          lcl_format(L, "program %zu", i + 1));
        if (inputs[i]->executable)
            lcl_error(L,
                      "program %zu is already executable; link takes what cl.compile gives, and "
                      "libraries",
                      i + 1);
        for (size_t j = 0; j < i; j++)
            if (inputs[j] == inputs[i])
                lcl_error(L, "programs %zu and %zu are the same", j + 1, i + 1);
        lcl_list_extend(L, &program->sources, &inputs[i]->sources);
    }
}

static int link_units(lua_State *L) {
    lua_settop(L, 2);
    size_t count;
    struct lcl_program **inputs = lcl_check_objects(L, 1, &lcl_program_class, "programs", &count);
    if (count == 0) lcl_error(L, "programs: the list is empty");
    int options = LCL_OPTIONS(L, 2, "options", "library", "name");
    struct lcl_text *flags = lcl_text_new(L);
    lcl_add_compiler_options(L, options, flags);
    if (lcl_option_flag(L, options, "library", false))
        lcl_text_printf(L, flags, " -create-library");
    struct lcl_program *program =
        lcl_program_new(L, inputs[0]->context, option_name(L, options, "<linked>"));
    gather_sources(L, program, inputs, count);
    double started = lcl_clock();
    struct lcl_status status = lcl_try_link(L, program, inputs, count, flags->data);
    /* A unit that was adopted has no source, and without that one the others cannot be built again.
     */
    bool has_all = true;
    for (size_t i = 0; i < count; i++) has_all &= inputs[i]->sources.count > 0;
    bool is_library = strstr(flags->data, "-create-library");
    if (is_library || (!has_all && status.code != CL_SUCCESS))
        lcl_conclude_build(L, program, NULL, status, started);
    if (is_library) return lcl_push(L, program);
    struct lcl_recipe *recipe = lcl_recipe_new(L, flags->data);
    lcl_list_extend(L, &recipe->sources, &program->sources);
    lcl_list_clear(&program->sources);
    lcl_program_add_kernels(L, program,
                            lcl_conclude_executable(L, program, recipe, status, started));
    return lcl_push(L, program);
}

static int program_il(lua_State *L) {
    lua_settop(L, 2);
    if (lua_type(L, 1) != LUA_TSTRING) lcl_expected(L, 1, "module", "a string of SPIR-V");
    int options = LCL_OPTIONS(L, 2, "options", "name", "context");
    size_t size;
    const char *module = lua_tolstring(L, 1, &size);
    const struct lcl_list *signatures = lcl_spirv_signatures(L, module, size);
    struct lcl_context *context = lcl_option_context(L, options);
    for (size_t i = 0; i < context->devices.count; i++) {
        struct lcl_device *device = context->devices.items[i];
        lcl_require(
            L, device,
            device->version >= 210 &&
                strstr(lcl_ask_string(L, lcl_query_device, device, CL_DEVICE_IL_VERSION), "SPIR-V"),
            "SPIR-V");
    }
    const struct lcl_source *source = lcl_source_from_options(L, options);
    struct lcl_program *program = lcl_program_new(L, context, option_name(L, options, "<SPIR-V>"));
    double started = lcl_clock();
    LCL_CREATE(L, program->handle, clCreateProgramWithIL, context->handle, module, size);
    lcl_conclude_build(
        L, program, source,
        LCL_TRY(clBuildProgram, program->handle, 0, NULL, source->options->data, NULL, NULL),
        started);
    lcl_program_add_kernels(L, program, signatures);
    return lcl_push(L, program);
}

const struct lcl_function lcl_build_functions[] = {
    {"program", program, 2}, {"program_file", program_file, 2}, {"compile", compile, 2},
    {"link", link_units, 2}, {"program_il", program_il, 2},     {0},
};
