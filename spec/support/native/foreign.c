/* Plays another library that shares OpenCL handles and host memory with the binding. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <lauxlib.h>
#include <string.h>

static void *check_handle(lua_State *L, int index) {
    luaL_checktype(L, index, LUA_TLIGHTUSERDATA);
    return lua_touserdata(L, index);
}

static int check(lua_State *L, cl_int status) {
    return status == CL_SUCCESS ? 0 : luaL_error(L, "OpenCL error %d", status);
}

static int give(lua_State *L, void *handle, const cl_int *status) {
    check(L, *status);
    lua_pushlightuserdata(L, handle);
    return 1;
}

/* context(device) */
static int context(lua_State *L) {
    cl_device_id device = check_handle(L, 1);
    cl_int status;
    return give(L, clCreateContext(NULL, 1, &device, NULL, NULL, &status), &status);
}

/* queue(context, device), with profiling */
static int queue(lua_State *L) {
    cl_context owner = check_handle(L, 1);
    cl_device_id device = check_handle(L, 2);
    cl_int status;
    return give(L, clCreateCommandQueue(owner, device, CL_QUEUE_PROFILING_ENABLE, &status),
                &status);
}

/* buffer(context, bytes) */
static int buffer(lua_State *L) {
    size_t size;
    cl_context owner = check_handle(L, 1);
    void *bytes = (void *)luaL_checklstring(L, 2, &size);
    cl_int status;
    return give(L, clCreateBuffer(owner, CL_MEM_COPY_HOST_PTR, size, bytes, &status), &status);
}

/* program(context, source), built */
static int program(lua_State *L) {
    const char *source = luaL_checkstring(L, 2);
    cl_int status;
    cl_program made = clCreateProgramWithSource(check_handle(L, 1), 1, &source, NULL, &status);
    if (made) status = clBuildProgram(made, 0, NULL, "-cl-kernel-arg-info", NULL, NULL);
    return give(L, made, &status);
}

/* user_event(context), and complete(event) */
static int user_event(lua_State *L) {
    cl_int status;
    return give(L, clCreateUserEvent(check_handle(L, 1), &status), &status);
}

static int complete(lua_State *L) {
    return check(L, clSetUserEventStatus(check_handle(L, 1), CL_COMPLETE));
}

/* marker(queue) */
static int marker(lua_State *L) {
    cl_event event = NULL;
    cl_int status = clEnqueueMarkerWithWaitList(check_handle(L, 1), 0, NULL, &event);
    return give(L, event, &status);
}

/* read(queue, buffer, byte_count) gives a string */
static int read_buffer(lua_State *L) {
    cl_command_queue on = check_handle(L, 1);
    cl_mem from = check_handle(L, 2);
    size_t size = (size_t)luaL_checkinteger(L, 3);
    luaL_Buffer result;
    char *bytes = luaL_buffinitsize(L, &result, size);
    check(L, clEnqueueReadBuffer(on, from, CL_TRUE, 0, size, bytes, 0, NULL, NULL));
    luaL_pushresultsize(&result, size);
    return 1;
}

/* release(kind, handle) */
static int release(lua_State *L) {
    static const char *const kinds[] = {"context", "queue", "buffer", "program", "event", NULL};
    void *handle = check_handle(L, 2);
    switch (luaL_checkoption(L, 1, NULL, kinds)) {
    case 0: return check(L, clReleaseContext(handle));
    case 1: return check(L, clReleaseCommandQueue(handle));
    case 2: return check(L, clReleaseMemObject(handle));
    case 3: return check(L, clReleaseProgram(handle));
    default: return check(L, clReleaseEvent(handle));
    }
}

/* block(bytes) gives the owner of a copy of the bytes, and its address */
static int block(lua_State *L) {
    size_t size;
    const char *bytes = luaL_checklstring(L, 1, &size);
    lua_pushlightuserdata(L, memcpy(lua_newuserdatauv(L, size, 0), bytes, size));
    return 2;
}

/* peek(address, byte_count) gives a string */
static int peek(lua_State *L) {
    lua_pushlstring(L, check_handle(L, 1), (size_t)luaL_checkinteger(L, 2));
    return 1;
}

int luaopen_spec_foreign(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"context", context},       {"queue", queue},       {"buffer", buffer},
        {"program", program},       {"marker", marker},     {"read", read_buffer},
        {"release", release},       {"block", block},       {"peek", peek},
        {"user_event", user_event}, {"complete", complete}, {NULL, NULL},
    };
    luaL_newlib(L, functions);
    return 1;
}
