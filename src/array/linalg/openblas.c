/* Products on a CPU device. OpenBLAS runs as a native kernel: a command like any other, for which
 * the driver calls a function of ours on one of its threads.
 *
 * The matrices are mapped around it. A native kernel could take the buffers themselves, but PoCL
 * mixes up their addresses. */
#include "array/linalg/host.h"
#include "array/linalg/product.h"

#include <pthread.h>

#define GEMM(factor)                                                                               \
    void (*)(int, int, int, int, int, int, factor, const void *, int, const void *, int, factor,   \
             void *, int)

struct call {
    struct stack {
        char *first;
        size_t step; /* in bytes */
        int form, pitch;
    } a, b, result;
    size_t count;
    int m, n, k;
    enum lcl_dtype type;
};

static void multiply(const struct call *c, size_t i) {
    void *routine = lcl_openblas.routines[c->type - LCL_FLOAT32];
#define PASS(stack) &(stack).first[(stack).step * i], (stack).pitch
#define CALL(factor, one, zero)                                                                    \
    ((GEMM(factor))routine)(LCL_BLAS_ROW_MAJOR, c->a.form, c->b.form, c->m, c->n, c->k, one,       \
                            PASS(c->a), PASS(c->b), zero, PASS(c->result))
    switch (c->type) {
    case LCL_FLOAT32: CALL(float, 1, 0); break;
    case LCL_FLOAT64: CALL(double, 1, 0); break;
    case LCL_COMPLEX64: CALL(const void *, (float[2]){1}, (float[2]){0}); break;
    default: CALL(const void *, (double[2]){1}, (double[2]){0});
    }
}

struct share {
    const struct call *call;
    size_t first, end;
    pthread_t thread;
    bool started;
};

static void *multiply_share(void *data) {
    const struct share *share = data;
    for (size_t i = share->first; i < share->end; i++) multiply(share->call, i);
    return NULL;
}

enum { MOST_THREADS = 32 };

/* OpenBLAS's threads gain little on a small product, so a stack of them is shared out here. Each
 * call may take a lock, for which many threads with tiny products would only queue. */
static size_t useful_threads(const struct call *c) {
    enum { SMALL = 1 << 20, CALL_COST = 1 << 10, THREAD_COST = 1 << 22, LOCK_COST = 1 << 8 };
    size_t volume = (size_t)c->m * (size_t)c->n * (size_t)c->k;
    if (volume > SMALL && c->count < (size_t)2 * MOST_THREADS) return 1;
    size_t useful = LCL_MIN(c->count * (volume + CALL_COST) / THREAD_COST, 2 + volume / LOCK_COST);
    return LCL_MAX(LCL_MIN(useful, MOST_THREADS), 1);
}

static void CL_CALLBACK run(void *data) {
    const struct call *call = data;
    struct share shares[MOST_THREADS];
    size_t useful = useful_threads(call), allowed = (size_t)lcl_enter_blas(useful > 1);
    size_t count = LCL_MIN(useful, allowed);
    for (size_t i = count; i-- > 0;) {
        struct share *share = &shares[i];
        *share =
            (struct share){call, call->count * i / count, .end = call->count * (i + 1) / count};
        share->started = i > 0 && pthread_create(&share->thread, NULL, multiply_share, share) == 0;
        if (!share->started) multiply_share(share);
    }
    for (size_t i = 0; i < count; i++)
        if (shares[i].started) pthread_join(shares[i].thread, NULL);
    lcl_leave_blas();
}

bool lcl_openblas_suits(lua_State *L, struct lcl_queue *queue) {
    return lcl_is_host(L, queue) &&
           (lcl_device_integer(L, queue->device, CL_DEVICE_EXECUTION_CAPABILITIES) &
            CL_EXEC_NATIVE_KERNEL);
}

static struct stack stack_of(const struct lcl_view *view, const struct lcl_mapping *mapping) {
    return (struct stack){mapping->pointer,
                          (size_t)view->layout.stride[LCL_MATRIX] * lcl_dtype_size(view->type),
                          lcl_blas_form(view), (int)lcl_blas_pitch(view)};
}

void lcl_openblas_multiply(lua_State *L, const struct lcl_product *p) {
    struct lcl_block *block = p->result.block;
    struct lcl_mapping *result = lcl_map_view(L, p->queue, &p->result, LCL_WRITE, block);
    struct lcl_mapping *a = lcl_map_view(L, p->queue, &p->a, LCL_READ, block);
    struct lcl_mapping *b = lcl_map_view(L, p->queue, &p->b, LCL_READ, block);
    struct call call = {stack_of(&p->a, a),
                        stack_of(&p->b, b),
                        stack_of(&p->result, result),
                        p->a.shape.length[LCL_MATRIX],
                        (int)p->a.shape.length[LCL_ROW],
                        (int)p->b.shape.length[LCL_COLUMN],
                        (int)p->a.shape.length[LCL_COLUMN],
                        p->a.type};
    struct lcl_route route = {.queue = p->queue};
    struct lcl_command command;
    lcl_command_begin(&command, &route, "matmul");
    command.is_kernel = true;
    lcl_use_product(L, &command, p, LCL_READ_WRITE);
    LCL_SUBMIT(L, &command, clEnqueueNativeKernel, run, &call, sizeof call, 0, NULL, NULL);
    lcl_unmap_view(L, a);
    lcl_unmap_view(L, b);
    lcl_unmap_view(L, result);
}
