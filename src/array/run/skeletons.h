/* Launches the scheduler's own kernels. */
#ifndef LCL_ARRAY_RUN_SKELETONS_H
#define LCL_ARRAY_RUN_SKELETONS_H

#include "array/run/launch.h"

/* For a map or a reduction, whose buffers all have blocks. */
struct lcl_event *lcl_launch_step(lua_State *L, const struct lcl_route *route,
                                  const struct lcl_tuning *tuning, const struct lcl_step *step);

#endif
