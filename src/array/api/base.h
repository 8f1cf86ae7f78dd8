/* A base's way from a deferred value to memory. */
#ifndef LCL_ARRAY_API_BASE_H
#define LCL_ARRAY_API_BASE_H

#include "array/api/array.h"

/* What a lua_State knows of all its arrays. */
struct lcl_arrays {
    struct lcl_deferral deferral;
    const struct lcl_selector *selector;
    struct lcl_list waiting; /* the bases that have been assigned to, for `queue` */
    struct lcl_queue *queue;
    unsigned rounds; /* of a loop, that those assignments hold */
    uint64_t clock;  /* bytes of results so far */
    uint64_t next_review, review_period;
};

static inline struct lcl_arrays *lcl_arrays(const struct lcl_array *array) {
    return (struct lcl_arrays *)array->object.state->deferral;
}

/* Gives a base the view's block as its memory. */
void lcl_adopt_memory(lua_State *L, struct lcl_array *base, const struct lcl_view *view,
                      struct lcl_bounds bounds);

/* Catches up with what has been computed for it. Returns whether something is left. */
bool lcl_base_is_behind(lua_State *L, struct lcl_array *base);

/* Adds what is left. */
void lcl_schedule_base(lua_State *L, struct lcl_schedule *schedule, struct lcl_array *base);

/* Queues all that is left of each, together. For `frugal`, see struct lcl_schedule. */
void lcl_store_bases(lua_State *L, struct lcl_queue *queue, void *const *bases, size_t count,
                     bool frugal);

/* Whether a waiting assignment is to another base over the same buffer. */
bool lcl_alias_is_waiting(const struct lcl_array *base);

/* Queues the assignments that are waiting. */
void lcl_queue_waiting(lua_State *L);

/* In value.c: adds what must be computed for the array to be read. */
void lcl_schedule_array(lua_State *L, struct lcl_schedule *schedule, struct lcl_array *array);

/* In let_go.c. The first is the hook of runtime/deferral.h. The second does the same now and then,
 * for arrays that have lain unused. */
void lcl_let_go(lua_State *L);
void lcl_review_arrays(lua_State *L);

#endif
