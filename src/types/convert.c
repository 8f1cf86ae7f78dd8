#include "types/convert.h"

#include "base/arguments.h"
#include "base/error.h"
#include "base/lists.h"
#include "types/struct.h"

#include <CL/cl_half.h>
#include <limits.h>
#include <string.h>

/* The list loops are compiled once for each scalar, with these functions folded in. */
#define FOLDED static inline __attribute__((always_inline))
#define FOUR(X, a, b, c, d) X(a) X(b) X(c) X(d)
#define EACH_SCALAR(X)                                                                             \
    FOUR(X, LCL_CHAR, LCL_UCHAR, LCL_SHORT, LCL_USHORT)                                            \
    FOUR(X, LCL_INT, LCL_UINT, LCL_LONG, LCL_ULONG)                                                \
    FOUR(X, LCL_HALF, LCL_FLOAT, LCL_DOUBLE, LCL_BYTE)

#define STORE(type, value) memcpy(out, &(type){(type)(value)}, sizeof(type))
#define LOAD(type) (*(type *)memcpy(&(type){0}, in, sizeof(type)))

static const struct {
    lua_Integer low, high;
} limits[] = {
    [LCL_CHAR] = {INT8_MIN, INT8_MAX},    [LCL_UCHAR] = {0, UINT8_MAX},
    [LCL_SHORT] = {INT16_MIN, INT16_MAX}, [LCL_USHORT] = {0, UINT16_MAX},
    [LCL_INT] = {INT32_MIN, INT32_MAX},   [LCL_UINT] = {0, UINT32_MAX},
    [LCL_LONG] = {INT64_MIN, INT64_MAX},  [LCL_ULONG] = {INT64_MIN, INT64_MAX},
    [LCL_BYTE] = {0, UINT8_MAX},
};

/* Any Lua integer gives its 64 bits; a float must lie in the unsigned range. */
static bool pack_ulong(lua_State *L, int index, void *out) {
    if (lua_isinteger(L, index)) return STORE(cl_ulong, lua_tointeger(L, index));
    lua_Number value = lua_tonumber(L, index);
    if (!(value >= 0 && value < 0x1p64) || (lua_Number)(cl_ulong)value != value) return false;
    return STORE(cl_ulong, value);
}

FOLDED bool pack_number(lua_State *L, int index, enum lcl_scalar scalar, void *out) {
    switch (scalar) {
    case LCL_HALF: return STORE(cl_half, cl_half_from_double(lua_tonumber(L, index), CL_HALF_RTE));
    case LCL_FLOAT: return STORE(cl_float, lua_tonumber(L, index));
    case LCL_DOUBLE: return STORE(cl_double, lua_tonumber(L, index));
    case LCL_ULONG: return pack_ulong(L, index, out);
    case LCL_STRUCT: return false;
    default: break;
    }
    int exact;
    lua_Integer value = lua_tointegerx(L, index, &exact);
    if (!exact || value < limits[scalar].low || value > limits[scalar].high) return false;
    switch (scalar) {
    case LCL_SHORT:
    case LCL_USHORT: return STORE(cl_ushort, value);
    case LCL_INT:
    case LCL_UINT: return STORE(cl_uint, value);
    case LCL_LONG: return STORE(cl_long, value);
    default: return STORE(cl_uchar, value);
    }
}

FOLDED void push_number(lua_State *L, enum lcl_scalar scalar, const void *in) {
    switch (scalar) {
    case LCL_CHAR: lua_pushinteger(L, LOAD(cl_char)); break;
    case LCL_SHORT: lua_pushinteger(L, LOAD(cl_short)); break;
    case LCL_USHORT: lua_pushinteger(L, LOAD(cl_ushort)); break;
    case LCL_INT: lua_pushinteger(L, LOAD(cl_int)); break;
    case LCL_UINT: lua_pushinteger(L, LOAD(cl_uint)); break;
    case LCL_LONG:
    case LCL_ULONG: lua_pushinteger(L, LOAD(cl_long)); break;
    case LCL_HALF: lua_pushnumber(L, cl_half_to_float(LOAD(cl_half))); break;
    case LCL_FLOAT: lua_pushnumber(L, LOAD(cl_float)); break;
    case LCL_DOUBLE: lua_pushnumber(L, LOAD(cl_double)); break;
    default: lua_pushinteger(L, LOAD(cl_uchar));
    }
}

