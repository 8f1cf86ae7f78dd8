#include "memory/block.h"

#include "base/call.h"
#include "base/collector.h"
#include "base/scratch.h"
#include "runtime/release.h"

#include <string.h>

static void destroy(void *self) {
    struct lcl_block *block = self;
    struct lcl_storage *storage = &block->storage;
    for (size_t i = 0; i < LCL_KEPT_SUB_BUFFERS; i++) lcl_unref(block->sub_buffers[i]);
    lcl_link_remove(&block->addressed);
    if (block->mirror.slots) lcl_mirror_clear(block->object.state, &block->mirror, block->size);
    if (block->counted) block->object.state->live_bytes -= block->size;
    if (block->pool && !block->shared) {
        lcl_pool_put(block->pool, storage);
    } else {
        /* The driver keeps a buffer until its commands are done. */
        struct lcl_fence *last = lcl_usage_prune(&storage->usage);
        if (last) lcl_fence_charge(last, block->size);
        lcl_storage_free(block->object.state, storage, block->context);
    }
    lcl_unref(block->loan);
    lcl_unref(block->context);
}

static struct lcl_block *new_block(lua_State *L, struct lcl_context *context, size_t size,
                                   enum lcl_supply supply) {
    static const struct lcl_class block_class = {sizeof(struct lcl_block), destroy, NULL};
    if (supply >= LCL_DRIVER && size > context->max_allocation)
        lcl_error(L, "%zu bytes is too large: device '%s' allocates at most %zu bytes at once",
                  size, lcl_first_device(context)->name, context->max_allocation);
    struct lcl_block *block = lcl_new(L, &block_class, 0);
    block->context = lcl_ref(context);
    block->size = size;
    block->id = ++block->object.state->serial;
    block->storage.supply = supply;
    /* Drivers refuse a size of zero, and a kernel may read one element of an empty buffer. */
    block->storage.capacity = size ? size : sizeof(cl_long16);
    lcl_link_init(&block->maps);
    lcl_link_init(&block->watchers);
    return block;
}

static struct lcl_block *counted(struct lcl_block *block) {
    struct lcl_state *state = block->object.state;
    state->live_bytes += block->size;
    state->peak_bytes = LCL_MAX(state->peak_bytes, state->live_bytes);
    block->counted = true;
    return block;
}

struct lcl_block *lcl_device_block(lua_State *L, struct lcl_context *context, size_t size,
                                   enum lcl_supply supply) {
    struct lcl_block *block = new_block(L, context, size, supply);
    lcl_pool_make_room(lcl_state(L), size);
    lcl_storage_obtain(L, &block->storage, context);
    return counted(block);
}

static void obtain_with(lua_State *L, struct lcl_block *block, const void **contents) {
    struct lcl_storage *storage = &block->storage;
    void *padded = memcpy(lcl_scratch(L, storage->capacity, 1), *contents, block->size);
    LCL_OBTAIN(L, storage, clCreateBuffer, block->context->handle,
               CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, storage->capacity, padded);
    block->written = ++block->object.state->serial;
    *contents = NULL;
}

static struct lcl_block *from_pool(lua_State *L, struct lcl_context *context, size_t size,
                                   enum lcl_supply supply, const struct lcl_queue *queue,
                                   const void **contents) {
    struct lcl_block *block = new_block(L, context, size, supply);
    struct lcl_storage *storage = &block->storage;
    struct lcl_pool *pool = lcl_pool_of(L, context);
    storage->capacity = LCL_MAX(LCL_MIN(lcl_pool_capacity(size), context->max_allocation), size);
    struct lcl_state *state = block->object.state;
    if (!lcl_pool_take(pool, storage, queue)) {
        lcl_poll_queues(state); /* finished commands give back what they held */
        if (!lcl_pool_take(pool, storage, queue)) {
            lcl_pool_make_room(state, size);
            if (contents && *contents)
                obtain_with(L, block, contents);
            else
                lcl_storage_obtain(L, storage, context);
        }
    }
    lcl_count_temporary(state, size, queue && !queue->device->shares_host_memory);
    block->pool = pool;
    return counted(block);
}

struct lcl_block *lcl_pooled_block(lua_State *L, struct lcl_queue *queue, size_t size) {
    return from_pool(L, queue->context, size, LCL_DRIVER, queue, NULL);
}

