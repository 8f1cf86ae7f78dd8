/* Joins arrays along an axis. Each is evaluated straight into its place in the result. */
#include "array/kernels/algorithms.h"

#include "array/api/take.h"
#include "base/arguments.h"
#include "base/scratch.h"

static struct lcl_list *check_arrays(lua_State *L) {
    size_t count = lcl_check_list(L, 1, "arrays", LCL_MAX_LIST);
    if (count == 0) lcl_error(L, "arrays: the list is empty");
    struct lcl_list *arrays = lcl_scratch_list(L);
    for (size_t i = 1; i <= count; i++) {
        const char *what = lcl_format(L, "arrays[%zu]", i);
        lua_geti(L, 1, (lua_Integer)i);
        struct lcl_array *array = lcl_check_array(L, -1, what);
        lcl_list_add(L, arrays, array);
        lcl_check_context(L, array->context, ((struct lcl_array *)arrays->items[0])->context, what);
        lua_pop(L, 1);
    }
    return arrays;
}

static struct lcl_shape joined_shape(lua_State *L, const struct lcl_list *arrays, unsigned axis) {
    const struct lcl_array *first = arrays->items[0];
    struct lcl_shape joined = first->view.shape;
    for (size_t i = 1; i < arrays->count; i++) {
        struct lcl_array *array = arrays->items[i];
        struct lcl_shape fitting = first->view.shape;
        fitting.length[axis] = array->view.shape.length[axis];
        if (!lcl_same_shape(&array->view.shape, &fitting))
            lcl_error(
                L,
                "arrays[%zu] has shape %s and arrays[1] has %s; they may differ only along axis %u",
                i + 1, lcl_show_shape(L, &array->view.shape), lcl_show_shape(L, &first->view.shape),
                axis + 1);
        joined.length[axis] += fitting.length[axis];
        lcl_check_shape_size(L, &joined);
    }
    return joined;
}

static enum lcl_dtype joined_type(const struct lcl_list *arrays) {
    unsigned types = 0;
    for (size_t i = 0; i < arrays->count; i++)
        types |= 1U << ((struct lcl_array *)arrays->items[i])->view.type;
    return lcl_promote_all(types, ((struct lcl_array *)arrays->items[0])->context);
}

static int concat(lua_State *L) {
    const struct lcl_list *arrays = check_arrays(L);
    const struct lcl_array *first = arrays->items[0];
    if (first->view.shape.rank == 0) lcl_error(L, "arrays[1]: shape {} has no axis to join along");
    unsigned axis = lcl_optional_axis(L, 2, &first->view.shape, 0);
    struct lcl_shape shape = joined_shape(L, arrays, axis);
    struct lcl_route route = {.queue = lcl_array_queue(L, first)};
    struct lcl_view result = lcl_new_view(L, route.queue, joined_type(arrays), &shape),
                    part = result;
    for (size_t i = 0; i < arrays->count; i++) {
        struct lcl_array *array = arrays->items[i];
        part.shape = array->view.shape;
        lcl_store(L, &route, NULL, &part, lcl_convert(L, lcl_array_node(L, array), result.type));
        part.layout.offset += (ptrdiff_t)part.shape.length[axis] * part.layout.stride[axis];
    }
    return lcl_push_result(L, &result);
}

const struct lcl_function lcl_concat_makers[] = {{"concat", concat, 2}, {0}};
