/* Puts values in equal bins, whose edges are exactly NumPy's. */
#include "array/kernels/algorithms.h"

#include "array/api/array.h"
#include "array/graph/bounds.h"
#include "array/kernels/scatter.h"
#include "base/arguments.h"
#include "base/scratch.h"
#include "memory/transfer.h"

#include <math.h>
#include <string.h>

extern const char lcl_histogram_cl[], lcl_histogram_places_cl[];

/* The least value of the type that is not below `edge`, or for a float, the nearest. */
static double fitted(enum lcl_dtype type, double edge) {
    if (lcl_is_float(type)) return type == LCL_FLOAT32 ? (float)edge : edge;
    return fmax(ceil(edge), lcl_least_of(type));
}

static uint64_t bits_of(lua_State *L, enum lcl_dtype type, double value) {
    uint64_t bits;
    lua_pushnumber(L, value);
    if (!lcl_to_element(L, -1, type, &bits))
        bits = lcl_is_signed(type) ? (uint64_t)lcl_end_of(type) - 1 : UINT64_MAX;
    lua_pop(L, 1);
    return bits;
}

/* Integers are binned as integers, which no float could do for all of them. `reached` is 0 if none
 * of the type's values is in the range. */
static struct lcl_bins make_bins(lua_State *L, struct lcl_queue *queue, enum lcl_dtype type,
                                 size_t count, double low, double high) {
    bool real = lcl_is_float(type);
    size_t size = lcl_dtype_size(type);
    struct lcl_shape shape = lcl_line(count + 1);
    struct lcl_view edges = lcl_new_view(L, queue, type, &shape);
    struct lcl_bins bins = {.edges = edges.block};
    char *table = lcl_scratch(L, count + 1, size);
    double step = (high - low) / (double)count, previous = -INFINITY;
    for (size_t i = 0; i <= count; i++) {
        double exact = i == count ? high : (double)i * step + low, edge = fitted(type, exact);
        if (real) exact = edge;
        if (!(exact > previous && exact < INFINITY))
            lcl_error(L, "%s cannot hold the distinct edges of %zu bins from %.17g to %.17g",
                      lcl_dtype_name(real ? type : LCL_FLOAT64), count, low, high);
        previous = exact;
        memcpy(table + i * size, &(uint64_t){bits_of(L, type, edge)}, size);
        bins.reached += i < count && (real || edge < lcl_end_of(type));
    }
    double least = fitted(type, low), greatest = real ? high : floor(high);
    if (!real && greatest < least) bins.reached = 0;
    lcl_upload(L, &(struct lcl_route){.queue = queue}, edges.block, 0, table, (count + 1) * size);
    bins.low = bits_of(L, type, least);
    bins.high = bits_of(L, type, greatest);
    bins.scale = bits_of(L, real ? type : LCL_FLOAT32, 1 / step);
    bins.start = real ? 0 : (float)((least - low) / step);
    return bins;
}

struct binning {
    struct lcl_algorithm algorithm; /* its input is the values */
    struct lcl_queue *queue;
    size_t count;
    struct lcl_bins bins;
    struct lcl_view places;
};

/* (x, bins, low, high) */
static struct binning read_binning(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct lcl_queue *queue = lcl_array_queue(L, array);
    enum lcl_dtype type = lcl_computing_type(array->view.type);
    if (lcl_is_complex(type)) lcl_refuse_order(L, type);
    if (lcl_dtype_size(type) < sizeof(cl_int)) type = LCL_INT32;
    size_t count = (size_t)lcl_check_integer(L, 2, "bins", 1, LCL_MAX_SIZE - 1);
    double low = lcl_check_number(L, 3, "low"), high = lcl_check_number(L, 4, "high");
    if (!isfinite(low) || !isfinite(high) || low > high)
        lcl_error(L, "the range must be finite and not run backwards, and is %.17g to %.17g", low,
                  high);
    double margin = low == high ? 0.5 : 0;
    struct lcl_bins bins = make_bins(L, queue, type, count, low - margin, high + margin);
    return (struct binning){
        {.inputs = {lcl_convert(L, lcl_array_node(L, array), type)}}, queue, count, .bins = bins};
}

static int count_in_bins(lua_State *L) {
    struct binning binning = read_binning(L);
    struct lcl_view counts = lcl_zeros(L, binning.queue, LCL_INT64, binning.count);
    struct lcl_scatter scatter = {.update = LCL_ADD_AT,
                                  .keys = binning.algorithm.inputs[0],
                                  .bins = &binning.bins,
                                  .target = counts,
                                  .outer = 1,
                                  .rows = binning.count,
                                  .inner = 1};
    if (binning.bins.reached && lcl_node_size(scatter.keys)) lcl_send(L, binning.queue, scatter);
    return lcl_push_result(L, &counts);
}

static void place(struct lcl_launcher *launcher, void *self) {
    enum { CPU_SHARE = 1 << 14, GPU_EACH = 8 };
    const struct binning *binning = self;
    const struct lcl_bins *bins = &binning->bins;
    enum lcl_dtype key = binning->algorithm.inputs[0]->view.type,
                   real = lcl_is_float(key) ? key : LCL_FLOAT32;
    size_t count = lcl_size_of(&binning->places.shape), size = lcl_dtype_size(key);
    size_t group = launcher->tuning.group,
           share = launcher->tuning.gpu ? GPU_EACH * group : CPU_SHARE;
    launcher->title = "histogram";
    lcl_define(launcher, "GROUP", (int64_t)group);
    lcl_define(launcher, "SHARE", (int64_t)share);
    lcl_define_text(launcher, "BIN", lcl_c_name(binning->places.type));
    lcl_define_text(launcher, "REAL", lcl_c_name(real));
    lcl_define_text(launcher, "DISTANCE", lcl_c_name(lcl_wrapping_type(key)));
    LCL_BUILD(launcher, 1, lcl_histogram_cl, lcl_histogram_places_cl);
    LCL_LAUNCH(launcher, "place", lcl_divide_up(count, share), group,
               LCL_OUT(binning->places.block), LCL_INDEX(count), LCL_INDEX(binning->count),
               LCL_IN(bins->edges), LCL_INDEX(bins->reached), LCL_BYTES(&bins->low, size),
               LCL_BYTES(&bins->high, size), LCL_BYTES(&bins->scale, lcl_dtype_size(real)),
               LCL_VALUE(cl_float, bins->start));
}

/* Gives each value's bin, from 1, or else the one after the last. */
static int place_in_bins(lua_State *L) {
    struct binning binning = read_binning(L);
    const struct lcl_node *values = binning.algorithm.inputs[0];
    enum lcl_dtype type = lcl_position_type(binning.count);
    if (!binning.bins.reached || lcl_node_size(values) == 0)
        return lcl_push_node(
            L, binning.queue->context,
            lcl_expand(L, lcl_constant(L, type, binning.count + 1), &values->view.shape));
    binning.places = lcl_new_view(L, binning.queue, type, &values->view.shape);
    binning.algorithm.wide = type == LCL_INT64;
    binning.algorithm.run = place;
    lcl_run_algorithm(L, binning.queue, &binning.algorithm);
    return lcl_push_bounded(L, &binning.places, lcl_between(1, (int64_t)binning.count + 1));
}

const struct lcl_function lcl_histogram_primitives[] = {
    {"count_in_bins", count_in_bins, 4}, {"place_in_bins", place_in_bins, 4}, {0}};
