/* A node is planned at an index, once for each. A view rewrites the index, and a gather adds a
 * computed term to it, so both vanish into the loads below them. */
#include "array/schedule/fuse.h"

#include "array/schedule/index.h"
#include "array/schedule/keep.h"

#include <string.h>

static unsigned fail(struct lcl_fusion *f, enum lcl_outcome outcome) {
    if (f->outcome == LCL_FUSED) f->outcome = outcome;
    return LCL_NONE;
}

static void share(struct lcl_fusion *f, unsigned task) {
    f->shares[f->task_count] |= 1U << task;
}

static unsigned add_index(struct lcl_fusion *f, const struct lcl_index *index) {
    struct lcl_step *step = f->step;
    for (unsigned i = 0; i < step->count.indices; i++)
        if (lcl_same_index(&step->indices[i], index)) return i;
    if (step->count.indices == LCL_MAX_INDICES) return fail(f, LCL_TOO_LARGE);
    step->indices[step->count.indices] = *index;
    return step->count.indices++;
}

unsigned lcl_add_buffer(struct lcl_fusion *f, struct lcl_buffer buffer) {
    struct lcl_step *step = f->step;
    for (unsigned i = 0; buffer.role == LCL_READ_ONLY && i < step->count.buffers; i++) {
        const struct lcl_buffer *other = &step->buffers[i];
        if (other->role != LCL_READ_ONLY || other->block != buffer.block ||
            other->type != buffer.type)
            continue;
        share(f, other->task);
        return i;
    }
    if (step->count.buffers == LCL_MAX_BUFFERS) return fail(f, LCL_TOO_LARGE);
    buffer.task = f->task_count;
    step->buffers[step->count.buffers] = buffer;
    return step->count.buffers++;
}

unsigned lcl_add_access(struct lcl_fusion *f, unsigned buffer, unsigned index,
                        const struct lcl_view *view) {
    struct lcl_step *step = f->step;
    if (f->outcome != LCL_FUSED) return LCL_NONE;
    const struct lcl_index *own = &step->indices[index];
    unsigned number = step->count.accesses, twin = number;
    for (unsigned i = number; i-- > 0;) {
        const struct lcl_step_access *other = &step->accesses[i];
        if (other->buffer == buffer && other->index == index) return i;
        const struct lcl_index *its = &step->indices[other->index];
        if (its == own ||
            (its->domain == own->domain && !memcmp(its->stride, own->stride, sizeof own->stride)))
            twin = i;
    }
    if (number == LCL_MAX_ACCESSES) return fail(f, LCL_TOO_LARGE);
    struct lcl_step_access *access = &step->accesses[step->count.accesses++];
    access->buffer = buffer, access->index = index, access->twin = twin;
    access->value = LCL_NONE;
    access->view = view;
    if (view) {
        lcl_view_extent(view, &access->begin, &access->end);
        step->wide |= access->end >= LCL_WIDE_FROM * lcl_dtype_size(view->type);
    }
    step->count.promised +=
        1 + own->term_count + (twin == number ? step->domains[own->domain].shape.rank : 0);
    return number;
}

static unsigned add_instruction(struct lcl_fusion *f, struct lcl_instruction instruction,
                                const unsigned *inputs) {
    struct lcl_step *step = f->step;
    if (f->outcome != LCL_FUSED) return LCL_NONE;
    if (step->count.instructions == LCL_MAX_INSTRUCTIONS ||
        step->count.links + instruction.input_count > LCL_MAX_LINKS ||
        (step->count.work += f->rounds) > LCL_MAX_WORK)
        return fail(f, LCL_TOO_LARGE);
    instruction.first_link = (uint16_t)step->count.links;
    instruction.task = (uint8_t)f->task_count;
    for (unsigned i = 0; i < instruction.input_count; i++) {
        step->links[step->count.links++] = (uint16_t)inputs[i];
        instruction.phase = LCL_MAX(instruction.phase, step->instructions[inputs[i]].phase);
    }
    struct lcl_node *node = instruction.node;
    if (node) {
        instruction.previous = node->visit == f->visit ? (uint16_t)node->mark : LCL_NONE;
        node->visit = f->visit;
        node->mark = step->count.instructions;
    }
    step->instructions[step->count.instructions] = instruction;
    return step->count.instructions++;
}

static unsigned recall(struct lcl_fusion *f, const struct lcl_node *node, unsigned index) {
    const struct lcl_instruction *instructions = f->step->instructions;
    unsigned number = node->visit == f->visit ? node->mark : LCL_NONE;
    while (number != LCL_NONE && instructions[number].index != index)
        number = instructions[number].previous;
    if (number != LCL_NONE && index != LCL_NONE) share(f, instructions[number].task);
    return number;
}

