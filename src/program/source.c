#include "program/source.h"

#include "base/arguments.h"
#include "base/wrapper.h"
#include "program/declarations.h"
#include "types/struct.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BLANKS " \t\r\n"

static void destroy(void *self) {
    struct lcl_source *source = self;
    for (size_t i = 0; i < source->part_count; i++) free(source->parts[i].label);
    free(source->parts);
    lcl_unref(source->text);
    lcl_unref(source->options);
    lcl_list_clear(&source->folders);
    lcl_list_clear(&source->declarations);
    lcl_list_clear(&source->headers);
}

struct lcl_source *lcl_source_empty(lua_State *L) {
    static const struct lcl_class source_class = {sizeof(struct lcl_source), destroy, NULL};
    struct lcl_source *source = lcl_new(L, &source_class, 0);
    source->text = lcl_ref(lcl_text_new(L));
    source->options = lcl_ref(lcl_text_new(L));
    return source;
}

struct lcl_source *lcl_source_new(lua_State *L) {
    struct lcl_source *source = lcl_source_empty(L);
    /* This names the text and keeps its numbering, so compilers that ignore it agree. */
    lcl_text_printf(L, source->text, "#line 2 \"" LCL_SOURCE_NAME "\"\n");
    source->lines = 1;
    return source;
}

struct lcl_source *lcl_source_extend(lua_State *L, const struct lcl_source *source,
                                     const char *before, const char *after) {
    struct lcl_source *longer = lcl_source_empty(L);
    lcl_text_printf(L, longer->text, "%s%s\n%s", before, source->text->data, after);
    LCL_SET(longer->options, source->options);
    lcl_list_extend(L, &longer->folders, &source->folders);
    lcl_list_extend(L, &longer->declarations, &source->declarations);
    lcl_list_extend(L, &longer->headers, &source->headers);
    return longer;
}

/* Appends with every line ending made "\n", and one at the end. */
static void add_lines(lua_State *L, struct lcl_source *source, const char *text, size_t size) {
    for (const char *end = text + size; text < end; source->lines++) {
        size_t length = strcspn(text, "\r\n");
        lcl_text_add(L, source->text, text, length);
        lcl_text_add(L, source->text, "\n", 1);
        text += length + (text[length] == '\r' && text[length + 1] == '\n' ? 2 : 1);
    }
}

void lcl_source_add(lua_State *L, struct lcl_source *source, const char *text, size_t size,
                    const char *label, bool is_literal) {
    static const char mark[] = "\xEF\xBB\xBF";
    if (size > LCL_MAX_SOURCE - source->text->size)
        lcl_error(L, "%s is too long: the limit is %zu bytes", label, LCL_MAX_SOURCE);
    if (strlen(text) != size)
        lcl_error(L, "%s is not UTF-8 text: byte %zu is a zero byte (was it saved as UTF-16?)",
                  label, strlen(text) + 1);
    size_t skipped = strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    source->parts = lcl_resize(L, source->parts, source->part_count + 1, sizeof *source->parts);
    struct lcl_part *part = &source->parts[source->part_count];
    *part = (struct lcl_part){lcl_copy_string(L, label), is_literal, source->lines + 1,
                              source->text->size, 0};
    source->part_count++;
    add_lines(L, source, text + skipped, size - skipped);
    part->size = source->text->size - part->offset;
}

const char *lcl_find_word(const char *text, const char *at, const char *word) {
    for (size_t size = strlen(word); (at = strstr(at, word)); at += size)
        if ((at == text || !strchr(LCL_IDENTIFIER_LETTERS, at[-1])) &&
            !strspn(at + size, LCL_IDENTIFIER_LETTERS))
            return at;
    return NULL;
}

static void close_folder(void *self) {
    const struct lcl_folder *folder = self;
    if (folder->descriptor >= 0) close(folder->descriptor);
}

