#include "runtime/notify.h"

#include "base/arguments.h"
#include "base/collector.h"
#include "base/scratch.h"
#include "runtime/gate.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* Shared by an event and the driver's thread, which may outlive it and the whole lua_State. */
struct lcl_signal {
    atomic_int owners;
    int descriptor;
};

void lcl_signal_drop(struct lcl_signal *signal) {
    if (!signal || atomic_fetch_sub(&signal->owners, 1) != 1) return;
    if (signal->descriptor >= 0) close(signal->descriptor);
    free(signal);
}

static void CL_CALLBACK raise_signal(cl_event event, cl_int status, void *data) {
    (void)event, (void)status;
    struct lcl_signal *signal = data;
    eventfd_write(signal->descriptor, 1);
    lcl_signal_drop(signal);
}

static int open_descriptor(void) {
    return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}

static struct lcl_signal *new_signal(lua_State *L) {
    int descriptor = open_descriptor();
    if (descriptor < 0) {
        lcl_collect(L); /* dropped events hold descriptors */
        descriptor = open_descriptor();
    }
    if (descriptor < 0) lcl_error(L, "cannot open a file descriptor: %s", strerror(errno));
    struct lcl_signal *signal = malloc(sizeof *signal);
    if (!signal) {
        close(descriptor);
        lcl_error(L, "not enough host memory");
    }
    atomic_init(&signal->owners, 1);
    signal->descriptor = descriptor;
    return signal;
}

static struct lcl_status arm(struct lcl_signal *signal, cl_event handle) {
    atomic_store(&signal->owners, 2);
    struct lcl_status status =
        LCL_TRY(clSetEventCallback, handle, CL_COMPLETE, raise_signal, signal);
    if (status.code != CL_SUCCESS) atomic_store(&signal->owners, 1);
    return status;
}

static void attach_signal(lua_State *L, struct lcl_event *event, bool done) {
    struct lcl_signal *signal = new_signal(L);
    struct lcl_status status = {CL_SUCCESS, NULL};
    if (done)
        eventfd_write(signal->descriptor, 1);
    else
        status = arm(signal, event->fence->event);
    /* A finalizer may have attached one meanwhile. */
    if (status.code != CL_SUCCESS || event->signal)
        lcl_signal_drop(signal);
    else
        event->signal = signal;
    lcl_ensure(L, status);
}

static int pollfd(lua_State *L) {
    struct lcl_event *event = lcl_self(L, &lcl_event_class);
    if (!event->signal) attach_signal(L, event, lcl_fence_poll(L, event->fence) <= CL_COMPLETE);
    event->fence->has_descriptor = true;
    lcl_fence_wake(event->fence);
    lua_pushinteger(L, event->signal->descriptor);
    return 1;
}

/* cqueues.poll asks an object for these two beside pollfd. */
static int events(lua_State *L) {
    lua_pushliteral(L, "r");
    return 1;
}

static int timeout(lua_State *L) {
    (void)L;
    return 0;
}

/* The callbacks not yet run are entries, in a list for each fence. An entry holds its own wrapper
 * of the event, so that it still runs if the user releases theirs. */
#define CALLBACKS "opencl.callbacks"
enum { FUNCTION = 1, ARGUMENT, ORDER, EVENT };

static int on_complete(lua_State *L) {
    enum { ENTRY = 3, ALL, LIST };
    struct lcl_event *event = lcl_self(L, &lcl_event_class);
    struct lcl_fence *fence = event->fence;
    struct lcl_state *state = fence->object.state;
    if (!lua_isfunction(L, 2)) lcl_expected(L, 2, "callback", "a function");
    lcl_fence_launch(L, fence);
    lua_settop(L, 2);
    lua_createtable(L, EVENT, 0);
    lua_pushvalue(L, 2);
    lua_rawseti(L, ENTRY, FUNCTION);
    lua_pushvalue(L, 1);
    lua_rawseti(L, ENTRY, ARGUMENT);
    lua_pushinteger(L, (lua_Integer)++state->serial);
    lua_rawseti(L, ENTRY, ORDER);
    lcl_push_private(L, event);
    lua_rawseti(L, ENTRY, EVENT);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, CALLBACKS);
    lua_createtable(L, 1, 0); /* the last call that may run a finalizer */
    if (fence->has_callbacks) {
        lua_rawgetp(L, ALL, fence);
        lua_replace(L, LIST);
    }
    lua_pushvalue(L, ENTRY);
    lua_rawseti(L, LIST, (lua_Integer)lua_rawlen(L, LIST) + 1);
    lua_rawsetp(L, ALL, fence);
    state->callbacks++;
    fence->has_callbacks = true;
    lcl_fence_wake(fence);
    lua_settop(L, 1);
    return 1;
}