static unsigned add_number(struct lcl_fusion *f, struct lcl_node *node, enum lcl_dtype type,
                           uint64_t bits) {
    struct lcl_step *step = f->step;
    bool is_long = lcl_dtype_size(type) == sizeof(cl_long);
    unsigned *count = is_long ? &step->count.longs : &step->count.words;
    unsigned number =
        add_instruction(f,
                        (struct lcl_instruction){LCL_NUMBER, type, .node = node,
                                                 .item = (uint16_t)*count, .index = LCL_NONE},
                        NULL);
    if (number == LCL_NONE) return LCL_NONE;
    if (is_long)
        step->longs[(*count)++] = bits;
    else
        step->words[(*count)++] = (uint32_t)bits;
    return number;
}

/* Reads the view's block at `index`, or with no view, gives the index itself. */
static unsigned fetch(struct lcl_fusion *f, const struct lcl_view *view, unsigned index) {
    struct lcl_step *step = f->step;
    enum lcl_dtype type = view ? view->type : LCL_INT64;
    unsigned buffer =
        view ? lcl_add_buffer(f, (struct lcl_buffer){LCL_READ_ONLY, view->block, .type = type})
             : LCL_NONE;
    unsigned number = lcl_add_access(f, buffer, index, view), inputs[LCL_MAX_TERMS];
    if (number == LCL_NONE) return LCL_NONE;
    struct lcl_step_access *access = &step->accesses[number];
    if (access->value != LCL_NONE) return access->value;
    unsigned terms = step->indices[index].term_count;
    for (unsigned i = 0; i < terms; i++) inputs[i] = (unsigned)step->indices[index].terms[i].value;
    return access->value =
               add_instruction(f,
                               (struct lcl_instruction){LCL_FETCH, type, .item = (uint16_t)number,
                                                        .input_count = (uint16_t)terms},
                               inputs);
}

/* Where no strides will do, each element's coordinates are found by dividing. */
static void unravel(struct lcl_fusion *f, unsigned index, const struct lcl_axes *axes,
                    ptrdiff_t offset, struct lcl_index *result) {
    struct lcl_step *step = f->step;
    unsigned position = fetch(f, NULL, index), at = step->count.offsets;
    *result = (struct lcl_index){step->indices[index].domain, .term_count = 1, .offset = offset};
    if (at + 4 * axes->rank > LCL_MAX_SETTINGS) fail(f, LCL_TOO_LARGE);
    if (f->outcome != LCL_FUSED) return;
    int64_t *settings = &step->offsets[at];
    ptrdiff_t low = 0, high = 0;
    for (unsigned i = axes->rank; i-- > 0;) {
        *(axes->stride[i] < 0 ? &low : &high) += axes->stride[i] * (ptrdiff_t)(axes->length[i] - 1);
        *settings++ = axes->stride[i];
        if (i) settings = lcl_put_divisor(settings, axes->length[i]);
    }
    *settings++ = -low;
    step->count.offsets = (unsigned)(settings - step->offsets);
    result->offset += low;
    result->terms[0] = (struct lcl_index_term){
        add_instruction(f,
                        (struct lcl_instruction){LCL_UNRAVEL, LCL_INT64, .item = (uint16_t)at,
                                                 .rank = (uint16_t)axes->rank, .input_count = 1},
                        &position),
        (size_t)(high - low + 1), 1};
}

/* From a row-major position in `shape` to that element's offset in `layout`. */
static void follow(struct lcl_fusion *f, unsigned index, const struct lcl_shape *shape,
                   const struct lcl_layout *layout, struct lcl_index *result) {
    const struct lcl_index *from = &f->step->indices[index];
    struct lcl_axes axes = lcl_merged_axes(shape, layout->stride);
    f->step->wide |= lcl_size_of(shape) >= LCL_WIDE_FROM;
    if (lcl_compose(from, &f->step->domains[from->domain].shape, &axes, result))
        result->offset += layout->offset;
    else
        unravel(f, index, &axes, layout->offset, result);
}

static unsigned through(struct lcl_fusion *f, unsigned index, const struct lcl_view *view) {
    if (view->layout.offset == 0 && lcl_is_packed(view)) return index;
    struct lcl_index result;
    follow(f, index, &view->shape, &view->layout, &result);
    return f->outcome == LCL_FUSED ? add_index(f, &result) : LCL_NONE;
}

static unsigned plan(struct lcl_fusion *f, struct lcl_node *node, unsigned index);

