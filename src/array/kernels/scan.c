/* cumsum, cumprod and scan. */
#include "array/kernels/algorithms.h"

#include "array/api/reductions.h"
#include "array/kernels/scan_tiles.h"
#include "array/run/snippet.h"
#include "base/arguments.h"

extern const char lcl_scan_cl[], lcl_scan_columns_cl[];

struct scan {
    struct lcl_algorithm algorithm; /* a second input marks where segments start */
    lua_State *L;
    struct lcl_queue *queue;
    enum lcl_fold fold;
    const struct lcl_snippet *combiner; /* for a custom fold */
    struct lcl_node *neutral;
    bool exclusive, initial;
    size_t outer, length, inner; /* the sizes before, of and after the axis */
    struct lcl_block *out;
};

static enum lcl_dtype begin(const struct scan *scan, struct lcl_launcher *launcher) {
    enum lcl_dtype type = scan->algorithm.inputs[0]->view.type;
    launcher->combiner = scan->combiner;
    launcher->title = scan->combiner ? "scan" : scan->fold == LCL_SUM ? "cumsum" : "cumprod";
    lcl_define_fold(launcher, "T0", scan->fold, scan->neutral->element);
    lcl_define(launcher, "COMPLEX", lcl_is_complex(type));
    lcl_define(launcher, "SEGMENTED", scan->algorithm.inputs[1] != NULL);
    lcl_define_text(launcher, "FLAG",
                    lcl_c_name(lcl_is_complex(type) ? LCL_INT64 : lcl_signed_twin(type)));
    lcl_define(launcher, "EXCLUSIVE", scan->exclusive);
    lcl_define(launcher, "INITIAL", scan->initial);
    return type;
}

/* That of S in scan_combine.cl. */
static size_t sum_size(const struct scan *scan) {
    size_t size = lcl_dtype_size(scan->algorithm.inputs[0]->view.type);
    return scan->algorithm.inputs[1] ? 2 * size : size;
}

static void scan_lines(struct lcl_launcher *launcher, void *self) {
    const struct scan *scan = self;
    struct lcl_tiles tiles = {launcher, scan->outer, scan->length, .sum_size = sum_size(scan)};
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
    /* Intel's runtime allows no groups for a kernel with much more private memory. */
    size_t strip = gpu ? 1 : CPU_STRIP * sizeof(cl_long) / LCL_MAX(sum_size(scan), sizeof(cl_long)),
           width = LCL_MIN(strip, scan->inner);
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

    struct lcl_block *earlier = NULL;
    for (bool writing = parts == 1;; writing = true) {
        struct lcl_shape shape = {3, {scan->outer, parts, scan->inner}};
        struct lcl_view totals = {.block = scan->out}, restarts = {0};
        if (!writing) totals = lcl_new_view(scan->L, scan->queue, type, &shape);
        if (!writing && scan->algorithm.inputs[1])
            restarts = lcl_new_view(scan->L, scan->queue, LCL_BOOL, &shape);
        LCL_LAUNCH(launcher, "scan_columns", lcl_divide_up(items, group), group,
                   LCL_OUT(totals.block), LCL_OUT(restarts.block), LCL_IN(earlier),
                   LCL_INDEX(items), LCL_INDEX(scan->length), LCL_INDEX(scan->inner),
                   LCL_INDEX(span), LCL_INDEX(parts), LCL_VALUE(cl_uint, writing));
        if (writing) return;
        struct scan of_totals = *scan;
        of_totals.length = parts;
        of_totals.exclusive = of_totals.initial = false;
        of_totals.out = earlier = lcl_new_view(scan->L, scan->queue, type, &shape).block;
        of_totals.algorithm.inputs[0] = lcl_load(scan->L, &totals);
        if (restarts.block) of_totals.algorithm.inputs[1] = lcl_load(scan->L, &restarts);
        lcl_run_algorithm(scan->L, scan->queue, &of_totals.algorithm);
    }
}

/* The types that kernels can add and multiply. Integers wrap only if they are unsigned. */
static enum lcl_dtype working_type(enum lcl_dtype type) {
    if (lcl_is_inexact(type)) return lcl_computing_type(type);
    return lcl_dtype_size(type) == sizeof(cl_uint) ? LCL_UINT32 : LCL_UINT64;
}

struct request {
    struct scan scan;
    struct lcl_array *array;
    struct lcl_node *node;
    struct lcl_shape shape; /* the array's, or without an axis a line */
    unsigned axis;
    int options;
};

static struct lcl_node *check_segments(const struct request *request) {
    lua_State *L = request->scan.L;
    const struct lcl_array *given = lcl_test(L, -1, &lcl_array_class, "segments");
    if (given ? given->view.type != LCL_BOOL : !lua_istable(L, -1))
        lcl_expected(L, -1, "segments", "booleans, which are true where a segment starts");
    struct lcl_node *starts =
        lcl_check_value(L, lua_gettop(L), "segments", request->array->context, LCL_BOOL);
    return lcl_beside(L, starts, "segments",
                      starts->view.shape.rank == 1 ? &request->shape : &request->node->view.shape,
                      1U << request->axis);
}

