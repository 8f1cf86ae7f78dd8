#include "array/algorithms/matmul_clblast.h"

#include "memory/transfer.h"

#include <dlfcn.h>

/* From CLBlast's C interface, declared here so that building needs no part of it. */
enum { ROW_MAJOR = 101, PLAIN = 111, TRANSPOSED = 112 };
#define OPERAND cl_mem, size_t, size_t /* with its offset and its step */
#define GEMM(real)                                                                                 \
    int (*)(int, int, int, size_t, size_t, size_t, real, OPERAND, OPERAND, real, OPERAND,          \
            cl_command_queue *, cl_event *)
#define GEMV(real)                                                                                 \
    int (*)(int, int, size_t, size_t, real, OPERAND, OPERAND, real, OPERAND, cl_command_queue *,   \
            cl_event *)

enum routine { SGEMM, DGEMM, SGEMV, DGEMV, CLEAR_CACHE, ROUTINES };
static const char *const names[ROUTINES] = {"CLBlastSgemm", "CLBlastDgemm", "CLBlastSgemv",
                                            "CLBlastDgemv", "CLBlastClearCache"};

struct library {
    struct lcl_object object;
    void *routines[ROUTINES];
};

/* CLBlast's cached programs would keep the context alive, and it can only drop them all. */
static void destroy(void *self) {
    const struct library *library = self;
    if (library->routines[CLEAR_CACHE]) ((int (*)(void))library->routines[CLEAR_CACHE])();
}

static const struct library *library_for(lua_State *L, struct lcl_context *context) {
    static const struct lcl_class library_class = {sizeof(struct library), destroy, NULL};
    struct library *library = lcl_context_attachment(L, context, &library_class);
    if (library->routines[ROUTINES - 1]) return library;
    void *handle = dlopen("libclblast.so.1", RTLD_NOW | RTLD_LOCAL);
    for (int i = 0; i < ROUTINES; i++) {
        library->routines[i] = handle ? dlsym(handle, names[i]) : NULL;
        if (!library->routines[i])
            lcl_error(
                L,
                "this needs the CLBlast library; on Debian or Ubuntu, install libclblast-dev (%s)",
                dlerror());
    }
    return library;
}

void lcl_clblast_require(lua_State *L, struct lcl_context *context) {
    library_for(L, context);
}

/* The distance from line to line, if the lines along `axis` are contiguous and apart; else 0. */
static size_t pitch(const struct lcl_view *matrix, unsigned axis) {
    size_t length = matrix->shape.length[axis];
    ptrdiff_t across = matrix->layout.stride[!axis];
    if (length > 1 && matrix->layout.stride[axis] != 1) return 0;
    if (matrix->shape.length[!axis] == 1) return length;
    return across >= (ptrdiff_t)length ? (size_t)across : 0;
}

/* Its kernels index with int. */
bool lcl_clblast_takes(const struct lcl_view *matrix) {
    size_t begin, end;
    lcl_view_extent(matrix, &begin, &end);
    return (pitch(matrix, 1) || pitch(matrix, 0)) &&
           end / lcl_dtype_size(matrix->type) <= INT32_MAX;
}

static int form(const struct lcl_view *matrix) {
    return pitch(matrix, 1) ? PLAIN : TRANSPOSED;
}

#define PASS(matrix)                                                                               \
    (matrix)->block->storage.handle, (size_t)(matrix)->layout.offset,                              \
        pitch(matrix, form(matrix) == PLAIN)

static struct lcl_status call(const struct library *library, struct lcl_command *command,
                              const struct lcl_view *a, const struct lcl_view *b, cl_mem result,
                              bool adds) {
    size_t m = a->shape.length[0], k = a->shape.length[1], n = b->shape.length[1];
    size_t rows = form(a) == PLAIN ? m : k, columns = form(a) == PLAIN ? k : m;
    enum routine which = (n == 1 ? SGEMV : SGEMM) + (a->type == LCL_DOUBLE);
    void *routine = library->routines[which];
#define REST 1, PASS(a), PASS(b), adds, result, 0, n, &command->queue, command->event_out
    int code;
    switch (which) {
    case SGEMM: code = ((GEMM(float))routine)(ROW_MAJOR, form(a), form(b), m, n, k, REST); break;
    case DGEMM: code = ((GEMM(double))routine)(ROW_MAJOR, form(a), form(b), m, n, k, REST); break;
    case SGEMV: code = ((GEMV(float))routine)(ROW_MAJOR, form(a), rows, columns, REST); break;
    default: code = ((GEMV(double))routine)(ROW_MAJOR, form(a), rows, columns, REST); break;
    }
#undef REST
    return lcl_status(names[which], code);
}

static void use(lua_State *L, struct lcl_command *command, const struct lcl_view *matrix) {
    size_t begin, end;
    lcl_view_extent(matrix, &begin, &end);
    lcl_use(L, command, matrix->block, begin, end, LCL_READ);
}

/* CLBlast's event knows nothing of the commands that wrote the operands, so it would not tell if
 * one of them failed. This marker's does. */
static void vouch(lua_State *L, struct lcl_queue *queue, const struct lcl_view *a,
                  const struct lcl_view *b, struct lcl_block *result) {
    /* In a hurry nothing is polled, so the product is in the wait list. An empty one means all. */
    struct lcl_route route = {.queue = queue, .hurried = true, .unrecorded = true};
    struct lcl_command command;
    lcl_command_begin(&command, &route, "marker");
    use(L, &command, a);
    use(L, &command, b);
    lcl_use(L, &command, result, 0, result->size, LCL_READ_WRITE);
    LCL_SUBMIT_BARE(L, &command, clEnqueueMarkerWithWaitList);
}

void lcl_clblast_multiply(lua_State *L, struct lcl_queue *queue, const struct lcl_view *a,
                          const struct lcl_view *b, struct lcl_block *result, bool adds) {
    const struct library *library = library_for(L, queue->context);
    struct lcl_route route = {.queue = queue};
    /* The vector form adds zero times what the result held, which might be NaN. */
    if (b->shape.length[1] == 1 && !adds)
        lcl_fill(L, &route, result, 0, result->size, &(cl_int){0}, sizeof(cl_int));
    struct lcl_command command;
    lcl_command_begin(&command, &route, "matmul");
    command.is_kernel = true;
    use(L, &command, a);
    use(L, &command, b);
    lcl_use(L, &command, result, 0, result->size, adds ? LCL_READ_WRITE : LCL_WRITE);
    do {
        lcl_command_prepare(L, &command);
        /* CLBlast takes no wait list, so a barrier waits in its place. */
        if (command.wait_count > 0)
            LCL_CALL(L, clEnqueueBarrierWithWaitList, command.queue, command.wait_count,
                     command.wait_list, NULL);
    } while (lcl_command_retry(L, &command,
                               call(library, &command, a, b, result->storage.handle, adds)));
    if (command.wait_count > 0) vouch(L, queue, a, b, result);
}