static struct lcl_fence *polled_at(struct lcl_link *link) {
    return LCL_ITEM(link, struct lcl_fence, polled);
}

/* A fence that cannot finish before a gate opens, or before its turn in a queue, is left alone
 * until that wakes it. One with a descriptor must be found done as soon as that is readable. */
static bool may_sleep(const struct lcl_fence *fence) {
    return fence->blockers ||
           (fence->queue && lcl_in_order(fence->queue) && !fence->has_descriptor);
}

static void poll_in_turn(lua_State *L, const struct lcl_queue *queue) {
    while (!lcl_link_empty(&queue->pending)) {
        struct lcl_fence *oldest = lcl_fence_at(queue->pending.next);
        if (!oldest->event || lcl_fence_poll(L, lcl_pin(L, oldest)) > CL_COMPLETE) return;
    }
}

static void poll_fences(lua_State *L, struct lcl_state *state) {
    lcl_notice_opened_gates(state);
    struct lcl_list *queues = lcl_scratch_list(L), *fences = lcl_scratch_list(L);
    LCL_EACH(link, &state->busy_queues)
    lcl_list_add(L, queues, LCL_ITEM(link, struct lcl_queue, busy));
    for (size_t i = 0; i < queues->count; i++) poll_in_turn(L, queues->items[i]);
    LCL_EACH(link, &state->polled) lcl_list_add(L, fences, polled_at(link));
    for (size_t i = 0; i < fences->count; i++) {
        struct lcl_fence *fence = fences->items[i];
        if (may_sleep(fence))
            lcl_link_remove(&fence->polled);
        else
            lcl_fence_poll(L, fence);
    }
}

/* Removes and returns the entries whose events are done, and the number left. Nothing is removed
 * until nothing can fail. */
static int take_ready(lua_State *L) {
    enum { ALL = 1, READY, LIST };
    struct lcl_state *state = lcl_state(L);
    if (state->callbacks) poll_fences(L, state);
    lua_settop(L, 0);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, CALLBACKS);
    lua_newtable(L);
    lua_Integer count = 0;
    LCL_EACH(link, &state->polled) {
        if (!polled_at(link)->done) continue;
        lua_rawgetp(L, ALL, polled_at(link));
        for (lua_Integer i = 1; lua_rawgeti(L, LIST, i) == LUA_TTABLE; i++)
            lua_rawseti(L, READY, ++count);
        lua_settop(L, READY);
    }
    for (struct lcl_link *link = state->polled.next, *next; link != &state->polled; link = next) {
        next = link->next;
        struct lcl_fence *fence = polled_at(link);
        if (!fence->done) continue;
        fence->has_callbacks = false;
        lcl_link_remove(link);
        lua_pushnil(L);
        lua_rawsetp(L, ALL, fence);
    }
    state->callbacks -= (size_t)count;
    lua_pushinteger(L, (lua_Integer)state->callbacks);
    return 2;
}

const struct lcl_function lcl_notify_methods[] = {
    {"pollfd", pollfd, 1},
    {"events", events, 1},
    {"timeout", timeout, 1},
    {"on_complete", on_complete, 2},
    {0},
};
const struct lcl_function lcl_notify_functions[] = {{"take_ready_callbacks", take_ready, 0}, {0}};
