/* The reductions as users call them: sum, mean, argmax and the rest. */
#include "array/api/array.h"

#include "array/graph/reduction.h"
#include "array/run/snippet.h"
#include "base/arguments.h"

#include <float.h>
#include <math.h>

struct request {
    lua_State *L;
    struct lcl_array *array;
    struct lcl_context *context;
    struct lcl_node *node;
    struct lcl_reduction reduction;
    bool has_axis;
    size_t count; /* of the elements in each result */
    int options;
};

static unsigned check_axes(lua_State *L, int index, const struct lcl_shape *shape) {
    if (!lua_istable(L, index)) return 1U << lcl_check_axis(L, index, shape);
    unsigned order[LCL_MAX_RANK], axes = 0;
    for (unsigned i = lcl_check_axes(L, index, shape, order); i-- > 0;) axes |= 1U << order[i];
    return axes;
}

static void read_axis(struct request *request, int index, const char *extra_key) {
    lua_State *L = request->L;
    const struct lcl_view *own = &request->array->view;
    const struct lcl_shape *shape = &request->node->view.shape;
    request->options = lua_istable(L, index) ? LCL_OPTIONS(L, index, "axis", "keep", extra_key) : 0;
    request->reduction.keep = lcl_option_flag(L, request->options, "keep", false);
    request->has_axis =
        request->options ? lcl_option(L, index, "axis") : !lua_isnoneornil(L, index);
    request->reduction.axes = request->has_axis
                                  ? check_axes(L, request->options ? lua_gettop(L) : index, shape)
                                  : lcl_all_axes(shape);
    if (lcl_same_shape(shape, &own->shape)) request->reduction.order = &own->layout;
    request->count = 1;
    for (unsigned i = 0; i < shape->rank; i++)
        if (request->reduction.axes >> i & 1) request->count *= shape->length[i];
}

static struct request read_self(lua_State *L, enum lcl_fold fold) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    return (struct request){L, array, array->context, lcl_array_node(L, array),
                            .reduction.fold = fold};
}

static struct request read_request(lua_State *L, enum lcl_fold fold, const char *extra_key) {
    struct request request = read_self(L, fold);
    read_axis(&request, 2, extra_key);
    return request;
}

static bool gives_array(const struct request *request) {
    return request->has_axis || request->reduction.keep;
}

static struct lcl_node *reduce_as(const struct request *request, enum lcl_dtype type) {
    return lcl_reduce(request->L, request->context, lcl_convert(request->L, request->node, type),
                      &request->reduction);
}

static void push_sum_of_parts(lua_State *L, struct lcl_queue *queue, enum lcl_dtype type,
                              const void *parts, size_t count) {
    if (!lcl_is_float(type)) {
        cl_ulong sum = 0;
        for (size_t i = 0; i < count; i++) sum += ((const cl_ulong *)parts)[i];
        lua_pushinteger(L, (lua_Integer)sum);
        return;
    }
    double *terms = lcl_scratch(L, count, sizeof *terms);
    for (size_t i = 0; i < count; i++)
        terms[i] =
            type == LCL_FLOAT32 ? ((const cl_float *)parts)[i] : ((const cl_double *)parts)[i];
    struct lcl_tuning tuning = lcl_tuning(L, queue);
    lua_pushnumber(L, lcl_add_parts(&tuning, terms, count, type == LCL_FLOAT32));
}

static int push_reduced(const struct request *request, struct lcl_node *node) {
    lua_State *L = request->L;
    if (gives_array(request)) return lcl_push_node(L, request->context, node);
    struct lcl_queue *queue = lcl_array_queue(L, request->array);
    node->for_host = request->reduction.fold == LCL_SUM;
    struct lcl_view result = lcl_evaluate(L, queue, node);
    size_t count = lcl_size_of(&result.shape);
    const void *parts = lcl_download(L, &(struct lcl_route){.queue = queue}, result.block, 0,
                                     lcl_view_bytes(&result));
    if (count == 1)
        lcl_push_element(L, result.type, parts);
    else
        push_sum_of_parts(L, queue, result.type, parts, count);
    return 1;
}

static int accumulate(lua_State *L, enum lcl_fold fold) {
    struct request request = read_request(L, fold, NULL);
    return push_reduced(&request, reduce_as(&request, lcl_sum_type(request.node->view.type)));
}

static int sum(lua_State *L) {
    return accumulate(L, LCL_SUM);
}

static int prod(lua_State *L) {
    return accumulate(L, LCL_PRODUCT);
}

