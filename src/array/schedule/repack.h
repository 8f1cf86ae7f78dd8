/* A small operand that a large kernel reads over and over, across its rows, is first copied so that
 * those reads run along them. */
#ifndef LCL_ARRAY_SCHEDULE_REPACK_H
#define LCL_ARRAY_SCHEDULE_REPACK_H

#include "array/schedule/step.h"

/* Makes one such load of a settled step a view of a copy, which it returns pinned; else NULL. */
struct lcl_node *lcl_repack(lua_State *L, const struct lcl_step *step,
                            const struct lcl_tuning *tuning);

#endif
