#include "runtime/scope.h"

#include "base/arguments.h"
#include "base/call.h"
#include "runtime/queue.h"

/* A scope is a table of the queue's wrapper, which the user may release, and a private one for
 * its context. */
enum { SCOPE_QUEUE = 1, SCOPE_CONTEXT };

static void *scope_part(lua_State *L, int part, const struct lcl_class *class) {
    lua_rawgeti(L, -1, part);
    const struct lcl_wrapper *wrapper = lcl_to_wrapper(L, lcl_state(L), -1);
    lua_pop(L, 1);
    return wrapper && wrapper->class == class && wrapper->object ? lcl_pin(L, wrapper->object)
                                                                 : NULL;
}

/* NULL where no scope is in force. */
static struct lcl_queue *scoped_queue(lua_State *L) {
    const struct lcl_state *state = lcl_state(L);
    if (!state->scoped) return NULL;
    int top = lua_gettop(L);
    lua_rawgeti(L, LUA_REGISTRYINDEX, state->scopes_ref);
    lua_pushthread(L);
    if (lua_rawget(L, -2) != LUA_TTABLE) {
        lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
        lua_rawget(L, -3);
    }
    struct lcl_queue *queue = NULL;
    if (lua_istable(L, -1) && !(queue = scope_part(L, SCOPE_QUEUE, &lcl_queue_class))) {
        struct lcl_context *context = scope_part(L, SCOPE_CONTEXT, &lcl_context_class);
        if (context) queue = lcl_context_queue(L, context, NULL);
    }
    lua_settop(L, top);
    return queue;
}

static struct lcl_device *default_device(lua_State *L) {
    struct lcl_state *state = lcl_state(L);
    if (!state->default_device) state->default_device = lcl_default_device(L);
    return state->default_device;
}

struct lcl_queue *lcl_current_queue(lua_State *L) {
    struct lcl_queue *queue = scoped_queue(L);
    return queue ? queue : lcl_context_queue(L, lcl_default_context(L, default_device(L)), NULL);
}

struct lcl_device *lcl_current_device(lua_State *L) {
    const struct lcl_queue *queue = scoped_queue(L);
    return queue ? queue->device : default_device(L);
}

struct lcl_queue *lcl_queue_for(lua_State *L, struct lcl_context *context) {
    struct lcl_queue *queue = scoped_queue(L);
    return queue && queue->context == context ? queue : lcl_context_queue(L, context, NULL);
}

struct lcl_context *lcl_option_context(lua_State *L, int options) {
    struct lcl_context *context = lcl_option_object(L, options, "context", &lcl_context_class);
    if (context) return context;
    const struct lcl_queue *queue = lcl_option_object(L, options, "queue", &lcl_queue_class);
    return (queue ? queue : lcl_current_queue(L))->context;
}

struct lcl_queue *lcl_resolve_queue(lua_State *L, struct lcl_context *context,
                                    struct lcl_device *device) {
    if (!context && !device) return lcl_current_queue(L);
    struct lcl_queue *outer = scoped_queue(L);
    if (!context)
        context = outer && lcl_context_find(outer->context, device) >= 0
                      ? outer->context
                      : lcl_default_context(L, device);
    if (!device) {
        device = outer ? outer->device : lcl_state(L)->default_device;
        if (lcl_context_find(context, device) < 0) device = lcl_first_device(context);
    }
    if (outer && outer->context == context && outer->device == device) return outer;
    return lcl_context_queue(L, context, device);
}

struct lcl_device *lcl_asked_device(lua_State *L, struct lcl_context *context) {
    if (lua_isnoneornil(L, 2)) return lcl_queue_for(L, context)->device;
    struct lcl_device *device = lcl_check(L, 2, &lcl_device_class, "device");
    lcl_context_check(L, context, device);
    return device;
}

static struct lcl_queue *check_state(lua_State *L) {
    struct lcl_queue *queue = lcl_test(L, 1, &lcl_queue_class, "state");
    struct lcl_context *context = lcl_test(L, 1, &lcl_context_class, "state");
    struct lcl_device *device = lcl_test(L, 1, &lcl_device_class, "state");
    if (lua_istable(L, 1)) {
        int options = LCL_OPTIONS(L, 1, "context", "device", "queue");
        queue = lcl_option_object(L, options, "queue", &lcl_queue_class);
        context = lcl_option_object(L, options, "context", &lcl_context_class);
        device = lcl_option_object(L, options, "device", &lcl_device_class);
    } else if (!queue && !context && !device) {
        lcl_expected(L, 1, "state", "a queue, a context, a device or a table of them");
    }
    if (!queue) return lcl_resolve_queue(L, context, device);
    if (context) lcl_check_context(L, queue->context, context, "the queue");
    if (device && device != queue->device)
        lcl_error(L, "the queue runs on device '%s', and not on the given device '%s'",
                  queue->device->name, device->name);
    return queue;
}

static int make_scope(lua_State *L) {
    struct lcl_queue *queue = check_state(L);
    lcl_state(L)->scoped = true;
    lua_createtable(L, 2, 0);
    lcl_push(L, queue);
    lua_rawseti(L, -2, SCOPE_QUEUE);
    lcl_push_private(L, queue->context);
    lua_rawseti(L, -2, SCOPE_CONTEXT);
    return 1;
}

void lcl_open_scopes(lua_State *L) {
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lcl_state(L)->scopes_ref = luaL_ref(L, LUA_REGISTRYINDEX);
    lua_setfield(L, -2, "scopes");
    lcl_push_function(L, (struct lcl_function){NULL, make_scope, 1}, 0);
    lua_setfield(L, -2, "make_scope");
}

static int current_queue(lua_State *L) {
    return lcl_push(L, lcl_current_queue(L));
}

static int current_context(lua_State *L) {
    return lcl_push(L, lcl_current_queue(L)->context);
}

static int current_device(lua_State *L) {
    return lcl_push(L, lcl_current_device(L));
}

const struct lcl_function lcl_scope_functions[] = {
    {"current_queue", current_queue, 0},
    {"current_context", current_context, 0},
    {"current_device", current_device, 0},
    {0},
};
