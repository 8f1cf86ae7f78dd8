#include "base/names.h"

#include "base/arguments.h"
#include "base/error.h"
#include "base/scratch.h"

#include <string.h>

bool lcl_has_word(const char *words, const char *word) {
    for (size_t size; (size = strcspn(words += strspn(words, " "), " ")); words += size)
        if (size == strlen(word) && memcmp(words, word, size) == 0) return true;
    return false;
}

const char *lcl_name_of(const struct lcl_name *names, cl_ulong value) {
    while (names->name && names->value != value) names++;
    return names->name;
}

void lcl_push_name(lua_State *L, const struct lcl_name *names, cl_ulong value) {
    const char *name = lcl_name_of(names, value);
    if (name)
        lua_pushstring(L, name);
    else
        lua_pushinteger(L, (lua_Integer)value);
}

void lcl_push_flags(lua_State *L, const struct lcl_name *names, cl_ulong flags) {
    lua_newtable(L);
    for (; names->name; names++) {
        lua_pushboolean(L, (flags & names->value) != 0);
        lua_setfield(L, -2, names->name);
    }
}

cl_ulong lcl_check_name(lua_State *L, int index, const char *what, const struct lcl_name *names) {
    const char *word = lua_type(L, index) == LUA_TSTRING ? lua_tostring(L, index) : "";
    for (const struct lcl_name *row = names; row->name; row++)
        if (*word == *row->name && lcl_is_word(L, index, row->name)) return row->value;
    struct lcl_text *valid = lcl_text_new(L);
    for (; names->name; names++) lcl_text_list(L, valid, lcl_format(L, "\"%s\"", names->name));
    lcl_error(L, "%s: got %s; use one of %s", what, lcl_show(L, index), valid->data);
}

cl_ulong lcl_option_name(lua_State *L, int options, const char *key, const struct lcl_name *names,
                         cl_ulong fallback) {
    if (!lcl_option(L, options, key)) return fallback;
    cl_ulong value = lcl_check_name(L, -1, key, names);
    lua_pop(L, 1);
    return value;
}