static int extreme(lua_State *L, enum lcl_fold fold) {
    struct request request = read_request(L, fold, NULL);
    if (request.count == 0)
        lcl_error(L, "there is no answer for an empty axis, as in shape %s",
                  lcl_show_shape(L, &request.node->view.shape));
    return push_reduced(&request, reduce_as(&request, request.node->view.type));
}

static int min(lua_State *L) {
    return extreme(L, LCL_LEAST);
}

static int max(lua_State *L) {
    return extreme(L, LCL_GREATEST);
}

static int argmin(lua_State *L) {
    return extreme(L, LCL_PLACE_OF_LEAST);
}

static int argmax(lua_State *L) {
    return extreme(L, LCL_PLACE_OF_GREATEST);
}

static int any(lua_State *L) {
    struct request request = read_request(L, LCL_GREATEST, NULL);
    return push_reduced(&request, reduce_as(&request, LCL_BOOL));
}

static int all(lua_State *L) {
    struct request request = read_request(L, LCL_LEAST, NULL);
    return push_reduced(&request, reduce_as(&request, LCL_BOOL));
}

static enum lcl_dtype mean_type(const struct request *request) {
    enum lcl_dtype type = request->node->view.type;
    return lcl_is_float(type) ? type : lcl_widest_float(request->context);
}

/* Small integers are summed as integers, which is exact and needs no double arithmetic. */
static struct lcl_node *sum_for_mean(const struct request *request) {
    enum lcl_dtype type = request->node->view.type;
    bool exact = lcl_dtype_size(type) < sizeof(cl_long) && request->count <= INT32_MAX;
    return reduce_as(request, exact ? lcl_sum_type(type) : mean_type(request));
}

static struct lcl_node *quotient(const struct request *request, struct lcl_node *sums,
                                 enum lcl_dtype type, double divisor) {
    lua_State *L = request->L;
    return lcl_apply(L, request->context, LCL_DIVIDE, lcl_convert(L, sums, type),
                     lcl_number(L, type, divisor), NULL);
}

/* A single result is finished on the host, which saves a launch. It rounds as the device would. */
static int push_quotient(const struct request *request, struct lcl_node *sums, enum lcl_dtype type,
                         double divisor, bool root) {
    lua_State *L = request->L;
    if (gives_array(request)) {
        struct lcl_node *node = quotient(request, sums, type, divisor);
        return lcl_push_node(L, request->context,
                             root ? lcl_apply(L, request->context, LCL_SQRT, node, NULL, NULL)
                                  : node);
    }
    push_reduced(request, sums);
    bool single = request->node->view.type == LCL_FLOAT32;
    double value = lua_tonumber(L, -1) / (single ? (float)divisor : divisor);
    if (root) value = sqrt(single ? (float)value : value);
    lua_pushnumber(L, single ? (float)value : value);
    return 1;
}

static int mean(lua_State *L) {
    struct request request = read_request(L, LCL_SUM, NULL);
    return push_quotient(&request, sum_for_mean(&request), mean_type(&request),
                         (double)request.count, false);
}

/* Large integers that lie close together would all round to one float. Their distances from the
 * least have the same spread. */
static struct lcl_node *distances(struct request request) {
    lua_State *L = request.L;
    request.reduction.fold = LCL_LEAST;
    request.reduction.keep = true;
    struct lcl_node *least = reduce_as(&request, request.node->view.type);
    return lcl_apply(L, request.context, LCL_SUBTRACT, lcl_convert(L, request.node, LCL_UINT64),
                     lcl_convert(L, least, LCL_UINT64), NULL);
}

/* The middle sixteenth of the longest reduced axis; or NULL where reading all twice costs little,
 * because they are few or lie in rows that one kernel goes through twice. */
static struct lcl_node *sample_of(const struct request *request) {
    enum { SHARE = 16, SHORT_AXIS = 256, SHORT_ROW = 4096, FEW = 1 << 20 };
    struct lcl_view part = lcl_packed_view(NULL, LCL_BOOL, &request->node->view.shape);
    size_t *length = NULL;
    for (unsigned i = 0; i < part.shape.rank; i++)
        if ((request->reduction.axes >> i & 1) && (!length || part.shape.length[i] > *length))
            length = &part.shape.length[i];
    bool is_row = request->count <= SHORT_ROW && request->reduction.axes >> (part.shape.rank - 1);
    if (!length || *length < SHORT_AXIS || is_row || lcl_node_size(request->node) < FEW)
        return NULL;
    size_t taken = *length / SHARE;
    part.layout.offset =
        (ptrdiff_t)(*length - taken) / 2 * part.layout.stride[length - part.shape.length];
    *length = taken;
    return lcl_reindex(request->L, request->node, &part.shape, &part.layout);
}