/* On a CPU, a command costs a small array more time and memory than all the rest of it. */
struct lcl_block *lcl_pooled_block_with(lua_State *L, struct lcl_queue *queue, size_t size,
                                        const void **contents) {
    bool gains =
        size < 16 * LCL_KIB && queue->device->shares_host_memory && !queue->object.state->recorder;
    return from_pool(L, queue->context, size, LCL_DRIVER, queue, gains ? contents : NULL);
}

struct lcl_block *lcl_host_block(lua_State *L, struct lcl_context *context, size_t size) {
    bool pins = context && !lcl_first_device(context)->shares_host_memory;
    if (context && (pins || size >= LCL_PINNED_FROM) && size <= context->max_allocation)
        return from_pool(L, context, size, pins ? LCL_PINNED : LCL_HEAP, NULL, NULL);
    struct lcl_block *block = new_block(L, NULL, size, LCL_HEAP);
    lcl_pool_make_room(lcl_state(L), size);
    lcl_storage_obtain(L, &block->storage, NULL);
    return counted(block);
}

struct lcl_block *lcl_borrowed_block(lua_State *L, void *pointer, size_t size) {
    struct lcl_block *block = new_block(L, NULL, size, LCL_BORROWED);
    block->storage.pointer = pointer;
    return block;
}

struct lcl_block *lcl_unfilled_block(lua_State *L, struct lcl_context *context, size_t size) {
    struct lcl_block *block = new_block(L, context, size, LCL_DRIVER);
    lcl_pool_make_room(lcl_state(L), size);
    return counted(block);
}

struct lcl_status lcl_query_block(lua_State *L, void *self, cl_uint query, size_t size, void *value,
                                  size_t *actual_size) {
    (void)L;
    cl_mem handle = ((const struct lcl_block *)self)->storage.handle;
    if (query >= CL_IMAGE_FORMAT && query <= CL_IMAGE_NUM_SAMPLES)
        return LCL_TRY(clGetImageInfo, handle, query, size, value, actual_size);
    if (query == CL_PIPE_PACKET_SIZE || query == CL_PIPE_MAX_PACKETS)
        return LCL_TRY(clGetPipeInfo, handle, query, size, value, actual_size);
    return LCL_TRY(clGetMemObjectInfo, handle, query, size, value, actual_size);
}

