/* Dead temporaries look alive until they are collected, so nothing is evaluated or built here, and
 * a write costs its readers no more than a few times its own size.
 *
 * The loads that a write hits become views of one snapshot. After a small write the snapshot goes
 * on watching the block, and keeps just the overwritten bytes, as patches. It is copied out only if
 * it is used, or when the patches add up. */
#include "array/run/preserve.h"

#include "array/run/launch.h"
#include "base/collector.h"

#include <stdlib.h>

enum {
    CROWDED = 256, /* watchers or patches past which all are moved, so that writes stay cheap */
    KEPT_ALIGNMENT = 256, /* so that a moved load compiles to the same kernel */
    PATCH_OVERHEAD = 1024,
    SHARE = 4, /* patches, or the rows of a thin load, are worth it up to 1 / SHARE of the whole */
};

struct patch {
    struct lcl_object object;
    struct lcl_block *saved;
    size_t begin;
};

struct overwrite {
    lua_State *L;
    struct lcl_route route;
    struct lcl_operand bytes;
    size_t begin, end;
    bool leaving;
    const struct lcl_view *spared;
};

static void destroy_patch(void *self) {
    lcl_unref(((struct patch *)self)->saved);
}

static struct lcl_node *watcher_at(const struct lcl_link *link) {
    return LCL_ITEM(link, struct lcl_node, watching);
}

/* A moved value keeps its age, whichever way it was moved. */
static void move(struct lcl_node *node, const struct lcl_view *view) {
    view->block->written = node->ancestry.newest;
    lcl_become_load(node, view);
}

void lcl_restore(lua_State *L, struct lcl_queue *queue, struct lcl_node *snapshot) {
    struct lcl_route route = {.queue = queue};
    struct lcl_view view = snapshot->view;
    size_t begin = lcl_view_start(&view), end = begin + lcl_view_bytes(&view),
           padding = begin % KEPT_ALIGNMENT;
    view.block = lcl_pooled_block(L, queue, padding + end - begin);
    view.layout.offset = (ptrdiff_t)(padding / lcl_dtype_size(view.type));
    lcl_copy(L, &route, view.block, padding, snapshot->view.block, begin, end - begin);
    for (size_t i = snapshot->patches.count; i-- > 0;) {
        const struct patch *patch = snapshot->patches.items[i];
        size_t first = LCL_MAX(patch->begin, begin),
               last = LCL_MIN(patch->begin + patch->saved->size, end);
        lcl_copy(L, &route, view.block, padding + first - begin, patch->saved, first - patch->begin,
                 last - first);
    }
    move(snapshot, &view);
}

/* Copies just the rows of a load that is a small part of each, as a column is. */
static bool move_if_thin(const struct overwrite *o, struct lcl_node *load) {
    struct lcl_view view = load->view, row = view;
    unsigned widest = 0;
    for (unsigned i = 0; i < view.shape.rank; i++) {
        if (view.shape.length[i] == 1) view.layout.stride[i] = 0;
        if (labs(view.layout.stride[i]) > labs(view.layout.stride[widest])) widest = i;
    }
    if (view.shape.rank == 0) return false;
    row.shape.length[widest] = 1;
    size_t begin, end, first, last, size = lcl_dtype_size(view.type),
                                    rows = view.shape.length[widest];
    lcl_view_extent(&view, &begin, &end);
    lcl_view_extent(&row, &first, &last);
    size_t width = last - first, pitch = (size_t)labs(view.layout.stride[widest]) * size;
    if (SHARE * width > pitch || end - begin < 64 * LCL_KIB ||
        (!o->leaving && SHARE * (o->end - o->begin) < rows * width))
        return false;
    view.block = lcl_pooled_block(o->L, o->route.queue, rows * width);
    lcl_transfer(o->L, &o->route, (struct lcl_place){.block = view.block},
                 (struct lcl_place){load->view.block, begin, .pitch = {pitch}},
                 (struct lcl_region){{width, rows, 1}, 1});
    bool backwards = view.layout.stride[widest] < 0;
    view.layout.stride[widest] = (backwards ? -1 : 1) * (ptrdiff_t)(width / size);
    view.layout.offset +=
        (ptrdiff_t)((backwards ? (rows - 1) * width : 0) / size) - (ptrdiff_t)(first / size);
    move(load, &view);
    return true;
}

static bool is_hit(const struct overwrite *o, const struct lcl_node *watcher) {
    struct lcl_operand read = lcl_view_operand(&watcher->view);
    return lcl_operands_overlap(&read, &o->bytes);
}

static bool is_spared(const struct overwrite *o, const struct lcl_node *watcher) {
    return o->spared && watcher->kind == LCL_LOAD && lcl_same_view(&watcher->view, o->spared);
}

/* The loads from `first` on that have its type become views of a new snapshot, which takes its
 * place in the list. Beside a map each has its own, since the bytes between them may be mapped. */
