/* Picking rows by index. */
#include "array/api/take.h"

#include "base/arguments.h"

struct lcl_node *lcl_check_indices(lua_State *L, const struct lcl_array *array,
                                   struct lcl_shape *picked) {
    const struct lcl_array *given = lcl_test(L, 2, &lcl_array_class, "indices");
    enum lcl_dtype type = given ? given->view.type : LCL_INT64;
    if (!lcl_is_integer(type))
        lcl_error(L, "indices: got an array of %s; use one of integers%s", lcl_dtype_name(type),
                  type == LCL_BOOL ? ", or :filter for a mask" : ", as :astype(\"int\") gives");
    if (array->view.shape.rank == 0) lcl_error(L, "an array of shape {} has no axis to index");
    struct lcl_node *indices = lcl_check_value(L, 2, "indices", array->context, type);
    *picked = indices->view.shape;
    if (picked->rank + array->view.shape.rank - 1 > LCL_MAX_RANK)
        lcl_error(L, "indices of shape %s into shape %s give more axes than the limit of %d",
                  lcl_show_shape(L, picked), lcl_show_shape(L, &array->view.shape), LCL_MAX_RANK);
    for (unsigned i = 1; i < array->view.shape.rank; i++)
        picked->length[picked->rank++] = array->view.shape.length[i];
    lcl_check_shape_size(L, picked);
    return indices;
}

static int take(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct lcl_context *context = array->context;
    struct lcl_shape shape;
    struct lcl_node *indices = lcl_check_indices(L, array, &shape);
    size_t rows = array->view.shape.length[0];
    if (!lcl_are_known_good(indices, rows))
        lcl_check_in_range(L, lcl_array_queue(L, array), indices, rows);
    enum lcl_dtype type = rows < LCL_WIDE_FROM ? LCL_INT32 : LCL_INT64;
    struct lcl_node *operands[] = {lcl_convert(L, indices, type), lcl_constant(L, type, rows)};
    struct lcl_node *positions = lcl_elementwise(L, &lcl_row_of_index, type, operands, 2);
    return lcl_push_node(L, context, lcl_gather(L, lcl_array_node(L, array), 0, positions));
}

const struct lcl_function lcl_take_methods[] = {{"take", take, 2}, {0}};
const struct lcl_function lcl_indexing_primitives[] = {{0}};
