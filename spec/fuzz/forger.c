/* An OpenCL layer that forges the text which the binding parses from a driver. It goes into
 * OPENCL_LAYERS beside the test layer, and is also `require "spec.forger"`.
 *
 *   forger.log([text])     every build log is this text; without one, the driver's own again
 *   forger.type([text])    the same for the type name of each kernel's first parameter */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <lauxlib.h>
#include <stdio.h>
#include <string.h>

struct forgery {
    size_t size; /* with its zero byte; 0 for none */
    char text[1 << 16];
};

static struct forgery build_log, type_name;
static cl_icd_dispatch below;

static cl_int answer(const struct forgery *forgery, size_t room, void *value, size_t *size) {
    if (size) *size = forgery->size;
    if (value) (void)snprintf(value, room, "%s", forgery->text);
    return CL_SUCCESS;
}

static cl_int build_info(cl_program program, cl_device_id device, cl_uint query, size_t room,
                         void *value, size_t *size) {
    if (query == CL_PROGRAM_BUILD_LOG && build_log.size)
        return answer(&build_log, room, value, size);
    return below.clGetProgramBuildInfo(program, device, query, room, value, size);
}

static cl_int argument_info(cl_kernel kernel, cl_uint index, cl_uint query, size_t room,
                            void *value, size_t *size) {
    if (query == CL_KERNEL_ARG_TYPE_NAME && index == 0 && type_name.size)
        return answer(&type_name, room, value, size);
    return below.clGetKernelArgInfo(kernel, index, query, room, value, size);
}

cl_int clGetLayerInfo(cl_layer_info query, size_t room, void *value, size_t *size) {
    (void)query, (void)room;
    if (size) *size = sizeof(cl_layer_api_version);
    if (value) *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_out,
                   const cl_icd_dispatch **layer) {
    static const cl_icd_dispatch forged = {.clGetProgramBuildInfo = build_info,
                                           .clGetKernelArgInfo = argument_info};
    below.clGetProgramBuildInfo = target->clGetProgramBuildInfo;
    below.clGetKernelArgInfo = target->clGetKernelArgInfo;
    *count_out = count < sizeof forged / sizeof(void *) ? count : sizeof forged / sizeof(void *);
    *layer = &forged;
    return CL_SUCCESS;
}

static int forge(lua_State *L) {
    struct forgery *forgery = lua_touserdata(L, lua_upvalueindex(1));
    (void)snprintf(forgery->text, sizeof forgery->text, "%s", luaL_optstring(L, 1, ""));
    forgery->size = lua_isnoneornil(L, 1) ? 0 : strlen(forgery->text) + 1;
    return 0;
}

static void add_function(lua_State *L, const char *name, struct forgery *forgery) {
    lua_pushlightuserdata(L, forgery);
    lua_pushcclosure(L, forge, 1);
    lua_setfield(L, -2, name);
}

int luaopen_spec_forger(lua_State *L) {
    lua_newtable(L);
    add_function(L, "log", &build_log);
    add_function(L, "type", &type_name);
    return 1;
}
