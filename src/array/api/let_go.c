/* A small array may be all that keeps a large block alive: through its deferred value, or as the
 * one view that is left of it. Then it is given memory of its own. */
#include "array/api/base.h"

#include "array/schedule/growth.h"
#include "array/schedule/index.h"
#include "base/collector.h"
#include "runtime/scope.h"

#include <stdlib.h>

#define SHORTEST_PERIOD (32 * LCL_MIB)
#define LONGEST_PERIOD (256 * LCL_MIB)

struct review {
    struct lcl_state *state;
    bool idle_only;
    size_t freed;
};

/* A packed copy would reshape and reduce just as it does. */
static bool could_stand_alone(const struct lcl_array *array) {
    const struct lcl_array *base = array->base;
    return base != array && !base->exposed && !base->write &&
           lcl_merged_axes(&array->view.shape, array->view.layout.stride).rank <= 1;
}

/* By what can be told without knowing what else is alive. */
static bool is_suspect(const struct review *review, const struct lcl_array *array) {
    const struct lcl_array *base = array->base;
    if (base->waiting || (base != array && !base->node && !could_stand_alone(array))) return false;
    size_t held = base->node ? base->node->ancestry.held : base == array ? 0 : base->memory->size;
    size_t needed = lcl_view_bytes(could_stand_alone(array) ? &array->view : &base->view);
    return lcl_is_worth_freeing(held, needed) &&
           (!review->idle_only ||
            lcl_arrays(base)->clock - base->used > LCL_MIN(held, SHORTEST_PERIOD));
}

static bool has_suspects(void *data) {
    const struct review *review = data;
    LCL_EACH(link, lcl_objects_of(review->state, &lcl_array_class)) {
        if (is_suspect(review, LCL_ITEM(link, struct lcl_array, object.link))) return true;
    }
    return false;
}

static int by_size(const void *a, const void *b) {
    const struct lcl_array *first = *(struct lcl_array *const *)a,
                           *second = *(struct lcl_array *const *)b;
    size_t one = lcl_view_bytes(&first->view), other = lcl_view_bytes(&second->view);
    return (one > other) - (one < other);
}

static void stand_alone(lua_State *L, struct lcl_array *array, struct lcl_queue *queue) {
    struct lcl_view view = lcl_compute(L, queue, lcl_array_node(L, array));
    lcl_adopt_memory(L, array, &view, (struct lcl_bounds){0});
    array->view.layout = view.layout;
    LCL_SET(array->part, NULL);
    lcl_unref(array->base);
    array->base = array;
}

static void free_one(lua_State *L, struct review *review, struct lcl_array *array) {
    struct lcl_array *base = array->base;
    struct lcl_queue *queue = lcl_queue_for(L, array->context);
    lcl_base_is_behind(L, base);
    size_t held = base->node ? lcl_orphaned_bytes(base->node) : base->memory->size;
    /* A running call that has the array may have its memory too. */
    bool alone = could_stand_alone(array) && base->object.references == 1 &&
                 array->object.references == array->object.wrappers + 1;
    if (!(alone || base->node) ||
        !lcl_is_worth_freeing(held, lcl_view_bytes(alone ? &array->view : &base->view)))
        return;
    if (alone)
        stand_alone(L, array, queue);
    else
        lcl_store_bases(L, queue, (void *[]){base}, 1, !review->idle_only);
    review->freed++;
}

/* The smallest go first, since memory may be short. A base is reached through its arrays. */
static void free_all(lua_State *L, void *data) {
    struct review *review = data;
    struct lcl_list *found = lcl_scratch_list(L);
    LCL_EACH(link, lcl_objects_of(review->state, &lcl_array_class)) {
        struct lcl_array *array = LCL_ITEM(link, struct lcl_array, object.link);
        if (array->base->node && array->base->node->unclaimed) lcl_base_is_behind(L, array->base);
        if (array->object.wrappers && is_suspect(review, array)) lcl_list_add(L, found, array);
    }
    if (found->count) qsort(found->items, found->count, sizeof *found->items, by_size);
    for (size_t i = 0, mark = review->state->pins.count; i < found->count; i++) {
        free_one(L, review, found->items[i]);
        lcl_unpin_since(review->state, mark, NULL);
    }
}

/* Nothing has asked for these values, so a failure to compute them is no one's error. No finalizer
 * may run meanwhile, or it could change what was found. */
static size_t let_go(lua_State *L, bool idle_only) {
    struct review review = {lcl_state(L), idle_only, 0};
    if (idle_only && (!lcl_collect_while(L, has_suspects, &review) || !has_suspects(&review)))
        return 0;
    size_t mark = review.state->pins.count;
    review.state->planning = true;
    bool done = lcl_attempt(L, free_all, &review);
    review.state->planning = false;
    if (!done) lua_pop(L, 1);
    lcl_unpin_since(review.state, mark, NULL);
    return review.freed;
}

void lcl_let_go(lua_State *L) {
    let_go(L, false);
}

/* Reviews go by the bytes that arrays have taken, and so fall at the same calls whatever the
 * collector does. They grow rarer while they find nothing. */
void lcl_review_arrays(lua_State *L) {
    struct lcl_arrays *arrays = (struct lcl_arrays *)lcl_state(L)->deferral;
    if (lcl_state(L)->planning) return;
    arrays->next_review = arrays->clock + SHORTEST_PERIOD; /* a finalizer may make arrays */
    uint64_t longer = LCL_MIN(2 * arrays->review_period, LONGEST_PERIOD);
    arrays->review_period = let_go(L, true) ? SHORTEST_PERIOD : LCL_MAX(longer, SHORTEST_PERIOD);
    arrays->next_review = arrays->clock + arrays->review_period;
}
