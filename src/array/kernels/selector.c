#include "array/kernels/selector.h"

#include "array/graph/bounds.h"
#include "array/kernels/filter.h"
#include "array/kernels/scatter.h"

/* Whether the arrays stand side by side. Positions count among them. */
static bool are_adjacent(const struct lcl_subscript *subscript) {
    unsigned runs = 0;
    bool within = false;
    for (unsigned i = 0; i < subscript->count; i++) {
        bool picks = subscript->items[i].node || subscript->items[i].kind == LCL_PICK;
        runs += picks && !within;
        within = picks;
    }
    return runs == 1;
}

/* Brings the axes that the arrays name together: where they are, or if they are apart, to the
 * front. The selection has no indices yet. */
static struct lcl_selection arrange(lua_State *L, struct lcl_array *array,
                                    const struct lcl_view *cut,
                                    const struct lcl_subscript *subscript) {
    unsigned order[LCL_MAX_RANK], count = 0, named = 0, first = subscript->arrays[0]->to;
    for (unsigned i = 0; i < subscript->array_count; i++) {
        const struct lcl_item *item = subscript->arrays[i];
        if (item->kind == LCL_MASK)
            lcl_check_mask_fits(L, item->node, &array->view.shape, item->from);
        for (unsigned axis = item->to; axis < item->to + item->span; axis++)
            order[count++] = axis, named |= 1U << axis;
    }
    if (are_adjacent(subscript))
        return (struct lcl_selection){lcl_new_alias(L, array, cut), first,
                                      .end_axis = first + count};
    for (unsigned axis = 0, next = count; axis < cut->shape.rank; axis++)
        if (!(named >> axis & 1)) order[next++] = axis;
    struct lcl_view turned = lcl_permuted_view(cut, order);
    return (struct lcl_selection){lcl_new_alias(L, array, &turned), 0, .end_axis = count};
}

/* One index for each element of the arrays, broadcast together, into all the axes that they name.
 */
static struct lcl_node *combine(lua_State *L, const struct lcl_selection *axes,
                                const struct lcl_subscript *subscript) {
    const struct lcl_array *array = axes->array;
    const struct lcl_shape *shape = &array->view.shape;
    enum lcl_dtype type = lcl_position_type(lcl_rows_of(axes));
    struct lcl_node *sum = lcl_constant(L, type, 1);
    unsigned axis = axes->axis;
    for (unsigned i = 0; i < subscript->array_count; i++) {
        const struct lcl_item *item = subscript->arrays[i];
        struct lcl_node *at = item->node;
        if (item->kind == LCL_MASK) at = lcl_true_positions(L, lcl_array_queue(L, array), at);
        at = lcl_checked_positions(L, array, at, lcl_size_between(shape, axis, axis + item->span),
                                   type);
        axis += item->span;
        struct lcl_node *stride =
            lcl_constant(L, type, lcl_size_between(shape, axis, axes->end_axis));
        at = lcl_apply(L, array->context, LCL_MULTIPLY, at, stride, NULL);
        sum = lcl_apply(L, array->context, LCL_ADD, sum, at, NULL);
    }
    sum->bounds = lcl_between(1, (int64_t)lcl_rows_of(axes));
    return sum;
}

/* The one array, if there are no more and it is of this kind. */
static struct lcl_node *only(const struct lcl_subscript *subscript, unsigned kind) {
    const struct lcl_item *first = subscript->arrays[0];
    return subscript->array_count == 1 && first->kind == kind ? first->node : NULL;
}

static struct lcl_selection complete(lua_State *L, const struct lcl_selection *axes,
                                     const struct lcl_subscript *subscript) {
    struct lcl_node *mask = only(subscript, LCL_MASK), *indices = only(subscript, LCL_INTEGERS);
    return mask ? lcl_select_masked(L, axes->array, axes->axis, mask)
                : lcl_select(L, axes->array, axes->axis, axes->end_axis,
                             indices ? indices : combine(L, axes, subscript));
}

static void get(lua_State *L, struct lcl_array *array, const struct lcl_view *cut,
                const struct lcl_subscript *subscript) {
    struct lcl_selection selection = arrange(L, array, cut, subscript);
    struct lcl_node *mask = only(subscript, LCL_MASK);
    if (mask) {
        lcl_push_filtered(L, selection.array, selection.axis, mask);
        return;
    }
    selection = complete(L, &selection, subscript);
    lcl_push_node(L, array->context, lcl_take(L, &selection));
}

/* Values that are the same wherever the mask is true need no count of those places, and so no wait.
 * Returns whether they are. */
static bool blend(lua_State *L, const struct lcl_selection *axes, struct lcl_node *mask,
                  struct lcl_node *values) {
    struct lcl_array *array = axes->array;
    const struct lcl_shape *given = &values->view.shape;
    struct lcl_shape of_mask = array->view.shape, of_values = of_mask, one = lcl_line(1);
    unsigned inner = of_mask.rank - axes->end_axis;
    if (lcl_node_size(mask) == 0 ||
        (given->rank > inner && given->length[given->rank - 1 - inner] != 1))
        return false;
    for (unsigned i = 0; i < array->view.shape.rank; i++)
        (i >= axes->axis && i < axes->end_axis ? &of_values : &of_mask)->length[i] = 1;
    if (given->rank) {
        struct lcl_shape each = lcl_selected_shape(L, axes, &one);
        values = lcl_reshape(L, lcl_expand(L, values, &each), &of_values);
    }
    lcl_assign(L, array, array->view,
               lcl_apply(L, array->context, LCL_WHERE, lcl_reshape(L, mask, &of_mask), values,
                         lcl_array_node(L, array)));
    return true;
}

static void set(lua_State *L, struct lcl_array *array, const struct lcl_view *cut,
                const struct lcl_subscript *subscript, struct lcl_node *values) {
    struct lcl_selection selection = arrange(L, array, cut, subscript);
    struct lcl_node *mask = only(subscript, LCL_MASK);
    if (mask && blend(L, &selection, mask, values)) return;
    selection = complete(L, &selection, subscript);
    lcl_put(L, &selection, values);
}

const struct lcl_selector lcl_selector = {get, set};
