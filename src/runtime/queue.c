#include "runtime/queue.h"

#include "base/arguments.h"
#include "base/scratch.h"
#include "runtime/command.h"
#include "runtime/deferral.h"
#include "runtime/gate.h"
#include "runtime/scope.h"

#include <stdio.h>

static void destroy(void *self) {
    struct lcl_queue *queue = self;
    lcl_unref(queue->driver);
    if (queue->object.owner == self) lcl_unref(queue->context);
}

static struct lcl_queue *around(lua_State *L, struct lcl_context *context,
                                struct lcl_device *device, struct lcl_exit_task *driver) {
    struct lcl_queue *queue = lcl_new(L, &lcl_queue_class, 0);
    lcl_link_init(&queue->pending);
    queue->context = lcl_ref(context);
    queue->device = device;
    queue->driver = lcl_ref(driver);
    queue->id = ++lcl_state(L)->serial;
    queue->profiling = driver->properties & CL_QUEUE_PROFILING_ENABLE;
    return queue;
}

static struct lcl_exit_task *new_driver(lua_State *L, const struct lcl_context *context,
                                        struct lcl_device *device,
                                        cl_command_queue_properties properties) {
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        lcl_require(L, device,
                    lcl_device_integer(L, device, CL_DEVICE_QUEUE_PROPERTIES) &
                        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                    "out-of-order queues");
    return lcl_driver_queue(L, context->handle, device, properties);
}

struct lcl_queue *lcl_queue_new(lua_State *L, struct lcl_context *context,
                                struct lcl_device *device, cl_command_queue_properties properties) {
    return around(L, context, device, new_driver(L, context, device, properties));
}

void lcl_queue_replace(lua_State *L, struct lcl_queue *queue,
                       cl_command_queue_properties properties) {
    if (properties == queue->driver->properties) return;
    struct lcl_exit_task *driver = new_driver(L, queue->context, queue->device, properties);
    struct lcl_route route = {queue, .wants_event = true, .unrecorded = true};
    struct lcl_command last;
    lcl_command_begin(&last, &route, "marker");
    lcl_command_hold(L, &last, queue->driver);
    LCL_SUBMIT_BARE(L, &last, clEnqueueMarkerWithWaitList);
    lcl_ensure(L, lcl_queue_flush(queue));
    LCL_CALL(L, clEnqueueBarrierWithWaitList, driver->queue, 1, &last.result->fence->event, NULL);
    LCL_SET(queue->driver, driver);
    queue->unflushed = true;
}

struct lcl_status lcl_queue_flush(struct lcl_queue *queue) {
    if (!queue->unflushed || (queue->blocked && lcl_has_quirk(queue->device, LCL_FLUSH_BLOCKS)))
        return (struct lcl_status){CL_SUCCESS, NULL};
    struct lcl_status status = LCL_TRY(clFlush, queue->driver->queue);
    queue->unflushed = status.code != CL_SUCCESS;
    return status;
}

struct lcl_status lcl_queue_drain(struct lcl_queue *queue) {
    if (queue->open && queue->open->is_joint) lcl_fence_seal(queue->open); /* for their handles */
    struct lcl_status status = lcl_driver_finish(queue->driver);
    if (status.code != CL_SUCCESS) return status;
    queue->unflushed = false;
    lcl_retire_all(queue);
    return status;
}

static void reap(struct lcl_queue *queue) {
    if (queue->open) lcl_fence_seal(queue->open);
    lcl_queue_flush(queue);
    lcl_poll_queue(queue);
}

static void drain_unless_blocked(struct lcl_queue *queue) {
    if (!queue->blocked) lcl_queue_drain(queue);
}

static void each_busy_queue(struct lcl_state *state, void (*visit)(struct lcl_queue *)) {
    struct lcl_link *all = &state->busy_queues;
    for (struct lcl_link *link = all->next, *next; link != all; link = next) {
        next = link->next;
        struct lcl_queue *queue = lcl_ref(LCL_ITEM(link, struct lcl_queue, busy));
        visit(queue);
        lcl_unref(queue);
    }
}

void lcl_poll_queues(struct lcl_state *state) {
    each_busy_queue(state, lcl_poll_queue);
}

void lcl_reap_queues(struct lcl_state *state) {
    lcl_notice_opened_gates(state);
    each_busy_queue(state, reap);
}

void lcl_drain_queues(struct lcl_state *state) {
    each_busy_queue(state, drain_unless_blocked);
}

static cl_command_queue_properties read_properties(lua_State *L, int options, bool out_of_order,
                                                   bool profiling) {
    out_of_order = lcl_option_flag(L, options, "out_of_order", out_of_order);
    profiling = lcl_option_flag(L, options, "profiling", profiling);
    return (out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0) |
           (profiling ? CL_QUEUE_PROFILING_ENABLE : 0);
}

static int new_queue(lua_State *L) {
    int options = LCL_OPTIONS(L, 1, "context", "device", "out_of_order", "profiling");
    cl_command_queue_properties properties = read_properties(L, options, false, false);
    struct lcl_context *context = lcl_option_object(L, options, "context", &lcl_context_class);
    struct lcl_device *device = lcl_option_object(L, options, "device", &lcl_device_class);
    const struct lcl_queue *like = lcl_resolve_queue(L, context, device);
    lcl_reap_queues(lcl_state(L));
    return lcl_push(L, lcl_queue_new(L, like->context, like->device, properties));
}

static int set(lua_State *L) {
    struct lcl_queue *queue = lcl_self(L, &lcl_queue_class);
    lcl_queue_deferred_writes(L);
    int options = LCL_OPTIONS(L, 2, "out_of_order", "profiling");
    cl_command_queue_properties properties =
        read_properties(L, options, !lcl_in_order(queue), queue->profiling);
    lcl_queue_replace(L, queue, properties);
    queue->profiling = properties & CL_QUEUE_PROFILING_ENABLE;
    return 0;
}

