#include "array/plan.h"

#include <string.h>

enum { WIDEST = 16 };

struct walk {
    lua_State *L;
    struct lcl_plan *plan;
    struct lcl_plan_input *input;
    const struct lcl_shape *shape;
    unsigned rank, axes[LCL_MAX_RANK]; /* those longer than 1, in the order of work */
    size_t length[LCL_MAX_RANK];
    uint64_t visit;
};

void lcl_plan_begin(struct lcl_plan *plan) {
    memset(plan, 0, offsetof(struct lcl_plan, steps));
}

static bool same_elements(const struct lcl_plan_access *a, const struct lcl_plan_access *b,
                          unsigned rank) {
    return a->block == b->block && a->type == b->type && a->offset == b->offset &&
           memcmp(a->stride, b->stride, rank * sizeof *a->stride) == 0;
}

static unsigned pointer_for(struct lcl_plan *plan, const struct lcl_plan_access *access) {
    unsigned pointer = plan->has_output && plan->access_count > 0;
    for (; pointer < plan->pointer_count; pointer++) {
        const struct lcl_plan_access *other = &plan->accesses[plan->pointers[pointer]];
        if (other->block == access->block && other->type == access->type) return pointer;
    }
    plan->pointers[plan->pointer_count] = plan->access_count;
    return plan->pointer_count++;
}

static unsigned add_access(struct walk *walk, const struct lcl_view *view) {
    struct lcl_plan *plan = walk->plan;
    struct lcl_plan_access *access = &plan->accesses[plan->access_count];
    access->block = view->block;
    access->type = view->type;
    access->offset = view->layout.offset;
    for (unsigned i = 0; i < walk->rank; i++)
        access->stride[i] = lcl_broadcast_stride(view, walk->shape, walk->axes[i]);
    for (unsigned i = LCL_MAX(walk->input->first_access, plan->has_output); i < plan->access_count;
         i++)
        if (same_elements(&plan->accesses[i], access, walk->rank)) return i;
    lcl_view_extent(view, &access->begin, &access->end);
    plan->wide |= access->end / lcl_dtype_size(view->type) >= LCL_WIDE_FROM;
    access->pointer = 0;
    if (view->block) {
        lcl_pin(walk->L, view->block);
        access->pointer = pointer_for(plan, access);
    }
    return plan->access_count++;
}

static unsigned add_steps(struct walk *walk, struct lcl_node *node) {
    if (node->visit == walk->visit) return node->mark;
    struct lcl_plan *plan = walk->plan;
    struct lcl_step step = {node->kind, node->view.type, .input_count = node->input_count};
    if (node->kind <= LCL_POSITIONS) {
        step.item = add_access(walk, &node->view);
    } else if (node->kind == LCL_CONSTANT) {
        step.item = plan->constant_count;
        plan->constants[plan->constant_count++] = node->bits;
    } else {
        step.operation = node->operation;
        step.snippet = node->snippet ? lcl_pin(walk->L, node->snippet) : NULL;
        step.item = plan->link_count;
        plan->link_count += node->input_count;
        for (unsigned i = 0; i < node->input_count; i++)
            plan->links[step.item + i] = (uint16_t)add_steps(walk, node->inputs[i]);
        node->uses++;
    }
    node->visit = walk->visit;
    plan->steps[plan->step_count] = step;
    return node->mark = plan->step_count++;
}

static bool can_merge(const struct walk *walk, unsigned outer, unsigned inner) {
    for (unsigned i = walk->input->first_access; i < walk->plan->access_count; i++) {
        const ptrdiff_t *stride = walk->plan->accesses[i].stride;
        if (stride[outer] != stride[inner] * (ptrdiff_t)walk->length[inner]) return false;
    }
    return true;
}

