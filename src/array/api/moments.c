/* mean, var and std. */
#include "array/api/reductions.h"

#include "base/arguments.h"

#include <float.h>
#include <math.h>

/* What sums are divided by: one for each, or if there is no node, the same for all. */
struct divisor {
    struct lcl_node *node;
    double value;
};

static struct lcl_node *apply(const struct lcl_request *request, enum lcl_operator which,
                              struct lcl_node *a, struct lcl_node *b) {
    return lcl_apply(request->L, request->context, which, a, b, NULL);
}

/* `skipped` may be NULL. */
static struct lcl_node *zero_where(const struct lcl_request *request, struct lcl_node *skipped,
                                   struct lcl_node *node) {
    if (!skipped) return node;
    return lcl_apply(request->L, request->context, LCL_WHERE, skipped,
                     lcl_number(request->L, node->view.type, 0), node);
}

static enum lcl_dtype mean_type(const struct lcl_request *request, enum lcl_dtype type) {
    return lcl_is_inexact(type) ? type : lcl_widest_float(request->context);
}

/* Small integers are summed as integers, which is exact and needs no double arithmetic. */
static struct lcl_node *sum_for_mean(struct lcl_request request, struct lcl_node *node) {
    enum lcl_dtype type = node->view.type;
    bool exact = lcl_dtype_size(type) < sizeof(cl_long) && request.count <= INT32_MAX;
    request.node = node;
    return lcl_reduce_as(
        &request, lcl_computing_type(exact ? lcl_sum_type(type) : mean_type(&request, type)));
}

/* How many are not `skipped`, which may be NULL. */
static struct divisor count_kept(struct lcl_request request, struct lcl_node *skipped) {
    if (!skipped) return (struct divisor){.value = (double)request.count};
    request.node = apply(&request, LCL_NOT, skipped, NULL);
    return (struct divisor){
        .node = lcl_reduce_as(&request, request.count <= INT32_MAX ? LCL_INT32 : LCL_INT64)};
}

static struct lcl_node *quotient(const struct lcl_request *request, struct lcl_node *sums,
                                 enum lcl_dtype type, struct divisor by) {
    lua_State *L = request->L;
    type = lcl_computing_type(type);
    return apply(request, LCL_DIVIDE, lcl_convert(L, sums, type),
                 by.node ? lcl_convert(L, by.node, type) : lcl_number(L, type, by.value));
}

/* A plain single result is finished on the host, which saves a launch. It rounds as the device
 * would. */
static int push_quotient(const struct lcl_request *request, struct lcl_node *sums,
                         enum lcl_dtype type, struct divisor by, bool root) {
    lua_State *L = request->L;
    if (lcl_gives_array(request) || by.node || (type != LCL_FLOAT32 && type != LCL_FLOAT64)) {
        struct lcl_node *node = quotient(request, sums, type, by);
        if (root) node = apply(request, LCL_SQRT, node, NULL);
        return lcl_push_reduced(request, lcl_convert(L, node, type));
    }
    lcl_push_reduced(request, sums);
    bool single = request->array->view.type == LCL_FLOAT32 || sums->view.type == LCL_FLOAT32;
    double value = lua_tonumber(L, -1) / (single ? (float)by.value : by.value);
    if (root) value = sqrt(single ? (float)value : value);
    lua_pushnumber(L, single ? (float)value : value);
    return 1;
}

/* They are on top of the stack. `*type` grows to hold those of an array. */
static struct lcl_node *check_weights(const struct lcl_request *request, enum lcl_dtype *type) {
    lua_State *L = request->L;
    const struct lcl_array *given = lcl_test(L, -1, &lcl_array_class, "weights");
    if (given)
        *type = mean_type(
            request, lcl_promote(request->node->view.type, given->view.type, request->context));
    struct lcl_node *weights =
        lcl_check_value(L, lua_gettop(L), "weights", request->context, lcl_computing_type(*type));
    return lcl_beside(L, weights, "weights", &request->node->view.shape, request->reduction.axes);
}

static int mean(lua_State *L) {
    struct lcl_request request = lcl_read_request(L, LCL_SUM, "skip_nan", "weights");
    struct lcl_node *terms = request.node,
                    *skipped = lcl_skipped(L, request.options, request.context, terms);
    enum lcl_dtype type = mean_type(&request, terms->view.type);
    struct divisor by = {0};
    if (lcl_option(L, request.options, "weights")) {
        struct lcl_node *weights = check_weights(&request, &type);
        terms = apply(&request, LCL_MULTIPLY, lcl_convert(L, terms, weights->view.type), weights);
        by.node = sum_for_mean(request, zero_where(&request, skipped, weights));
    } else {
        by = count_kept(request, skipped);
    }
    return push_quotient(&request, sum_for_mean(request, zero_where(&request, skipped, terms)),
                         type, by, false);
}

/* Large integers that lie close together would all round to one float. Their distances from the
 * least have the same spread. */
static struct lcl_node *distances(struct lcl_request request) {
    lua_State *L = request.L;
    request.reduction.fold = LCL_LEAST;
    request.reduction.keep = true;
    struct lcl_node *least = lcl_reduce_as(&request, request.node->view.type);
    return apply(&request, LCL_SUBTRACT, lcl_convert(L, request.node, LCL_UINT64),
                 lcl_convert(L, least, LCL_UINT64));
}

/* The middle sixteenth of the longest reduced axis; or NULL where reading all twice costs little,
 * because they are few or lie in rows that one kernel goes through twice. */
