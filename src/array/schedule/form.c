#include "array/schedule/form.h"

#include "array/schedule/settle.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGE = 1 << 20, /* elements */
    FEWEST_TAPS = 3,
    MANY_TAPS = 12,
    FARTHEST_TAP = 1 << 12,
};

static void find_uniform(struct lcl_step *step) {
    LCL_EACH_IN(instruction, step, instructions) {
        bool uniform = instruction->opcode != LCL_FOLDED || step->division.inner == 1;
        for (unsigned i = 0; i < instruction->input_count; i++)
            uniform &= step->instructions[step->links[instruction->first_link + i]].uniform;
        if (instruction->opcode == LCL_FETCH) {
            struct lcl_step_access *access = &step->accesses[instruction->item];
            access->direct = uniform;
            uniform &= access->pattern == LCL_SINGLE || access->pattern == LCL_REPEATED;
        }
        instruction->uniform = uniform;
    }
}

static bool have_same_terms(const struct lcl_index *a, const struct lcl_index *b) {
    bool same = a->term_count == b->term_count;
    for (unsigned i = 0; same && i < a->term_count; i++)
        same = a->terms[i].stride == b->terms[i].stride;
    return same;
}

/* Splits the way from the leader into the nearest whole steps along each axis. */
static bool find_shift(const struct lcl_step *step, struct lcl_step_access *access,
                       const struct lcl_step_access *leader) {
    const struct lcl_index *own = &step->indices[access->index],
                           *other = &step->indices[leader->index];
    unsigned rank = step->domains[0].rank;
    ptrdiff_t way = own->offset - other->offset;
    int16_t shift[LCL_MAX_SHIFT_RANK] = {0};
    for (unsigned back = LCL_MIN(rank, LCL_MAX_SHIFT_RANK); way && back-- > 0;) {
        ptrdiff_t stride = access->stride[rank - 1 - back], half = labs(stride) / 2;
        if (stride == 0 || labs(way) <= half) continue;
        ptrdiff_t steps = stride == 1 ? way : (way + (way < 0 ? -half : half)) / stride;
        if (labs(steps) > FARTHEST_TAP) return false;
        shift[back] = (int16_t)steps;
        way -= steps * stride;
    }
    if (way || !have_same_terms(own, other)) return false;
    memcpy(access->shift, shift, sizeof shift);
    return true;
}

static void forget_taps(struct lcl_step *step) {
    LCL_EACH_IN(access, step, accesses) {
        access->leader = (unsigned)(access - step->accesses);
        memset(access->shift, 0, sizeof access->shift);
    }
}

/* Returns how many reads are of one buffer at a fixed way from another. */
static unsigned find_taps(struct lcl_step *step, struct lcl_history *history) {
    unsigned leaders[LCL_MAX_BUFFERS], taps = 0;
    uint64_t pattern = 0;
    memset(leaders, 0, step->count.buffers * sizeof *leaders);
    LCL_EACH_IN(access, step, accesses) {
        if (!lcl_is_direct(access) || !lcl_needs_coordinates(access)) continue;
        unsigned *first = &leaders[access->buffer]; /* from 1 */
        if (*first == 0) *first = access->leader + 1;
        const struct lcl_step_access *leader = &step->accesses[*first - 1];
        if (leader == access || leader->twin != access->twin || !find_shift(step, access, leader))
            continue;
        uint64_t shift;
        memcpy(&shift, access->shift, sizeof shift);
        pattern = lcl_mix(pattern, shift);
        access->leader = *first - 1;
        taps++;
    }
    uint64_t kind = lcl_mix(lcl_mix(step->count.instructions, step->count.links), taps);
    if (taps + 1 >= FEWEST_TAPS && lcl_may_specialise(history, kind, pattern)) return taps;
    if (taps) forget_taps(step);
    return 0;
}

static bool has_loops(const struct lcl_step *step) {
    return step->count.work > step->count.instructions;
}

/* With these known, an unrolled loop needs no arithmetic for its addresses. */
static bool may_fix_strides(const struct lcl_step *step, struct lcl_history *history) {
    if (!has_loops(step)) return false;
    uint64_t strides = 0;
    LCL_EACH_IN(access, step, accesses)
        for (unsigned i = 0; i < step->indices[access->index].term_count; i++)
            strides = lcl_mix(strides, (uint64_t)step->indices[access->index].terms[i].stride);
    return lcl_may_specialise(history, lcl_mix(step->count.work, step->count.links), strides);
}

static bool transposes(const struct lcl_step *step) {
    enum { LONG_ROW = 128 };
    const struct lcl_domain *domain = step->domains;
    if (domain->rank < 2 || domain->row < LONG_ROW) return false;
    LCL_EACH_IN(result, step, results)
        if (result->old != LCL_NONE) return false;
    LCL_EACH_IN(access, step, accesses) {
        if (access->buffer != LCL_NONE && access->pattern == LCL_STRIDED &&
            labs(access->stride[domain->rank - 2]) == 1)
            return true;
    }
    return false;
}

