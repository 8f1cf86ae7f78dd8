/* The product of two matrices, or of a matrix and a vector. A thin one is a deferred expression,
 * and a library computes the others. */
#include "array/kernels/algorithms.h"

#include "array/api/array.h"
#include "array/graph/reduction.h"
#include "array/kernels/matmul_library.h"
#include "runtime/scope.h"

#include <stdlib.h>

static struct lcl_shape product_shape(lua_State *L, const struct lcl_shape *a,
                                      const struct lcl_shape *b) {
    for (int i = 1; i <= 2; i++) {
        const struct lcl_shape *shape = i == 1 ? a : b;
        if (shape->rank != 1 && shape->rank != 2)
            lcl_error(L, "operand %d has shape %s, with %u axes; expected a matrix or a vector", i,
                      lcl_show_shape(L, shape), shape->rank);
    }
    if (a->length[a->rank - 1] != b->length[0])
        lcl_error(L, "shapes %s and %s do not multiply: the inner lengths %zu and %zu differ",
                  lcl_show_shape(L, a), lcl_show_shape(L, b), a->length[a->rank - 1], b->length[0]);
    struct lcl_shape shape = {0};
    if (a->rank == 2) shape.length[shape.rank++] = a->length[0];
    if (b->rank == 2) shape.length[shape.rank++] = b->length[1];
    lcl_check_shape_size(L, &shape);
    return shape;
}

enum { SHORT_SUM = 8 }; /* the most terms that are written out */

/* An operand as lines along the inner axis: the rows of the first, or the columns of the second. */
struct factor {
    struct lcl_array *array;
    size_t lines;
    ptrdiff_t along, across; /* the strides of its row-major order */
    bool lies_along;         /* in memory */
    struct lcl_node *node;
};

static struct factor factor_of(struct lcl_array *array, unsigned inner) {
    const struct lcl_view *view = &array->view;
    if (view->shape.rank == 1) return (struct factor){array, 1, 1, 0, true, NULL};
    struct lcl_layout order = lcl_row_major(&view->shape);
    return (struct factor){array,
                           view->shape.length[!inner],
                           order.stride[inner],
                           order.stride[!inner],
                           view->shape.length[!inner] == 1 ||
                               labs(view->layout.stride[inner]) < labs(view->layout.stride[!inner]),
                           NULL};
}

static bool has_openblas(lua_State *L, struct lcl_queue *queue) {
    return lcl_openblas_suits(L, queue) && lcl_library_load(&lcl_openblas);
}

/* CLBlast pads its operands to tiles, and gives each unit some tiles of the result. So it loses on
 * a few lines, a short inner axis, or a few long sums. OpenBLAS has kernels for most of those. */
static bool is_thin(lua_State *L, struct lcl_queue *queue, size_t m, size_t n, size_t k) {
    enum { FEW_LINES = 8, LONG_SUM = 1024, SUMS_PER_UNIT = 128, WIDE = 16 };
    if (LCL_MIN(m, n) <= 1 || k == 0 || (k <= SHORT_SUM / 2 && n >= WIDE)) return true;
    return !has_openblas(L, queue) &&
           (LCL_MIN(m, n) <= FEW_LINES || k <= SHORT_SUM ||
            (k >= LONG_SUM && m * n <= SUMS_PER_UNIT * queue->device->compute_units));
}

/* Has a small operand stored line by line, so that it is read in step with the large one. */
static void lay_along(lua_State *L, struct factor *factor, size_t k) {
    struct lcl_node *lines =
        lcl_reindex(L, factor->node, &(struct lcl_shape){2, {factor->lines, k}},
                    &(struct lcl_layout){0, {factor->across, factor->along}});
    factor->node = lcl_duplicate(L, lines);
    factor->node->kept = true;
    factor->across = (ptrdiff_t)k;
    factor->along = 1;
}

/* The terms have the inner axis and one for the lines of each matrix, in an order that reads the
 * larger operand as it lies in memory. The lines of the other go in the middle. */
static struct lcl_node *sum_of_products(lua_State *L, struct factor factors[2], size_t k,
                                        const struct lcl_shape *result) {
    struct lcl_context *context = factors[0].array->context;
    unsigned large = factors[1].lines > factors[0].lines;
    bool along = factors[large].lies_along, turned = along == large && factors[!large].lines > 1;
    if (along && !factors[!large].lies_along) lay_along(L, &factors[!large], k);
    unsigned inner = along ? result->rank : 0, axis = !along;
    struct lcl_shape shape = {.rank = result->rank + 1};
    struct lcl_layout layouts[2] = {0};
    shape.length[inner] = k;
    for (unsigned i = 0; i < 2; i++) {
        unsigned which = i ^ turned;
        layouts[which].stride[inner] = factors[which].along;
        if (factors[which].array->view.shape.rank == 1) continue;
        layouts[which].stride[axis] = factors[which].across;
        shape.length[axis++] = factors[which].lines;
    }
    lcl_check_shape_size(L, &shape);

    struct lcl_node *spread[2];
    for (unsigned i = 0; i < 2; i++)
        spread[i] = lcl_reindex(L, factors[i].node, &shape, &layouts[i]);
    struct lcl_node *sums =
        lcl_reduce(L, context, lcl_apply(L, context, LCL_MULTIPLY, spread[0], spread[1], NULL),
                   &(struct lcl_reduction){LCL_SUM, .axes = 1U << inner});
    if (!turned) return sums;
    return lcl_reindex(L, sums, result, &(struct lcl_layout){0, {1, (ptrdiff_t)factors[0].lines}});
}

