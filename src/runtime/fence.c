#include "runtime/fence.h"

#include "runtime/device.h"
#include "runtime/gate.h"
#include "runtime/pace.h"

#include <sched.h>

static void destroy(void *self) {
    struct lcl_fence *fence = self;
    lcl_link_remove(&fence->polled);
    lcl_release_event(fence->event);
    lcl_list_clear(&fence->holds);
    lcl_list_clear(&fence->waiters);
}

struct lcl_fence *lcl_fence_new(lua_State *L, const struct lcl_context *context) {
    static const struct lcl_class fence_class = {sizeof(struct lcl_fence), destroy, NULL};
    struct lcl_fence *fence = lcl_new(L, &fence_class, 0);
    fence->context = context;
    return fence;
}

void lcl_fence_append(struct lcl_fence *fence, struct lcl_queue *queue) {
    if (lcl_link_empty(&queue->pending)) {
        lcl_link_append(&queue->object.state->busy_queues, &queue->busy);
    } else {
        const struct lcl_fence *last = lcl_fence_at(queue->pending.previous);
        bool follows = lcl_in_order(queue) || last->visit == fence->awaited;
        fence->run = last->run + !follows;
    }
    lcl_link_append(&queue->pending, &fence->link);
    lcl_ref(fence);
    fence->queue = lcl_ref(queue);
}

static void drop_spent_event(struct lcl_fence *fence) {
    if (!fence->done || fence->lent) return;
    lcl_release_event(fence->event);
    fence->event = NULL;
}

void lcl_fence_take_back(struct lcl_fence *fence) {
    fence->lent--;
    drop_spent_event(fence);
    lcl_unref(fence);
}

void lcl_fence_charge(struct lcl_fence *fence, size_t bytes) {
    if (!fence->queue) return;
    fence->held_bytes += bytes;
    fence->queue->held_bytes += bytes;
}

struct lcl_status lcl_fence_seal(struct lcl_fence *fence) {
    struct lcl_queue *queue = fence->queue;
    cl_event event;
    struct lcl_status status =
        LCL_TRY(clEnqueueMarkerWithWaitList, queue->driver->queue, 0, NULL, &event);
    if (status.code != CL_SUCCESS) return status;
    fence->event = event;
    queue->open = NULL;
    queue->unflushed = true;
    return status;
}

void lcl_fence_launch(lua_State *L, struct lcl_fence *fence) {
    if (!fence->queue) return;
    if (!fence->event) lcl_ensure(L, lcl_fence_seal(fence));
    lcl_ensure(L, lcl_queue_flush(fence->queue));
}

/* Drivers drop or run what is behind a failed command without saying which, so on an in-order
 * queue all of that counts as failed too. */
static void spread_failure(struct lcl_queue *queue, cl_int failure) {
    queue->failure = failure;
    if (!lcl_in_order(queue)) return;
    LCL_EACH(link, &queue->pending) lcl_fence_at(link)->failure = failure;
}

static void leave_queue(struct lcl_fence *fence, struct lcl_queue *queue) {
    lcl_link_remove(&fence->link);
    lcl_pace_retired(queue, fence);
    if (queue->open == fence) queue->open = NULL;
    if (lcl_link_empty(&queue->pending)) lcl_link_remove(&queue->busy);
    fence->queue = NULL;
}

void lcl_fence_retire(struct lcl_fence *fence, cl_int status) {
    struct lcl_queue *queue = fence->queue;
    fence->done = true;
    if (queue) leave_queue(fence, queue);
    if (status < 0 && !fence->failure) {
        fence->failure = status;
        if (queue) spread_failure(queue, status);
    }
    drop_spent_event(fence);
    lcl_fence_wake(fence);
    lcl_list_clear(&fence->holds);
    if (!queue) return;
    lcl_unref(fence);
    lcl_unref(queue);
}

struct lcl_status lcl_fence_ask(const struct lcl_fence *fence, cl_int *status) {
    return LCL_TRY(clGetEventInfo, fence->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof *status,
                   status, NULL);
}

/* Where failures spread, a complete fence vouches for its run so far, which saves asking of each.
 */
static bool vouches_for_oldest(const struct lcl_fence *fence) {
    const struct lcl_queue *queue = fence->queue;
    return lcl_has_quirk(queue->device, LCL_FAILURES_SPREAD) &&
           lcl_fence_at(queue->pending.next)->run == fence->run;
}

/* The caller holds a reference: retiring runs destructors, which may retire it too. */
static void retire_through(struct lcl_fence *fence) {
    while (fence->queue) lcl_fence_retire(lcl_fence_at(fence->queue->pending.next), CL_COMPLETE);
}

