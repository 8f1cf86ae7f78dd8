/* Products on any device, by CLBlast. */
#include "array/kernels/matmul_library.h"

#include "memory/transfer.h"

#include <pthread.h>

/* From CLBlast's C interface, declared here so that building needs no part of it. */
#define OPERAND cl_mem, size_t, size_t /* with its offset and its step */
#define GEMM(real)                                                                                 \
    int (*)(int, int, int, size_t, size_t, size_t, real, OPERAND, OPERAND, real, OPERAND,          \
            cl_command_queue *, cl_event *, cl_mem)
typedef int temporary_size(int, int, int, size_t, size_t, size_t, size_t, size_t, size_t, size_t,
                           size_t, size_t, cl_command_queue *, size_t *);
typedef int override(cl_device_id, const char *, int, size_t, const char *const *, const size_t *);

enum routine { SGEMM, DGEMM, SGEMM_SIZE, DGEMM_SIZE, CLEAR_CACHE, OVERRIDE };
struct lcl_library lcl_clblast = {
    "CLBlast", "libclblast.so.1", "libclblast-dev",
    .names = {"CLBlastSgemmWithTempBuffer", "CLBlastDgemmWithTempBuffer",
              "CLBlastSGemmTempBufferSize", "CLBlastDGemmTempBufferSize", "CLBlastClearCache",
              "CLBlastOverrideParameters"}};

/* CLBlast's cached programs would keep a context alive, and it can only drop them all. */
static void forget_context(void *self) {
    (void)self;
    ((int (*)(void))lcl_clblast.routines[CLEAR_CACHE])();
}

enum { LARGE_TILE = 64 };

/* From a search on an H100. Tiles of 128 gain 2% on large products, and lose more on small ones. If
 * CLBlast refuses these, it keeps its own. */
static void enlarge_tiles(cl_device_id device, int bits) {
    static const char *const names[] = {"GEMMK", "KREG",  "KWG",   "KWI", "MDIMA", "MDIMC",
                                        "MWG",   "NDIMB", "NDIMC", "NWG", "SA",    "SB",
                                        "STRM",  "STRN",  "VWM",   "VWN"};
    size_t lanes = 128 / (size_t)bits;
    size_t least_side = 768; /* of a cube that is worth padding to tiles */
    const size_t values[] = {0, 1,          16, 16, 16, 8, LARGE_TILE, 16,
                             8, LARGE_TILE, 1,  1,  1,  1, lanes,      lanes};
    override *set = (override *)lcl_clblast.routines[OVERRIDE];
    if (set(device, "Xgemm", bits, LCL_COUNT(names), names, values) == 0)
        set(device, "GemmRoutine", bits, 1, (const char *[]){"XGEMM_MIN_INDIRECT_SIZE"},
            &least_side);
}

/* The parameters belong to the process, and must not be set while another thread uses them. */
static void tune(const struct lcl_device *device) {
    enum { MOST_DEVICES = 64 };
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static cl_device_id tuned[MOST_DEVICES];
    if (!lcl_has_quirk(device, LCL_WANTS_LARGE_TILES)) return;
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < MOST_DEVICES && tuned[i] && tuned[i] != device->handle) i++;
    if (i < MOST_DEVICES && !tuned[i]) {
        tuned[i] = device->handle;
        enlarge_tiles(device->handle, 32);
        enlarge_tiles(device->handle, 64);
    }
    pthread_mutex_unlock(&lock);
}

#define PLACE(matrix) (size_t)(matrix)->layout.offset, lcl_blas_pitch(matrix)
#define PASS(matrix) (matrix)->block->storage.handle, PLACE(matrix)

/* Raises for CLBlast's own codes, which lie below OpenCL's. */
static struct lcl_status verdict(lua_State *L, enum routine which, int code) {
    static const struct lcl_name reasons[] = {
        {"CLBlast's kernels need more local memory than the device has", 2046},
        {"the device lacks double precision", 2044},
        {"CLBlast has no parameters for this device", 2041},
        {"CLBlast refused the size of its temporary", 2050},
        {NULL, 0},
    };
    struct lcl_status status = lcl_status(lcl_clblast.names[which], code);
    if (code > -1000) return status;
    const char *reason = lcl_name_of(reasons, (cl_ulong)-code);
    lcl_fail(L, status, reason ? reason : "the code is one of clblast_c.h", NULL);
}

static struct lcl_status call(lua_State *L, const struct lcl_product *p, bool adds,
                              struct lcl_command *command, cl_mem temporary) {
    const struct lcl_view *a = &p->a, *b = &p->b;
    size_t m = a->shape.length[0], k = a->shape.length[1], n = b->shape.length[1];
    enum routine which = SGEMM + (a->type == LCL_FLOAT64);
    void *routine = lcl_clblast.routines[which];
#define ARGUMENTS                                                                                  \
    LCL_BLAS_ROW_MAJOR, lcl_blas_form(a), lcl_blas_form(b), m, n, k, 1, PASS(a), PASS(b), adds,    \
        PASS(&p->result), &command->queue, command->event_out, temporary
    int code =
        which == SGEMM ? ((GEMM(float))routine)(ARGUMENTS) : ((GEMM(double))routine)(ARGUMENTS);
#undef ARGUMENTS
    return verdict(L, which, code);
}

