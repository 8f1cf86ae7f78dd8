#include "memory/storage.h"

#include "base/scratch.h"
#include "runtime/command.h"
#include "runtime/release.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* From this size, memory that we allocate is asked for in huge pages, which makes first touching
 * it several times as fast. */
#define HUGE_PAGE (2 * LCL_MIB)
#define LARGE (2 * HUGE_PAGE)
enum { ALIGNMENT = 128 }; /* that of the widest type */

/* Zeroed, and given back to the system at once when freed. */
struct pages {
    char *start;
    size_t size;
};

static char *map_pages(size_t capacity) {
    size_t size = capacity + 2 * HUGE_PAGE;
    char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return NULL;
    char *pointer = start + HUGE_PAGE - (uintptr_t)start % HUGE_PAGE;
    madvise(pointer, capacity, MADV_HUGEPAGE);
    ((struct pages *)(void *)pointer)[-1] = (struct pages){start, size};
    return pointer;
}

static void CL_CALLBACK unmap_pages(cl_mem unused, void *pointer) {
    (void)unused;
    struct pages pages = ((struct pages *)pointer)[-1];
    munmap(pages.start, pages.size);
}

static struct lcl_status no_host_memory(void) {
    return (struct lcl_status){CL_OUT_OF_HOST_MEMORY, NULL};
}

static struct lcl_status obtain_heap(struct lcl_storage *storage) {
    storage->zeroed = storage->capacity >= LARGE;
    storage->pointer = storage->zeroed
                           ? map_pages(storage->capacity)
                           : aligned_alloc(ALIGNMENT, lcl_round_up(storage->capacity, ALIGNMENT));
    return storage->pointer ? (struct lcl_status){0} : no_host_memory();
}

/* Kernels may read and write every buffer: a parameter does not tell which it will do, and the
 * wrong access would make that undefined. */
static struct lcl_status create_buffer(struct lcl_storage *storage,
                                       const struct lcl_context *context, cl_mem_flags flags,
                                       void *pointer) {
    cl_int code;
    return LCL_TRY_CREATE(storage->handle, code, clCreateBuffer, context->handle,
                          flags | CL_MEM_READ_WRITE, storage->capacity, pointer);
}

static bool runs_on_host(const struct lcl_context *context) {
    for (size_t i = 0; i < context->devices.count; i++) {
        const struct lcl_device *device = context->devices.items[i];
        if (!lcl_is_cpu(device) || !device->shares_host_memory) return false;
    }
    return true;
}

static struct lcl_status obtain_buffer(struct lcl_storage *storage,
                                       const struct lcl_context *context) {
    if (storage->capacity < LARGE || !runs_on_host(context))
        return create_buffer(storage, context, 0, NULL);
    char *pointer = map_pages(storage->capacity);
    if (!pointer) return no_host_memory();
    struct lcl_status status = create_buffer(storage, context, CL_MEM_USE_HOST_PTR, pointer);
    if (status.code == CL_SUCCESS)
        status = LCL_TRY(clSetMemObjectDestructorCallback, storage->handle, unmap_pages, pointer);
    storage->zeroed = status.code == CL_SUCCESS;
    if (storage->zeroed) return status;
    lcl_storage_free(context->object.state, storage, context);
    unmap_pages(NULL, pointer);
    return status;
}

static struct lcl_status obtain_pinned(struct lcl_storage *storage,
                                       const struct lcl_context *context) {
    struct lcl_status status = create_buffer(storage, context, CL_MEM_ALLOC_HOST_PTR, NULL);
    if (status.code != CL_SUCCESS) return status;
    cl_int code;
    return LCL_TRY_CREATE(storage->pointer, code, clEnqueueMapBuffer, storage->mapper->queue,
                          storage->handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                          storage->capacity, 0, NULL, NULL);
}

static struct lcl_status obtain_svm(struct lcl_storage *storage,
                                    const struct lcl_context *context) {
    storage->pointer = clSVMAlloc(context->handle, CL_MEM_READ_WRITE, storage->capacity, 0);
    struct lcl_status status =
        lcl_status("clSVMAlloc", storage->pointer ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE);
    if (status.code != CL_SUCCESS) return status;
    return create_buffer(storage, context, CL_MEM_USE_HOST_PTR, storage->pointer);
}

struct mapper {
    struct lcl_object object;
    struct lcl_exit_task *queue;
};

static void destroy_mapper(void *self) {
    lcl_unref(((struct mapper *)self)->queue);
}

/* A queue of its own, so that allocating never waits behind the user's work. */
static struct lcl_exit_task *mapper_of(lua_State *L, struct lcl_context *context) {
    static const struct lcl_class mapper_class = {sizeof(struct mapper), destroy_mapper, NULL};
    struct mapper *mapper = lcl_context_attachment(L, context, &mapper_class);
    if (!mapper->queue)
        mapper->queue = lcl_ref(lcl_driver_queue(L, context->handle, lcl_first_device(context), 0));
    return mapper->queue;
}

static struct lcl_status try_to_obtain(lua_State *L, struct lcl_storage *storage,
                                       struct lcl_context *context) {
    switch (storage->supply) {
    case LCL_DRIVER: return obtain_buffer(storage, context);
    case LCL_SVM: return obtain_svm(storage, context);
    case LCL_PINNED:
        storage->mapper = lcl_ref(mapper_of(L, context));
        return obtain_pinned(storage, context);
    default: return obtain_heap(storage);
    }
}

void lcl_storage_obtain(lua_State *L, struct lcl_storage *storage, struct lcl_context *context) {
    /* The system would promise more than this, and kill the process on being taken at its word. */
    if (storage->supply == LCL_HEAP && storage->capacity >= LARGE &&
        storage->capacity / (size_t)sysconf(_SC_PAGESIZE) > (size_t)sysconf(_SC_PHYS_PAGES))
        lcl_error(L, "%zu bytes is more memory than this machine has", storage->capacity);
    struct lcl_status status = try_to_obtain(L, storage, context);
    if (lcl_out_of_memory(status)) {
        lcl_storage_free(lcl_state(L), storage, context);
        lcl_reclaim(L);
        if (storage->supply == LCL_PINNED) storage->supply = LCL_HEAP;
        status = try_to_obtain(L, storage, context);
    }
    if (status.code == CL_SUCCESS) return;
    if (!status.call) lcl_error(L, "not enough host memory for %zu bytes", storage->capacity);
    lcl_fail(L, status, lcl_format(L, "cannot allocate %zu bytes", storage->capacity), NULL);
}

void lcl_storage_free(struct lcl_state *state, struct lcl_storage *storage,
                      const struct lcl_context *context) {
    if (storage->pointer && storage->supply == LCL_PINNED) {
        LCL_TRY(clEnqueueUnmapMemObject, storage->mapper->queue, storage->handle, storage->pointer,
                0, NULL, NULL);
        LCL_TRY(clFlush, storage->mapper->queue);
    }
    LCL_RELEASE_BYTES(state, clReleaseMemObject, storage->handle, storage->capacity);
    if (storage->supply == LCL_SVM)
        lcl_release(state,
                    (struct lcl_release){"clSVMFree", NULL, storage->pointer, context->handle, 0});
    if (storage->pointer && storage->supply == LCL_HEAP) {
        if (storage->capacity >= LARGE)
            unmap_pages(NULL, storage->pointer);
        else
            free(storage->pointer);
    }
    lcl_unref(storage->mapper);
    lcl_usage_clear(&storage->usage);
    *storage = (struct lcl_storage){storage->supply, .capacity = storage->capacity};
}
