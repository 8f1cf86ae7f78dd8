/* The reductions as users call them: sum, argmax and the rest. */
#include "array/api/reductions.h"

#include "array/run/snippet.h"
#include "base/arguments.h"

#include <math.h>

static unsigned check_axes(lua_State *L, int index, const struct lcl_shape *shape) {
    if (!lua_istable(L, index)) return 1U << lcl_check_axis(L, index, shape);
    unsigned order[LCL_MAX_RANK], axes = 0;
    for (unsigned i = lcl_check_axes(L, index, shape, order); i-- > 0;) axes |= 1U << order[i];
    return axes;
}

static void read_axis(struct lcl_request *request, int index, const char *key,
                      const char *second_key) {
    lua_State *L = request->L;
    const struct lcl_view *own = &request->array->view;
    const struct lcl_shape *shape = &request->node->view.shape;
    request->options =
        lua_istable(L, index) ? LCL_OPTIONS(L, index, "axis", "keep", key, second_key) : 0;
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

static struct lcl_request read_self(lua_State *L, enum lcl_fold fold) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    return (struct lcl_request){L, array, array->context, lcl_array_node(L, array),
                                .reduction.fold = fold};
}

struct lcl_request lcl_read_request(lua_State *L, enum lcl_fold fold, const char *key,
                                    const char *second_key) {
    struct lcl_request request = read_self(L, fold);
    read_axis(&request, 2, key, second_key);
    return request;
}

struct lcl_node *lcl_skipped(lua_State *L, int options, struct lcl_context *context,
                             struct lcl_node *node) {
    if (!lcl_option_flag(L, options, "skip_nan", false) || !lcl_is_inexact(node->view.type))
        return NULL;
    return lcl_apply(L, context, LCL_NOT_EQUAL, node, node, NULL);
}

enum lcl_dtype lcl_read_terms(lua_State *L, int options, struct lcl_context *context,
                              enum lcl_fold fold, struct lcl_node **node) {
    enum lcl_dtype own = (*node)->view.type;
    struct lcl_node *skipped = lcl_skipped(L, options, context, *node);
    if (skipped)
        *node = lcl_apply(L, context, LCL_WHERE, skipped, lcl_number(L, own, fold == LCL_PRODUCT),
                          *node);
    if (!lcl_option(L, options, "type")) return lcl_sum_type(own);
    *node = lcl_convert(L, *node, lcl_check_dtype(L, lua_gettop(L), context));
    return (*node)->view.type;
}

struct lcl_node *lcl_beside(lua_State *L, struct lcl_node *node, const char *what,
                            const struct lcl_shape *shape, unsigned axes) {
    struct lcl_shape own = node->view.shape;
    if (own.rank == 1 && __builtin_popcount(axes) == 1)
        for (; axes < 1U << (shape->rank - 1); axes <<= 1) own.length[own.rank++] = 1;
    bool fits = own.rank <= shape->rank;
    for (unsigned i = 0; fits && i < own.rank; i++)
        fits = own.length[i] == 1 || own.length[i] == shape->length[shape->rank - own.rank + i];
    if (!fits)
        lcl_error(L,
                  "%s: shape %s does not fit shape %s; give one for each element, or for each "
                  "position along the axis",
                  what, lcl_show_shape(L, &node->view.shape), lcl_show_shape(L, shape));
    return lcl_expand(L, lcl_reshape(L, node, &own), shape);
}