static unsigned plan_gather(struct lcl_fusion *f, struct lcl_node *node, unsigned index) {
    const struct lcl_shape *shape = &node->view.shape, *source = &node->inputs[0]->view.shape;
    struct lcl_layout whole = lcl_row_major(source),
                      own = lcl_row_major(&node->inputs[1]->view.shape), others = {0};
    struct lcl_view positions = {.shape = *shape};
    for (unsigned i = 0; i < shape->rank; i++) {
        if (i < node->axis || i >= node->end_axis)
            others.stride[i] =
                whole.stride[i < node->axis ? i : i - node->end_axis + node->axis + 1];
        else
            positions.layout.stride[i] = own.stride[i - node->axis];
    }
    f->step->wide |= lcl_size_of(source) >= LCL_WIDE_FROM;
    unsigned position = plan(f, node->inputs[1], through(f, index, &positions));
    struct lcl_index result;
    follow(f, index, shape, &others, &result);
    if (f->outcome != LCL_FUSED || result.term_count == LCL_MAX_TERMS)
        return fail(f, LCL_TOO_LARGE);
    result.terms[result.term_count++] =
        (struct lcl_index_term){position, source->length[node->axis], whole.stride[node->axis]};
    return plan(f, node->inputs[0], add_index(f, &result));
}

static unsigned plan_operation(struct lcl_fusion *f, struct lcl_node *node, unsigned index) {
    unsigned inputs[LCL_MAX_NODE_INPUTS], known = recall(f, node, index);
    if (known != LCL_NONE) return known;
    for (unsigned i = 0; i < node->input_count; i++) inputs[i] = plan(f, node->inputs[i], index);
    return add_instruction(f,
                           (struct lcl_instruction){LCL_COMPUTE, node->view.type, node->operation,
                                                    node->snippet, node,
                                                    .input_count = (uint16_t)node->input_count,
                                                    .index = (uint16_t)index},
                           inputs);
}

/* Each reduced axis adds a counter to the index. */
static unsigned plan_loop(struct lcl_fusion *f, struct lcl_node *node, unsigned index) {
    static const enum lcl_operator folds[] = {[LCL_SUM] = LCL_ADD,
                                              [LCL_PRODUCT] = LCL_MULTIPLY,
                                              [LCL_LEAST] = LCL_MINIMUM,
                                              [LCL_GREATEST] = LCL_MAXIMUM};
    unsigned inputs[2 + LCL_MAX_TERMS], count = 2, known = recall(f, node, index),
                                        rounds = f->rounds;
    if (known != LCL_NONE) return known;
    const struct lcl_shape *shape = &node->inputs[0]->view.shape;
    struct lcl_division d = lcl_division_of(node, f->tuning);
    struct lcl_index result;
    follow(f, index, &(struct lcl_shape){2, {d.outer, d.inner}},
           &(struct lcl_layout){0, {(ptrdiff_t)(d.length * d.inner), 1}}, &result);
    f->step->wide |= lcl_size_of(shape) >= LCL_WIDE_FROM;
    inputs[1] = add_number(f, NULL, node->view.type, node->bits);
    for (unsigned axis = node->axis; axis < node->end_axis; axis++) {
        size_t length = shape->length[axis];
        if (result.term_count == LCL_MAX_TERMS) return fail(f, LCL_TOO_LARGE);
        inputs[count] = add_instruction(
            f, (struct lcl_instruction){LCL_COUNTER, LCL_INT32, .item = (uint16_t)length}, NULL);
        result.terms[result.term_count++] = (struct lcl_index_term){
            inputs[count++], length, (ptrdiff_t)lcl_size_between(shape, axis + 1, shape->rank)};
    }
    f->rounds *= (unsigned)d.length;
    inputs[0] = plan(f, node->inputs[0], add_index(f, &result));
    f->rounds = rounds;
    return add_instruction(
        f,
        (struct lcl_instruction){LCL_TOTAL, node->view.type, &lcl_operations[folds[node->fold]],
                                 .node = node, .item = (uint16_t)(d.inner > 1 ? 1 : d.width),
                                 .rank = (uint16_t)__builtin_ctzll(lcl_team_size(&d, f->tuning)),
                                 .input_count = (uint16_t)count, .index = (uint16_t)index},
        inputs);
}

/* A kept node can be had only from this kernel's own results, and at their own index. */
static unsigned plan_kept(struct lcl_fusion *f, struct lcl_node *node, unsigned index) {
    const struct lcl_step *step = f->step;
    for (unsigned i = 0; i < step->count.results; i++) {
        const struct lcl_result *result = &step->results[i];
        if (result->node != node || result->index != index) continue;
        share(f, result->task);
        if (result->role != LCL_REDUCED) return result->value;
        if (step->division.inner > 1 && !f->finishes) break;
        return add_instruction(f,
                               (struct lcl_instruction){LCL_FOLDED, node->view.type,
                                                        .item = (uint16_t)i,
                                                        .phase = (uint8_t)(result->phase + 1)},
                               NULL);
    }
    f->needed = node;
    return fail(f, LCL_NEEDS_NODE);
}

