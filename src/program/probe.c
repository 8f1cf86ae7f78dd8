/* Resolves typedefs, structs and enums in signatures. Drivers report such names as they are
 * written, so the source is built again with a small kernel for each name, whose required
 * work-group size is the compiler's answer: the type's size, and which known type it is. */
#include "program/program.h"

#include "types/struct.h"

#include <string.h>

enum {
    UNKNOWN = 1,
    SAMPLER,
    VOID,
    FIRST_BUILTIN,
    FIRST_STRUCT = FIRST_BUILTIN + LCL_BUILTIN_TYPES
};

struct inquiry {
    lua_State *L;
    struct lcl_context *context;
    const struct lcl_list *sources;
    size_t unit; /* the source that gets the probes */
    const char *link_options;
    struct lcl_parameter **parameters;
    size_t count;
};

static bool same_question(const struct lcl_parameter *a, const struct lcl_parameter *b) {
    return a->hides_pointer == b->hides_pointer && strcmp(a->base, b->base) == 0;
}

static void add_tests(lua_State *L, struct lcl_text *text, const char *probed,
                      const struct lcl_list *structs) {
    static const char test[] = "    + %zu * __builtin_types_compatible_p(%s, %s)\n";
    lcl_text_printf(L, text, test, (size_t)VOID - UNKNOWN, probed, "void");
    lcl_text_printf(L, text, test, (size_t)SAMPLER - UNKNOWN, probed, "sampler_t");
    for (size_t i = 0; lcl_builtin_types[i].scalar != LCL_BYTE; i++) {
        const struct lcl_type *type = &lcl_builtin_types[i];
        const char *needs = type->scalar == LCL_DOUBLE                    ? "defined(cl_khr_fp64)"
                            : type->scalar == LCL_HALF && type->width > 1 ? "defined(cl_khr_fp16)"
                                                                          : "1";
        lcl_text_printf(L, text, "#if %s\n", needs);
        lcl_text_printf(L, text, test, FIRST_BUILTIN + i - UNKNOWN, probed, type->name);
        lcl_text_printf(L, text, "#endif\n");
    }
    for (size_t i = 0; i < structs->count; i++)
        lcl_text_printf(L, text, test, FIRST_STRUCT + i - UNKNOWN, probed,
                        ((struct lcl_struct *)structs->items[i])->type.name);
}

static const char *probe_text(const struct inquiry *inquiry, struct lcl_parameter *const *asked,
                              size_t count, bool sized) {
    lua_State *L = inquiry->L;
    const struct lcl_source *source = inquiry->sources->items[inquiry->unit];
    struct lcl_text *text = lcl_text_new(L);
    lcl_text_printf(L, text,
                    "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n"
                    "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n");
    for (size_t i = 0; i < count; i++) {
        const char *probed =
            lcl_format(L, asked[i]->hides_pointer ? "__typeof__(*(%s)0)" : "%s", asked[i]->base);
        lcl_text_printf(L, text, "__kernel __attribute__((reqd_work_group_size(sizeof(%s), %d\n",
                        sized ? probed : "char", UNKNOWN);
        add_tests(L, text, probed, &source->structs);
        /* NVIDIA cannot assemble a kernel that has no parameter: see executable.c. */
        lcl_text_printf(L, text,
                        ", 1))) void lcl_probe_%zu(__global int *lcl_out) { *lcl_out = 0; }\n", i);
    }
    return text->data;
}

/* False if the compiler refused it. Any other failure is raised. */
static bool accepted(lua_State *L, struct lcl_status status) {
    if (status.code == CL_BUILD_PROGRAM_FAILURE || status.code == CL_COMPILE_PROGRAM_FAILURE ||
        status.code == CL_LINK_PROGRAM_FAILURE)
        return false;
    lcl_ensure(L, status);
    return true;
}

static struct lcl_program *build_probes(const struct inquiry *inquiry, const char *probes) {
    lua_State *L = inquiry->L;
    struct lcl_list *sources = lcl_scratch_list(L);
    for (size_t i = 0; i < inquiry->sources->count; i++) {
        struct lcl_source *source = inquiry->sources->items[i];
        lcl_list_add(L, sources,
                     i == inquiry->unit ? lcl_source_extend(L, source, probes) : source);
    }
    struct lcl_program *program = lcl_program_new(L, inquiry->context, "");
    return accepted(L, lcl_try_build_all(L, program, sources, inquiry->link_options)) ? program
                                                                                      : NULL;
}

