#include "array/schedule/fuse.h"

#include "array/schedule/keep.h"
#include "array/schedule/plan.h"

#include <string.h>

/* The index that counts a domain's axes in row-major order, but for those from `first` to `end`. */
static unsigned counting(struct lcl_fusion *f, unsigned domain, unsigned first, unsigned end) {
    const struct lcl_shape *shape = &f->step->domains[domain].shape;
    struct lcl_index index; /* clearing its terms too would take as long as the rest */
    memset(&index, 0, offsetof(struct lcl_index, terms));
    index.domain = domain;
    ptrdiff_t stride = 1;
    for (unsigned axis = shape->rank; axis-- > 0;) {
        if (shape->length[axis] == 1 || (axis >= first && axis < end)) continue;
        index.stride[axis] = stride;
        stride *= (ptrdiff_t)shape->length[axis];
    }
    return lcl_add_index(f, &index);
}

/* Returns the identity of the domain of this shape. Only an algorithm has more than one. */
static unsigned enter_domain(struct lcl_fusion *f, const struct lcl_shape *shape) {
    struct lcl_step *step = f->step;
    unsigned number = 0;
    while (number < step->count.domains && !lcl_same_shape(&step->domains[number].shape, shape))
        number++;
    struct lcl_domain *domain = &step->domains[number];
    if (number < step->count.domains) return domain->identity;
    if (number && !f->task->passed) return lcl_refuse_task(f, LCL_APART);
    step->count.domains++;
    step->count.promised += 3 * shape->rank;
    step->wide |= lcl_size_of(shape) >= LCL_WIDE_FROM;
    domain->shape = *shape;
    return domain->identity = counting(f, number, 0, 0);
}

struct lcl_result *lcl_add_result(struct lcl_fusion *f, struct lcl_result result) {
    result.task = f->task_count;
    result.old = LCL_NONE;
    return memcpy(&f->step->results[f->step->count.results++], &result, sizeof result);
}

static unsigned add_fresh(struct lcl_fusion *f, enum lcl_dtype type, size_t size) {
    return lcl_add_buffer(f, (struct lcl_buffer){LCL_FRESH, .type = type, .size = size});
}

static unsigned phase_of(const struct lcl_fusion *f, unsigned value) {
    return value == LCL_NONE ? 0 : f->step->instructions[value].phase;
}

static const struct lcl_result *find_result(const struct lcl_step *step, unsigned role) {
    for (unsigned i = 0; i < step->count.results; i++)
        if (step->results[i].role == role) return &step->results[i];
    return NULL;
}

/* Such a value takes a CPU as long for one row as for a vector of them in a kernel of its own. */
static bool is_too_dear_to_finish(const struct lcl_fusion *f, const struct lcl_node *node) {
    enum { SHORT_ROW = 512 };
    const struct lcl_division *d = &f->step->division;
    return !f->tuning->gpu && d->inner == 1 && d->length < SHORT_ROW &&
           d->outer * d->length > 8 * f->tuning->small &&
           node->cost > LCL_DEAR_COST + LCL_LOAD_COST;
}

static void fuse_stored(struct lcl_fusion *f, struct lcl_node *node) {
    const struct lcl_result *fold = find_result(f->step, LCL_REDUCED);
    size_t size = lcl_node_size(node);
    bool finishes = f->finishes = fold && fold->index != LCL_NONE &&
                                  size == lcl_node_size(fold->node) &&
                                  !lcl_same_shape(&node->view.shape, &f->step->domains[0].shape);
    unsigned index = finishes ? fold->index : enter_domain(f, &node->view.shape);
    if (index == LCL_NONE) return;
    unsigned value = lcl_plan_inline(f, node, index), buffer = add_fresh(f, node->view.type, size);
    if (finishes ? phase_of(f, value) == 0 || is_too_dear_to_finish(f, node)
                 : phase_of(f, value) >= LCL_MAX_PHASES)
        lcl_refuse_task(f, LCL_APART);
    lcl_add_result(f, (struct lcl_result){
                          LCL_STORED, node, .value = value, .index = index,
                          .phase = finishes ? LCL_ROW_PHASE : phase_of(f, value), .buffer = buffer,
                          .access = finishes ? LCL_NONE : lcl_add_access(f, buffer, index, NULL)});
}

