#include "runtime/event.h"

#include "base/arguments.h"
#include "base/call.h"
#include "base/scratch.h"
#include "runtime/gate.h"
#include "runtime/notify.h"
#include "runtime/scope.h"

#include <stdio.h>

static const struct lcl_name command_types[] = {
    {"ndrange_kernel", CL_COMMAND_NDRANGE_KERNEL},
    {"task", CL_COMMAND_TASK},
    {"native_kernel", CL_COMMAND_NATIVE_KERNEL},
    {"read_buffer", CL_COMMAND_READ_BUFFER},
    {"write_buffer", CL_COMMAND_WRITE_BUFFER},
    {"copy_buffer", CL_COMMAND_COPY_BUFFER},
    {"read_image", CL_COMMAND_READ_IMAGE},
    {"write_image", CL_COMMAND_WRITE_IMAGE},
    {"copy_image", CL_COMMAND_COPY_IMAGE},
    {"copy_image_to_buffer", CL_COMMAND_COPY_IMAGE_TO_BUFFER},
    {"copy_buffer_to_image", CL_COMMAND_COPY_BUFFER_TO_IMAGE},
    {"map_buffer", CL_COMMAND_MAP_BUFFER},
    {"map_image", CL_COMMAND_MAP_IMAGE},
    {"unmap_mem_object", CL_COMMAND_UNMAP_MEM_OBJECT},
    {"marker", CL_COMMAND_MARKER},
    {"acquire_gl_objects", CL_COMMAND_ACQUIRE_GL_OBJECTS},
    {"release_gl_objects", CL_COMMAND_RELEASE_GL_OBJECTS},
    {"read_buffer_rect", CL_COMMAND_READ_BUFFER_RECT},
    {"write_buffer_rect", CL_COMMAND_WRITE_BUFFER_RECT},
    {"copy_buffer_rect", CL_COMMAND_COPY_BUFFER_RECT},
    {"user", CL_COMMAND_USER},
    {"barrier", CL_COMMAND_BARRIER},
    {"migrate_mem_objects", CL_COMMAND_MIGRATE_MEM_OBJECTS},
    {"fill_buffer", CL_COMMAND_FILL_BUFFER},
    {"fill_image", CL_COMMAND_FILL_IMAGE},
    {"svm_free", CL_COMMAND_SVM_FREE},
    {"svm_memcpy", CL_COMMAND_SVM_MEMCPY},
    {"svm_memfill", CL_COMMAND_SVM_MEMFILL},
    {"svm_map", CL_COMMAND_SVM_MAP},
    {"svm_unmap", CL_COMMAND_SVM_UNMAP},
    {"svm_migrate_mem", CL_COMMAND_SVM_MIGRATE_MEM},
    {NULL, 0},
};

static struct lcl_event *working(struct lcl_event *event) {
    return event->main ? event->main : event;
}

static struct lcl_status query(lua_State *L, void *self, cl_uint name, size_t size, void *value,
                               size_t *actual_size) {
    (void)L;
    const struct lcl_event *event = working(self);
    if (!event->fence->is_joint || name != CL_EVENT_COMMAND_TYPE)
        return LCL_TRY(clGetEventInfo, event->fence->event, name, size, value, actual_size);
    *(cl_command_type *)value = event->type;
    *actual_size = sizeof(cl_command_type);
    return (struct lcl_status){CL_SUCCESS, NULL};
}

static void destroy(void *self) {
    struct lcl_event *event = self;
    /* Opening a gate that nothing is behind, and that nobody can reach, changes nothing. */
    if (event->is_gate && !event->fence->waiters.count && !event->fence->shared)
        lcl_gate_open(event->fence);
    lcl_signal_drop(event->signal);
    lcl_unref(event->main);
    if (event->fence) lcl_fence_take_back(event->fence);
    lcl_unref(event->queue);
    lcl_unref(event->context);
}

