/* An expression in the user's own OpenCL C, as a function of named scalars. */
#ifndef LCL_ARRAY_SNIPPET_H
#define LCL_ARRAY_SNIPPET_H

#include "array/dtype.h"
#include "base/scratch.h"

struct lcl_snippet {
    struct lcl_object object;
    uint64_t key[2];           /* a digest of the rest */
    const char *result;        /* the name of its type */
    struct lcl_text *function; /* from the parameter list on */
    struct lcl_text *expression;
    struct lcl_text *hiding, *restoring; /* the macros that have the names of its parameters */
    bool gives_bool;
};

/* Reads the expression at `index`. It is built once now, so that a mistake in it is raised here.
 * Builtins such as max want operands of one type, so if it does not build with `types`, those
 * become `fallback`. */
struct lcl_snippet *lcl_check_snippet(lua_State *L, int index, struct lcl_context *context,
                                      enum lcl_scalar result, const char *const *names,
                                      enum lcl_scalar *types, const enum lcl_scalar *fallback,
                                      unsigned count);

/* The same for a function of `a` and `b`, all of one type, as reductions and scans take. */
struct lcl_snippet *lcl_check_combiner(lua_State *L, int index, struct lcl_context *context,
                                       enum lcl_scalar type);

void lcl_snippet_define(lua_State *L, struct lcl_text *out, const struct lcl_snippet *snippet,
                        const char *name);

#endif
