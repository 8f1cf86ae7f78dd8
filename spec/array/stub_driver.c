/* Stands in for OpenCL, by LD_PRELOAD, so that the scheduler can be fuzzed with no driver. It runs
 * nothing and holds no data, so arrays may have any size; reads give zeros. It ends the process at
 * a command that breaks its device's limits, and at exit prints a digest of all that was built.
 *
 * STUB_DEVICE is "cpu" or "gpu", then the bytes of a kernel's parameters, then the largest group
 * that its kernels allow. */
#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define WAIT_LIST cl_uint count, const cl_event *after, cl_event *event
#define QUERY cl_uint query, size_t room, void *value, size_t *size
#define REPLY(answer, bytes) reply(answer, bytes, room, value, size)
#define NUMBER(type, number) REPLY(&(type){number}, sizeof(type))

enum { MOST_PARAMETERS = 256, DEVICE_GROUP = 1024 };

struct _cl_mem {
    size_t size;
    char mapped[]; /* for page-locked memory alone */
};

struct _cl_kernel {
    size_t sizes[MOST_PARAMETERS];
};

static char anything; /* the handle of whatever needs no data */
static cl_device_type type;
static size_t parameter_bytes, kernel_group, builds, launches;
static uint64_t digest;

static void require(int condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "stub driver: %s\n", what);
    abort();
}

__attribute__((constructor)) static void read_device(void) {
    char *rest = getenv("STUB_DEVICE");
    require(rest != NULL, "STUB_DEVICE is not set");
    type = *rest == 'g' ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
    parameter_bytes = strtoul(rest + strlen("cpu"), &rest, 10);
    kernel_group = strtoul(rest, NULL, 10);
}

__attribute__((destructor)) static void report(void) {
    if (launches)
        printf("%zu launches of %zu builds, %016llx\n", launches, builds,
               (unsigned long long)digest);
}

static cl_int reply(const void *answer, size_t bytes, size_t room, void *value, size_t *size) {
    if (value) memcpy(value, answer, bytes < room ? bytes : room);
    if (size) *size = bytes;
    return CL_SUCCESS;
}

static void *made(void *handle, cl_int *status) {
    *status = handle ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    return handle;
}

static cl_int one_handle(cl_uint room, void *handles, cl_uint *count) {
    if (room) *(void **)handles = &anything;
    if (count) *count = 1;
    return CL_SUCCESS;
}

