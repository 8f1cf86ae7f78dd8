/* The layer's entry points: each counts its call, may fail it, and records what it made. */
#include "layer.h"

#include <stdlib.h>
#include <string.h>

typedef void (*program_callback)(cl_program, void *);
typedef void (*memory_callback)(cl_mem, void *);
typedef void (*native_function)(void *);
typedef void (*event_callback)(cl_event, cl_int, void *);
typedef void (*context_callback)(const char *, const void *, size_t, void *);
typedef void (*svm_callback)(cl_command_queue, cl_uint, void **, void *);

enum { FAILED_COMMAND = CL_OUT_OF_RESOURCES };

cl_icd_dispatch driver;
_Atomic bool layer_active;

static cl_int event_info(cl_event event, cl_uint query, size_t room, void *value, size_t *size) {
    cl_int status = driver.clGetEventInfo(event, query, room, value, size);
    if (status == CL_SUCCESS && value && query == CL_EVENT_COMMAND_EXECUTION_STATUS &&
        *(cl_int *)value == CL_COMPLETE && ledger_any_failed(1, &event))
        *(cl_int *)value = FAILED_COMMAND;
    return status;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events) {
    cl_int status = driver.clWaitForEvents(count, events);
    return ledger_any_failed(count, events) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
}

struct relay {
    event_callback callback;
    void *data;
};

static void relay_failure(cl_event event, cl_int status, void *data) {
    struct relay *relay = data;
    relay->callback(event, status == CL_COMPLETE ? FAILED_COMMAND : status, relay->data);
    free(relay);
}

static cl_int set_event_callback(cl_event event, cl_int when, event_callback callback, void *data) {
    if (!ledger_any_failed(1, &event))
        return driver.clSetEventCallback(event, when, callback, data);
    struct relay *relay = malloc(sizeof *relay);
    if (!relay) return CL_OUT_OF_HOST_MEMORY;
    *relay = (struct relay){callback, data};
    return driver.clSetEventCallback(event, when, relay_failure, relay);
}

static cl_int create_sub_devices(cl_device_id device, const cl_device_partition_property *how,
                                 cl_uint room, cl_device_id *devices, cl_uint *count_out) {
    cl_uint count = 0;
    cl_int status = driver.clCreateSubDevices(device, how, room, devices, &count);
    for (cl_uint i = 0; status == CL_SUCCESS && devices && i < count; i++)
        ledger_retain(DEVICE, devices[i]);
    if (count_out) *count_out = count;
    return status;
}

static cl_int create_kernels(cl_program program, cl_uint room, cl_kernel *kernels,
                             cl_uint *count_out) {
    cl_uint count = 0;
    cl_int status = driver.clCreateKernelsInProgram(program, room, kernels, &count);
    for (cl_uint i = 0; status == CL_SUCCESS && kernels && i < count; i++)
        ledger_retain(KERNEL, kernels[i]);
    if (count_out) *count_out = count;
    return status;
}

/* Root devices have no reference count. */
static bool is_counted(enum kind kind, void *handle) {
    cl_device_id parent = NULL;
    if (kind != DEVICE) return true;
    driver.clGetDeviceInfo(handle, CL_DEVICE_PARENT_DEVICE, sizeof(void *), &parent, NULL);
    return parent != NULL;
}

