#include "array/api/base.h"

void lcl_adopt_memory(lua_State *L, struct lcl_array *base, const struct lcl_view *view,
                      struct lcl_bounds bounds) {
    LCL_SET(base->memory,
            lcl_span_new(L, &lcl_buffer_class, view->block, lcl_stored_type(view->type)));
    base->bounds = bounds;
    base->bounded = view->block->written;
    lcl_arrays(base)->clock += view->block->size;
    if (base->node) base->node->unclaimed = base->node->unfused = false;
    LCL_SET(base->node, NULL);
}

bool lcl_base_is_behind(lua_State *L, struct lcl_array *base) {
    struct lcl_node *node = base->node;
    if (node && node->unclaimed) { /* values that share the node go on to read the array's memory */
        lcl_adopt_memory(L, base, &node->view, node->bounds);
    }
    if (base->write && (!base->write->value || !base->memory->block)) LCL_SET(base->write, NULL);
    return base->node || base->write;
}

/* Other values read a load or a constant where it is, so the base gets a copy. */
void lcl_schedule_base(lua_State *L, struct lcl_schedule *schedule, struct lcl_array *base) {
    if (!lcl_base_is_behind(L, base)) return;
    if (base->node && (base->node->kind == LCL_LOAD || base->node->kind == LCL_CONSTANT) &&
        !base->node->kept)
        LCL_SET(base->node, lcl_duplicate(L, base->node));
    lcl_schedule_add(L, schedule, (struct lcl_task){base->node, base->write, false});
}

/* The pins go early, or a computed node would still be watching when the caller writes the array.
 */
void lcl_store_bases(lua_State *L, struct lcl_queue *queue, void *const *bases, size_t count,
                     bool frugal) {
    struct lcl_state *state = queue->object.state;
    size_t mark = state->pins.count;
    for (;; lcl_unpin_since(state, mark, NULL)) {
        bool behind = false;
        for (size_t i = 0; i < count; i++) behind |= lcl_base_is_behind(L, bases[i]);
        if (!behind) return;
        struct lcl_schedule *schedule = lcl_schedule_new(L, queue);
        schedule->frugal = frugal;
        for (size_t i = 0; i < count; i++) lcl_schedule_base(L, schedule, bases[i]);
        lcl_run_schedule(L, &(struct lcl_route){.queue = queue}, schedule);
    }
}

bool lcl_alias_is_waiting(const struct lcl_array *base) {
    const struct lcl_list *waiting = &lcl_arrays(base)->waiting;
    for (size_t i = 0; base->exposed && i < waiting->count; i++) {
        const struct lcl_array *other = waiting->items[i];
        if (other != base && other->memory == base->memory) return true;
    }
    return false;
}

static bool has_to_wait_on(const struct lcl_array *base) {
    return base->exposed && base->write && base->write->value && base->memory->block;
}

static void stop_waiting(struct lcl_arrays *arrays) {
    struct lcl_list *waiting = &arrays->waiting;
    size_t kept = 0;
    for (size_t i = 0; i < waiting->count; i++) {
        struct lcl_array *base = waiting->items[i];
        base->waiting = has_to_wait_on(base);
        if (base->waiting) waiting->items[i] = waiting->items[kept], waiting->items[kept++] = base;
    }
    lcl_list_truncate(waiting, kept);
    arrays->deferral.has_writes = kept > 0;
    if (kept == 0) LCL_SET(arrays->queue, NULL);
}

/* If this fails, each base still has its assignment, and tries again when it is used. One whose
 * memory can be read as a buffer stays in the list until it succeeds. */
void lcl_queue_waiting(lua_State *L) {
    struct lcl_state *state = lcl_state(L);
    struct lcl_arrays *arrays = (struct lcl_arrays *)state->deferral;
    for (size_t mark = state->pins.count, count; (count = arrays->waiting.count);
         lcl_unpin_since(state, mark, NULL)) {
        void *bases[LCL_MAX_TASKS];
        struct lcl_queue *queue = lcl_pin(L, arrays->queue);
        for (size_t i = 0; i < count; i++) bases[i] = lcl_pin(L, arrays->waiting.items[i]);
        stop_waiting(arrays);
        lcl_store_bases(L, queue, bases, count, false);
    }
}
