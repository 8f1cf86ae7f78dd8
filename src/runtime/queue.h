/* Command queues. */
#ifndef LCL_RUNTIME_QUEUE_H
#define LCL_RUNTIME_QUEUE_H

#include "runtime/context.h"
#include "runtime/process.h"

struct lcl_queue {
    struct lcl_object object;
    struct lcl_context *context;
    struct lcl_device *device;
    struct lcl_exit_task *driver; /* the handle, which is replaced to change a property */
    uint64_t id;
    bool profiling; /* as the user set it; the handle also profiles during cl.profile */
    bool shared;    /* other code has the handle, so only queue:set may replace it */
    bool unflushed;

    /* Kept by fence.c. A pending fence references its queue, so a dropped queue lives until its
     * work is seen to be done. */
    struct lcl_link busy;    /* in state->busy_queues while anything is pending */
    struct lcl_link pending; /* the fences not yet done, oldest first */
    struct lcl_fence *open;
    size_t blocked;       /* fences behind a closed gate */
    size_t unused_events; /* made since one was waited for or polled */
    cl_int failure;       /* of a command, until it is reported */

    /* Kept by pace.c. */
    size_t backlog, held_bytes; /* of the pending commands */
    double backlog_seconds;
    double started;    /* when the oldest of them could start */
    double retired_at; /* when the last was seen done */
    double next_poll;
    float retired_seconds; /* expected of the fences retired since the last command */
};

extern const struct lcl_class lcl_queue_class;
extern const struct lcl_function lcl_queue_functions[];

struct lcl_queue *lcl_queue_new(lua_State *L, struct lcl_context *context,
                                struct lcl_device *device, cl_command_queue_properties properties);

static inline bool lcl_in_order(const struct lcl_queue *queue) {
    return !(queue->driver->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

/* Gives the queue a new handle with these properties, behind all that is queued. */
void lcl_queue_replace(lua_State *L, struct lcl_queue *queue,
                       cl_command_queue_properties properties);

struct lcl_status lcl_queue_flush(struct lcl_queue *queue);

/* Waits for everything queued. The caller holds a reference, and has checked for closed gates. */
struct lcl_status lcl_queue_drain(struct lcl_queue *queue);

/* Both let go of what finished commands held on every queue, without waiting. Reaping also makes
 * sure that a later call will see the rest finish. */
void lcl_poll_queues(struct lcl_state *state);
void lcl_reap_queues(struct lcl_state *state);

/* Waits for every queue that is not behind a closed gate. */
void lcl_drain_queues(struct lcl_state *state);

#endif
