#include "program/probe.h"

#include <string.h>
#include <strings.h>

#include "base/arguments.h"

extern const char lcl_probe_cl[];

/* Some drivers keep only 16 bits of each of the three sizes, and none takes 0. */
enum { DIGIT = 1 << 15 };

struct lcl_probe lcl_probe_begin(lua_State *L, struct lcl_context *context,
                                 const struct lcl_recipe *recipe, size_t unit) {
    struct lcl_probe probe = {L, context, recipe, unit, .text = lcl_text_new(L)};
    lcl_text_printf(L, probe.text, "#define LCL_DIGIT %dUL\n%s", DIGIT, lcl_probe_cl);
    return probe;
}

unsigned lcl_probe_ask(struct lcl_probe *probe, const char *expression) {
    lcl_text_printf(probe->L, probe->text,
                    "typedef char lcl_number_%u[1 + (%s)];\nLCL_ANSWER(%u)\n", probe->questions,
                    expression, probe->questions);
    return probe->questions++;
}

const char *lcl_probe_element(struct lcl_probe *probe, const char *expression) {
    const char *name = lcl_format(probe->L, "lcl_type_%u", probe->types++);
    lcl_text_printf(probe->L, probe->text, "LCL_ELEMENT(%s, %s)\n", name, expression);
    return name;
}

/* The source may have made a macro of any word in the questions, even after its kernels. Each gets
 * back the meaning that it had at the start, which for the driver's own macros is needed. */
static struct lcl_source *with_questions(const struct lcl_probe *probe,
                                         const struct lcl_source *source) {
    lua_State *L = probe->L;
    struct lcl_text *before = lcl_text_new(L), *after = lcl_text_new(L);
    lua_newtable(L);
    const char *at = probe->text->data;
    for (size_t size; *(at += strcspn(at, LCL_IDENTIFIER_LETTERS)); at += size) {
        size = strspn(at, LCL_IDENTIFIER_LETTERS);
        if (strchr("0123456789", *at) || strncasecmp(at, "lcl_", strlen("lcl_")) == 0) continue;
        const char *word = lua_pushlstring(L, at, size);
        if (lua_getfield(L, -2, word) == LUA_TNIL) {
            lcl_text_printf(L, before, "#pragma push_macro(\"%s\")\n", word);
            lcl_text_printf(L, after, "#pragma pop_macro(\"%s\")\n", word);
        }
        lua_pop(L, 1);
        lua_pushboolean(L, true);
        lua_rawset(L, -3);
    }
    lua_pop(L, 1);
    lcl_text_add(L, after, probe->text->data, probe->text->size);
    return lcl_source_extend(L, source, before->data, after->data);
}

bool lcl_probe_build(struct lcl_probe *probe) {
    lua_State *L = probe->L;
    struct lcl_recipe *recipe = lcl_recipe_new(L, probe->recipe->link_options);
    for (size_t i = 0; i < probe->recipe->sources.count; i++) {
        struct lcl_source *source = probe->recipe->sources.items[i];
        lcl_list_add(L, &recipe->sources,
                     i == probe->unit ? with_questions(probe, source) : source);
    }
    struct lcl_program *program = lcl_program_new(L, probe->context, "");
    struct lcl_status status = lcl_try_recipe(L, program, recipe);
    probe->built = program;
    if (status.code == CL_BUILD_PROGRAM_FAILURE || status.code == CL_COMPILE_PROGRAM_FAILURE ||
        status.code == CL_LINK_PROGRAM_FAILURE)
        return false;
    lcl_ensure(L, status);
    return true;
}

size_t lcl_probe_answer(const struct lcl_probe *probe, unsigned question) {
    lua_State *L = probe->L;
    size_t digits[3];
    lcl_required_group(
        L, lcl_passing_kernel(L, probe->built->handle, lcl_format(L, "lcl_probe_%u", question)),
        lcl_first_device(probe->context), digits);
    if (!digits[0] || !digits[1] || !digits[2]) return 0;
    return ((digits[2] - 1) * DIGIT + digits[1] - 1) * DIGIT + digits[0] - 1;
}
