#include "program/diagnostics.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define DIGITS "0123456789"

/* A stretch of a text that goes on after it. */
struct piece {
    const char *start;
    size_t size;
};

/* Where a part was found in a Lua file. */
struct home {
    bool sought;
    const char *file;
    size_t first_line;
};

struct explainer {
    lua_State *L;
    const struct lcl_source *source;
    struct home *homes;
    struct lcl_text *out;
    int messages_left; /* to look up: a flood of them must not make this quadratic */
};

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static struct piece line_of(const char *text, size_t number) {
    for (; number > 1 && text; number--)
        if ((text = strchr(text, '\n'))) text++;
    return text && number ? (struct piece){text, strcspn(text, "\r\n")} : (struct piece){"", 0};
}

/* With its line endings made "\n", as Lua makes them in a long string. NULL if it is unreadable. */
static const char *read_lines(lua_State *L, const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode)) return NULL;
    const struct lcl_text *file = lcl_text_read(L, path, LCL_MAX_SOURCE);
    if (!file) return NULL;
    char *out = file->data;
    for (const char *in = file->data; *in; in++)
        if (*in != '\r' || in[1] != '\n') *out++ = *in;
    *out = '\0';
    return file->data;
}

/* The line where `literal` starts in `script`, nearest to line `near` if it is there twice. */
static size_t find_literal(const char *script, struct piece literal, size_t near) {
    size_t best = 0, line = 1;
    const char *end = script + strlen(script), *counted = script;
    for (const char *at = script;
         (at = memmem(at, (size_t)(end - at), literal.start, literal.size)); at += literal.size) {
        for (; counted < at; counted++) line += *counted == '\n';
        if (!best || labs((long)(line - near)) < labs((long)(best - near))) best = line;
    }
    return best;
}

static void seek_home(struct explainer *explainer, const struct lcl_part *part, struct home *home) {
    enum { DEEPEST = 10 };
    lua_State *L = explainer->L;
    home->sought = true;
    if (!part->is_literal || part->size < 2) return;
    struct piece literal = {explainer->source->text->data + part->offset, part->size - 1};
    lua_Debug frame;
    for (int level = 1; level < DEEPEST && !home->file && lua_getstack(L, level, &frame); level++) {
        lua_getinfo(L, "Sl", &frame);
        if (*frame.source == '=') continue;
        const char *script = *frame.source == '@' ? read_lines(L, frame.source + 1) : frame.source;
        home->first_line = script ? find_literal(script, literal, (size_t)frame.currentline) : 0;
        if (home->first_line)
            home->file =
                lcl_format(L, "%s", *frame.source == '@' ? frame.source + 1 : frame.short_src);
    }
}

/* Each of these two writes the place as the user knows it, and returns the line that is there. */

static struct piece place_in_source(struct explainer *explainer, size_t line) {
    const struct lcl_source *source = explainer->source;
    size_t i = source->part_count - 1;
    while (i > 0 && source->parts[i].first_line > line) i--;
    const struct lcl_part *part = &source->parts[i];
    struct home *home = &explainer->homes[i];
    if (!home->sought) seek_home(explainer, part, home);
    size_t within = line > part->first_line ? line - part->first_line : 0;
    lcl_text_printf(explainer->L, explainer->out, "%s:%zu", home->file ? home->file : part->label,
                    (home->file ? home->first_line : 1) + within);
    return explainer->messages_left > 0 ? line_of(source->text->data, line) : line_of(NULL, 0);
}

