#include "array/kernels/matmul_clblast.h"

#include "memory/transfer.h"

#include <dlfcn.h>

/* From CLBlast's C interface, declared here so that building needs no part of it. */
enum { ROW_MAJOR = 101, PLAIN = 111, TRANSPOSED = 112 };
#define OPERAND cl_mem, size_t, size_t /* with its offset and its step */
#define GEMM(real)                                                                                 \
    int (*)(int, int, int, size_t, size_t, size_t, real, OPERAND, OPERAND, real, OPERAND,          \
            cl_command_queue *, cl_event *, cl_mem)
typedef int temporary_size(int, int, int, size_t, size_t, size_t, size_t, size_t, size_t, size_t,
                           size_t, size_t, cl_command_queue *, size_t *);

enum routine { SGEMM, DGEMM, SGEMM_SIZE, DGEMM_SIZE, CLEAR_CACHE, ROUTINES };
static const char *const names[ROUTINES] = {
    "CLBlastSgemmWithTempBuffer", "CLBlastDgemmWithTempBuffer", "CLBlastSGemmTempBufferSize",
    "CLBlastDGemmTempBufferSize", "CLBlastClearCache"};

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

#define PLACE(matrix) (size_t)(matrix)->layout.offset, pitch(matrix, form(matrix) == PLAIN)
#define PASS(matrix) (matrix)->block->storage.handle, PLACE(matrix)

struct product {
    const struct library *library;
    struct lcl_queue *queue;
    struct lcl_view a, b, result;
    bool adds;
};

/* Raises for CLBlast's own codes, which lie below OpenCL's. */
static struct lcl_status verdict(lua_State *L, enum routine which, int code) {
    static const struct lcl_name reasons[] = {
        {"CLBlast's kernels need more local memory than the device has", 2046},
        {"the device lacks double precision", 2044},
        {"CLBlast has no parameters for this device", 2041},
        {"CLBlast refused the size of its temporary", 2050},
        {NULL, 0},
    };
    struct lcl_status status = lcl_status(names[which], code);
    if (code > -1000) return status;
    const char *reason = lcl_name_of(reasons, (cl_ulong)-code);
    lcl_fail(L, status, reason ? reason : "the code is one of clblast_c.h", NULL);
}

static struct lcl_status call(lua_State *L, const struct product *p, struct lcl_command *command,
                              cl_mem temporary) {
    const struct lcl_view *a = &p->a, *b = &p->b;
    size_t m = a->shape.length[0], k = a->shape.length[1], n = b->shape.length[1];
    enum routine which = SGEMM + (a->type == LCL_FLOAT64);
    void *routine = p->library->routines[which];
#define ARGUMENTS                                                                                  \
    ROW_MAJOR, form(a), form(b), m, n, k, 1, PASS(a), PASS(b), p->adds, PASS(&p->result),          \
        &command->queue, command->event_out, temporary
    int code =
        which == SGEMM ? ((GEMM(float))routine)(ARGUMENTS) : ((GEMM(double))routine)(ARGUMENTS);
#undef ARGUMENTS
    return verdict(L, which, code);
}

/* CLBlast pads its operands into a temporary, and ends the process if it cannot allocate that. */
static size_t temporary_bytes(lua_State *L, const struct product *p) {
    const struct lcl_view *a = &p->a, *b = &p->b;
    enum routine which = SGEMM_SIZE + (a->type == LCL_FLOAT64);
    size_t bytes = 0;
    int code = ((temporary_size *)p->library->routines[which])(
        ROW_MAJOR, form(a), form(b), a->shape.length[0], b->shape.length[1], a->shape.length[1],
        PLACE(a), PLACE(b), PLACE(&p->result), &p->queue->driver->queue, &bytes);
    lcl_ensure(L, verdict(L, which, code));
    return bytes;
}

static void use(lua_State *L, struct lcl_command *command, const struct product *p,
                enum lcl_mode written) {
    const struct lcl_view *matrices[] = {&p->a, &p->b, &p->result};
    for (size_t i = 0; i < LCL_COUNT(matrices); i++) {
        size_t begin, end;
        lcl_view_extent(matrices[i], &begin, &end);
        lcl_use(L, command, matrices[i]->block, begin, end, i < 2 ? LCL_READ : written);
    }
}

