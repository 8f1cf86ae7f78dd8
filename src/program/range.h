/* The work-items of a launch. */
#ifndef LCL_PROGRAM_RANGE_H
#define LCL_PROGRAM_RANGE_H

#include "program/kernel.h"

struct lcl_range {
    cl_uint dimensions;
    bool has_group, has_offset;
    size_t size[3], group[3], offset[3];
};

/* Reads an integer or a table. Returns the index of the table if it may have other options, or 0.
 */
int lcl_check_work_range(lua_State *L, int index, const struct lcl_kernel *kernel,
                         struct lcl_range *range);

/* Raises if the group is more than `device` can run. */
void lcl_check_group(lua_State *L, const struct lcl_kernel *kernel, const struct lcl_range *range,
                     const struct lcl_device *device);

/* The group to give the driver, or NULL for its own choice. It may point to `chosen`. */
const size_t *lcl_group_for(const struct lcl_range *range, const struct lcl_device *device,
                            size_t *chosen);

static inline bool lcl_range_is_empty(const struct lcl_range *range) {
    return !range->size[0] || !range->size[1] || !range->size[2];
}

#endif
