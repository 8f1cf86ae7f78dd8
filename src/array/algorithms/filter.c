/* Keeps the rows or elements that a mask picks. */
#include "array/algorithms/algorithms.h"

#include "array/algorithms/scan_tiles.h"
#include "array/array.h"
#include "base/arguments.h"
#include "memory/transfer.h"

#include <string.h>

extern const char lcl_filter_cl[];

/* One pass has to write into room for every element, which only a small result may keep. */
enum { LONGEST_CHAIN = 1 << 20, SPARE_BYTES = 1 << 16 };

/* The mask covers the leading axes of `shape`, and each of its elements stands for `inner`. */
static void add_mask(struct lcl_job *job, struct lcl_node *mask, size_t inner) {
    if (inner == 1) {
        lcl_job_input(job, mask, &mask->view.shape);
        return;
    }
    /* Broadcasting adds axes in front, so the repeats go there, and are gone through last. */
    struct lcl_shape shape = {mask->view.shape.rank + 1, {inner}};
    unsigned order[LCL_MAX_RANK] = {0};
    for (unsigned i = 1; i < shape.rank; i++) {
        shape.length[i] = mask->view.shape.length[i - 1];
        order[i - 1] = i;
    }
    lcl_spare_recomputing(job->L, job->route.queue, mask, lcl_size_of(&shape));
    lcl_plan_add(job->L, &job->plan, mask, &shape, order, NULL);
}

/* Waits for the first `count` totals on the board, and adds them. */
static size_t read_count(const struct lcl_tiles *tiles, size_t count) {
    const struct lcl_job *job = &tiles->job;
    size_t size = job->plan.wide ? sizeof(cl_ulong) : sizeof(cl_uint), sum = 0;
    const void *totals = lcl_download(job->L, &job->route, tiles->board, 0, count * size);
    for (size_t i = 0; i < count; i++)
        sum += job->plan.wide ? ((const cl_ulong *)totals)[i] : ((const cl_uint *)totals)[i];
    return sum;
}

/* The kept elements, as a line. */
static struct lcl_view keep(lua_State *L, struct lcl_queue *queue, struct lcl_node *node,
                            struct lcl_node *mask, size_t inner) {
    struct lcl_shape line = lcl_line(lcl_size_of(&node->view.shape));
    if (line.length[0] == 0) return lcl_new_view(L, queue, node->view.type, &line);
    struct lcl_tiles tiles;
    lcl_job_begin(L, &tiles.job, queue);
    lcl_job_input(&tiles.job, node, &node->view.shape);
    add_mask(&tiles.job, mask, inner);
    lcl_define_combining(&tiles.job, "index_t", 0);
    tiles.lines = 1;
    tiles.length = line.length[0];
    lcl_tiles_build(&tiles, lcl_filter_cl, node->view.type, tiles.length <= LONGEST_CHAIN);

    bool counted = lcl_tiles_need_two_passes(&tiles);
    if (counted) {
        lcl_tiles_run(&tiles, "filter", NULL);
        line.length[0] = read_count(&tiles, tiles.parts);
    }
    struct lcl_view kept = lcl_new_view(L, queue, node->view.type, &line);
    if (line.length[0]) lcl_tiles_run(&tiles, "filter", kept.block);
    if (counted) return kept;
    size_t room = lcl_view_bytes(&kept);
    kept.shape.length[0] = read_count(&tiles, 1);
    return room > 3 * lcl_view_bytes(&kept) + SPARE_BYTES
               ? lcl_compute(L, queue, lcl_leaf(L, &kept))
               : kept;
}

static struct lcl_node *check_mask(lua_State *L, const struct lcl_array *array) {
    const struct lcl_array *given = lcl_test(L, 2, &lcl_array_class, "mask");
    if (given && given->type != LCL_BOOL)
        lcl_error(
            L, "mask: got an array of %s; use one of bool, as :ne(0) gives, or :take for indices",
            lcl_dtype_name(given->type));
    if (!given && !lua_istable(L, 2)) lcl_expected(L, 2, "mask", "an array or a table of booleans");
    struct lcl_node *mask = lcl_check_value(L, 2, "mask", array->context, LCL_BOOL);
    const struct lcl_shape *shape = &mask->view.shape;
    if (shape->rank == 0 || shape->rank > array->shape.rank ||
        memcmp(shape->length, array->shape.length, shape->rank * sizeof *shape->length) != 0)
        lcl_error(L, "mask: its shape %s does not match the first axes of the array's shape %s",
                  lcl_show_shape(L, shape), lcl_show_shape(L, &array->shape));
    return mask;
}

static int filter(lua_State *L) {
    const struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct lcl_queue *queue = lcl_array_queue(L, array);
    struct lcl_node *mask = check_mask(L, array);
    struct lcl_shape shape = {.rank = 1};
    for (unsigned i = mask->view.shape.rank; i < array->shape.rank; i++)
        shape.length[shape.rank++] = array->shape.length[i];
    size_t inner = lcl_size_between(&shape, 1, shape.rank);
    /* Empty rows still have to be counted, which filtering the mask by itself does. */
    size_t each = LCL_MAX(inner, 1);
    struct lcl_view kept = keep(L, queue, inner ? lcl_array_node(L, array) : mask, mask, each);
    shape.length[0] = kept.shape.length[0] / each;
    struct lcl_view result = lcl_packed_view(kept.block, array->type, &shape);
    return lcl_push_result(L, &result);
}

const struct lcl_function lcl_filter_methods[] = {{"filter", filter, 2}, {0}};