struct lcl_event *lcl_event_new(lua_State *L, struct lcl_fence *fence, struct lcl_queue *queue) {
    struct lcl_event *event = lcl_new(L, &lcl_event_class, 0);
    if (fence) event->fence = lcl_fence_lend(fence);
    event->queue = lcl_ref(queue);
    event->context = lcl_ref(queue ? queue->context : NULL);
    event->profiled = queue && (queue->driver->properties & CL_QUEUE_PROFILING_ENABLE);
    return event;
}

static int user_event(lua_State *L) {
    struct lcl_context *context = lcl_option_context(L, LCL_OPTIONS(L, 1, "context"));
    struct lcl_event *event = lcl_event_new(L, NULL, NULL);
    event->context = lcl_ref(context);
    event->fence = lcl_fence_lend(lcl_gate_new(L, context));
    event->is_gate = true;
    return lcl_push(L, event);
}

static int complete(lua_State *L) {
    const struct lcl_event *event = lcl_self(L, &lcl_event_class);
    if (!event->is_gate) lcl_error(L, "only a user event from cl.user_event can be completed");
    lcl_ensure(L, lcl_gate_open(event->fence));
    return 0;
}

static void wait_for(lua_State *L, struct lcl_event *const *events, size_t count) {
    for (size_t i = 0; i < count; i++) lcl_check_unblocked(L, &events[i]->fence->blockers);
    for (size_t i = 0; i + 1 < count; i++) lcl_fence_await(L, events[i]->fence);
    for (size_t i = count; i-- > 0;) lcl_fence_wait(L, events[i]->fence);
    (void)fflush(stdout); /* for a kernel's printf */
}

static int wait(lua_State *L) {
    struct lcl_event *event = lcl_self(L, &lcl_event_class);
    wait_for(L, &event, 1);
    lua_settop(L, 1);
    return 1;
}

static int wait_all(lua_State *L) {
    for (int i = 1, last = LCL_MAX(lcl_count_arguments(L, 1), 1); i <= last; i++) {
        size_t count;
        struct lcl_event **events = lcl_check_objects(L, i, &lcl_event_class, "events", &count);
        wait_for(L, events, count);
    }
    return 0;
}

static const char *status_name(lua_State *L, const struct lcl_event *event) {
    static const char *const names[] = {[CL_COMPLETE] = "complete",
                                        [CL_RUNNING] = "running",
                                        [CL_SUBMITTED] = "submitted",
                                        [CL_QUEUED] = "queued"};
    cl_int status = lcl_fence_poll(L, event->fence);
    return status < 0 ? "failed" : names[LCL_MIN(status, CL_QUEUED)];
}

static void push_status(lua_State *L, void *self) {
    lua_pushstring(L, status_name(L, self));
}

static void push_done(lua_State *L, void *self) {
    lua_pushboolean(L, lcl_fence_poll(L, ((struct lcl_event *)self)->fence) <= CL_COMPLETE);
}

static void push_queue(lua_State *L, void *self) {
    lcl_push(L, ((struct lcl_event *)self)->queue);
}

static void push_context(lua_State *L, void *self) {
    lcl_push(L, ((struct lcl_event *)self)->context);
}

struct lcl_status lcl_event_times(cl_event handle, cl_ulong times[4]) {
    struct lcl_status status = {CL_SUCCESS, NULL};
    for (cl_uint i = 0; i < 4 && status.code == CL_SUCCESS; i++)
        status = LCL_TRY(clGetEventProfilingInfo, handle, CL_PROFILING_COMMAND_QUEUED + i,
                         sizeof *times, &times[i], NULL);
    return status;
}

