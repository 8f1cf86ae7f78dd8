/* Indices along the first axis, as take, put and add_at have them. */
#ifndef LCL_ARRAY_API_TAKE_H
#define LCL_ARRAY_API_TAKE_H

#include "array/api/array.h"

/* The integer array, table or number at index 2. `picked` gets the shape of the rows it names. */
struct lcl_node *lcl_check_indices(lua_State *L, const struct lcl_array *array,
                                   struct lcl_shape *picked);

/* In in_range.c. */
bool lcl_are_known_good(const struct lcl_node *indices, size_t rows);

/* Raises unless every index names one of `rows`. Unless their bounds are known, that takes a wait.
 */
void lcl_check_in_range(lua_State *L, struct lcl_queue *queue, struct lcl_node *indices,
                        size_t rows);

#endif
