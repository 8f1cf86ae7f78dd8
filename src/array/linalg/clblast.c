/* Products on any device, by CLBlast. */
#include "array/linalg/product.h"

#include "memory/transfer.h"

#include <pthread.h>

/* From CLBlast's C interface, declared here so that building needs no part of it. */
#define OPERAND cl_mem, size_t, size_t /* with its offset and its pitch */
#define GEMM(real)                                                                                 \
    int (*)(int, int, int, size_t, size_t, size_t, real, OPERAND, OPERAND, real, OPERAND,          \
            cl_command_queue *, cl_event *, cl_mem)
#define BATCH(real)                                                                                \
    int (*)(int, int, int, size_t, size_t, size_t, real, OPERAND, size_t, OPERAND, size_t, real,   \
            OPERAND, size_t, size_t, cl_command_queue *, cl_event *)
typedef int temporary_size(int, int, int, size_t, size_t, size_t, size_t, size_t, size_t, size_t,
                           size_t, size_t, cl_command_queue *, size_t *);
typedef int override(cl_device_id, const char *, int, size_t, const char *const *, const size_t *);

enum routine { SGEMM, DGEMM, SBATCH, DBATCH, SGEMM_SIZE, DGEMM_SIZE, CLEAR_CACHE, OVERRIDE };
struct lcl_library lcl_clblast = {
    "CLBlast", "libclblast.so.1", "libclblast-dev",
    .names = {"CLBlastSgemmWithTempBuffer", "CLBlastDgemmWithTempBuffer",
              "CLBlastSgemmStridedBatched", "CLBlastDgemmStridedBatched",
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

#define FORMS(p)                                                                                   \
    LCL_BLAS_ROW_MAJOR, lcl_blas_form(&(p)->a), lcl_blas_form(&(p)->b),                            \
        (p)->a.shape.length[LCL_ROW], (p)->b.shape.length[LCL_COLUMN],                             \
        (p)->b.shape.length[LCL_ROW]
#define PLACE(stack) (size_t)(stack).layout.offset, lcl_blas_pitch(&(stack))
#define FIRST(stack) (stack).block->storage.handle, PLACE(stack)
#define EACH(stack) FIRST(stack), (size_t)(stack).layout.stride[LCL_MATRIX]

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
    size_t count = p->a.shape.length[LCL_MATRIX];
    enum routine which = (count > 1 ? SBATCH : SGEMM) + (p->a.type == LCL_FLOAT64);
    void *routine = lcl_clblast.routines[which];
#define CALL(real)                                                                                 \
    (count > 1                                                                                     \
         ? ((BATCH(real))routine)(FORMS(p), 1, EACH(p->a), EACH(p->b), adds, EACH(p->result),      \
                                  count, &command->queue, command->event_out)                      \
         : ((GEMM(real))routine)(FORMS(p), 1, FIRST(p->a), FIRST(p->b), adds, FIRST(p->result),    \
                                 &command->queue, command->event_out, temporary))
    int code = p->a.type == LCL_FLOAT64 ? CALL(double) : CALL(float);
    return verdict(L, which, code);
}

/* CLBlast pads its operands into a temporary, and ends the process if it cannot allocate that. A
 * result at an offset is always padded, so 0 here means that the direct kernel will run. */
static size_t temporary_bytes(lua_State *L, const struct lcl_product *p) {
    enum routine which = SGEMM_SIZE + (p->a.type == LCL_FLOAT64);
    size_t bytes = 0;
    int code = ((temporary_size *)lcl_clblast.routines[which])(FORMS(p), PLACE(p->a), PLACE(p->b),
                                                               1, lcl_blas_pitch(&p->result),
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
 * sum of ten million, so a long inner axis is summed in pieces. Its batched call takes no
 * temporary of ours, so it gets only products that need none. */
static void multiply(lua_State *L, struct lcl_product p, bool adds) {
    enum {
        TILE = 256,
        FLOAT_PIECE = 8192,
        DIRECT_PIECE = 512,
        SHORT_LOOP_PIECE = 256,
        LONGEST = 1 << 30,
        LARGEST_BATCH = 65535 /* NVIDIA's most groups along a third axis */
    };
    size_t most_bytes = LCL_MIN(p.queue->context->max_allocation / 4, 512 * LCL_MIB);
    size_t piece = lcl_has_quirk(p.queue->device, LCL_SHORT_LOOPS) ? SHORT_LOOP_PIECE
                   : p.a.type == LCL_FLOAT32                       ? FLOAT_PIECE
                                                                   : LONGEST;
    for (;;) {
        size_t count = p.a.shape.length[LCL_MATRIX], m = p.a.shape.length[LCL_ROW],
               k = p.a.shape.length[LCL_COLUMN], n = p.b.shape.length[LCL_COLUMN];
        size_t bytes = temporary_bytes(L, &p);
        bool wastes = bytes && wastes_tiles(p.queue->device, m, n);
        bool too_long = k > (wastes ? LCL_MIN(piece, DIRECT_PIECE) : piece);
        size_t longest = too_long ? k : LCL_MAX(k, LCL_MAX(m, n));
        bool fits = !too_long &&
                    (longest <= TILE || (longest <= LONGEST && bytes <= most_bytes && !wastes));
        if (fits && count <= (bytes ? 1 : LARGEST_BATCH)) {
            submit(L, &p, adds, bytes);
            return;
        }
        struct lcl_product front = p;
        size_t half = longest > 2 * TILE ? lcl_round_up(longest / 2, TILE) : longest / 2;
        if (fits) {
            cut(&front.a, &p.a, LCL_MATRIX, count / 2), cut(&front.b, &p.b, LCL_MATRIX, count / 2);
            cut(&front.result, &p.result, LCL_MATRIX, count / 2);
        } else if (longest == k) {
            cut(&front.a, &p.a, LCL_COLUMN, half), cut(&front.b, &p.b, LCL_ROW, half);
        } else if (longest == m) {
            cut(&front.a, &p.a, LCL_ROW, half), cut(&front.result, &p.result, LCL_ROW, half);
        } else {
            cut(&front.b, &p.b, LCL_COLUMN, half), cut(&front.result, &p.result, LCL_COLUMN, half);
        }
        multiply(L, front, adds);
        adds |= !fits && longest == k;
    }
}

void lcl_clblast_multiply(lua_State *L, const struct lcl_product *product) {
    static const struct lcl_class user_class = {sizeof(struct lcl_object), forget_context, NULL};
    lcl_context_attachment(L, product->queue->context, &user_class);
    tune(product->queue->device);
    multiply(L, *product, false);
}
