/* Decides where a step's writes go, so that none spoils what the step or another value reads. */
#ifndef LCL_ARRAY_SCHEDULE_WRITES_H
#define LCL_ARRAY_SCHEDULE_WRITES_H

#include "array/schedule/fuse.h"

/* Returns a write whose target must be preserved first, or NULL. */
struct lcl_write *lcl_place_writes(struct lcl_fusion *fusion);

#endif
