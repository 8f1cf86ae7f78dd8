/* What to say about a name that does not exist. A wrong guess misleads, so in doubt there is none.
 */
#ifndef LCL_BASE_HINTS_H
#define LCL_BASE_HINTS_H

#include "base/common.h"

/* What other libraries' names are here. Tables of these end with NULL names. */
struct lcl_hint {
    const char *names; /* with a space between them */
    const char *advice;
};

/* Either may give NULL, and `hints` may be NULL. */
const char *lcl_find_hint(const struct lcl_hint *hints, const char *name);
/* The one key of the table at `index` that `name` is a slip of the fingers for. */
const char *lcl_find_misspelt(lua_State *L, int index, const char *name);

/* Makes the module on top raise for the names in `hints`. Other missing names stay nil. */
void lcl_set_module_hints(lua_State *L, const char *module, const struct lcl_hint *hints);

#endif