static cl_int queued(cl_event *event) {
    return one_handle(event != NULL, event, NULL);
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    return one_handle(room, platforms, count);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type wanted, cl_uint room,
                      cl_device_id *devices, cl_uint *count) {
    return one_handle(room, devices, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, QUERY) {
    return REPLY("OpenCL 1.2 stub", sizeof "OpenCL 1.2 stub");
}

cl_int clGetDeviceInfo(cl_device_id device, QUERY) {
    static const size_t item_sizes[] = {DEVICE_GROUP, DEVICE_GROUP, DEVICE_GROUP};
    switch (query) {
    case CL_DEVICE_NAME:
    case CL_DEVICE_VERSION:
    case CL_DRIVER_VERSION: return clGetPlatformInfo(NULL, query, room, value, size);
    case CL_DEVICE_EXTENSIONS: return REPLY("cl_khr_fp64", sizeof "cl_khr_fp64");
    case CL_DEVICE_TYPE: return NUMBER(cl_ulong, type);
    case CL_DEVICE_MAX_COMPUTE_UNITS: return NUMBER(cl_uint, 8);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return NUMBER(size_t, DEVICE_GROUP);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return REPLY(item_sizes, sizeof item_sizes);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return NUMBER(size_t, parameter_bytes);
    case CL_DEVICE_LOCAL_MEM_SIZE: return NUMBER(cl_ulong, 32 << 10);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return NUMBER(cl_ulong, (cl_ulong)1 << 48);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return NUMBER(cl_uint, 1024);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE: return NUMBER(cl_bool, CL_TRUE);
    default: return NUMBER(cl_uint, 0);
    }
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *data,
                           cl_int *status) {
    return made(&anything, status);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *status) {
    return made(&anything, status);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *status) {
    cl_mem memory = malloc(sizeof *memory + (flags & CL_MEM_ALLOC_HOST_PTR ? size : 0));
    if (memory) memory->size = size;
    return made(memory, status);
}

cl_int clReleaseMemObject(cl_mem memory) {
    free(memory);
    return CL_SUCCESS;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *sizes, cl_int *status) {
    builds++;
    for (cl_uint i = 0; i < count; i++)
        for (size_t j = 0, end = sizes ? sizes[i] : strlen(texts[i]); j < end; j++)
            digest = (digest ^ (unsigned char)texts[i][j]) * UINT64_C(0x100000001b3);
    return made(&anything, status);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void (*notify)(cl_program, void *), void *data) {
    return CL_SUCCESS;
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, QUERY) {
    return REPLY("", 1);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *status) {
    return made(calloc(1, sizeof(struct _cl_kernel)), status);
}

cl_int clReleaseKernel(cl_kernel kernel) {
    free(kernel);
    return CL_SUCCESS;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, QUERY) {
    return NUMBER(size_t, kernel_group);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    require(index < MOST_PARAMETERS, "too many parameters");
    kernel->sizes[index] = size;
    return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *items, const size_t *group,
                              WAIT_LIST) {
    size_t bytes = 0;
    for (size_t i = 0; i < MOST_PARAMETERS && kernel->sizes[i]; i++)
        bytes += (kernel->sizes[i] + 7) / 8 * 8;
    require(bytes <= parameter_bytes, "the parameters are too large");
    require(*group <= kernel_group && *items && *items % *group == 0,
            "the work-group does not fit");
    launches++;
    return queued(event);
}

static void check_range(cl_mem memory, size_t offset, size_t size) {
    require(size && offset < memory->size && size <= memory->size - offset,
            "a transfer leaves its buffer");
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, size_t offset,
                           size_t size, void *to, WAIT_LIST) {
    check_range(memory, offset, size);
    memset(to, 0, size);
    return queued(event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, size_t offset,
                            size_t size, const void *from, WAIT_LIST) {
    check_range(memory, offset, size);
    return queued(event);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem memory, const void *pattern,
                           size_t period, size_t offset, size_t size, WAIT_LIST) {
    check_range(memory, offset, size);
    return queued(event);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, WAIT_LIST) {
    check_range(from, from_offset, size);
    check_range(to, to_offset, size);
    return queued(event);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to,
                               const size_t *from_origin, const size_t *to_origin,
                               const size_t *region, size_t from_row, size_t from_slice,
                               size_t to_row, size_t to_slice, WAIT_LIST) {
    check_range(from, *from_origin, (region[1] - 1) * from_row + region[0]);
    check_range(to, *to_origin, (region[1] - 1) * to_row + region[0]);
    return queued(event);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, WAIT_LIST,
                         cl_int *status) {
    return made(memory->mapped, status);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *pointer, WAIT_LIST) {
    return queued(event);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, WAIT_LIST) {
    return queued(event);
}

cl_int clGetEventInfo(cl_event event, QUERY) {
    return NUMBER(cl_int, CL_COMPLETE);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
    return CL_SUCCESS;
}

#define DOES_NOTHING(name, type)                                                                   \
    cl_int name(type handle) {                                                                     \
        return CL_SUCCESS;                                                                         \
    }

DOES_NOTHING(clFlush, cl_command_queue)
DOES_NOTHING(clFinish, cl_command_queue)
DOES_NOTHING(clReleaseCommandQueue, cl_command_queue)
DOES_NOTHING(clReleaseContext, cl_context)
DOES_NOTHING(clRetainProgram, cl_program)
DOES_NOTHING(clReleaseProgram, cl_program)
DOES_NOTHING(clRetainEvent, cl_event)
DOES_NOTHING(clReleaseEvent, cl_event)
