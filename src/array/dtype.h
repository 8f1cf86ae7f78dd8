/* The element types of arrays, and NumPy's rules for mixing them. */
#ifndef LCL_ARRAY_DTYPE_H
#define LCL_ARRAY_DTYPE_H

#include "runtime/context.h"
#include "types/convert.h"

/* An array's type is a scalar other than half. Bool, stored as a uchar 0 or 1, has byte's place. */
#define LCL_BOOL LCL_BYTE

static inline bool lcl_is_float(enum lcl_scalar type) {
    return type == LCL_FLOAT || type == LCL_DOUBLE;
}

static inline bool lcl_is_signed(enum lcl_scalar type) {
    return type <= LCL_ULONG && type % 2 == 0;
}

static inline const struct lcl_type *lcl_stored_type(enum lcl_scalar type) {
    return lcl_scalar_type(type == LCL_BOOL ? LCL_UCHAR : type);
}

/* The type by which its elements convert to and from Lua. */
static inline const struct lcl_type *lcl_lua_type(enum lcl_scalar type) {
    return type == LCL_BOOL ? lcl_bool_type() : lcl_scalar_type(type);
}

static inline size_t lcl_dtype_size(enum lcl_scalar type) {
    return lcl_scalar_type(type)->size;
}

/* Its name in Lua, and in OpenCL C. */
const char *lcl_dtype_name(enum lcl_scalar type);
static inline const char *lcl_c_name(enum lcl_scalar type) {
    return lcl_stored_type(type)->name;
}

/* The signed integer of the same size; the unsigned one follows it. */
enum lcl_scalar lcl_signed_twin(enum lcl_scalar type);

/* Double, or float where a device of the context lacks it. */
enum lcl_scalar lcl_widest_float(const struct lcl_context *context);

/* Whether these integers lose digits in the widest float because it is not double. */
bool lcl_rounds_integers(enum lcl_scalar type, const struct lcl_context *context);
/* An integer type holds the numbers from the first up to, and without, the second. */
double lcl_least_of(enum lcl_scalar type);
double lcl_end_of(enum lcl_scalar type);

/* For a number beside a ulong. A negative Lua integer is also how values from 2^63 are read, and
 * the two meanings give different results. */
void lcl_refuse_negative(lua_State *L, int index, const char *what);

/* Raises for double on a device without it. */
void lcl_require_dtype(lua_State *L, enum lcl_scalar type, const struct lcl_context *context);
enum lcl_scalar lcl_check_dtype(lua_State *L, int index, const struct lcl_context *context);

enum lcl_scalar lcl_promote(enum lcl_scalar a, enum lcl_scalar b,
                            const struct lcl_context *context);

/* The type in which sums and products of this one are taken. */
enum lcl_scalar lcl_sum_type(enum lcl_scalar type);

/* One element, in the low bytes of a number. Booleans count as 0 and 1. */
bool lcl_to_element(lua_State *L, int index, enum lcl_scalar type, uint64_t *bits);
uint64_t lcl_check_element(lua_State *L, int index, enum lcl_scalar type,
                           const struct lcl_path *path);
void lcl_push_element(lua_State *L, enum lcl_scalar type, const void *in);

#endif
