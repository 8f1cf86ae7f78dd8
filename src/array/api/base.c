#include "array/api/base.h"

#include "base/attempt.h"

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

struct batch {
    struct lcl_queue *queue;
    void *const *bases;
    size_t count;
};

static void store_batch(lua_State *L, void *data) {
    const struct batch *batch = data;
    lcl_store_bases(L, batch->queue, batch->bases, batch->count, false);
}

/* Its buffer's methods would not try again, so they are told that the bytes are missing. */
static void drop_write(lua_State *L, struct lcl_array *base, cl_int failure) {
    struct lcl_block *block = base->memory->block;
    size_t begin, end;
    lcl_view_extent(&base->write->target, &begin, &end);
    lcl_usage_reserve(L, &block->storage.usage, 1);
    lcl_usage_fail(&block->storage.usage, begin, end, lcl_fence_new(L, block->context), failure);
    LCL_SET(base->write, NULL);
}

/* The running call did not ask for this work, so the driver's refusal counts as a failed command
 * of the queue. The base keeps its assignment, and tries again when it is used. */
static void store_alone(lua_State *L, struct lcl_queue *queue, struct lcl_array *base) {
    if (lcl_attempt(L, store_batch, &(struct batch){queue, (void *[]){base}, 1})) return;
    if (has_to_wait_on(base))
        drop_write(L, base, lua_istable(L, -1) ? lcl_caught_code(L) : CL_OUT_OF_RESOURCES);
    queue->failure = lcl_caught_code(L);
    lua_pop(L, 1);
}

void lcl_queue_waiting(lua_State *L) {
    struct lcl_state *state = lcl_state(L);
    struct lcl_arrays *arrays = (struct lcl_arrays *)state->deferral;
    for (size_t mark = state->pins.count, count; (count = arrays->waiting.count);
         lcl_unpin_since(state, mark, NULL)) {
        void *bases[LCL_MAX_TASKS];
        struct lcl_queue *queue = lcl_pin(L, arrays->queue);
        for (size_t i = 0; i < count; i++) bases[i] = lcl_pin(L, arrays->waiting.items[i]);
        stop_waiting(arrays);
        if (lcl_attempt(L, store_batch, &(struct batch){queue, bases, count})) continue;
        lua_pop(L, 1);
        for (size_t i = 0; i < count; i++) store_alone(L, queue, bases[i]);
    }
}
