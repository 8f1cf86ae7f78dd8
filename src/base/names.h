/* OpenCL's enumerations and flag sets as Lua strings and tables of booleans. */
#ifndef LCL_BASE_NAMES_H
#define LCL_BASE_NAMES_H

#include "base/common.h"

/* Tables of these end with a NULL name. */
struct lcl_name {
    const char *name;
    cl_ulong value;
};

/* Whether `word` is one of `words`, which have spaces between them. */
bool lcl_has_word(const char *words, const char *word);

/* The first name for `value`, or NULL. */
const char *lcl_name_of(const struct lcl_name *names, cl_ulong value);

/* Pushes the name, or the number itself where a driver has one of its own. */
void lcl_push_name(lua_State *L, const struct lcl_name *names, cl_ulong value);
void lcl_push_flags(lua_State *L, const struct lcl_name *names, cl_ulong flags);

/* The value of the string at `index`; the error lists the valid ones. */
cl_ulong lcl_check_name(lua_State *L, int index, const char *what, const struct lcl_name *names);
cl_ulong lcl_option_name(lua_State *L, int options, const char *key, const struct lcl_name *names,
                         cl_ulong fallback);

#endif
