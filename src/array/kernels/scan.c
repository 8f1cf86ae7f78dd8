/* cumsum and scan. */
#include "array/kernels/algorithms.h"

#include "array/api/array.h"
#include "array/kernels/scan_tiles.h"
#include "array/run/snippet.h"

extern const char lcl_scan_cl[], lcl_scan_columns_cl[];

struct scan {
    struct lcl_algorithm algorithm;
    lua_State *L;
    struct lcl_queue *queue;
    const struct lcl_snippet *combiner; /* NULL for a sum */
    uint64_t identity;
    size_t outer, length, inner; /* the sizes before, of and after the axis */
    struct lcl_block *out;
};

static enum lcl_dtype begin(const struct scan *scan, struct lcl_launcher *launcher) {
    launcher->combiner = scan->combiner;
    launcher->title = scan->combiner ? "scan" : "cumsum";
    lcl_define_combining(launcher, "T0", scan->identity);
    return scan->algorithm.inputs[0]->view.type;
}

static void scan_lines(struct lcl_launcher *launcher, void *self) {
    const struct scan *scan = self;
    struct lcl_tiles tiles = {launcher, scan->outer, .length = scan->length};
    lcl_tiles_build(&tiles, lcl_scan_cl, begin(scan, launcher), true);
    if (lcl_tiles_need_two_passes(&tiles)) lcl_tiles_run(&tiles, "scan", NULL);
    lcl_tiles_run(&tiles, "scan", scan->out);
}

/* Columns too few to fill the device are cut into parts, whose totals are scanned in turn. */
static void scan_columns(struct lcl_launcher *launcher, void *self) {
    enum {
        GPU_BATCH = 8,
        GPU_ITEMS = 1024,
        GPU_SPAN = 32,
        SHORT_LOOP_SPAN = 256,
        CPU_STRIP = 1024,
        CPU_ELEMENTS = 1 << 16
    };
    const struct scan *scan = self;
    enum lcl_dtype type = begin(scan, launcher);
    bool gpu = launcher->tuning.gpu;
    size_t strip = gpu ? 1 : CPU_STRIP, width = LCL_MIN(strip, scan->inner);
    size_t columns = scan->outer * lcl_divide_up(scan->inner, strip);
    size_t wanted =
        LCL_MAX(launcher->tuning.units * (gpu ? GPU_ITEMS : 2) / LCL_MAX(columns, 1), 1);
    size_t span = LCL_MAX(lcl_divide_up(scan->length, wanted),
                          gpu ? GPU_SPAN : CPU_ELEMENTS / LCL_MAX(width, 1));
    if (launcher->tuning.quirks & LCL_SHORT_LOOPS) span = LCL_MIN(span, SHORT_LOOP_SPAN);
    size_t parts = lcl_divide_up(scan->length, span), items = columns * parts;
    /* A CPU pays for each group, so short columns share one. */
    size_t group = gpu || scan->length * width >= CPU_STRIP
                       ? launcher->tuning.group
                       : LCL_MIN(scan->queue->device->max_group_size, 64);
    lcl_define(launcher, "STRIP", (int64_t)strip);
    lcl_define(launcher, "BATCH", gpu ? GPU_BATCH : 1);
    LCL_BUILD(launcher, 1, lcl_scan_combine_cl, lcl_scan_columns_cl);

    struct lcl_block *starts = NULL;
    for (bool writing = parts == 1;; writing = true) {
        struct lcl_shape shape = {3, {scan->outer, parts, scan->inner}};
        struct lcl_view totals = {.block = scan->out};
        if (!writing) totals = lcl_new_view(scan->L, scan->queue, type, &shape);
        LCL_LAUNCH(launcher, "scan_columns", lcl_divide_up(items, group), group,
                   LCL_OUT(totals.block), LCL_IN(starts), LCL_INDEX(items), LCL_INDEX(scan->length),
                   LCL_INDEX(scan->inner), LCL_INDEX(span), LCL_INDEX(parts),
                   LCL_VALUE(cl_uint, writing));
        if (writing) return;
        struct scan of_totals = *scan;
        of_totals.length = parts;
        of_totals.out = starts = lcl_new_view(scan->L, scan->queue, type, &shape).block;
        of_totals.algorithm.inputs[0] = lcl_load(scan->L, &totals);
        lcl_run_algorithm(scan->L, scan->queue, &of_totals.algorithm);
    }
}

/* Without an axis at `index`, the elements are taken in row-major order and the result is flat. */
static int push_scan(struct scan *scan, struct lcl_node *node, enum lcl_dtype type, int index) {
    enum { SHORTEST_LINE = 32 };
    lua_State *L = scan->L;
    bool flat = lua_isnoneornil(L, index);
    struct lcl_shape shape = flat ? lcl_line(lcl_size_of(&node->view.shape)) : node->view.shape;
    unsigned axis = flat ? 0 : lcl_check_axis(L, index, &shape);
    scan->outer = lcl_size_between(&shape, 0, axis);
    scan->length = shape.length[axis];
    scan->inner = lcl_size_between(&shape, axis + 1, shape.rank);
    struct lcl_view result = lcl_new_view(L, scan->queue, type, &shape);
    if (lcl_size_of(&shape) == 0) return lcl_push_result(L, &result);
    bool by_lines = scan->inner == 1 && (scan->outer == 1 || scan->length >= SHORTEST_LINE);
    scan->algorithm = (struct lcl_algorithm){{node}, .run = by_lines ? scan_lines : scan_columns};
    scan->out = result.block;
    lcl_run_algorithm(L, scan->queue, &scan->algorithm);
    return lcl_push_result(L, &result);
}

static int cumsum(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    enum lcl_dtype type = lcl_sum_type(array->view.type);
    /* Sums wrap only if they are unsigned, and only -0 leaves every float as it is. */
    enum lcl_dtype working = lcl_is_float(type) ? type : LCL_UINT64;

    struct scan scan = {
        .L = L, lcl_array_queue(L, array), .identity = lcl_is_float(type) ? lcl_top_bit(type) : 0};
    return push_scan(&scan, lcl_convert(L, lcl_array_node(L, array), working), type, 2);
}

static int custom_scan(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct scan scan = {.L = L,
                        lcl_array_queue(L, array),
                        .identity = lcl_check_element(L, 3, array->view.type,
                                                      &(struct lcl_path){.name = "identity"})};
    scan.combiner = lcl_check_combiner(L, 2, array->context, array->view.type);
    return push_scan(&scan, lcl_array_node(L, array), array->view.type, 4);
}

const struct lcl_function lcl_scan_methods[] = {
    {"cumsum", cumsum, 2}, {"scan", custom_scan, 4}, {0}};
