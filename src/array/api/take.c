/* Picking elements by index. */
#include "array/api/take.h"

#include "base/arguments.h"

struct lcl_shape lcl_selected_shape(lua_State *L, const struct lcl_selection *selection,
                                    const struct lcl_shape *middle) {
    const struct lcl_shape *own = &selection->array->view.shape;
    if (own->rank - (selection->end_axis - selection->axis) + middle->rank > LCL_MAX_RANK)
        lcl_error(L, "indices of shape %s into shape %s give more axes than the limit of %d",
                  lcl_show_shape(L, middle), lcl_show_shape(L, own), LCL_MAX_RANK);
    struct lcl_shape shape = {0};
    for (unsigned i = 0; i < selection->axis; i++) shape.length[shape.rank++] = own->length[i];
    for (unsigned i = 0; i < middle->rank; i++) shape.length[shape.rank++] = middle->length[i];
    for (unsigned i = selection->end_axis; i < own->rank; i++)
        shape.length[shape.rank++] = own->length[i];
    return shape;
}

struct lcl_selection lcl_select(lua_State *L, struct lcl_array *array, unsigned axis,
                                unsigned end_axis, struct lcl_node *indices) {
    struct lcl_selection selection = {array, axis, end_axis, .indices = indices};
    selection.shape = lcl_selected_shape(L, &selection, &indices->view.shape);
    lcl_check_shape_size(L, &selection.shape);
    return selection;
}

unsigned lcl_optional_axis(lua_State *L, int index, const struct lcl_shape *shape,
                           unsigned fallback) {
    bool is_table = lua_istable(L, index);
    if (is_table ? !lcl_option(L, LCL_OPTIONS(L, index, "axis"), "axis")
                 : lua_isnoneornil(L, index))
        return fallback;
    unsigned axis = lcl_check_axis(L, is_table ? -1 : index, shape);
    lua_pop(L, is_table);
    return axis;
}

/* The integer array, table or number at index 2. */
static struct lcl_node *check_indices(lua_State *L, const struct lcl_array *array) {
    const struct lcl_array *given = lcl_test(L, 2, &lcl_array_class, "indices");
    enum lcl_dtype type = given ? given->view.type : LCL_INT64;
    if (!lcl_is_integer(type))
        lcl_error(L, "indices: got an array of %s; use one of integers%s", lcl_dtype_name(type),
                  type == LCL_BOOL ? ", or :filter for a mask" : ", as :astype(\"int\") gives");
    if (array->view.shape.rank == 0) lcl_error(L, "an array of shape {} has no axis to index");
    return lcl_check_value(L, 2, "indices", array->context, type);
}

struct lcl_selection lcl_check_selection(lua_State *L, int axis_index) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct lcl_node *indices = check_indices(L, array);
    unsigned axis = lcl_optional_axis(L, axis_index, &array->view.shape, 0);
    return lcl_select(L, array, axis, axis + 1, indices);
}

/* They are clamped, so even a bad index reads nothing outside the array. */
static struct lcl_node *positions_of(lua_State *L, struct lcl_node *indices, size_t rows,
                                     enum lcl_dtype type) {
    struct lcl_node *operands[] = {lcl_convert(L, indices, type), lcl_constant(L, type, rows)};
    return lcl_elementwise(L, &lcl_row_of_index, type, operands, 2);
}

static void check(lua_State *L, const struct lcl_array *array, struct lcl_node *indices,
                  size_t rows) {
    if (!lcl_are_known_good(indices, rows))
        lcl_check_in_range(L, lcl_array_queue(L, array), indices, rows);
}

struct lcl_node *lcl_checked_positions(lua_State *L, const struct lcl_array *array,
                                       struct lcl_node *indices, size_t rows, enum lcl_dtype type) {
    check(L, array, indices, rows);
    return positions_of(L, indices, rows, type);
}

static struct lcl_node *gather(lua_State *L, const struct lcl_selection *selection) {
    size_t rows = lcl_rows_of(selection);
    struct lcl_shape line = lcl_line(rows), merged = lcl_selected_shape(L, selection, &line);
    return lcl_gather(L, lcl_reshape(L, lcl_array_node(L, selection->array), &merged),
                      selection->axis,
                      positions_of(L, selection->indices, rows, lcl_position_type(rows)));
}

struct lcl_node *lcl_take(lua_State *L, const struct lcl_selection *selection) {
    check(L, selection->array, selection->indices, lcl_rows_of(selection));
    return gather(L, selection);
}

static int take(lua_State *L) {
    struct lcl_selection selection = lcl_check_selection(L, 3);
    return lcl_push_node(L, selection.array->context, lcl_take(L, &selection));
}

/* take, for indices that the caller knows to be good. An empty axis has none to clamp to. */
static int pick(lua_State *L) {
    struct lcl_selection selection = lcl_check_selection(L, 3);
    return lcl_push_node(L, selection.array->context,
                         (lcl_rows_of(&selection) ? gather : lcl_take)(L, &selection));
}

/* An element's place in row-major order is that of its line's start, and so many strides more. */
static int take_along_axis(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    const struct lcl_shape *own = &array->view.shape;
    struct lcl_node *indices = check_indices(L, array);
    unsigned axis = lcl_optional_axis(L, 3, own, own->rank - 1);
    struct lcl_shape shape = indices->view.shape, line = lcl_line(lcl_size_of(own));
    struct lcl_layout starts = lcl_row_major(own);
    ptrdiff_t stride = starts.stride[axis];
    bool fits = shape.rank == own->rank;
    for (unsigned i = 0; fits && i < own->rank; i++) {
        if (i == axis || own->length[i] == 1)
            starts.stride[i] = 0;
        else if (shape.length[i] == 1)
            shape.length[i] = own->length[i];
        else
            fits = shape.length[i] == own->length[i];
    }
    if (!fits)
        lcl_error(L,
                  "indices: their shape %s must have as many axes as the array's shape %s, and "
                  "broadcast with it on all but axis %u",
                  lcl_show_shape(L, &indices->view.shape), lcl_show_shape(L, own), axis + 1);
    lcl_check_shape_size(L, &shape);
    struct lcl_context *context = array->context;
    enum lcl_dtype type = lcl_position_type(LCL_MAX(line.length[0], own->length[axis]));
    struct lcl_node *at = lcl_checked_positions(L, array, indices, own->length[axis], type);
    if (stride > 1)
        at = lcl_apply(L, context, LCL_MULTIPLY, at, lcl_constant(L, type, (uint64_t)stride), NULL);
    struct lcl_node *start = lcl_reindex(L, lcl_positions(L, own), &shape, &starts);
    at = lcl_apply(L, context, LCL_ADD, lcl_convert(L, start, type), at, NULL);
    return lcl_push_node(L, context,
                         lcl_gather(L, lcl_reshape(L, lcl_array_node(L, array), &line), 0, at));
}

const struct lcl_function lcl_take_methods[] = {
    {"take", take, 3}, {"take_along_axis", take_along_axis, 3}, {0}};
const struct lcl_function lcl_indexing_primitives[] = {{"pick", pick, 3}, {0}};