static struct piece place_in_header(struct explainer *explainer, const char *file, size_t line) {
    lua_State *L = explainer->L;
    const struct lcl_list *folders = &explainer->source->folders,
                          *headers = &explainer->source->headers;
    for (size_t i = 0; i < headers->count;
         i++) { /* which drivers may put in a folder of their own */
        const struct lcl_source *header = headers->items[i];
        const char *name = header->parts->label,
                   *end = file + strlen(file) - LCL_MIN(strlen(name), strlen(file));
        if (strcmp(end, name) != 0 || (end > file && end[-1] != '/')) continue;
        lcl_text_printf(L, explainer->out, "%s:%zu", name, line);
        return line_of(explainer->messages_left > 0 ? header->text->data : NULL, line);
    }
    for (size_t i = 0; i < folders->count; i++) {
        const struct lcl_folder *folder = folders->items[i];
        const char *alias = lcl_format(L, "/proc/self/fd/%d/", folder->descriptor);
        if (starts_with(file, alias))
            file = lcl_format(L, "%s/%s", folder->path, file + strlen(alias));
    }
    lcl_text_printf(L, explainer->out, "%s:%zu", file, line);
    return line_of(explainer->messages_left > 0 ? read_lines(L, file) : NULL, line);
}

static bool names_the_source(const char *file) {
    return strcmp(file, LCL_SOURCE_NAME) == 0 || strcmp(file, "<kernel>") == 0 ||
           strcmp(file, "input.cl") == 0 || !file[strspn(file, DIGITS)];
}

/* Rewrites a line of the form [words] file:line:..., and returns the line of source it is about. */
static struct piece explain_line(struct explainer *explainer, const char *text) {
    static const char *const openings[] = {
        "error: ", "warning: ", "note: ", "fatal error: ", "In file included from "};
    lua_State *L = explainer->L;
    const char *file = text;
    for (size_t i = 0; i < LCL_COUNT(openings); i++)
        if (starts_with(text, openings[i])) file += strlen(openings[i]);
    const char *colon = strchr(file, ':');
    size_t digits = colon && colon > file && *file != ' ' ? strspn(colon + 1, DIGITS) : 0;
    if (digits == 0 || colon[1 + digits] != ':' || !explainer->source) {
        lcl_text_printf(L, explainer->out, "%s\n", text);
        return line_of(NULL, 0);
    }
    lcl_text_add(L, explainer->out, text, (size_t)(file - text));
    file = lcl_format(L, "%.*s", (int)(colon - file), file);
    size_t line = strtoul(colon + 1, NULL, 10);
    struct piece about = names_the_source(file) ? place_in_source(explainer, line)
                                                : place_in_header(explainer, file, line);
    lcl_text_printf(L, explainer->out, "%s\n", colon + 1 + digits);
    explainer->messages_left--;
    return about;
}

static struct piece trimmed(struct piece piece) {
    size_t blanks = LCL_MIN(strspn(piece.start, " \t"), piece.size);
    return (struct piece){piece.start + blanks, piece.size - blanks};
}

struct lcl_text *lcl_explain_log(lua_State *L, const struct lcl_source *source, const char *log) {
    enum { MOST_QUOTED = 100, LONGEST_QUOTE = 400 };
    if (source && source->part_count == 0) source = NULL;
    struct explainer explainer = {
        L, source, lcl_scratch(L, source ? source->part_count : 0, sizeof(struct home)),
        lcl_text_new(L), MOST_QUOTED};
    while (*(log += strspn(log, "\r\n"))) {
        size_t size = strcspn(log, "\r\n");
        const char *line = lcl_format(L, "%.*s", (int)size, log);
        log += size;
        if (strstr(line, "is a kernel, so overriding noinline"))
            continue; /* NVIDIA, of every one */
        struct piece about = trimmed(explain_line(&explainer, line));
        /* Some compilers quote the line themselves, perhaps after its number. */
        struct piece next = line_of(log + strspn(log, "\r\n"), 1);
        if (about.size && !memmem(next.start, next.size, about.start, about.size))
            lcl_text_printf(L, explainer.out, "    %.*s\n", (int)LCL_MIN(about.size, LONGEST_QUOTE),
                            about.start);
    }
    if (explainer.out->size) explainer.out->data[--explainer.out->size] = '\0';
    return explainer.out;
}
