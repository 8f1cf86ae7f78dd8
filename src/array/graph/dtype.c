#include "array/graph/dtype.h"

#include "base/arguments.h"

#include <math.h>

const struct lcl_dtype_row lcl_dtypes[LCL_DTYPES] = {
    [LCL_BOOL] = {"bool", 'b', 1, 1, LCL_UCHAR},
    [LCL_INT8] = {"char", 'i', 1, 7, LCL_CHAR},
    [LCL_UINT8] = {"uchar", 'u', 1, 8, LCL_UCHAR},
    [LCL_INT16] = {"short", 'i', 2, 15, LCL_SHORT},
    [LCL_UINT16] = {"ushort", 'u', 2, 16, LCL_USHORT},
    [LCL_INT32] = {"int", 'i', 4, 31, LCL_INT},
    [LCL_UINT32] = {"uint", 'u', 4, 32, LCL_UINT},
    [LCL_INT64] = {"long", 'i', 8, 63, LCL_LONG},
    [LCL_UINT64] = {"ulong", 'u', 8, 64, LCL_ULONG},
    [LCL_FLOAT16] = {"half", 'f', 2, 11, LCL_HALF},
    [LCL_FLOAT32] = {"float", 'f', 4, 24, LCL_FLOAT},
    [LCL_FLOAT64] = {"double", 'f', 8, 53, LCL_DOUBLE},
    [LCL_COMPLEX64] = {"cfloat", 'c', 8, 24, LCL_FLOAT},
    [LCL_COMPLEX128] = {"cdouble", 'c', 16, 53, LCL_DOUBLE},
};

enum lcl_dtype lcl_find_dtype(char kind, size_t size) {
    enum lcl_dtype type = 0;
    while (type < LCL_DTYPES && (lcl_dtypes[type].kind != kind || lcl_dtypes[type].size != size))
        type++;
    return type;
}

enum lcl_dtype lcl_widest_float(const struct lcl_context *context) {
    for (size_t i = 0; i < context->devices.count; i++)
        if (!((struct lcl_device *)context->devices.items[i])->has_double) return LCL_FLOAT32;
    return LCL_FLOAT64;
}

bool lcl_rounds_integers(enum lcl_dtype type, const struct lcl_context *context) {
    return lcl_is_integer(type) && lcl_dtype_size(type) >= sizeof(cl_int) &&
           lcl_widest_float(context) == LCL_FLOAT32;
}

double lcl_end_of(enum lcl_dtype type) {
    return ldexp(1, 8 * (int)lcl_dtype_size(type) - lcl_is_signed(type));
}

double lcl_least_of(enum lcl_dtype type) {
    return lcl_is_signed(type) ? -lcl_end_of(type) : 0;
}

void lcl_refuse_negative(lua_State *L, int index, const char *what) {
    if (!lua_isinteger(L, index) || lua_tointeger(L, index) >= 0) return;
    lcl_error(L,
              "%s: ulong cannot hold %lld; convert the array with :astype(\"long\"), or for %llu, "
              "give array.full(\"ulong\", {}, number)",
              what, lua_tointeger(L, index), (unsigned long long)lua_tointeger(L, index));
}

void lcl_require_dtype(lua_State *L, enum lcl_dtype type, const struct lcl_context *context) {
    for (size_t i = 0; lcl_real_type(type) == LCL_FLOAT64 && i < context->devices.count; i++) {
        const struct lcl_device *device = context->devices.items[i];
        lcl_require(L, device, device->has_double, "double (fp64)");
    }
}

enum lcl_dtype lcl_check_dtype(lua_State *L, int index, const struct lcl_context *context) {
    struct lcl_name names[LCL_DTYPES + 1] = {0};
    for (unsigned i = 0; i < LCL_DTYPES; i++) names[i] = (struct lcl_name){lcl_dtypes[i].name, i};
    enum lcl_dtype type = (enum lcl_dtype)lcl_check_name(L, index, "type", names);
    if (context) lcl_require_dtype(L, type, context);
    return type;
}

static bool holds(enum lcl_dtype type, enum lcl_dtype other) {
    bool has_sign = lcl_is_signed(type) || lcl_is_inexact(type);
    return lcl_dtypes[type].digits >= lcl_dtypes[other].digits &&
           (has_sign || !lcl_is_signed(other)) &&
           (lcl_is_inexact(type) || !lcl_is_inexact(other)) &&
           (lcl_is_complex(type) || !lcl_is_complex(other));
}

/* The first that holds both, which is a float only if one of them is or no integer will do. */
enum lcl_dtype lcl_promote(enum lcl_dtype a, enum lcl_dtype b, const struct lcl_context *context) {
    if (a == b || holds(a, b)) return a;
    if (holds(b, a)) return b;
    for (enum lcl_dtype type = 0; type <= LCL_FLOAT32; type++)
        if (holds(type, a) && holds(type, b)) return type;
    enum lcl_dtype widest = lcl_widest_float(context);
    return lcl_is_complex(a) || lcl_is_complex(b) ? lcl_complex_type(widest) : widest;
}

/* Floats go first: short and ushort each fit a float, though the int that holds both does not. */
enum lcl_dtype lcl_promote_all(unsigned types, const struct lcl_context *context) {
    enum lcl_dtype all = LCL_BOOL;
    for (unsigned type = LCL_DTYPES; type-- > 0;)
        if (types >> type & 1) all = lcl_promote(all, type, context);
    return all;
}

enum lcl_dtype lcl_sum_type(enum lcl_dtype type) {
    if (lcl_is_inexact(type)) return type;
    return type == LCL_BOOL || lcl_is_signed(type) ? LCL_INT64 : LCL_UINT64;
}
