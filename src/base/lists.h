/* Lua tables as lists. Lua's length is any border, so a table may have items beyond it. */
#ifndef LCL_BASE_LISTS_H
#define LCL_BASE_LISTS_H

#include "base/common.h"

/* What is wrong with the table at `index` as a list of `length` items, or NULL. A hole before
 * `length` is left for whoever reads the items.  */
const char *lcl_list_flaw(lua_State *L, int index, lua_Integer length);

/* Whether the table has `length` items, no item 0, and nothing after them. It is the cheap test for
 * the rows of a large table. It needs three slots of the stack. */
bool lcl_list_ends_at(lua_State *L, int index, lua_Integer length);

#endif