static void take_snapshot(lua_State *L, struct lcl_list *hit, size_t first) {
    struct lcl_view view = ((struct lcl_node *)hit->items[first])->view;
    size_t count = lcl_link_empty(&view.block->maps) ? hit->count : first + 1;
    size_t begin = SIZE_MAX, end = 0, size = lcl_dtype_size(view.type);
    for (size_t i = first; i < count; i++) {
        const struct lcl_node *load = hit->items[i];
        size_t low, high;
        if (load->kind != LCL_LOAD || load->view.block != view.block ||
            load->view.type != view.type)
            continue;
        lcl_view_extent(&load->view, &low, &high);
        begin = LCL_MIN(begin, low), end = LCL_MAX(end, high);
    }
    struct lcl_node *snapshot = lcl_node_new(L, LCL_SNAPSHOT, view.type, NULL, NULL, 0);
    view.shape = lcl_line((end - begin) / size);
    view.layout = (struct lcl_layout){(ptrdiff_t)(begin / size), {1}};
    lcl_become_load(snapshot, &view);
    snapshot->kind = LCL_SNAPSHOT;
    for (size_t i = first; i < count; i++) {
        struct lcl_node *load = hit->items[i];
        if (load->kind == LCL_LOAD && load->view.block == view.block &&
            load->view.type == view.type)
            lcl_become_view(load, snapshot, load->view.layout.offset - view.layout.offset);
    }
    LCL_SET(hit->items[first], snapshot);
}

/* `bits` adds up what its patches have cost. */
static bool takes_patch(const struct lcl_node *snapshot, size_t bytes) {
    return snapshot->patches.count < CROWDED &&
           SHARE * (snapshot->bits + LCL_MAX(bytes, PATCH_OVERHEAD)) <=
               lcl_view_bytes(&snapshot->view);
}

static struct patch *save_patch(const struct overwrite *o) {
    static const struct lcl_class patch_class = {sizeof(struct patch), destroy_patch, NULL};
    struct patch *patch = lcl_new(o->L, &patch_class, 0);
    patch->begin = o->begin;
    patch->saved = lcl_ref(lcl_pooled_block(o->L, o->route.queue, o->end - o->begin));
    lcl_copy(o->L, &o->route, patch->saved, 0, o->bytes.block, o->begin, o->end - o->begin);
    return patch;
}

static bool is_crowded(void *block) {
    size_t count = 0;
    LCL_EACH(link, &((struct lcl_block *)block)->watchers) {
        if (++count >= CROWDED || watcher_at(link)->patches.count >= CROWDED) return true;
    }
    return false;
}

static void preserve(lua_State *L, void *data) {
    const struct overwrite *o = data;
    struct lcl_block *block = o->bytes.block;
    bool all = is_crowded(block), whole = o->leaving || all || !lcl_link_empty(&block->maps);
    struct lcl_list *hit = NULL;
    LCL_EACH(link, &block->watchers) {
        struct lcl_node *watcher = watcher_at(link);
        if (lcl_node_size(watcher) && !is_spared(o, watcher) && (all || is_hit(o, watcher)))
            lcl_list_add(L, hit ? hit : (hit = lcl_scratch_list(L)), watcher);
    }
    for (size_t i = 0; hit && i < hit->count; i++) {
        struct lcl_node *watcher = hit->items[i];
        if (watcher->kind == LCL_LOAD && is_hit(o, watcher)) move_if_thin(o, watcher);
    }
    struct patch *patch = NULL;
    for (size_t i = 0; hit && i < hit->count; i++) {
        struct lcl_node *watcher = hit->items[i];
        if (watcher->view.block != block) continue;
        if (watcher->kind == LCL_LOAD) take_snapshot(L, hit, i), watcher = hit->items[i];
        if (whole || !takes_patch(watcher, o->end - o->begin)) {
            lcl_restore(L, o->route.queue, watcher);
        } else {
            lcl_list_add(L, &watcher->patches, patch ? patch : (patch = save_patch(o)));
            watcher->bits += LCL_MAX(o->end - o->begin, PATCH_OVERHEAD);
        }
    }
}

void lcl_preserve_bytes(lua_State *L, struct lcl_queue *queue, struct lcl_block *block,
                        size_t begin, size_t end, bool leaving) {
    struct lcl_operand bytes = {block, lcl_stored_type(LCL_UINT8), begin, .size = end - begin};
    if (begin < end)
        lcl_run_planned(L, preserve,
                        &(struct overwrite){L, {.queue = queue}, bytes, begin, end, leaving, NULL},
                        NULL);
}

void lcl_preserve_view(lua_State *L, struct lcl_queue *queue, const struct lcl_view *view,
                       bool except_same) {
    if (lcl_link_empty(&view->block->watchers)) return;
    struct overwrite o = {
        L, {.queue = queue}, lcl_view_operand(view), .spared = except_same ? view : NULL};
    lcl_view_extent(view, &o.begin, &o.end);
    lcl_check_unmapped(L, view->block, o.begin, o.end);
    if (o.begin < o.end) lcl_run_planned(L, preserve, &o, NULL);
}

void lcl_move_loads(const struct lcl_view *view, const struct lcl_view *saved) {
    const struct lcl_link *watchers = &view->block->watchers;
    for (struct lcl_link *link = watchers->next, *next; link != watchers; link = next) {
        next = link->next;
        if (watcher_at(link)->kind == LCL_LOAD && lcl_same_view(&watcher_at(link)->view, view))
            move(watcher_at(link), saved);
    }
}

void lcl_expect_write(lua_State *L, struct lcl_block *block, size_t bytes) {
    if (lcl_link_empty(&block->watchers)) return;
    lcl_pin(L, block);
    lcl_pace_collector(L, bytes);
    if (block->size >= LCL_MIB && is_crowded(block)) lcl_collect_while(L, is_crowded, block);
}
