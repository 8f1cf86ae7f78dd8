#include "array/snippet.h"

#include "array/cache.h"
#include "base/arguments.h"

#include <string.h>

extern const char lcl_pragmas_cl[];

static void destroy(void *self) {
    struct lcl_snippet *snippet = self;
    lcl_unref(snippet->function);
    lcl_unref(snippet->expression);
}

static void add(lua_State *L, struct lcl_text *text, const char *string) {
    lcl_text_add(L, text, string, strlen(string));
}

void lcl_snippet_define(lua_State *L, struct lcl_text *out, const struct lcl_snippet *snippet,
                        const char *name) {
    lcl_text_printf(L, out, "%s %s%s%s\n)%s;\n}\n", snippet->result, name, snippet->function->data,
                    snippet->expression->data, snippet->gives_bool ? " != 0" : "");
}

/* The expression is a part of its own, so that errors count its lines. */
static void build_alone(lua_State *L, struct lcl_context *context,
                        const struct lcl_snippet *snippet) {
    static const char ending[] = ");\n}\nkernel void lcl_unused(void) {}";
    struct lcl_source *source = lcl_source_new(L);
    const char *opening = lcl_format(L, "%s%s lcl_checked%s", lcl_pragmas_cl, snippet->result,
                                     snippet->function->data);
    lcl_source_add(L, source, opening, strlen(opening), "<parameters>", false);
    lcl_source_add(L, source, snippet->expression->data, snippet->expression->size, "<expression>",
                   false);
    lcl_source_add(L, source, ending, strlen(ending), "<end of expression>", false);
    lcl_cache_build(L, context, snippet->key, LCL_COUNT(snippet->key), source,
                    snippet->expression->data);
}

/* It shares a source with generated code, on which it must have no other effect. */
static const char *check_expression(lua_State *L, int index) {
    enum { LONGEST = 1 << 16 };
    const char *text = lcl_check_text(L, index, "expression");
    if (strlen(text) > LONGEST)
        lcl_error(L, "expression: it is longer than the limit of %d bytes", LONGEST);
    const char *stray = text + strcspn(text, "#;{}");
    if (*stray)
        lcl_error(L, "expression: '%c' cannot be part of one; for statements, write a kernel",
                  *stray);
    if (!text[strspn(text, " \t\r\n")]) lcl_error(L, "expression: it is empty");
    return text;
}

struct lcl_snippet *lcl_check_snippet(lua_State *L, int index, struct lcl_context *context,
                                      enum lcl_scalar result, const char *const *names,
                                      const enum lcl_scalar *types, unsigned count) {
    static const struct lcl_class snippet_class = {sizeof(struct lcl_snippet), destroy, NULL};
    struct lcl_snippet *snippet = lcl_new(L, &snippet_class, 0);
    snippet->result = lcl_c_name(result);
    snippet->gives_bool = result == LCL_BOOL;
    snippet->expression = lcl_ref(lcl_text_new(L));
    add(L, snippet->expression, check_expression(L, index));
    struct lcl_text *function = snippet->function = lcl_ref(lcl_text_new(L));
    for (unsigned i = 0; i < count; i++) {
        const char *const words[] = {i ? ", " : "(", lcl_c_name(types[i]), " ", names[i]};
        for (size_t j = 0; j < LCL_COUNT(words); j++) add(L, function, words[j]);
    }
    add(L, function, ") {\n    return (\n");
    snippet->key[0] = lcl_hash(LCL_HASH_START + result, function->data, function->size);
    snippet->key[1] =
        lcl_hash(LCL_HASH_START, snippet->expression->data, snippet->expression->size);
    if (!lcl_cache_find(L, context, snippet->key, LCL_COUNT(snippet->key)))
        build_alone(L, context, snippet);
    return snippet;
}

struct lcl_snippet *lcl_check_combiner(lua_State *L, int index, struct lcl_context *context,
                                       enum lcl_scalar type) {
    return lcl_check_snippet(L, index, context, type, (const char *[]){"a", "b"},
                             (enum lcl_scalar[]){type, type}, 2);
}
