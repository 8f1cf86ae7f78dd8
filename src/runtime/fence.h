/* A fence stands for the completion of queued work. It is what memory remembers, what events wait
 * on, and what keeps host memory alive.
 *
 * Where failures spread, commands on an in-order queue need no driver event each: they share the
 * queue's *open* fence, which has none. It is *sealed* with a marker when something needs to wait
 * for it, or takes the event of the next command that has one. While a program leaves its events
 * unused, those of short launches and copies stand for the open fence too. */
#ifndef LCL_RUNTIME_FENCE_H
#define LCL_RUNTIME_FENCE_H

#include "runtime/queue.h"

struct lcl_fence {
    struct lcl_object object;
    struct lcl_link link;              /* in queue->pending, or in state->closed_gates */
    cl_event event;                    /* NULL while open, and once done unless `lent` */
    struct lcl_queue *queue;           /* NULL once done, and for gates and adopted events */
    const struct lcl_context *context; /* only ever compared */
    bool done;
    bool is_joint; /* it is the event of commands that have none in the driver */
    size_t lent;   /* the event objects that stand for it, and have `event` for their handle */
    uint64_t run;  /* shared by neighbours on a queue that each follow the one before */
    cl_int failure;
    uint64_t visit;
    uint64_t awaited;            /* the `visit` of the fences in its last command's wait list */
    struct lcl_list holds;       /* what its commands use */
    size_t commands, held_bytes; /* its share of the queue's counts */
    float seconds, last_seconds; /* expected of all its commands, and of the last */
    float *last_kind;            /* where the device keeps that */
    bool follows_foreign;        /* it waits for an adopted event */
    /* How many fences that it directly follows are closed gates, or behind one; a closed gate
     * counts itself. `waiters` are the fences that count this one. */
    size_t blockers;
    struct lcl_list waiters;
    struct lcl_fence *next_unblocked;
    bool shared;                        /* a gate whose raw handle other code has */
    bool overdue;                       /* a gate that the driver failed to open */
    bool has_callbacks, has_descriptor; /* see notify.c */
    struct lcl_link polled;             /* in state->polled */
};

struct lcl_fence *lcl_fence_new(lua_State *L, const struct lcl_context *context);

/* Makes a new fence the last pending one of `queue`. Its `awaited` must be set. */
void lcl_fence_append(struct lcl_fence *fence, struct lcl_queue *queue);

/* An event object's reference, which keeps the driver event after the fence is done. */
static inline struct lcl_fence *lcl_fence_lend(struct lcl_fence *fence) {
    fence->lent++;
    return lcl_ref(fence);
}

void lcl_fence_take_back(struct lcl_fence *fence);

/* Has cl.dispatch look at it, if it has callbacks. */
static inline void lcl_fence_wake(struct lcl_fence *fence) {
    if (fence->has_callbacks && !fence->polled.next)
        lcl_link_append(&fence->object.state->polled, &fence->polled);
}

static inline struct lcl_fence *lcl_fence_at(struct lcl_link *link) {
    return LCL_ITEM(link, struct lcl_fence, link);
}

/* Counts memory that only this fence's commands keep alive, which holds a fast producer back. */
void lcl_fence_charge(struct lcl_fence *fence, size_t bytes);

struct lcl_status lcl_fence_seal(struct lcl_fence *fence);

/* Seals it if need be and flushes its queue, so that it will complete. */
void lcl_fence_launch(lua_State *L, struct lcl_fence *fence);

/* Marks it done, with a final execution status. */
void lcl_fence_retire(struct lcl_fence *fence, cl_int status);

/* Retires the oldest fences, as far as they are done. The caller holds a reference to `queue`. */
void lcl_poll_queue(struct lcl_queue *queue);

/* The same, once the driver has finished the queue. */
void lcl_retire_all(struct lcl_queue *queue);

/* Asks the driver for the execution status of its event. */
struct lcl_status lcl_fence_ask(const struct lcl_fence *fence, cl_int *status);

/* Its execution status now, after making progress. */
cl_int lcl_fence_poll(lua_State *L, struct lcl_fence *fence);

/* Call before a wait. On a CPU, waking the host takes as long as a small kernel does, so this polls
 * for a moment first. A GPU's driver does that itself. */
void lcl_fence_linger(const struct lcl_fence *fence);

/* Waits until it is done, well or not. Raises instead if it is behind a closed gate. */
void lcl_fence_await(lua_State *L, struct lcl_fence *fence);

/* Raises the driver error of a failed fence. */
_Noreturn void lcl_fence_report(lua_State *L, const struct lcl_fence *fence, const char *detail);

/* Awaits it, and raises if it failed. */
void lcl_fence_wait(lua_State *L, struct lcl_fence *fence);

#endif
