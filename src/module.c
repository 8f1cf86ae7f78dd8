/* The module's entry point: it registers every class and function. */
#include "array/module.h"
#include "base/call.h"
#include "base/metatable.h"
#include "gl/module.h"
#include "memory/buffer.h"
#include "memory/commands.h"
#include "memory/element.h"
#include "memory/host.h"
#include "memory/image.h"
#include "memory/pipe.h"
#include "memory/sampler.h"
#include "memory/stats.h"
#include "program/kernel.h"
#include "runtime/notify.h"
#include "runtime/recorder.h"
#include "runtime/scope.h"
#include "runtime/shutdown.h"
#include "types/struct.h"

#define EXPORTED __attribute__((visibility("default")))

static int clock_seconds(lua_State *L) {
    lcl_refuse_surplus(L, "cl.clock", 0);
    lua_pushnumber(L, lcl_clock());
    return 1;
}

static void register_classes(lua_State *L) {
    static const struct lcl_class *const classes[] = {
        &lcl_struct_class, &lcl_platform_class, &lcl_device_class,  &lcl_sampler_class,
        &lcl_pipe_class,   &lcl_image_class,    &lcl_program_class, &lcl_queue_class,
        &lcl_event_class,  &lcl_kernel_class,   &lcl_host_class,    &lcl_buffer_class,
    };
    lcl_register(L, &lcl_context_class);
    lcl_set_functions(L, lcl_format_methods, "context:");
    lua_pop(L, 1);
    for (size_t i = 0; i < LCL_COUNT(classes); i++) {
        lcl_register(L, classes[i]);
        lua_pop(L, 1);
    }
}

/* A module is made once for each lua_State, however often it is required. */
static int open_once(lua_State *L, const char *name, lua_CFunction make) {
    if (lua_getfield(L, LUA_REGISTRYINDEX, name) != LUA_TNIL) return 1;
    lcl_push_function(L, (struct lcl_function){NULL, make, 0}, 0);
    lua_call(L, 0, 1);
    lua_pushvalue(L, -1);
    lua_setfield(L, LUA_REGISTRYINDEX, name);
    return 1;
}

static int open_array(lua_State *L) {
    return open_once(L, "opencl.core.array", lcl_make_array_module);
}

static int open_gl(lua_State *L) {
    return open_once(L, "opencl.core.gl", lcl_make_gl_module);
}

static const struct lcl_hint hints[] = {
    {"get_platforms", "use cl.platforms()"},
    {"get_devices", "use cl.devices()"},
    {"create_some_context Context",
     "a context is made when it is needed; for another, use cl.context"},
    {"CommandQueue", "a queue is made when it is needed; for another, use cl.queue"},
    {"Buffer", "use cl.buffer(type, data)"},
    {"mem_flags", "use the option access of cl.buffer"},
    {"Program", "use cl.program(source)"},
    {"Kernel", "use program.kernels.name"},
    {"Image create_image", "use cl.image"},
    {"Sampler", "use cl.sampler"},
    {"Pipe", "use cl.pipe"},
    {"UserEvent", "use cl.user_event()"},
    {"LocalMemory", "give a local parameter its count of elements"},
    {"SVM SVMAllocation csvm_empty svm_empty", "use cl.svm"},
    {"enqueue_copy", "use buffer:read, buffer:write or buffer:copy_to"},
    {"enqueue_fill_buffer", "use buffer:fill"},
    {"enqueue_map_buffer", "use buffer:map"},
    {"enqueue_nd_range_kernel", "call the kernel, as kernel(range, ...)"},
    {"enqueue_marker", "use cl.marker"},
    {"enqueue_barrier", "use cl.barrier"},
    {"wait_for_events", "use cl.wait"},
    {"link_program", "use cl.link"},
    {"device_type", "use a selector, as in cl.device \"gpu\""},
    {0},
};

/* The public functions are in the field `api`; the rest serves the Lua layer. */
static int make_core(lua_State *L) {
    static const struct lcl_function *const public[] = {
        lcl_wrapper_functions, lcl_type_functions,    lcl_struct_functions, lcl_platform_functions,
        lcl_device_functions,  lcl_context_functions, lcl_queue_functions,  lcl_scope_functions,
        lcl_event_functions,   lcl_stats_functions,   lcl_host_functions,   lcl_buffer_functions,
        lcl_image_functions,   lcl_sampler_functions, lcl_pipe_functions,   lcl_memory_functions,
        lcl_build_functions,   lcl_binary_functions,
    };
    lcl_state(L)->free_idle_memory = lcl_pool_empty;
    lcl_open_errors(L);
    lcl_open_wrappers(L);
    lcl_open_programs(L);
    lcl_open_elements(L);
    register_classes(L);

    lua_newtable(L);
    lcl_open_scopes(L);
    lua_pushcfunction(L, open_array);
    lua_setfield(L, -2, "open_array");
    lua_pushcfunction(L, open_gl);
    lua_setfield(L, -2, "open_gl");
    lua_pushcfunction(L, lcl_refuse_surplus_in_lua);
    lua_setfield(L, -2, "refuse_surplus");
    lcl_set_functions(L, lcl_notify_functions, NULL);
    lcl_set_functions(L, lcl_recorder_functions, NULL);
    lua_newtable(L);
    for (size_t i = 0; i < LCL_COUNT(public); i++) lcl_set_functions(L, public[i], "cl.");
    lua_pushcfunction(L, clock_seconds);
    lua_setfield(L, -2, "clock");
    lua_pushlightuserdata(L, NULL);
    lua_setfield(L, -2, "null");
    lcl_set_module_hints(L, "opencl", hints);
    lua_setfield(L, -2, "api");
    return 1;
}

EXPORTED int luaopen_opencl_core(lua_State *L) {
    luaL_checkversion(L);
    lcl_open_state(L, lcl_shut_down);
    return open_once(L, "opencl.core", make_core);
}
