#include "runtime/gate.h"
#include "runtime/release.h"

struct lcl_fence *lcl_gate_new(lua_State *L, struct lcl_context *context) {
    struct lcl_fence *gate = lcl_fence_new(L, context);
    lcl_list_add(L, &gate->holds, context);
    struct lcl_exit_task *task = lcl_list_add(L, &gate->holds, lcl_exit_task_new(L));
    LCL_CREATE(L, gate->event, clCreateUserEvent, context->handle);
    task->gate = gate->event;
    lcl_exit_task_enlist(task);
    gate->blockers = 1;
    lcl_link_append(&lcl_state(L)->closed_gates, &gate->link);
    return lcl_ref(gate);
}

/* Chains can be as long as a queue, so the fences to visit are threaded through the fences. */
static void unblock(struct lcl_fence *gate) {
    gate->blockers = 0;
    for (struct lcl_fence *fence = lcl_ref(gate), *next; fence; fence = next) {
        next = fence->next_unblocked;
        for (size_t i = 0; i < fence->waiters.count; i++) {
            struct lcl_fence *waiter = fence->waiters.items[i];
            if (--waiter->blockers) continue;
            waiter->queue->blocked--;
            waiter->object.state->blocked--;
            lcl_fence_wake(waiter);
            waiter->next_unblocked = next;
            next = lcl_ref(waiter);
        }
        lcl_list_clear(&fence->waiters);
        lcl_unref(fence);
    }
}

static void opened(struct lcl_fence *gate, cl_int status) {
    struct lcl_state *state = gate->object.state;
    bool awaited = gate->waiters.count > 0;
    lcl_link_remove(&gate->link);
    lcl_list_truncate(&gate->holds, 1); /* the task goes before its event does */
    unblock(gate);
    lcl_fence_retire(gate, status);
    lcl_unref(gate);
    if (!awaited) return;
    if (!state->blocked) lcl_release_postponed(state);
    LCL_EACH(link, &state->busy_queues) lcl_queue_flush(LCL_ITEM(link, struct lcl_queue, busy));
}

static bool notice(struct lcl_fence *gate) {
    cl_int status;
    if (lcl_fence_ask(gate, &status).code != CL_SUCCESS || status > CL_COMPLETE) return false;
    opened(gate, status);
    return true;
}

static void put_first(struct lcl_fence *gate) {
    lcl_link_remove(&gate->link);
    lcl_link_append(gate->object.state->closed_gates.next, &gate->link);
}

void lcl_gate_share(struct lcl_fence *gate) {
    gate->shared = true;
    if (!gate->done) put_first(gate);
}

struct lcl_status lcl_gate_open(struct lcl_fence *gate) {
    struct lcl_status status = {CL_SUCCESS, NULL};
    if (gate->done || (gate->shared && notice(gate))) return status;
    status = LCL_TRY(clSetUserEventStatus, gate->event, CL_COMPLETE);
    gate->overdue = status.code != CL_SUCCESS;
    if (gate->overdue)
        put_first(gate);
    else
        opened(gate, CL_COMPLETE);
    return status;
}

void lcl_open_all_gates(struct lcl_state *state) {
    struct lcl_link *all = &state->closed_gates;
    for (struct lcl_link *link = all->next, *next; link != all; link = next) {
        next = link->next;
        lcl_gate_open(lcl_fence_at(link));
    }
}

void lcl_notice_opened_gates(struct lcl_state *state) {
    struct lcl_link *all = &state->closed_gates;
    for (struct lcl_link *link = all->next, *next; link != all; link = next) {
        next = link->next;
        struct lcl_fence *gate = lcl_fence_at(link);
        if (gate->overdue)
            lcl_gate_open(gate);
        else if (gate->shared)
            notice(gate);
        else
            return;
    }
}

void lcl_check_unblocked(lua_State *L, const size_t *blockers) {
    if (*blockers) lcl_notice_opened_gates(lcl_state(L));
    if (*blockers)
        lcl_error(L, "this would wait forever: it depends on a closed gate; call :complete() on "
                     "the user event first");
}