static void push_profile(lua_State *L, void *self) {
    static const char *const names[] = {"queued", "submit", "start", "finish"};
    struct lcl_event *event = self;
    if (!event->profiled)
        lcl_error(L, "profile: this event did not come from a profiling queue; make one with "
                     "cl.queue{profiling = true} or queue:set{profiling = true}");
    lcl_require(L, event->queue->device, !lcl_has_quirk(event->queue->device, LCL_FAKE_TIMES),
                "timing commands");
    lcl_fence_wait(L, event->fence);
    cl_ulong times[4];
    lcl_ensure(L, lcl_event_times(working(event)->fence->event, times));
    lua_createtable(L, 0, 5);
    for (size_t i = 0; i < LCL_COUNT(names); i++) {
        lua_pushinteger(L, (lua_Integer)times[i]);
        lua_setfield(L, -2, names[i]);
    }
    lua_pushnumber(L, (lua_Number)(times[3] - times[2]) * 1e-9);
    lua_setfield(L, -2, "seconds");
}

static const char *describe(lua_State *L, void *self) {
    const char *type =
        lcl_name_of(command_types, lcl_ask_integer(L, query, self, CL_EVENT_COMMAND_TYPE));
    return lcl_format(L, "%s (%s)", type ? type : "of an extension", status_name(L, self));
}

static void closing(void *self, bool released) {
    const struct lcl_event *event = self;
    if (released && event->is_gate) lcl_gate_open(event->fence);
}

static void *handle(lua_State *L, void *self, bool expose) {
    struct lcl_event *event = self;
    if (expose && event->is_gate) lcl_gate_share(event->fence);
    if (expose && event->fence->is_joint) {
        lcl_fence_launch(L, event->fence);
        if (!event->fence->event) lcl_error(L, "handle: the driver could not make an event");
    }
    event->exposed |= expose;
    return event->fence->is_joint && !event->exposed ? NULL : event->fence->event;
}

static void *adopt(lua_State *L, void *raw) {
    cl_context owner;
    cl_command_queue runner;
    LCL_CALL(L, clGetEventInfo, raw, CL_EVENT_CONTEXT, sizeof(cl_context), &owner, NULL);
    LCL_CALL(L, clGetEventInfo, raw, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &runner,
             NULL);
    struct lcl_context *context = lcl_adopt(L, &lcl_context_class, owner);
    struct lcl_queue *queue = runner ? lcl_adopt(L, &lcl_queue_class, runner) : NULL;
    struct lcl_event *event = lcl_event_new(L, lcl_fence_new(L, context), queue);
    LCL_SET(event->context, context);
    LCL_RETAIN(L, event->fence->event, clRetainEvent, raw);
    if (!queue) return event;
    queue->unflushed = true;
    lcl_ensure(L, lcl_queue_flush(queue));
    return event;
}

static const struct lcl_function methods[] = {{"wait", wait, 1}, {"complete", complete, 1}, {0}};

static const struct lcl_field fields[] = {
    {"status", .push = push_status},
    {"done", .push = push_done},
    {"command_type", CL_EVENT_COMMAND_TYPE, LCL_ENUM, .names = command_types},
    {"queue", .push = push_queue},
    {"context", .push = push_context},
    {"profile", .push = push_profile, .unlisted = true},
    {0},
};

static const struct lcl_hint hints[] = {
    {"set_callback", "use :on_complete"},
    {"command_execution_status", "use .status"},
    {"command_queue", "use .queue"},
    {"set_status", "use :complete()"},
    {"get_profiling_info", "use .profile"},
    {"get_info", "use :info(), or a field"},
    {0},
};

static const struct lcl_binding binding = {
    "event",
    .weight = LCL_KIB,
    .methods = methods,
    .more_methods = lcl_notify_methods,
    .fields = fields,
    .hints = hints,
    .query = query,
    .transient = true,
    .describe = describe,
    .closing = closing,
    .handle = handle,
    .adopt = adopt,
};
const struct lcl_class lcl_event_class = {sizeof(struct lcl_event), destroy, &binding};
const struct lcl_function lcl_event_functions[] = {
    {"user_event", user_event, 1}, {"wait", wait_all, LCL_VARIADIC}, {0}};
