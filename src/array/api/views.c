/* Views: other arrangements of the same memory. */
#include "array/api/subscript.h"

#include "base/arguments.h"

/* Finds strides that give the view's elements the new shape, if there are any: going from the last
 * axis, each run of old axes that steps evenly must end where a new axis does. */
static bool restride(const struct lcl_view *view, const struct lcl_shape *shape,
                     struct lcl_layout *layout) {
    *layout = lcl_row_major(shape);
    layout->offset = view->layout.offset;
    if (lcl_is_packed(view)) return true;
    unsigned old = view->shape.rank;
    size_t left = 1; /* elements of the present run that no new axis has taken */
    ptrdiff_t stride = 0;
    for (unsigned axis = shape->rank; axis-- > 0;) {
        size_t length = shape->length[axis];
        while (left % length) {
            old--;
            if (view->shape.length[old] == 1) continue;
            if (left == 1) stride = view->layout.stride[old];
            if (view->layout.stride[old] != stride * (ptrdiff_t)left) return false;
            left *= view->shape.length[old];
        }
        layout->stride[axis] = stride;
        stride *= (ptrdiff_t)length;
        left /= length;
    }
    return true;
}

static int reshape(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct lcl_shape shape = lcl_check_new_shape(L, 2, &array->view.shape);
    struct lcl_view reshaped = {NULL, array->view.type, .shape = shape};
    if (restride(&array->view, &shape, &reshaped.layout)) return lcl_push_view(L, array, &reshaped);
    return lcl_push_node(L, array->context, lcl_reshape(L, lcl_array_node(L, array), &shape));
}

static int transpose(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    unsigned rank = array->view.shape.rank, order[LCL_MAX_RANK];
    for (unsigned i = 0; i < rank; i++) order[i] = rank - 1 - i;
    size_t count = lua_isnoneornil(L, 2) ? rank : lcl_check_list(L, 2, "axes", LCL_MAX_LIST);
    if (count != rank)
        lcl_error(L, "axes: got %zu for shape %s, which has %u", count,
                  lcl_show_shape(L, &array->view.shape), rank);
    if (!lua_isnoneornil(L, 2)) lcl_check_axes(L, 2, &array->view.shape, order);
    struct lcl_view turned = lcl_permuted_view(&array->view, order);
    return lcl_push_view(L, array, &turned);
}

const struct lcl_function lcl_view_functions[] = {{"slice", lcl_slice, LCL_VARIADIC},
                                                  {"slice", lcl_slice_quickly, LCL_FAST_PATH},
                                                  {"reshape", reshape, 2},
                                                  {"transpose", transpose, 2},
                                                  {0}};
