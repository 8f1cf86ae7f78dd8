/* Answers platform and device queries as a lesser or a different driver would. */
#include "layer.h"

#include <string.h>

_Atomic int layer_poses;

static const char old_version[] = "OpenCL 1.2 posed", old_language[] = "OpenCL C 1.2 posed";
static const cl_ulong zero, small_local_bytes = 32 << 10;
static const size_t small_group = 64;
static const cl_device_type gpu = CL_DEVICE_TYPE_GPU;

static const struct answer {
    int pose;
    cl_device_info query;
    const void *value;
    size_t size;
} answers[] = {
    {POSE_1_2, CL_DEVICE_VERSION, old_version, sizeof old_version},
    {POSE_1_2, CL_DEVICE_OPENCL_C_VERSION, old_language, sizeof old_language},
    {POSE_NO_FP64, CL_DEVICE_DOUBLE_FP_CONFIG, &zero, sizeof(cl_device_fp_config)},
    {POSE_NO_FP64, CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, &zero, sizeof(cl_uint)},
    {POSE_NO_FP64, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, &zero, sizeof(cl_uint)},
    {POSE_NO_IMAGES, CL_DEVICE_IMAGE_SUPPORT, &zero, sizeof(cl_bool)},
    {POSE_SMALL_KERNELS, CL_DEVICE_LOCAL_MEM_SIZE, &small_local_bytes, sizeof(cl_ulong)},
    {POSE_GPU, CL_DEVICE_TYPE, &gpu, sizeof gpu},
    {POSE_GPU, CL_DEVICE_HOST_UNIFIED_MEMORY, &zero, sizeof(cl_bool)},
};

static cl_int reply(const void *answer, size_t size, size_t room, void *value, size_t *size_out) {
    if (value && room < size) return CL_INVALID_VALUE;
    if (value) memcpy(value, answer, size);
    if (size_out) *size_out = size;
    return CL_SUCCESS;
}

cl_int pose_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    cl_int status = driver.clGetPlatformIDs(room, platforms, count);
    if (status != CL_SUCCESS || !(layer_poses & POSE_TWO_PLATFORMS)) return status;
    if (count) *count = 2;
    if (room >= 2) platforms[1] = platforms[0];
    return status;
}

/* What the platform's first device answers, and no other. */
static const struct answer first_answers[] = {
    {POSE_FIRST_OLD, CL_DEVICE_VERSION, "OpenCL 1.1 posed", sizeof "OpenCL 1.1 posed"},
    {POSE_FIRST_UNAVAILABLE, CL_DEVICE_AVAILABLE, &zero, sizeof(cl_bool)},
    {POSE_FIRST_NO_COMPILER, CL_DEVICE_COMPILER_AVAILABLE, &zero, sizeof(cl_bool)},
};

static bool is_first(cl_device_id device) {
    cl_platform_id platform = NULL;
    cl_device_id first = NULL;
    driver.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(void *), &platform, NULL);
    driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &first, NULL);
    return device == first;
}

cl_int pose_platform_info(cl_platform_id platform, cl_platform_info query, size_t room, void *value,
                          size_t *size) {
    if (layer_poses & POSE_1_2) {
        if (query == CL_PLATFORM_VERSION)
            return reply(old_version, sizeof old_version, room, value, size);
        if (query >= CL_PLATFORM_HOST_TIMER_RESOLUTION &&
            query <= CL_PLATFORM_EXTENSIONS_WITH_VERSION)
            return CL_INVALID_VALUE;
    }
    return driver.clGetPlatformInfo(platform, query, room, value, size);
}

cl_int pose_device_info(cl_device_id device, cl_device_info query, size_t room, void *value,
                        size_t *size) {
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
        if (layer_poses & answers[i].pose && query == answers[i].query)
            return reply(answers[i].value, answers[i].size, room, value, size);
    for (const struct answer *at = first_answers;
         at < first_answers + sizeof first_answers / sizeof *at; at++)
        if (layer_poses & at->pose && query == at->query && is_first(device))
            return reply(at->value, at->size, room, value, size);
    if (layer_poses & POSE_1_2 && query >= CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS &&
        query <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED)
        return CL_INVALID_VALUE;

    cl_int status = driver.clGetDeviceInfo(device, query, room, value, size);
    if (status == CL_SUCCESS && value && query == CL_DEVICE_EXTENSIONS &&
        layer_poses & POSE_NO_FP64) {
        char *name = strstr(value, "cl_khr_fp64");
        if (name) memset(name, ' ', strlen("cl_khr_fp64"));
    }
    return status;
}

/* With "small_kernels", each kernel allows smaller groups than the device does, as on a Mali. */
cl_int pose_kernel_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info query,
                        size_t room, void *value, size_t *size) {
    if (layer_poses & POSE_SMALL_KERNELS && query == CL_KERNEL_WORK_GROUP_SIZE)
        return reply(&small_group, sizeof small_group, room, value, size);
    return driver.clGetKernelWorkGroupInfo(kernel, device, query, room, value, size);
}

bool pose_refuses_launch(cl_kernel kernel, const size_t *group) {
    if (!(layer_poses & POSE_SMALL_KERNELS)) return false;
    cl_ulong bytes = 0;
    driver.clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes,
                                    NULL);
    return bytes > small_local_bytes || (group && *group > small_group);
}
