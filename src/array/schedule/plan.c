/* A node is planned at an index, once for each. A view rewrites the index, and a gather adds a
 * computed term to it, so both vanish into the loads below them. */
#include "array/schedule/plan.h"

#include "array/schedule/index.h"
#include "array/schedule/keep.h"

#include <string.h>

unsigned lcl_add_index(struct lcl_fusion *f, const struct lcl_index *index) {
    struct lcl_step *step = f->step;
    unsigned number = step->count.indices, twin = 0;
    while (twin < number && !lcl_same_strides(&step->indices[twin], index)) twin++;
    for (unsigned i = twin; i < number; i++)
        if (step->indices[i].offset == index->offset && step->twins[i] == twin &&
            lcl_same_terms(&step->indices[i], index))
            return i;
    if (number == LCL_MAX_INDICES) return lcl_refuse_task(f, LCL_TOO_LARGE);
    memcpy(&step->indices[number], index,
           offsetof(struct lcl_index, terms) + index->term_count * sizeof *index->terms);
    step->twins[number] = (uint8_t)twin;
    return step->count.indices++;
}

unsigned lcl_add_buffer(struct lcl_fusion *f, struct lcl_buffer buffer) {
    struct lcl_step *step = f->step;
    for (unsigned i = 0; buffer.role == LCL_READ_ONLY && i < step->count.buffers; i++) {
        const struct lcl_buffer *other = &step->buffers[i];
        if (other->role != LCL_READ_ONLY || other->block != buffer.block ||
            other->type != buffer.type)
            continue;
        lcl_share_work(f, other->task);
        return i;
    }
    if (step->count.buffers == LCL_MAX_BUFFERS) return lcl_refuse_task(f, LCL_TOO_LARGE);
    buffer.task = f->task_count;
    step->buffers[step->count.buffers] = buffer;
    return step->count.buffers++;
}

unsigned lcl_add_access(struct lcl_fusion *f, unsigned buffer, unsigned index,
                        const struct lcl_view *view) {
    struct lcl_step *step = f->step;
    if (f->outcome != LCL_FUSED) return LCL_NONE;
    const struct lcl_index *own = &step->indices[index];
    unsigned number = step->count.accesses, twin = 0;
    for (const struct lcl_step_access *other = step->accesses; other < step->accesses + number;
         other++)
        if (other->index == index && other->buffer == buffer)
            return (unsigned)(other - step->accesses);
    while (twin < number && step->twins[step->accesses[twin].index] != step->twins[index]) twin++;
    if (number == LCL_MAX_ACCESSES) return lcl_refuse_task(f, LCL_TOO_LARGE);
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
        return lcl_refuse_task(f, LCL_TOO_LARGE);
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
    if (number != LCL_NONE && index != LCL_NONE) lcl_share_work(f, instructions[number].task);
    return number;
}

unsigned lcl_add_number(struct lcl_fusion *f, struct lcl_node *node, enum lcl_dtype type,
                        const uint64_t *element) {
    struct lcl_step *step = f->step;
    size_t longs = lcl_dtype_size(type) / sizeof(cl_long);
    if (step->count.longs + longs > LCL_COUNT(step->longs)) lcl_refuse_task(f, LCL_TOO_LARGE);
    unsigned *count = longs ? &step->count.longs : &step->count.words;
    unsigned number =
        add_instruction(f,
                        (struct lcl_instruction){LCL_NUMBER, type, .node = node,
                                                 .item = (uint16_t)*count, .index = LCL_NONE},
                        NULL);
    if (number == LCL_NONE) return LCL_NONE;
    for (size_t i = 0; i < longs; i++) step->longs[(*count)++] = element[i];
    if (!longs) step->words[(*count)++] = (uint32_t)*element;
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
    if (at + 4 * axes->rank > LCL_MAX_SETTINGS) lcl_refuse_task(f, LCL_TOO_LARGE);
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
    const struct lcl_domain *domain = &f->step->domains[from->domain];
    if (index == domain->identity && lcl_same_shape(shape, &domain->shape)) { /* the usual case */
        memset(result, 0, offsetof(struct lcl_index, terms));
        result->domain = from->domain, result->offset = layout->offset;
        for (unsigned i = 0; i < shape->rank; i++)
            if (shape->length[i] > 1) result->stride[i] = layout->stride[i];
        return;
    }
    struct lcl_axes axes = lcl_merged_axes(shape, layout->stride);
    f->step->wide |= lcl_size_of(shape) >= LCL_WIDE_FROM;
    if (lcl_compose(from, &domain->shape, &axes, result))
        result->offset += layout->offset;
    else
        unravel(f, index, &axes, layout->offset, result);
}

