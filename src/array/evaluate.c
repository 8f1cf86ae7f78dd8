#include "array/evaluate.h"

#include "array/job.h"

#include <stdlib.h>

extern const char lcl_map_cl[], lcl_tiles_cl[];

enum {
    /* Keeping a result costs a store, a launch and an allocation: about this much, by element. */
    KEEPING_COST = 4 * LCL_LOAD_COST,
    /* A part that a broadcast repeats is worth a launch of its own in a kernel of this size. */
    LARGE_KERNEL = 1 << 16,
    STREAMED_FROM = 16 << 20,
};

/* Whether some operand lies along the columns of rows that are too long to stay in the cache. */
static bool has_transposed(const struct lcl_plan *plan) {
    enum { LONG_ROW = 128 };
    const struct lcl_plan_input *input = plan->inputs;
    for (unsigned i = 0; input->rank > 1 && input->row >= LONG_ROW && i < plan->access_count; i++) {
        const struct lcl_plan_access *access = &plan->accesses[i];
        if (access->block && access->pattern == LCL_STRIDED &&
            labs(access->stride[input->rank - 2]) == 1)
            return true;
    }
    return false;
}

static struct lcl_event *run_tiles(struct lcl_job *job, size_t size) {
    size_t tile = job->tuning.gpu ? 32 : 128, columns = job->plan.inputs[0].row,
           rows = size / columns;
    job->title = "map";
    lcl_job_define(job, "GROUP", (int64_t)job->tuning.group);
    lcl_job_define(job, "ACROSS", (int64_t)LCL_MIN(job->tuning.group, 8));
    lcl_job_define(job, "TILE", (int64_t)tile);
    LCL_JOB_BUILD(job, lcl_job_width(job), lcl_tiles_cl);
    return LCL_JOB_RUN(job, "tiles", lcl_divide_up(rows, tile) * lcl_divide_up(columns, tile),
                       job->tuning.group, LCL_INDEX(rows), LCL_INDEX(columns));
}

static struct lcl_event *run_map(lua_State *L, const struct lcl_route *route,
                                 const struct lcl_view *target, struct lcl_node *node) {
    enum { SHORTEST_SPAN = 1 << 13, LONGEST_SPAN = 1 << 17 };
    struct lcl_job job;
    lcl_job_begin(L, &job, route->queue);
    job.route = *route;
    lcl_plan_add(L, &job.plan, node, &target->shape, NULL, target);
    size_t size = lcl_size_of(&target->shape), group = job.tuning.group;
    if (has_transposed(&job.plan)) return run_tiles(&job, size);
    unsigned width = lcl_job_width(&job), repeat = job.tuning.gpu && width == 1 ? 4 : 1;
    size_t span = group * repeat * width;
    if (!job.tuning.gpu) {
        span = LCL_MIN(lcl_round_up(lcl_divide_up(size, 4 * job.tuning.units), SHORTEST_SPAN),
                       LONGEST_SPAN);
        job.streams =
            lcl_view_bytes(target) >= STREAMED_FROM && job.plan.accesses[0].pattern == LCL_FLAT;
    }
    lcl_job_define(&job, "GROUP", (int64_t)group);
    lcl_job_define(&job, "REPEAT", repeat);
    LCL_JOB_BUILD(&job, width, lcl_map_cl);
    return LCL_JOB_RUN(&job, "map", lcl_divide_up(size, span), group, LCL_INDEX(size),
                       LCL_INDEX(span));
}

/* The target is free to be overwritten. Copies and fills need no kernel. */
static struct lcl_event *write_node(lua_State *L, const struct lcl_route *route,
                                    const struct lcl_view *target, struct lcl_node *node) {
    size_t bytes = lcl_view_bytes(target), start = lcl_view_start(target);
    if (bytes == 0) return lcl_do_nothing(L, route);
    if (node->kind == LCL_CONSTANT && lcl_is_packed(target))
        return lcl_fill(L, route, target->block, start, bytes, &node->bits,
                        lcl_dtype_size(target->type));
    if (node->kind == LCL_LEAF && lcl_view_bytes(&node->view) == bytes && lcl_is_packed(target) &&
        lcl_is_packed(&node->view))
        return lcl_copy(L, route, target->block, start, lcl_pin(L, node->view.block),
                        lcl_view_start(&node->view), bytes);
    return run_map(L, route, target, node);
}

void lcl_make_writable(lua_State *L, struct lcl_queue *queue, const struct lcl_view *view) {
    size_t begin, end;
    lcl_view_extent(view, &begin, &end);
    lcl_check_unmapped(L, view->block, begin, end);
    if (!lcl_link_empty(&view->block->watchers)) lcl_preserve(L, view->block, begin, end, queue);
}