struct lcl_block *lcl_adopted_block(lua_State *L, cl_mem handle, cl_mem_object_type first,
                                    cl_mem_object_type last) {
    struct lcl_block probe = {.storage.handle = handle};
    cl_ulong type = lcl_ask_integer(L, lcl_query_block, &probe, CL_MEM_TYPE);
    if (type < first || type > last) lcl_error(L, "handle: the memory object is of another kind");
    cl_context owner;
    LCL_CALL(L, clGetMemObjectInfo, handle, CL_MEM_CONTEXT, sizeof(cl_context), &owner, NULL);
    struct lcl_block *block = new_block(L, lcl_adopt(L, &lcl_context_class, owner), 0, LCL_DRIVER);
    block->size = block->storage.capacity =
        lcl_ask_integer(L, lcl_query_block, &probe, CL_MEM_SIZE);
    block->is_sub_buffer = lcl_ask_integer(L, lcl_query_block, &probe, CL_MEM_ASSOCIATED_MEMOBJECT);
    block->shared = true;
    block->access = lcl_ask_integer(L, lcl_query_block, &probe, CL_MEM_FLAGS) &
                    (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    if (!block->access) block->access = CL_MEM_READ_WRITE;
    LCL_RETAIN(L, block->storage.handle, clRetainMemObject, handle);
    return counted(block);
}

void lcl_block_expose_address(struct lcl_block *block) {
    if (!block->addressed.next) lcl_link_append(&block->context->addressed, &block->addressed);
}

static bool is_held_by_commands(const struct lcl_block *block) {
    return block->storage.supply != LCL_DRIVER || lcl_has_closed_gates(block->object.state);
}

void lcl_block_release(struct lcl_block *block) {
    if (block->hand_back && !block->refusal)
        lcl_run_quietly(block->object.state, block->hand_back, block);
}

void lcl_block_abandon(struct lcl_block *block) {
    block->owned = false;
    lcl_link_remove(&block->addressed);
    if (!is_held_by_commands(block)) return;
    const struct lcl_usage *usage = &block->storage.usage;
    if (usage->count) lcl_fence_charge(usage->accesses[usage->count - 1].fence, block->size);
}

void lcl_check_unmapped(lua_State *L, const struct lcl_block *block, size_t begin, size_t end) {
    if (block->refusal && begin < end) lcl_error(L, "%s", block->refusal);
    LCL_EACH(link, &block->maps) {
        const struct lcl_mapped_range *map = LCL_ITEM(link, struct lcl_mapped_range, link);
        if (map->begin < end && begin < map->end && begin < end)
            lcl_error(L, "bytes %zu to %zu of the buffer are mapped; release the map first",
                      map->begin + 1, map->end);
    }
}

void lcl_use(lua_State *L, struct lcl_command *command, struct lcl_block *block, size_t begin,
             size_t end, enum lcl_mode mode) {
    lcl_check_unmapped(L, block, begin, end);
    lcl_use_unchecked(L, command, block, begin, end, mode);
}

void lcl_use_unchecked(lua_State *L, struct lcl_command *command, struct lcl_block *block,
                       size_t begin, size_t end, enum lcl_mode mode) {
    if (mode & LCL_WRITE) {
        if (!(mode & LCL_PRESERVED))
            lcl_preserve(L, command->route->queue, block, begin, end, false);
        block->written = ++block->object.state->serial;
        mode &= ~(unsigned)LCL_PRESERVED;
    }
    /* A driver moves a buffer whole between devices, so there its ranges are not independent. */
    if (!lcl_on_host(block) && block->context->devices.count > 1 && begin < end &&
        end - begin < block->size) {
        begin = 0, end = block->size;
        mode |= LCL_READ;
    }
    lcl_command_touch(L, command,
                      (struct lcl_touch){&block->storage.usage, begin, end, mode,
                                         is_held_by_commands(block) ? block : NULL});
}

char *lcl_host_bytes(lua_State *L, struct lcl_block *block, size_t offset, size_t size,
                     enum lcl_mode mode) {
    if (block->storage.usage.count && size)
        lcl_usage_wait(
            L, &(struct lcl_touch){&block->storage.usage, offset, offset + size, mode, NULL});
    return block->storage.pointer + offset;
}

static void destroy_sub_buffer(void *self) {
    LCL_RELEASE(self, clReleaseMemObject, ((struct lcl_sub_buffer *)self)->handle);
}

static void drop_overlapping_sub_buffers(struct lcl_block *block, size_t offset, size_t size) {
    for (size_t i = 0; i < LCL_KEPT_SUB_BUFFERS; i++) {
        const struct lcl_sub_buffer *sub_buffer = block->sub_buffers[i];
        if (sub_buffer && sub_buffer->offset < offset + size &&
            offset < sub_buffer->offset + sub_buffer->size)
            LCL_SET(block->sub_buffers[i], NULL);
    }
}

struct lcl_sub_buffer *lcl_sub_buffer(lua_State *L, struct lcl_block *block, size_t offset,
                                      size_t size) {
    static const struct lcl_class sub_buffer_class = {sizeof(struct lcl_sub_buffer),
                                                      destroy_sub_buffer, NULL};
    if (block->is_sub_buffer || offset % block->context->base_alignment) return NULL;
    if (offset && (block->context->quirks & LCL_IGNORES_SUB_BUFFER_ORIGIN)) return NULL;
    for (size_t i = 0; i < LCL_KEPT_SUB_BUFFERS; i++) {
        struct lcl_sub_buffer *sub_buffer = block->sub_buffers[i];
        if (sub_buffer && sub_buffer->offset == offset && sub_buffer->size == size)
            return lcl_pin(L, sub_buffer);
    }
    if (block->context->quirks & LCL_CRASHES_ON_OVERLAPPING_SUB_BUFFERS)
        drop_overlapping_sub_buffers(block, offset, size);
    struct lcl_sub_buffer *sub_buffer = lcl_new(L, &sub_buffer_class, 0);
    sub_buffer->offset = offset;
    sub_buffer->size = size;
    sub_buffer->id = ++lcl_state(L)->serial;
    const cl_buffer_region region = {offset, size};
    LCL_CREATE(L, sub_buffer->handle, clCreateSubBuffer, block->storage.handle, 0,
               CL_BUFFER_CREATE_TYPE_REGION, &region);
    LCL_SET(block->sub_buffers[block->next_sub_buffer], sub_buffer);
    block->next_sub_buffer = (block->next_sub_buffer + 1) % LCL_KEPT_SUB_BUFFERS;
    return sub_buffer;
}
