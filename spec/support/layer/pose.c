/* Answers platform and device queries as a lesser or a different driver would. */
#include "layer.h"

#include <string.h>

_Atomic int layer_poses;

static const char old_version[] = "OpenCL 1.2 posed", old_language[] = "OpenCL C 1.2 posed";
static const cl_ulong zero;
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
    {POSE_GPU, CL_DEVICE_TYPE, &gpu, sizeof gpu},
    {POSE_GPU, CL_DEVICE_HOST_UNIFIED_MEMORY, &zero, sizeof(cl_bool)},
};

static cl_int reply(const void *answer, size_t size, size_t room, void *value, size_t *size_out) {
    if (value && room < size) return CL_INVALID_VALUE;
    if (value) memcpy(value, answer, size);
    if (size_out) *size_out = size;
    return CL_SUCCESS;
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
