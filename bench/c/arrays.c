/* Kernels fused by hand, into memory allocated beforehand, and CLBlast called directly. */
#include "worker.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static size_t vectors, group, groups;

/* The operands are x, w and z, since the result goes to y. */
static void prepare_fused(void) {
    char name[80];
    snprintf(name, sizeof name, "fused_%s", job.name);
    job.kernel = new_kernel("fused", name);
    job.x = new_noise(job.n, 1);
    job.w = new_noise(job.n, 2);
    job.z = new_noise(job.n, 3);
    job.y = new_noise(job.n, 4);
    vectors = job.n / (on_gpu ? 4 : 16);
    SET_ARG(0, cl_mem, job.x);
    SET_ARG(1, cl_mem, job.w);
    SET_ARG(2, cl_mem, job.z);
    SET_ARG(3, cl_mem, job.y);
}

static void map(void) {
    float a = 2.5F;
    SET_ARG(4, float, a);
    launch_on(queue, vectors, on_gpu ? 256 : 0);
}

static void prepare_sum(void) {
    cl_uint units;
    prepare_fused();
    CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    group = on_gpu ? 256 : 1;
    groups = (size_t)units * 8;
    if (groups > vectors / group) groups = vectors / group;
    job.heap = MADE(malloc(groups * sizeof(float)));
}

static void sum(void) {
    cl_uint n = (cl_uint)vectors;
    SET_ARG(4, cl_uint, n);
    launch_on(queue, groups * group, group);
    read_floats(job.y, groups, job.heap);
    job.total = 0;
    for (size_t i = 0; i < groups; i++) job.total += job.heap[i];
}

/* CLBlast is optional, so it is loaded here and its C interface is declared here. */
enum { ROW_MAJOR = 101, AS_IS = 111, TRANSPOSED = 112 };
static int (*gemm)(int, int, int, size_t, size_t, size_t, float, cl_mem, size_t, size_t, cl_mem,
                   size_t, size_t, float, cl_mem, size_t, size_t, cl_command_queue *, cl_event *);
static int (*gemv)(int, int, size_t, size_t, float, cl_mem, size_t, size_t, cl_mem, size_t, size_t,
                   float, cl_mem, size_t, size_t, cl_command_queue *, cl_event *);

static void prepare_blas(void) {
    void *library = MADE(dlopen("libclblast.so.1", RTLD_NOW));
    *(void **)&gemm = MADE(dlsym(library, "CLBlastSgemm"));
    *(void **)&gemv = MADE(dlsym(library, "CLBlastSgemv"));
    job.x = new_noise(job.n, 1);
    job.w = new_noise(job.n, 2);
    job.y = new_noise(job.n, 3);
}

static void multiply(int left) {
    size_t m = job.width;
    CHECK(gemm(ROW_MAJOR, left, AS_IS, m, m, m, 1, job.x, 0, m, job.w, 0, m, 0, job.y, 0, m, &queue,
               NULL));
}

static void matmul(void) {
    multiply(AS_IS);
}

static void matmul_transposed(void) {
    multiply(TRANSPOSED);
}

static void matvec(void) {
    size_t rows = job.result_length = job.n / job.width;
    CHECK(gemv(ROW_MAJOR, AS_IS, rows, job.width, 1, job.x, 0, job.width, job.w, 0, 1, 0, job.y, 0,
               1, &queue, NULL));
}

const struct workload array_workloads[] = {
    {"copy_kernel", prepare_fused, map, IN_Y},
    {"axpy", prepare_fused, map, IN_Y},
    {"chain", prepare_fused, map, IN_Y},
    {"sum", prepare_sum, sum, IN_TOTAL},
    {"dot", prepare_sum, sum, IN_TOTAL},
    {"distance", prepare_sum, sum, IN_TOTAL},
    {"matmul", prepare_blas, matmul, IN_Y},
    {"matmul_transposed", prepare_blas, matmul_transposed, IN_Y},
    {"matvec", prepare_blas, matvec, IN_Y},
    {NULL, NULL, NULL, IN_NOTHING},
};
