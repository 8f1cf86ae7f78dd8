/* What goes to the compiler: one text put together from parts, and its options. */
#ifndef LCL_PROGRAM_SOURCE_H
#define LCL_PROGRAM_SOURCE_H

#include "base/scratch.h"

#define LCL_MAX_SOURCE (256 * LCL_MIB)
enum { LCL_MAX_PARTS = 4096 };     /* sources, defines, folders or options in one call */
#define LCL_SOURCE_NAME "<source>" /* what compilers that honour #line call the text */

struct lcl_part {
    char *label;     /* a file's path, or a name */
    bool is_literal; /* given as a string, so it may stand in the caller's Lua file */
    size_t first_line, offset, size;
};

/* An include folder that the compiler knows by another path. */
struct lcl_folder {
    struct lcl_object object;
    int descriptor;
    char path[];
};

struct lcl_source {
    struct lcl_object object;
    struct lcl_text *text, *options;
    struct lcl_part *parts;
    size_t part_count, lines;
    struct lcl_list folders;
    struct lcl_list declarations; /* see declarations.h */
    struct lcl_list headers;      /* sources of one part, whose label is the name */
};

/* The second lacks the line that names the text. */
struct lcl_source *lcl_source_new(lua_State *L);
struct lcl_source *lcl_source_empty(lua_State *L);
void lcl_source_add(lua_State *L, struct lcl_source *source, const char *text, size_t size,
                    const char *label, bool is_literal);

/* The same source, for the compiler only, with more text around it. */
struct lcl_source *lcl_source_extend(lua_State *L, const struct lcl_source *source,
                                     const char *before, const char *after);

void lcl_source_add_header(lua_State *L, struct lcl_source *source, const char *name,
                           const char *text, size_t size);

/* The next place from `at` where `word` stands whole in `text`, or NULL. */
const char *lcl_find_word(const char *text, const char *at, const char *word);

void lcl_source_include(lua_State *L, struct lcl_source *source, const char *folder);

#define LCL_ARGUMENT_INFO "-cl-kernel-arg-info" /* which such a source's options start with */
#define LCL_SOURCE_KEYS "options", "defines", "includes", "types", "headers", "name", "context"

/* A new source with the options `options`, `defines`, `includes`, `headers` and `types` applied. */
struct lcl_source *lcl_source_from_options(lua_State *L, int options);

/* Appends the option `options`, a string or a list of them, to `text`. */
void lcl_add_compiler_options(lua_State *L, int options, struct lcl_text *text);

#endif
