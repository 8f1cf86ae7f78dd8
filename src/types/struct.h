/* cl.struct: a struct type, laid out as OpenCL C lays it out. */
#ifndef LCL_TYPES_STRUCT_H
#define LCL_TYPES_STRUCT_H

#include "base/scratch.h"
#include "types/type.h"

enum { LCL_MAX_MEMBERS = 1023, LCL_MAX_STRUCT_DEPTH = 32, LCL_MAX_STRUCT_SIZE = 1 << 30 };

struct lcl_member {
    char *name;
    const struct lcl_type *type;
    size_t length; /* of a fixed array; 0 for a single value */
    size_t offset;
};

struct lcl_struct {
    struct lcl_object object;
    struct lcl_type type;
    uint64_t fingerprint; /* of the name and the members, to any depth */
    uint64_t visit;       /* marks it during lcl_struct_gather */
    unsigned depth;
    size_t member_count;
    struct lcl_member members[];
};

extern const struct lcl_class lcl_struct_class;

/* A pinned struct with room for `capacity` members, to be added in order. */
struct lcl_struct *lcl_struct_new(lua_State *L, const char *name, size_t capacity);
void lcl_struct_add(lua_State *L, struct lcl_struct *record, const char *name,
                    const struct lcl_type *type, size_t length);

/* Adds to `all` the structs of `records` and those in them, once each, the inner ones first. */
void lcl_struct_gather(lua_State *L, struct lcl_struct *const *records, size_t count,
                       struct lcl_list *all);

/* Appends the OpenCL C that declares it, but not the structs in it. */
void lcl_struct_declare(lua_State *L, const struct lcl_struct *record, struct lcl_text *source);

/* A pinned copy that Lua never sees, and that is among the last defined. */
struct lcl_struct *lcl_struct_remember(lua_State *L, const struct lcl_struct *record);

/* The different structs of this name, newest first: those alive, and those among the last defined.
 * They must not be pushed. */
enum { LCL_KNOWN_STRUCTS = 1024 };
struct lcl_list *lcl_structs_named(lua_State *L, const char *name);

extern const struct lcl_function lcl_struct_functions[];

#endif
