/* The layer's Lua side: `require "spec.layer"` loads the same library that the OpenCL loader has.
 *
 *   layer.active()          whether the loader took the layer; ask after the first OpenCL call
 *   layer.calls([name])     how many calls there have been; a name may be a prefix ("clEnqueue")
 *   layer.live()            the objects that the application holds, by kind
 *   layer.bytes()           the device memory that they hold
 *   layer.misuse()          the first release too many, 2.x call on a 1.2 platform or breach of
 *                           strict.c's rules, since the last time of asking
 *   layer.fail_call(n, [{call =, code =, times =}])
 *                           the n-th call from now fails; `call` counts only calls with that prefix
 *   layer.fail_command(n, [{call =, times =}])
 *                           the n-th command from now is accepted, does nothing and its event
 *                           fails, as do commands with that event in their wait list
 *   layer.fired()           the name of the call that was made to fail, if one has been
 *   layer.cap([bytes])      allocations fail beyond this much live memory
 *   layer.reset()           cancels planned failures and the cap
 *   layer.pose(what)        "1.2", "no_fp64", "no_images", "gpu", "defined_buffers" (shadow.c),
 *                           "strict" (strict.c), "small_kernels" (pose.c), "two_platforms", or for
 * a platform's first device "first_old", "first_unavailable" or "first_no_compiler"; say it before
 *                           the first use, or list them in TEST_POSE
 *   layer.quirks(words)     changes the driver's quirks, as LUA_OPENCL_QUIRKS does; before the
 *                           first use too
 *
 * With TEST_LAYER_REPORT set, it tells standard error at exit what was never released. */
#define _POSIX_C_SOURCE 200809L
#include "layer.h"

#include <lauxlib.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int active(lua_State *L) {
    lua_pushboolean(L, layer_active);
    return 1;
}

static int calls(lua_State *L) {
    lua_pushinteger(L, fault_calls(luaL_optstring(L, 1, "")));
    return 1;
}

static int live(lua_State *L) {
    lua_createtable(L, 0, KIND_COUNT);
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        lua_pushinteger(L, ledger_live(kind));
        lua_setfield(L, -2, kind_names[kind]);
    }
    return 1;
}

static int bytes(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)ledger_bytes());
    return 1;
}

static int misuse(lua_State *L) {
    char text[160];
    lua_pushstring(L, ledger_take_misuse(text, sizeof text) ? text : NULL);
    return 1;
}

static int plan(lua_State *L, bool command) {
    struct fault fault = {luaL_checkinteger(L, 1), 1, CL_OUT_OF_RESOURCES, ""};
    if (!lua_isnoneornil(L, 2)) {
        if (lua_getfield(L, 2, "times")) fault.repeats = luaL_checkinteger(L, -1);
        if (lua_getfield(L, 2, "code")) fault.code = (cl_int)luaL_checkinteger(L, -1);
        if (lua_getfield(L, 2, "call"))
            snprintf(fault.call, sizeof fault.call, "%s", luaL_checkstring(L, -1));
    }
    fault_plan(command, fault);
    return 0;
}

static int fail_call(lua_State *L) {
    return plan(L, false);
}

static int fail_command(lua_State *L) {
    return plan(L, true);
}

static int fired(lua_State *L) {
    lua_pushstring(L, fault_fired());
    return 1;
}

static int cap(lua_State *L) {
    ledger_set_cap((size_t)luaL_optinteger(L, 1, -1));
    return 0;
}

static int reset(lua_State *L) {
    (void)L;
    fault_plan(false, (struct fault){0});
    fault_plan(true, (struct fault){0});
    ledger_set_cap(SIZE_MAX);
    return 0;
}

static const char *const poses[] = {"1.2",
                                    "no_fp64",
                                    "no_images",
                                    "gpu",
                                    "defined_buffers",
                                    "strict",
                                    "two_platforms",
                                    "first_old",
                                    "first_unavailable",
                                    "first_no_compiler",
                                    "small_kernels",
                                    NULL};

static int pose(lua_State *L) {
    layer_poses |= 1 << luaL_checkoption(L, 1, NULL, poses);
    return 0;
}

static int quirks(lua_State *L) {
    setenv("LUA_OPENCL_QUIRKS", luaL_checkstring(L, 1), true);
    return 0;
}

__attribute__((constructor)) static void pose_from_environment(void) {
    const char *wanted = getenv("TEST_POSE");
    for (int i = 0; wanted && poses[i]; i++)
        if (strstr(wanted, poses[i])) layer_poses |= 1 << i;
}

int luaopen_spec_layer(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"active", active},
        {"calls", calls},
        {"live", live},
        {"bytes", bytes},
        {"misuse", misuse},
        {"fail_call", fail_call},
        {"fail_command", fail_command},
        {"fired", fired},
        {"cap", cap},
        {"reset", reset},
        {"pose", pose},
        {"quirks", quirks},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    return 1;
}
