#include "gl/context.h"

#include "base/scratch.h"
#include "gl/library.h"
#include "runtime/queue.h"
#include "runtime/scope.h"

#include <CL/cl_gl.h>
#include <string.h>

struct sharing {
    struct lcl_object object;
    bool enabled;
};

static struct sharing *sharing_of(lua_State *L, struct lcl_context *context) {
    static const struct lcl_class sharing_class = {sizeof(struct sharing), NULL, NULL};
    return lcl_context_attachment(L, context, &sharing_class);
}

bool lcl_gl_shares(lua_State *L, struct lcl_context *context) {
    return sharing_of(L, context)->enabled;
}

/* Having the extension is not enough: OpenGL may be running on another maker's device. */
static bool can_share(lua_State *L, const struct lcl_device *device, const struct lcl_gl *gl) {
    if (!lcl_has_extension(device, "cl_khr_gl_sharing")) return false;
    clGetGLContextInfoKHR_fn ask =
        (clGetGLContextInfoKHR_fn)clGetExtensionFunctionAddressForPlatform(device->platform->handle,
                                                                           "clGetGLContextInfoKHR");
    if (!ask) return false;
    cl_context_properties properties[2 + LCL_COUNT(gl->properties)] = {
        CL_CONTEXT_PLATFORM, (cl_context_properties)device->platform->handle};
    memcpy(properties + 2, gl->properties, sizeof gl->properties);
    size_t room = lcl_state(L)->devices.count, size = 0;
    cl_device_id *able = lcl_scratch(L, room, sizeof(cl_device_id));
    lcl_status("clGetGLContextInfoKHR", ask(properties, CL_DEVICES_FOR_GL_CONTEXT_KHR,
                                            room * sizeof(cl_device_id), able, &size));
    for (size_t i = 0; i < room; i++)
        if (able[i] == device->handle) return true;
    return false;
}

static int new_context(lua_State *L) {
    const struct lcl_gl *gl = lcl_gl_current(L);
    struct lcl_device *device = lua_isnoneornil(L, 1)
                                    ? lcl_current_device(L)
                                    : lcl_check(L, 1, &lcl_device_class, "device");
    bool shares = can_share(L, device, gl);
    struct lcl_context *context = lcl_context_new(L, &device, 1, shares ? gl->properties : NULL);
    sharing_of(L, context)->enabled = shares;
    return lcl_push(L, context);
}

static int is_shared(lua_State *L) {
    struct lcl_context *context = lua_isnoneornil(L, 1)
                                      ? lcl_current_queue(L)->context
                                      : lcl_check(L, 1, &lcl_context_class, "context");
    lua_pushboolean(L, lcl_gl_shares(L, context));
    return 1;
}

const struct lcl_function lcl_gl_context_functions[] = {
    {"context", new_context, 1}, {"is_shared", is_shared, 1}, {0}};
