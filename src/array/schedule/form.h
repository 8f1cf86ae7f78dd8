/* Chooses how a settled step's kernel goes through its elements. */
#ifndef LCL_ARRAY_SCHEDULE_FORM_H
#define LCL_ARRAY_SCHEDULE_FORM_H

#include "array/schedule/history.h"

/* An algorithm's step keeps the plainest form, which takes any elements in any order. */
void lcl_choose_form(struct lcl_step *step, const struct lcl_tuning *tuning,
                     struct lcl_history *history);

#endif
