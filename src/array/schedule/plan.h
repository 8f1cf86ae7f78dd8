/* Turns nodes into a step's instructions. What adds to a step gives LCL_NONE if it cannot, and
 * leaves the reason as the fusion's outcome. */
#ifndef LCL_ARRAY_SCHEDULE_PLAN_H
#define LCL_ARRAY_SCHEDULE_PLAN_H

#include "array/schedule/fuse.h"

static inline unsigned lcl_refuse_task(struct lcl_fusion *f, enum lcl_outcome outcome) {
    if (f->outcome == LCL_FUSED) f->outcome = outcome;
    return LCL_NONE;
}

static inline void lcl_share_work(struct lcl_fusion *f, unsigned task) {
    f->shares[f->task_count] |= 1U << task;
}

/* The instruction that gives a node's elements at an index. The second computes even a kept one. */
unsigned lcl_plan(struct lcl_fusion *f, struct lcl_node *node, unsigned index);
unsigned lcl_plan_inline(struct lcl_fusion *f, struct lcl_node *node, unsigned index);

/* From row-major positions in the view's shape to those of its layout. */
unsigned lcl_index_through(struct lcl_fusion *f, unsigned index, const struct lcl_view *view);

unsigned lcl_add_index(struct lcl_fusion *f, const struct lcl_index *index);
unsigned lcl_add_buffer(struct lcl_fusion *f, struct lcl_buffer buffer);
unsigned lcl_add_access(struct lcl_fusion *f, unsigned buffer, unsigned index,
                        const struct lcl_view *view);
unsigned lcl_add_number(struct lcl_fusion *f, struct lcl_node *node, enum lcl_dtype type,
                        const uint64_t *element);

#endif