static struct lcl_node *sample_of(const struct lcl_request *request) {
    enum { SHARE = 16, SHORT_AXIS = 256, SHORT_ROW = 4096, FEW = 1 << 20 };
    struct lcl_view part = lcl_packed_view(NULL, LCL_BOOL, &request->node->view.shape);
    size_t *length = NULL;
    for (unsigned i = 0; i < part.shape.rank; i++)
        if ((request->reduction.axes >> i & 1) && (!length || part.shape.length[i] > *length))
            length = &part.shape.length[i];
    if (!length) return NULL;
    bool is_row = request->count <= SHORT_ROW && request->reduction.axes >> (part.shape.rank - 1);
    if (*length < SHORT_AXIS || is_row || lcl_node_size(request->node) < FEW) return NULL;
    size_t taken = *length / SHARE;
    part.layout.offset =
        (ptrdiff_t)(*length - taken) / 2 * part.layout.stride[length - part.shape.length];
    *length = taken;
    return lcl_reindex(request->L, request->node, &part.shape, &part.layout);
}

/* The mean of the `count` elements of `node`, in a shape that broadcasts. */
static struct lcl_node *centre_of(struct lcl_request request, struct lcl_node *node,
                                  struct divisor count, enum lcl_dtype type) {
    request.reduction.keep = true;
    struct lcl_node *sums = sum_for_mean(request, node);
    if (count.node) count.node = lcl_reshape(request.L, count.node, &sums->view.shape);
    return quotient(&request, sums, type, count);
}

/* The real part of `a` times the conjugate of `b`. */
static struct lcl_node *inner_product(const struct lcl_request *request, struct lcl_node *a,
                                      struct lcl_node *b) {
    lua_State *L = request->L;
    if (!lcl_is_complex(a->view.type)) return apply(request, LCL_MULTIPLY, a, b);
    struct lcl_node *re = inner_product(request, lcl_part(L, a, false), lcl_part(L, b, false));
    return apply(request, LCL_ADD, re,
                 inner_product(request, lcl_part(L, a, true), lcl_part(L, b, true)));
}

/* The deviations' squares have too much if they are from another centre than their mean. That
 * excess stays finite, so that a sum of squares that overflows gives infinity. */
static struct lcl_node *without_excess(const struct lcl_request *request, struct lcl_node *squares,
                                       struct lcl_node *deviations) {
    enum lcl_dtype real = squares->view.type;
    struct lcl_node *sum = sum_for_mean(*request, deviations),
                    *drift = quotient(request, sum, sum->view.type, count_kept(*request, NULL)),
                    *most = lcl_number(request->L, real, real == LCL_FLOAT32 ? FLT_MAX : DBL_MAX),
                    *excess = apply(request, LCL_MINIMUM, inner_product(request, sum, drift), most);
    return apply(request, LCL_MAXIMUM, apply(request, LCL_SUBTRACT, squares, excess),
                 lcl_number(request->L, real, 0));
}

/* The count less `ddof`. Where none is left, it is NumPy's: 0, or NaN if those are skipped. */
static struct divisor freedom(const struct lcl_request *request, struct divisor count,
                              enum lcl_dtype real) {
    lua_State *L = request->L;
    double ddof = lcl_option(L, request->options, "ddof") ? lcl_check_number(L, -1, "ddof") : 0;
    if (!(ddof >= 0)) lcl_expected(L, -1, "ddof", "a number from 0");
    if (!count.node) return (struct divisor){.value = fmax(count.value - ddof, 0)};
    struct lcl_node *left =
        apply(request, LCL_SUBTRACT, lcl_convert(L, count.node, real), lcl_number(L, real, ddof));
    return (struct divisor){.node =
                                lcl_apply(L, request->context, LCL_WHERE,
                                          apply(request, LCL_GREATER, left, lcl_number(L, real, 0)),
                                          left, lcl_number(L, real, NAN))};
}

/* The mean of the squares less the square of the mean cancels badly, so the elements are centred
 * first. The mean of a sixteenth of them lies so close to the true one that it loses 4 bits at
 * worst, and saves a pass; but a sample might be all NaN. */
static int spread(lua_State *L, bool root) {
    struct lcl_request request = lcl_read_request(L, LCL_SUM, "skip_nan", "ddof");
    struct lcl_node *skipped = lcl_skipped(L, request.options, request.context, request.node);
    enum lcl_dtype type = mean_type(&request, request.node->view.type);
    if (lcl_rounds_integers(request.node->view.type, request.context))
        request.node = distances(request);
    struct lcl_node *sample = skipped ? NULL : sample_of(&request);
    struct divisor count = count_kept(request, skipped), sampled = count;
    if (sample) {
        size_t results = lcl_node_size(request.node) / request.count,
               each = lcl_node_size(sample) / results;
        sampled.value = (double)each;
    }
    struct lcl_node *centre = centre_of(
        request, sample ? sample : zero_where(&request, skipped, request.node), sampled, type);
    struct lcl_node *deviations = zero_where(
        &request, skipped,
        apply(&request, LCL_SUBTRACT, lcl_convert(L, request.node, centre->view.type), centre));
    struct lcl_node *squares =
        sum_for_mean(request, inner_product(&request, deviations, deviations));
    if (sample) squares = without_excess(&request, squares, deviations);
    return push_quotient(&request, squares, lcl_real_type(type),
                         freedom(&request, count, squares->view.type), root);
}

static int var(lua_State *L) {
    return spread(L, false);
}

static int std(lua_State *L) {
    return spread(L, true);
}

const struct lcl_function lcl_moment_methods[] = {
    {"mean", mean, 2}, {"var", var, 2}, {"std", std, 2}, {0}};