/* Looks for such a fence among the newest, going back in growing strides. */
static void skip_ahead(struct lcl_queue *queue) {
    enum { FARTHEST = 64 };
    size_t back = 0, next = 0;
    for (struct lcl_link *link = queue->pending.previous;
         link != queue->pending.next && next < FARTHEST; link = link->previous) {
        struct lcl_fence *fence = lcl_fence_at(link);
        if (!vouches_for_oldest(fence) || fence->blockers) return;
        if (!fence->event || back++ < next) continue;
        next = 2 * back;
        cl_int status;
        if (lcl_fence_ask(fence, &status).code != CL_SUCCESS || status != CL_COMPLETE) continue;
        retire_through(lcl_ref(fence));
        lcl_unref(fence);
        return;
    }
}

/* With `finished`, they are known to be done, although a driver may be slow to mark their events.
 */
static void poll_before(struct lcl_queue *queue, const struct lcl_fence *last, bool finished) {
    for (bool may_skip = !last; !lcl_link_empty(&queue->pending); may_skip = false) {
        struct lcl_fence *oldest = lcl_fence_at(queue->pending.next);
        cl_int status;
        if (oldest == last || !oldest->event || oldest->blockers ||
            lcl_fence_ask(oldest, &status).code != CL_SUCCESS)
            return;
        if (status > CL_COMPLETE && finished) {
            LCL_TRY(clWaitForEvents, 1, &oldest->event);
            lcl_fence_ask(oldest, &status);
        }
        if (status > CL_COMPLETE) return;
        lcl_fence_retire(oldest, status);
        if (may_skip) skip_ahead(queue);
    }
}

void lcl_poll_queue(struct lcl_queue *queue) {
    poll_before(queue, NULL, false);
}

void lcl_retire_all(struct lcl_queue *queue) {
    poll_before(queue, NULL, true);
    if (queue->open) lcl_fence_retire(queue->open, CL_COMPLETE);
}

/* What went before it is retired first, since a failure there is one of this fence too. */
static void conclude(struct lcl_fence *fence, cl_int status) {
    if (fence->queue && status == CL_COMPLETE && vouches_for_oldest(fence))
        retire_through(fence);
    else if (fence->queue)
        poll_before(fence->queue, fence, lcl_in_order(fence->queue) && status == CL_COMPLETE);
    lcl_fence_retire(fence, status);
}

static void note_use(const struct lcl_fence *fence) {
    if (fence->lent && fence->queue) fence->queue->unused_events = 0;
}

cl_int lcl_fence_poll(lua_State *L, struct lcl_fence *fence) {
    note_use(fence);
    if (fence->blockers) lcl_notice_opened_gates(lcl_state(L));
    if (!fence->done) {
        cl_int status;
        lcl_fence_launch(L, fence);
        lcl_ensure(L, lcl_fence_ask(fence, &status));
        if (status > CL_COMPLETE) return status;
        if (fence->blockers) return CL_QUEUED;
        conclude(fence, status);
    }
    return fence->failure;
}

void lcl_fence_linger(const struct lcl_fence *fence) {
    const double moment = 100e-6;
    cl_int status;
    if (!fence->queue || !fence->event || !lcl_is_cpu(fence->queue->device) ||
        lcl_queue_flush(fence->queue).code != CL_SUCCESS)
        return;
    for (double end = lcl_clock() + moment; lcl_clock() < end &&
                                            lcl_fence_ask(fence, &status).code == CL_SUCCESS &&
                                            status > CL_COMPLETE;)
        sched_yield();
}

void lcl_fence_await(lua_State *L, struct lcl_fence *fence) {
    lcl_check_unblocked(L, &fence->blockers);
    if (fence->done) return;
    lcl_pin(L, fence);
    note_use(fence);
    if (fence->queue && !fence->event) lcl_ensure(L, lcl_fence_seal(fence));

    lcl_fence_linger(fence);
    struct lcl_status waited = LCL_TRY(clWaitForEvents, 1, &fence->event);
    cl_int status = CL_COMPLETE;
    /* A failed command is told from a failed wait by its event. */
    if (waited.code != CL_SUCCESS &&
        (lcl_fence_ask(fence, &status).code != CL_SUCCESS || status >= CL_COMPLETE)) {
        if (waited.code != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) lcl_ensure(L, waited);
        status = waited.code;
    }
    conclude(fence, status);
}

void lcl_fence_report(lua_State *L, const struct lcl_fence *fence, const char *detail) {
    lcl_fail(L, (struct lcl_status){fence->failure, "clWaitForEvents"}, detail, NULL);
}

void lcl_fence_wait(lua_State *L, struct lcl_fence *fence) {
    struct lcl_queue *queue = fence->queue ? lcl_pin(L, fence->queue) : NULL;
    lcl_fence_await(L, fence);
    if (!fence->failure) return;
    if (queue) queue->failure = CL_SUCCESS;
    lcl_fence_report(L, fence, "the command, or one before it, failed");
}