/* Later phases can have a result if one team holds the whole of it. */
static void fuse_reduction(struct lcl_fusion *f, struct lcl_node *node) {
    struct lcl_step *step = f->step;
    struct lcl_node *input = node->inputs[0];
    const struct lcl_shape *shape = &input->view.shape;
    const struct lcl_result *first = find_result(step, LCL_REDUCED);
    struct lcl_division *d = &step->division;
    if (find_result(step, LCL_WRITTEN) || step->fold_count == LCL_MAX_FOLDS ||
        (first && (first->node->axis != node->axis || first->node->end_axis != node->end_axis ||
                   d->of_pairs != lcl_is_complex(node->view.type))))
        lcl_refuse_task(f, LCL_APART);
    unsigned value = lcl_plan(f, input, enter_domain(f, shape));
    if (f->outcome != LCL_FUSED) return;
    if (!first) *d = lcl_division_of(node, f->tuning);
    if (first && first->node->resumed && node->resumed) lcl_share_work(f, first->task);
    bool finds = lcl_finds_place(node->fold);
    size_t size = d->outer * d->parts * d->inner;
    size_t local_bytes =
        f->tuning->group *
        ((finds + 1) * d->width * lcl_dtype_size(input->view.type) + sizeof(cl_long));
    if (phase_of(f, value) >= LCL_MAX_PHASES ||
        (first && f->local_bytes + local_bytes > f->tuning->local_bytes))
        lcl_refuse_task(f, LCL_APART);
    struct lcl_result result = {LCL_REDUCED, node, .value = value, .phase = phase_of(f, value),
                                .access = LCL_NONE};
    bool is_whole = d->parts == 1 && (!lcl_tasks_overlap(d) || d->inner <= d->strip * d->width);
    result.index = is_whole ? counting(f, 0, node->axis, node->end_axis) : LCL_NONE;
    result.identity = lcl_add_number(f, NULL, input->view.type, node->element);
    result.buffer = add_fresh(f, input->view.type, size);
    result.places = finds ? add_fresh(f, LCL_INT64, size) : LCL_NONE;
    result.known_places =
        node->input_count == 1
            ? LCL_NONE
            : lcl_add_buffer(f, (struct lcl_buffer){LCL_READ_ONLY, node->inputs[1]->view.block,
                                                    .type = LCL_INT64});
    lcl_add_result(f, result);
    f->local_bytes += local_bytes;
    step->fold_count++;
}

/* No phase may follow that of a write, since it would read the new contents. Writes are the last
 * tasks, so none is added after it. */
static void fuse_write(struct lcl_fusion *f, struct lcl_write *write) {
    const struct lcl_view *target = &write->target;
    unsigned identity = enter_domain(f, &target->shape);
    if (f->outcome != LCL_FUSED) return;
    unsigned value = (write->value->kept ? lcl_plan : lcl_plan_inline)(f, write->value, identity);
    unsigned phase = phase_of(f, value);
    if (f->step->fold_count && lcl_tasks_overlap(&f->step->division)) lcl_refuse_task(f, LCL_APART);
    LCL_EACH_IN(other, f->step, results) {
        bool is_later = other->phase > phase && other->phase != LCL_ROW_PHASE;
        if (is_later || phase >= LCL_MAX_PHASES || (other->write && other->phase != phase))
            lcl_refuse_task(f, LCL_APART);
    }
    unsigned buffer =
        lcl_add_buffer(f, (struct lcl_buffer){LCL_IN_PLACE, target->block, .type = target->type});
    unsigned access = lcl_add_access(f, buffer, lcl_index_through(f, identity, target), target);
    lcl_add_result(f, (struct lcl_result){LCL_WRITTEN, .write = write, .value = value,
                                          .index = identity, .phase = phase, .buffer = buffer,
                                          .access = access});
}

static void fuse_passed(struct lcl_fusion *f, struct lcl_node *node) {
    unsigned index = enter_domain(f, &node->view.shape);
    lcl_add_result(f,
                   (struct lcl_result){LCL_PASSED, .value = lcl_plan(f, node, index),
                                       .index = index, .phase = f->task_count, .access = LCL_NONE});
}

bool lcl_parameters_fit(const struct lcl_fusion *f) {
    const struct lcl_step_counts *count = &f->step->count;
    size_t bytes = LCL_SKELETON_PARAMETER_BYTES + count->buffers * sizeof(cl_ulong) +
                   LCL_MAX(count->longs, 1) * sizeof(cl_ulong) +
                   lcl_even_count(count->words) * sizeof(cl_uint) +
                   lcl_even_count(count->offsets + count->promised) *
                       (f->step->wide ? sizeof(cl_long) : sizeof(cl_int));
    return bytes <= LCL_MIN(f->tuning->parameter_bytes, LCL_MAX_PARAMETER_BYTES);
}

void lcl_fusion_begin(struct lcl_fusion *f, struct lcl_state *state, struct lcl_step *step,
                      const struct lcl_tuning *tuning) {
    f->step = step, f->tuning = tuning;
    f->visit = ++state->serial;
    f->task_count = 0, f->local_bytes = 0;
    memset(step, 0, offsetof(struct lcl_step, division));
    step->wide = tuning->wide;
}

enum lcl_outcome lcl_fuse(struct lcl_fusion *f, const struct lcl_task *task) {
    struct lcl_step *step = f->step;
    const struct lcl_step_counts counts = step->count;
    const unsigned folds = step->fold_count;
    const size_t local_bytes = f->local_bytes;
    const bool wide = step->wide;
    f->task = task;
    f->outcome = LCL_FUSED;
    f->rounds = 1;
    f->finishes = false;
    f->shares[f->task_count] = 0;
    f->charges = task->passed || !lcl_has_paid_for_keeping(
                                     task->write ? task->write->value : task->node, f->tuning);
    if (task->write)
        fuse_write(f, task->write);
    else if (task->passed)
        fuse_passed(f, task->node);
    else if (task->node->kind == LCL_REDUCTION && !task->node->looped)
        fuse_reduction(f, task->node);
    else
        fuse_stored(f, task->node);
    if (!lcl_parameters_fit(f)) lcl_refuse_task(f, LCL_TOO_LARGE);
    if (f->outcome == LCL_FUSED) {
        f->task_count++;
        return LCL_FUSED;
    }
    for (unsigned i = step->count.instructions; i-- > counts.instructions;)
        if (step->instructions[i].node)
            step->instructions[i].node->mark = step->instructions[i].previous;
    step->count = counts, step->fold_count = folds, step->wide = wide;
    f->local_bytes = local_bytes;
    return f->outcome;
}
