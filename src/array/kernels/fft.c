/* The transforms of array.fft, each made of transforms along one axis. */
#include "array/kernels/algorithms.h"

#include "array/api/take.h"
#include "array/kernels/fft_plan.h"
#include "base/arguments.h"

#include <math.h>
#include <string.h>

struct request {
    bool inverse, real, hermitian;
    enum norm { BACKWARD, FORWARD, ORTHO } norm;
    unsigned count, axes[LCL_MAX_RANK];
    size_t lengths[LCL_MAX_RANK]; /* 0 for the default */
};

/* What is being transformed: the array, or a node, or else a block that may be overwritten. */
struct data {
    lua_State *L;
    struct lcl_queue *queue;
    enum lcl_dtype complex_type;
    struct lcl_array *array;
    struct lcl_node *node;
    struct lcl_view view; /* always has the type and shape */
};

static struct lcl_node *node_of(const struct data *data) {
    if (data->array) return lcl_array_node(data->L, data->array);
    return data->node ? data->node : lcl_load(data->L, &data->view);
}

static void become(struct data *data, struct lcl_node *node) {
    data->array = NULL;
    data->node = node;
    data->view = node->view;
}

static struct lcl_node *apply(const struct data *data, enum lcl_operator which, struct lcl_node *a,
                              struct lcl_node *b, struct lcl_node *c) {
    return lcl_apply(data->L, data->queue->context, which, a, b, c);
}

static struct lcl_node *converted(const struct data *data, enum lcl_dtype type) {
    return lcl_convert(data->L, node_of(data), type);
}

static struct lcl_node *conjugate(const struct data *data, struct lcl_node *node) {
    return lcl_pair(data->L, lcl_part(data->L, node, false),
                    apply(data, LCL_NEGATE, lcl_part(data->L, node, true), NULL, NULL));
}

/* Cuts an axis short, or fills it out: with zeros, or if it `mirrors`, to a whole spectrum. */
static void resize(struct data *data, unsigned axis, size_t length, bool mirrors) {
    lua_State *L = data->L;
    struct lcl_shape shape = data->view.shape, line = lcl_line(length);
    size_t old = shape.length[axis];
    if (length == old) return;
    struct lcl_layout layout = lcl_row_major(&shape), along = {0};
    shape.length[axis] = length;
    lcl_check_shape_size(L, &shape);
    struct lcl_node *node = node_of(data), *zero = lcl_constant(L, data->view.type, 0);
    if (length < old || old == 0) {
        become(data, old ? lcl_reindex(L, node, &shape, &layout) : lcl_expand(L, zero, &shape));
        return;
    }
    enum lcl_dtype type = lcl_position_type(length);
    struct lcl_node *at = lcl_convert(L, lcl_positions(L, &line), type),
                    *inside = apply(data, LCL_LESS, at, lcl_constant(L, type, old), NULL),
                    *beyond =
                        mirrors ? apply(data, LCL_SUBTRACT, lcl_constant(L, type, length), at, NULL)
                                : lcl_constant(L, type, 0);
    node = lcl_gather(L, node, axis, apply(data, LCL_WHERE, inside, at, beyond));
    along.stride[axis] = 1;
    become(data, apply(data, LCL_WHERE, lcl_reindex(L, inside, &shape, &along), node,
                       mirrors ? conjugate(data, node) : zero));
}

