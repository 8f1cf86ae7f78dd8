/* Keeps a program whose expressions never repeat from building without end. */
#ifndef LCL_ARRAY_SCHEDULE_HISTORY_H
#define LCL_ARRAY_SCHEDULE_HISTORY_H

#include "array/schedule/step.h"

enum { LCL_HISTORY_BITS = 10, LCL_MAX_VARIANTS = 3 };

static inline uint64_t lcl_mix(uint64_t digest, uint64_t value) {
    digest = (digest + value) * UINT64_C(0x9E3779B97F4A7C15);
    return digest ^ digest >> 32;
}

/* By digest. An entry that is lost to a collision costs at most a build, or some unfused runs. */
struct lcl_history {
    bool backwards; /* the way that the last large kernel went */
    uint64_t accepted[1 << LCL_HISTORY_BITS];
    struct lcl_variants {
        uint64_t digest, details[LCL_MAX_VARIANTS];
    } variants[1 << LCL_HISTORY_BITS];
    struct lcl_tally {
        uint64_t digest;
        double amount;
    } families[1 << LCL_HISTORY_BITS], waiting[1 << LCL_HISTORY_BITS];
};

/* If not, its operations should run one by one, in small kernels that are soon all built. */
bool lcl_is_worth_building(struct lcl_history *history, const struct lcl_step *step,
                           const struct lcl_tuning *tuning);

/* Whether a detail, such as a short length, may be written into the code of this kind of kernel.
 * Only the first few may, so a loop in which it changes goes on with a kernel that takes any. */
bool lcl_may_specialise(struct lcl_history *history, uint64_t kind, uint64_t detail);

#endif
