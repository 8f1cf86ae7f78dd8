#include "array/graph/reduction.h"

#include "array/graph/bounds.h"
#include "array/graph/expression.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct lcl_node *identity_of(lua_State *L, const struct lcl_reduction *reduction,
                                    enum lcl_dtype type) {
    enum lcl_fold fold = reduction->fold;
    if (fold == LCL_CUSTOM_FOLD) return lcl_widened_constant(L, reduction->identity, type);
    if (fold == LCL_SUM) return lcl_constant(L, type, 0);
    if (fold == LCL_PRODUCT) return lcl_number(L, type, 1);
    bool least = fold == LCL_LEAST || fold == LCL_PLACE_OF_LEAST;
    if (lcl_is_float(type)) return lcl_number(L, type, least ? INFINITY : -INFINITY);
    if (type == LCL_BOOL) return lcl_constant(L, type, least);
    uint64_t ones = UINT64_MAX >> (64 - 8 * lcl_dtype_size(type)),
             sign = lcl_is_signed(type) ? lcl_top_bit(type) : 0;
    return lcl_constant(L, type, (least ? ones : 0) ^ sign);
}

static struct lcl_shape result_shape(const struct lcl_shape *shape,
                                     const struct lcl_reduction *reduction) {
    struct lcl_shape result = {0};
    for (unsigned i = 0; i < shape->rank; i++) {
        bool reduced = reduction->axes >> i & 1;
        if (!reduced || reduction->keep)
            result.length[result.rank++] = reduced ? 1 : shape->length[i];
    }
    return result;
}

/* Brings the reduced axes together, after the others that have longer strides. The order depends on
 * nothing that evaluation changes, so a float sum has one value. Returns where they start. */
static unsigned choose_order(const struct lcl_shape *shape, const ptrdiff_t *stride,
                             const struct lcl_reduction *reduction, unsigned *order) {
    unsigned reduced[LCL_MAX_RANK], count = 0, kept = 0, first = 0;
    ptrdiff_t shortest = PTRDIFF_MAX;
    for (unsigned i = 0; i < shape->rank; i++) {
        if (!(reduction->axes >> i & 1)) continue;
        unsigned at = count++;
        for (; at && !lcl_finds_place(reduction->fold) &&
               labs(stride[reduced[at - 1]]) < labs(stride[i]);
             at--)
            reduced[at] = reduced[at - 1];
        reduced[at] = i;
        if (shape->length[i] > 1) shortest = LCL_MIN(shortest, labs(stride[i]));
    }
    for (unsigned i = 0; i < shape->rank; i++) {
        if (reduction->axes >> i & 1) continue;
        order[kept++] = i;
        if (shape->length[i] > 1 ? labs(stride[i]) > shortest
                                 : first + 1 == kept && reduction->axes >> i)
            first = kept;
    }
    if (shortest == PTRDIFF_MAX) first = kept;
    for (unsigned i = kept; i-- > first;) order[i + count] = order[i];
    for (unsigned i = 0; i < count; i++) order[first + i] = reduced[i];
    return first;
}

struct lcl_node *lcl_reduce(lua_State *L, struct lcl_context *context, struct lcl_node *node,
                            const struct lcl_reduction *reduction) {
    enum lcl_dtype given = node->view.type;
    bool finds = lcl_finds_place(reduction->fold);
    struct lcl_shape shape = result_shape(&node->view.shape, reduction);
    if (lcl_is_complex(given) && reduction->fold >= LCL_LEAST && reduction->fold != LCL_CUSTOM_FOLD)
        lcl_refuse_order(L, given);
    if (lcl_node_size(node) == 0)
        return lcl_expand(
            L, finds ? lcl_constant(L, LCL_INT64, 0) : identity_of(L, reduction, given), &shape);

    /* Sums of the parts share a kernel, whose vectors can be wide. */
    if (lcl_is_complex(given) && reduction->fold == LCL_SUM) {
        struct lcl_node *re = lcl_reduce(L, context, lcl_part(L, node, false), reduction);
        return lcl_pair(L, re, lcl_reduce(L, context, lcl_part(L, node, true), reduction));
    }

    /* A place needs 32 bits, beside a value of the same size. */
    if (given == LCL_FLOAT16 ||
        (finds ? lcl_dtype_size(given) < sizeof(cl_int)
               : lcl_dtype_size(given) == 1 && (context->quirks & LCL_WRONG_BYTE_FOLDS))) {
        node = lcl_convert(L, node, given == LCL_FLOAT16 ? LCL_FLOAT32 : LCL_INT32);
        node = lcl_reduce(L, context, node, reduction);
        return finds ? node : lcl_convert(L, node, given);
    }

    struct lcl_view view = lcl_packed_view(NULL, given, &node->view.shape);
    unsigned order[LCL_MAX_RANK];
    unsigned first =
        choose_order(&view.shape, (reduction->order ? reduction->order : &view.layout)->stride,
                     reduction, order);
    view = lcl_permuted_view(&view, order);
    node = lcl_reindex(L, node, &view.shape, &view.layout);

    struct lcl_node *result =
        lcl_node_new(L, LCL_REDUCTION, finds ? LCL_INT64 : given, &shape, &node, 1);
    result->fold = reduction->fold;
    result->axis = first;
    result->end_axis = first + (unsigned)__builtin_popcount(reduction->axes);
    memcpy(result->element, identity_of(L, reduction, given)->element, sizeof result->element);
    result->snippet = lcl_ref(reduction->combiner);
    if (finds)
        result->bounds =
            lcl_between(1, (int64_t)lcl_size_between(&view.shape, first, result->end_axis));
    return result;
}
