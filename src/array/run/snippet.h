/* Makes snippets, which takes the driver's compiler to check them. */
#ifndef LCL_ARRAY_RUN_SNIPPET_H
#define LCL_ARRAY_RUN_SNIPPET_H

#include "array/graph/dtype.h"
#include "array/graph/snippet.h"

/* In preamble.c. */
struct lcl_preamble *lcl_check_preamble(lua_State *L, int index);

/* Reads the expression at `index`. It is built once now, so that a mistake in it is raised here.
 * Builtins such as max want operands of one type, so if it does not build with `types`, those
 * become `fallback`. `preamble` may be NULL. */
struct lcl_snippet *lcl_check_snippet(lua_State *L, int index, struct lcl_context *context,
                                      enum lcl_dtype result, const char *const *names,
                                      enum lcl_dtype *types, const enum lcl_dtype *fallback,
                                      unsigned count, struct lcl_preamble *preamble);

/* The same for a function of `a` and `b`, all of one type, as reductions and scans take. */
struct lcl_snippet *lcl_check_combiner(lua_State *L, int index, struct lcl_context *context,
                                       enum lcl_dtype type);

#endif