/* Returns false, with nothing done, if a real transform can be done only as a complex one. */
static bool transform_axis(struct data *data, unsigned axis, struct lcl_fft fft) {
    lua_State *L = data->L;
    struct lcl_shape shape = data->view.shape;
    fft.outer = lcl_size_between(&shape, 0, axis);
    fft.inner = lcl_size_between(&shape, axis + 1, shape.rank);
    fft.is_double = data->complex_type == LCL_COMPLEX128;
    if (fft.length == 1 || lcl_size_of(&shape) == 0 || (fft.real && fft.inner > 1)) {
        if (!fft.real && data->view.type != data->complex_type)
            become(data, converted(data, data->complex_type));
        return !fft.real;
    }
    struct lcl_fft_plan *plan = lcl_fft_plan(L, data->queue, &fft);
    if (!plan) return false;

    enum lcl_dtype from = data->complex_type, to = from;
    if (fft.real) *(fft.inverse ? &to : &from) = lcl_real_type(from);
    if (data->array && data->view.type == from)
        data->view = lcl_array_read(L, data->array, data->queue);
    if (data->node || data->view.type != from || !lcl_fft_can_read(plan, &data->view)) {
        data->view = lcl_compute(L, data->queue, converted(data, from));
        data->array = NULL, data->node = NULL;
    }
    shape.length[axis] = fft.real && !fft.inverse ? fft.length / 2 + 1 : fft.length;
    struct lcl_view input = data->view;
    if (data->array || fft.real) data->view = lcl_new_view(L, data->queue, to, &shape);
    data->array = NULL;
    lcl_run_fft(L, data->queue, plan, &input, &data->view);
    return true;
}

static void transform_reals(struct data *data, unsigned axis, struct lcl_fft fft) {
    if (transform_axis(data, axis, fft)) return;
    fft.real = fft.pairs_rows = false;
    if (fft.inverse) {
        become(data, converted(data, data->complex_type));
        resize(data, axis, fft.length, true);
    }
    transform_axis(data, axis, fft);
    if (fft.inverse)
        become(data, lcl_part(data->L, node_of(data), false));
    else
        resize(data, axis, fft.length / 2 + 1, false);
}

/* Settles the lengths, and makes the data fit them. Returns their product. */
static double fit(struct data *data, struct request *request) {
    const struct lcl_shape shape = data->view.shape;
    double size = 1;
    for (unsigned i = 0; i < request->count; i++) {
        unsigned axis = request->axes[i];
        bool is_half = request->real && request->inverse && i + 1 == request->count;
        size_t own = shape.length[axis], *length = &request->lengths[i];
        if (!*length && own <= is_half)
            lcl_error(data->L, "axis %u of shape %s is too short to transform", axis + 1,
                      lcl_show_shape(data->L, &shape));
        if (!*length) *length = is_half ? 2 * own - 2 : own;
        resize(data, axis, is_half ? *length / 2 + 1 : *length, false);
        size *= (double)*length;
    }
    return size;
}

/* Whether each two rows of a real transform will be mixed by the transform along another axis. */
static bool mixes_rows(const struct request *request) {
    for (unsigned last = request->count - 1, i = 0; i < last; i++)
        if (request->axes[i] + 1 == request->axes[last]) return request->lengths[i] % 2 == 0;
    return false;
}

/* The Hermitian transforms are the real ones with conjugate spectra, and are named the other way
 * round. */
static void transform(struct data *data, struct request *request) {
    double size = fit(data, request);
    bool inverse = request->inverse,
         scaled = request->norm == (inverse != request->hermitian ? BACKWARD : FORWARD);
    struct lcl_fft whole = {.inverse = inverse, .divides = scaled && inverse}, halved = whole;
    unsigned last = request->count - request->real;
    if (request->real) halved.real = true, halved.length = request->lengths[last];

    if (request->hermitian && inverse)
        become(data, conjugate(data, converted(data, data->complex_type)));
    if (request->real && !inverse) {
        halved.pairs_rows = mixes_rows(request);
        transform_reals(data, request->axes[last], halved);
    }
    for (unsigned i = last; i-- > 0;) {
        whole.length = request->lengths[i];
        transform_axis(data, request->axes[i], whole);
    }
    if (request->real && inverse) transform_reals(data, request->axes[last], halved);
    if (request->hermitian && !inverse) become(data, conjugate(data, node_of(data)));

    double divisor = request->norm == ORTHO ? sqrt(size) : scaled && !inverse ? size : 1;
    if (divisor == 1) return;
    struct lcl_node *factor = lcl_number(data->L, lcl_real_type(data->complex_type), 1 / divisor);
    become(data, apply(data, LCL_MULTIPLY, node_of(data), factor, NULL));
}

