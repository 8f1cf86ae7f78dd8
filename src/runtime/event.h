/* Events: the user's view of a fence. */
#ifndef LCL_RUNTIME_EVENT_H
#define LCL_RUNTIME_EVENT_H

#include "runtime/fence.h"

struct lcl_event {
    struct lcl_object object;
    struct lcl_fence *fence;
    struct lcl_context *context;
    struct lcl_queue *queue; /* NULL for a user event */
    /* For an operation that ends with housekeeping: the event of the command that does its work,
     * which gives the type and the times. */
    struct lcl_event *main;
    struct lcl_signal *signal; /* see notify.c */
    cl_command_type type;      /* needed only where the fence is joint */
    bool is_gate, profiled, exposed;
};

extern const struct lcl_class lcl_event_class;
extern const struct lcl_function lcl_event_functions[];

/* A pinned event. Both may be NULL. */
struct lcl_event *lcl_event_new(lua_State *L, struct lcl_fence *fence, struct lcl_queue *queue);

/* The counters queued, submit, start and end of a finished command. */
struct lcl_status lcl_event_times(cl_event handle, cl_ulong times[4]);

#endif