static void merge_axes(struct walk *walk) {
    unsigned kept = 0;
    for (unsigned axis = 1; axis < walk->rank; axis++) {
        size_t length = walk->length[axis];
        if (can_merge(walk, kept, axis))
            walk->length[kept] *= length;
        else
            walk->length[++kept] = length;
        for (unsigned i = walk->input->first_access; i < walk->plan->access_count; i++)
            walk->plan->accesses[i].stride[kept] = walk->plan->accesses[i].stride[axis];
    }
    if (walk->rank) walk->rank = kept + 1;
}

static enum lcl_pattern pattern_of(const struct walk *walk, const ptrdiff_t *stride) {
    bool flat = true, single = true;
    ptrdiff_t packed = 1;
    for (unsigned i = walk->rank; i-- > 0; packed *= (ptrdiff_t)walk->length[i]) {
        flat &= stride[i] == packed;
        single &= stride[i] == 0;
    }
    if (flat || single) return flat ? LCL_FLAT : LCL_SINGLE;
    ptrdiff_t last = stride[walk->rank - 1];
    return last == 1 ? LCL_ROWS : last == 0 ? LCL_REPEATED : LCL_STRIDED;
}

/* Reading the same flat elements as an earlier input by the same index lets the compiler load them
 * once. */
static bool shares_index(const struct lcl_plan *plan, struct lcl_plan_access *access,
                         unsigned earlier) {
    for (const struct lcl_plan_access *other = plan->accesses + plan->has_output;
         other < plan->accesses + earlier; other++)
        if (access->pattern == LCL_FLAT && other->pattern == LCL_FLAT &&
            same_elements(access, other, 0)) {
            access->index = other->index;
            return true;
        }
    return false;
}

static void settle_access(const struct walk *walk, struct lcl_plan_access *access) {
    struct lcl_plan *plan = walk->plan;
    access->pattern = pattern_of(walk, access->stride);
    size_t multiples = (size_t)access->offset | WIDEST;
    for (unsigned i = 0; access->pattern == LCL_ROWS && i < walk->rank; i++)
        multiples |= i + 1 < walk->rank ? (size_t)access->stride[i] : walk->length[i];
    access->alignment = multiples & -multiples;
    if (shares_index(plan, access, walk->input->first_access)) return;
    access->index = plan->index_count;
    plan->indices[plan->index_count++] = access->offset;
    if (access->pattern <= LCL_SINGLE) return;
    walk->input->indexed = true;
    for (unsigned i = 0; i < walk->rank; i++)
        if (access->stride[i]) plan->indices[plan->index_count++] = access->stride[i];
}

/* Granlund and Montgomery's division by an invariant: with 2^shift the first power that is not
 * below the length, i / length is (i + the high half of i * magic) >> shift. */
static void add_divisor(struct lcl_plan *plan, size_t length) {
    unsigned shift = 0;
    while (shift < 31 && ((size_t)1 << shift) < length) shift++;
    uint64_t magic = ((((uint64_t)1 << shift) - length) << 32) / LCL_MAX(length, 1) + 1;
    const int64_t divisor[] = {(int64_t)length, (int64_t)(uint32_t)magic, shift};
    memcpy(&plan->indices[plan->index_count], divisor, sizeof divisor);
    plan->index_count += LCL_COUNT(divisor);
}

void lcl_plan_add(lua_State *L, struct lcl_plan *plan, struct lcl_node *node,
                  const struct lcl_shape *shape, const unsigned *order,
                  const struct lcl_view *output) {
    struct lcl_plan_input *input = &plan->inputs[plan->input_count++];
    input->first_step = plan->step_count;
    input->first_access = plan->access_count;
    struct walk walk = {L, plan, input, shape, .visit = ++lcl_state(L)->serial};
    for (unsigned i = 0; i < shape->rank; i++) {
        unsigned axis = order ? order[i] : i;
        if (shape->length[axis] == 1) continue;
        walk.axes[walk.rank] = axis;
        walk.length[walk.rank++] = shape->length[axis];
    }
    plan->wide |= lcl_size_of(shape) >= LCL_WIDE_FROM;
    plan->has_output |= output != NULL;
    if (output) add_access(&walk, output);
    add_steps(&walk, node);
    merge_axes(&walk);
    input->end_step = plan->step_count;
    input->end_access = plan->access_count;
    input->rank = walk.rank;
    input->row = walk.rank ? walk.length[walk.rank - 1] : 1;
    for (unsigned i = input->first_access; i < input->end_access; i++)
        settle_access(&walk, &plan->accesses[i]);
    input->index = plan->index_count;
    for (unsigned i = 1; input->indexed && i < walk.rank; i++) add_divisor(plan, walk.length[i]);
}

