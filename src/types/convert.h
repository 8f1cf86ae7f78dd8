/* The one conversion between Lua values and packed bytes. The bytes need no alignment. */
#ifndef LCL_TYPES_CONVERT_H
#define LCL_TYPES_CONVERT_H

#include "types/type.h"

/* Where a value stands, for errors: a name, a member of its parent, or (with no name) an item. */
struct lcl_path {
    const struct lcl_path *parent;
    const char *name;
    size_t position;
};

const char *lcl_show_path(lua_State *L, const struct lcl_path *path);

/* Stores the number at `index`, unless it is no number or `scalar` cannot hold it. Never raises. */
bool lcl_pack_scalar(lua_State *L, int index, enum lcl_scalar scalar, void *out);
void lcl_push_scalar(lua_State *L, enum lcl_scalar scalar, const void *in);

/* Stores one value of any type. Padding is zeroed. */
void lcl_pack(lua_State *L, int index, const struct lcl_type *type, void *out,
              const struct lcl_path *path);
void lcl_push_value(lua_State *L, const struct lcl_type *type, const void *in);

/* The length of the table at `index`, which must be a list. It is quick if that is as `expected`.
 */
lua_Integer lcl_check_row(lua_State *L, int index, size_t expected, const struct lcl_path *path);

/* Stores the first `count` items of the table at `index`. */
void lcl_pack_list(lua_State *L, int index, const struct lcl_type *type, void *out, size_t count,
                   const struct lcl_path *path);

/* The same for a value that must be a table of just `count` items. */
void lcl_pack_exactly(lua_State *L, int index, const struct lcl_type *type, void *out, size_t count,
                      const struct lcl_path *path);

/* Sets `count` items of the table at `index`, after the first `skipped`. */
void lcl_unpack_list(lua_State *L, int index, size_t skipped, const struct lcl_type *type,
                     const void *in, size_t count);

/* Pushes an empty table with room for `count` items, or raises if no table holds so many. */
void lcl_push_table_for(lua_State *L, size_t count);
void lcl_push_list(lua_State *L, const struct lcl_type *type, const void *in, size_t count);

#endif