static void *record(const char *call, enum kind kind, void *handle, cl_int *status) {
    if (!handle) return NULL;
    ledger_retain(kind, handle);
    strict_created(call, handle);
    if (kind != MEMORY || strcmp(call, "clCreateSubBuffer") == 0) return handle;
    size_t bytes = 0;
    driver.clGetMemObjectInfo(handle, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    if (ledger_charge(handle, bytes)) return handle;
    ledger_release(kind, handle);
    driver.clReleaseMemObject(handle);
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return NULL;
}

static cl_int record_event(cl_int status, const cl_event *event, bool failed) {
    if (status != CL_SUCCESS || !event) return status;
    ledger_retain(EVENT, *event);
    if (failed) ledger_mark_failed(*event);
    return status;
}

/* A command that fails does nothing, and only its event tells: the CPU drivers behave so. */
static cl_int fail_command(cl_command_queue queue, cl_uint count, const cl_event *after,
                           cl_event *event) {
    return record_event(driver.clEnqueueMarkerWithWaitList(queue, count, after, event), event,
                        true);
}

/* PARAMS(int, char) is `int a2, char a1`, and ARGS(int, char) is `a2, a1`. */
#define PICK(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, name, ...) name
#define EACH(f, ...) PICK(__VA_ARGS__, E10, E9, E8, E7, E6, E5, E4, E3, E2, E1, )(f, __VA_ARGS__)
#define E1(f, type) f(type, a1)
#define E2(f, type, ...) f(type, a2), E1(f, __VA_ARGS__)
#define E3(f, type, ...) f(type, a3), E2(f, __VA_ARGS__)
#define E4(f, type, ...) f(type, a4), E3(f, __VA_ARGS__)
#define E5(f, type, ...) f(type, a5), E4(f, __VA_ARGS__)
#define E6(f, type, ...) f(type, a6), E5(f, __VA_ARGS__)
#define E7(f, type, ...) f(type, a7), E6(f, __VA_ARGS__)
#define E8(f, type, ...) f(type, a8), E7(f, __VA_ARGS__)
#define E9(f, type, ...) f(type, a9), E8(f, __VA_ARGS__)
#define E10(f, type, ...) f(type, a10), E9(f, __VA_ARGS__)
#define PARAM(type, name) type name
#define ARG(type, name) name
#define USE(type, name) strict_use(call, _Generic((name), cl_mem : (name), default : NULL))
#define PARAMS(...) EACH(PARAM, __VA_ARGS__)
#define ARGS(...) EACH(ARG, __VA_ARGS__)
#define WAIT_LIST cl_uint count, const cl_event *after, cl_event *event

#define HOOKED(version, name, target, ...)                                                         \
    static cl_int wrap_##name(PARAMS(__VA_ARGS__)) {                                               \
        cl_int status = fault_enter(#name, version);                                               \
        return status ? status : target(ARGS(__VA_ARGS__));                                        \
    }
#define PLAIN(version, name, ...) HOOKED(version, name, driver.name, __VA_ARGS__)

#define CREATE(version, name, kind, type, ...)                                                     \
    static type wrap_##name(PARAMS(__VA_ARGS__), cl_int *status_out) {                             \
        cl_int status = fault_enter(#name, version);                                               \
        type handle = status ? NULL : driver.name(ARGS(__VA_ARGS__), &status);                     \
        handle = record(#name, kind, handle, &status);                                             \
        if (status_out) *status_out = status;                                                      \
        return handle;                                                                             \
    }

/* A release that is made to fail still releases, as its caller could do nothing about it. */
#define COUNTED(name, kind, type)                                                                  \
    static cl_int wrap_clRetain##name(type handle) {                                               \
        cl_int status = fault_enter("clRetain" #name, 10);                                         \
        if (!status) status = driver.clRetain##name(handle);                                       \
        if (!status && is_counted(kind, handle)) ledger_retain(kind, handle);                      \
        return status;                                                                             \
    }                                                                                              \
    static cl_int wrap_clRelease##name(type handle) {                                              \
        cl_int injected = fault_enter("clRelease" #name, 10);                                      \
        strict_release(kind);                                                                      \
        if (is_counted(kind, handle) && !ledger_release(kind, handle)) return CL_INVALID_VALUE;    \
        cl_int status = driver.clRelease##name(handle);                                            \
        return injected ? injected : status;                                                       \
    }

#define COMMAND(version, name, ...) HOOKED_COMMAND(version, name, driver.name, __VA_ARGS__)
#define HOOKED_COMMAND(version, name, target, ...)                                                 \
    static cl_int wrap_##name(cl_command_queue queue, PARAMS(__VA_ARGS__), WAIT_LIST) {            \
        cl_int status = fault_enter(#name, version);                                               \
        if (status) return status;                                                                 \
        const char *call = #name;                                                                  \
        EACH(USE, __VA_ARGS__);                                                                    \
        strict_wait_list(count, after);                                                            \
        if (fault_hits_command(#name) || ledger_any_failed(count, after))                          \
            return fail_command(queue, count, after, event);                                       \
        status = target(queue, ARGS(__VA_ARGS__), count, after, event);                            \
        return record_event(status, event, false);                                                 \
    }

#define MARKER(name)                                                                               \
    static cl_int wrap_##name(cl_command_queue queue, WAIT_LIST) {                                 \
        cl_int status = fault_enter(#name, 12);                                                    \
        if (!status) strict_wait_list(count, after);                                               \
        if (!status) status = driver.name(queue, count, after, event);                             \
        return record_event(status, event, ledger_any_failed(count, after));                       \
    }

#include "calls.inc"

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t size, WAIT_LIST, cl_int *status_out) {
    const char *call = "clEnqueueMapBuffer";
    cl_int status = fault_enter(call, 10);
    void *pointer = NULL;
    if (!status) {
        pointer = driver.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, count,
                                            after, event, &status);
        if (pointer) strict_map(buffer);
        record_event(status, event, fault_hits_command(call) || ledger_any_failed(count, after));
    }
    if (status_out) *status_out = status;
    return pointer;
}

static void *svm_alloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    if (fault_enter("clSVMAlloc", 20)) return NULL;
    void *pointer = driver.clSVMAlloc(context, flags, size, alignment);
    if (!pointer) return NULL;
    ledger_retain(SVM, pointer);
    if (ledger_charge(pointer, size)) return pointer;
    ledger_release(SVM, pointer);
    driver.clSVMFree(context, pointer);
    return NULL;
}

static void svm_free(cl_context context, void *pointer) {
    fault_enter("clSVMFree", 20);
    if (pointer && ledger_release(SVM, pointer)) driver.clSVMFree(context, pointer);
}

static cl_int enqueue_svm_free(cl_command_queue queue, cl_uint pointer_count, void **pointers,
                               svm_callback callback, void *data, WAIT_LIST) {
    cl_int status = fault_enter("clEnqueueSVMFree", 20);
    if (status) return status;
    for (cl_uint i = 0; !callback && i < pointer_count; i++) ledger_release(SVM, pointers[i]);
    status = driver.clEnqueueSVMFree(queue, pointer_count, pointers, callback, data, count, after,
                                     event);
    return record_event(status, event, false);
}

#undef HOOKED
#undef CREATE
#undef COUNTED
#undef HOOKED_COMMAND
#undef MARKER
#define MARKER(name) .name = wrap_##name,
#define HOOKED(version, name, ...) MARKER(name)
#define CREATE HOOKED
#define HOOKED_COMMAND HOOKED
#define COUNTED(name, kind, type) MARKER(clRetain##name) MARKER(clRelease##name)

static const cl_icd_dispatch entry_points = {
    .clEnqueueMapBuffer = map_buffer,
    .clSVMAlloc = svm_alloc,
    .clSVMFree = svm_free,
    .clEnqueueSVMFree = enqueue_svm_free,
#include "calls.inc"
};

cl_int clGetLayerInfo(cl_layer_info query, size_t room, void *value, size_t *size) {
    if (query != CL_LAYER_API_VERSION || (value && room < sizeof(cl_layer_api_version)))
        return CL_INVALID_VALUE;
    if (value) *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
    if (size) *size = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_out,
                   const cl_icd_dispatch **layer) {
    cl_uint known = sizeof driver / sizeof(void *);
    *count_out = count < known ? count : known;
    memcpy(&driver, target, *count_out * sizeof(void *));
    *layer = &entry_points;
    layer_active = true;
    return CL_SUCCESS;
}
