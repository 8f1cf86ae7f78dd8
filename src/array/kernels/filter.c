/* Keeps the rows or elements that a mask picks. */
#include "array/kernels/filter.h"

#include "array/graph/bounds.h"
#include "array/kernels/algorithms.h"
#include "array/kernels/scan_tiles.h"
#include "base/arguments.h"
#include "memory/transfer.h"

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
    lcl_define(launcher, "SIZE", (int64_t)lcl_dtype_size(node->view.type));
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

/* The kept elements, as a line. The mask has the node's shape. */
static struct lcl_view keep(lua_State *L, struct lcl_queue *queue, struct lcl_node *node,
                            struct lcl_node *mask) {
    if (lcl_node_size(node) == 0)
        return lcl_new_view(L, queue, node->view.type, &(struct lcl_shape){1, {0}});
    struct filter filter = {.algorithm = {{node, mask}, .run = run}};
    lcl_run_algorithm(L, queue, &filter.algorithm);
    return filter.kept.block->size > 3 * lcl_view_bytes(&filter.kept) + SPARE_BYTES
               ? lcl_compute(L, queue, lcl_load(L, &filter.kept))
               : filter.kept;
}

/* Positions from 1. Their bounds spare whatever they index a check. */
static struct lcl_node *counting(lua_State *L, struct lcl_context *context,
                                 const struct lcl_shape *shape, enum lcl_dtype type) {
    return lcl_apply(L, context, LCL_ADD, lcl_convert(L, lcl_positions(L, shape), type),
                     lcl_constant(L, type, 1), NULL);
}

struct lcl_node *lcl_true_positions(lua_State *L, struct lcl_queue *queue, struct lcl_node *mask) {
    enum lcl_dtype type = lcl_position_type(lcl_node_size(mask));
    struct lcl_view kept =
        keep(L, queue, counting(L, queue->context, &mask->view.shape, type), mask);
    struct lcl_node *positions = lcl_load(L, &kept);
    positions->bounds = lcl_between(1, (int64_t)lcl_node_size(mask));
    return positions;
}

void lcl_check_mask_fits(lua_State *L, const struct lcl_node *mask, const struct lcl_shape *shape,
                         unsigned axis) {
    const struct lcl_shape *own = &mask->view.shape;
    bool fits = axis + own->rank <= shape->rank;
    for (unsigned i = 0; fits && i < own->rank; i++)
        fits = own->length[i] == shape->length[axis + i] || own->length[i] == 0;
    if (!fits)
        lcl_error(L, "mask: its shape %s does not match the array's shape %s from axis %u on",
                  lcl_show_shape(L, own), lcl_show_shape(L, shape), axis + 1);
}

struct lcl_selection lcl_select_masked(lua_State *L, struct lcl_array *array, unsigned axis,
                                       struct lcl_node *mask) {
    struct lcl_node *positions = lcl_true_positions(L, lcl_array_queue(L, array), mask);
    struct lcl_selection selection =
        lcl_select(L, array, axis, axis + mask->view.shape.rank, positions);
    selection.distinct = true;
    return selection;
}

/* Single elements are kept as they pass. Rows, and the complex numbers that a vector cannot hold,
 * are gathered afterwards. */
int lcl_push_filtered(lua_State *L, struct lcl_array *array, unsigned axis, struct lcl_node *mask) {
    if (!lcl_same_shape(&mask->view.shape, &array->view.shape) ||
        lcl_is_complex(array->view.type)) {
        struct lcl_selection selection = lcl_select_masked(L, array, axis, mask);
        return lcl_push_node(L, array->context, lcl_take(L, &selection));
    }
    struct lcl_queue *queue = lcl_array_queue(L, array);
    struct lcl_view kept = keep(L, queue, lcl_array_node(L, array), mask);
    return lcl_push_result(L, &kept);
}

static int filter(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    const struct lcl_array *given = lcl_test(L, 2, &lcl_array_class, "mask");
    if (given && given->view.type != LCL_BOOL)
        lcl_error(
            L, "mask: got an array of %s; use one of bool, as :ne(0) gives, or :take for indices",
            lcl_dtype_name(given->view.type));
    if (!given && !lua_istable(L, 2)) lcl_expected(L, 2, "mask", "an array or a table of booleans");
    unsigned axis = lcl_optional_axis(L, 3, &array->view.shape, 0);
    struct lcl_node *mask = lcl_check_value(L, 2, "mask", array->context, LCL_BOOL);
    lcl_check_mask_fits(L, mask, &array->view.shape, axis);
    return lcl_push_filtered(L, array, axis, mask);
}

/* With several axes, each one's positions are a deferred lookup, which divides faster than `//`. */
static int nonzero(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct lcl_context *context = array->context;
    const struct lcl_shape *shape = &array->view.shape;
    if (shape->rank == 0)
        lcl_error(L, "an array of shape {} has no positions; use :reshape{1} first");
    struct lcl_queue *queue = lcl_array_queue(L, array);
    struct lcl_node *mask = lcl_convert(L, lcl_array_node(L, array), LCL_BOOL);
    struct lcl_shape all = lcl_line(lcl_size_of(shape));
    if (shape->rank == 1) {
        struct lcl_view kept = keep(L, queue, counting(L, context, shape, LCL_INT64), mask);
        return lcl_push_bounded(L, &kept, lcl_between(1, (int64_t)all.length[0]));
    }
    struct lcl_view kept = keep(
        L, queue, lcl_convert(L, lcl_positions(L, shape), lcl_position_type(all.length[0])), mask);
    struct lcl_node *places = lcl_load(L, &kept);
    for (unsigned axis = 0; axis < shape->rank; axis++) {
        struct lcl_shape line = lcl_line(shape->length[axis]);
        struct lcl_layout along = {0};
        along.stride[axis] = 1;
        struct lcl_node *grid =
            lcl_reindex(L, counting(L, context, &line, LCL_INT64), shape, &along);
        lcl_push_node(L, context, lcl_gather(L, lcl_reshape(L, grid, &all), 0, places));
    }
    return (int)shape->rank;
}

const struct lcl_function lcl_filter_methods[] = {
    {"filter", filter, 3}, {"nonzero", nonzero, 1}, {0}};