enum { ARRAY = 1, OPTIONS, NAME };

static size_t check_length(lua_State *L, const char *what) {
    return (size_t)lcl_check_integer(L, -1, what, 1, LCL_MAX_SIZE);
}

/* Each of these two returns the index of the options, or 0. */
static int check_axis(lua_State *L, const struct lcl_shape *shape, struct request *request) {
    bool is_axis = lua_type(L, OPTIONS) == LUA_TNUMBER;
    int options = is_axis ? 0 : LCL_OPTIONS(L, OPTIONS, "axis", "n", "norm");
    if (!lcl_option(L, options, "axis")) lua_pushinteger(L, -1);
    request->axes[request->count++] = lcl_check_axis(L, is_axis ? OPTIONS : -1, shape);
    if (lcl_option(L, options, "n")) request->lengths[0] = check_length(L, "n");
    return options;
}

static int check_axes(lua_State *L, const struct lcl_shape *shape, struct request *request) {
    int options = LCL_OPTIONS(L, OPTIONS, "axes", "s", "norm"),
        lengths = lcl_option(L, options, "s") ? lua_gettop(L) : 0;
    size_t count = lengths ? lcl_check_list(L, lengths, "s", LCL_MAX_LIST) : shape->rank;
    if (!lcl_option(L, options, "axes")) {
        request->count = (unsigned)LCL_MIN(count, shape->rank);
        for (unsigned i = 0; i < request->count; i++)
            request->axes[i] = shape->rank - request->count + i;
    } else if (lua_istable(L, -1)) {
        request->count = lcl_check_axes(L, lua_gettop(L), shape, request->axes);
    } else {
        request->axes[request->count++] = lcl_check_axis(L, -1, shape);
    }
    if (lengths && count != request->count)
        lcl_error(L, "s: got %zu lengths for %u axes", count, request->count);
    for (unsigned i = 0; lengths && i < count; i++, lua_pop(L, 1)) {
        lua_Integer length;
        size_t own = shape->length[request->axes[i]];
        lua_geti(L, lengths, i + 1);
        request->lengths[i] =
            lcl_to_integer(L, -1, &length) && length == -1 ? own : check_length(L, "s");
    }
    return options;
}

static int fourier(lua_State *L) {
    static const struct lcl_name norms[] = {
        {"backward", BACKWARD}, {"forward", FORWARD}, {"ortho", ORTHO}, {NULL, 0}};
    struct lcl_array *array = lcl_check_array(L, ARRAY, "x");
    const struct lcl_view *view = &array->view;
    const char *name = luaL_checkstring(L, NAME);
    struct request request = {.hermitian = strchr(name, 'h')};
    request.inverse = (*name == 'i') != request.hermitian;
    request.real = request.hermitian || strchr(name, 'r');
    int options = (strchr(name, 'n') ? check_axes : check_axis)(L, &view->shape, &request);
    request.norm = (enum norm)lcl_option_name(L, options, "norm", norms, BACKWARD);
    if (request.real && !request.count) lcl_error(L, "a real transform needs an axis");
    if (request.real && !request.inverse && lcl_is_complex(view->type))
        lcl_error(L, "expected a real array, got one of %s; use fft or fftn, or take :real()",
                  lcl_dtype_name(view->type));

    enum lcl_dtype type =
        lcl_is_inexact(view->type) ? view->type : lcl_widest_float(array->context);
    struct data data = {L, lcl_array_queue(L, array), lcl_complex_type(type), array, .view = *view};
    transform(&data, &request);
    if (data.array || data.node) return lcl_push_node(L, array->context, node_of(&data));
    return lcl_push_result(L, &data.view);
}

const struct lcl_function lcl_fft_primitives[] = {{"fourier", fourier, NAME}, {0}};
