/* The one path from any command to the driver. It picks the queue, orders the command after those
 * that touch the same memory, keeps memory alive, holds back a fast producer, profiles, and retries
 * when the device is out of memory:
 *
 *     struct lcl_command command;
 *     lcl_command_begin(&command, route, "copy");
 *     lcl_command_touch(L, &command, ...);
 *     LCL_SUBMIT(L, &command, clEnqueueCopyBuffer, from, to, 0, 0, size);
 *     return command.result;
 */
#ifndef LCL_RUNTIME_COMMAND_H
#define LCL_RUNTIME_COMMAND_H

#include "runtime/event.h"
#include "runtime/order.h"

/* Where and how an operation runs. An operation may take several commands. */
struct lcl_route {
    struct lcl_queue *queue;
    struct lcl_event *const *after;
    size_t after_count;
    bool wants_event; /* give a result */
    bool waits;       /* return only when it is done */
    bool hurried;     /* never hold the caller back: it is a finalizer */
    bool unrecorded;  /* housekeeping, which cl.profile leaves out */
};

#define LCL_ROUTE_KEYS "queue", "after"

/* From the options `queue` and `after`; `options` may be 0. */
struct lcl_route lcl_route(lua_State *L, struct lcl_context *context, int options);

/* Sets `after` from the event or list at `index`. */
void lcl_route_after(lua_State *L, struct lcl_route *route, int index);

/* For a command that only prepares for an operation's last. */
static inline struct lcl_route lcl_route_step(const struct lcl_route *route) {
    struct lcl_route step = *route;
    step.wants_event = step.waits = false;
    return step;
}

/* The driver call's "blocking" argument. PoCL takes it to mean finishing the whole queue, which on
 * an out-of-order one includes unrelated commands. */
static inline cl_bool lcl_route_blocks(const struct lcl_route *route) {
    return route->waits && lcl_in_order(route->queue);
}

enum { LCL_USUAL_TOUCHES = 12, LCL_USUAL_WAITS = 8 };

struct lcl_command {
    const struct lcl_route *route;
    const char *name; /* for cl.profile, with the next three */
    size_t bytes;     /* moved, by a transfer */
    bool is_kernel;
    double started;
    cl_command_type type; /* if it is set, the result may do without a driver event */
    bool retried, follows_foreign;
    uint64_t code; /* of a kernel, with its work-items: they tell how long it will take */
    size_t items;
    struct lcl_touch *touches;
    size_t touch_count, touch_capacity;

    /* The driver call's own arguments, from lcl_command_prepare. */
    cl_command_queue queue;
    cl_uint wait_count;
    cl_event *wait_list, *event_out;

    struct lcl_fence *fence;
    struct lcl_event *result; /* pinned; NULL unless the route wants it */

    size_t first_need, need_count; /* the fences that it follows, as a run of pins */
    size_t blockers;
    uint64_t visit; /* marks those fences */
    cl_event event;
    struct lcl_touch usual_touches[LCL_USUAL_TOUCHES];
    cl_event usual_waits[LCL_USUAL_WAITS];
};

void lcl_command_begin(struct lcl_command *command, const struct lcl_route *route,
                       const char *name);
void lcl_command_touch(lua_State *L, struct lcl_command *command, struct lcl_touch touch);

static inline void lcl_command_hold(lua_State *L, struct lcl_command *command, void *object) {
    lcl_command_touch(L, command, (struct lcl_touch){.hold = object});
}

/* The two halves of LCL_SUBMIT, for a driver call of another shape. Nothing between them may use
 * Lua, except to raise. lcl_command_retry returns true if the whole must be tried again. */
void lcl_command_prepare(lua_State *L, struct lcl_command *command);
bool lcl_command_retry(lua_State *L, struct lcl_command *command, struct lcl_status status);

#define LCL_WAIT_ARGUMENTS(command)                                                                \
    (command)->wait_count, (command)->wait_list, (command)->event_out

/* Calls a clEnqueue function with the arguments that stand between its queue and its wait list. */
#define LCL_SUBMIT(L, command, function, ...)                                                      \
    do {                                                                                           \
        lcl_command_prepare(L, command);                                                           \
    } while (lcl_command_retry(L, command,                                                         \
                               lcl_status(#function, function((command)->queue, __VA_ARGS__,       \
                                                              LCL_WAIT_ARGUMENTS(command)))))

#define LCL_SUBMIT_BARE(L, command, function)                                                      \
    do {                                                                                           \
        lcl_command_prepare(L, command);                                                           \
    } while (lcl_command_retry(                                                                    \
        L, command,                                                                                \
        lcl_status(#function, function((command)->queue, LCL_WAIT_ARGUMENTS(command)))))

struct lcl_event *lcl_marker(lua_State *L, const struct lcl_route *route, bool is_barrier);

/* An operation with nothing to do: a marker if the route needs one. */
struct lcl_event *lcl_do_nothing(lua_State *L, const struct lcl_route *route);

/* Frees what can be freed after an allocation has failed: garbage, finished work, what only
 * deferred values hold, and the pool. */
void lcl_reclaim(lua_State *L);

#endif
