#include "types/type.h"

#include "base/arguments.h"
#include "base/wrapper.h"
#include "types/struct.h"

#include <string.h>

#define TYPE(name, scalar, width, size)                                                            \
    { name, scalar, width, size, size, NULL }
#define FAMILY(name, scalar, size)                                                                 \
    TYPE(name, scalar, 1, size), TYPE(name "2", scalar, 2, 2 * (size)),                            \
        TYPE(name "3", scalar, 3, 4 * (size)), TYPE(name "4", scalar, 4, 4 * (size)),              \
        TYPE(name "8", scalar, 8, 8 * (size)), TYPE(name "16", scalar, 16, 16 * (size))

const struct lcl_type lcl_builtin_types[LCL_BUILTIN_TYPES] = {
    FAMILY("char", LCL_CHAR, sizeof(cl_char)),
    FAMILY("uchar", LCL_UCHAR, sizeof(cl_uchar)),
    FAMILY("short", LCL_SHORT, sizeof(cl_short)),
    FAMILY("ushort", LCL_USHORT, sizeof(cl_ushort)),
    FAMILY("int", LCL_INT, sizeof(cl_int)),
    FAMILY("uint", LCL_UINT, sizeof(cl_uint)),
    FAMILY("long", LCL_LONG, sizeof(cl_long)),
    FAMILY("ulong", LCL_ULONG, sizeof(cl_ulong)),
    FAMILY("half", LCL_HALF, sizeof(cl_half)),
    FAMILY("float", LCL_FLOAT, sizeof(cl_float)),
    FAMILY("double", LCL_DOUBLE, sizeof(cl_double)),
    TYPE("byte", LCL_BYTE, 1, 1),
    TYPE("bool", LCL_UCHAR, 1, 1),
};

const struct lcl_type *lcl_find_type(const char *name) {
    for (size_t i = 0; i < LCL_BUILTIN_TYPES; i++) {
        const struct lcl_type *type = &lcl_builtin_types[i];
        if (*type->name == *name && strcmp(type->name, name) == 0) return type;
    }
    return NULL;
}

const struct lcl_type *lcl_check_type(lua_State *L, int index, const char *what) {
    if (lua_type(L, index) == LUA_TSTRING) {
        const struct lcl_type *type = lcl_find_type(lcl_check_text(L, index, what));
        if (type) return type;
    }
    const struct lcl_struct *record = lcl_test(L, index, &lcl_struct_class, what);
    if (record) return &record->type;
    lcl_expected(L, index, what,
                 "char, uchar, short, ushort, int, uint, long, ulong, half, float, double, a "
                 "vector of one (2, 3, 4, 8 or 16 wide), bool, byte or a cl.struct");
}

void lcl_push_type(lua_State *L, const struct lcl_type *type) {
    if (type->record)
        lcl_push(L, type->record);
    else
        lua_pushstring(L, type->name);
}

bool lcl_same_type(const struct lcl_type *a, const struct lcl_type *b) {
    return a == b || (a->record && b->record && a->size == b->size &&
                      a->record->fingerprint == b->record->fingerprint);
}

void lcl_check_types_agree(lua_State *L, const struct lcl_type *source,
                           const struct lcl_type *target) {
    if (lcl_same_type(source, target) || source->scalar == LCL_BYTE || target->scalar == LCL_BYTE)
        return;
    if (source->size == 1 && target->size == 1 && source->scalar == LCL_UCHAR &&
        target->scalar == LCL_UCHAR)
        return; /* one of them is bool */
    lcl_error(L, "the source holds %s and the target %s; use :view to reinterpret one of them",
              source->name, target->name);
}

static int size_of(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)lcl_check_type(L, 1, "type")->size);
    return 1;
}

const struct lcl_function lcl_type_functions[] = {{"sizeof", size_of, 1}, {0}};
