#include "runtime/command.h"

#include "base/arguments.h"
#include "base/collector.h"
#include "base/scratch.h"
#include "runtime/deferral.h"
#include "runtime/gate.h"
#include "runtime/pace.h"
#include "runtime/recorder.h"
#include "runtime/release.h"
#include "runtime/scope.h"

#include <string.h>

/* A change of queue gives this many commands events of their own, so that work on one queue waits
 * only for what it needs on another. */
enum { EVENTS_AFTER_SWITCH = 64 };
enum { MOST_UNUSED_EVENTS = 16 };

void lcl_route_after(lua_State *L, struct lcl_route *route, int index) {
    route->after = lcl_check_objects(L, index, &lcl_event_class, "after", &route->after_count);
    for (size_t i = 0; i < route->after_count; i++)
        lcl_check_context(L, route->after[i]->context, route->queue->context,
                          "an event of 'after'");
}

struct lcl_route lcl_route(lua_State *L, struct lcl_context *context, int options) {
    lcl_queue_deferred_writes(L);
    struct lcl_route route = {.queue = lcl_option_object(L, options, "queue", &lcl_queue_class)};
    if (route.queue)
        lcl_check_context(L, route.queue->context, context, "the queue");
    else
        route.queue = lcl_queue_for(L, context);
    if (lcl_option(L, options, "after")) {
        lcl_route_after(L, &route, lua_gettop(L));
        lua_pop(L, 1);
    }
    return route;
}

void lcl_command_begin(struct lcl_command *command, const struct lcl_route *route,
                       const char *name) {
    memset(command, 0, offsetof(struct lcl_command, usual_touches));
    command->route = route;
    command->name = name;
    command->touches = command->usual_touches;
    command->touch_capacity = LCL_USUAL_TOUCHES;
}

void lcl_command_touch(lua_State *L, struct lcl_command *command, struct lcl_touch touch) {
    if (touch.begin == touch.end) touch.usage = NULL;
    if (command->touch_count == command->touch_capacity) {
        command->touch_capacity *= 2;
        command->touches = memcpy(lcl_scratch(L, command->touch_capacity, sizeof touch),
                                  command->touches, command->touch_count * sizeof touch);
    }
    command->touches[command->touch_count++] = touch;
}

static void match_profiling(lua_State *L, struct lcl_queue *queue) {
    cl_command_queue_properties properties = queue->driver->properties;
    bool wanted = queue->profiling || (queue->object.state->recorder && !queue->shared);
    if (wanted != ((properties & CL_QUEUE_PROFILING_ENABLE) != 0))
        lcl_queue_replace(L, queue, properties ^ CL_QUEUE_PROFILING_ENABLE);
}

/* Host memory may be in use in another context, whose events a wait list cannot hold. */
static void wait_for_other_contexts(lua_State *L, const struct lcl_command *command) {
    for (size_t i = 0; i < command->touch_count; i++) {
        const struct lcl_touch *touch = &command->touches[i];
        for (unsigned j = 0; touch->usage && j < touch->usage->count; j++) {
            const struct lcl_access *access = &touch->usage->accesses[j];
            if (access->fence->context != command->route->queue->context &&
                lcl_must_follow(L, touch, access))
                lcl_fence_await(L, access->fence);
        }
    }
}

static void need(lua_State *L, struct lcl_command *command, struct lcl_fence *fence) {
    if (fence->visit == fence->object.state->serial) return;
    fence->visit = fence->object.state->serial;
    lcl_pin(L, fence);
    command->need_count++;
    command->follows_foreign |= !fence->queue && !fence->blockers;
    if (!fence->blockers) return;
    lcl_list_reserve(L, &fence->waiters, 1);
    command->blockers++;
}

static struct lcl_fence *needed(const struct lcl_command *command, size_t i) {
    return command->route->queue->object.state->pins.items[command->first_need + i];
}

