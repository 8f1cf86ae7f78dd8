/* cumsum and scan. */
#include "array/algorithms/algorithms.h"

#include "array/algorithms/scan_tiles.h"
#include "array/array.h"

extern const char lcl_scan_cl[], lcl_scan_columns_cl[];

struct scan {
    lua_State *L;
    struct lcl_queue *queue;
    const struct lcl_snippet *combiner; /* NULL for a sum */
    uint64_t identity;
    size_t outer, length, inner; /* the sizes before, of and after the axis */
};

static void begin(const struct scan *scan, struct lcl_job *job, struct lcl_node *node) {
    lcl_job_begin(scan->L, job, scan->queue);
    job->combiner = scan->combiner;
    job->title = scan->combiner ? "scan" : "cumsum";
    lcl_job_input(job, node, &node->view.shape);
    lcl_define_combining(job, "T0", scan->identity);
}

static void scan_lines(const struct scan *scan, struct lcl_node *node, struct lcl_block *out) {
    struct lcl_tiles tiles;
    begin(scan, &tiles.job, node);
    tiles.lines = scan->outer;
    tiles.length = scan->length;
    lcl_tiles_build(&tiles, lcl_scan_cl, node->view.type, true);
    if (lcl_tiles_need_two_passes(&tiles)) lcl_tiles_run(&tiles, "scan", NULL);
    lcl_tiles_run(&tiles, "scan", out);
}

/* Columns too few to fill the device are cut into parts, whose totals are scanned in turn. */
static void scan_columns(const struct scan *scan, struct lcl_node *node, struct lcl_block *out) {
    enum {
        GPU_BATCH = 8,
        GPU_ITEMS = 1024,
        GPU_SPAN = 32,
        SHORT_LOOP_SPAN = 256,
        CPU_STRIP = 1024,
        CPU_ELEMENTS = 1 << 16
    };
    struct lcl_job job;
    begin(scan, &job, node);
    bool gpu = job.tuning.gpu;
    size_t strip = gpu ? 1 : CPU_STRIP, width = LCL_MIN(strip, scan->inner);
    size_t columns = scan->outer * lcl_divide_up(scan->inner, strip);
    size_t wanted = LCL_MAX(job.tuning.units * (gpu ? GPU_ITEMS : 2) / LCL_MAX(columns, 1), 1);
    size_t span = LCL_MAX(lcl_divide_up(scan->length, wanted),
                          gpu ? GPU_SPAN : CPU_ELEMENTS / LCL_MAX(width, 1));
    if (job.tuning.quirks & LCL_SHORT_LOOPS) span = LCL_MIN(span, SHORT_LOOP_SPAN);
    size_t parts = lcl_divide_up(scan->length, span), items = columns * parts;
    /* A CPU pays for each group, so short columns share one. */
    size_t group = gpu || scan->length * width >= CPU_STRIP
                       ? job.tuning.group
                       : LCL_MIN(scan->queue->device->max_group_size, 64);
    lcl_job_define(&job, "STRIP", (int64_t)strip);
    lcl_job_define(&job, "BATCH", gpu ? GPU_BATCH : 1);
    LCL_JOB_BUILD(&job, 1, lcl_scan_combine_cl, lcl_scan_columns_cl);

    struct lcl_block *starts = NULL;
    for (bool writing = parts == 1;; writing = true) {
        struct lcl_shape shape = {3, {scan->outer, parts, scan->inner}};
        struct lcl_view totals = {.block = out};
        if (!writing) totals = lcl_new_view(scan->L, scan->queue, node->view.type, &shape);
        LCL_JOB_RUN(&job, "scan_columns", lcl_divide_up(items, group), group, LCL_OUT(totals.block),
                    LCL_IN(starts), LCL_INDEX(items), LCL_INDEX(scan->length),
                    LCL_INDEX(scan->inner), LCL_INDEX(span), LCL_INDEX(parts),
                    LCL_VALUE(cl_uint, writing));
        if (writing) return;
        struct scan of_totals = *scan;
        of_totals.length = parts;
        starts = lcl_new_view(scan->L, scan->queue, totals.type, &shape).block;
        scan_columns(&of_totals, lcl_leaf(scan->L, &totals), starts);
    }
}

/* Without an axis at `index`, the elements are taken in row-major order and the result is flat. */
static int push_scan(struct scan *scan, struct lcl_node *node, enum lcl_scalar type, int index) {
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
    if (scan->inner == 1 && (scan->outer == 1 || scan->length >= SHORTEST_LINE))
        scan_lines(scan, node, result.block);
    else
        scan_columns(scan, node, result.block);
    return lcl_push_result(L, &result);
}

static int cumsum(lua_State *L) {
    const struct lcl_array *array = lcl_self(L, &lcl_array_class);
    enum lcl_scalar type = lcl_sum_type(array->type);
    /* Sums wrap only if they are unsigned, and only -0 leaves every float as it is. */
    enum lcl_scalar working = lcl_is_float(type) ? type : LCL_ULONG;
    struct scan scan = {L, lcl_array_queue(L, array),
                        .identity = lcl_number(L, working, -0.0)->bits};
    return push_scan(&scan, lcl_convert(L, array->context, lcl_array_node(L, array), working), type,
                     2);
}

static int custom_scan(lua_State *L) {
    const struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct scan scan = {
        L, lcl_array_queue(L, array),
        .identity = lcl_check_element(L, 3, array->type, &(struct lcl_path){.name = "identity"})};
    scan.combiner = lcl_check_combiner(L, 2, array->context, array->type);
    return push_scan(&scan, lcl_array_node(L, array), array->type, 4);
}

const struct lcl_function lcl_scan_methods[] = {
    {"cumsum", cumsum, 2}, {"scan", custom_scan, 4}, {0}};
