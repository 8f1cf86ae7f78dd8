/* The arithmetic of indices. */
#ifndef LCL_ARRAY_SCHEDULE_INDEX_H
#define LCL_ARRAY_SCHEDULE_INDEX_H

#include "array/schedule/step.h"

#include <string.h>

/* A shape and its strides, without the axes that make no difference. */
struct lcl_axes {
    unsigned rank;
    size_t length[LCL_MAX_RANK];
    ptrdiff_t stride[LCL_MAX_RANK];
};

struct lcl_axes lcl_merged_axes(const struct lcl_shape *shape, const ptrdiff_t *stride);

/* `index` is a row-major position among `axes`. Gives the offset of that element by their strides,
 * unless that takes a division. */
bool lcl_compose(const struct lcl_index *index, const struct lcl_shape *domain,
                 const struct lcl_axes *axes, struct lcl_index *result);

static inline bool lcl_same_strides(const struct lcl_index *a, const struct lcl_index *b) {
    return a->domain == b->domain && memcmp(a->stride, b->stride, sizeof a->stride) == 0;
}

static inline bool lcl_same_terms(const struct lcl_index *a, const struct lcl_index *b) {
    return a->term_count == b->term_count &&
           memcmp(a->terms, b->terms, a->term_count * sizeof *a->terms) == 0;
}

/* Stores the three settings that DIVIDE takes, and returns their end. */
int64_t *lcl_put_divisor(int64_t *out, size_t length);

#endif
