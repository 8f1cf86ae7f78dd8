#include "base/arguments.h"

#include "base/error.h"
#include "base/lists.h"
#include "base/scratch.h"
#include "base/wrapper.h"

#include <string.h>

const char *lcl_show(lua_State *L, int index) {
    enum { LONGEST = 60 };
    luaL_checkstack(L, 2, NULL);
    switch (lua_type(L, index)) {
    case LUA_TNONE: return "no value";
    case LUA_TNIL: return "nil";
    case LUA_TBOOLEAN: return lua_toboolean(L, index) ? "true" : "false";
    case LUA_TNUMBER:
        if (lua_isinteger(L, index)) return lcl_format(L, "%lld", lua_tointeger(L, index));
        return lcl_format(L, "%.15g", lua_tonumber(L, index));
    case LUA_TSTRING:
        return lcl_format(L, "the string \"%.*s%s\"", LONGEST, lua_tostring(L, index),
                          lua_rawlen(L, index) > LONGEST ? "..." : "");
    default: {
        const struct lcl_wrapper *wrapper = lcl_to_wrapper(L, lcl_state(L), index);
        const char *name = wrapper ? wrapper->class->binding->name : luaL_typename(L, index);
        if (wrapper && !wrapper->object) return lcl_format(L, "a released %s", name);
        return lcl_format(L, "%s %s", strchr("aeio", *name) ? "an" : "a", name);
    }
    }
}

void lcl_expected(lua_State *L, int index, const char *what, const char *expected) {
    lcl_error(L, "%s: expected %s, got %s", what, expected, lcl_show(L, index));
}

bool lcl_is_word(lua_State *L, int index, const char *word) {
    if (lua_type(L, index) != LUA_TSTRING) return false;
    size_t size;
    const char *string = lua_tolstring(L, index, &size);
    return strcmp(string, word) == 0 && size == strlen(word);
}

lua_Integer lcl_check_integer(lua_State *L, int index, const char *what, lua_Integer low,
                              lua_Integer high) {
    lua_Integer value;
    if (lcl_to_integer(L, index, &value) && value >= low && value <= high) return value;
    lcl_expected(L, index, what, lcl_format(L, "an integer from %lld to %lld", low, high));
}

size_t lcl_check_size(lua_State *L, int index, const char *what) {
    return (size_t)lcl_check_integer(L, index, what, 0, LCL_MAX_SIZE);
}

lua_Number lcl_check_number(lua_State *L, int index, const char *what) {
    if (lua_type(L, index) != LUA_TNUMBER) lcl_expected(L, index, what, "a number");
    return lua_tonumber(L, index);
}

const char *lcl_check_text(lua_State *L, int index, const char *what) {
    if (lua_type(L, index) != LUA_TSTRING) lcl_expected(L, index, what, "a string");
    size_t size;
    const char *text = lua_tolstring(L, index, &size);
    if (strlen(text) != size) lcl_error(L, "%s: byte %zu is a zero byte", what, strlen(text) + 1);
    return text;
}

const char *lcl_check_identifier(lua_State *L, int index, const char *what) {
    enum { LONGEST = 255 };
    const char *name = lcl_check_text(L, index, what);
    size_t size = strspn(name, LCL_IDENTIFIER_LETTERS);
    if (size == 0 || size > LONGEST || name[size] || (*name >= '0' && *name <= '9'))
        lcl_expected(L, index, what, "a C identifier");
    return name;
}

size_t lcl_check_list(lua_State *L, int index, const char *what, size_t limit) {
    if (!lua_istable(L, index)) lcl_expected(L, index, what, "a list");
    lua_Integer length = luaL_len(L, index);
    if (length < 0 || (size_t)length > limit)
        lcl_error(L, "%s: the list has %lld items, and the limit is %zu", what, length, limit);
    const char *flaw = lcl_list_flaw(L, index, length);
    if (flaw) lcl_error(L, "%s: %s", what, flaw);
    return (size_t)length;
}

unsigned lcl_check_sizes(lua_State *L, int index, const char *what, size_t low, size_t *out,
                         unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        lua_geti(L, index, i + 1);
        out[i] = (size_t)lcl_check_integer(L, -1, what, (lua_Integer)low, LCL_MAX_SIZE);
        lua_pop(L, 1);
    }
    return count;
}

unsigned lcl_check_triple(lua_State *L, int index, const char *what, size_t low, size_t out[3]) {
    if (!lua_istable(L, index)) {
        out[0] = (size_t)lcl_check_integer(L, index, what, (lua_Integer)low, LCL_MAX_SIZE);
        return 1;
    }
    lua_Integer count = luaL_len(L, index);
    const char *flaw = count ? lcl_list_flaw(L, index, count) : NULL;
    if (flaw) lcl_error(L, "%s: %s", what, flaw);
    if (count < 1 || count > 3)
        lcl_error(L, "%s: expected 1 to 3 dimensions, got %lld", what, count);
    return lcl_check_sizes(L, index, what, low, out, (unsigned)count);
}

