/* Products on a CPU device. OpenBLAS runs as a native kernel: a command like any other, for which
 * the driver calls a function of ours on one of its threads.
 *
 * The matrices are mapped around it, which on such a device copies nothing. A native kernel could
 * take the buffers themselves, but PoCL mixes up their addresses. */
#include "array/kernels/matmul_library.h"

#include "array/tuning/tuning.h"
#include "base/call.h"

#include <pthread.h>

enum routine { SGEMM, DGEMM };
#define GEMM(real)                                                                                 \
    void (*)(int, int, int, int, int, int, real, const void *, int, const void *, int, real,       \
             void *, int)

/* After a product its threads spin, by default for 2^26 cycles, on the cores that the next kernel
 * needs. They must still bridge the gaps within one. */
struct lcl_library lcl_openblas = {"OpenBLAS", "libopenblas.so.0", "libopenblas-dev",
                                   .setting = "OPENBLAS_THREAD_TIMEOUT=16",
                                   .names = {"cblas_sgemm", "cblas_dgemm"}};

/* Before a fork OpenBLAS stops its threads, and hangs if they are at work. */
static pthread_mutex_t running = PTHREAD_MUTEX_INITIALIZER;

static void enter(void) {
    pthread_mutex_lock(&running);
}

static void leave(void) {
    pthread_mutex_unlock(&running);
}

/* Being registered after OpenBLAS's handler, this one runs before it. */
static void watch_forks(void) {
    pthread_atfork(enter, leave, leave);
}

struct call {
    struct matrix {
        void *first;
        int form, pitch;
    } a, b, result;
    int m, n, k;
    enum routine which;
};

static void CL_CALLBACK run(void *data) {
    const struct call *c = data;
    void *routine = lcl_openblas.routines[c->which];
#define PASS(matrix) (matrix).first, (matrix).pitch
#define ARGUMENTS                                                                                  \
    LCL_BLAS_ROW_MAJOR, c->a.form, c->b.form, c->m, c->n, c->k, 1, PASS(c->a), PASS(c->b), 0,      \
        PASS(c->result)
    enter();
    if (c->which == SGEMM)
        ((GEMM(float))routine)(ARGUMENTS);
    else
        ((GEMM(double))routine)(ARGUMENTS);
    leave();
}

bool lcl_openblas_suits(lua_State *L, struct lcl_queue *queue) {
    struct lcl_device *device = queue->device;
    return !lcl_tuning(L, queue).gpu && lcl_is_cpu(device) && device->shares_host_memory &&
           (lcl_device_integer(L, device, CL_DEVICE_EXECUTION_CAPABILITIES) &
            CL_EXEC_NATIVE_KERNEL);
}

struct mapping {
    struct lcl_object object;
    struct lcl_queue *queue;
    struct lcl_block *block, *result;
    void *pointer; /* until the unmap is queued */
};

/* Every command of a product counts as changing the result, so that they run in order on any queue,
 * and the failure of one spoils it. No part of an operand's buffer may be written while it is
 * mapped. */
static void begin(lua_State *L, struct lcl_command *command, const struct lcl_route *route,
                  const struct mapping *mapping, enum lcl_mode written) {
    lcl_command_begin(command, route, "matmul");
    lcl_use(L, command, mapping->result, 0, mapping->result->size, written);
    if (mapping->block != mapping->result)
        lcl_use_unchecked(L, command, mapping->block, 0, mapping->block->size,
                          LCL_READ | LCL_PERHAPS);
}

static void unmap(lua_State *L, struct mapping *mapping, enum lcl_mode written) {
    struct lcl_route route = {mapping->queue, .hurried = true, .unrecorded = true};
    struct lcl_command command;
    begin(L, &command, &route, mapping, written);
    LCL_SUBMIT(L, &command, clEnqueueUnmapMemObject, mapping->block->storage.handle,
               mapping->pointer);
    mapping->pointer = NULL;
}

/* After an error nothing will read the result, so it no longer matters if that is spoilt. */
static int abandon(lua_State *L) {
    unmap(L, lua_touserdata(L, 1), LCL_WRITE);
    return 0;
}

static void destroy_mapping(void *self) {
    struct mapping *mapping = self;
    if (mapping->pointer) lcl_run_quietly(mapping->object.state, abandon, mapping);
    lcl_unref(mapping->block);
    lcl_unref(mapping->result);
    lcl_unref(mapping->queue);
}

/* The pointer is known at once, and the command that follows may use it. */
static struct mapping *map(lua_State *L, const struct lcl_product *p, const struct lcl_view *view) {
    static const struct lcl_class mapping_class = {sizeof(struct mapping), destroy_mapping, NULL};
    struct mapping *mapping = lcl_new(L, &mapping_class, 0);
    mapping->queue = lcl_ref(p->queue);
    mapping->block = lcl_ref(view->block);
    mapping->result = lcl_ref(p->result.block);
    bool is_result = view == &p->result;
    size_t first, end;
    lcl_view_extent(view, &first, &end);
    struct lcl_route route = {p->queue, .unrecorded = true};
    struct lcl_command command;
    begin(L, &command, &route, mapping, is_result ? LCL_WRITE : LCL_READ_WRITE);
    if (!is_result) lcl_use(L, &command, view->block, first, end, LCL_READ);
    cl_int code;
    do {
        lcl_command_prepare(L, &command);
    } while (
        lcl_command_retry(L, &command,
                          LCL_TRY_CREATE(mapping->pointer, code, clEnqueueMapBuffer, command.queue,
                                         view->block->storage.handle, CL_FALSE,
                                         is_result ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ,
                                         first, end - first, LCL_WAIT_ARGUMENTS(&command))));
    return mapping;
}

static struct matrix matrix_of(const struct lcl_view *view, const struct mapping *mapping) {
    return (struct matrix){mapping->pointer, lcl_blas_form(view), (int)lcl_blas_pitch(view)};
}

void lcl_openblas_multiply(lua_State *L, const struct lcl_product *p) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    struct mapping *result = map(L, p, &p->result), *a = map(L, p, &p->a), *b = map(L, p, &p->b);
    struct call call = {matrix_of(&p->a, a),
                        matrix_of(&p->b, b),
                        matrix_of(&p->result, result),
                        (int)p->a.shape.length[0],
                        (int)p->b.shape.length[1],
                        (int)p->a.shape.length[1],
                        p->a.type == LCL_FLOAT64 ? DGEMM : SGEMM};
    struct lcl_route route = {.queue = p->queue};
    struct lcl_command command;
    lcl_command_begin(&command, &route, "matmul");
    command.is_kernel = true;
    lcl_use_product(L, &command, p, LCL_READ_WRITE);
    LCL_SUBMIT(L, &command, clEnqueueNativeKernel, run, &call, sizeof call, 0, NULL, NULL);
    unmap(L, a, LCL_READ_WRITE);
    unmap(L, b, LCL_READ_WRITE);
    unmap(L, result, LCL_READ_WRITE);
}
