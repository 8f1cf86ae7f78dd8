/* What stands in the brackets of x[...], or in those of slice. */
#ifndef LCL_ARRAY_API_SUBSCRIPT_H
#define LCL_ARRAY_API_SUBSCRIPT_H

#include "array/api/array.h"

/* {first, last, step}, of which any may be absent. */
struct lcl_range {
    lua_Integer given[3];
    bool present[3];
};

struct lcl_item {
    enum { LCL_PICK, LCL_RANGE, LCL_ELLIPSIS, LCL_NEW_AXIS, LCL_INTEGERS, LCL_MASK } kind;
    struct lcl_range range; /* a pick's position is its first */
    struct lcl_node *node;  /* of indices or a mask */
    unsigned span;          /* how many axes it names */
    unsigned from, to; /* the first of them, in the array and in the view that is cut from it */
};

enum { LCL_MAX_ITEMS = 2 * LCL_MAX_RANK + 1 };

struct lcl_subscript {
    unsigned count, array_count;
    const struct lcl_item *culprit; /* the item that is out of range */
    struct lcl_item items[LCL_MAX_ITEMS];
    const struct lcl_item *arrays[LCL_MAX_ITEMS]; /* those of them that have a node */
};

/* What kernels/ does for subscripts with arrays in them. `cut` is what the other items leave of the
 * array. The first pushes the result. */
struct lcl_selector {
    void (*get)(lua_State *L, struct lcl_array *array, const struct lcl_view *cut,
                const struct lcl_subscript *subscript);
    void (*set)(lua_State *L, struct lcl_array *array, const struct lcl_view *cut,
                const struct lcl_subscript *subscript, struct lcl_node *values);
};

/* The array's hooks in struct lcl_binding, and its __newindex. */
void lcl_array_index(lua_State *L, void *self);
bool lcl_array_index_quickly(lua_State *L, void *self);
const char *lcl_array_advise(lua_State *L, void *self, const char *key);
int lcl_array_newindex(lua_State *L);

int lcl_slice(lua_State *L);
int lcl_slice_quickly(lua_State *L);

#endif
