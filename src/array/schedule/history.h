/* Keeps a program whose expressions never repeat from building without end. */
#ifndef LCL_ARRAY_SCHEDULE_HISTORY_H
#define LCL_ARRAY_SCHEDULE_HISTORY_H

#include "array/schedule/step.h"

enum { LCL_HISTORY_BITS = 10 };

/* By digest. An entry that is lost to a collision costs at most a build, or some unfused runs. */
struct lcl_history {

    uint64_t accepted[1 << LCL_HISTORY_BITS];
    struct lcl_tally {
        uint64_t digest;
        double amount;
    } families[1 << LCL_HISTORY_BITS], waiting[1 << LCL_HISTORY_BITS];
};

/* If not, its operations should run one by one, in small kernels that are soon all built. */
bool lcl_is_worth_building(struct lcl_history *history, const struct lcl_step *step,
                           const struct lcl_tuning *tuning);

#endif