/* A GPU's item needs several loads in flight. A CPU gains only where the rows share many. The last
 * rows of a plane are computed twice, so they must be a small part of it. */
static unsigned choose_rows(const struct lcl_step *step, bool gpu, unsigned taps) {
    size_t height = step->domains[0].height, work = step->count.work * (gpu ? step->form.width : 1);
    unsigned rows = (gpu ? 4U : 1U) << (taps >= MANY_TAPS);
    while (rows > 1 &&
           (rows * work > LCL_MAX_WORK || lcl_round_up(height, rows) > height + height / 4))
        rows /= 2;
    return rows;
}

/* Whether it is large, and has a few rows that all read the same memory, as those of a stack do. */
static bool repeats_its_reads(const struct lcl_step *step, const struct lcl_tuning *tuning) {
    enum { FEW_ROWS = 8 };
    const struct lcl_domain *domain = step->domains;
    bool reads = false;
    if (domain->height < 2 || domain->height > FEW_ROWS || domain->row < 8 * tuning->small ||
        domain->height * step->count.work > LCL_MAX_INSTRUCTIONS)
        return false;
    LCL_EACH_IN(access, step, accesses) {
        if (access->value == LCL_NONE || !lcl_is_in_runs(access)) continue;
        if (access->stride[domain->rank - 2]) return false;
        reads = true;
    }
    return reads;
}

/* The code for uneven rows takes even ones too, so only a large kernel is worth a version for them.
 * A GPU has no other. */
static bool counts_as_even(const struct lcl_step *step, const struct lcl_tuning *tuning,
                           size_t row) {
    return row % step->form.width == 0 &&
           (tuning->gpu || step->form.width == 1 ||
            lcl_size_of(&step->domains[0].shape) >= 8 * tuning->small);
}

static void form_map(struct lcl_step *step, const struct lcl_tuning *tuning,
                     struct lcl_history *history) {
    enum { NARROWEST = 4, GPU_LOWEST = 4 };
    struct lcl_form *form = &step->form;
    const struct lcl_domain *domain = step->domains;
    form->transposes = transposes(step);
    bool repeats = repeats_its_reads(step, tuning);
    form->by_rows =
        (domain->height >= (tuning->gpu ? GPU_LOWEST : 2) || repeats || has_loops(step)) &&
        !form->transposes && lcl_size_of(&domain->shape) * step->count.work >= tuning->small &&
        domain->row >= NARROWEST;
    if (form->by_rows) find_uniform(step);
    form->width = lcl_step_width(step, tuning);
    if (!form->by_rows) return;
    while (form->width > domain->row) form->width /= 2;
    form->even = counts_as_even(step, tuning, domain->row);
    unsigned taps = find_taps(step, history);
    form->rows = repeats ? (unsigned)domain->height : choose_rows(step, tuning->gpu, taps);
}

static unsigned choose_held(const struct lcl_step *step, const struct lcl_tuning *tuning) {
    const struct lcl_division *d = &step->division;
    if (step->phase_count == 1 || has_loops(step)) return 0;
    if (!tuning->gpu) return LCL_RUN * LCL_RUN;
    size_t each = lcl_divide_up(d->length, lcl_team_size(d, tuning) * d->width);
    for (unsigned held = LCL_RUN / d->width; held <= LCL_MIN(2 * LCL_RUN / d->width, LCL_RUN);
         held *= 2)
        if (each <= held) return held;
    return 0;
}

static void form_reduction(struct lcl_step *step, const struct lcl_tuning *tuning,
                           struct lcl_history *history) {
    struct lcl_form *form = &step->form;
    const struct lcl_division *d = &step->division;
    const struct lcl_domain *domain = step->domains;
    size_t run = d->inner > 1 ? d->inner : d->length;
    bool is_line = d->outer * d->inner == 1 && domain->rank <= 1 && !has_loops(step);
    form->width = d->width;
    form->by_rows =
        !is_line && run >= d->width && (domain->row % run == 0 || domain->row % d->width == 0);
    form->even = (form->by_rows || d->inner > 1) && counts_as_even(step, tuning, run);
    form->stepping = !form->by_rows || domain->row % (d->length * d->inner) == 0  ? 1
                     : domain->row == d->inner && domain->height % d->length == 0 ? 2
                                                                                  : 0;
    if (!form->by_rows) return;
    find_uniform(step);
    find_taps(step, history);
    form->held = form->even || !tuning->gpu ? choose_held(step, tuning) : 0;
}

void lcl_choose_form(struct lcl_step *step, const struct lcl_tuning *tuning,
                     struct lcl_history *history) {
    if (step->kind == LCL_MAP) form_map(step, tuning, history);
    if (step->kind == LCL_REDUCE) form_reduction(step, tuning, history);
    step->form.fixed = step->form.by_rows && may_fix_strides(step, history);
    /* A large kernel starts where the last one ended, since that is what the cache still has. */
    if (lcl_size_of(&step->domains[0].shape) < LARGE) return;
    step->form.backwards = history->backwards = !history->backwards && step->kind != LCL_ALGORITHM;
}
