#include "runtime/notify.h"

#include "base/arguments.h"
#include "base/collector.h"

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
        status = arm(signal, event->handle);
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

/* The callbacks not yet run are a list of entries. An entry holds its own wrapper of the event, so
 * that it still runs if the user releases theirs. */
#define CALLBACKS "opencl.callbacks"
enum { FUNCTION = 1, ARGUMENT, EVENT };

static int on_complete(lua_State *L) {
    struct lcl_event *event = lcl_self(L, &lcl_event_class);
    if (!lua_isfunction(L, 2)) lcl_expected(L, 2, "callback", "a function");
    lcl_fence_launch(L, event->fence);
    lua_settop(L, 2);
    lua_createtable(L, EVENT, 0);
    lua_pushvalue(L, 2);
    lua_rawseti(L, 3, FUNCTION);
    lua_pushvalue(L, 1);
    lua_rawseti(L, 3, ARGUMENT);
    lcl_push_private(L, event);
    lua_rawseti(L, 3, EVENT);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, CALLBACKS);
    lua_pushvalue(L, 3);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    lua_settop(L, 1);
    return 1;
}

static bool entry_is_ready(lua_State *L) {
    lua_rawgeti(L, -1, EVENT);
    const struct lcl_event *event = lcl_check(L, -1, &lcl_event_class, "event");
    lua_pop(L, 1);
    return lcl_fence_poll(L, event->fence) <= CL_COMPLETE;
}

/* Removes and returns the entries whose events are done, and the number left. Nothing is removed
 * until nothing can fail. */
static int take_ready(lua_State *L) {
    enum { ALL = 1, READY, WAITING };
    lua_settop(L, 0);
    lua_newtable(L);
    lua_newtable(L);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, CALLBACKS);
    lua_insert(L, ALL);
    for (lua_Integer i = 1; lua_rawgeti(L, ALL, i) == LUA_TTABLE; i++) {
        int list = entry_is_ready(L) ? READY : WAITING;
        lua_rawseti(L, list, (lua_Integer)lua_rawlen(L, list) + 1);
    }
    lua_settop(L, WAITING);
    lua_Integer waiting = (lua_Integer)lua_rawlen(L, WAITING);
    lua_setfield(L, LUA_REGISTRYINDEX, CALLBACKS);
    lua_pushinteger(L, waiting);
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
