/* Picking rows by index. */
#include "array/api/take.h"

#include "array/graph/bounds.h"
#include "array/graph/reduction.h"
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

static struct lcl_node *with_number(lua_State *L, struct lcl_context *context,
                                    struct lcl_node *node, enum lcl_operator which,
                                    int64_t number) {
    return lcl_apply(L, context, which, node, lcl_constant(L, node->view.type, (uint64_t)number),
                     NULL);
}

static bool are_known_good(const struct lcl_node *indices, size_t rows) {
    struct lcl_bounds bounds = lcl_bounds_of(indices);
    return lcl_node_size(indices) == 0 ||
           (bounds.nonzero && bounds.low >= -(int64_t)rows && bounds.high <= (int64_t)rows);
}

/* One reduction both tells whether an index is bad and gives it: good ones count as 1, and 1 is
 * the least of all once 1 is taken off and the sign is dropped. */
void lcl_check_in_range(lua_State *L, struct lcl_queue *queue, struct lcl_node *indices,
                        size_t rows) {
    if (are_known_good(indices, rows)) return;
    if (rows == 0) lcl_error(L, "indices: every index is out of range for an axis of length 0");
    struct lcl_context *context = queue->context;
    struct lcl_node *index = lcl_convert(L, indices, LCL_UINT64);
    struct lcl_node *shifted = with_number(L, context, index, LCL_ADD, (int64_t)rows);
    struct lcl_node *bad =
        lcl_apply(L, context, LCL_OR, with_number(L, context, index, LCL_EQUAL, 0),
                  with_number(L, context, shifted, LCL_GREATER, 2 * (int64_t)rows), NULL);
    struct lcl_node *marks =
        lcl_apply(L, context, LCL_WHERE, bad, with_number(L, context, index, LCL_SUBTRACT, 1),
                  lcl_constant(L, LCL_UINT64, 0));
    struct lcl_view worst =
        lcl_evaluate(L, queue,
                     lcl_reduce(L, context, marks,
                                &(struct lcl_reduction){LCL_GREATEST,
                                                        .axes = lcl_all_axes(&marks->view.shape)}));
    cl_ulong mark = *(const cl_ulong *)lcl_download(L, &(struct lcl_route){.queue = queue},
                                                    worst.block, 0, sizeof mark);
    lua_Integer culprit = (lua_Integer)++mark;
    if (culprit != 1)
        lcl_error(L,
                  "indices: %lld is out of range for an axis of length %zu; use 1 to %zu, or -1 to "
                  "-%zu from the end",
                  culprit, rows, rows, rows);
    indices->bounds = (struct lcl_bounds){lcl_is_signed(indices->view.type) ? -(int64_t)rows : 1,
                                          (int64_t)rows, true, true};
}

/* An array that has passed the check as a whole need not take it again until it is written. */
static void remember_bounds(lua_State *L, const struct lcl_node *indices) {
    const struct lcl_array *given = lcl_test(L, 2, &lcl_array_class, "indices");
    struct lcl_array *base = given ? given->base : NULL;
    if (!base || !base->memory || indices->view.block != base->memory->block ||
        indices->ancestry.newest != indices->view.block->written ||
        lcl_node_size(indices) != lcl_size_of(&base->view.shape))
        return;
    base->bounds = indices->bounds;
    base->bounded = indices->ancestry.newest;
}

static int take(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct lcl_context *context = array->context;
    struct lcl_shape shape;
    struct lcl_node *indices = lcl_check_indices(L, array, &shape);
    size_t rows = array->view.shape.length[0];
    if (!are_known_good(indices, rows)) {
        lcl_check_in_range(L, lcl_array_queue(L, array), indices, rows);
        remember_bounds(L, indices);
    }
    enum lcl_dtype type = rows < LCL_WIDE_FROM ? LCL_INT32 : LCL_INT64;
    struct lcl_node *operands[] = {lcl_convert(L, indices, type), lcl_constant(L, type, rows)};
    struct lcl_node *positions = lcl_elementwise(L, &lcl_row_of_index, type, operands, 2);
    return lcl_push_node(L, context, lcl_gather(L, lcl_array_node(L, array), 0, positions));
}

const struct lcl_function lcl_take_methods[] = {{"take", take, 2}, {0}};
