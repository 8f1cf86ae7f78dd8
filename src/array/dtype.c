#include "array/dtype.h"

#include "base/arguments.h"

#include <math.h>

static const struct lcl_name names[] = {
    {"bool", LCL_BOOL},     {"char", LCL_CHAR},   {"uchar", LCL_UCHAR},   {"short", LCL_SHORT},
    {"ushort", LCL_USHORT}, {"int", LCL_INT},     {"uint", LCL_UINT},     {"long", LCL_LONG},
    {"ulong", LCL_ULONG},   {"float", LCL_FLOAT}, {"double", LCL_DOUBLE}, {NULL, 0},
};

const char *lcl_dtype_name(enum lcl_scalar type) {
    return lcl_name_of(names, type);
}

enum lcl_scalar lcl_signed_twin(enum lcl_scalar type) {
    return (enum lcl_scalar)(2 * __builtin_ctzl(lcl_dtype_size(type)));
}

enum lcl_scalar lcl_widest_float(const struct lcl_context *context) {
    for (size_t i = 0; i < context->devices.count; i++)
        if (!((struct lcl_device *)context->devices.items[i])->has_double) return LCL_FLOAT;
    return LCL_DOUBLE;
}

bool lcl_rounds_integers(enum lcl_scalar type, const struct lcl_context *context) {
    return !lcl_is_float(type) && lcl_dtype_size(type) >= sizeof(cl_int) &&
           lcl_widest_float(context) == LCL_FLOAT;
}

double lcl_end_of(enum lcl_scalar type) {
    return ldexp(1, 8 * (int)lcl_dtype_size(type) - lcl_is_signed(type));
}

double lcl_least_of(enum lcl_scalar type) {
    return lcl_is_signed(type) ? -lcl_end_of(type) : 0;
}

void lcl_refuse_negative(lua_State *L, int index, const char *what) {
    if (!lua_isinteger(L, index) || lua_tointeger(L, index) >= 0) return;
    lcl_error(L,
              "%s: ulong cannot hold %lld; convert the array with :astype(\"long\"), or for %llu, "
              "give array.full(\"ulong\", {}, number)",
              what, lua_tointeger(L, index), (unsigned long long)lua_tointeger(L, index));
}

void lcl_require_dtype(lua_State *L, enum lcl_scalar type, const struct lcl_context *context) {
    for (size_t i = 0; type == LCL_DOUBLE && i < context->devices.count; i++) {
        const struct lcl_device *device = context->devices.items[i];
        lcl_require(L, device, device->has_double, "double (fp64)");
    }
}

enum lcl_scalar lcl_check_dtype(lua_State *L, int index, const struct lcl_context *context) {
    enum lcl_scalar type = (enum lcl_scalar)lcl_check_name(L, index, "type", names);
    lcl_require_dtype(L, type, context);
    return type;
}

enum lcl_scalar lcl_promote(enum lcl_scalar a, enum lcl_scalar b,
                            const struct lcl_context *context) {
    if (a == b || b == LCL_BOOL) return a;
    if (a == LCL_BOOL) return b;
    enum lcl_scalar low = LCL_MIN(a, b), high = LCL_MAX(a, b);
    if (high == LCL_FLOAT && low >= LCL_INT) return lcl_widest_float(context);
    if (lcl_is_float(high) || lcl_is_signed(high) || !lcl_is_signed(low)) return high;
    /* A signed type with an unsigned one that is at least as wide. */
    return high == LCL_ULONG ? lcl_widest_float(context) : high + 1;
}

enum lcl_scalar lcl_sum_type(enum lcl_scalar type) {
    if (lcl_is_float(type)) return type;
    return type == LCL_BOOL || lcl_is_signed(type) ? LCL_LONG : LCL_ULONG;
}

bool lcl_to_element(lua_State *L, int index, enum lcl_scalar type, uint64_t *bits) {
    *bits = 0;
    if (lua_isboolean(L, index)) {
        lua_pushinteger(L, lua_toboolean(L, index));
        lcl_pack_scalar(L, -1, type, bits);
        lua_pop(L, 1);
        return true;
    }
    return lcl_pack_scalar(L, index, type, bits) && (type != LCL_BOOL || *bits <= 1);
}

uint64_t lcl_check_element(lua_State *L, int index, enum lcl_scalar type,
                           const struct lcl_path *path) {
    uint64_t bits;
    if (lcl_to_element(L, index, type, &bits)) return bits;
    lcl_pack(L, index, lcl_lua_type(type), &bits, path);
    return bits;
}

void lcl_push_element(lua_State *L, enum lcl_scalar type, const void *in) {
    lcl_push_value(L, lcl_lua_type(type), in);
}
