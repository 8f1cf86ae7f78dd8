/* Counts values in equal bins, whose edges are exactly NumPy's. */
#include "array/algorithms/algorithms.h"

#include "array/algorithms/scatter.h"
#include "array/array.h"
#include "base/arguments.h"
#include "base/scratch.h"
#include "memory/transfer.h"

#include <math.h>

static double rounded(enum lcl_scalar type, double number) {
    return type == LCL_FLOAT ? (float)number : number;
}

static struct lcl_bins make_bins(lua_State *L, struct lcl_queue *queue, enum lcl_scalar type,
                                 size_t count, double low, double high) {
    struct lcl_shape shape = lcl_line(count + 1);
    struct lcl_view edges = lcl_new_view(L, queue, type, &shape);
    void *table = lcl_scratch(L, count + 1, lcl_dtype_size(type));
    double step = (high - low) / (double)count, previous = -INFINITY;
    for (size_t i = 0; i <= count; i++) {
        double edge = rounded(type, i == count ? high : (double)i * step + low);
        if (!(edge > previous && edge < INFINITY))
            lcl_error(L, "%s cannot hold the distinct edges of %zu bins from %.17g to %.17g",
                      lcl_dtype_name(type), count, low, high);
        if (type == LCL_FLOAT)
            ((float *)table)[i] = (float)edge;
        else
            ((double *)table)[i] = edge;
        previous = edge;
    }
    lcl_upload(L, &(struct lcl_route){.queue = queue}, edges.block, 0, table,
               lcl_view_bytes(&edges));
    return (struct lcl_bins){edges.block, lcl_number(L, type, low)->bits,
                             lcl_number(L, type, high)->bits, lcl_number(L, type, 1 / step)->bits};
}

static int histogram(lua_State *L) {
    const struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct lcl_context *context = array->context;
    struct lcl_queue *queue = lcl_array_queue(L, array);
    size_t count = (size_t)lcl_check_integer(L, 2, "bins", 1, LCL_MAX_SIZE - 1);
    double low = lcl_check_number(L, 3, "low"), high = lcl_check_number(L, 4, "high");
    if (!isfinite(low) || !isfinite(high) || low > high)
        lcl_error(L, "the range must be finite and not run backwards, and is %.17g to %.17g", low,
                  high);
    double margin = low == high ? 0.5 : 0;

    enum lcl_scalar type = lcl_is_float(array->type) ? array->type : lcl_widest_float(context);
    struct lcl_bins bins = make_bins(L, queue, type, count, low - margin, high + margin);
    struct lcl_shape shape = lcl_line(count);
    struct lcl_view counts =
        lcl_compute(L, queue, lcl_expand(L, context, lcl_constant(L, LCL_LONG, 0), &shape));
    lcl_count_in_bins(L, queue, lcl_convert(L, context, lcl_array_node(L, array), type), &bins,
                      &counts);
    return lcl_push_result(L, &counts);
}

const struct lcl_function lcl_histogram_methods[] = {{"histogram", histogram, 4}, {0}};
