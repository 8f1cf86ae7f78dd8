/* Puts tasks into one kernel, for as long as they fit. */
#ifndef LCL_ARRAY_SCHEDULE_FUSE_H
#define LCL_ARRAY_SCHEDULE_FUSE_H

#include "array/schedule/step.h"

/* A node to store, a write, or with `passed`, an input of an algorithm. */
struct lcl_task {
    struct lcl_node *node;
    struct lcl_write *write;
    bool passed;
};

enum lcl_outcome {
    LCL_FUSED,
    LCL_NEEDS_NODE, /* `needed` must be stored first */
    LCL_TOO_LARGE,
    LCL_APART, /* it belongs in another kernel */
};

struct lcl_fusion {
    struct lcl_step *step;
    const struct lcl_tuning *tuning;
    uint64_t visit;
    const struct lcl_task *task;
    unsigned task_count;
    unsigned shares[LCL_MAX_TASKS]; /* for each, a bit for the earlier ones whose work it uses */
    size_t local_bytes;
    bool finishes;   /* the task has an element for each of the reductions' results */
    unsigned rounds; /* of the loops that are open */
    bool charges;    /* false below a node that is bought: its inputs paid for the same work */
    enum lcl_outcome outcome;
    struct lcl_node *needed;
};

void lcl_fusion_begin(struct lcl_fusion *fusion, struct lcl_state *state, struct lcl_step *step,
                      const struct lcl_tuning *tuning);

/* Leaves the step as it was, unless the task is fused. */
enum lcl_outcome lcl_fuse(struct lcl_fusion *fusion, const struct lcl_task *task);

struct lcl_result *lcl_add_result(struct lcl_fusion *fusion, struct lcl_result result);

bool lcl_parameters_fit(const struct lcl_fusion *fusion);

#endif