void lcl_source_include(lua_State *L, struct lcl_source *source, const char *folder) {
    static const struct lcl_class folder_class = {sizeof(struct lcl_folder), close_folder, NULL};
    char path[PATH_MAX];
    if (!realpath(folder, path))
        lcl_error(L, "cannot open the include folder '%s': %s", folder, strerror(errno));
    if (!path[strspn(path,
                     "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+-")]) {
        lcl_text_printf(L, source->options, " -I %s", path);
        return;
    }
    /* No way of quoting a path in the options works on every driver, so it goes by descriptor. */
    struct lcl_folder *opened = lcl_new(L, &folder_class, strlen(path) + 1);
    memcpy(opened->path, path, strlen(path) + 1);
    opened->descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (opened->descriptor < 0)
        lcl_error(L, "cannot open the include folder '%s': %s", folder, strerror(errno));
    lcl_list_add(L, &source->folders, opened);
    lcl_text_printf(L, source->options, " -I /proc/self/fd/%d", opened->descriptor);
}

/* Calls `take` for an option that is a string, or for each string of one that is a list. */
static void each_string(lua_State *L, int options, const char *key,
                        void (*take)(lua_State *L, void *target, const char *string),
                        void *target) {
    if (!lcl_option(L, options, key)) return;
    size_t count = lua_istable(L, -1) ? lcl_check_list(L, -1, key, LCL_MAX_PARTS) : 0;
    if (!lua_istable(L, -1)) take(L, target, lcl_check_text(L, -1, key));
    for (size_t i = 1; i <= count; i++, lua_pop(L, 1)) {
        lua_geti(L, -1, (lua_Integer)i);
        take(L, target, lcl_check_text(L, -1, key));
    }
    lua_pop(L, 1);
}

static void take_folder(lua_State *L, void *source, const char *folder) {
    lcl_source_include(L, source, folder);
}

static void take_options(lua_State *L, void *text, const char *options) {
    lcl_text_printf(L, text, " %s", options);
}

void lcl_add_compiler_options(lua_State *L, int options, struct lcl_text *text) {
    enum { LONGEST = 1 << 16 };
    size_t start = text->size;
    each_string(L, options, "options", take_options, text);
    if (text->size - start > LONGEST)
        lcl_error(L, "options: they are longer than the limit of %d bytes", LONGEST);
    for (char *at = text->data + start; *(at += strcspn(at, BLANKS));) *at++ = ' ';
    for (const char *word = text->data + start; *(word += strspn(word, " "));) {
        size_t size = strcspn(word, " ");
        const char *next = word + size + strspn(word + size, " ");
        if (size == 2 && word[0] == '-' && strchr("DI", word[1]) && (!*next || *next == '-'))
            lcl_error(L, "options: '%.2s' needs a value after it", word);
        word = next;
    }
}

static const char *float_literal(lua_State *L, lua_Number value) {
    if (isnan(value)) return "NAN";
    if (isinf(value)) return value < 0 ? "(-INFINITY)" : "INFINITY";
    /* A double that a float holds exactly is written as one, so it costs no double arithmetic. */
    char *digits = lcl_format(L, "%.17e", value);
    digits[strcspn(digits, "0123456789") + 1] = '.'; /* whatever the locale */
    return lcl_format(L, "(%s%s)", digits, (float)value == value ? "f" : "");
}

