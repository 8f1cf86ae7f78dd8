/* Masks, and what they pick. */
#ifndef LCL_ARRAY_KERNELS_FILTER_H
#define LCL_ARRAY_KERNELS_FILTER_H

#include "array/api/take.h"

/* Raises unless the mask has the lengths of `shape` from `axis` on. A length of 0 fits any. */
void lcl_check_mask_fits(lua_State *L, const struct lcl_node *mask, const struct lcl_shape *shape,
                         unsigned axis);

/* These wait. A line of the positions, from 1 in row-major order, at which the mask is true. */
struct lcl_node *lcl_true_positions(lua_State *L, struct lcl_queue *queue, struct lcl_node *mask);

/* The mask covers the array's axes from `axis` on. */
struct lcl_selection lcl_select_masked(lua_State *L, struct lcl_array *array, unsigned axis,
                                       struct lcl_node *mask);
int lcl_push_filtered(lua_State *L, struct lcl_array *array, unsigned axis, struct lcl_node *mask);

#endif
