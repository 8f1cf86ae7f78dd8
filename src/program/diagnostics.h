/* Rewrites a compiler's log so that it points at the user's own files and lines. */
#ifndef LCL_PROGRAM_DIAGNOSTICS_H
#define LCL_PROGRAM_DIAGNOSTICS_H

#include "program/source.h"

/* Each message also gets the line that it is about. `source` may be NULL. */
struct lcl_text *lcl_explain_log(lua_State *L, const struct lcl_source *source, const char *log);

#endif