unsigned lcl_index_through(struct lcl_fusion *f, unsigned index, const struct lcl_view *view) {
    if (view->layout.offset == 0 && lcl_is_packed(view)) return index;
    struct lcl_index result;
    follow(f, index, &view->shape, &view->layout, &result);
    return f->outcome == LCL_FUSED ? lcl_add_index(f, &result) : LCL_NONE;
}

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
    unsigned position = lcl_plan(f, node->inputs[1], lcl_index_through(f, index, &positions));
    struct lcl_index result;
    follow(f, index, shape, &others, &result);
    if (f->outcome != LCL_FUSED || result.term_count == LCL_MAX_TERMS)
        return lcl_refuse_task(f, LCL_TOO_LARGE);
    result.terms[result.term_count++] =
        (struct lcl_index_term){position, source->length[node->axis], whole.stride[node->axis]};
    return lcl_plan(f, node->inputs[0], lcl_add_index(f, &result));
}

static unsigned plan_operation(struct lcl_fusion *f, struct lcl_node *node, unsigned index) {
    unsigned inputs[LCL_MAX_NODE_INPUTS], known = recall(f, node, index);
    if (known != LCL_NONE) return known;
    for (unsigned i = 0; i < node->input_count; i++)
        inputs[i] = lcl_plan(f, node->inputs[i], index);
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
    inputs[1] = lcl_add_number(f, NULL, node->view.type, node->element);
    for (unsigned axis = node->axis; axis < node->end_axis; axis++) {
        size_t length = shape->length[axis];
        if (result.term_count == LCL_MAX_TERMS) return lcl_refuse_task(f, LCL_TOO_LARGE);
        inputs[count] = add_instruction(
            f, (struct lcl_instruction){LCL_COUNTER, LCL_INT32, .item = (uint16_t)length}, NULL);
        result.terms[result.term_count++] = (struct lcl_index_term){
            inputs[count++], length, (ptrdiff_t)lcl_size_between(shape, axis + 1, shape->rank)};
    }
    f->rounds *= (unsigned)d.length;
    inputs[0] = lcl_plan(f, node->inputs[0], lcl_add_index(f, &result));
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
        lcl_share_work(f, result->task);
        if (result->role != LCL_REDUCED) return result->value;
        if (step->division.inner > 1 && !f->finishes) break;
        return add_instruction(f,
                               (struct lcl_instruction){LCL_FOLDED, node->view.type,
                                                        .item = (uint16_t)i,
                                                        .phase = (uint8_t)(result->phase + 1)},
                               NULL);
    }
    f->needed = node;
    return lcl_refuse_task(f, LCL_NEEDS_NODE);
}

unsigned lcl_plan_inline(struct lcl_fusion *f, struct lcl_node *node, unsigned index) {
    switch (node->kind) {
    case LCL_LOAD:
        f->step->follows_unfused |= node->unfused;
        return fetch(f, &node->view, lcl_index_through(f, index, &node->view));
    case LCL_POSITION: return fetch(f, NULL, index);
    case LCL_OPERATION: return plan_operation(f, node, index);
    case LCL_VIEW:
        f->step->wide |= lcl_node_size(node->inputs[0]) >= LCL_WIDE_FROM;
        return lcl_plan(f, node->inputs[0], lcl_index_through(f, index, &node->view));
    case LCL_GATHER: return plan_gather(f, node, index);
    case LCL_CONSTANT: {
        unsigned known = recall(f, node, LCL_NONE);
        return known != LCL_NONE ? known : lcl_add_number(f, node, node->view.type, node->element);
    }
    default: return (node->looped ? plan_loop : plan_kept)(f, node, index);
    }
}

unsigned lcl_plan(struct lcl_fusion *f, struct lcl_node *node, unsigned index) {
    if (f->outcome != LCL_FUSED) return LCL_NONE;
    return node->kept || (f->charges && lcl_has_paid_for_keeping(node, f->tuning))
               ? plan_kept(f, node, index)
               : lcl_plan_inline(f, node, index);
}