/* Without an axis at `index`, the elements are taken in row-major order and the result is flat. */
static struct request read_request(lua_State *L, enum lcl_fold fold, int index) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct request request = {.scan = {.L = L, lcl_array_queue(L, array), .fold = fold}, array};
    struct scan *scan = &request.scan;
    if (lua_istable(L, index))
        request.options = LCL_OPTIONS(L, index, "axis", "exclusive", "include_initial", "segments",
                                      fold == LCL_CUSTOM_FOLD ? NULL : "skip_nan", "type");
    request.node = lcl_array_node(L, array);
    request.shape = lcl_line(lcl_node_size(request.node));
    if (request.options ? lcl_option(L, index, "axis") : !lua_isnoneornil(L, index)) {
        request.shape = array->view.shape;
        request.axis = lcl_check_axis(L, request.options ? -1 : index, &request.shape);
    }
    scan->exclusive = lcl_option_flag(L, request.options, "exclusive", false);
    scan->initial = lcl_option_flag(L, request.options, "include_initial", false);
    if (scan->exclusive && scan->initial)
        lcl_error(L, "exclusive results start with the identity already, so give either that or "
                     "include_initial");
    if (lcl_option(L, request.options, "segments"))
        scan->algorithm.inputs[1] = check_segments(&request);
    return request;
}

/* `node` has the type of the neutral element. The kernels store `stored`, which is as large. */
static int push_scan(struct request *request, struct lcl_node *node, enum lcl_dtype stored,
                     enum lcl_dtype type) {
    enum { SHORTEST_LINE = 32 };
    struct scan *scan = &request->scan;
    lua_State *L = scan->L;
    struct lcl_context *context = request->array->context;
    struct lcl_shape *shape = &request->shape;
    scan->outer = lcl_size_between(shape, 0, request->axis);
    scan->length = shape->length[request->axis];
    scan->inner = lcl_size_between(shape, request->axis + 1, shape->rank);
    shape->length[request->axis] += scan->initial;
    lcl_check_shape_size(L, shape);
    if (lcl_node_size(node) == 0)
        return lcl_push_node(L, context, lcl_expand(L, lcl_convert(L, scan->neutral, type), shape));

    struct lcl_view result = lcl_new_view(L, scan->queue, stored, shape);
    bool by_lines = scan->inner == 1 && (scan->outer == 1 || scan->length >= SHORTEST_LINE);
    scan->algorithm.inputs[0] = node;
    scan->algorithm.wide = lcl_size_of(shape) >= LCL_WIDE_FROM;
    scan->algorithm.run = by_lines ? scan_lines : scan_columns;
    scan->out = result.block;
    lcl_run_algorithm(L, scan->queue, &scan->algorithm);
    return stored == type ? lcl_push_result(L, &result)
                          : lcl_push_node(L, context, lcl_convert(L, lcl_load(L, &result), type));
}

/* Only -0 leaves every float as it is, but a result that has no terms should be 0. */
static struct lcl_node *neutral_of(const struct scan *scan, enum lcl_dtype type) {
    lua_State *L = scan->L;
    if (scan->fold == LCL_PRODUCT) return lcl_number(L, type, 1);
    return lcl_number(L, type, scan->exclusive || scan->initial ? 0.0 : -0.0);
}

static int accumulate(lua_State *L, enum lcl_fold fold) {
    struct request request = read_request(L, fold, 2);
    enum lcl_dtype type = lcl_read_terms(L, request.options, request.array->context, fold,
                                         &request.node),
                   working = working_type(type);
    request.scan.neutral = neutral_of(&request.scan, working);
    bool is_as_large = lcl_dtype_size(type) == lcl_dtype_size(working);
    return push_scan(&request, lcl_convert(L, request.node, working), is_as_large ? type : working,
                     type);
}

static int cumsum(lua_State *L) {
    return accumulate(L, LCL_SUM);
}

static int cumprod(lua_State *L) {
    return accumulate(L, LCL_PRODUCT);
}

static int custom_scan(lua_State *L) {
    struct request request = read_request(L, LCL_CUSTOM_FOLD, 4);
    struct lcl_context *context = request.array->context;
    enum lcl_dtype type = request.array->view.type, working = lcl_computing_type(type);
    request.scan.neutral =
        lcl_check_constant(L, 3, working, &(struct lcl_path){.name = "identity"});
    request.scan.combiner = lcl_check_combiner(L, 2, context, working);
    return push_scan(&request, lcl_convert(L, request.node, working), working, type);
}

const struct lcl_function lcl_scan_methods[] = {
    {"cumsum", cumsum, 2}, {"cumprod", cumprod, 2}, {"scan", custom_scan, 4}, {0}};
