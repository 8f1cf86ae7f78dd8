/* Devices and sub-devices. */
#ifndef LCL_RUNTIME_DEVICE_H
#define LCL_RUNTIME_DEVICE_H

#include "runtime/platform.h"
#include "runtime/quirks.h"

enum { LCL_COMMAND_KINDS = 4096 };

struct lcl_device {
    struct lcl_object object;
    cl_device_id handle;
    struct lcl_platform *platform;
    struct lcl_device *parent;
    /* A reference for a root device, until shutdown; for a sub-device, only a pointer. */
    struct lcl_context *default_context;

    /* What checks and tuning need, read once. */
    char *name, *extensions;
    cl_device_type type;
    unsigned version; /* the older of its own and its platform's */
    size_t compute_units, max_group_size, max_item_sizes[3];
    size_t parameter_bytes, local_bytes, global_bytes, max_allocation, base_alignment;
    bool shares_host_memory, has_double;
    unsigned quirks;
    const char *defect; /* why it can run nothing, or NULL */
    bool has_compiler;

    float costs[LCL_COMMAND_KINDS]; /* see pace.c */
};

extern const struct lcl_class lcl_device_class;
extern const struct lcl_field lcl_device_fields[];
extern const struct lcl_name lcl_device_types[];
extern const struct lcl_name lcl_affinity_domains[];
extern const struct lcl_function lcl_device_functions[];

/* Takes over the caller's reference to a sub-device's handle, unless it raises. */
struct lcl_device *lcl_device_new(lua_State *L, struct lcl_platform *platform,
                                  struct lcl_device *parent, cl_device_id handle);

lcl_query lcl_query_device;

static inline cl_ulong lcl_device_integer(lua_State *L, struct lcl_device *device, cl_uint query) {
    return lcl_ask_integer(L, lcl_query_device, device, query);
}

/* Oclgrind claims every type, and is best treated as a GPU. */
static inline bool lcl_is_cpu(const struct lcl_device *device) {
    return (device->type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) == CL_DEVICE_TYPE_CPU;
}

static inline bool lcl_has_quirk(const struct lcl_device *device, enum lcl_quirk quirk) {
    return device->quirks & quirk;
}

bool lcl_has_extension(const struct lcl_device *device, const char *extension);

/* Raises an error that names the feature and the device, unless `present`. */
void lcl_require(lua_State *L, const struct lcl_device *device, bool present, const char *feature);

/* The device that LUA_OPENCL_DEVICE selects, or else the best one. */
struct lcl_device *lcl_default_device(lua_State *L);

#endif
