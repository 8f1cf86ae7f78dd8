/* Elements, between Lua values and bytes. */
#include "array/graph/dtype.h"

#include "base/arguments.h"

#include <string.h>

bool lcl_to_element(lua_State *L, int index, enum lcl_dtype type, uint64_t *bits) {
    *bits = 0;
    if (lua_isboolean(L, index)) {
        lua_pushinteger(L, lua_toboolean(L, index));
        lcl_pack_scalar(L, -1, lcl_dtypes[type].stored, bits);
        lua_pop(L, 1);
        return true;
    }
    return lcl_pack_scalar(L, index, lcl_dtypes[type].stored, bits) &&
           (type != LCL_BOOL || *bits <= 1);
}

uint64_t lcl_check_element(lua_State *L, int index, enum lcl_dtype type,
                           const struct lcl_path *path) {
    uint64_t bits;
    if (lcl_to_element(L, index, type, &bits)) return bits;
    if (lcl_is_complex_value(L, index))
        lcl_error(L, "%s: %s cannot hold a complex number", lcl_show_path(L, path),
                  lcl_dtype_name(type));
    lcl_pack(L, index, lcl_lua_type(lcl_real_type(type)), &bits, path);
    return bits;
}

static const char *const parts[] = {"re", "im", NULL};

bool lcl_is_complex_value(lua_State *L, int index) {
    bool has_part = false;
    index = lua_absindex(L, index);
    for (unsigned i = 0; i < 2 && !has_part && lua_istable(L, index); i++, lua_pop(L, 1)) {
        lua_pushstring(L, parts[i]);
        has_part = lua_rawget(L, index) != LUA_TNIL;
    }
    return has_part;
}

void lcl_pack_element(lua_State *L, int index, enum lcl_dtype type, void *out,
                      const struct lcl_path *path) {
    enum lcl_dtype real = lcl_real_type(type);
    size_t size = lcl_dtype_size(real);
    if (type == real || !lcl_is_complex_value(L, index)) {
        uint64_t bits = lcl_check_element(L, index, real, path);
        memcpy(memset(out, 0, lcl_dtype_size(type)), &bits, size);
        return;
    }
    index = lcl_check_keys(L, index, parts, 0);
    for (unsigned i = 0; i < 2; i++, lua_pop(L, 1)) {
        lua_getfield(L, index, parts[i]);
        lcl_pack(L, -1, lcl_lua_type(real), (char *)out + i * size,
                 &(struct lcl_path){path, parts[i], 0});
    }
}

void lcl_push_element(lua_State *L, enum lcl_dtype type, const void *in) {
    if (!lcl_is_complex(type)) {
        lcl_push_value(L, lcl_lua_type(type), in);
        return;
    }
    lua_createtable(L, 0, 2);
    for (unsigned i = 0; i < 2; i++) {
        lcl_push_scalar(L, lcl_dtypes[type].stored,
                        (const char *)in + i * lcl_dtype_size(type) / 2);
        lua_setfield(L, -2, parts[i]);
    }
    luaL_setmetatable(L, LCL_COMPLEX_VALUE);
}

void lcl_pack_elements(lua_State *L, int index, enum lcl_dtype type, void *out, size_t count,
                       const struct lcl_path *path) {
    if (!lcl_is_complex(type)) lcl_pack_list(L, index, lcl_lua_type(type), out, count, path);
    for (size_t i = 0; lcl_is_complex(type) && i < count; i++, lua_pop(L, 1)) {
        lua_geti(L, index, (lua_Integer)i + 1);
        lcl_pack_element(L, -1, type, (char *)out + i * lcl_dtype_size(type),
                         &(struct lcl_path){path, NULL, i + 1});
    }
}

void lcl_push_elements(lua_State *L, enum lcl_dtype type, const void *in, size_t count) {
    if (!lcl_is_complex(type)) {
        lcl_push_list(L, lcl_lua_type(type), in, count);
        return;
    }
    lcl_push_table_for(L, count);
    for (size_t i = 0; i < count; i++) {
        lcl_push_element(L, type, (const char *)in + i * lcl_dtype_size(type));
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}
