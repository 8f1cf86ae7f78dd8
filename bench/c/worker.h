/* The plain C side of the benchmarks. bench/lib/worker.lua describes the requests it answers. */
#ifndef BENCH_WORKER_H
#define BENCH_WORKER_H

#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdbool.h>

/* Where a workload leaves the values that are compared with the other libraries'. */
enum result { IN_NOTHING, IN_Y, IN_HOST, IN_HEAP, IN_IMAGE, IN_SVM, IN_TOTAL };

struct workload {
    const char *name;
    void (*prepare)(void);
    void (*step)(void);
    enum result result;
};

/* The workload in hand. The worker releases whatever is set here before it prepares the next. */
struct job {
    char name[64];
    size_t n, width, bytes, result_length;
    long turn;
    cl_mem x, y, z, w, pinned, image, other_image;
    float *host, *heap, *svm, *other_svm;
    cl_kernel kernel;
    cl_sampler sampler;
    cl_command_queue queues[2];
    cl_event event;
    double total;
    void (*release)(void); /* for whatever else it has */
};

extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;
extern bool on_gpu;
extern struct job job;
extern const struct workload launch_workloads[], transfer_workloads[], array_workloads[],
    fft_workloads[];

_Noreturn void fail(const char *what, int status);

static inline void check_status(cl_int status, const char *call) {
    if (status != CL_SUCCESS) fail(call, status);
}

static inline void *check_made(void *object, const char *call) {
    if (!object) fail(call, 0);
    return object;
}

#define CHECK(call) check_status(call, #call)
#define MADE(call) check_made(call, #call)
#define SET_ARG(index, type, value) CHECK(clSetKernelArg(job.kernel, index, sizeof(type), &(value)))
/* The last three arguments of a command that waits for nothing and gives no event. */
#define NO_EVENTS 0, NULL, NULL

cl_kernel new_kernel(const char *file, const char *name);
cl_mem new_buffer(size_t floats);
cl_mem new_noise(size_t floats, cl_uint seed);
void read_floats(cl_mem buffer, size_t count, float *target);
void launch_on(cl_command_queue on, size_t size, size_t group);

/* x and y; then also the host arrays; then also two images, or two shared allocations. */
void prepare_buffers(void);
void prepare_hosts(void);
void prepare_images(void);
void prepare_svm(void);
void release_job(void);

#endif