/* The fences that go in the wait list. */
static void find_needs(lua_State *L, struct lcl_command *command) {
    const struct lcl_route *route = command->route;
    const struct lcl_queue *implied = lcl_in_order(route->queue) ? route->queue : NULL;
    bool spreads = implied && lcl_has_quirk(implied->device, LCL_FAILURES_SPREAD);
    for (size_t i = 0; i < route->after_count; i++) {
        struct lcl_fence *fence = route->after[i]->fence;
        if (spreads && fence->queue == implied && !fence->failure) continue;
        if (!fence->done)
            need(L, command, fence);
        else if (fence->failure)
            lcl_fence_report(L, fence, "an event of 'after' failed");
    }
    for (size_t i = 0; i < command->touch_count; i++) {
        const struct lcl_touch *touch = &command->touches[i];
        for (unsigned j = 0; touch->usage && j < touch->usage->count; j++) {
            const struct lcl_access *access = &touch->usage->accesses[j];
            if (lcl_must_follow(L, touch, access) && access->fence->queue != implied)
                need(L, command, access->fence);
        }
    }
}

static void find_dependencies(lua_State *L, struct lcl_command *command) {
    const struct lcl_queue *queue = command->route->queue;
    struct lcl_state *state = queue->object.state;
    command->visit = ++state->serial;
    command->first_need = state->pins.count;
    command->need_count = command->blockers = 0;
    find_needs(L, command);
    command->wait_count = (cl_uint)command->need_count;
    /* Even an out-of-order queue may run in order, as NVIDIA's does behind a gate. */
    if (queue->blocked) need(L, command, lcl_fence_at(queue->pending.previous));
}

static void build_wait_list(lua_State *L, struct lcl_command *command) {
    command->wait_list = command->wait_count ? command->usual_waits : NULL;
    if (command->wait_count > LCL_USUAL_WAITS)
        command->wait_list = lcl_scratch(L, command->wait_count, sizeof(cl_event));
    for (cl_uint i = 0; i < command->wait_count; i++) {
        struct lcl_fence *fence = needed(command, i);
        if (fence->queue != command->route->queue || !fence->event) lcl_fence_launch(L, fence);
        command->wait_list[i] = fence->event;
    }
}

/* Whether the events of the open fence would be little later for waiting for it too. */
static bool is_brief(const struct lcl_command *command) {
    return !command->need_count && lcl_is_short(command);
}

/* A driver event adds half to the cost of a launch, so a loop that drops its events gets none. */
static bool may_share_fence(const struct lcl_command *command) {
    const struct lcl_queue *queue = command->route->queue;
    return command->type && queue->unused_events >= MOST_UNUSED_EVENTS && !queue->shared &&
           !queue->profiling && is_brief(command);
}

/* Only its own event tells that a command has failed, unless the driver fails the later ones too.
 */
static bool needs_event(const struct lcl_command *command) {
    const struct lcl_route *route = command->route;
    struct lcl_context *context = route->queue->context;
    if (context->last_queue && context->last_queue != route->queue)
        context->events_owed = EVENTS_AFTER_SWITCH;
    context->last_queue = route->queue;
    return !lcl_has_quirk(route->queue->device, LCL_FAILURES_SPREAD) || command->follows_foreign ||
           (route->wants_event && !may_share_fence(command)) || route->waits || command->blockers ||
           context->events_owed || !lcl_in_order(route->queue) || context->object.state->recorder;
}

/* Nothing may fail once the driver has the command. */
static void reserve_records(lua_State *L, struct lcl_command *command) {
    struct lcl_queue *queue = command->route->queue;
    command->fence = queue->open ? queue->open : lcl_fence_new(L, queue->context);
    /* Behind a gate, the needs also have a fence that is not in the wait list. */
    command->fence->awaited = queue->blocked ? UINT64_MAX : command->visit;
    size_t holds = 0;
    for (size_t i = 0; i < command->touch_count; i++)
        if (command->touches[i].usage) command->touches[i].usage->touches = 0;
    for (size_t i = 0; i < command->touch_count; i++) {
        const struct lcl_touch *touch = &command->touches[i];
        if (touch->usage) lcl_usage_reserve(L, touch->usage, ++touch->usage->touches);
        holds += touch->hold != NULL;
    }
    lcl_list_reserve(L, &command->fence->holds, holds);
    if (!command->route->wants_event) return;
    command->result = lcl_event_new(L, command->fence, queue);
    command->result->type = command->type;
    queue->unused_events++;
}

