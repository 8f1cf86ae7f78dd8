/* A write goes to a second block that then takes the first one's place, if copying the rest is
 * cheap. Or it goes in place, and the kernel saves the elements that it has read from there.
 *
 * Dead temporaries watch a block until they are collected. So they decide at most whether a block
 * is swapped, and never what is built. */
#include "array/schedule/writes.h"
#include "array/schedule/plan.h"

#include <stdlib.h>

#define SMALL_BLOCK (64 * LCL_KIB)

static bool may_swap(const struct lcl_write *write) {
    const struct lcl_block *block = write->target.block;
    return write->memory && lcl_is_private(block) &&
           block->size % lcl_dtype_size(write->target.type) == 0;
}

/* The target as a box in a grid that is the whole block. */
struct box {
    unsigned rank;
    struct side {
        size_t stride, length;
    } sides[LCL_MAX_RANK + 1];
};

static struct box box_of(const struct lcl_view *target) {
    struct box box = {0};
    for (unsigned i = 0; i < target->shape.rank; i++) {
        struct side side = {(size_t)labs(target->layout.stride[i]), target->shape.length[i]};
        if (side.length == 1) continue;
        unsigned at = box.rank++;
        for (; at && box.sides[at - 1].stride < side.stride; at--)
            box.sides[at] = box.sides[at - 1];
        box.sides[at] = side;
    }
    if (box.rank == 0 || box.sides[box.rank - 1].stride != 1)
        box.sides[box.rank++] = (struct side){1, 1};
    return box;
}

/* Along each axis, a slab of the grid has elements before and after the box, and then those of each
 * smaller slab within. See render_border. */
static bool add_border(struct lcl_fusion *f, struct lcl_result *result, size_t first) {
    struct lcl_step *step = f->step;
    const struct lcl_view *target = &result->write->target;
    struct box box = box_of(target);
    size_t slab = target->block->size / lcl_dtype_size(target->type),
           inside = lcl_size_of(&target->shape);
    if (box.rank > LCL_MAX_BORDER_RANK || step->count.offsets + 1 + 5 * box.rank > LCL_MAX_SETTINGS)
        return false;
    int64_t *settings = &step->offsets[step->count.offsets];
    step->wide |= slab >= LCL_WIDE_FROM;
    *settings++ = (int64_t)(slab - inside);
    for (const struct side *side = box.sides; side < box.sides + box.rank; slab = side++->stride) {
        size_t before = first / side->stride * side->stride, taken = side->length * side->stride;
        if (before + taken > slab) return false;
        first -= before;
        inside /= side->length;
        *settings++ = (int64_t)(slab - taken);
        *settings++ = (int64_t)before;
        *settings++ = (int64_t)taken;
        *settings++ = (int64_t)(side->stride - inside);
        *settings++ = (int64_t)side->stride;
    }
    result->border_rank = box.rank;
    result->border_at = step->count.offsets;
    step->count.offsets = (unsigned)(settings - step->offsets);
    result->old =
        lcl_add_buffer(f, (struct lcl_buffer){LCL_READ_ONLY, target->block, .type = target->type});
    return result->old != LCL_NONE;
}

static bool add_saved(struct lcl_fusion *f, const struct lcl_result *written, unsigned value) {
    const struct lcl_view *target = &written->write->target;
    unsigned buffer = lcl_add_buffer(f, (struct lcl_buffer){LCL_FRESH, .type = target->type,
                                                            .size = lcl_size_of(&target->shape)});
    unsigned access = lcl_add_access(f, buffer, written->index, NULL);
    lcl_add_result(f, (struct lcl_result){LCL_SAVED, .write = written->write, .value = value,
                                          .index = written->index, .phase = written->phase,
                                          .buffer = buffer, .access = access});
    return access != LCL_NONE;
}

/* Takes back what was just added, unless it is whole and fits. */
static bool confirm(struct lcl_fusion *f, bool added, const struct lcl_step_counts *before,
                    bool wide) {
    if (added && lcl_parameters_fit(f)) return true;
    f->step->count = *before;
    f->step->wide = wide;
    f->outcome = LCL_FUSED;
    return false;
}

static bool place(struct lcl_fusion *f, struct lcl_result *result) {
    struct lcl_step *step = f->step;
    const struct lcl_view *target = &result->write->target;
    const struct lcl_step_access *own = &step->accesses[result->access];
    struct lcl_block *block = target->block;
    unsigned same = LCL_NONE; /* reads each element just where it is written */
    bool crossed = false;     /* something reads them elsewhere */
    LCL_EACH_IN(other, step, accesses) {
        if (!other->view || other->view->block != block || other->value == LCL_NONE) continue;
        if (other->index == own->index && other->view->type == target->type)
            same = other->value;
        else
            crossed |= lcl_views_overlap(other->view, target);
    }
    size_t bytes = lcl_view_bytes(target);
    bool reads = crossed || same != LCL_NONE, computes = reads || step->count.instructions > 1;
    bool cheap = (computes && bytes >= block->size - block->size / 4) ||
                 (crossed && (bytes >= block->size / 8 || block->size <= SMALL_BLOCK));
    const struct lcl_step_counts before = step->count;
    const bool wide = step->wide;
    if (may_swap(result->write) &&
        (bytes == block->size ||
         (cheap && !step->fold_count &&
          confirm(f, add_border(f, result, own->begin / lcl_dtype_size(target->type)), &before,
                  wide)))) {
        if (!lcl_link_empty(&block->watchers))
            step->buffers[result->buffer].role = LCL_SWAPPED;
        else if (result->old != LCL_NONE)
            step->offsets[result->border_at] = 0;
        return true;
    }
    result->old = LCL_NONE;
    step->in_place |= reads;
    return !reads || (!crossed && confirm(f, add_saved(f, result, same), &before, wide));
}

struct lcl_write *lcl_place_writes(struct lcl_fusion *f) {
    f->outcome = LCL_FUSED;
    f->task_count--; /* what is added counts as the last task's */
    struct lcl_write *unsafe = NULL;
    for (unsigned i = 0, count = f->step->count.results; !unsafe && i < count; i++) {
        struct lcl_result *result = &f->step->results[i];
        if (result->role == LCL_WRITTEN && !place(f, result)) unsafe = result->write;
    }
    f->task_count++;
    return unsafe;
}
