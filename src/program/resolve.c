/* Resolves typedefs, structs and enums in signatures, which drivers report as they are written. */
#include <string.h>

#include "program/declarations.h"
#include "program/layout.h"
#include "program/probe.h"

/* Which known type a name is. */
enum { UNKNOWN, SAMPLER, VOID, FIRST_BUILTIN, FIRST_STRUCT = FIRST_BUILTIN + LCL_BUILTIN_TYPES };

/* The questions about each name. */
enum { CODE, ELEMENT_SIZE, WHOLE_SIZE, QUESTIONS };

struct inquiry {
    lua_State *L;
    struct lcl_context *context;
    const struct lcl_recipe *recipe;
    size_t unit;
    struct lcl_parameter **parameters;
    size_t count;
};

static const struct lcl_list *declarations_of(const struct inquiry *inquiry) {
    return &((struct lcl_source *)inquiry->recipe->sources.items[inquiry->unit])->declarations;
}

static bool same_question(const struct lcl_parameter *a, const struct lcl_parameter *b) {
    return a->hides_pointer == b->hides_pointer && strcmp(a->base, b->base) == 0;
}

static const char *code_of(const struct inquiry *inquiry, const char *probed) {
    static const char test[] = "    + %zu * LCL_SAME(%s, %s)\n";
    lua_State *L = inquiry->L;
    struct lcl_text *text = lcl_text_new(L);
    lcl_text_printf(L, text, test, (size_t)VOID, probed, "void");
    lcl_text_printf(L, text, test, (size_t)SAMPLER, probed, "sampler_t");
    lcl_text_printf(L, text, test, (size_t)FIRST_BUILTIN, probed, "signed char");
    for (size_t i = 0; i < LCL_BUILTIN_TYPES; i++) {
        const struct lcl_type *type = &lcl_builtin_types[i];
        const char *needs = type->scalar == LCL_BYTE                      ? "0"
                            : type->scalar == LCL_DOUBLE                  ? "defined(cl_khr_fp64)"
                            : type->scalar == LCL_HALF && type->width > 1 ? "defined(cl_khr_fp16)"
                                                                          : "1";
        lcl_text_printf(L, text, "#if %s\n", needs);
        lcl_text_printf(L, text, test, FIRST_BUILTIN + i, probed, type->name);
        lcl_text_printf(L, text, "#endif\n");
    }
    const struct lcl_list *declarations = declarations_of(inquiry);
    for (size_t i = 0; i < declarations->count; i++)
        if (!((struct lcl_declaration *)declarations->items[i])->is_absent)
            lcl_text_printf(L, text, test, FIRST_STRUCT + i, probed,
                            lcl_declared_name(L, declarations->items[i]));
    return text->data;
}

static bool build(const struct inquiry *inquiry, struct lcl_probe *probe,
                  struct lcl_parameter *const *asked, size_t count, bool sized) {
    lua_State *L = inquiry->L;
    *probe = lcl_probe_begin(L, inquiry->context, inquiry->recipe, inquiry->unit);
    for (size_t i = 0; i < count; i++) {
        const char *whole = lcl_pointee_name(L, asked[i]), *element = whole;
        if (sized && asked[i]->kind != LCL_VALUE_PARAMETER)
            element = lcl_probe_element(probe, lcl_format(L, "LCL_OBJECT(%s)", whole));
        lcl_probe_ask(probe, code_of(inquiry, element));
        lcl_probe_ask(probe, sized ? lcl_format(L, "sizeof(%s)", element) : "0");
        lcl_probe_ask(probe, sized ? lcl_format(L, "sizeof(%s)", whole) : "0");
    }
    return lcl_probe_build(probe);
}

static void settle(const struct inquiry *inquiry, struct lcl_parameter *parameter,
                   const size_t answers[QUESTIONS]) {
    const struct lcl_list *declarations = declarations_of(inquiry);
    size_t code = answers[CODE], size = answers[ELEMENT_SIZE];
    const struct lcl_type *type = NULL;
    if (code >= FIRST_BUILTIN && code < FIRST_STRUCT)
        type = &lcl_builtin_types[code - FIRST_BUILTIN];
    if (code >= FIRST_STRUCT && code - FIRST_STRUCT < declarations->count)
        type = &((struct lcl_declaration *)declarations->items[code - FIRST_STRUCT])->record->type;
    parameter->unresolved = false;
    parameter->unit = inquiry->unit;
    parameter->size = size;
    if (size) parameter->repeat *= answers[WHOLE_SIZE] / size;
    if (type && type->size == size) parameter->type = lcl_type_ref(type);
    if (code == SAMPLER) parameter->kind = LCL_SAMPLER_PARAMETER;
    parameter->takes_any = code == VOID;
}

/* One name that has no size, such as void or an incomplete struct, must not spoil the rest. */
static void ask(const struct inquiry *inquiry, struct lcl_parameter *const *asked, size_t count) {
    struct lcl_probe probe;
    bool built = build(inquiry, &probe, asked, count, true) ||
                 (count == 1 && build(inquiry, &probe, asked, 1, false));
    if (!built && count > 1) {
        ask(inquiry, asked, count / 2);
        ask(inquiry, asked + count / 2, count - count / 2);
    }
    for (size_t i = 0; built && i < count; i++) {
        size_t answers[QUESTIONS];
        for (unsigned j = 0; j < QUESTIONS; j++)
            answers[j] = lcl_probe_answer(&probe, (unsigned)i * QUESTIONS + j);
        for (size_t j = 0; j < inquiry->count; j++)
            if (inquiry->parameters[j]->unresolved &&
                same_question(inquiry->parameters[j], asked[i]))
                settle(inquiry, inquiry->parameters[j], answers);
    }
}

/* A struct from `types` needs no probe. */
static void settle_if_declared(const struct inquiry *inquiry, struct lcl_parameter *parameter) {
    const struct lcl_list *declarations = declarations_of(inquiry);
    for (size_t i = 0; i < declarations->count && !parameter->hides_pointer; i++) {
        const struct lcl_declaration *declaration = declarations->items[i];
        size_t size = declaration->record->type.size;
        if (!declaration->is_absent &&
            strcmp(declaration->is_own ? parameter->base : lcl_struct_name(parameter),
                   lcl_declared_name(inquiry->L, declaration)) == 0) {
            settle(inquiry, parameter, (size_t[]){FIRST_STRUCT + i, size, size});
            return;
        }
    }
}

static void inquire(struct inquiry *inquiry, const struct lcl_list *signatures, bool only_named) {
    lua_State *L = inquiry->L;
    const struct lcl_source *source = inquiry->recipe->sources.items[inquiry->unit];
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
            if (at->unresolved) settle_if_declared(inquiry, at);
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
                       const struct lcl_recipe *recipe) {
    struct inquiry inquiry = {L, context, .recipe = recipe};
    lcl_check_own_structs(L, context, recipe);
    /* Units may each give a name a meaning, so those that mention a kernel are asked about it
     * first. */
    for (int only_named = recipe->sources.count > 1; only_named >= 0; only_named--)
        for (inquiry.unit = 0; inquiry.unit < recipe->sources.count; inquiry.unit++)
            inquire(&inquiry, signatures, only_named);
}