/* CLBlast's event knows nothing of the commands that wrote the operands, so it would not tell if
 * one of them failed. This marker's does. */
static void vouch(lua_State *L, const struct product *p) {
    /* In a hurry nothing is polled, so the product is in the wait list. An empty one means all. */
    struct lcl_route route = {.queue = p->queue, .hurried = true, .unrecorded = true};
    struct lcl_command command;
    lcl_command_begin(&command, &route, "marker");
    use(L, &command, p, LCL_READ_WRITE);
    LCL_SUBMIT_BARE(L, &command, clEnqueueMarkerWithWaitList);
}

static void submit(lua_State *L, const struct product *p, size_t bytes) {
    /* Dropping its pin lets the next part of the product have the same temporary. */
    struct lcl_list *pins = &lcl_state(L)->pins;
    size_t mark = pins->count;
    struct lcl_block *temporary = lcl_pooled_block(L, p->queue, bytes);
    struct lcl_route route = {.queue = p->queue};
    struct lcl_command command;
    lcl_command_begin(&command, &route, "matmul");
    command.is_kernel = true;
    command.items = lcl_size_of(&p->a.shape) * p->b.shape.length[1];
    use(L, &command, p, p->adds || !lcl_is_packed(&p->result) ? LCL_READ_WRITE : LCL_WRITE);
    lcl_use(L, &command, temporary, 0, bytes, LCL_WRITE);
    do {
        lcl_command_prepare(L, &command);
        /* CLBlast takes no wait list, so a barrier waits in its place. */
        if (command.wait_count > 0)
            LCL_CALL(L, clEnqueueBarrierWithWaitList, command.queue, command.wait_count,
                     command.wait_list, NULL);
    } while (lcl_command_retry(L, &command, call(L, p, &command, temporary->storage.handle)));
    if (command.wait_count > 0) vouch(L, p);
    lcl_list_truncate(pins, mark);
}

static void cut(struct lcl_view *front, struct lcl_view *back, unsigned axis, size_t at) {
    front->shape.length[axis] = at;
    back->shape.length[axis] -= at;
    back->layout.offset += (ptrdiff_t)at * back->layout.stride[axis];
}

/* Halves the longest of the three axes until the temporary is of a size that is easy to have, and
 * that CLBlast can index with int. CLBlast also adds terms one by one, which in float loses 2% of a
 * sum of ten million, so a long inner axis is summed in pieces. */
static void multiply(lua_State *L, struct product p) {
    enum { TILE = 256, FLOAT_PIECE = 8192, SHORT_LOOP_PIECE = 256, LONGEST = 1 << 30 };
    size_t most_bytes = LCL_MIN(p.queue->context->max_allocation / 4, 512 * LCL_MIB);
    size_t piece = lcl_has_quirk(p.queue->device, LCL_SHORT_LOOPS) ? SHORT_LOOP_PIECE
                   : p.a.type == LCL_FLOAT32                       ? FLOAT_PIECE
                                                                   : LONGEST;
    for (;;) {
        size_t m = p.a.shape.length[0], k = p.a.shape.length[1], n = p.b.shape.length[1];
        size_t longest = k > piece ? k : LCL_MAX(k, LCL_MAX(m, n)), bytes = temporary_bytes(L, &p);
        if (k <= piece && (longest <= TILE || (longest <= LONGEST && bytes <= most_bytes))) {
            submit(L, &p, bytes);
            return;
        }
        struct product front = p;
        size_t half = longest > 2 * TILE ? lcl_round_up(longest / 2, TILE) : longest / 2;
        if (longest == k) {
            cut(&front.a, &p.a, 1, half), cut(&front.b, &p.b, 0, half);
            p.adds = true;
        } else if (longest == m) {
            cut(&front.a, &p.a, 0, half), cut(&front.result, &p.result, 0, half);
        } else {
            cut(&front.b, &p.b, 1, half), cut(&front.result, &p.result, 1, half);
        }
        multiply(L, front);
    }
}

void lcl_clblast_multiply(lua_State *L, struct lcl_queue *queue, const struct lcl_view *a,
                          const struct lcl_view *b, const struct lcl_view *result) {
    multiply(L, (struct product){library_for(L, queue->context), queue, *a, *b, *result, false});
}