bool lcl_pack_scalar(lua_State *L, int index, enum lcl_scalar scalar, void *out) {
    return lua_type(L, index) == LUA_TNUMBER && pack_number(L, index, scalar, out);
}

void lcl_push_scalar(lua_State *L, enum lcl_scalar scalar, const void *in) {
    push_number(L, scalar, in);
}

const char *lcl_show_path(lua_State *L, const struct lcl_path *path) {
    if (!path->parent) return path->name;
    const char *parent = lcl_show_path(L, path->parent);
    return path->name ? lcl_format(L, "%s.%s", parent, path->name)
                      : lcl_format(L, "%s[%zu]", parent, path->position);
}

_Noreturn static void refuse_scalar(lua_State *L, int index, enum lcl_scalar scalar,
                                    const struct lcl_path *path) {
    const char *name = lcl_scalar_type(scalar)->name, *where = lcl_show_path(L, path);
    if (lua_type(L, index) != LUA_TNUMBER)
        lcl_expected(L, index, where, lcl_format(L, "a number for %s", name));
    bool wide = scalar == LCL_ULONG;
    lcl_error(L, "%s: %s cannot hold %s; it takes integers from %lld to %llu", where, name,
              lcl_show(L, index), wide ? 0 : limits[scalar].low,
              wide ? ULLONG_MAX : (unsigned long long)limits[scalar].high);
}

/* Items pile up on the stack and are popped in batches, which saves a call for each. */
FOLDED void pack_numbers(lua_State *L, int index, enum lcl_scalar scalar, char *out, size_t count,
                         const struct lcl_path *path) {
    enum { BATCH = 16 };
    size_t size = lcl_scalar_type(scalar)->size;
    for (size_t i = 0; i < count;) {
        size_t batch = LCL_MIN(count - i, BATCH);
        for (size_t end = i + batch; i < end; i++)
            if (lua_geti(L, index, (lua_Integer)i + 1) != LUA_TNUMBER ||
                !pack_number(L, -1, scalar, out + i * size))
                refuse_scalar(L, -1, scalar, &(struct lcl_path){path, NULL, i + 1});
        lua_pop(L, (int)batch);
    }
}

void lcl_pack_list(lua_State *L, int index, const struct lcl_type *type, void *out, size_t count,
                   const struct lcl_path *path) {
    index = lua_absindex(L, index);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    switch (lcl_is_number(type) ? type->scalar : LCL_STRUCT) {
#define CASE(scalar)                                                                               \
    case scalar: pack_numbers(L, index, scalar, out, count, path); return;
        EACH_SCALAR(CASE)
#undef CASE
    default:
        for (size_t i = 0; i < count; i++) {
            lua_geti(L, index, (lua_Integer)i + 1);
            lcl_pack(L, -1, type, (char *)out + i * type->size,
                     &(struct lcl_path){path, NULL, i + 1});
            lua_pop(L, 1);
        }
    }
}

lua_Integer lcl_check_row(lua_State *L, int index, size_t expected, const struct lcl_path *path) {
    if (lcl_list_ends_at(L, index, (lua_Integer)expected)) return (lua_Integer)expected;
    lua_Integer length = luaL_len(L, index);
    const char *flaw = lcl_list_flaw(L, index, length);
    if (flaw) lcl_error(L, "%s: %s", lcl_show_path(L, path), flaw);
    return length;
}

void lcl_pack_exactly(lua_State *L, int index, const struct lcl_type *type, void *out, size_t count,
                      const struct lcl_path *path) {
    if (!lua_istable(L, index))
        lcl_expected(L, index, lcl_show_path(L, path),
                     lcl_format(L, "a table of %zu %s values", count, type->name));
    lua_Integer length = lcl_check_row(L, index, count, path);
    if (length != (lua_Integer)count)
        lcl_error(L, "%s: expected %zu %s values, got %lld", lcl_show_path(L, path), count,
                  type->name, length);
    lcl_pack_list(L, index, type, out, count, path);
}