static unsigned plan_inline(struct lcl_fusion *f, struct lcl_node *node, unsigned index) {
    switch (node->kind) {
    case LCL_LOAD:
        f->step->follows_unfused |= node->unfused;
        return fetch(f, &node->view, through(f, index, &node->view));
    case LCL_POSITION: return fetch(f, NULL, index);
    case LCL_OPERATION: return plan_operation(f, node, index);
    case LCL_VIEW:
        f->step->wide |= lcl_node_size(node->inputs[0]) >= LCL_WIDE_FROM;
        return plan(f, node->inputs[0], through(f, index, &node->view));
    case LCL_GATHER: return plan_gather(f, node, index);
    case LCL_CONSTANT: {
        unsigned known = recall(f, node, LCL_NONE);
        return known != LCL_NONE ? known : add_number(f, node, node->view.type, node->bits);
    }
    default: return (node->looped ? plan_loop : plan_kept)(f, node, index);
    }
}

static unsigned plan(struct lcl_fusion *f, struct lcl_node *node, unsigned index) {
    if (f->outcome != LCL_FUSED) return LCL_NONE;
    return node->kept || (f->charges && lcl_has_paid_for_keeping(node, f->tuning))
               ? plan_kept(f, node, index)
               : plan_inline(f, node, index);
}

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
    return add_index(f, &index);
}

/* Returns the identity of the domain of this shape. Only an algorithm has more than one. */
static unsigned enter_domain(struct lcl_fusion *f, const struct lcl_shape *shape) {
    struct lcl_step *step = f->step;
    unsigned number = 0;
    while (number < step->count.domains && !lcl_same_shape(&step->domains[number].shape, shape))
        number++;
    struct lcl_domain *domain = &step->domains[number];
    if (number < step->count.domains) return domain->identity;
    if (number && !f->task->passed) return fail(f, LCL_APART);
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
    unsigned value = plan_inline(f, node, index), buffer = add_fresh(f, node->view.type, size);
    if (finishes ? phase_of(f, value) == 0 || is_too_dear_to_finish(f, node)
                 : phase_of(f, value) >= LCL_MAX_PHASES)
        fail(f, LCL_APART);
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
        (first && (first->node->axis != node->axis || first->node->end_axis != node->end_axis)))
        fail(f, LCL_APART);
    unsigned value = plan(f, input, enter_domain(f, shape));
    if (f->outcome != LCL_FUSED) return;
    if (!first) *d = lcl_division_of(node, f->tuning);
    if (first && first->node->resumed && node->resumed) share(f, first->task);
    bool finds = lcl_finds_place(node->fold);
    size_t size = d->outer * d->parts * d->inner;
    size_t local_bytes =
        f->tuning->group *
        ((finds + 1) * d->width * lcl_dtype_size(input->view.type) + sizeof(cl_long));
    if (phase_of(f, value) >= LCL_MAX_PHASES ||
        (first && f->local_bytes + local_bytes > f->tuning->local_bytes))
        fail(f, LCL_APART);
    struct lcl_result result = {LCL_REDUCED, node, .value = value, .phase = phase_of(f, value),
                                .access = LCL_NONE};
    bool is_whole = d->parts == 1 && (!lcl_tasks_overlap(d) || d->inner <= d->strip * d->width);
    result.index = is_whole ? counting(f, 0, node->axis, node->end_axis) : LCL_NONE;
    result.identity = add_number(f, NULL, input->view.type, node->bits);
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
    unsigned value = (write->value->kept ? plan_kept : plan_inline)(f, write->value, identity);
    unsigned phase = phase_of(f, value);
    if (f->step->fold_count && lcl_tasks_overlap(&f->step->division)) fail(f, LCL_APART);
    LCL_EACH_IN(other, f->step, results) {
        bool is_later = other->phase > phase && other->phase != LCL_ROW_PHASE;
        if (is_later || phase >= LCL_MAX_PHASES || (other->write && other->phase != phase))
            fail(f, LCL_APART);
    }
    unsigned buffer =
        lcl_add_buffer(f, (struct lcl_buffer){LCL_IN_PLACE, target->block, .type = target->type});
    unsigned access = lcl_add_access(f, buffer, through(f, identity, target), target);
    lcl_add_result(f, (struct lcl_result){LCL_WRITTEN, .write = write, .value = value,
                                          .index = identity, .phase = phase, .buffer = buffer,
                                          .access = access});
}

static void fuse_passed(struct lcl_fusion *f, struct lcl_node *node) {
    unsigned index = enter_domain(f, &node->view.shape);
    lcl_add_result(f, (struct lcl_result){LCL_PASSED, .value = plan(f, node, index), .index = index,
                                          .phase = f->task_count, .access = LCL_NONE});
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
    if (!lcl_parameters_fit(f)) fail(f, LCL_TOO_LARGE);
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
