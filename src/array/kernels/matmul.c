/* The product of two matrices, or of a matrix and a vector. */
#include "array/kernels/algorithms.h"

#include "array/api/array.h"
#include "array/graph/reduction.h"
#include "array/kernels/matmul_clblast.h"

static struct lcl_view transposed(struct lcl_view matrix) {
    return lcl_permuted_view(&matrix, (const unsigned[]){1, 0});
}

/* A vector becomes a column. */
static struct lcl_view as_matrix(lua_State *L, struct lcl_queue *queue, struct lcl_array *array,
                                 enum lcl_dtype type) {
    struct lcl_view view =
        array->view.type == type
            ? lcl_array_read(L, array, queue)
            : lcl_compute(L, queue, lcl_convert(L, lcl_array_node(L, array), type));
    if (view.shape.rank == 1) view.shape = (struct lcl_shape){2, {view.shape.length[0], 1}};
    return view;
}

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
    for (int i = 0; i < 3; i++) {
        const struct lcl_shape *each = i == 0 ? a : i == 1 ? b : &shape;
        if (lcl_size_of(each) > INT32_MAX)
            lcl_error(L, "shape %s has %zu elements; the limit in a product is %d",
                      lcl_show_shape(L, each), lcl_size_of(each), INT32_MAX);
    }
    return shape;
}

/* CLBlast shares out the results among work-items, so a few long sums leave the device idle. */
static bool is_thin(size_t m, size_t n, size_t k) {
    enum { LONG_SUM = 256, FEW = 64 };
    return m * n > 0 && k / LONG_SUM >= m * n && (n == 1 || m * n <= FEW);
}

/* `matrix` as three axes, with its rows and its columns along the given two. */
static struct lcl_node *spread(lua_State *L, struct lcl_view matrix, unsigned rows,
                               unsigned columns) {
    struct lcl_view view = {matrix.block, matrix.type, {3, {1, 1, 1}}, {matrix.layout.offset, {0}}};
    view.shape.length[rows] = matrix.shape.length[0];
    view.shape.length[columns] = matrix.shape.length[1];
    view.layout.stride[rows] = matrix.layout.stride[0];
    view.layout.stride[columns] = matrix.layout.stride[1];
    return lcl_load(L, &view);
}

/* The inner axis goes last or first, whichever reads `a` in order. */
static struct lcl_block *sum_products(lua_State *L, struct lcl_queue *queue, struct lcl_view a,
                                      struct lcl_view b) {
    unsigned inner = a.layout.stride[1] == 1 ? 2 : 0, row = inner ? 0 : 1;
    struct lcl_node *terms = lcl_apply(L, queue->context, LCL_MULTIPLY, spread(L, a, row, inner),
                                       spread(L, b, inner, row + 1), NULL);
    return lcl_evaluate(L, queue,
                        lcl_reduce(L, queue->context, terms,
                                   &(struct lcl_reduction){LCL_SUM, .axes = 1U << inner}))
        .block;
}

static struct lcl_block *multiply(lua_State *L, struct lcl_queue *queue, struct lcl_view a,
                                  struct lcl_view b) {
    if (a.shape.length[0] == 1) {
        struct lcl_view column = transposed(a);
        a = transposed(b);
        b = column;
    }
    size_t m = a.shape.length[0], k = a.shape.length[1], n = b.shape.length[1];
    if (is_thin(m, n, k)) return sum_products(L, queue, a, b);
    struct lcl_view result = lcl_new_view(L, queue, a.type, &(struct lcl_shape){2, {m, n}});
    if (m * n == 0 || k == 0) {
        lcl_store(L, &(struct lcl_route){.queue = queue}, NULL, &result,
                  lcl_constant(L, a.type, 0));
        return result.block;
    }
    if (!lcl_clblast_takes(&a)) a = lcl_compute(L, queue, lcl_load(L, &a));
    if (!lcl_clblast_takes(&b)) b = lcl_compute(L, queue, lcl_load(L, &b));
    lcl_clblast_multiply(L, queue, &a, &b, &result);
    return result.block;
}

static int matmul(lua_State *L) {
    struct lcl_array *a = lcl_self(L, &lcl_array_class), *b = lcl_check_array(L, 2, "operand 2");
    lcl_check_context(L, b->context, a->context, "operand 2");
    struct lcl_shape shape = product_shape(L, &a->view.shape, &b->view.shape);
    if (!lcl_is_float(a->view.type) && !lcl_is_float(b->view.type))
        lcl_error(L, "got arrays of %s and %s; convert one to float or double with :astype",
                  lcl_dtype_name(a->view.type), lcl_dtype_name(b->view.type));
    lcl_clblast_require(L, a->context);

    enum lcl_dtype type = lcl_promote(a->view.type, b->view.type, a->context);
    struct lcl_queue *queue = lcl_array_queue(L, a);
    struct lcl_view left = as_matrix(L, queue, a, type), right = as_matrix(L, queue, b, type);
    if (a->view.shape.rank == 1) left = transposed(left);
    struct lcl_view result = lcl_packed_view(multiply(L, queue, left, right), type, &shape);
    if (shape.rank) return lcl_push_result(L, &result);
    lcl_push_element_at(L, queue, &result);
    return 1;
}

const struct lcl_function lcl_matmul_methods[] = {{"matmul", matmul, 2}, {0}};
