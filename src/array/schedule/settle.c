#include "array/schedule/settle.h"

#include "array/schedule/index.h"

#include <string.h>

enum { WIDEST = 16 };

static bool can_merge(const struct lcl_step *step, unsigned domain, unsigned outer,
                      unsigned inner) {
    ptrdiff_t length = (ptrdiff_t)step->domains[domain].shape.length[inner];
    LCL_EACH_IN(index, step, indices) {
        if (index->domain != domain || index->stride[outer] == index->stride[inner] * length)
            continue;
        LCL_EACH_IN(access, step, accesses)
            if (&step->indices[access->index] == index) return false;
    }
    return true;
}

/* Gives the length of each merged axis, and the last of the axes that it is made of. */
static unsigned merge_axes(const struct lcl_step *step, unsigned domain, size_t *length,
                           unsigned *last) {
    const struct lcl_shape *shape = &step->domains[domain].shape;
    unsigned rank = 0;
    for (unsigned axis = 0; axis < shape->rank; axis++) {
        if (shape->length[axis] == 1) continue;
        if (rank && can_merge(step, domain, last[rank - 1], axis))
            length[rank - 1] *= shape->length[axis];
        else
            length[rank++] = shape->length[axis];
        last[rank - 1] = axis;
    }
    return rank;
}

static enum lcl_pattern pattern_of(const ptrdiff_t *stride, const size_t *length, unsigned rank) {
    bool flat = true, single = true;
    ptrdiff_t packed = 1;
    for (unsigned i = rank; i-- > 0; packed *= (ptrdiff_t)length[i]) {
        flat &= stride[i] == packed;
        single &= stride[i] == 0;
    }
    if (flat || single) return flat ? LCL_FLAT : LCL_SINGLE;
    return stride[rank - 1] == 1 ? LCL_ROWS : stride[rank - 1] == 0 ? LCL_REPEATED : LCL_STRIDED;
}

static void settle_access(struct lcl_step *step, struct lcl_step_access *access,
                          struct lcl_domain *domain, const size_t *length) {
    const struct lcl_index *index = &step->indices[access->index];
    unsigned *count = &step->count.offsets;
    access->pattern = pattern_of(access->stride, length, domain->rank);
    size_t multiples = (size_t)index->offset | WIDEST;
    for (unsigned i = 0; access->pattern == LCL_ROWS && i < domain->rank; i++)
        multiples |= i + 1 < domain->rank ? (size_t)access->stride[i] : length[i];
    for (unsigned i = 0; i < index->term_count; i++) multiples |= (size_t)index->terms[i].stride;
    access->alignment = multiples & -multiples;
    access->direct = index->term_count == 0;
    access->leader = (unsigned)(access - step->accesses);
    memset(access->shift, 0, sizeof access->shift);
    access->offset_at = *count;
    step->offsets[(*count)++] = index->offset;
    for (unsigned i = 0; i < index->term_count; i++)
        step->offsets[(*count)++] = index->terms[i].stride;
    access->strides_at = 0;
    if (!lcl_needs_coordinates(access)) return;
    domain->indexed = true;
    const struct lcl_step_access *twin = &step->accesses[access->twin];
    access->strides_at = twin == access ? *count : twin->strides_at;
    for (unsigned i = 0; twin == access && i < domain->rank; i++)
        if (access->stride[i]) step->offsets[(*count)++] = access->stride[i];
}

static void settle_domain(struct lcl_step *step, unsigned number) {
    struct lcl_domain *domain = &step->domains[number];
    size_t length[LCL_MAX_RANK];
    unsigned last[LCL_MAX_RANK], rank = merge_axes(step, number, length, last);
    domain->rank = rank;
    domain->row = rank ? length[rank - 1] : 1;
    domain->height = rank > 1 ? length[rank - 2] : 1;
    domain->indexed = false;
    LCL_EACH_IN(access, step, accesses) {
        const struct lcl_index *index = &step->indices[access->index];
        if (index->domain != number) continue;
        for (unsigned i = 0; i < rank; i++) access->stride[i] = index->stride[last[i]];
        settle_access(step, access, domain, length);
    }
    domain->lengths_at = step->count.offsets;
    for (unsigned i = 1; domain->indexed && i < rank; i++)
        step->count.offsets =
            (unsigned)(lcl_put_divisor(&step->offsets[step->count.offsets], length[i]) -
                       step->offsets);
}

/* The largest element that it reads or writes in bulk. */
static size_t element_size(const struct lcl_step *step) {
    size_t size = 1;
    LCL_EACH_IN(access, step, accesses) {
        enum lcl_dtype type =
            access->buffer == LCL_NONE ? LCL_INT32 : step->buffers[access->buffer].type;
        if (access->pattern != LCL_SINGLE) size = LCL_MAX(size, lcl_dtype_size(type));
    }
    return size;
}

/* Whether it is one read or fill of a run of memory, which needs no kernel. */
static bool is_transfer(const struct lcl_step *step) {
    if (step->count.instructions != 1 || step->count.results != 1 ||
        step->results[0].old != LCL_NONE)
        return false;
    LCL_EACH_IN(access, step, accesses)
        if (access->pattern != LCL_FLAT || access->buffer == LCL_NONE) return false;
    return true;
}

void lcl_settle(struct lcl_step *step, const struct lcl_tuning *tuning) {
    for (unsigned i = 0; i < step->count.domains; i++) settle_domain(step, i);
    bool only_bytes = step->fold_count && tuning->gpu && element_size(step) == 1;
    LCL_EACH_IN(result, step, results) {
        if (result->phase != LCL_ROW_PHASE)
            step->phase_count = LCL_MAX(step->phase_count, result->phase + 1);
        only_bytes &= result->phase == 0 && step->fold_count == 1 &&
                      lcl_dtype_size(step->instructions[result->value].type) == 1;
    }
    if (step->results[0].role == LCL_PASSED)
        step->kind = LCL_ALGORITHM;
    else if (step->fold_count)
        step->kind = LCL_REDUCE;
    else if (is_transfer(step))
        step->kind = step->instructions[0].opcode == LCL_NUMBER ? LCL_FILL : LCL_COPY;
    else
        step->kind = LCL_MAP;
    if (!only_bytes) return;
    lcl_divide(&step->division, tuning, true);
    LCL_EACH_IN(result, step, results)
        if (result->role == LCL_REDUCED)
            step->buffers[result->buffer].size =
                step->division.outer * step->division.parts * step->division.inner;
}

/* A GPU gains from vectors only as aligned loads of 16 bytes, and without those does better if
 * neighbouring work-items read neighbouring elements. */
unsigned lcl_step_width(const struct lcl_step *step, const struct lcl_tuning *tuning) {
    if (!tuning->gpu) return WIDEST;
    unsigned width = (unsigned)LCL_MAX(16 / element_size(step), 2);
    LCL_EACH_IN(domain, step, domains)
        if ((domain->rank > 1 || step->form.by_rows) && domain->row % width) return 1;
    LCL_EACH_IN(access, step, accesses) {
        if (access->buffer == LCL_NONE) continue;
        if (!access->direct || lcl_is_complex(step->buffers[access->buffer].type) ||
            access->pattern == LCL_STRIDED || (lcl_is_in_runs(access) && access->alignment < width))
            return 1;
    }
    return width;
}