/* CLBlast pads its operands into a temporary, and ends the process if it cannot allocate that. */
static size_t temporary_bytes(lua_State *L, const struct lcl_product *p) {
    const struct lcl_view *a = &p->a, *b = &p->b;
    enum routine which = SGEMM_SIZE + (a->type == LCL_FLOAT64);
    size_t bytes = 0;
    int code = ((temporary_size *)lcl_clblast.routines[which])(
        LCL_BLAS_ROW_MAJOR, lcl_blas_form(a), lcl_blas_form(b), a->shape.length[0],
        b->shape.length[1], a->shape.length[1], PLACE(a), PLACE(b), PLACE(&p->result),
        &p->queue->driver->queue, &bytes);
    lcl_ensure(L, verdict(L, which, code));
    return bytes;
}

/* CLBlast's event knows nothing of the commands that wrote the operands, so it would not tell if
 * one of them failed. This marker's does. */
static void vouch(lua_State *L, const struct lcl_product *p) {
    /* In a hurry nothing is polled, so the product is in the wait list. An empty one means all. */
    struct lcl_route route = {.queue = p->queue, .hurried = true, .unrecorded = true};
    struct lcl_command command;
    lcl_command_begin(&command, &route, "marker");
    lcl_use_product(L, &command, p, LCL_READ_WRITE);
    LCL_SUBMIT_BARE(L, &command, clEnqueueMarkerWithWaitList);
}

static void submit(lua_State *L, const struct lcl_product *p, bool adds, size_t bytes) {
    /* Dropping its pin lets the next part of the product have the same temporary. */
    struct lcl_list *pins = &lcl_state(L)->pins;
    size_t mark = pins->count;
    struct lcl_block *temporary = lcl_pooled_block(L, p->queue, bytes);
    struct lcl_route route = {.queue = p->queue};
    struct lcl_command command;
    lcl_command_begin(&command, &route, "matmul");
    command.is_kernel = true;
    lcl_use_product(L, &command, p,
                    adds || !lcl_is_packed(&p->result) ? LCL_READ_WRITE : LCL_WRITE);
    lcl_use(L, &command, temporary, 0, bytes, LCL_WRITE);
    do {
        lcl_command_prepare(L, &command);
        /* CLBlast takes no wait list, so a barrier waits in its place. */
        if (command.wait_count > 0)
            LCL_CALL(L, clEnqueueBarrierWithWaitList, command.queue, command.wait_count,
                     command.wait_list, NULL);
    } while (lcl_command_retry(L, &command, call(L, p, adds, &command, temporary->storage.handle)));
    if (command.wait_count > 0) vouch(L, p);
    lcl_list_truncate(pins, mark);
}

static void cut(struct lcl_view *front, struct lcl_view *back, unsigned axis, size_t at) {
    front->shape.length[axis] = at;
    back->shape.length[axis] -= at;
    back->layout.offset += (ptrdiff_t)at * back->layout.stride[axis];
}

/* CLBlast picks its tiled kernel by the volume alone. Where those tiles would leave units idle or
 * be half empty, its direct kernel is twice as fast, and is had by making pieces that need no
 * temporary. */
static bool wastes_tiles(const struct lcl_device *device, size_t m, size_t n) {
    return lcl_has_quirk(device, LCL_WANTS_LARGE_TILES) &&
           (2 * LCL_MIN(m, n) <= LARGE_TILE ||
            lcl_divide_up(m, LARGE_TILE) * lcl_divide_up(n, LARGE_TILE) < device->compute_units);
}

/* Halves the longest of the three axes until the temporary is of a size that is easy to have, and
 * that CLBlast can index with int. CLBlast also adds terms one by one, which in float loses 2% of a
 * sum of ten million, so a long inner axis is summed in pieces. */
static void multiply(lua_State *L, struct lcl_product p, bool adds) {
    enum {
        TILE = 256,
        FLOAT_PIECE = 8192,
        DIRECT_PIECE = 512,
        SHORT_LOOP_PIECE = 256,
        LONGEST = 1 << 30
    };
    size_t most_bytes = LCL_MIN(p.queue->context->max_allocation / 4, 512 * LCL_MIB);
    size_t piece = lcl_has_quirk(p.queue->device, LCL_SHORT_LOOPS) ? SHORT_LOOP_PIECE
                   : p.a.type == LCL_FLOAT32                       ? FLOAT_PIECE
                                                                   : LONGEST;
    for (;;) {
        size_t m = p.a.shape.length[0], k = p.a.shape.length[1], n = p.b.shape.length[1];
        size_t bytes = temporary_bytes(L, &p);
        bool wastes = bytes && wastes_tiles(p.queue->device, m, n);
        bool too_long = k > (wastes ? LCL_MIN(piece, DIRECT_PIECE) : piece);
        size_t longest = too_long ? k : LCL_MAX(k, LCL_MAX(m, n));
        if (!too_long &&
            (longest <= TILE || (longest <= LONGEST && bytes <= most_bytes && !wastes))) {
            submit(L, &p, adds, bytes);
            return;
        }
        struct lcl_product front = p;
        size_t half = longest > 2 * TILE ? lcl_round_up(longest / 2, TILE) : longest / 2;
        if (longest == k) {
            cut(&front.a, &p.a, 1, half), cut(&front.b, &p.b, 0, half);
        } else if (longest == m) {
            cut(&front.a, &p.a, 0, half), cut(&front.result, &p.result, 0, half);
        } else {
            cut(&front.b, &p.b, 1, half), cut(&front.result, &p.result, 1, half);
        }
        multiply(L, front, adds);
        adds |= longest == k;
    }
}

void lcl_clblast_multiply(lua_State *L, const struct lcl_product *product) {
    static const struct lcl_class user_class = {sizeof(struct lcl_object), forget_context, NULL};
    lcl_context_attachment(L, product->queue->context, &user_class);
    tune(product->queue->device);
    multiply(L, *product, false);
}
