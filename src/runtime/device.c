#include "runtime/device.h"

#include "base/arguments.h"
#include "base/scratch.h"
#include "runtime/release.h"

#include <stdlib.h>
#include <string.h>

struct lcl_status lcl_query_device(lua_State *L, void *self, cl_uint query, size_t size,
                                   void *value, size_t *actual_size) {
    (void)L;
    const struct lcl_device *device = self;
    return LCL_TRY(clGetDeviceInfo, device->handle, query, size, value, actual_size);
}

static void read_limits(lua_State *L, struct lcl_device *device) {
    device->compute_units = LCL_MAX(lcl_device_integer(L, device, CL_DEVICE_MAX_COMPUTE_UNITS), 1);
    device->max_group_size = lcl_device_integer(L, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    device->parameter_bytes = lcl_device_integer(L, device, CL_DEVICE_MAX_PARAMETER_SIZE);
    device->local_bytes = lcl_device_integer(L, device, CL_DEVICE_LOCAL_MEM_SIZE);
    device->global_bytes = lcl_device_integer(L, device, CL_DEVICE_GLOBAL_MEM_SIZE);
    device->max_allocation = lcl_device_integer(L, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    device->base_alignment = lcl_device_integer(L, device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    size_t size = 0;
    const size_t *sizes =
        lcl_ask(L, lcl_query_device, device, CL_DEVICE_MAX_WORK_ITEM_SIZES, &size);
    for (size_t i = 0; i < 3; i++)
        device->max_item_sizes[i] = i < size / sizeof *sizes ? sizes[i] : 1;
}

static char *copy_answer(lua_State *L, struct lcl_device *device, cl_uint query) {
    return lcl_copy_string(L, lcl_ask_string(L, lcl_query_device, device, query));
}

struct lcl_device *lcl_device_new(lua_State *L, struct lcl_platform *platform,
                                  struct lcl_device *parent, cl_device_id handle) {
    struct lcl_device *device = lcl_new(L, &lcl_device_class, 0);
    device->handle = handle;
    device->platform = lcl_ref(platform);
    device->name = copy_answer(L, device, CL_DEVICE_NAME);
    device->extensions = copy_answer(L, device, CL_DEVICE_EXTENSIONS);
    device->type = lcl_device_integer(L, device, CL_DEVICE_TYPE);
    const char *version = lcl_ask_string(L, lcl_query_device, device, CL_DEVICE_VERSION);
    device->version = LCL_MIN(lcl_parse_version(version), platform->version);
    device->quirks = lcl_find_quirks(L, device, version);
    if (!lcl_device_integer(L, device, CL_DEVICE_AVAILABLE)) device->defect = "it is not available";
    if (device->version < 120) device->defect = "its driver is older than OpenCL 1.2";
    device->has_compiler = lcl_device_integer(L, device, CL_DEVICE_COMPILER_AVAILABLE);
    device->shares_host_memory = lcl_device_integer(L, device, CL_DEVICE_HOST_UNIFIED_MEMORY);
    device->has_double = lcl_has_extension(device, "cl_khr_fp64");
    read_limits(L, device);
    device->parent = lcl_ref(parent);
    return device;
}

static void destroy(void *self) {
    struct lcl_device *device = self;
    if (device->parent) LCL_RELEASE(self, clReleaseDevice, device->handle);
    free(device->name);
    free(device->extensions);
    lcl_unref(device->parent);
    lcl_unref(device->platform);
}

bool lcl_has_extension(const struct lcl_device *device, const char *extension) {
    return lcl_has_word(device->extensions, extension);
}

void lcl_require(lua_State *L, const struct lcl_device *device, bool present, const char *feature) {
    if (!present) lcl_error(L, "device '%s' does not support %s", device->name, feature);
}

static int has_extension(lua_State *L) {
    const struct lcl_device *device = lcl_self(L, &lcl_device_class);
    lua_pushboolean(L, lcl_has_extension(device, lcl_check_text(L, 2, "extension")));
    return 1;
}

static const cl_device_partition_property *read_partition(lua_State *L, struct lcl_device *device) {
    int options = LCL_OPTIONS(L, 2, "equally", "counts", "affinity_domain");
    lua_Integer units = (lua_Integer)device->compute_units, total = 0;
    cl_device_partition_property *list = lcl_scratch(L, (size_t)units + 3, sizeof *list);
    int given = 0;
    if (lcl_option(L, options, "equally") && ++given) {
        list[0] = CL_DEVICE_PARTITION_EQUALLY;
        list[1] = lcl_check_integer(L, -1, "equally", 1, units);
    }
    if (lcl_option(L, options, "affinity_domain") && ++given) {
        list[0] = CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN;
        list[1] = (intptr_t)lcl_check_name(L, -1, "affinity_domain", lcl_affinity_domains);
    }
    if (lcl_option(L, options, "counts") && ++given) {
        list[0] = CL_DEVICE_PARTITION_BY_COUNTS;
        size_t count = lcl_check_list(L, -1, "counts", (size_t)units);
        for (size_t i = 1; i <= count; i++, lua_pop(L, 1)) {
            lua_geti(L, -1, (lua_Integer)i);
            total += list[i] = lcl_check_integer(L, -1, "counts", 1, units);
        }
        if (total == 0 || total > units)
            lcl_error(L, "counts: they add up to %lld, and the device has %lld compute units",
                      total, units);
    }
    if (given != 1) lcl_error(L, "give exactly one of equally, counts and affinity_domain");
    return list;
}

/* Sub-device handles that no object owns yet. */
struct new_handles {
    struct lcl_object object;
    cl_uint count;
    cl_device_id handles[];
};

static void release_handles(void *self) {
    const struct new_handles *made = self;
    for (cl_uint i = 0; i < made->count; i++) LCL_RELEASE(self, clReleaseDevice, made->handles[i]);
}

static int partition(lua_State *L) {
    static const struct lcl_class owner = {sizeof(struct new_handles), release_handles, NULL};
    struct lcl_device *device = lcl_self(L, &lcl_device_class);
    lcl_require(L, device, lcl_device_integer(L, device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) > 1,
                "partitioning into sub-devices");
    const cl_device_partition_property *properties = read_partition(L, device);
    cl_uint count = 0;
    LCL_CALL(L, clCreateSubDevices, device->handle, properties, 0, NULL, &count);
    struct new_handles *made = lcl_new(L, &owner, count * sizeof(cl_device_id));
    LCL_CALL(L, clCreateSubDevices, device->handle, properties, count, made->handles, NULL);
    made->count = count;
    struct lcl_list *parts = lcl_scratch_list(L);
    for (cl_uint i = 0; i < count; i++) {
        struct lcl_device *part = lcl_device_new(L, device->platform, device, made->handles[i]);
        made->handles[i] = NULL;
        lcl_list_add(L, parts, part);
    }
    lcl_push_all(L, parts);
    return 1;
}

static const char *describe(lua_State *L, void *self) {
    const struct lcl_device *device = self;
    return lcl_format(L, "'%s' (%s)", device->name, device->platform->name);
}

static void *handle(lua_State *L, void *self, bool expose) {
    (void)L, (void)expose;
    return ((struct lcl_device *)self)->handle;
}

static void *adopt(lua_State *L, void *raw) {
    if (!lcl_state(L)->discovered) {
        lcl_discover(L);
        return lcl_adopt(L, &lcl_device_class, raw);
    }
    cl_device_id above = NULL;
    LCL_CALL(L, clGetDeviceInfo, raw, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &above, NULL);
    if (!above) lcl_error(L, "handle: %p is not a device of any platform", raw);
    struct lcl_device *parent = lcl_adopt(L, &lcl_device_class, above);
    struct lcl_device *device = lcl_device_new(L, parent->platform, NULL, raw);
    LCL_CALL(L, clRetainDevice, raw);
    device->parent = lcl_ref(parent);
    return device;
}

static const struct lcl_function methods[] = {
    {"partition", partition, 2}, {"has_extension", has_extension, 2}, {0}};

static const struct lcl_hint hints[] = {
    {"create_sub_devices", "use :partition"},
    {"get_info", "use :info(), or a field"},
    {0},
};

static const struct lcl_binding binding = {
    "device",
    .methods = methods,
    .fields = lcl_device_fields,
    .hints = hints,
    .query = lcl_query_device,
    .describe = describe,
    .handle = handle,
    .adopt = adopt,
};
const struct lcl_class lcl_device_class = {sizeof(struct lcl_device), destroy, &binding};
