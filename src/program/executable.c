/* From a finished build or link to the signatures of its kernels.
 *
 * Where a kernel with no parameters breaks the build, the program is made again without argument
 * information. That is then taken from a twin in which those kernels have a parameter. */
#include "program/program.h"

#include "runtime/process.h"
#include "runtime/release.h"

#include <string.h>

struct lcl_status lcl_try_build_all(lua_State *L, struct lcl_program *program,
                                    const struct lcl_list *sources, const char *link_options) {
    if (!link_options) return lcl_try_build(L, program, sources->items[0], false);
    struct lcl_program **units = lcl_scratch(L, sources->count, sizeof(struct lcl_program *));
    for (size_t i = 0; i < sources->count; i++) {
        units[i] = lcl_program_new(L, program->context, "");
        struct lcl_status status = lcl_try_build(L, units[i], sources->items[i], true);
        if (status.code != CL_SUCCESS) return status;
    }
    return lcl_try_link(L, program, units, sources->count, link_options);
}

/* A failed link has no log there. */
static bool may_have_choked(lua_State *L, const struct lcl_program *program,
                            struct lcl_status status) {
    if (!(program->context->quirks & LCL_BREAKS_WITHOUT_PARAMETERS)) return false;
    return status.code == CL_LINK_PROGRAM_FAILURE ||
           (status.code == CL_BUILD_PROGRAM_FAILURE &&
            strstr(lcl_driver_log(L, program), "Parsing error near '}'"));
}

static struct lcl_list *without_information(lua_State *L, const struct lcl_list *sources) {
    struct lcl_list *plain = lcl_scratch_list(L);
    for (size_t i = 0; i < sources->count; i++) {
        struct lcl_source *source =
            lcl_list_add(L, plain, lcl_source_extend(L, sources->items[i], ""));
        struct lcl_text *options = lcl_text_new(L);
        lcl_text_printf(L, options, "%s", source->options->data + strlen(LCL_ARGUMENT_INFO));
        LCL_SET(source->options, options);
    }
    return plain;
}

static struct lcl_list *with_parameters(lua_State *L, const struct lcl_list *sources,
                                        const struct lcl_list *signatures) {
    struct lcl_text *macros = lcl_text_new(L);
    for (size_t i = 0; i < signatures->count; i++) {
        const struct lcl_signature *signature = signatures->items[i];
        if (signature->arity == 0)
            lcl_text_printf(L, macros, "#define %s(lcl_none) %s(int lcl_unused)\n", signature->name,
                            signature->name);
    }
    struct lcl_list *twins = lcl_scratch_list(L);
    for (size_t i = 0; i < sources->count; i++) {
        struct lcl_source *source =
            lcl_list_add(L, twins, lcl_source_extend(L, sources->items[i], ""));
        struct lcl_text *text = lcl_text_new(L);
        lcl_text_printf(L, text, "%s%s", macros->data, source->text->data);
        LCL_SET(source->text, text);
    }
    return twins;
}

static void learn_from_twin(lua_State *L, struct lcl_context *context,
                            const struct lcl_list *sources, const char *link_options,
                            struct lcl_list *signatures) {
    struct lcl_program *twin = lcl_program_new(L, context, "");
    lcl_ensure(L, lcl_try_build_all(L, twin, sources, link_options));
    const struct lcl_list *learnt = lcl_read_signatures(L, twin->handle);
    for (size_t i = 0; i < signatures->count; i++)
        for (size_t j = 0; j < learnt->count; j++) {
            const struct lcl_signature *own = signatures->items[i], *other = learnt->items[j];
            if (own->arity && strcmp(own->name, other->name) == 0)
                LCL_SET(signatures->items[i], learnt->items[j]);
        }
}

struct lcl_list *lcl_conclude_executable(lua_State *L, struct lcl_program *program,
                                         const struct lcl_list *sources, const char *link_options,
                                         struct lcl_status status, double started) {
    bool needs_twin = sources->count && may_have_choked(L, program, status);
    if (needs_twin) {
        LCL_RELEASE(program, clReleaseProgram, program->handle);
        program->handle = NULL;
        status = lcl_try_build_all(L, program, without_information(L, sources), link_options);
    }
    lcl_conclude_build(L, program, link_options ? NULL : sources->items[0], status, started);
    struct lcl_list *signatures = lcl_read_signatures(L, program->handle);
    if (needs_twin) {
        sources = with_parameters(L, sources, signatures);
        learn_from_twin(L, program->context, sources, link_options, signatures);
    }
    lcl_resolve_types(L, program->context, signatures, sources, link_options);
    return signatures;
}

struct lcl_list *lcl_build_executable(lua_State *L, struct lcl_program *program,
                                      struct lcl_source *source) {
    struct lcl_list *sources = lcl_scratch_list(L);
    lcl_list_add(L, sources, source);
    double started = lcl_clock();
    return lcl_conclude_executable(L, program, sources, NULL,
                                   lcl_try_build(L, program, source, false), started);
}
