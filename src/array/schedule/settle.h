/* Finishes a fused step: merges its axes, and lays out its arguments. */
#ifndef LCL_ARRAY_SCHEDULE_SETTLE_H
#define LCL_ARRAY_SCHEDULE_SETTLE_H

#include "array/schedule/step.h"

void lcl_settle(struct lcl_step *step, const struct lcl_tuning *tuning);

/* The vector width that streams through its memory fastest. */
unsigned lcl_step_width(const struct lcl_step *step, const struct lcl_tuning *tuning);

#endif