void lcl_command_prepare(lua_State *L, struct lcl_command *command) {
    const struct lcl_route *route = command->route;
    struct lcl_queue *queue = route->queue;
    if (!route->unrecorded) match_profiling(L, queue);
    if (!route->hurried) lcl_keep_pace(L, queue);
    wait_for_other_contexts(L, command);
    if (route->waits) lcl_notice_opened_gates(lcl_state(L));
    find_dependencies(L, command);
    if (route->waits) lcl_check_unblocked(L, &command->blockers);
    build_wait_list(L, command);
    if (command->blockers && !queue->blocked) {
        /* What is queued so far must be able to finish, and be waited for, without the gate. */
        if (queue->open) lcl_fence_launch(L, queue->open);
        lcl_ensure(L, lcl_queue_flush(queue));
    }
    command->queue = queue->driver->queue;
    command->event_out = needs_event(command) ? &command->event : NULL;
    if (queue->open && queue->open->is_joint && (command->event_out || !is_brief(command)))
        lcl_fence_launch(L, queue->open);
    reserve_records(L, command);
    if (queue->object.state->recorder) command->started = lcl_clock();
}

static void commit(lua_State *L, struct lcl_command *command) {
    struct lcl_queue *queue = command->route->queue;
    struct lcl_fence *fence = command->fence;
    if (fence != queue->open) lcl_fence_append(fence, queue);
    queue->open = command->event_out ? NULL : fence;
    if (command->event_out) fence->event = command->event;
    fence->is_joint |= command->result && !command->event_out;
    if (queue->context->events_owed) queue->context->events_owed--;
    lcl_pace_queued(command);
    queue->unflushed = true;
    for (size_t i = 0; i < command->touch_count; i++) {
        const struct lcl_touch *touch = &command->touches[i];
        if (touch->usage) lcl_usage_record(touch, fence);
        if (touch->hold) lcl_list_add(L, &fence->holds, touch->hold);
    }
    for (size_t i = 0; command->blockers && i < command->need_count; i++)
        if (needed(command, i)->blockers) lcl_list_add(L, &needed(command, i)->waiters, fence);
    fence->blockers = command->blockers;
    queue->blocked += command->blockers > 0;
    queue->object.state->blocked += command->blockers > 0;
}

bool lcl_command_retry(lua_State *L, struct lcl_command *command, struct lcl_status status) {
    const struct lcl_route *route = command->route;
    if (lcl_out_of_memory(status) && !command->retried && !route->hurried) {
        command->retried = true;
        lcl_reclaim(L);
        return true;
    }
    if (status.code != CL_SUCCESS)
        lcl_fail(L, status, command->is_kernel ? lcl_format(L, "kernel '%s'", command->name) : NULL,
                 NULL);
    commit(L, command);
    if (route->queue->object.state->recorder && !route->unrecorded) lcl_record_command(L, command);
    if (route->waits)
        lcl_fence_wait(L, lcl_pin(L, command->fence));
    else if (route->wants_event &&
             (command->need_count || !lcl_has_quirk(route->queue->device, LCL_STARTS_UNFLUSHED)))
        lcl_ensure(L, lcl_queue_flush(route->queue));
    return false;
}

struct lcl_event *lcl_marker(lua_State *L, const struct lcl_route *route, bool is_barrier) {
    struct lcl_route plain = *route;
    plain.unrecorded = true;
    match_profiling(L, route->queue);
    struct lcl_command command;
    lcl_command_begin(&command, &plain, "marker");
    if (is_barrier)
        LCL_SUBMIT_BARE(L, &command, clEnqueueBarrierWithWaitList);
    else
        LCL_SUBMIT_BARE(L, &command, clEnqueueMarkerWithWaitList);
    return command.result;
}

struct lcl_event *lcl_do_nothing(lua_State *L, const struct lcl_route *route) {
    return route->wants_event || route->after_count ? lcl_marker(L, route, false) : NULL;
}

void lcl_reclaim(lua_State *L) {
    struct lcl_state *state = lcl_state(L);
    lcl_collect(L);
    lcl_drain_queues(state);
    if (state->deferral && !state->planning) {
        state->deferral->let_go(L);
        lcl_drain_queues(state);
    }
    state->free_idle_memory(state);
    lcl_release_postponed(state);
}
