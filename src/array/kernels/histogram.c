/* Counts values in equal bins, whose edges are exactly NumPy's. */
#include "array/kernels/algorithms.h"

#include "array/api/array.h"
#include "array/kernels/scatter.h"
#include "base/arguments.h"
#include "base/scratch.h"
#include "memory/transfer.h"

#include <math.h>
#include <string.h>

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

static int histogram(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);

    struct lcl_queue *queue = lcl_array_queue(L, array);
    size_t count = (size_t)lcl_check_integer(L, 2, "bins", 1, LCL_MAX_SIZE - 1);
    double low = lcl_check_number(L, 3, "low"), high = lcl_check_number(L, 4, "high");
    if (!isfinite(low) || !isfinite(high) || low > high)
        lcl_error(L, "the range must be finite and not run backwards, and is %.17g to %.17g", low,
                  high);
    double margin = low == high ? 0.5 : 0;

    enum lcl_dtype type =
        lcl_dtype_size(array->view.type) < sizeof(cl_int) ? LCL_INT32 : array->view.type;
    struct lcl_bins bins = make_bins(L, queue, type, count, low - margin, high + margin);
    struct lcl_view counts = lcl_zeros(L, queue, LCL_INT64, count);
    if (bins.reached)
        lcl_count_in_bins(L, queue, lcl_convert(L, lcl_array_node(L, array), type), &bins, &counts);
    return lcl_push_result(L, &counts);
}

const struct lcl_function lcl_histogram_methods[] = {{"histogram", histogram, 4}, {0}};
