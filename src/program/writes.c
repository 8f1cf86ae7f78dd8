/* Whether a kernel writes through a pointer. Many leave out `const` and only read, so the compiler
 * is asked: the source is built again with that parameter made const. */
#include <string.h>

#include "program/kernel.h"

/* Where `const` goes in the list of parameters that follows the kernel's name at `at`, or NULL. */
static const char *find_star(lua_State *L, const char *at, const char *parameter) {
    at += strspn(at, " \t\n");
    if (*at != '(') return NULL;
    const char *list = lcl_format(L, "%.*s", (int)strcspn(at, ";{"), at);
    for (const char *name = list; (name = lcl_find_word(list, name, parameter)); name++) {
        const char *star = name;
        while (star > list && !strchr("*,/", *star)) star--;
        if (*star == '*') return at + (star - list);
    }
    return NULL;
}

static struct lcl_source *with_const(lua_State *L, const struct lcl_source *source,
                                     const char *kernel, const char *parameter, bool *changed) {
    struct lcl_source *copy = lcl_source_extend(L, source, "", "");
    struct lcl_text *text = lcl_text_new(L);
    lcl_text_printf(L, text, "#pragma clang diagnostic ignored \"-Weverything\"\n");
    const char *all = source->text->data, *copied = all;
    for (const char *at = all; (at = lcl_find_word(all, at, kernel)); at++) {
        const char *before = at, *star = find_star(L, at + strlen(kernel), parameter);
        while (before > all && strchr(" \t\n", before[-1])) before--;
        if (!star || star < copied || before - all < 4 || strncmp(before - 4, "void", 4) != 0)
            continue;
        lcl_text_printf(L, text, "%.*s const ", (int)(star - copied), copied);
        copied = star;
        *changed = true;
    }
    lcl_text_printf(L, text, "%s", copied);
    LCL_SET(copy->text, text);
    return copy;
}

bool lcl_surely_writes(lua_State *L, const struct lcl_kernel *kernel,
                       struct lcl_parameter *parameter) {
    const struct lcl_recipe *own = kernel->program->recipe;
    if (parameter->writes_known || lcl_only_reads(parameter) || !own) return parameter->writes;
    struct lcl_recipe *recipe = lcl_recipe_new(L, own->link_options);
    bool changed = false;
    for (size_t i = 0; i < own->sources.count; i++)
        lcl_list_add(L, &recipe->sources,
                     with_const(L, own->sources.items[i], kernel->signature->name, parameter->name,
                                &changed));
    struct lcl_program *trial = lcl_program_new(L, kernel->program->context, "");
    if (changed && lcl_try_recipe(L, trial, recipe).code != CL_SUCCESS)
        parameter->writes = strstr(trial->log->data, "read-only variable") ||
                            strstr(trial->log->data, "const-qualified");
    parameter->writes_known = true;
    return parameter->writes;
}
