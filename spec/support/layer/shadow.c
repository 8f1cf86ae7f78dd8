/* Makes Oclgrind's check for uninitialised values usable. At each transfer into part of a buffer,
 * Oclgrind forgets what it knew of the rest, and reports all later reads. So with the pose
 * "defined_buffers", each buffer is copied onto itself, whole, before a kernel gets it. That leaves
 * the check with private and local memory. */
#include "layer.h"

cl_int shadow_set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    if (layer_poses & (POSE_DEFINED_BUFFERS | POSE_STRICT) && index < KEPT_ARGUMENTS)
        ledger_arguments(kernel)[index] = value && size == sizeof(void *) ? *(void **)value : NULL;
    return driver.clSetKernelArg(kernel, index, size, value);
}

static cl_event copy_onto_itself(cl_command_queue queue, cl_mem buffer, cl_uint count,
                                 const cl_event *after) {
    cl_mem parent = NULL;
    cl_event event = NULL;
    cl_buffer_region whole = {0, 0};
    driver.clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(void *), &parent, NULL);
    if (parent) buffer = parent;
    driver.clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof whole.size, &whole.size, NULL);
    cl_mem twin = driver.clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &whole, NULL);
    if (!twin) return NULL;
    driver.clEnqueueCopyBuffer(queue, twin, buffer, 0, 0, whole.size, count, after, &event);
    driver.clReleaseMemObject(twin);
    return event;
}

/* Each copy follows the one before, and the launch the last, for queues that are out of order. */
cl_int shadow_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *size, const size_t *group, cl_uint count,
                     const cl_event *after, cl_event *event) {
    strict_launch(kernel);
    if (pose_refuses_launch(kernel, group)) return CL_OUT_OF_RESOURCES;
    cl_event last = NULL;
    for (int i = 0; layer_poses & POSE_DEFINED_BUFFERS && i < KEPT_ARGUMENTS; i++) {
        void *argument = ledger_arguments(kernel)[i];
        if (!ledger_holds(MEMORY, argument)) continue;
        cl_event copied = copy_onto_itself(queue, argument, count, after);
        if (!copied) continue;
        if (last) driver.clReleaseEvent(last);
        last = copied, after = &last, count = 1;
    }
    cl_int status = driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, size, group,
                                                  count, after, event);
    if (last) driver.clReleaseEvent(last);
    return status;
}
