#include "program/layout.h"

#include <string.h>

#include "program/declarations.h"
#include "program/kernel.h"
#include "program/probe.h"

/* The verdict where the source is missing, no longer builds, or lacks the type. */
static const char unknown[] = "the source's own cannot be found";

struct comparison {
    struct lcl_probe probe;
    struct lcl_text *tests;     /* enums; the last is the number of the first that fails, or 0 */
    struct lcl_list *failures;  /* the text for each */
    struct lcl_text *all_there; /* does not compile if the source has more members */
};

static void expect(struct comparison *c, const char *condition, const char *failure) {
    lua_State *L = c->probe.L;
    lcl_text_printf(L, lcl_list_add(L, c->failures, lcl_text_new(L)), "%s", failure);
    lcl_text_printf(L, c->tests,
                    "enum { lcl_failed_%zu = lcl_failed_%zu ? lcl_failed_%zu : (%s) ? 0 : %zu };\n",
                    c->failures->count, c->failures->count - 1, c->failures->count - 1, condition,
                    c->failures->count);
}

/* What has the same bytes and meaning as a built-in type. */
static const char *stands_for(lua_State *L, const char *own, const struct lcl_type *type) {
    const char *also = "0";
    if (type->scalar == LCL_BYTE) return "1";
    if (type == lcl_bool_type())
        also = "LCL_SAME($, uchar) || LCL_SAME($, char)";
    else if (type == lcl_scalar_type(LCL_CHAR))
        also = "LCL_SAME($, bool) || LCL_SAME($, signed char)";
    else if (type == lcl_scalar_type(LCL_UCHAR))
        also = "LCL_SAME($, bool)";
    else if (type == lcl_scalar_type(LCL_INT))
        also = "LCL_IS_ENUM($) || LCL_IS_ATOMIC($, int)";
    else if (type == lcl_scalar_type(LCL_UINT))
        also = "LCL_IS_ATOMIC($, uint)";
    else if (type == lcl_scalar_type(LCL_LONG) || type == lcl_scalar_type(LCL_ULONG))
        also = "LCL_IS_POINTER($)";
    return lcl_format(L, "LCL_SAME(%s, %s) || %s", own, type->name, luaL_gsub(L, also, "$", own));
}

static void compare(struct comparison *c, const char *own, const struct lcl_struct *record,
                    const char *path) {
    lua_State *L = c->probe.L;
    struct lcl_text *values = lcl_text_new(L);
    for (const struct lcl_member *at = record->members; at < record->members + record->member_count;
         at++) {
        const struct lcl_type *type = at->type;
        const char *name = lcl_format(L, "%s%s", path, at->name);
        const char *object = lcl_format(L, "LCL_OBJECT(%s).%s", own, at->name);
        const char *element = lcl_probe_element(&c->probe, object);
        const char *is_not = lcl_format(L, "in the source, '%s' is not %s%s", name, type->name,
                                        at->length ? lcl_format(L, "[%zu]", at->length) : "");
        int top = lua_gettop(L);
        expect(c,
               type->record ? lcl_format(L, "sizeof(%s) == %zu", element, type->size)
                            : stands_for(L, element, type),
               is_not);
        lua_settop(L, top);
        expect(c, lcl_format(L, "sizeof(%s) == %zu", object, type->size * LCL_MAX(at->length, 1)),
               is_not);
        expect(c, lcl_format(L, "__builtin_offsetof(%s, %s) == %zu", own, at->name, at->offset),
               lcl_format(L, "in the source, '%s' is not at offset %zu", name, at->offset));
        if (type->record) compare(c, element, type->record, lcl_format(L, "%s.", name));
        lcl_text_list(L, values, type->record || type->width > 1 ? "{}" : "{0}");
    }
    lcl_text_printf(L, c->all_there, "(void)sizeof((LCL_VALUE(%s)){%s});\n", own, values->data);
}

/* Each member is compared wherever it stands, so nesting multiplies them. */
static size_t count_members(const struct lcl_struct *record, size_t most) {
    size_t count = record->member_count;
    for (size_t i = 0; i < record->member_count && count <= most; i++)
        if (record->members[i].type->record)
            count += count_members(record->members[i].type->record, most - count);
    return count;
}

static const char *first_error(lua_State *L, const struct lcl_program *program) {
    const char *log = program->log->data, *at = strstr(log, "error");
    if (!at) return "the compiler refuses to compare them";
    const char *line = lcl_format(L, "%.*s", (int)strcspn(at, "\r\n"), at),
               *last = strrchr(line, ':');
    const char *missing = strstr(line, "missing field '");
    if (!missing) return last ? last + 1 + strspn(last + 1, " ") : line;
    missing = strchr(missing, '\'') + 1;
    return lcl_format(L, "the source's has one more member, '%.*s'", (int)strcspn(missing, "'"),
                      missing);
}

/* Why `record` differs from the type that a unit calls `name`; NULL if it does not. A missing
 * member shows only as a failed build, so after one, less is asked to find the reason. */