bool lcl_plan_is_aligned(const struct lcl_plan *plan, unsigned width) {
    for (const struct lcl_plan_input *input = plan->inputs;
         input < plan->inputs + plan->input_count; input++) {
        if (input->indexed && input->rank > 1 && input->row % width) return false;
        for (unsigned i = input->first_access; i < input->end_access; i++) {
            const struct lcl_plan_access *access = &plan->accesses[i];
            bool in_runs = access->pattern == LCL_FLAT || access->pattern == LCL_ROWS;
            if (access->block &&
                (access->pattern == LCL_STRIDED || (in_runs && access->alignment < width)))
                return false;
        }
    }
    return true;
}

size_t lcl_plan_element_size(const struct lcl_plan *plan) {
    size_t size = 1;
    for (const struct lcl_plan_access *access = plan->accesses;
         access < plan->accesses + plan->access_count; access++)
        if (access->pattern != LCL_SINGLE) size = LCL_MAX(size, lcl_dtype_size(access->type));
    return size;
}

static uint64_t access_key(const struct lcl_plan_access *access, unsigned rank, unsigned width) {
    uint64_t key = access->index;
    for (unsigned i = 0; access->pattern > LCL_SINGLE && i < rank; i++)
        key |= (uint64_t)(access->stride[i] != 0) << (16 + i);
    key = (key << 8 | access->pointer) << 8 | access->type;
    return key << 8 | (unsigned)access->pattern << 2 | (unsigned)(access->block != NULL) << 1 |
           (access->alignment >= width);
}

static uint64_t *step_key(const struct lcl_plan *plan, const struct lcl_step *step, uint64_t *key) {
    *key++ = (uint64_t)step->item << 24 | step->input_count << 16 | (unsigned)step->type << 8 |
             step->kind;
    if (step->operation) *key++ = (uintptr_t)step->operation;
    for (size_t i = 0; step->snippet && i < LCL_COUNT(step->snippet->key); i++)
        *key++ = step->snippet->key[i];
    for (unsigned i = 0; i < step->input_count; i++) {
        if (i % 4 == 0) *key++ = 0;
        key[-1] = key[-1] << 16 | plan->links[step->item + i];
    }
    return key;
}

uint64_t *lcl_plan_key(const struct lcl_plan *plan, struct lcl_style style, uint64_t *key) {
    *key++ = (uint64_t)style.width << 16 | plan->input_count << 8 | (unsigned)style.gpu << 3 |
             (unsigned)style.streams << 2 | (unsigned)plan->wide << 1 | plan->has_output;
    for (const struct lcl_plan_input *input = plan->inputs;
         input < plan->inputs + plan->input_count; input++) {
        uint64_t rows = input->indexed
                            ? input->rank << 1 | (input->rank > 1 && input->row % style.width == 0)
                            : 0;
        *key++ = (uint64_t)input->end_step << 32 | input->end_access << 16 | rows;
        for (unsigned i = input->first_access; i < input->end_access; i++)
            *key++ = access_key(&plan->accesses[i], input->rank, style.width);
    }
    for (unsigned i = 0; i < plan->step_count; i++) key = step_key(plan, &plan->steps[i], key);
    return key;
}
