/* Finds the names that a preamble declares, as far as that can be told without compiling it. */
#include "array/run/snippet.h"

#include "base/arguments.h"
#include "base/names.h"

#include <string.h>

enum { LONGEST = 1 << 20 };

struct scanner {
    lua_State *L;
    struct lcl_preamble *preamble;
    const char *at;
    int depth;        /* in brackets of any kind */
    bool initialises; /* after an `=` at depth 0 */
    bool enumerates;  /* after `enum` */
};

static void destroy(void *self) {
    struct lcl_preamble *preamble = self;
    lcl_unref(preamble->opening);
    lcl_unref(preamble->text);
    lcl_unref(preamble->closing);
}

/* Steps over comments, joins of lines and the given blanks. */
static void skip(struct scanner *s, const char *blanks) {
    for (const char *before = NULL; s->at != before;) {
        before = s->at;
        s->at += strspn(s->at, blanks);
        if (*s->at == '\\' && strchr("\r\n", s->at[1]) && s->at[1])
            s->at += 2 + (strncmp(s->at, "\\\r\n", 3) == 0);
        if (strncmp(s->at, "//", 2) == 0) s->at += strcspn(s->at, "\n");
        if (strncmp(s->at, "/*", 2) != 0) continue;
        const char *end = strstr(s->at + 2, "*/");
        s->at = end ? end + 2 : s->at + strlen(s->at);
    }
}

/* Steps over a word, a literal or one other character. Gives the first, or "". */
static const char *next_token(struct scanner *s) {
    const char *start = s->at;
    size_t size = strspn(start, LCL_IDENTIFIER_LETTERS);
    s->at += size ? size : *start != '\0';
    if (*start != '"' && *start != '\'')
        return size ? lcl_format(s->L, "%.*s", (int)size, start) : "";
    while (*s->at && *s->at != *start && *s->at != '\n') s->at += 1 + (*s->at == '\\' && s->at[1]);
    s->at += *s->at == *start;
    return "";
}

static void confine(const struct scanner *s, const char *name, bool is_macro) {
    lcl_text_printf(s->L, s->preamble->opening, "#pragma push_macro(\"%s\")\n", name);
    if (!is_macro)
        lcl_text_printf(s->L, s->preamble->opening, "#ifndef %s\n#define %s LCL_OWN(%s)\n#endif\n",
                        name, name, name);
    lcl_text_printf(s->L, s->preamble->closing, "#pragma pop_macro(\"%s\")\n", name);
}

/* An included file would declare unknown names, and a pragma could change how other steps round. */
static void scan_directive(struct scanner *s) {
    skip(s, " \t\r");
    const char *directive = *s->at == '\n' ? "" : next_token(s);
    skip(s, " \t\r");
    bool names_macro = lcl_has_word("define undef", directive);
    if (names_macro && *s->at != '\n') confine(s, next_token(s), true);
    if (*directive && !names_macro &&
        !lcl_has_word("if ifdef ifndef elif else endif error", directive) &&
        !(strcmp(directive, "pragma") == 0 &&
          (strncmp(s->at, "unroll", 6) == 0 || strncmp(s->at, "OPENCL EXTENSION", 16) == 0)))
        lcl_error(s->L, "preamble: '#%.20s %.*s' cannot be part of one; for that, write a kernel",
                  directive, (int)LCL_MIN(strcspn(s->at, "\r\n"), 40), s->at);
    for (; *s->at && *s->at != '\n'; skip(s, " \t\r")) next_token(s);
}

static void scan_token(struct scanner *s) {
    char first = *s->at;
    const char *word = next_token(s);
    if (first == '#') scan_directive(s);
    s->depth += strchr("([{", first) ? 1 : strchr(")]}", first) ? -1 : 0;
    if (s->depth == 0 && strchr("=,;", first)) s->initialises = first == '=';
    if (s->depth == 0 && strchr("};)", first)) s->enumerates = false;
    s->enumerates |= s->depth == 0 && strcmp(word, "enum") == 0;
    skip(s, " \t\r\n");
    bool is_name = *word && (*word < '0' || *word > '9') && strncmp(word, "__", 2) != 0 && *s->at &&
                   !lcl_has_word("struct union enum _Pragma", word);
    if (is_name && (s->depth == 0 ? !s->initialises && strchr("([{=,;", *s->at)
                                  : s->depth == 1 && s->enumerates && strchr("=,}", *s->at)))
        confine(s, word, false);
}

struct lcl_preamble *lcl_check_preamble(lua_State *L, int index) {
    static const struct lcl_class preamble_class = {sizeof(struct lcl_preamble), destroy, NULL};
    const char *text = lcl_check_text(L, index, "preamble");
    if (strlen(text) > LONGEST)
        lcl_error(L, "preamble: it is longer than the limit of %d bytes", LONGEST);
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0) text += 3;
    struct lcl_preamble *preamble = lcl_new(L, &preamble_class, 0);
    preamble->opening = lcl_ref(lcl_text_new(L));
    preamble->text = lcl_ref(lcl_text_new(L));
    preamble->closing = lcl_ref(lcl_text_new(L));
    lcl_text_printf(L, preamble->text, "%s\n\n", text);
    preamble->key = lcl_hash(LCL_HASH_START, text, strlen(text));
    struct scanner s = {L, preamble, .at = text};
    for (skip(&s, " \t\r\n"); *s.at;) scan_token(&s);
    return preamble;
}