/* A very short inner axis is written out, a term for each place on it. */
static struct lcl_node *sum_of_outer_products(lua_State *L, const struct factor factors[2],
                                              size_t k, enum lcl_dtype type,
                                              const struct lcl_shape *result) {
    struct lcl_context *context = factors[0].array->context;
    struct lcl_node *sum = lcl_constant(L, type, 0);
    for (size_t place = 0; place < k; place++) {
        struct lcl_node *spread[2];
        for (unsigned i = 0; i < 2; i++) {
            struct lcl_layout layout = {.offset = (ptrdiff_t)place * factors[i].along};
            layout.stride[i] = factors[i].across;
            spread[i] = lcl_reindex(L, factors[i].node, result, &layout);
        }
        sum = lcl_apply(L, context, LCL_ADD, sum,
                        lcl_apply(L, context, LCL_MULTIPLY, spread[0], spread[1], NULL), NULL);
    }
    return lcl_expand(L, sum, result);
}

/* Another library's buffer may forbid the host to map it. */
static struct lcl_view in_memory(lua_State *L, struct lcl_queue *queue, struct lcl_array *array,
                                 enum lcl_dtype type, bool mapped) {
    struct lcl_view view =
        array->view.type == type
            ? lcl_array_read(L, array, queue)
            : lcl_compute(L, queue, lcl_convert(L, lcl_array_node(L, array), type));
    size_t begin, end;
    lcl_view_extent(&view, &begin, &end);
    bool usable = lcl_blas_pitch(&view) && end / lcl_dtype_size(type) <= INT32_MAX &&
                  !(mapped && view.block->access);
    return usable ? view : lcl_compute(L, queue, lcl_load(L, &view));
}

static int push_from_library(lua_State *L, struct lcl_array *a, struct lcl_array *b,
                             enum lcl_dtype type, const struct lcl_shape *shape) {
    const struct lcl_shape *shapes[] = {&a->view.shape, &b->view.shape, shape};
    for (size_t i = 0; i < LCL_COUNT(shapes); i++)
        if (lcl_size_of(shapes[i]) > INT32_MAX)
            lcl_error(L, "shape %s has %zu elements; the limit in a product is %d",
                      lcl_show_shape(L, shapes[i]), lcl_size_of(shapes[i]), INT32_MAX);
    struct lcl_product product = {.queue = lcl_array_queue(L, a)};
    bool openblas = has_openblas(L, product.queue);
    if (!openblas)
        lcl_library_require(L, &lcl_clblast,
                            lcl_openblas_suits(L, product.queue) ? &lcl_openblas : NULL);
    product.a = in_memory(L, product.queue, a, type, openblas);
    product.b = in_memory(L, product.queue, b, type, openblas);
    product.result = lcl_new_view(L, product.queue, type, shape);
    (openblas ? lcl_openblas_multiply : lcl_clblast_multiply)(L, &product);
    return lcl_push_result(L, &product.result);
}

static int matmul(lua_State *L) {
    struct lcl_array *a = lcl_self(L, &lcl_array_class), *b = lcl_check_array(L, 2, "operand 2");
    lcl_check_context(L, b->context, a->context, "operand 2");
    struct lcl_shape shape = product_shape(L, &a->view.shape, &b->view.shape);
    if (!lcl_is_float(a->view.type) && !lcl_is_float(b->view.type))
        lcl_error(L, "got arrays of %s and %s; convert one to float or double with :astype",
                  lcl_dtype_name(a->view.type), lcl_dtype_name(b->view.type));

    enum lcl_dtype type = lcl_promote(a->view.type, b->view.type, a->context);
    struct factor factors[] = {factor_of(a, 1), factor_of(b, 0)};
    size_t k = b->view.shape.length[0];
    if (!is_thin(L, lcl_queue_for(L, a->context), factors[0].lines, factors[1].lines, k))
        return push_from_library(L, a, b, type, &shape);
    for (unsigned i = 0; i < 2; i++)
        factors[i].node = lcl_convert(L, lcl_array_node(L, factors[i].array), type);
    struct lcl_node *node = shape.rank == 2 && k <= SHORT_SUM
                                ? sum_of_outer_products(L, factors, k, type, &shape)
                                : sum_of_products(L, factors, k, &shape);
    if (shape.rank) return lcl_push_node(L, a->context, node);
    struct lcl_queue *queue = lcl_array_queue(L, a);
    struct lcl_view result = lcl_evaluate(L, queue, node);
    lcl_push_element_at(L, queue, &result);
    return 1;
}

const struct lcl_function lcl_matmul_methods[] = {{"matmul", matmul, 2}, {0}};
