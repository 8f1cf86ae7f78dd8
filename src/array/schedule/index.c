#include "array/schedule/index.h"

struct lcl_axes lcl_merged_axes(const struct lcl_shape *shape, const ptrdiff_t *stride) {
    struct lcl_axes axes;
    axes.rank = 0;
    for (unsigned i = 0; i < shape->rank; i++) {
        size_t length = shape->length[i];
        if (length == 1) continue;
        if (axes.rank && axes.stride[axes.rank - 1] == stride[i] * (ptrdiff_t)length)
            length *= axes.length[--axes.rank];
        axes.length[axes.rank] = length;
        axes.stride[axes.rank++] = stride[i];
    }
    return axes;
}

/* The range of each coordinate. */
struct reach {
    ptrdiff_t low[LCL_MAX_RANK], high[LCL_MAX_RANK];
};

/* Splits a step of the flat position into a step of each coordinate, and returns what that is by
 * the strides. It may be taken from `fewest` to `most` times. */
static ptrdiff_t convert(const struct lcl_axes *axes, ptrdiff_t step, size_t fewest, size_t most,
                         struct reach *reach) {
    ptrdiff_t converted = 0;
    for (unsigned i = axes->rank; step && i-- > 0;) {
        ptrdiff_t digit = i ? step % (ptrdiff_t)axes->length[i] : step;
        step = i ? step / (ptrdiff_t)axes->length[i] : 0;
        converted += digit * axes->stride[i];
        reach->low[i] += digit * (ptrdiff_t)(digit < 0 ? most : fewest);
        reach->high[i] += digit * (ptrdiff_t)(digit < 0 ? fewest : most);
    }
    return converted;
}

/* The result is exact if no coordinate can leave its axis, and so carry into the next. */
bool lcl_compose(const struct lcl_index *index, const struct lcl_shape *domain,
                 const struct lcl_axes *axes, struct lcl_index *result) {
    struct reach reach = {0};
    *result =
        (struct lcl_index){index->domain, .offset = convert(axes, index->offset, 1, 1, &reach)};
    for (unsigned i = 0; i < domain->rank; i++)
        result->stride[i] = convert(axes, index->stride[i], 0, domain->length[i] - 1, &reach);
    for (unsigned i = 0; i < index->term_count; i++) {
        struct lcl_index_term term = index->terms[i];
        term.stride = convert(axes, term.stride, 0, term.length - 1, &reach);
        if (term.stride) result->terms[result->term_count++] = term;
    }
    for (unsigned i = 1; i < axes->rank; i++)
        if (reach.low[i] < 0 || reach.high[i] >= (ptrdiff_t)axes->length[i]) return false;
    return true;
}

/* Granlund and Montgomery's division by an invariant: with 2^shift the first power that is not
 * below the length, i / length is (i + the high half of i * magic) >> shift. */
int64_t *lcl_put_divisor(int64_t *out, size_t length) {
    unsigned shift = 0;
    while (shift < 31 && ((size_t)1 << shift) < length) shift++;
    uint64_t magic = ((((uint64_t)1 << shift) - length) << 32) / LCL_MAX(length, 1) + 1;
    *out++ = (int64_t)length;
    *out++ = (int64_t)(uint32_t)magic;
    *out++ = shift;
    return out;
}
