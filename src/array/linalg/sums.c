#include "array/linalg/sums.h"

#include "array/graph/expression.h"
#include "array/graph/reduction.h"

/* An operand as lines along the inner axis: the rows of the first, or the columns of the second. */
struct factor {
    struct lcl_node *node;
    size_t lines;
    ptrdiff_t step, across, along; /* from matrix to matrix, line to line, and term to term */
};

/* Has a small operand stored line by line, so that it is read in step with the large one. */
static void lay_along(lua_State *L, struct factor *factor, const struct lcl_product_size *size) {
    struct lcl_shape shape = {3, {factor->step ? size->count : 1, factor->lines, size->inner}};
    struct lcl_layout layout = {0, {factor->step, factor->across, factor->along}};
    factor->node = lcl_duplicate(L, lcl_reindex(L, factor->node, &shape, &layout));
    factor->node->kept = true;
    factor->across = (ptrdiff_t)size->inner;
    factor->along = 1;
}

/* After the stack's axis, the terms have the inner one at `inner`, and one for the lines of each
 * factor, with the second's first if they are `turned`. */
static struct lcl_node *sum_of_terms(lua_State *L, struct lcl_context *context,
                                     const struct lcl_product_size *size,
                                     const struct factor factors[2], unsigned inner, bool turned) {
    struct lcl_shape shape = {4, {size->count}};
    struct lcl_layout layouts[2] = {{0, {factors[0].step}}, {0, {factors[1].step}}};
    shape.length[inner] = size->inner;
    for (unsigned i = 0; i < 2; i++) {
        unsigned axis = 1 + (i ^ turned);
        axis += axis >= inner;
        shape.length[axis] = factors[i].lines;
        layouts[i].stride[axis] = factors[i].across;
        layouts[i].stride[inner] = factors[i].along;
    }
    lcl_check_shape_size(L, &shape);
    /* With no axes of length 1, the terms have a lone matrix's shape, and can share its pass. */
    unsigned rank = 0, summed = 0;
    for (unsigned axis = 0; axis < shape.rank; axis++) {
        if (axis == inner) summed = 1U << rank;
        if (axis != inner && shape.length[axis] == 1) continue;
        for (unsigned i = 0; i < 2; i++) layouts[i].stride[rank] = layouts[i].stride[axis];
        shape.length[rank++] = shape.length[axis];
    }
    shape.rank = rank;

    struct lcl_node *spread[2];
    for (unsigned i = 0; i < 2; i++)
        spread[i] = lcl_reindex(L, factors[i].node, &shape, &layouts[i]);
    enum lcl_fold fold = spread[0]->view.type == LCL_BOOL ? LCL_GREATEST : LCL_SUM;
    struct lcl_node *sums =
        lcl_reduce(L, context, lcl_apply(L, context, LCL_MULTIPLY, spread[0], spread[1], NULL),
                   &(struct lcl_reduction){fold, .axes = summed});
    if (!turned) return sums;
    size_t m = size->lines[0], n = size->lines[1];
    return lcl_reindex(L, sums, &(struct lcl_shape){3, {size->count, m, n}},
                       &(struct lcl_layout){0, {(ptrdiff_t)(m * n), 1, (ptrdiff_t)m}});
}

/* A very short inner axis is written out, a term for each place on it. */
static struct lcl_node *sum_of_outer_products(lua_State *L, struct lcl_context *context,
                                              const struct lcl_product_size *size,
                                              const struct factor factors[2]) {
    struct lcl_shape shape = {3, {size->count, size->lines[0], size->lines[1]}};
    struct lcl_node *sum = lcl_number(L, factors[0].node->view.type, 0);
    for (size_t place = 0; place < size->inner; place++) {
        struct lcl_node *spread[2];
        for (unsigned i = 0; i < 2; i++) {
            struct lcl_layout layout = {(ptrdiff_t)place * factors[i].along, {factors[i].step}};
            layout.stride[1 + i] = factors[i].across;
            spread[i] = lcl_reindex(L, factors[i].node, &shape, &layout);
        }
        sum = lcl_apply(L, context, LCL_ADD, sum,
                        lcl_apply(L, context, LCL_MULTIPLY, spread[0], spread[1], NULL), NULL);
    }
    return lcl_expand(L, sum, &shape);
}

struct lcl_node *lcl_sum_products(lua_State *L, struct lcl_context *context,
                                  const struct lcl_product_size *size,
                                  struct lcl_node *const operands[2], const bool lies_along[2]) {
    struct factor factors[] = {{operands[0], size->lines[0], 0, (ptrdiff_t)size->inner, 1},
                               {operands[1], size->lines[1], 0, 1, (ptrdiff_t)size->lines[1]}};
    for (unsigned i = 0; i < 2; i++) {
        size_t each = size->lines[i] * size->inner;
        if (lcl_node_size(operands[i]) > each) factors[i].step = (ptrdiff_t)each;
    }
    size_t fewest = LCL_MIN(size->lines[0], size->lines[1]);
    bool is_small = lcl_is_stack_within(size, LCL_SMALL_SIDE);
    if (fewest > 1 && size->inner <= LCL_SHORT_SUM && !is_small)
        return sum_of_outer_products(L, context, size, factors);
    /* With no operand to favour, each row of the result is a sum of the second's rows. */
    if (fewest > 1 &&
        (is_small || (fewest > LCL_SHORT_SUM && !lcl_is_inexact(operands[0]->view.type))))
        return sum_of_terms(L, context, size, factors, 2, false);
    /* The larger operand is read as it lies in memory. The lines of the other go in the middle. */
    unsigned large = size->lines[1] > size->lines[0];
    bool along = lies_along[large];
    if (along && !lies_along[!large]) lay_along(L, &factors[!large], size);
    return sum_of_terms(L, context, size, factors, along ? 3 : 1,
                        along == large && size->lines[!large] > 1);
}
