/* The element types of arrays, and NumPy's rules for mixing them. */
#ifndef LCL_ARRAY_GRAPH_DTYPE_H
#define LCL_ARRAY_GRAPH_DTYPE_H

#include "runtime/context.h"
#include "types/convert.h"

enum lcl_dtype {
    LCL_BOOL,
    LCL_INT8,
    LCL_UINT8,
    LCL_INT16,
    LCL_UINT16,
    LCL_INT32,
    LCL_UINT32,
    LCL_INT64,
    LCL_UINT64,
    LCL_FLOAT16,
    LCL_FLOAT32,
    LCL_FLOAT64,
    LCL_COMPLEX64,
    LCL_COMPLEX128,
    LCL_DTYPES
};

/* All that is known of a type is in its row. */
struct lcl_dtype_row {
    const char *name;       /* in Lua */
    char kind;              /* NumPy's letter: 'b', 'i', 'u', 'f' or 'c' */
    unsigned size, digits;  /* the bytes, and the bits of magnitude that it holds exactly */
    enum lcl_scalar stored; /* in memory; a bool is 0 or 1, and a complex number is two */
};

extern const struct lcl_dtype_row lcl_dtypes[LCL_DTYPES];

static inline bool lcl_is_float(enum lcl_dtype type) {
    return lcl_dtypes[type].kind == 'f';
}

static inline bool lcl_is_complex(enum lcl_dtype type) {
    return lcl_dtypes[type].kind == 'c';
}

static inline bool lcl_is_inexact(enum lcl_dtype type) {
    return lcl_is_float(type) || lcl_is_complex(type);
}

/* The type of a complex number's parts. Any other type is its own. */
static inline enum lcl_dtype lcl_real_type(enum lcl_dtype type) {
    return !lcl_is_complex(type) ? type : type == LCL_COMPLEX64 ? LCL_FLOAT32 : LCL_FLOAT64;
}

/* The least complex type that holds this float or complex one. */
static inline enum lcl_dtype lcl_complex_type(enum lcl_dtype type) {
    return lcl_real_type(type) == LCL_FLOAT64 ? LCL_COMPLEX128 : LCL_COMPLEX64;
}

/* A kernel only moves and converts halves. Whatever computes with them takes them as this. */
static inline enum lcl_dtype lcl_computing_type(enum lcl_dtype type) {
    return type == LCL_FLOAT16 ? LCL_FLOAT32 : type;
}

static inline bool lcl_is_signed(enum lcl_dtype type) {
    return lcl_dtypes[type].kind == 'i';
}

static inline bool lcl_is_integer(enum lcl_dtype type) {
    return lcl_is_signed(type) || lcl_dtypes[type].kind == 'u';
}

static inline const struct lcl_type *lcl_stored_type(enum lcl_dtype type) {
    return lcl_scalar_type(lcl_dtypes[type].stored) + lcl_is_complex(type); /* the next is 2 wide */
}

/* The type by which its elements convert to and from Lua, unless they are complex. */
static inline const struct lcl_type *lcl_lua_type(enum lcl_dtype type) {
    return type == LCL_BOOL ? lcl_bool_type() : lcl_stored_type(type);
}

static inline size_t lcl_dtype_size(enum lcl_dtype type) {
    return lcl_dtypes[type].size;
}

static inline const char *lcl_dtype_name(enum lcl_dtype type) {
    return lcl_dtypes[type].name;
}

static inline const char *lcl_c_name(enum lcl_dtype type) {
    return lcl_stored_type(type == LCL_FLOAT16 ? LCL_UINT16 : type)->name;
}

/* The highest bit of an element, which is its sign if it has one. */
static inline uint64_t lcl_top_bit(enum lcl_dtype type) {
    return (uint64_t)1 << (8 * lcl_dtype_size(type) - 1);
}

/* An integer element as 64 bits, with its sign carried through them. */
static inline int64_t lcl_extended(enum lcl_dtype type, uint64_t bits) {
    unsigned unused = 64 - 8 * (unsigned)lcl_dtype_size(type);
    return lcl_is_signed(type) ? (int64_t)(bits << unused) >> unused : (int64_t)bits;
}

/* LCL_DTYPES if there is none. */
enum lcl_dtype lcl_find_dtype(char kind, size_t size);

/* The integers of the same size, or of that of a complex number's part. */
static inline enum lcl_dtype lcl_signed_twin(enum lcl_dtype type) {
    return lcl_find_dtype('i', lcl_dtype_size(lcl_real_type(type)));
}

static inline enum lcl_dtype lcl_unsigned_twin(enum lcl_dtype type) {
    return lcl_find_dtype('u', lcl_dtype_size(lcl_real_type(type)));
}

/* Signed sums and products overflow undefinedly, so kernels take them in this type. */
static inline enum lcl_dtype lcl_wrapping_type(enum lcl_dtype type) {
    return lcl_is_signed(type) ? lcl_unsigned_twin(type) : type;
}

/* Double, or float where a device of the context lacks it. */
enum lcl_dtype lcl_widest_float(const struct lcl_context *context);

/* Whether these integers lose digits in the widest float because it is not double. */
bool lcl_rounds_integers(enum lcl_dtype type, const struct lcl_context *context);
/* An integer type holds the numbers from the first up to, and without, the second. */
double lcl_least_of(enum lcl_dtype type);
double lcl_end_of(enum lcl_dtype type);

/* For a number beside a ulong. A negative Lua integer is also how values from 2^63 are read, and
 * the two meanings give different results. */
void lcl_refuse_negative(lua_State *L, int index, const char *what);

/* Both raise for double on a device without it. The second may have no context. */
void lcl_require_dtype(lua_State *L, enum lcl_dtype type, const struct lcl_context *context);
enum lcl_dtype lcl_check_dtype(lua_State *L, int index, const struct lcl_context *context);

enum lcl_dtype lcl_promote(enum lcl_dtype a, enum lcl_dtype b, const struct lcl_context *context);

/* The same for any number of types, with a bit for each. */
enum lcl_dtype lcl_promote_all(unsigned types, const struct lcl_context *context);

/* The type in which sums and products of this one are taken. */
enum lcl_dtype lcl_sum_type(enum lcl_dtype type);

/* One real element, in the low bytes of a number. Booleans count as 0 and 1. */
bool lcl_to_element(lua_State *L, int index, enum lcl_dtype type, uint64_t *bits);
uint64_t lcl_check_element(lua_State *L, int index, enum lcl_dtype type,
                           const struct lcl_path *path);

/* Whether it is a table {re =, im =}, and not a list. */
bool lcl_is_complex_value(lua_State *L, int index);

/* One element of any type, and a list of them. */
void lcl_pack_element(lua_State *L, int index, enum lcl_dtype type, void *out,
                      const struct lcl_path *path);
void lcl_push_element(lua_State *L, enum lcl_dtype type, const void *in);
void lcl_pack_elements(lua_State *L, int index, enum lcl_dtype type, void *out, size_t count,
                       const struct lcl_path *path);
void lcl_push_elements(lua_State *L, enum lcl_dtype type, const void *in, size_t count);

/* The name of the metatable of complex values, which lua/opencl/array/complex.lua fills. */
#define LCL_COMPLEX_VALUE "opencl.complex"

#endif
