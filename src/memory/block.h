/* A block is one allocation, on the device or the host, as commands see it. */
#ifndef LCL_MEMORY_BLOCK_H
#define LCL_MEMORY_BLOCK_H

#include "memory/mirror.h"
#include "memory/pool.h"
#include "runtime/command.h"
#include "runtime/deferral.h"

/* Bytes of a block that are mapped for the host. */
struct lcl_mapped_range {
    struct lcl_link link;
    size_t begin, end;
};

/* A sub-buffer, which is how a kernel sees part of a block. */
struct lcl_sub_buffer {
    struct lcl_object object;
    cl_mem handle;
    size_t offset, size;
    uint64_t id;
};

enum { LCL_KEPT_SUB_BUFFERS = 8 };

struct lcl_block {
    struct lcl_object object;
    struct lcl_storage storage;
    struct lcl_context *context; /* NULL for plain host memory */
    struct lcl_pool *pool;       /* where the storage goes afterwards, or NULL */
    size_t size;
    uint64_t id;
    bool counted;
    bool is_image;
    bool is_sub_buffer;  /* an adopted sub-buffer, of which there can be no further ones */
    bool shared;         /* other code has the handle */
    cl_mem_flags access; /* what an adopted buffer allows kernels; 0 for our own, which allow all */
    /* For memory that belongs to another API: what ties it there, while it is not ours to use
     * the error to raise, and while it is, what hands the block back if the program releases it. */
    struct lcl_object *loan;
    const char *refusal;
    lua_CFunction hand_back;
    struct lcl_link maps;
    struct lcl_link addressed; /* in its context's list of that name */
    uint64_t written; /* the state's serial at its last write, other than through an element */
    uint64_t visit;   /* for one walk over deferred values at a time */
    bool owned;       /* by a buffer or an array, and not only by deferred values */
    struct lcl_sub_buffer *sub_buffers[LCL_KEPT_SUB_BUFFERS];
    unsigned next_sub_buffer;
    struct lcl_mirror mirror;

    struct lcl_link watchers; /* what needs the present contents later: see runtime/deferral.h */
};

static inline bool lcl_on_host(const struct lcl_block *block) {
    return block->storage.supply < LCL_DRIVER;
}

/* Whether only the commands in its usage can change it, and any may be queued. */
static inline bool lcl_may_mirror(const struct lcl_block *block) {
    return block->storage.supply == LCL_DRIVER && !block->shared && lcl_link_empty(&block->maps);
}

/* The host's copy of the element at this byte offset, or NULL. */
static inline const char *lcl_mirrored(struct lcl_block *block, size_t offset) {
    return lcl_may_mirror(block)
               ? lcl_mirror_find(&block->mirror, block->storage.usage.writes, offset)
               : NULL;
}

/* All of these give pinned blocks. Their contents are undefined unless storage.zeroed is set. */

/* `supply` is LCL_DRIVER or LCL_SVM. The memory is freed with the block. */
struct lcl_block *lcl_device_block(lua_State *L, struct lcl_context *context, size_t size,
                                   enum lcl_supply supply);

/* Device memory from the pool, to be written first on `queue`. */
struct lcl_block *lcl_pooled_block(lua_State *L, struct lcl_queue *queue, size_t size);

/* The same for these contents. If it is made with them, that pointer becomes NULL. */
struct lcl_block *lcl_pooled_block_with(lua_State *L, struct lcl_queue *queue, size_t size,
                                        const void **contents);

/* Host memory, page-locked if transfers to `context` gain by it. `context` may be NULL. */
struct lcl_block *lcl_host_block(lua_State *L, struct lcl_context *context, size_t size);

/* The same for data on its way to the device. Drivers put a little of that into the command itself,
 * from any memory. */
#define LCL_PINNED_FROM (64 * LCL_KIB)
static inline struct lcl_block *lcl_staging_block(lua_State *L, struct lcl_context *context,
                                                  size_t size) {
    return lcl_host_block(L, size < LCL_PINNED_FROM ? NULL : context, size);
}

struct lcl_block *lcl_borrowed_block(lua_State *L, void *pointer, size_t size);

/* A block whose driver object the caller makes with LCL_OBTAIN. */
struct lcl_block *lcl_unfilled_block(lua_State *L, struct lcl_context *context, size_t size);

/* Retains another library's buffer, image or pipe, which must be of one of the types from `first`
 * to `last`. */
struct lcl_block *lcl_adopted_block(lua_State *L, cl_mem handle, cl_mem_object_type first,
                                    cl_mem_object_type last);

/* An lcl_query for a block's driver object. */
lcl_query lcl_query_block;

/* From now on, every launch in its context counts as using this shared virtual memory. */
void lcl_block_expose_address(struct lcl_block *block);

/* Its owner is letting go: from now on its memory counts against the work that keeps it alive. */
void lcl_block_abandon(struct lcl_block *block);

/* The program is releasing the object that owns it. */
void lcl_block_release(struct lcl_block *block);

/* Raises if any of these bytes are mapped. */
void lcl_check_unmapped(lua_State *L, const struct lcl_block *block, size_t begin, size_t end);

static inline void lcl_preserve(lua_State *L, struct lcl_queue *queue, struct lcl_block *block,
                                size_t begin, size_t end, bool leaving) {
    if (!lcl_link_empty(&block->watchers))
        block->object.state->deferral->preserve(L, queue, block, begin, end, leaving);
}

/* Declares that `command` touches these bytes. It may run other commands first, for watchers. */
void lcl_use(lua_State *L, struct lcl_command *command, struct lcl_block *block, size_t begin,
             size_t end, enum lcl_mode mode);

/* The same, even if they are mapped. */
void lcl_use_unchecked(lua_State *L, struct lcl_command *command, struct lcl_block *block,
                       size_t begin, size_t end, enum lcl_mode mode);

/* Waits until the host may touch these bytes of a host block, and returns them. */
char *lcl_host_bytes(lua_State *L, struct lcl_block *block, size_t offset, size_t size,
                     enum lcl_mode mode);

/* A pinned sub-buffer on these bytes, or NULL if the offset is not aligned as sub-buffers must be.
 */
struct lcl_sub_buffer *lcl_sub_buffer(lua_State *L, struct lcl_block *block, size_t offset,
                                      size_t size);

#endif