static const char *define_value(lua_State *L, const char *name) {
    const char *what = lcl_format(L, "defines.%s", name);
    if (lua_isboolean(L, -1)) return "1";
    if (lua_isinteger(L, -1) && lua_tointeger(L, -1) == LUA_MININTEGER)
        return "(-9223372036854775807 - 1)";
    if (lua_isinteger(L, -1))
        return lcl_format(L, lua_tointeger(L, -1) < 0 ? "(%lld)" : "%lld", lua_tointeger(L, -1));
    if (lua_type(L, -1) == LUA_TNUMBER) return float_literal(L, lua_tonumber(L, -1));
    if (lua_type(L, -1) != LUA_TSTRING)
        lcl_expected(L, -1, what, "a string, a number or a boolean");
    const char *value = lcl_check_text(L, -1, what);
    size_t size = strlen(value);
    while (size && strchr(BLANKS, value[size - 1])) size--;
    const char *comment = strstr(value, "/*");
    if (strcspn(value, "\r\n") < size || (size && value[size - 1] == '\\') ||
        (comment && !strstr(comment + 2, "*/")))
        lcl_error(L, "%s: the value must be one line, with no open comment or final backslash",
                  what);
    return lcl_format(L, "%.*s", (int)size, value);
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* They go into the text, where no quoting is needed, and sorted, so the driver's cache finds them.
 */
static void add_defines(lua_State *L, struct lcl_source *source) {
    if (!lua_istable(L, -1)) lcl_expected(L, -1, "defines", "a table from names to values");
    const char **lines = lcl_scratch(L, LCL_MAX_PARTS, sizeof *lines);
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        const char *name = lcl_check_identifier(L, -2, "a name in defines");
        if (count == LCL_MAX_PARTS)
            lcl_error(L, "defines: there are more than the limit of %d", LCL_MAX_PARTS);
        if (lua_toboolean(L, -1))
            lines[count++] = lcl_format(L, "#define %s %s\n", name, define_value(L, name));
    }
    qsort(lines, count, sizeof *lines, by_text);
    struct lcl_text *text = lcl_text_new(L);
    for (size_t i = 0; i < count; i++) lcl_text_add(L, text, lines[i], strlen(lines[i]));
    lcl_source_add(L, source, text->data, text->size, "<defines>", false);
}

/* Some drivers make files of these names, so they must stay inside a folder. */
void lcl_source_add_header(lua_State *L, struct lcl_source *source, const char *name,
                           const char *text, size_t size) {
    enum { LONGEST = 255 };
    size_t length = strlen(name);
    if (length == 0 || length > LONGEST || *name == '/' || name[length - 1] == '/' ||
        strstr(name, "..") || strpbrk(name, "\"\\\r\n"))
        lcl_error(
            L, "headers: '%.60s' is not a relative file name, without '..', quotes or backslashes",
            name);
    lcl_source_add(L, lcl_list_add(L, &source->headers, lcl_source_empty(L)), text, size, name,
                   false);
}

static int by_label(const void *a, const void *b) {
    return strcmp((*(struct lcl_source *const *)a)->parts->label,
                  (*(struct lcl_source *const *)b)->parts->label);
}

static void add_headers(lua_State *L, struct lcl_source *source) {
    if (!lua_istable(L, -1)) lcl_expected(L, -1, "headers", "a table from names to texts");
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        const char *name = lcl_check_text(L, -2, "a name in headers");
        if (lua_type(L, -1) != LUA_TSTRING)
            lcl_expected(L, -1, lcl_format(L, "header '%.60s'", name), "a string");
        if (source->headers.count == LCL_MAX_PARTS)
            lcl_error(L, "headers: there are more than the limit of %d", LCL_MAX_PARTS);
        lcl_source_add_header(L, source, name, lua_tostring(L, -1), lua_rawlen(L, -1));
    }
    if (source->headers.count)
        qsort(source->headers.items, source->headers.count, sizeof(void *), by_label);
}

struct lcl_source *lcl_source_from_options(lua_State *L, int options) {
    int top = lua_gettop(L);
    struct lcl_source *source = lcl_source_new(L);
    lcl_text_printf(L, source->options, LCL_ARGUMENT_INFO);
    lcl_add_compiler_options(L, options, source->options);
    each_string(L, options, "includes", take_folder, source);
    if (lcl_option(L, options, "headers")) add_headers(L, source);
    if (lcl_option(L, options, "types")) lcl_declare_types(L, lua_gettop(L), source);
    if (lcl_option(L, options, "defines")) add_defines(L, source);
    lua_settop(L, top);
    return source;
}
