/* The kernels and inputs that workloads share. */
#include "worker.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_program build(const char *file) {
    char path[128], text[8192];
    snprintf(path, sizeof path, "bench/kernels/%s.cl", file);
    FILE *stream = MADE(fopen(path, "r"));
    size_t length = fread(text, 1, sizeof text, stream);
    fclose(stream);
    if (length == sizeof text) fail("a kernel file is too long", (int)length);
    const char *source = text;
    cl_program program = MADE(clCreateProgramWithSource(context, 1, &source, &length, NULL));
    CHECK(clBuildProgram(program, 1, &device, on_gpu ? "-DGPU" : "", NULL, NULL));
    return program;
}

cl_kernel new_kernel(const char *file, const char *name) {
    static struct {
        const char *file;
        cl_program program;
    } built[8];
    size_t i = 0;
    while (built[i].file && strcmp(built[i].file, file) != 0) i++;
    if (!built[i].file) {
        built[i].file = file;
        built[i].program = build(file);
    }
    return MADE(clCreateKernel(built[i].program, name, NULL));
}

cl_mem new_buffer(size_t floats) {
    return MADE(clCreateBuffer(context, CL_MEM_READ_WRITE, floats * sizeof(float), NULL, NULL));
}

cl_mem new_noise(size_t floats, cl_uint seed) {
    cl_mem buffer = new_buffer(floats);
    cl_kernel kernel = new_kernel("noise", "noise_float");
    CHECK(clSetKernelArg(kernel, 0, sizeof seed, &seed));
    CHECK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffer));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &floats, NULL, NO_EVENTS));
    CHECK(clFinish(queue));
    CHECK(clReleaseKernel(kernel));
    return buffer;
}

void read_floats(cl_mem buffer, size_t count, float *target) {
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, count * sizeof(float), target, NO_EVENTS));
}

void launch_on(cl_command_queue on, size_t size, size_t group) {
    CHECK(clEnqueueNDRangeKernel(on, job.kernel, 1, NULL, &size, group ? &group : NULL, NO_EVENTS));
}

void prepare_buffers(void) {
    job.x = new_noise(job.n, 1);
    job.y = new_noise(job.n, 2);
}

void prepare_hosts(void) {
    prepare_buffers();
    job.z = new_noise(job.n, 3);
    job.pinned = MADE(clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, job.bytes, NULL, NULL));
    job.host = MADE(clEnqueueMapBuffer(queue, job.pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                       job.bytes, NO_EVENTS, NULL));
    job.heap = MADE(malloc(job.bytes));
    read_floats(job.z, job.n, job.host);
    read_floats(job.z, job.n, job.heap);
}

static cl_mem new_image(float *pixels) {
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = job.width, .image_height = job.width};
    return MADE(
        clCreateImage(context, pixels ? CL_MEM_COPY_HOST_PTR : 0, &format, &shape, pixels, NULL));
}

void prepare_images(void) {
    prepare_hosts();
    read_floats(job.x, job.n, job.heap);
    job.image = new_image(NULL);
    job.other_image = new_image(job.heap);
}

static float *new_svm(cl_mem contents) {
    float *svm = MADE(clSVMAlloc(context, CL_MEM_READ_WRITE, job.bytes, 0));
    read_floats(contents, job.n, job.heap);
    CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, svm, job.heap, job.bytes, NO_EVENTS));
    return svm;
}

void prepare_svm(void) {
    cl_device_svm_capabilities kinds = 0;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof kinds, &kinds, NULL));
    prepare_hosts();
    job.svm = new_svm(job.y);
    job.other_svm = new_svm(job.x);
}

void release_job(void) {
    if (job.host) CHECK(clEnqueueUnmapMemObject(queue, job.pinned, job.host, NO_EVENTS));
    CHECK(clFinish(queue));
    if (job.release) job.release();
    cl_mem memory[] = {job.w, job.z, job.y, job.x, job.pinned, job.image, job.other_image};
    for (size_t i = 0; i < sizeof memory / sizeof(cl_mem); i++)
        if (memory[i]) CHECK(clReleaseMemObject(memory[i]));
    if (job.svm) clSVMFree(context, job.svm);
    if (job.other_svm) clSVMFree(context, job.other_svm);
    if (job.kernel) CHECK(clReleaseKernel(job.kernel));
    if (job.sampler) CHECK(clReleaseSampler(job.sampler));
    if (job.event) CHECK(clReleaseEvent(job.event));
    for (int i = 0; i < 2; i++)
        if (job.queues[i]) CHECK(clReleaseCommandQueue(job.queues[i]));
    free(job.heap);
    job = (struct job){0};
}
