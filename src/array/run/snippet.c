#include "array/run/snippet.h"

#include "array/run/cache.h"
#include "base/arguments.h"
#include "base/attempt.h"

#include <string.h>

extern const char lcl_pragmas_cl[];

static void destroy(void *self) {
    struct lcl_snippet *snippet = self;
    lcl_unref(snippet->function);
    lcl_unref(snippet->expression);
    lcl_unref(snippet->hiding);
    lcl_unref(snippet->restoring);
    lcl_unref(snippet->preamble);
}

static void add_words(lua_State *L, struct lcl_text *text, const char *const *words) {
    for (; *words; words++) lcl_text_add(L, text, *words, strlen(*words));
}

#define ADD(L, text, ...) add_words(L, text, (const char *const[]){__VA_ARGS__, NULL})

/* The expression is a part of its own, so that errors count its lines. */
static void build_alone(lua_State *L, struct lcl_context *context,
                        const struct lcl_snippet *snippet) {
    const char *ending = lcl_format(L, ")%s;\n}\nkernel void lcl_unused(void) {}", snippet->ending);
    struct lcl_source *source = lcl_source_new(L);
    const struct lcl_preamble *preamble = snippet->preamble;
    const char *opening = lcl_format(L, "%s#define LCL_OWN(name) own_##name\n%s", lcl_pragmas_cl,
                                     preamble ? preamble->opening->data : "");
    lcl_source_add(L, source, opening, strlen(opening), "<names>", false);
    if (preamble)
        lcl_source_add(L, source, preamble->text->data, preamble->text->size, "<preamble>", false);
    opening = lcl_format(L, "%s%s lcl_checked%s", snippet->hiding->data, snippet->result,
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

static struct lcl_snippet *new_snippet(lua_State *L, const char *expression, enum lcl_dtype result,
                                       const char *const *names, const enum lcl_dtype *types,
                                       unsigned count, struct lcl_preamble *preamble) {
    static const struct lcl_class snippet_class = {sizeof(struct lcl_snippet), destroy, NULL};
    struct lcl_snippet *snippet = lcl_new(L, &snippet_class, 0);
    snippet->result = lcl_c_name(result);
    snippet->preamble = lcl_ref(preamble);
    /* C would put a real result in both parts of a complex one, where this refuses it. */
    snippet->ending = result == LCL_BOOL ? " != 0" : lcl_is_complex(result) ? ".xy" : "";
    snippet->expression = lcl_ref(lcl_text_new(L));
    snippet->hiding = lcl_ref(lcl_text_new(L));
    snippet->restoring = lcl_ref(lcl_text_new(L));
    ADD(L, snippet->expression, expression);
    struct lcl_text *function = lcl_text_new(L);
    snippet->function = lcl_ref(function);
    for (unsigned i = 0; i < count; i++) {
        ADD(L, function, i ? ", " : "(", lcl_c_name(types[i]), " ", names[i]);
        ADD(L, snippet->hiding, "#pragma push_macro(\"", names[i], "\")\n#undef ", names[i], "\n");
        ADD(L, snippet->restoring, "#pragma pop_macro(\"", names[i], "\")\n");
    }
    ADD(L, function, ") {\n    return (\n");
    snippet->key[0] = lcl_hash(LCL_HASH_START + result, function->data, function->size);
    snippet->key[1] = lcl_hash(preamble ? preamble->key : LCL_HASH_START, snippet->expression->data,
                               snippet->expression->size);
    return snippet;
}

static bool is_built(lua_State *L, struct lcl_context *context, const struct lcl_snippet *snippet) {
    return lcl_cache_find(L, context, snippet->key, LCL_COUNT(snippet->key));
}

struct trial {
    struct lcl_context *context;
    const struct lcl_snippet *snippet;
};

static void run_trial(lua_State *L, void *data) {
    const struct trial *trial = data;
    build_alone(L, trial->context, trial->snippet);
}

static bool builds(lua_State *L, struct lcl_context *context, const struct lcl_snippet *snippet) {
    if (lcl_attempt(L, run_trial, &(struct trial){context, snippet})) return true;
    if (lcl_caught_code(L) != CL_BUILD_PROGRAM_FAILURE) lua_error(L);
    lua_pop(L, 1);
    return false;
}

struct lcl_snippet *lcl_check_snippet(lua_State *L, int index, struct lcl_context *context,
                                      enum lcl_dtype result, const char *const *names,
                                      enum lcl_dtype *types, const enum lcl_dtype *fallback,
                                      unsigned count, struct lcl_preamble *preamble) {
    const char *expression = check_expression(L, index);
    struct lcl_snippet *snippet = new_snippet(L, expression, result, names, types, count, preamble);
    if (is_built(L, context, snippet)) return snippet;
    if (memcmp(types, fallback, count * sizeof *types) != 0) {
        /* Its key says what it stands in for, so finding it shows that the first has failed. */
        struct lcl_snippet *second =
            new_snippet(L, expression, result, names, fallback, count, preamble);
        second->key[1] ^= snippet->key[0];
        bool known = is_built(L, context, second);
        if (!known && builds(L, context, snippet)) return snippet;
        memcpy(types, fallback, count * sizeof *types);
        if (known) return second;
        snippet = second;
    }
    build_alone(L, context, snippet);
    return snippet;
}

struct lcl_snippet *lcl_check_combiner(lua_State *L, int index, struct lcl_context *context,
                                       enum lcl_dtype type) {
    type = lcl_computing_type(type);
    enum lcl_dtype types[] = {type, type};
    return lcl_check_snippet(L, index, context, type, (const char *[]){"a", "b"}, types, types, 2,
                             NULL);
}
