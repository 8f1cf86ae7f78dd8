/* Moves bytes between any two blocks, and fills them. */
#ifndef LCL_MEMORY_TRANSFER_H
#define LCL_MEMORY_TRANSFER_H

#include "memory/block.h"
#include "types/type.h"

/* One end of a transfer. */
struct lcl_place {
    struct lcl_block *block;
    size_t offset, size;         /* the bytes of the block that it may use */
    const struct lcl_type *type; /* of its elements */
    size_t pitch[2];             /* bytes from row to row and slice to slice; 0 if packed */
    size_t origin[3];            /* in an image */
    void *anchor;                /* keeps borrowed memory alive, if needed */
};

/* What a transfer moves: elements by rows by slices. */
struct lcl_region {
    size_t size[3], element;
};

static inline size_t lcl_region_bytes(const struct lcl_region *region) {
    return region->size[0] * region->size[1] * region->size[2] * region->element;
}

static inline struct lcl_region lcl_byte_region(size_t bytes) {
    return (struct lcl_region){{bytes, 1, 1}, 1};
}

/* One end must be on the device. Overlapping ends act as in memmove. Returns the event, if the
 * route wants one. */
struct lcl_event *lcl_transfer(lua_State *L, const struct lcl_route *route, struct lcl_place to,
                               struct lcl_place from, struct lcl_region region);

struct lcl_event *lcl_copy(lua_State *L, const struct lcl_route *route, struct lcl_block *to,
                           size_t to_offset, struct lcl_block *from, size_t from_offset,
                           size_t size);

/* Copies host bytes at once, and queues their transfer. */
struct lcl_event *lcl_upload(lua_State *L, const struct lcl_route *route, struct lcl_block *to,
                             size_t offset, const void *bytes, size_t size);

/* Waits, and returns the bytes in pinned host memory. */
const void *lcl_download(lua_State *L, const struct lcl_route *route, struct lcl_block *from,
                         size_t offset, size_t size);

/* The same for one aligned element, which may come from the block's mirror. The result lasts until
 * Lua is next called. */
const void *lcl_peek(lua_State *L, struct lcl_queue *queue, struct lcl_block *from, size_t offset,
                     size_t size);

/* Repeats a pattern of any size, at any offset. `size` is a multiple of `pattern_size`. */
struct lcl_event *lcl_fill(lua_State *L, const struct lcl_route *route, struct lcl_block *block,
                           size_t offset, size_t size, const void *pattern, size_t pattern_size);

/* The same in host memory. */
void lcl_repeat(char *out, size_t size, const void *pattern, size_t pattern_size);

#endif
