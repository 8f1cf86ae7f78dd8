#include "base/hints.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/names.h"

const char *lcl_find_hint(const struct lcl_hint *hints, const char *name) {
    for (; hints && hints->names; hints++)
        if (lcl_has_word(hints->names, name)) return hints->advice;
    return NULL;
}

/* One letter is added, dropped or changed, or two are swapped. Short names are all that close to
 * each other, so those may differ only in order and case. */
static bool is_slip(const char *typed, const char *name) {
    enum { SHORT = 4 };
    size_t typed_size = strlen(typed), size = strlen(name);
    for (; *typed && tolower((unsigned char)*typed) == *name; name++) typed++;
    if (!*typed && !*name) return true;
    if (*typed && *name && typed[0] == name[1] && typed[1] == name[0] && size > 2 &&
        strcasecmp(typed + 2, name + 2) == 0)
        return true;
    if (LCL_MAX(typed_size, size) <= SHORT) return false;
    return (*typed && strcasecmp(typed + 1, name) == 0) ||
           (*name && strcasecmp(typed, name + 1) == 0) ||
           (*typed && *name && size > SHORT + 1 && strcasecmp(typed + 1, name + 1) == 0);
}

const char *lcl_find_misspelt(lua_State *L, int index, const char *name) {
    const char *found = NULL;
    unsigned count = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1))
        if (is_slip(name, lua_tostring(L, -2)) && ++count) found = lua_tostring(L, -2);
    return count == 1 ? found : NULL;
}

/* The upvalues are the module's name and its hints. */
static int index_module(lua_State *L) {
    if (lua_type(L, 2) != LUA_TSTRING) return 0;
    const char *name = lua_tostring(L, 2);
    const char *advice = lcl_find_hint(lua_touserdata(L, lua_upvalueindex(2)), name);
    if (!advice) return 0;
    return luaL_error(L, "%s has no field '%s'; %s", lua_tostring(L, lua_upvalueindex(1)), name,
                      advice);
}

void lcl_set_module_hints(lua_State *L, const char *module, const struct lcl_hint *hints) {
    lua_createtable(L, 0, 1);
    lua_pushstring(L, module);
    lua_pushlightuserdata(L, (void *)hints);
    lua_pushcclosure(L, index_module, 2);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
}
