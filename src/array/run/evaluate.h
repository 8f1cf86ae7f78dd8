/* Runs schedules. Each call may run the collector, but only between steps. */
#ifndef LCL_ARRAY_RUN_EVALUATE_H
#define LCL_ARRAY_RUN_EVALUATE_H

#include "array/run/launch.h"
#include "array/schedule/schedule.h"

/* Starts the schedule, and queues all its steps. The route's events are for those that write. */
struct lcl_event *lcl_run_schedule(lua_State *L, const struct lcl_route *route,
                                   struct lcl_schedule *schedule);

/* A pinned write. `node` has the target's type and broadcasts to its shape. `memory` may be NULL.
 */
struct lcl_write *lcl_write_new(lua_State *L, struct lcl_span *memory,
                                const struct lcl_view *target, struct lcl_node *node);

/* Queues such a write at once. Values that read the target, the node too, keep the old contents. */
struct lcl_event *lcl_store(lua_State *L, const struct lcl_route *route, struct lcl_span *memory,
                            const struct lcl_view *target, struct lcl_node *node);

/* Makes the node a load, for all that use it, and gives its elements, pinned and to be read only.
 */
struct lcl_view lcl_evaluate(lua_State *L, struct lcl_queue *queue, struct lcl_node *node);

/* The node's values, packed in a new block. */
struct lcl_view lcl_compute(lua_State *L, struct lcl_queue *queue, struct lcl_node *node);

/* The same for a line of zeros. */
struct lcl_view lcl_zeros(lua_State *L, struct lcl_queue *queue, enum lcl_dtype type,
                          size_t length);

/* The same for elements in memory, unless they are packed already, which may be at an offset. */
struct lcl_view lcl_packed(lua_State *L, struct lcl_queue *queue, const struct lcl_view *view);

/* An algorithm's kernels, with up to two inputs fused into them. */
struct lcl_algorithm {
    struct lcl_node *inputs[LCL_MAX_DOMAINS]; /* none is empty */
    bool wide;                                /* it has indices of its own past 2^31 */
    bool committed; /* it has changed something, and cannot start again: see lcl_run_planned */
    void (*run)(struct lcl_launcher *launcher, void *self);
};

/* `algorithm` is the first member of what `run` gets. What it pins stays pinned. */
void lcl_run_algorithm(lua_State *L, struct lcl_queue *queue, struct lcl_algorithm *algorithm);

#endif
