/* Keeps deferral invisible: before memory is overwritten, the leaves that read it get a copy.
 *
 * Dead temporaries look alive until they are collected, so nothing is evaluated here, and no more
 * is copied than the leaves read. */
#include "array/evaluate.h"

#include "base/arguments.h"
#include "base/scratch.h"
#include "memory/budget.h"

enum {
    CROWDED = 256,        /* watchers past which all are moved, so that writes stay cheap */
    KEPT_ALIGNMENT = 256, /* so that a moved leaf compiles to the same kernel */
};

struct endangered {
    size_t begin, end; /* the bytes that hold them all */
    size_t bytes;      /* that they read, added up */
};

/* `leaves` may be NULL. */
static struct endangered survey(lua_State *L, struct lcl_block *block, size_t begin, size_t end,
                                struct lcl_list *leaves) {
    size_t watchers = 0;
    LCL_EACH(link, &block->watchers) {
        if (++watchers > CROWDED) break;
    }
    struct endangered found = {SIZE_MAX, 0, 0};
    LCL_EACH(link, &block->watchers) {
        struct lcl_node *leaf = LCL_ITEM(link, struct lcl_node, watching);
        size_t first, last;
        lcl_view_extent(&leaf->view, &first, &last);
        if (watchers <= CROWDED && (last <= begin || end <= first)) continue;
        if (leaves) lcl_list_add(L, leaves, leaf);
        if (first == last) continue;
        found.begin = LCL_MIN(found.begin, first);
        found.end = LCL_MAX(found.end, last);
        found.bytes = LCL_MIN(found.bytes + lcl_view_bytes(&leaf->view), LCL_MAX_SIZE);
    }
    found.begin = LCL_MIN(found.begin, found.end);
    return found;
}

static void move_together(lua_State *L, const struct lcl_route *route, struct lcl_block *block,
                          const struct lcl_list *leaves, struct endangered found) {
    size_t padding = found.begin % KEPT_ALIGNMENT, size = found.end - found.begin;
    struct lcl_block *copy = lcl_pooled_block(L, route->queue, padding + size);
    lcl_copy(L, route, copy, padding, block, found.begin, size);
    for (size_t i = 0; i < leaves->count; i++) {
        struct lcl_node *leaf = leaves->items[i];
        struct lcl_view view = leaf->view;
        if (view.block != block) continue; /* a finalizer got here first */
        view.block = copy;
        view.layout.offset -= (ptrdiff_t)((found.begin - padding) / lcl_dtype_size(view.type));
        lcl_node_relocate(leaf, &view);
    }
}

void lcl_preserve(lua_State *L, struct lcl_block *block, size_t begin, size_t end,
                  struct lcl_queue *queue) {
    if (begin == end) return;
    struct endangered found = survey(L, block, begin, end, NULL);
    lcl_collect_instead_of_copying(L, LCL_MIN(found.bytes, found.end - found.begin), queue->device);
    struct lcl_list *leaves = lcl_scratch_list(L);
    found = survey(L, block, begin, end, leaves);
    if (leaves->count == 0) return;
    struct lcl_route route = {.queue = queue};
    if (found.end - found.begin <= 2 * found.bytes + 64 * LCL_KIB && lcl_link_empty(&block->maps)) {
        move_together(L, &route, block, leaves, found);
        return;
    }
    for (size_t i = 0; i < leaves->count; i++) {
        struct lcl_node *leaf = leaves->items[i];
        struct lcl_view copy = lcl_compute(L, queue, leaf);
        lcl_node_relocate(leaf, &copy);
    }
}
