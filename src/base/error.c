#include "base/error.h"

#include "base/call.h"

#include "base/names.h"
#include "base/scratch.h"

#include <stdio.h>
#include <stdlib.h>

#define ERROR_METATABLE "opencl.error"
#define CODE(code)                                                                                 \
    { #code, (cl_ulong)(code) }

static const struct lcl_name code_names[] = {
    CODE(CL_SUCCESS),
    CODE(CL_DEVICE_NOT_FOUND),
    CODE(CL_DEVICE_NOT_AVAILABLE),
    CODE(CL_COMPILER_NOT_AVAILABLE),
    CODE(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    CODE(CL_OUT_OF_RESOURCES),
    CODE(CL_OUT_OF_HOST_MEMORY),
    CODE(CL_PROFILING_INFO_NOT_AVAILABLE),
    CODE(CL_MEM_COPY_OVERLAP),
    CODE(CL_IMAGE_FORMAT_MISMATCH),
    CODE(CL_IMAGE_FORMAT_NOT_SUPPORTED),
    CODE(CL_BUILD_PROGRAM_FAILURE),
    CODE(CL_MAP_FAILURE),
    CODE(CL_MISALIGNED_SUB_BUFFER_OFFSET),
    CODE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    CODE(CL_COMPILE_PROGRAM_FAILURE),
    CODE(CL_LINKER_NOT_AVAILABLE),
    CODE(CL_LINK_PROGRAM_FAILURE),
    CODE(CL_DEVICE_PARTITION_FAILED),
    CODE(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
    CODE(CL_INVALID_VALUE),
    CODE(CL_INVALID_DEVICE_TYPE),
    CODE(CL_INVALID_PLATFORM),
    CODE(CL_INVALID_DEVICE),
    CODE(CL_INVALID_CONTEXT),
    CODE(CL_INVALID_QUEUE_PROPERTIES),
    CODE(CL_INVALID_COMMAND_QUEUE),
    CODE(CL_INVALID_HOST_PTR),
    CODE(CL_INVALID_MEM_OBJECT),
    CODE(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
    CODE(CL_INVALID_IMAGE_SIZE),
    CODE(CL_INVALID_SAMPLER),
    CODE(CL_INVALID_BINARY),
    CODE(CL_INVALID_BUILD_OPTIONS),
    CODE(CL_INVALID_PROGRAM),
    CODE(CL_INVALID_PROGRAM_EXECUTABLE),
    CODE(CL_INVALID_KERNEL_NAME),
    CODE(CL_INVALID_KERNEL_DEFINITION),
    CODE(CL_INVALID_KERNEL),
    CODE(CL_INVALID_ARG_INDEX),
    CODE(CL_INVALID_ARG_VALUE),
    CODE(CL_INVALID_ARG_SIZE),
    CODE(CL_INVALID_KERNEL_ARGS),
    CODE(CL_INVALID_WORK_DIMENSION),
    CODE(CL_INVALID_WORK_GROUP_SIZE),
    CODE(CL_INVALID_WORK_ITEM_SIZE),
    CODE(CL_INVALID_GLOBAL_OFFSET),
    CODE(CL_INVALID_EVENT_WAIT_LIST),
    CODE(CL_INVALID_EVENT),
    CODE(CL_INVALID_OPERATION),
    CODE(CL_INVALID_GL_OBJECT),
    CODE(CL_INVALID_BUFFER_SIZE),
    CODE(CL_INVALID_MIP_LEVEL),
    CODE(CL_INVALID_GLOBAL_WORK_SIZE),
    CODE(CL_INVALID_PROPERTY),
    CODE(CL_INVALID_IMAGE_DESCRIPTOR),
    CODE(CL_INVALID_COMPILER_OPTIONS),
    CODE(CL_INVALID_LINKER_OPTIONS),
    CODE(CL_INVALID_DEVICE_PARTITION_COUNT),
    CODE(CL_INVALID_PIPE_SIZE),
    CODE(CL_INVALID_DEVICE_QUEUE),
    CODE(CL_INVALID_SPEC_ID),
    CODE(CL_MAX_SIZE_RESTRICTION_EXCEEDED),
    {NULL, 0},
};

bool lcl_logging;

__attribute__((constructor)) static void read_log_setting(void) {
    const char *setting = getenv("LUA_OPENCL_LOG");
    lcl_logging = setting && *setting && *setting != '0';
}

static const char *code_name(cl_int code) {
    const char *name = lcl_name_of(code_names, (cl_ulong)code);
    return name ? name : "CL_UNKNOWN_ERROR";
}

void lcl_log(struct lcl_status status) {
    (void)fprintf(stderr, "opencl: %s -> %s (%d)\n", status.call, code_name(status.code),
                  status.code);
}

_Noreturn static void raise_top(lua_State *L) {
    lua_error(L);
    abort();
}

void lcl_error(lua_State *L, const char *format, ...) {
    /* No heap memory is needed here, since running out of it is one of the errors. */
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    luaL_checkstack(L, 1, NULL);
    lua_pushstring(L, message);
    raise_top(L);
}

static void set_string(lua_State *L, const char *key, const char *value) {
    lua_pushstring(L, value);
    lua_setfield(L, -2, key);
}

void lcl_fail(lua_State *L, struct lcl_status status, const char *detail, const char *log) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    int caller = lcl_caller_level(L);
    lua_createtable(L, 0, 6);
    lua_pushinteger(L, status.code);
    lua_setfield(L, -2, "code");
    set_string(L, "name", code_name(status.code));
    set_string(L, "call", status.call);
    set_string(L, "log", log);
    luaL_where(L, caller);
    lua_pushfstring(L, "%s failed with %s (%d)%s%s%s%s", status.call, code_name(status.code),
                    (int)status.code, detail ? ": " : "", detail ? detail : "",
                    log && *log ? "\n" : "", log ? log : "");
    lua_concat(L, 2);
    lua_setfield(L, -2, "message");
    luaL_traceback(L, L, NULL, caller);
    lua_setfield(L, -2, "traceback");
    luaL_setmetatable(L, ERROR_METATABLE);
    raise_top(L);
}

static int error_tostring(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_pushliteral(L, "message");
    lua_rawget(L, 1);
    return 1;
}

static int error_length(lua_State *L) {
    error_tostring(L);
    lua_len(L, -1);
    return 1;
}

static int error_concat(lua_State *L) {
    lua_settop(L, 2);
    luaL_tolstring(L, 1, NULL);
    luaL_tolstring(L, 2, NULL);
    lua_concat(L, 2);
    return 1;
}

static int call_on_message(lua_State *L) {
    error_tostring(L);
    lua_replace(L, 1);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    return lua_gettop(L);
}

/* Gives the methods of strings, so that code written for string errors works on these. */
static int error_index(lua_State *L) {
    lua_settop(L, 2);
    lua_pushliteral(L, "");
    if (luaL_getmetafield(L, -1, "__index") != LUA_TTABLE) return 0;
    lua_pushvalue(L, 2);
    if (lua_rawget(L, -2) != LUA_TFUNCTION) return 0;
    lua_pushcclosure(L, call_on_message, 1);
    return 1;
}

void lcl_open_errors(lua_State *L) {
    static const luaL_Reg metamethods[] = {
        {"__tostring", error_tostring},
        {"__len", error_length},
        {"__concat", error_concat},
        {"__index", error_index},
        {NULL, NULL},
    };
    luaL_newmetatable(L, ERROR_METATABLE);
    luaL_setfuncs(L, metamethods, 0);
    lua_pop(L, 1);
}
