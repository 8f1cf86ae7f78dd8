/* From a finished build or link to the signatures of its kernels.
 *
 * Where a kernel with no parameters breaks the build, the program is made again without argument
 * information. That is then taken from a twin in which those kernels have a parameter. */
#include "program/program.h"

#include "runtime/process.h"

#include <stdlib.h>
#include <string.h>

static void destroy_recipe(void *self) {
    struct lcl_recipe *recipe = self;
    lcl_list_clear(&recipe->sources);
    free(recipe->link_options);
}

struct lcl_recipe *lcl_recipe_new(lua_State *L, const char *link_options) {
    static const struct lcl_class class = {sizeof(struct lcl_recipe), destroy_recipe, NULL};
    struct lcl_recipe *recipe = lcl_new(L, &class, 0);
    if (link_options) recipe->link_options = lcl_copy_string(L, link_options);
    return recipe;
}

struct lcl_status lcl_try_recipe(lua_State *L, struct lcl_program *program,
                                 const struct lcl_recipe *recipe) {
    size_t count = recipe->sources.count;
    struct lcl_program **units = lcl_scratch(L, count, sizeof(struct lcl_program *));
    for (size_t i = 0; i < count; i++) {
        units[i] = recipe->link_options ? lcl_program_new(L, program->context, "") : program;
        struct lcl_status status =
            lcl_try_build(L, units[i], recipe->sources.items[i], recipe->link_options);
        if (status.code != CL_SUCCESS)
            lcl_text_printf(L, program->log, "%s", lcl_driver_log(L, units[i]));
        if (status.code != CL_SUCCESS || !recipe->link_options) return status;
    }
    return lcl_try_link(L, program, units, count, recipe->link_options);
}

/* A failed link has no log there. */
static bool may_have_choked(lua_State *L, const struct lcl_program *program,
                            struct lcl_status status) {
    if (!(program->context->quirks & LCL_BREAKS_WITHOUT_PARAMETERS)) return false;
    return status.code == CL_LINK_PROGRAM_FAILURE ||
           (status.code == CL_BUILD_PROGRAM_FAILURE &&
            strstr(lcl_driver_log(L, program), "Parsing error near '}'"));
}

static struct lcl_recipe *without_information(lua_State *L, const struct lcl_recipe *recipe) {
    struct lcl_recipe *plain = lcl_recipe_new(L, recipe->link_options);
    for (size_t i = 0; i < recipe->sources.count; i++) {
        struct lcl_source *source = lcl_list_add(
            L, &plain->sources, lcl_source_extend(L, recipe->sources.items[i], "", ""));
        struct lcl_text *options = lcl_text_new(L);
        lcl_text_printf(L, options, "%s", source->options->data + strlen(LCL_ARGUMENT_INFO));
        LCL_SET(source->options, options);
    }
    return plain;
}

static struct lcl_recipe *with_parameters(lua_State *L, const struct lcl_recipe *recipe,
                                          const struct lcl_list *signatures) {
    struct lcl_text *macros = lcl_text_new(L);
    for (size_t i = 0; i < signatures->count; i++) {
        const struct lcl_signature *signature = signatures->items[i];
        if (signature->arity == 0)
            lcl_text_printf(L, macros, "#define %s(lcl_none) %s(int lcl_unused)\n", signature->name,
                            signature->name);
    }
    struct lcl_recipe *twin = lcl_recipe_new(L, recipe->link_options);
    for (size_t i = 0; i < recipe->sources.count; i++)
        lcl_list_add(L, &twin->sources,
                     lcl_source_extend(L, recipe->sources.items[i], macros->data, ""));
    return twin;
}

static void learn_from_twin(lua_State *L, struct lcl_context *context,
                            const struct lcl_recipe *recipe, struct lcl_list *signatures) {
    struct lcl_program *twin = lcl_program_new(L, context, "");
    lcl_ensure(L, lcl_try_recipe(L, twin, recipe));
    const struct lcl_list *learnt = lcl_read_signatures(L, twin->handle);
    for (size_t i = 0; i < signatures->count; i++)
        for (size_t j = 0; j < learnt->count; j++) {
            const struct lcl_signature *own = signatures->items[i], *other = learnt->items[j];
            if (own->arity && strcmp(own->name, other->name) == 0)
                LCL_SET(signatures->items[i], learnt->items[j]);
        }
}

struct lcl_list *lcl_conclude_executable(lua_State *L, struct lcl_program *program,
                                         struct lcl_recipe *recipe, struct lcl_status status,
                                         double started) {
    bool needs_twin = recipe->sources.count && may_have_choked(L, program, status);
    if (needs_twin) status = lcl_try_recipe(L, program, without_information(L, recipe));
    lcl_conclude_build(L, program, recipe->link_options ? NULL : recipe->sources.items[0], status,
                       started);
    struct lcl_list *signatures = lcl_read_signatures(L, program->handle);
    if (needs_twin) {
        recipe = with_parameters(L, recipe, signatures);
        learn_from_twin(L, program->context, recipe, signatures);
    }
    lcl_resolve_types(L, program->context, signatures, recipe);
    if (recipe->sources.count) LCL_SET(program->recipe, recipe);
    return signatures;
}

struct lcl_list *lcl_build_executable(lua_State *L, struct lcl_program *program,
                                      struct lcl_source *source) {
    /* Only clCompileProgram takes headers. */
    struct lcl_recipe *recipe = lcl_recipe_new(L, source->headers.count ? "" : NULL);
    lcl_list_add(L, &recipe->sources, source);
    struct lcl_program *unit =
        recipe->link_options ? lcl_program_new(L, program->context, program->name) : program;
    double started = lcl_clock();
    struct lcl_status status = lcl_try_first_build(L, unit, source, unit != program);
    if (unit != program) {
        lcl_conclude_build(L, unit, source, status, started);
        LCL_SET(program->log, unit->log);
        started = lcl_clock();
        status = lcl_try_link(L, program, &unit, 1, "");
    }
    return lcl_conclude_executable(L, program, recipe, status, started);
}
