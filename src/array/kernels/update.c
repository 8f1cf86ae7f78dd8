/* put, add_at, min_at and max_at. */
#include "array/kernels/scatter.h"

#include "array/kernels/algorithms.h"
#include "array/run/preserve.h"

/* The real or the imaginary parts of complex elements. */
static struct lcl_view part_of(struct lcl_view view, bool imaginary) {
    view.type = lcl_real_type(view.type);
    view.layout.offset = 2 * view.layout.offset + imaginary;
    for (unsigned i = 0; i < view.shape.rank; i++) view.layout.stride[i] *= 2;
    return view;
}

/* Kernels cannot compute with halves, so those are updated in a copy, as floats. */
static void send_widened(lua_State *L, struct lcl_queue *queue, struct lcl_array *array,
                         struct lcl_scatter scatter) {
    scatter.target = lcl_compute(L, queue, lcl_convert(L, lcl_array_node(L, array), LCL_FLOAT32));
    scatter.values = lcl_convert(L, scatter.values, LCL_FLOAT32);
    lcl_send(L, queue, scatter);
    lcl_assign(L, array, array->view, lcl_convert(L, lcl_load(L, &scatter.target), LCL_FLOAT16));
}

static void change(lua_State *L, const struct lcl_selection *selection, struct lcl_node *values,
                   enum lcl_update update) {
    struct lcl_array *array = selection->array;
    const struct lcl_shape *shape = &array->view.shape;
    struct lcl_scatter scatter = {
        .update = update,
        .any_order = update == LCL_STORE_AT && (selection->distinct || lcl_node_size(values) == 1),
        .keys = selection->indices,
        .values = lcl_expand(L, values, &selection->shape),
        .outer = lcl_size_between(shape, 0, selection->axis),
        .rows = lcl_rows_of(selection),
        .inner = lcl_size_between(shape, selection->end_axis, shape->rank)};
    struct lcl_queue *queue = lcl_array_queue(L, array);
    struct lcl_view own = scatter.target = lcl_array_view(L, array, queue);
    if (lcl_size_of(&selection->shape) == 0 || lcl_size_of(shape) == 0) {
        lcl_check_in_range(L, queue, scatter.keys, scatter.rows);
        return;
    }
    if (own.type == LCL_FLOAT16 && update != LCL_STORE_AT) {
        send_widened(L, queue, array, scatter);
        return;
    }
    /* This comes first, so that inputs which read the target go on to read a copy. */
    lcl_expect_write(L, own.block, lcl_view_bytes(&own));
    lcl_preserve_view(L, queue, &own, false);
    scatter.array = array;
    if (!lcl_is_complex(own.type) || update == LCL_STORE_AT) {
        lcl_send(L, queue, scatter);
        return;
    }
    values = scatter.values;
    for (int imaginary = 0; imaginary < 2; imaginary++) {
        scatter.target = part_of(own, imaginary);
        scatter.values = lcl_part(L, values, imaginary);
        lcl_send(L, queue, scatter);
    }
}

void lcl_put(lua_State *L, const struct lcl_selection *selection, struct lcl_node *values) {
    change(L, selection, values, LCL_STORE_AT);
}

static int change_self(lua_State *L, enum lcl_update update) {
    struct lcl_selection selection = lcl_check_selection(L, 4);
    const struct lcl_array *array = selection.array;
    if (update > LCL_ADD_AT && lcl_is_complex(array->view.type))
        lcl_refuse_order(L, array->view.type);
    change(L, &selection, lcl_check_value(L, 3, "values", array->context, array->view.type),
           update);
    lua_settop(L, 1);
    return 1;
}

static int put(lua_State *L) {
    return change_self(L, LCL_STORE_AT);
}

static int add_at(lua_State *L) {
    return change_self(L, LCL_ADD_AT);
}

static int min_at(lua_State *L) {
    return change_self(L, LCL_LEAST_AT);
}

static int max_at(lua_State *L) {
    return change_self(L, LCL_GREATEST_AT);
}

const struct lcl_function lcl_scatter_methods[] = {
    {"put", put, 4}, {"add_at", add_at, 4}, {"min_at", min_at, 4}, {"max_at", max_at, 4}, {0}};
