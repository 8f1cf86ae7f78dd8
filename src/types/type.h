/* Element types: scalars, vectors and structs, with the device's layout. */
#ifndef LCL_TYPES_TYPE_H
#define LCL_TYPES_TYPE_H

#include "base/object.h"

/* Each signed integer is followed by its unsigned twin. */
enum lcl_scalar {
    LCL_CHAR,
    LCL_UCHAR,
    LCL_SHORT,
    LCL_USHORT,
    LCL_INT,
    LCL_UINT,
    LCL_LONG,
    LCL_ULONG,
    LCL_HALF,
    LCL_FLOAT,
    LCL_DOUBLE,
    LCL_BYTE,
    LCL_STRUCT,
};

struct lcl_type {
    const char *name;
    enum lcl_scalar scalar;
    unsigned width; /* 1 unless it is a vector */
    size_t size, alignment;
    struct lcl_struct *record; /* the struct that this is part of, which holders must reference */
};

/* Every scalar but byte at each of its six widths, then byte, then bool. */
enum { LCL_WIDTHS = 6, LCL_BUILTIN_TYPES = LCL_BYTE * LCL_WIDTHS + 2 };
extern const struct lcl_type lcl_builtin_types[LCL_BUILTIN_TYPES];

static inline const struct lcl_type *lcl_scalar_type(enum lcl_scalar scalar) {
    return &lcl_builtin_types[(size_t)scalar * LCL_WIDTHS];
}

/* It is stored as a uchar, and is true or false in Lua. */
static inline const struct lcl_type *lcl_bool_type(void) {
    return &lcl_builtin_types[LCL_BUILTIN_TYPES - 1];
}

/* Whether one value is one Lua number. */
static inline bool lcl_is_number(const struct lcl_type *type) {
    return type->width == 1 && !type->record && type != lcl_bool_type();
}

static inline const struct lcl_type *lcl_type_ref(const struct lcl_type *type) {
    if (type) lcl_ref(type->record);
    return type;
}

static inline void lcl_type_unref(const struct lcl_type *type) {
    if (type) lcl_unref(type->record);
}

/* The built-in type of this name, or NULL. */
const struct lcl_type *lcl_find_type(const char *name);

/* A type's name or a struct. */
const struct lcl_type *lcl_check_type(lua_State *L, int index, const char *what);
void lcl_push_type(lua_State *L, const struct lcl_type *type);

/* Structs are the same if their names and members are. */
bool lcl_same_type(const struct lcl_type *a, const struct lcl_type *b);

/* Raises unless the types are the same or one of them is byte. */
void lcl_check_types_agree(lua_State *L, const struct lcl_type *source,
                           const struct lcl_type *target);

extern const struct lcl_function lcl_type_functions[];

#endif