struct lcl_event *lcl_store(lua_State *L, const struct lcl_route *route,
                            const struct lcl_view *target, struct lcl_node *node) {
    lcl_spare_recomputing(L, route->queue, node, lcl_size_of(&target->shape));
    lcl_make_writable(L, route->queue, target);
    return write_node(L, route, target, node);
}

static struct lcl_view compute_as_it_is(lua_State *L, struct lcl_queue *queue,
                                        struct lcl_node *node) {
    struct lcl_view result = lcl_new_view(L, queue, node->view.type, &node->view.shape);
    write_node(L, &(struct lcl_route){.queue = queue}, &result, node);
    return result;
}

struct lcl_view lcl_compute(lua_State *L, struct lcl_queue *queue, struct lcl_node *node) {
    node->uses = 0; /* it is about to be kept anyway */
    lcl_spare_recomputing(L, queue, node, lcl_size_of(&node->view.shape));
    return compute_as_it_is(L, queue, node);
}

static void keep(struct lcl_node *node, struct lcl_view result) {
    lcl_node_relocate(node, &result);
    node->unclaimed = true;
}

void lcl_materialize(lua_State *L, struct lcl_queue *queue, struct lcl_node *node) {
    if (node->kind != LCL_LEAF) keep(node, lcl_compute(L, queue, lcl_pin(L, node)));
}

void lcl_materialize_whole(lua_State *L, struct lcl_queue *queue, struct lcl_node *node) {
    if (node->kind != LCL_LEAF) keep(node, compute_as_it_is(L, queue, lcl_pin(L, node)));
}

struct lcl_view lcl_packed(lua_State *L, struct lcl_queue *queue, struct lcl_node *node) {
    if (node->kind != LCL_LEAF || !lcl_is_packed(&node->view)) return lcl_compute(L, queue, node);
    lcl_pin(L, node->view.block);
    return node->view;
}

/* Of one element, with shared parts counted once. */
static size_t cost_of(struct lcl_node *node, uint64_t visit) {
    if (node->visit == visit) return 0;
    node->visit = visit;
    if (node->kind <= LCL_CONSTANT) return node->kind == LCL_LEAF ? LCL_LOAD_COST : 0;
    size_t cost = node->operation ? node->operation->cost : LCL_DEAR_COST;
    for (unsigned i = 0; i < node->input_count; i++) cost += cost_of(node->inputs[i], visit);
    return cost;
}

/* Renting until the rent paid would have bought it is never worse than twice the best choice. */
static bool is_worth_keeping(const struct lcl_queue *queue, struct lcl_node *node,
                             size_t kernel_size) {
    size_t size = lcl_size_of(&node->view.shape);
    bool repeated = kernel_size >= LARGE_KERNEL && size <= kernel_size / 8;
    if ((!node->uses && !repeated) ||
        size * lcl_dtype_size(node->view.type) > queue->context->max_allocation / 2)
        return false;
    size_t cost = cost_of(node, ++node->object.state->serial);
    size_t waste = cost > LCL_LOAD_COST ? cost - LCL_LOAD_COST : 0;
    return waste * node->uses >= KEEPING_COST || (repeated && waste >= LCL_DEAR_COST);
}

struct search {
    size_t seen_count;
    struct lcl_node *seen[LCL_MAX_TREE_NODES]; /* `visit` is in use by cost_of */
};

/* The topmost part that is worth keeping, or NULL. */
static struct lcl_node *find_worth_keeping(const struct lcl_queue *queue, struct lcl_node *node,
                                           size_t size, struct search *search) {
    if (node->kind <= LCL_CONSTANT) return NULL;
    if (node->mark < search->seen_count && search->seen[node->mark] == node) return NULL;
    node->mark = (unsigned)search->seen_count;
    search->seen[search->seen_count++] = node;
    if (is_worth_keeping(queue, node, size)) return node;
    struct lcl_node *found = NULL;
    for (unsigned i = 0; !found && i < node->input_count; i++)
        found = find_worth_keeping(queue, node->inputs[i], size, search);
    return found;
}

void lcl_spare_recomputing(lua_State *L, struct lcl_queue *queue, struct lcl_node *node,
                           size_t size) {
    for (;;) {
        struct search search;
        search.seen_count = 0;
        struct lcl_node *part = find_worth_keeping(queue, node, size, &search);
        if (!part) return;
        lcl_materialize_whole(L, queue, part);
    }
}