static lua_Integer from_start(lua_State *L, int index, const char *what, size_t length) {
    lua_Integer position;
    if (!lcl_to_integer(L, index, &position)) lcl_expected(L, index, what, "an integer");
    return position < 0 ? position + (lua_Integer)length + 1 : position;
}

size_t lcl_check_position(lua_State *L, int index, const char *what, size_t length) {
    lua_Integer position = from_start(L, index, what, length);
    if (position < 1 || (size_t)position > length)
        lcl_error(L, "%s %s is out of range for length %zu", what, lcl_show(L, index), length);
    return (size_t)position - 1;
}

void lcl_check_range(lua_State *L, int index, size_t length, size_t *first, size_t *count) {
    bool to_end = lua_isnoneornil(L, index + 1);
    lua_Integer i = from_start(L, index, "first position", length);
    lua_Integer j =
        to_end ? (lua_Integer)length : from_start(L, index + 1, "last position", length);
    if (i < 1 || j < i - 1 || j > (lua_Integer)length)
        lcl_error(L, "positions %s to %s are out of range for length %zu", lcl_show(L, index),
                  to_end ? "the end" : lcl_show(L, index + 1), length);
    *first = (size_t)i - 1;
    *count = (size_t)(j - i + 1);
}

size_t lcl_multiply(lua_State *L, size_t a, size_t b) {
    size_t product;
    if (__builtin_mul_overflow(a, b, &product) || product > LCL_MAX_SIZE)
        lcl_error(L, "the size %zu x %zu is too large: the limit is %zu", a, b, LCL_MAX_SIZE);
    return product;
}

_Noreturn static void refuse_key(lua_State *L, const char *const keys[], unsigned positional) {
    if (lua_type(L, -1) == LUA_TNUMBER && positional)
        lcl_error(L, "the table has an entry at %s, and its positions run from 1 to %u",
                  lcl_show(L, -1), positional);
    struct lcl_text *valid = lcl_text_new(L);
    while (*keys) lcl_text_list(L, valid, *keys++);
    const char *key = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : lcl_show(L, -1);
    lcl_error(L, "unknown option '%.60s'; the options are %s", key, valid->data);
}

/* The place of the key on top among `keys`, or -1. */
static int find_key(lua_State *L, const char *const keys[]) {
    size_t size;
    const char *key = lua_type(L, -1) == LUA_TSTRING ? lua_tolstring(L, -1, &size) : NULL;
    for (int i = 0; key && keys[i]; i++)
        if (*keys[i] == *key && strcmp(keys[i], key) == 0 && strlen(key) == size) return i;
    return -1;
}

struct lcl_entries lcl_check_entries(lua_State *L, int index, const char *const keys[],
                                     unsigned positional) {
    struct lcl_entries entries = {0};
    for (lua_pushnil(L); lua_next(L, index);) {
        lua_pop(L, 1);
        if (lua_isinteger(L, -1)) {
            lua_Unsigned position = (lua_Unsigned)lua_tointeger(L, -1);
            if (position - 1 >= positional) refuse_key(L, keys, positional);
            entries.items++;
            entries.last = LCL_MAX(entries.last, (unsigned)position);
        } else {
            int place = find_key(L, keys);
            if (place < 0) refuse_key(L, keys, positional);
            entries.named |= (uint64_t)1 << place;
        }
    }
    return entries;
}

int lcl_check_keys(lua_State *L, int index, const char *const keys[], unsigned positional) {
    if (lua_isnoneornil(L, index)) return 0;
    if (!lua_istable(L, index)) lcl_expected(L, index, "options", "a table");
    index = lua_absindex(L, index);
    lcl_check_entries(L, index, keys, positional);
    return index;
}

bool lcl_is_option_table(lua_State *L, int index) {
    if (!lua_istable(L, index) || luaL_len(L, index) != 0) return false;
    lua_pushnil(L);
    if (!lua_next(L, index)) return false;
    lua_pop(L, 2);
    return true;
}

bool lcl_option(lua_State *L, int options, const char *key) {
    if (!options) return false;
    lua_getfield(L, options, key);
    if (lua_toboolean(L, -1)) return true;
    lua_pop(L, 1);
    return false;
}

bool lcl_option_flag(lua_State *L, int options, const char *key, bool fallback) {
    if (!options) return fallback;
    int type = lua_getfield(L, options, key);
    if (type != LUA_TNIL && type != LUA_TBOOLEAN) lcl_expected(L, -1, key, "true or false");
    bool flag = type == LUA_TNIL ? fallback : lua_toboolean(L, -1);
    lua_pop(L, 1);
    return flag;
}

unsigned lcl_option_triple(lua_State *L, int options, const char *key, size_t low, size_t out[3]) {
    if (!lcl_option(L, options, key)) return 0;
    unsigned count = lcl_check_triple(L, -1, key, low, out);
    lua_pop(L, 1);
    return count;
}
