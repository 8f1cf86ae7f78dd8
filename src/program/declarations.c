#include "program/declarations.h"

#include <string.h>

#include "base/arguments.h"
#include "base/wrapper.h"

#define BLANKS " \t\n"

static void destroy(void *self) {
    lcl_unref(((struct lcl_declaration *)self)->record);
}

void lcl_declare_types(lua_State *L, int index, struct lcl_source *source) {
    static const struct lcl_class class = {sizeof(struct lcl_declaration), destroy, NULL};
    size_t count;
    struct lcl_struct **given = lcl_check_objects(L, index, &lcl_struct_class, "types", &count);
    struct lcl_list *records = lcl_scratch_list(L);
    lcl_struct_gather(L, given, count, records);
    struct lcl_text *text = lcl_text_new(L);
    for (size_t i = 0; i < records->count; i++) {
        struct lcl_declaration *declaration =
            lcl_list_add(L, &source->declarations, lcl_new(L, &class, 0));
        declaration->record = lcl_ref(records->items[i]);
        declaration->switch_at = source->text->size + text->size + strlen("#if ");
        lcl_text_printf(L, text, "#if 1\n");
        lcl_struct_declare(L, declaration->record, text);
        lcl_text_printf(L, text, "#endif\n");
    }
    lcl_source_add(L, source, text->data, text->size, "<types>", false);
}

static void set_own(struct lcl_source *source, struct lcl_declaration *declaration, bool is_own) {
    declaration->is_own = is_own;
    source->text->data[declaration->switch_at] = is_own ? '0' : '1';
}

/* Looks for `struct S {` and `} S;`. */
static void guess_from(const char *text, struct lcl_source *source,
                       struct lcl_declaration *declaration) {
    const char *name = declaration->record->type.name;
    for (const char *at = text; (at = lcl_find_word(text, at, name)); at++) {
        const char *before = at, *after = at + strlen(name) + strspn(at + strlen(name), BLANKS);
        while (before > text && strchr(BLANKS, before[-1])) before--;
        bool is_typedef = before > text && before[-1] == '}' && *after == ';';
        if (!is_typedef && *after != '{') continue;
        declaration->needs_keyword = !is_typedef;
        set_own(source, declaration, true);
        if (is_typedef) return;
    }
}

void lcl_guess_declarations(struct lcl_source *source) {
    for (size_t i = 0; i < source->declarations.count; i++) {
        /* The first part is the declarations themselves. */
        guess_from(source->text->data + source->parts->offset + source->parts->size, source,
                   source->declarations.items[i]);
        for (size_t j = 0; j < source->headers.count; j++)
            guess_from(((struct lcl_source *)source->headers.items[j])->text->data, source,
                       source->declarations.items[i]);
    }
}

static bool complains(lua_State *L, const char *log, const char *complaint, const char *name) {
    for (const char *at = log; (at = strstr(at, complaint)); at++) {
        const char *line = lcl_format(L, "%.*s", (int)strcspn(at, "\n"), at);
        if (lcl_find_word(line, line, name)) return true;
    }
    return false;
}

bool lcl_correct_declarations(lua_State *L, struct lcl_source *source, const char *log) {
    bool changed = false;
    for (size_t i = 0; i < source->declarations.count; i++) {
        struct lcl_declaration *declaration = source->declarations.items[i];
        const char *name = declaration->record->type.name;
        bool wrong = declaration->is_own ? complains(L, log, "unknown type name", name) ||
                                               complains(L, log, "undeclared identifier", name) ||
                                               complains(L, log, "incomplete", name)
                                         : complains(L, log, "redefinition", name);
        if (!wrong || declaration->corrected) continue;
        set_own(source, declaration, !declaration->is_own);
        changed = declaration->corrected = true;
    }
    return changed;
}

const char *lcl_declared_name(lua_State *L, const struct lcl_declaration *declaration) {
    return lcl_format(L, "%s%s", declaration->is_own && declaration->needs_keyword ? "struct " : "",
                      declaration->record->type.name);
}
