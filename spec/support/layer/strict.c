/* With the pose "strict", the layer is a driver that takes every liberty of the specification, and
 * reports as misuse what that leaves undefined. */
#include "layer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 4096 };

/* Handles, which may be there several times. */
struct bag {
    void *items[MOST];
    size_t count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct bag closed_gates, awaited_gates, mapped;

enum change { LOOK, ADD, REMOVE };

/* Returns whether it was there. NULL stands for any. */
static bool visit(struct bag *bag, void *handle, enum change change) {
    if (!(layer_poses & POSE_STRICT)) return false;
    pthread_mutex_lock(&lock);
    size_t at = 0;
    while (at < bag->count && handle && bag->items[at] != handle) at++;
    bool found = at < bag->count;
    if (change == ADD && bag->count < MOST) bag->items[bag->count++] = handle;
    if (change == REMOVE && found) bag->items[at] = bag->items[--bag->count];
    pthread_mutex_unlock(&lock);
    return found;
}

void strict_created(const char *call, void *handle) {
    if (strcmp(call, "clCreateUserEvent") == 0) visit(&closed_gates, handle, ADD);
}

cl_int strict_open_gate(cl_event gate, cl_int status) {
    visit(&closed_gates, gate, REMOVE);
    visit(&awaited_gates, gate, REMOVE);
    return driver.clSetUserEventStatus(gate, status);
}

void strict_wait_list(cl_uint count, const cl_event *after) {
    for (cl_uint i = 0; i < count; i++)
        if (visit(&closed_gates, after[i], REMOVE)) visit(&awaited_gates, after[i], ADD);
}

void strict_release(enum kind kind) {
    if (kind != EVENT && visit(&awaited_gates, NULL, LOOK))
        ledger_note_misuse("a release while commands wait for a user event", kind_names[kind]);
}

static cl_mem parent_of(cl_mem memory) {
    cl_mem parent = NULL;
    driver.clGetMemObjectInfo(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(void *), &parent, NULL);
    return parent;
}

void strict_map(cl_mem memory) {
    visit(&mapped, memory, ADD);
}

void strict_use(const char *call, cl_mem memory) {
    if (!memory || !(layer_poses & POSE_STRICT)) return;
    cl_mem parent = parent_of(memory);
    if (strcmp(call, "clEnqueueUnmapMemObject") == 0)
        visit(&mapped, memory, REMOVE);
    else if (visit(&mapped, parent ? parent : memory, LOOK))
        ledger_note_misuse("a command on a mapped buffer", call);
}

static void CL_CALLBACK free_copy(cl_event event, cl_int status, void *copy) {
    (void)event, (void)status;
    free(copy);
}

/* Takes the bytes at the call. */
cl_int strict_write(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                    size_t size, const void *bytes, cl_uint count, const cl_event *after,
                    cl_event *event) {
    void *copy = layer_poses & POSE_STRICT ? malloc(size) : NULL;
    if (!copy)
        return driver.clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, bytes, count,
                                           after, event);
    cl_event own = NULL;
    cl_int status = driver.clEnqueueWriteBuffer(queue, buffer, blocking, offset, size,
                                                memcpy(copy, bytes, size), count, after, &own);
    if (status != CL_SUCCESS) {
        free(copy);
        return status;
    }
    driver.clSetEventCallback(own, CL_COMPLETE, free_copy, copy);
    if (event) *event = own;
    return event ? status : driver.clReleaseEvent(own);
}

/* The memory of a parameter, or NULL. It counts as written if the driver knows it not to be const.
 */
static cl_mem argument_of(cl_kernel kernel, cl_uint index, bool *written) {
    cl_kernel_arg_type_qualifier qualifiers = CL_KERNEL_ARG_TYPE_CONST;
    void *argument = ledger_arguments(kernel)[index];
    if (!argument || !ledger_holds(MEMORY, argument)) return NULL;
    cl_mem_object_type type = 0;
    driver.clGetMemObjectInfo(argument, CL_MEM_TYPE, sizeof type, &type, NULL);
    driver.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers,
                              &qualifiers, NULL);
    *written = !(qualifiers & CL_KERNEL_ARG_TYPE_CONST);
    return type == CL_MEM_OBJECT_BUFFER ? argument : NULL;
}

void strict_launch(cl_kernel kernel) {
    for (cl_uint i = 0; layer_poses & POSE_STRICT && i < KEPT_ARGUMENTS; i++) {
        bool written, other_written;
        cl_mem memory = argument_of(kernel, i, &written);
        if (!memory) continue;
        strict_use("clEnqueueNDRangeKernel", memory);
        cl_mem_flags flags = 0;
        driver.clGetMemObjectInfo(memory, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
        if (flags & (written ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY))
            ledger_note_misuse("a buffer whose access does not allow its use",
                               "clEnqueueNDRangeKernel");
        cl_mem parent = parent_of(memory);
        for (cl_uint j = 0; parent && j < KEPT_ARGUMENTS; j++)
            if (argument_of(kernel, j, &other_written) == parent && (written || other_written))
                ledger_note_misuse("a buffer beside its own sub-buffer", "clEnqueueNDRangeKernel");
    }
}
