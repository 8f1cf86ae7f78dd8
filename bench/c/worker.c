/* Reads requests, times steps and samples results. A failed call ends the process. */
#include "worker.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SAMPLES = 16, MOST = 16 };

cl_device_id device;
cl_context context;
cl_command_queue queue;
bool on_gpu;
struct job job;

static const struct workload *const suites[] = {launch_workloads, transfer_workloads,
                                                array_workloads, fft_workloads, NULL};

void fail(const char *what, int status) {
    fprintf(stderr, "C, %s: %s failed (%d)\n", job.name, what, status);
    _Exit(1);
}

static cl_device_id device_named(const char *wanted) {
    cl_platform_id platforms[MOST];
    cl_uint platform_count = 0;
    CHECK(clGetPlatformIDs(MOST, platforms, &platform_count));
    for (cl_uint p = 0; p < platform_count && p < MOST; p++) {
        cl_device_id devices[MOST];
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST, devices, &count)) continue;
        for (cl_uint d = 0; d < count && d < MOST; d++) {
            char name[256];
            CHECK(clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL));
            if (strstr(name, wanted)) return devices[d];
        }
    }
    fail(wanted, CL_DEVICE_NOT_FOUND);
}

static void open_device(const char *name) {
    cl_device_type type;
    device = device_named(name);
    CHECK(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    on_gpu = type & CL_DEVICE_TYPE_GPU;
    context = MADE(clCreateContext(NULL, 1, &device, NULL, NULL, NULL));
    queue = MADE(clCreateCommandQueue(context, device, 0, NULL));
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double time_steps(const struct workload *workload, long count) {
    double start = now();
    for (job.turn = 1; job.turn <= count; job.turn++) workload->step();
    for (int i = 0; i < 2; i++)
        if (job.queues[i]) CHECK(clFinish(job.queues[i]));
    CHECK(clFinish(queue));
    return now() - start;
}

static float sample(enum result result, size_t i) {
    float values[4];
    if (result == IN_HOST) return job.host[i];
    if (result == IN_HEAP) return job.heap[i];
    if (result == IN_IMAGE) {
        size_t origin[] = {i / 4 % job.width, i / 4 / job.width, 0}, pixel[] = {1, 1, 1};
        CHECK(
            clEnqueueReadImage(queue, job.image, CL_TRUE, origin, pixel, 0, 0, values, NO_EVENTS));
        return values[i % 4];
    }
    size_t size = sizeof(float);
    if (result == IN_SVM)
        CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, values, job.svm + i, size, NO_EVENTS));
    else
        CHECK(clEnqueueReadBuffer(queue, job.y, CL_TRUE, i * size, size, values, NO_EVENTS));
    return values[0];
}

static void print_result(enum result result) {
    if (result == IN_TOTAL) {
        printf(" 1 %.9g", job.total);
    } else if (result != IN_NOTHING) {
        size_t length = job.result_length, count = length < SAMPLES ? length : SAMPLES;
        printf(" %zu", length);
        for (size_t k = 0; k < count; k++)
            printf(" %.9g", sample(result, count > 1 ? k * (length - 1) / (count - 1) : 0));
    }
}

static const struct workload *find(const char *name) {
    for (size_t s = 0; suites[s]; s++)
        for (const struct workload *w = suites[s]; w->name; w++)
            if (strcmp(w->name, name) == 0) return w;
    fail("finding the workload", 0);
}

static const char *next_word(void) {
    return MADE(strtok(NULL, " \n"));
}

static const struct workload *prepare(void) {
    release_job();
    snprintf(job.name, sizeof job.name, "%s", next_word());
    job.n = job.result_length = strtoul(next_word(), NULL, 10);
    job.width = strtoul(next_word(), NULL, 10);
    job.bytes = job.n * sizeof(float);
    const struct workload *workload = find(job.name);
    if (workload->prepare) workload->prepare();
    time_steps(workload, 1);
    printf("ok");
    print_result(workload->result);
    return workload;
}

static void greet(void) {
    printf("ok C (compiler %s):", __VERSION__);
    for (size_t s = 0; suites[s]; s++)
        for (const struct workload *w = suites[s]; w->name; w++) printf(" %s", w->name);
}

int main(int argc, char **argv) {
    const struct workload *workload = NULL;
    char line[256];
    open_device(argc > 1 ? argv[1] : "");
    while (fgets(line, sizeof line, stdin)) {
        const char *request = MADE(strtok(line, " \n"));
        if (strcmp(request, "hello") == 0)
            greet();
        else if (strcmp(request, "prepare") == 0)
            workload = prepare();
        else if (strcmp(request, "time") == 0 && workload)
            printf("ok %.9f", time_steps(workload, strtol(next_word(), NULL, 10)));
        else
            break;
        putchar('\n');
        fflush(stdout);
    }
    release_job();
    return 0;
}
