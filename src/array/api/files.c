/* array.load and save. Data passes between the file and the device a piece at a time. */

#include "array/api/array.h"
#include "base/arguments.h"
#include "files/file.h"
#include "files/npy.h"
#include "runtime/scope.h"

#include <string.h>
#include <sys/stat.h>

#define PIECE (4 * LCL_MIB)

_Noreturn static void truncated(lua_State *L, const struct lcl_file *file, size_t needed,
                                size_t present) {
    lcl_file_fail(
        L, file,
        lcl_format(L,
                   "the file is truncated: its header calls for %zu bytes of data, and it has %zu",
                   needed, present));
}

/* A pipe's size is not known, so there a shortage shows only when the data runs out. */
static void check_size(lua_State *L, const struct lcl_file *file, size_t needed,
                       const struct lcl_context *context) {
    struct stat status;
    if (fstat(fileno(file->stream), &status) == 0 && S_ISREG(status.st_mode)) {
        size_t present = (size_t)(status.st_size - ftello(file->stream));
        if (present < needed) truncated(L, file, needed, present);
    }
    if (needed > context->max_allocation)
        lcl_file_fail(
            L, file,
            lcl_format(L, "its data takes %zu bytes, and device '%s' allocates at most %zu at once",
                       needed, lcl_first_device(context)->name, context->max_allocation));
}

static void make_native(const struct lcl_npy_header *header, void *data, size_t size) {
    uint8_t *bytes = data;
    uint16_t *shorts = data;
    uint32_t *ints = data;
    uint64_t *longs = data;
    unsigned swapped = header->swapped ? header->item_size >> (header->kind == 'c') : 0;
    if (header->kind == 'b')
        for (size_t i = 0; i < size; i++) bytes[i] = bytes[i] != 0;
    for (size_t i = 0; swapped == 2 && i < size / 2; i++) shorts[i] = __builtin_bswap16(shorts[i]);
    for (size_t i = 0; swapped == 4 && i < size / 4; i++) ints[i] = __builtin_bswap32(ints[i]);
    for (size_t i = 0; swapped == 8 && i < size / 8; i++) longs[i] = __builtin_bswap64(longs[i]);
}

/* The two halves of the staging block take turns, so that reading and uploading overlap. */
static void read_data(lua_State *L, const struct lcl_file *file,
                      const struct lcl_npy_header *header, struct lcl_queue *queue,
                      struct lcl_block *block) {
    size_t total = header->byte_size;
    struct lcl_block *staging = lcl_host_block(L, queue->context, LCL_MIN(total, 2 * PIECE));
    for (size_t done = 0; done < total; done += PIECE) {
        size_t size = LCL_MIN(total - done, PIECE), half = done % (2 * PIECE);
        char *bytes = lcl_host_bytes(L, staging, half, size, LCL_WRITE);
        size_t got = fread(bytes, 1, size, file->stream);
        lcl_file_ensure(L, file, !ferror(file->stream));
        if (got < size) truncated(L, file, total, done + got);
        make_native(header, bytes, size);
        lcl_copy(L, &(struct lcl_route){.queue = queue, .wants_event = true}, block, done, staging,
                 half, size);
    }
    lcl_block_abandon(staging);
}

static int load(lua_State *L) {
    const char *path = lcl_check_text(L, 1, "path");
    struct lcl_context *context = lcl_maker_context(L, 2);
    struct lcl_file *file = lcl_file_open(L, path);
    struct lcl_npy_header header;
    char problem[LCL_NPY_MESSAGE_SIZE];
    if (!lcl_npy_read_header(file->stream, &header, problem)) lcl_file_fail(L, file, problem);
    check_size(L, file, header.byte_size, context);
    enum lcl_dtype type = lcl_find_dtype(header.kind, header.item_size);
    struct lcl_shape shape = {.rank = header.rank};
    memcpy(shape.length, header.length, shape.rank * sizeof *shape.length);
    lcl_require_dtype(L, type, context);
    lcl_check_shape_size(L, &shape);

    struct lcl_queue *queue = lcl_queue_for(L, context);
    struct lcl_view view = lcl_new_view(L, queue, type, &shape);
    read_data(L, file, &header, queue, view.block);
    /* Fortran order stays as it lies, like a transposed view. */
    for (unsigned i = 0; header.fortran_order && i < view.shape.rank; i++)
        view.layout.stride[i] = (ptrdiff_t)lcl_size_between(&view.shape, 0, i);
    return lcl_push_result(L, &view);
}

/* Halves the view until its parts are small, so that a strided one is never packed whole. */
static void write_data(lua_State *L, const struct lcl_file *file, struct lcl_queue *queue,
                       struct lcl_view view) {
    while (lcl_view_bytes(&view) > PIECE) {
        unsigned axis = 0;
        while (view.shape.length[axis] == 1) axis++;
        struct lcl_view front = view;
        front.shape.length[axis] /= 2;
        write_data(L, file, queue, front);
        view.shape.length[axis] -= front.shape.length[axis];
        view.layout.offset += (ptrdiff_t)front.shape.length[axis] * view.layout.stride[axis];
    }
    struct lcl_list *pins = &lcl_state(L)->pins;
    size_t mark = pins->count, size = lcl_view_bytes(&view);
    view = lcl_packed(L, queue, &view);
    const void *bytes = lcl_download(L, &(struct lcl_route){.queue = queue}, view.block,
                                     lcl_view_start(&view), size);
    lcl_file_ensure(L, file, fwrite(bytes, 1, size, file->stream) == size);
    lcl_list_truncate(pins, mark);
}

static int save(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct lcl_file *file = lcl_file_create(L, lcl_check_text(L, 2, "path"));
    struct lcl_queue *queue = lcl_array_queue(L, array);
    struct lcl_view view = lcl_array_read(L, array, queue);
    struct lcl_npy_header header = {lcl_dtypes[view.type].kind, (unsigned)lcl_dtype_size(view.type),
                                    .rank = view.shape.rank};
    memcpy(header.length, view.shape.length, sizeof header.length);
    lcl_file_ensure(L, file, lcl_npy_write_header(file->stream, &header));
    if (lcl_view_bytes(&view)) write_data(L, file, queue, view);
    lcl_file_commit(L, file);
    return 0;
}

const struct lcl_function lcl_file_makers[] = {{"load", load, 2}, {0}};
const struct lcl_function lcl_file_methods[] = {{"save", save, 2}, {0}};
