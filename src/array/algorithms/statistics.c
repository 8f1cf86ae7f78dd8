/* The reductions as users call them: sum, mean, argmax and the rest. */
#include "array/algorithms/algorithms.h"

#include "array/algorithms/reduce.h"
#include "array/array.h"
#include "base/arguments.h"

#include <math.h>

struct request {
    lua_State *L;
    struct lcl_context *context;
    struct lcl_queue *queue;
    struct lcl_node *node;
    struct lcl_reduction reduction;
    size_t count; /* of the elements in each result */
    int options;
};

static void read_axis(struct request *request, int index, const char *extra_key) {
    lua_State *L = request->L;
    const struct lcl_shape *shape = &request->node->view.shape;
    request->options = lua_istable(L, index) ? LCL_OPTIONS(L, index, "axis", "keep", extra_key) : 0;
    request->reduction.keep = lcl_option_flag(L, request->options, "keep", false);
    request->reduction.axis = LCL_ALL_AXES;
    if (request->options ? lcl_option(L, index, "axis") : !lua_isnoneornil(L, index))
        request->reduction.axis = (int)lcl_check_axis(L, request->options ? -1 : index, shape);
    request->count = request->reduction.axis == LCL_ALL_AXES
                         ? lcl_size_of(shape)
                         : shape->length[request->reduction.axis];
}

static struct request read_self(lua_State *L, enum lcl_fold fold) {
    const struct lcl_array *array = lcl_self(L, &lcl_array_class);
    return (struct request){L, array->context, lcl_array_queue(L, array), lcl_array_node(L, array),
                            .reduction.fold = fold};
}

static struct request read_request(lua_State *L, enum lcl_fold fold, const char *extra_key) {
    struct request request = read_self(L, fold);
    read_axis(&request, 2, extra_key);
    return request;
}

static bool gives_array(const struct request *request) {
    return request->reduction.axis != LCL_ALL_AXES || request->reduction.keep;
}

static struct lcl_view reduce_as(const struct request *request, enum lcl_scalar type) {
    struct lcl_reduction reduction = request->reduction;
    reduction.for_host = !gives_array(request);
    return lcl_reduce(request->L, request->queue,
                      lcl_convert(request->L, request->context, request->node, type), &reduction);
}

static int push_view(const struct request *request, struct lcl_view view) {
    if (gives_array(request)) return lcl_push_result(request->L, &view);
    lcl_push_reduced(request->L, request->queue, &view);
    return 1;
}

static int accumulate(lua_State *L, enum lcl_fold fold) {
    struct request request = read_request(L, fold, NULL);
    return push_view(&request, reduce_as(&request, lcl_sum_type(request.node->view.type)));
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
    return push_view(&request, reduce_as(&request, request.node->view.type));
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
    return push_view(&request, reduce_as(&request, LCL_BOOL));
}

static int all(lua_State *L) {
    struct request request = read_request(L, LCL_LEAST, NULL);
    return push_view(&request, reduce_as(&request, LCL_BOOL));
}

static enum lcl_scalar mean_type(const struct request *request) {
    enum lcl_scalar type = request->node->view.type;
    return lcl_is_float(type) ? type : lcl_widest_float(request->context);
}

/* Small integers are summed as integers, which is exact and needs no double arithmetic. */
static struct lcl_view sum_for_mean(const struct request *request) {
    enum lcl_scalar type = request->node->view.type;
    bool exact = lcl_dtype_size(type) < sizeof(cl_long) && request->count <= INT32_MAX;
    return reduce_as(request, exact ? lcl_sum_type(type) : mean_type(request));
}

static struct lcl_node *quotient(const struct request *request, struct lcl_view sums,
                                 enum lcl_scalar type, double divisor) {
    lua_State *L = request->L;
    return lcl_apply(L, request->context, LCL_DIVIDE,
                     lcl_convert(L, request->context, lcl_leaf(L, &sums), type),
                     lcl_number(L, type, divisor), NULL);
}

/* A single result is finished on the host, which saves a launch. */
static int push_quotient(const struct request *request, struct lcl_view sums, enum lcl_scalar type,
                         double divisor, bool root) {
    lua_State *L = request->L;
    if (gives_array(request)) {
        struct lcl_node *node = quotient(request, sums, type, divisor);
        return lcl_push_node(L, request->context,
                             root ? lcl_apply(L, request->context, LCL_SQRT, node, NULL, NULL)
                                  : node);
    }
    lcl_push_reduced(L, request->queue, &sums);
    double value = lua_tonumber(L, -1) / divisor;
    if (root) value = sqrt(value);
    lua_pushnumber(L, request->node->view.type == LCL_FLOAT ? (float)value : value);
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
    struct lcl_view least = reduce_as(&request, request.node->view.type);
    return lcl_apply(L, request.context, LCL_SUBTRACT,
                     lcl_convert(L, request.context, request.node, LCL_ULONG),
                     lcl_convert(L, request.context, lcl_leaf(L, &least), LCL_ULONG), NULL);
}

/* Two passes, since the mean of the squares less the square of the mean cancels badly. */
static int spread(lua_State *L, bool root) {
    struct request request = read_request(L, LCL_SUM, "ddof");
    if (lcl_rounds_integers(request.node->view.type, request.context))
        request.node = distances(request);
    struct request centring = request;
    size_t ddof = lcl_option(L, request.options, "ddof") ? lcl_check_size(L, -1, "ddof") : 0;
    enum lcl_scalar type = mean_type(&request);
    centring.reduction.keep = true;
    struct lcl_node *centre =
        quotient(&centring, sum_for_mean(&centring), type, (double)request.count);
    struct lcl_node *deviation =
        lcl_apply(L, request.context, LCL_SUBTRACT,
                  lcl_convert(L, request.context, request.node, type), centre, NULL);
    request.node = lcl_apply(L, request.context, LCL_MULTIPLY, deviation, deviation, NULL);
    return push_quotient(&request, reduce_as(&request, type), type,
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
    enum lcl_scalar type =
        lcl_sum_type(lcl_promote(request.node->view.type, other->type, request.context));
    request.node = lcl_apply(L, request.context, LCL_MULTIPLY,
                             lcl_convert(L, request.context, request.node, type),
                             lcl_check_value(L, 2, "operand 2", request.context, type), NULL);
    read_axis(&request, 3, NULL);
    if (request.reduction.axis == LCL_ALL_AXES && !lcl_same_shape(&own, &other->shape))
        lcl_error(L, "shapes %s and %s differ; give an axis to broadcast them, or use :matmul",
                  lcl_show_shape(L, &own), lcl_show_shape(L, &other->shape));
    return push_view(&request, reduce_as(&request, type));
}

static int reduce(lua_State *L) {
    struct request request = read_self(L, LCL_CUSTOM_FOLD);
    enum lcl_scalar type = request.node->view.type;
    request.reduction.identity =
        lcl_check_element(L, 3, type, &(struct lcl_path){.name = "identity"});
    read_axis(&request, 4, NULL);
    request.reduction.combiner = lcl_check_combiner(L, 2, request.context, type);
    return push_view(&request, reduce_as(&request, type));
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
