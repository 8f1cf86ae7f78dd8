#include "runtime/platform.h"

#include "base/attempt.h"
#include "base/call.h"
#include "base/scratch.h"
#include "runtime/device.h"
#include "runtime/process.h"

#include <CL/cl_ext.h>
#include <stdlib.h>
#include <string.h>

LCL_DEFINE_QUERY(query, struct lcl_platform, clGetPlatformInfo)

unsigned lcl_parse_version(const char *text) {
    char *end;
    unsigned long major = strtoul(text + strcspn(text, "0123456789"), &end, 10);
    return (unsigned)(100 * major + (*end == '.' ? 10 * strtoul(end + 1, NULL, 10) : 0));
}

struct finding {
    struct lcl_platform *platform;
    struct lcl_list *devices;
};

static void examine(lua_State *L, void *data) {
    const struct finding *finding = data;
    struct lcl_platform *platform = finding->platform;
    platform->name = lcl_copy_string(L, lcl_ask_string(L, query, platform, CL_PLATFORM_NAME));
    platform->version = lcl_parse_version(lcl_ask_string(L, query, platform, CL_PLATFORM_VERSION));
    cl_uint count = 0;
    struct lcl_status status =
        LCL_TRY(clGetDeviceIDs, platform->handle, CL_DEVICE_TYPE_ALL, 0, NULL, &count);
    if (status.code == CL_DEVICE_NOT_FOUND) return;
    lcl_ensure(L, status);
    cl_device_id *handles = lcl_scratch(L, count, sizeof(cl_device_id));
    if (count)
        LCL_CALL(L, clGetDeviceIDs, platform->handle, CL_DEVICE_TYPE_ALL, count, handles, NULL);
    for (cl_uint i = 0; i < count; i++)
        lcl_list_add(L, finding->devices, lcl_device_new(L, platform, NULL, handles[i]));
}

/* A driver that fails is left out, and its error is left on the stack. */
static void add_platform(lua_State *L, cl_platform_id handle, struct lcl_list *platforms,
                         struct lcl_list *devices) {
    struct lcl_platform *platform = lcl_new(L, &lcl_platform_class, 0);
    platform->handle = handle;
    size_t before = devices->count;
    if (lcl_attempt(L, examine, &(struct finding){platform, devices}))
        lcl_list_add(L, platforms, platform);
    else if (lcl_caught_code(L))
        lcl_list_truncate(devices, before);
}

static void move_list(struct lcl_list *to, struct lcl_list *from) {
    *to = *from;
    *from = (struct lcl_list){0};
}

void lcl_discover(lua_State *L) {
    struct lcl_state *state = lcl_state(L);
    if (state->discovered) return;
    lcl_start_drivers();
    cl_uint count = 0;
    struct lcl_status status = LCL_TRY(clGetPlatformIDs, 0, NULL, &count);
    if (status.code != CL_PLATFORM_NOT_FOUND_KHR) lcl_ensure(L, status);
    cl_platform_id *handles = lcl_scratch(L, count, sizeof(cl_platform_id));
    if (count) LCL_CALL(L, clGetPlatformIDs, count, handles, NULL);

    int top = lua_gettop(L);
    struct lcl_list *platforms = lcl_scratch_list(L), *devices = lcl_scratch_list(L);
    for (cl_uint i = 0; i < count; i++) add_platform(L, handles[i], platforms, devices);
    if (devices->count == 0 && lua_gettop(L) > top) lua_error(L);
    lua_settop(L, top);
    move_list(&state->platforms, platforms);
    move_list(&state->devices, devices);
    state->discovered = true;
}

static int platforms(lua_State *L) {
    lcl_discover(L);
    lcl_push_all(L, &lcl_state(L)->platforms);
    return 1;
}

static void push_devices(lua_State *L, void *self) {
    const struct lcl_list *all = &lcl_state(L)->devices;
    struct lcl_list *own = lcl_scratch_list(L);
    for (size_t i = 0; i < all->count; i++)
        if (((struct lcl_device *)all->items[i])->platform == self)
            lcl_list_add(L, own, all->items[i]);
    lcl_push_all(L, own);
}

static const char *describe(lua_State *L, void *self) {
    return lcl_format(L, "'%s'", ((struct lcl_platform *)self)->name);
}

static void *handle(lua_State *L, void *self, bool expose) {
    (void)L, (void)expose;
    return ((struct lcl_platform *)self)->handle;
}

static void *adopt(lua_State *L, void *raw) {
    if (lcl_state(L)->discovered) lcl_error(L, "handle: %p is not a platform", raw);
    lcl_discover(L);
    return lcl_adopt(L, &lcl_platform_class, raw);
}

static void destroy(void *self) {
    free(((struct lcl_platform *)self)->name);
}

static const struct lcl_field fields[] = {
    {"name", CL_PLATFORM_NAME, .decoding = LCL_STRING},
    {"vendor", CL_PLATFORM_VENDOR, .decoding = LCL_STRING},
    {"version", CL_PLATFORM_VERSION, .decoding = LCL_STRING},
    {"profile", CL_PLATFORM_PROFILE, .decoding = LCL_STRING},
    {"extensions", CL_PLATFORM_EXTENSIONS, .decoding = LCL_STRING},
    {"numeric_version", CL_PLATFORM_NUMERIC_VERSION, .decoding = LCL_INTEGER},
    {"extensions_with_version", CL_PLATFORM_EXTENSIONS_WITH_VERSION, .decoding = LCL_VERSIONS},
    {"host_timer_resolution", CL_PLATFORM_HOST_TIMER_RESOLUTION, .decoding = LCL_INTEGER},
    {"devices", .push = push_devices},
    {0},
};

static const struct lcl_hint hints[] = {
    {"get_devices", "use .devices"},
    {"get_info", "use :info(), or a field"},
    {0},
};

static const struct lcl_binding binding = {
    "platform",           .fields = fields, .hints = hints, .query = query,
    .describe = describe, .handle = handle, .adopt = adopt,
};
const struct lcl_class lcl_platform_class = {sizeof(struct lcl_platform), destroy, &binding};
const struct lcl_function lcl_platform_functions[] = {{"platforms", platforms, 0}, {0}};