static const char *difference(lua_State *L, struct lcl_context *context,
                              const struct lcl_recipe *recipe, size_t unit, const char *name,
                              const struct lcl_struct *record) {
    enum { MOST_MEMBERS = 1 << 14 };
    if (count_members(record, MOST_MEMBERS) > MOST_MEMBERS)
        lcl_error(L, "struct %s has too many members to compare with the source's: the limit is %d",
                  record->type.name, MOST_MEMBERS);
    const char *refusal = NULL;
    for (int depth = 2; depth >= 0; depth--) {
        struct comparison c = {lcl_probe_begin(L, context, recipe, unit), lcl_text_new(L),
                               lcl_scratch_list(L), lcl_text_new(L)};
        const char *own = lcl_probe_element(&c.probe, lcl_format(L, "LCL_OBJECT(%s)", name));
        if (depth > 0) compare(&c, own, record, "");
        expect(&c, lcl_format(L, "sizeof(%s) == %zu", own, record->type.size),
               lcl_format(L, "the source's does not have %zu bytes", record->type.size));
        lcl_text_printf(L, c.probe.text, "enum { lcl_failed_0 };\n%s", c.tests->data);
        lcl_probe_ask(&c.probe, lcl_format(L, "lcl_failed_%zu", c.failures->count));
        if (depth > 1)
            lcl_text_printf(L, c.probe.text,
                            "#pragma clang diagnostic error \"-Wmissing-field-initializers\"\n"
                            "void lcl_all_there(void) {\n%s}\n",
                            c.all_there->data);
        if (!lcl_probe_build(&c.probe)) {
            refusal = first_error(L, c.probe.built);
            continue;
        }
        size_t failed = lcl_probe_answer(&c.probe, 0);
        if (depth == 0 || failed == 0 || failed > c.failures->count) return refusal;
        return ((struct lcl_text *)c.failures->items[failed - 1])->data;
    }
    return unknown;
}

void lcl_check_own_structs(lua_State *L, struct lcl_context *context,
                           const struct lcl_recipe *recipe) {
    for (size_t unit = 0; unit < recipe->sources.count; unit++) {
        const struct lcl_list *all =
            &((struct lcl_source *)recipe->sources.items[unit])->declarations;
        for (size_t i = 0; i < all->count; i++) {
            struct lcl_declaration *declaration = all->items[i];
            const char *reason = declaration->is_own ? unknown : NULL;
            for (int tries = 0; reason == unknown && tries < 2; tries++) {
                declaration->needs_keyword ^= tries;
                reason = difference(L, context, recipe, unit, lcl_declared_name(L, declaration),
                                    declaration->record);
            }
            if (reason == unknown) /* it was only in a comment, say, and nothing uses it */
                declaration->is_absent = true;
            else if (reason)
                lcl_error(L, "types: struct %s differs from the source's own: %s",
                          declaration->record->type.name, reason);
        }
    }
}

/* Every parameter of that type has it from now on. */
static void keep(lua_State *L, const struct lcl_program *program, const struct lcl_parameter *model,
                 const struct lcl_struct *record) {
    record = lcl_struct_remember(L, record);
    for (size_t i = 0; i < program->kernel_count; i++) {
        struct lcl_signature *signature = program->kernels[i]->signature;
        for (struct lcl_parameter *at = signature->parameters;
             signature->known && at < signature->parameters + signature->arity; at++) {
            if (at->unit != model->unit || at->size != model->size ||
                strcmp(at->base, model->base) != 0)
                continue;
            at->also_fits = record->fingerprint;
            if (!at->type) at->type = lcl_type_ref(&record->type);
        }
    }
}

static const char *judge(lua_State *L, const struct lcl_program *program,
                         const struct lcl_parameter *parameter, const struct lcl_struct *record) {
    /* A typedef of an array hides the name of its elements. */
    if (parameter->repeat == 1 && strcmp(record->type.name, lcl_struct_name(parameter)) != 0)
        return "it has another name";
    if (record->type.size != parameter->size)
        return lcl_format(L, "it has %zu bytes, and the source's has %zu", record->type.size,
                          parameter->size);
    if (!program->recipe) return unknown;
    return difference(L, program->context, program->recipe, parameter->unit,
                      lcl_pointee_name(L, parameter), record);
}

const char *lcl_struct_misfit(lua_State *L, struct lcl_program *program,
                              struct lcl_parameter *parameter, struct lcl_struct *record) {
    if (parameter->type && (lcl_same_type(parameter->type, &record->type) ||
                            parameter->also_fits == record->fingerprint))
        return NULL;
    const char *reason = judge(L, program, parameter, record);
    if (reason == unknown)
        reason =
            parameter->type ? "its members differ from those of the one that the kernel has" : NULL;
    if (!reason) keep(L, program, parameter, record);
    return reason;
}

const char *lcl_adopt_struct(lua_State *L, struct lcl_program *program,
                             struct lcl_parameter *parameter) {
    const char *name = lcl_struct_name(parameter), *first_reason = NULL;
    const struct lcl_list *candidates = lcl_structs_named(L, name);
    const struct lcl_struct *chosen = NULL;
    for (size_t i = 0; i < candidates->count; i++) {
        const char *reason = judge(L, program, parameter, candidates->items[i]);
        if (reason == unknown && chosen)
            return lcl_format(L,
                              "several cl.structs named %s have %zu bytes, and this program has no "
                              "source to tell which is its own",
                              name, parameter->size);
        if (!reason || reason == unknown) chosen = candidates->items[i];
        if (!reason) break;
        if (!first_reason) first_reason = reason;
    }
    if (chosen) {
        keep(L, program, parameter, chosen);
        return NULL;
    }
    return first_reason ? lcl_format(L, "the cl.struct named %s differs from the source's own: %s",
                                     name, first_reason)
                        : lcl_format(L, "a table needs a cl.struct named %s", name);
}
