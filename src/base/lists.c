#include "base/lists.h"

#include "base/arguments.h"
#include "base/scratch.h"

/* Whether lua_next goes from item `position`, or from the start for 0, to the key `expected`. An
 * expected 0 stands for the end. */
static bool leads_to(lua_State *L, int index, lua_Integer position, lua_Integer expected) {
    int top = lua_gettop(L);
    bool leads = false;
    if (position == 0 || lua_rawgeti(L, index, position) != LUA_TNIL) {
        position ? lua_pushinteger(L, position) : lua_pushnil(L);
        leads = lua_next(L, index)
                    ? expected && lua_isinteger(L, -2) && lua_tointeger(L, -2) == expected
                    : !expected;
    }
    lua_settop(L, top);
    return leads;
}

/* Going through every key would double the time of an upload. Lua goes through a table's array
 * part first, which grows by powers of two. In the rest, neighbouring integers lie side by side,
 * and a key that comes between them pushes one to the very end. So any other key shows at one of
 * those sizes, or among the last items. */
static bool has_only_items(lua_State *L, int index, lua_Integer length) {
    enum { TAIL = 8 };
    if (length <= 2 * TAIL) return false;
    for (lua_Integer at = 0; at < length - TAIL; at = LCL_MAX(2 * at, 1))
        if (!leads_to(L, index, at, at + 1)) return false;
    for (lua_Integer at = length - TAIL; at < length; at++)
        if (!leads_to(L, index, at, at + 1)) return false;
    return leads_to(L, index, length, 0);
}

const char *lcl_list_flaw(lua_State *L, int index, lua_Integer length) {
    index = lua_absindex(L, index);
    luaL_checkstack(L, 4, NULL);
    if (luaL_getmetafield(L, index, "__len") != LUA_TNIL) {
        lua_pop(L, 1);
        return NULL;
    }
    if (has_only_items(L, index, length)) return NULL;
    lua_Integer last = length;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        lua_Integer position;
        if (lcl_to_integer(L, -2, &position) && position > 0) {
            last = LCL_MAX(last, position);
        } else if (lcl_is_word(L, -2, "n") && lua_isinteger(L, -1)) { /* as table.pack leaves it */
            last = LCL_MAX(last, lua_tointeger(L, -1));
        } else if (lua_type(L, -2) == LUA_TNUMBER || length == 0) {
            const char *key = lcl_show(L, -2);
            lua_pop(L, 2);
            return lcl_format(L, "the table has an entry at %s, and a list's positions start at 1",
                              key);
        }
    }
    if (last == length) return NULL;
    lua_Integer hole = 1;
    for (; lua_rawgeti(L, index, hole) != LUA_TNIL; hole++) lua_pop(L, 1);
    lua_pop(L, 1);
    return lcl_format(L, "the list has a hole: item %lld of %lld is nil", hole, last);
}

bool lcl_list_ends_at(lua_State *L, int index, lua_Integer length) {
    if (length == 0 || lua_rawlen(L, index) != (lua_Unsigned)length) return false;
    bool has_zero = lua_rawgeti(L, index, 0) != LUA_TNIL;
    lua_pushinteger(L, length);
    bool has_more = lua_next(L, index < 0 ? index - 2 : index);
    lua_pop(L, has_more ? 3 : 1);
    return !has_zero && !has_more;
}