static void pack_struct(lua_State *L, int index, const struct lcl_struct *record, char *out,
                        const struct lcl_path *path) {
    if (!lua_istable(L, index))
        lcl_expected(L, index, lcl_show_path(L, path),
                     lcl_format(L, "a table for %s", record->type.name));
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    memset(out, 0, record->type.size);
    for (size_t i = 0; i < record->member_count; i++) {
        const struct lcl_member *member = &record->members[i];
        struct lcl_path inner = {path, member->name, 0};
        lua_getfield(L, index, member->name);
        if (member->length)
            lcl_pack_exactly(L, -1, member->type, out + member->offset, member->length, &inner);
        else
            lcl_pack(L, -1, member->type, out + member->offset, &inner);
        lua_pop(L, 1);
    }
}

void lcl_pack(lua_State *L, int index, const struct lcl_type *type, void *out,
              const struct lcl_path *path) {
    if (type->record) {
        pack_struct(L, index, type->record, out, path);
    } else if (type->width > 1) {
        if (type->width == 3) memset(out, 0, type->size);
        lcl_pack_exactly(L, index, lcl_scalar_type(type->scalar), out, type->width, path);
    } else if (type == lcl_bool_type()) {
        lua_Integer value = lua_toboolean(L, index);
        if (!lua_isboolean(L, index) && (!lcl_to_integer(L, index, &value) || (value & ~1)))
            lcl_expected(L, index, lcl_show_path(L, path), "true, false, 0 or 1 for bool");
        *(cl_uchar *)out = (cl_uchar)value;
    } else if (!lcl_pack_scalar(L, index, type->scalar, out)) {
        refuse_scalar(L, index, type->scalar, path);
    }
}

FOLDED void unpack_numbers(lua_State *L, int index, size_t skipped, enum lcl_scalar scalar,
                           const char *in, size_t count) {
    size_t size = lcl_scalar_type(scalar)->size;
    for (size_t i = 0; i < count; i++) {
        push_number(L, scalar, in + i * size);
        lua_rawseti(L, index, (lua_Integer)(skipped + i) + 1);
    }
}

void lcl_unpack_list(lua_State *L, int index, size_t skipped, const struct lcl_type *type,
                     const void *in, size_t count) {
    index = lua_absindex(L, index);
    bool plain = !lua_getmetatable(L, index);
    if (!plain) lua_pop(L, 1);
    switch (plain && lcl_is_number(type) ? type->scalar : LCL_STRUCT) {
#define CASE(scalar)                                                                               \
    case scalar: unpack_numbers(L, index, skipped, scalar, in, count); return;
        EACH_SCALAR(CASE)
#undef CASE
    default:
        for (size_t i = 0; i < count; i++) {
            lcl_push_value(L, type, (const char *)in + i * type->size);
            lua_seti(L, index, (lua_Integer)(skipped + i) + 1);
        }
    }
}

void lcl_push_table_for(lua_State *L, size_t count) {
    enum { MOST = 1 << 30 };
    if (count > MOST)
        lcl_error(L, "%zu elements are too many for a table: the limit is %d", count, MOST);
    luaL_checkstack(L, 4, NULL);
    lua_createtable(L, (int)count, 0);
}

void lcl_push_list(lua_State *L, const struct lcl_type *type, const void *in, size_t count) {
    lcl_push_table_for(L, count);
    lcl_unpack_list(L, -1, 0, type, in, count);
}

static void push_struct(lua_State *L, const struct lcl_struct *record, const char *in) {
    luaL_checkstack(L, 4, NULL);
    lua_createtable(L, 0, (int)record->member_count);
    for (size_t i = 0; i < record->member_count; i++) {
        const struct lcl_member *member = &record->members[i];
        if (member->length)
            lcl_push_list(L, member->type, in + member->offset, member->length);
        else
            lcl_push_value(L, member->type, in + member->offset);
        lua_setfield(L, -2, member->name);
    }
}

void lcl_push_value(lua_State *L, const struct lcl_type *type, const void *in) {
    if (type->record)
        push_struct(L, type->record, in);
    else if (type->width > 1)
        lcl_push_list(L, lcl_scalar_type(type->scalar), in, type->width);
    else if (type == lcl_bool_type())
        lua_pushboolean(L, LOAD(cl_uchar));
    else
        push_number(L, type->scalar, in);
}
