/* Elements that are named by indices, as take, put and their relatives have them. */
#ifndef LCL_ARRAY_API_TAKE_H
#define LCL_ARRAY_API_TAKE_H

#include "array/api/array.h"

/* The axes from `axis` up to, and without, `end_axis` count as one, in row-major order. */
struct lcl_selection {
    struct lcl_array *array;
    unsigned axis, end_axis;
    struct lcl_node *indices; /* from 1 or from the end, and not checked yet */
    struct lcl_shape shape;   /* the array's, with that of the indices in place of those axes */
    bool distinct;            /* they are known not to repeat, as when they come from a mask */
};

static inline size_t lcl_rows_of(const struct lcl_selection *selection) {
    return lcl_size_between(&selection->array->view.shape, selection->axis, selection->end_axis);
}

/* The narrowest type for positions among so many. */
static inline enum lcl_dtype lcl_position_type(size_t rows) {
    return rows < LCL_WIDE_FROM ? LCL_INT32 : LCL_INT64;
}

/* The array's shape, with `middle` in place of the selected axes. */
struct lcl_shape lcl_selected_shape(lua_State *L, const struct lcl_selection *selection,
                                    const struct lcl_shape *middle);

struct lcl_selection lcl_select(lua_State *L, struct lcl_array *array, unsigned axis,
                                unsigned end_axis, struct lcl_node *indices);

/* The array at index 1, its indices at 2, and at `axis_index` an axis, by default the first. */
struct lcl_selection lcl_check_selection(lua_State *L, int axis_index);

/* An axis or {axis =} at `index`, counted from 0. */
unsigned lcl_optional_axis(lua_State *L, int index, const struct lcl_shape *shape,
                           unsigned fallback);

/* Checks the indices, and gives the elements that they name. */
struct lcl_node *lcl_take(lua_State *L, const struct lcl_selection *selection);

/* Checks indices into `rows`, and gives them as positions of this type, from 0. */
struct lcl_node *lcl_checked_positions(lua_State *L, const struct lcl_array *array,
                                       struct lcl_node *indices, size_t rows, enum lcl_dtype type);

/* In in_range.c. */
bool lcl_are_known_good(const struct lcl_node *indices, size_t rows);

/* Raises unless every index names one of `rows`. Unless their bounds are known, that takes a wait.
 */
void lcl_check_in_range(lua_State *L, struct lcl_queue *queue, struct lcl_node *indices,
                        size_t rows);

#endif