struct lcl_node *lcl_reduce_as(const struct lcl_request *request, enum lcl_dtype type) {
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

int lcl_push_reduced(const struct lcl_request *request, struct lcl_node *node) {
    lua_State *L = request->L;
    if (lcl_gives_array(request)) return lcl_push_node(L, request->context, node);
    struct lcl_queue *queue = lcl_array_queue(L, request->array);
    node->for_host = request->reduction.fold == LCL_SUM && !lcl_is_complex(node->view.type);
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
    struct lcl_request request = lcl_read_request(L, fold, "skip_nan", "type");
    enum lcl_dtype type = lcl_read_terms(L, request.options, request.context, fold, &request.node);
    return lcl_push_reduced(&request,
                            lcl_convert(L, lcl_reduce_as(&request, lcl_sum_type(type)), type));
}

static int sum(lua_State *L) {
    return accumulate(L, LCL_SUM);
}

static int prod(lua_State *L) {
    return accumulate(L, LCL_PRODUCT);
}

/* With their other bits flipped where the sign is set, floats have the order of signed integers,
 * and a NaN lies beyond the infinity of its sign. */
#define FLIPPED(bits) bits " ^ as_$I(as_$U(" bits " >> ($N - 1)) >> 1)"
static const struct lcl_operation to_rank = {
    "rank",    NULL, 2,
    LCL_KEEPS, 3,    .for_float = "$I k = as_$I($a != $a ? $b : $a); $r = " FLIPPED("k") ";"};
static const struct lcl_operation from_rank = {
    "unrank", NULL, 1, LCL_KEEPS, 2, .for_signed = "$r = as_$R(" FLIPPED("$a") ");"};

/* A NaN loses to every number, and so is the result only where there is none. */
static struct lcl_node *extreme_number(struct lcl_request request) {
    lua_State *L = request.L;
    enum lcl_fold fold = request.reduction.fold;
    enum lcl_dtype type = request.node->view.type, real = lcl_computing_type(type);
    struct lcl_node *inputs[] = {lcl_convert(L, request.node, real), lcl_number(L, real, NAN)};
    if (fold == LCL_GREATEST || fold == LCL_PLACE_OF_GREATEST)
        inputs[1] = lcl_constant(L, real, inputs[1]->bits | lcl_top_bit(real));
    if (lcl_finds_place(fold)) /* so that -0 ties with 0 */
        inputs[0] = lcl_apply(L, request.context, LCL_ADD, inputs[0], lcl_number(L, real, 0), NULL);
    request.node = lcl_elementwise(L, &to_rank, lcl_signed_twin(real), inputs, 2);
    struct lcl_node *best = lcl_reduce_as(&request, request.node->view.type);
    if (lcl_finds_place(fold)) return best;
    return lcl_convert(L, lcl_elementwise(L, &from_rank, real, &best, 1), type);
}

static int extreme(lua_State *L, enum lcl_fold fold) {
    struct lcl_request request = lcl_read_request(L, fold, "skip_nan", NULL);
    if (lcl_is_complex(request.node->view.type)) lcl_refuse_order(L, request.node->view.type);
    if (request.count == 0)
        lcl_error(L, "there is no answer for an empty axis, as in shape %s",
                  lcl_show_shape(L, &request.node->view.shape));
    return lcl_push_reduced(&request, lcl_skipped(L, request.options, request.context, request.node)
                                          ? extreme_number(request)
                                          : lcl_reduce_as(&request, request.node->view.type));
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
    struct lcl_request request = lcl_read_request(L, LCL_GREATEST, NULL, NULL);
    return lcl_push_reduced(&request, lcl_reduce_as(&request, LCL_BOOL));
}

static int all(lua_State *L) {
    struct lcl_request request = lcl_read_request(L, LCL_LEAST, NULL, NULL);
    return lcl_push_reduced(&request, lcl_reduce_as(&request, LCL_BOOL));
}

static int count_nonzero(lua_State *L) {
    struct lcl_request request = lcl_read_request(L, LCL_SUM, NULL, NULL);
    request.node = lcl_convert(L, request.node, LCL_BOOL);
    return lcl_push_reduced(&request, lcl_reduce_as(&request, LCL_INT64));
}

/* Integer products are summed in 64 bits, as sum would, and those of halves as floats. */
static int dot(lua_State *L) {
    struct lcl_request request = read_self(L, LCL_SUM);
    const struct lcl_array *other = lcl_check_array(L, 2, "operand 2");
    const struct lcl_shape own = request.node->view.shape;
    enum lcl_dtype result =
        lcl_sum_type(lcl_promote(request.node->view.type, other->view.type, request.context));
    enum lcl_dtype type = lcl_computing_type(result);
    request.node = lcl_apply(L, request.context, LCL_MULTIPLY, lcl_convert(L, request.node, type),
                             lcl_check_value(L, 2, "operand 2", request.context, type), NULL);
    read_axis(&request, 3, NULL, NULL);
    if (!request.has_axis && !lcl_same_shape(&own, &other->view.shape))
        lcl_error(L, "shapes %s and %s differ; give an axis to broadcast them, or use :matmul",
                  lcl_show_shape(L, &own), lcl_show_shape(L, &other->view.shape));
    return lcl_push_reduced(&request, lcl_convert(L, lcl_reduce_as(&request, type), result));
}

static int reduce(lua_State *L) {
    struct lcl_request request = read_self(L, LCL_CUSTOM_FOLD);
    enum lcl_dtype type = request.node->view.type, working = lcl_computing_type(type);
    request.reduction.identity =
        lcl_check_constant(L, 3, working, &(struct lcl_path){.name = "identity"});
    read_axis(&request, 4, NULL, NULL);
    request.reduction.combiner = lcl_check_combiner(L, 2, request.context, working);
    return lcl_push_reduced(&request, lcl_convert(L, lcl_reduce_as(&request, working), type));
}

const struct lcl_function lcl_reduce_methods[] = {
    {"sum", sum, 2}, {"prod", prod, 2},     {"min", min, 2},
    {"max", max, 2}, {"argmin", argmin, 2}, {"argmax", argmax, 2},
    {"any", any, 2}, {"all", all, 2},       {"count_nonzero", count_nonzero, 2},
    {"dot", dot, 3}, {"reduce", reduce, 4}, {0},
};