/* The next four are methods, and also functions for the current queue. */

static int flush(lua_State *L, struct lcl_queue *queue, int argument) {
    (void)argument;
    lcl_queue_deferred_writes(L);
    queue->unflushed = true; /* code that has the raw handle may have queued work too */
    lcl_ensure(L, lcl_queue_flush(queue));
    return 0;
}

static int finish(lua_State *L, struct lcl_queue *queue, int argument) {
    (void)argument;
    lcl_queue_deferred_writes(L);
    lcl_check_unblocked(L, &queue->blocked);
    if (!lcl_link_empty(&queue->pending)) lcl_fence_linger(lcl_fence_at(queue->pending.previous));
    lcl_ensure(L, lcl_queue_drain(queue));
    (void)fflush(stdout); /* for a kernel's printf */
    cl_int failure = queue->failure;
    queue->failure = CL_SUCCESS;
    if (failure) lcl_fail(L, (struct lcl_status){failure, "clFinish"}, "a command failed", NULL);
    return 0;
}

static int synchronize(lua_State *L, struct lcl_queue *queue, int events, bool is_barrier) {
    lcl_queue_deferred_writes(L);
    struct lcl_route route = {queue, .wants_event = true};
    if (!lua_isnoneornil(L, events)) lcl_route_after(L, &route, events);
    return lcl_push(L, lcl_marker(L, &route, is_barrier));
}

static int marker(lua_State *L, struct lcl_queue *queue, int argument) {
    return synchronize(L, queue, argument, false);
}

static int barrier(lua_State *L, struct lcl_queue *queue, int argument) {
    return synchronize(L, queue, argument, true);
}

#define BOTH_FORMS(name)                                                                           \
    static int name##_method(lua_State *L) {                                                       \
        return name(L, lcl_self(L, &lcl_queue_class), 2);                                          \
    }                                                                                              \
    static int name##_current(lua_State *L) {                                                      \
        return name(L, lcl_current_queue(L), 1);                                                   \
    }

BOTH_FORMS(flush)
BOTH_FORMS(finish)
BOTH_FORMS(marker)
BOTH_FORMS(barrier)

static void push_context(lua_State *L, void *self) {
    lcl_push(L, ((struct lcl_queue *)self)->context);
}

static void push_device(lua_State *L, void *self) {
    lcl_push(L, ((struct lcl_queue *)self)->device);
}

static void push_out_of_order(lua_State *L, void *self) {
    lua_pushboolean(L, !lcl_in_order(self));
}

static void push_profiling(lua_State *L, void *self) {
    lua_pushboolean(L, ((struct lcl_queue *)self)->profiling);
}

static const char *describe(lua_State *L, void *self) {
    const struct lcl_queue *queue = self;
    return lcl_format(L, "on '%s' (%s%s)", queue->device->name,
                      lcl_in_order(queue) ? "in order" : "out of order",
                      queue->profiling ? ", profiling" : "");
}

static void closing(void *self, bool released) {
    (void)released;
    reap(self);
}

static void *handle(lua_State *L, void *self, bool expose) {
    struct lcl_queue *queue = self;
    if (expose && queue->open && queue->open->is_joint) lcl_fence_launch(L, queue->open);
    queue->shared |= expose;
    return queue->driver->queue;
}

static void *adopt_part(lua_State *L, void *raw, cl_uint query, const struct lcl_class *class) {
    void *part;
    LCL_CALL(L, clGetCommandQueueInfo, raw, query, sizeof part, &part, NULL);
    return lcl_adopt(L, class, part);
}

static void *adopt(lua_State *L, void *raw) {
    struct lcl_context *context = adopt_part(L, raw, CL_QUEUE_CONTEXT, &lcl_context_class);
    struct lcl_device *device = adopt_part(L, raw, CL_QUEUE_DEVICE, &lcl_device_class);
    lcl_context_check(L, context, device);
    struct lcl_exit_task *driver = lcl_exit_task_new(L);
    LCL_CALL(L, clGetCommandQueueInfo, raw, CL_QUEUE_PROPERTIES, sizeof driver->properties,
             &driver->properties, NULL);
    driver->quirks = device->quirks;
    LCL_RETAIN(L, driver->queue, clRetainCommandQueue, raw);
    lcl_exit_task_enlist(driver);
    struct lcl_queue *queue = around(L, context, device, driver);
    queue->shared = true;
    return queue;
}

static const struct lcl_function methods[] = {
    {"flush", flush_method, 1},
    {"finish", finish_method, 1},
    {"marker", marker_method, 2},
    {"barrier", barrier_method, 2},
    {"set", set, 2},
    {0},
};

static const struct lcl_field fields[] = {
    {"context", .push = push_context},
    {"device", .push = push_device},
    {"out_of_order", .push = push_out_of_order},
    {"profiling", .push = push_profiling},
    {0},
};

static const struct lcl_hint hints[] = {
    {"wait synchronize sync", "use :finish()"},
    {"get_info", "use :info(), or a field"},
    {0},
};

static const struct lcl_binding binding = {
    "queue",        .weight = 256 * LCL_KIB, .methods = methods, .fields = fields,
    .hints = hints, .describe = describe,    .closing = closing, .handle = handle,
    .adopt = adopt,
};
const struct lcl_class lcl_queue_class = {sizeof(struct lcl_queue), destroy, &binding};

const struct lcl_function lcl_queue_functions[] = {
    {"queue", new_queue, 1},       {"flush", flush_current, 0},     {"finish", finish_current, 0},
    {"marker", marker_current, 1}, {"barrier", barrier_current, 1}, {0},
};
