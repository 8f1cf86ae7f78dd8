/* Keeps the rows or elements that a mask picks. */
#include "array/kernels/algorithms.h"

#include "array/api/array.h"
#include "array/kernels/scan_tiles.h"
#include "base/arguments.h"
#include "memory/transfer.h"

#include <string.h>

extern const char lcl_filter_cl[];

/* One pass has to write into room for every element, which only a small result may keep. */
enum { LONGEST_CHAIN = 1 << 20, SPARE_BYTES = 1 << 16 };

struct filter {
    struct lcl_algorithm algorithm;
    struct lcl_view kept; /* a line, which may be shorter than its block */
};

/* Waits for the first `count` totals on the board, and adds them. */
static size_t read_count(const struct lcl_tiles *tiles, size_t count) {
    const struct lcl_launcher *launcher = tiles->launcher;
    size_t size = launcher->tuning.wide ? sizeof(cl_ulong) : sizeof(cl_uint), sum = 0;
    const void *totals = lcl_download(launcher->L, &launcher->route, tiles->board, 0, count * size);
    for (size_t i = 0; i < count; i++)
        sum += launcher->tuning.wide ? ((const cl_ulong *)totals)[i] : ((const cl_uint *)totals)[i];
    return sum;
}

static void run(struct lcl_launcher *launcher, void *self) {
    struct filter *filter = self;
    const struct lcl_node *node = filter->algorithm.inputs[0];
    struct lcl_shape line = lcl_line(lcl_node_size(node));
    struct lcl_tiles tiles = {launcher, 1, .length = line.length[0]};
    launcher->title = "filter";
    lcl_define_combining(launcher, "index_t", 0);
    lcl_tiles_build(&tiles, lcl_filter_cl, node->view.type, tiles.length <= LONGEST_CHAIN);

    bool counted = lcl_tiles_need_two_passes(&tiles);
    if (counted) {
        lcl_tiles_run(&tiles, "filter", NULL);
        line.length[0] = read_count(&tiles, tiles.parts);
    }
    filter->kept = lcl_new_view(launcher->L, launcher->route.queue, node->view.type, &line);
    if (line.length[0]) lcl_tiles_run(&tiles, "filter", filter->kept.block);
    if (!counted) filter->kept.shape.length[0] = read_count(&tiles, 1);
}

/* The kept elements, as a line. The mask covers the node's leading axes. */
static struct lcl_view keep(lua_State *L, struct lcl_queue *queue, struct lcl_node *node,
                            struct lcl_node *mask) {
    if (lcl_node_size(node) == 0)
        return lcl_new_view(L, queue, node->view.type, &(struct lcl_shape){1, {0}});
    struct lcl_layout repeating = lcl_row_major(&mask->view.shape);
    struct filter filter = {
        .algorithm = {{node, lcl_reindex(L, mask, &node->view.shape, &repeating)}, .run = run}};
    lcl_run_algorithm(L, queue, &filter.algorithm);
    return filter.kept.block->size > 3 * lcl_view_bytes(&filter.kept) + SPARE_BYTES
               ? lcl_compute(L, queue, lcl_load(L, &filter.kept))
               : filter.kept;
}

static struct lcl_node *check_mask(lua_State *L, const struct lcl_array *array) {
    const struct lcl_array *given = lcl_test(L, 2, &lcl_array_class, "mask");
    if (given && given->view.type != LCL_BOOL)
        lcl_error(
            L, "mask: got an array of %s; use one of bool, as :ne(0) gives, or :take for indices",
            lcl_dtype_name(given->view.type));
    if (!given && !lua_istable(L, 2)) lcl_expected(L, 2, "mask", "an array or a table of booleans");
    struct lcl_node *mask = lcl_check_value(L, 2, "mask", array->context, LCL_BOOL);
    const struct lcl_shape *shape = &mask->view.shape;
    if (shape->rank == 0 || shape->rank > array->view.shape.rank ||
        memcmp(shape->length, array->view.shape.length, shape->rank * sizeof *shape->length) != 0)
        lcl_error(L, "mask: its shape %s does not match the first axes of the array's shape %s",
                  lcl_show_shape(L, shape), lcl_show_shape(L, &array->view.shape));
    return mask;
}

static int filter(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct lcl_queue *queue = lcl_array_queue(L, array);
    struct lcl_node *mask = check_mask(L, array);
    struct lcl_shape shape = {.rank = 1};
    for (unsigned i = mask->view.shape.rank; i < array->view.shape.rank; i++)
        shape.length[shape.rank++] = array->view.shape.length[i];
    size_t inner = lcl_size_between(&shape, 1, shape.rank);
    /* Empty rows still have to be counted, which filtering the mask by itself does. */
    size_t each = LCL_MAX(inner, 1);
    struct lcl_view kept = keep(L, queue, inner ? lcl_array_node(L, array) : mask, mask);
    shape.length[0] = kept.shape.length[0] / each;
    struct lcl_view result = lcl_packed_view(kept.block, array->view.type, &shape);
    return lcl_push_result(L, &result);
}

const struct lcl_function lcl_filter_methods[] = {{"filter", filter, 2}, {0}};