static void settle(struct lcl_parameter *parameter, size_t size, size_t code,
                   const struct lcl_list *structs) {
    parameter->unresolved = false;
    parameter->size = size;
    if (code == SAMPLER)
        parameter->kind = LCL_SAMPLER_PARAMETER;
    else if (size && code >= FIRST_BUILTIN && code < FIRST_STRUCT)
        parameter->type = &lcl_builtin_types[code - FIRST_BUILTIN];
    else if (size && code >= FIRST_STRUCT && code - FIRST_STRUCT < structs->count)
        parameter->type =
            lcl_type_ref(&((struct lcl_struct *)structs->items[code - FIRST_STRUCT])->type);
    parameter->takes_any = code == VOID;
}

/* One name that has no size, such as void or an incomplete struct, must not spoil the rest. */
static void ask(const struct inquiry *inquiry, struct lcl_parameter *const *asked, size_t count) {
    lua_State *L = inquiry->L;
    const struct lcl_program *program =
        build_probes(inquiry, probe_text(inquiry, asked, count, true));
    bool sized = program || count > 1;
    if (!sized) program = build_probes(inquiry, probe_text(inquiry, asked, 1, false));
    if (!program && count > 1) {
        ask(inquiry, asked, count / 2);
        ask(inquiry, asked + count / 2, count - count / 2);
    }
    const struct lcl_source *source = inquiry->sources->items[inquiry->unit];
    for (size_t i = 0; program && i < count; i++) {
        size_t answer[3];
        lcl_required_group(
            L, lcl_passing_kernel(L, program->handle, lcl_format(L, "lcl_probe_%zu", i)),
            lcl_first_device(inquiry->context), answer);
        for (size_t j = 0; answer[1] && j < inquiry->count; j++)
            if (inquiry->parameters[j]->unresolved &&
                same_question(inquiry->parameters[j], asked[i]))
                settle(inquiry->parameters[j], sized ? answer[0] : 0, answer[1], &source->structs);
    }
}

/* A struct that was declared through `types` needs no probe. */
static void settle_if_declared(struct lcl_parameter *parameter, const struct lcl_list *structs) {
    for (size_t i = 0; i < structs->count && !parameter->hides_pointer; i++) {
        const struct lcl_type *type = &((struct lcl_struct *)structs->items[i])->type;
        if (strcmp(lcl_struct_name(parameter), type->name) == 0) {
            settle(parameter, type->size, FIRST_STRUCT + i, structs);
            return;
        }
    }
}

static void inquire(struct inquiry *inquiry, const struct lcl_list *signatures, bool only_named) {
    lua_State *L = inquiry->L;
    const struct lcl_source *source = inquiry->sources->items[inquiry->unit];
    size_t most = 0, distinct = 0;
    for (size_t i = 0; i < signatures->count; i++)
        most += ((struct lcl_signature *)signatures->items[i])->arity;
    struct lcl_parameter **asked = lcl_scratch(L, most, sizeof(struct lcl_parameter *));
    inquiry->parameters = lcl_scratch(L, most, sizeof(struct lcl_parameter *));
    inquiry->count = 0;
    for (size_t i = 0; i < signatures->count; i++) {
        struct lcl_signature *signature = signatures->items[i];
        if (only_named && !strstr(source->text->data, signature->name)) continue;
        for (struct lcl_parameter *at = signature->parameters;
             at < signature->parameters + signature->arity; at++) {
            if (at->unresolved) settle_if_declared(at, &source->structs);
            if (!at->unresolved) continue;
            inquiry->parameters[inquiry->count++] = at;
            size_t seen = 0;
            while (seen < distinct && !same_question(asked[seen], at)) seen++;
            if (seen == distinct) asked[distinct++] = at;
        }
    }
    if (distinct) ask(inquiry, asked, distinct);
}

void lcl_resolve_types(lua_State *L, struct lcl_context *context, const struct lcl_list *signatures,
                       const struct lcl_list *sources, const char *link_options) {
    struct inquiry inquiry = {L, context, sources, .link_options = link_options};
    /* Units may each give a name a meaning, so those that mention a kernel are asked about it
     * first. */
    for (int only_named = sources->count > 1; only_named >= 0; only_named--)
        for (inquiry.unit = 0; inquiry.unit < sources->count; inquiry.unit++)
            inquire(&inquiry, signatures, only_named);
}