static struct lcl_node *apply(const struct request *request, enum lcl_operator which,
                              struct lcl_node *a, struct lcl_node *b) {
    return lcl_apply(request->L, request->context, which, a, b, NULL);
}

/* What the squares of the request's deviations have too much, as they are from another centre than
 * their mean. It stays finite, so that a sum of squares that overflows gives infinity. */
static struct lcl_node *excess(const struct request *deviations, enum lcl_dtype type) {
    struct lcl_node *sum = reduce_as(deviations, type);
    return apply(deviations, LCL_MINIMUM,
                 apply(deviations, LCL_MULTIPLY, sum,
                       quotient(deviations, sum, type, (double)deviations->count)),
                 lcl_number(deviations->L, type, type == LCL_FLOAT32 ? FLT_MAX : DBL_MAX));
}

/* The mean of the squares less the square of the mean cancels badly, so the elements are centred
 * first. The mean of a sixteenth of them lies so close to the true one that it loses 4 bits at
 * worst, and saves a pass. */
static int spread(lua_State *L, bool root) {
    struct request request = read_request(L, LCL_SUM, "ddof");
    if (lcl_rounds_integers(request.node->view.type, request.context))
        request.node = distances(request);
    struct request centring = request;
    size_t ddof = lcl_option(L, request.options, "ddof") ? lcl_check_size(L, -1, "ddof") : 0;
    enum lcl_dtype type = mean_type(&request);
    struct lcl_node *sample = sample_of(&request);
    if (sample) {
        centring.count = lcl_node_size(sample) / (lcl_node_size(request.node) / request.count);
        centring.node = sample;
    }
    centring.reduction.keep = true;
    struct lcl_node *centre =
        quotient(&centring, sum_for_mean(&centring), type, (double)centring.count);
    request.node = apply(&request, LCL_SUBTRACT, lcl_convert(L, request.node, type), centre);
    struct lcl_node *too_much = sample ? excess(&request, type) : NULL;
    request.node = apply(&request, LCL_MULTIPLY, request.node, request.node);
    struct lcl_node *squares = reduce_as(&request, type);
    if (sample)
        squares = apply(&request, LCL_MAXIMUM, apply(&request, LCL_SUBTRACT, squares, too_much),
                        lcl_number(L, type, 0));
    return push_quotient(&request, squares, type,
                         (double)(request.count - LCL_MIN(ddof, request.count)), root);
}

static int var(lua_State *L) {
    return spread(L, false);
}

static int std(lua_State *L) {
    return spread(L, true);
}

/* Integer products are summed in 64 bits, as sum would. */
static int dot(lua_State *L) {
    struct request request = read_self(L, LCL_SUM);
    const struct lcl_array *other = lcl_check_array(L, 2, "operand 2");
    const struct lcl_shape own = request.node->view.shape;
    enum lcl_dtype type =
        lcl_sum_type(lcl_promote(request.node->view.type, other->view.type, request.context));
    request.node = lcl_apply(L, request.context, LCL_MULTIPLY, lcl_convert(L, request.node, type),
                             lcl_check_value(L, 2, "operand 2", request.context, type), NULL);
    read_axis(&request, 3, NULL);
    if (!request.has_axis && !lcl_same_shape(&own, &other->view.shape))
        lcl_error(L, "shapes %s and %s differ; give an axis to broadcast them, or use :matmul",
                  lcl_show_shape(L, &own), lcl_show_shape(L, &other->view.shape));
    return push_reduced(&request, reduce_as(&request, type));
}

static int reduce(lua_State *L) {
    struct request request = read_self(L, LCL_CUSTOM_FOLD);
    enum lcl_dtype type = request.node->view.type;
    request.reduction.identity =
        lcl_check_constant(L, 3, type, &(struct lcl_path){.name = "identity"});
    read_axis(&request, 4, NULL);
    request.reduction.combiner = lcl_check_combiner(L, 2, request.context, type);
    return push_reduced(&request, reduce_as(&request, type));
}

const struct lcl_function lcl_reduce_methods[] = {
    {"sum", sum, 2},       {"prod", prod, 2},
    {"min", min, 2},       {"max", max, 2},
    {"argmin", argmin, 2}, {"argmax", argmax, 2},
    {"any", any, 2},       {"all", all, 2},
    {"mean", mean, 2},     {"var", var, 2},
    {"std", std, 2},       {"dot", dot, 3},
    {"reduce", reduce, 4}, {0},
};
