/* The product of matrices, vectors, or stacks of matrices. A thin or small one is a deferred
 * expression, and the others are computed at once. */
#include "array/kernels/algorithms.h"

#include "array/api/array.h"
#include "array/linalg/host.h"
#include "array/linalg/product.h"
#include "array/linalg/sums.h"
#include "array/tuning/tuning.h"
#include "runtime/scope.h"

#include <stdlib.h>

struct request {
    struct lcl_array *operands[2];
    struct lcl_shape stacks[2]; /* the axes before each one's matrices */
    struct lcl_shape stack, result;
    struct lcl_product_size size;
    enum lcl_dtype type; /* in which it is computed */
};

static unsigned inner_axis(const struct lcl_shape *shape, unsigned which) {
    return shape->rank == 1 ? 0 : shape->rank - 1 - which;
}

/* A stack times one matrix is one product, of all the stack's rows. */
static void measure(lua_State *L, struct request *r) {
    const struct lcl_shape *shapes[] = {&r->operands[0]->view.shape, &r->operands[1]->view.shape};
    size_t inner[2];
    for (unsigned i = 0; i < 2; i++) {
        unsigned rank = shapes[i]->rank;
        if (rank == 0)
            lcl_error(L, "operand %u has no axes; to scale an array, multiply it with *", i + 1);
        inner[i] = shapes[i]->length[inner_axis(shapes[i], i)];
        r->size.lines[i] = rank == 1 ? 1 : shapes[i]->length[rank - 2 + i];
        r->stacks[i] = *shapes[i];
        r->stacks[i].rank -= LCL_MIN(rank, 2);
    }
    if (inner[0] != inner[1])
        lcl_error(L, "shapes %s and %s do not multiply: the inner lengths %zu and %zu differ",
                  lcl_show_shape(L, shapes[0]), lcl_show_shape(L, shapes[1]), inner[0], inner[1]);
    r->stack = r->stacks[0];
    lcl_broadcast(L, &r->stack, &r->stacks[1]);
    r->result = r->stack;
    for (unsigned i = 0; i < 2; i++)
        if (shapes[i]->rank > 1) r->result.length[r->result.rank++] = r->size.lines[i];
    lcl_check_shape_size(L, &r->result);
    r->size.inner = inner[0];
    r->size.count = lcl_size_of(&r->stack);
    if (lcl_size_of(&r->stacks[1]) == 1) r->size.lines[0] *= r->size.count, r->size.count = 1;
}

/* An operand's lengths as a stack with three axes, which holds one matrix or all. */
static struct lcl_shape flat_shape(const struct request *r, unsigned which) {
    struct lcl_shape flat = {3, {1, r->size.inner, r->size.inner}};
    if (lcl_size_of(&r->stacks[which]) != 1) flat.length[LCL_MATRIX] = r->size.count;
    flat.length[LCL_ROW + which] = r->size.lines[which];
    return flat;
}

/* Its elements in the order of that shape. Matrices that serve several products are repeated. */
static struct lcl_node *flat_node(lua_State *L, const struct request *r, unsigned which) {
    struct lcl_node *node = lcl_convert(L, lcl_array_node(L, r->operands[which]), r->type);
    struct lcl_shape flat = flat_shape(r, which), whole = r->stack;
    lcl_check_shape_size(L, &flat);
    if (lcl_node_size(node) == lcl_size_of(&flat)) return node;
    for (unsigned i = r->stacks[which].rank; i < node->view.shape.rank; i++)
        whole.length[whole.rank++] = node->view.shape.length[i];
    return lcl_expand(L, node, &whole);
}

static bool lies_along(const struct request *r, unsigned which) {
    const struct lcl_view *view = &r->operands[which]->view;
    unsigned inner = inner_axis(&view->shape, which), other = view->shape.rank - 2 + which;
    return view->shape.rank == 1 || view->shape.length[other] == 1 ||
           labs(view->layout.stride[inner]) < labs(view->layout.stride[other]);
}

enum way { DEFERRED, OPENBLAS, TILES, CLBLAST };

/* CLBlast and our own kernel give each unit some tiles of the result. So they lose on a few lines,
 * a short inner axis, small matrices, or a few long sums. OpenBLAS has kernels for most of those.
 */
static enum way choose(lua_State *L, const struct request *r) {
    enum { FEW_LINES = 8, LONG_SUM = 1024, SUMS_PER_UNIT = 128, WIDE = 16, TINY = 4 };
    struct lcl_queue *queue = lcl_queue_for(L, r->operands[0]->context);
    size_t count = r->size.count, m = r->size.lines[0], n = r->size.lines[1], k = r->size.inner;
    bool inexact = lcl_is_inexact(r->type);
    if (r->type == LCL_BOOL || LCL_MIN(m, n) <= 1 || count * k == 0 ||
        (k <= TINY && (n >= WIDE || lcl_is_stack_within(&r->size, TINY))))
        return DEFERRED;
    if (inexact && lcl_openblas_suits(L, queue) && lcl_load_openblas()) return OPENBLAS;
    if (LCL_MIN(m, n) <= FEW_LINES || k <= LCL_SHORT_SUM ||
        lcl_is_stack_within(&r->size, LCL_SMALL_SIDE) ||
        (k >= LONG_SUM && count * m * n <= SUMS_PER_UNIT * queue->device->compute_units))
        return DEFERRED;
    struct lcl_tuning tuning = lcl_tuning(L, queue);
    bool has_tiles = tuning.gpu && !(tuning.quirks & LCL_SHORT_LOOPS);
    if (!inexact) return has_tiles ? TILES : DEFERRED;
    return has_tiles && count > 1 && k < LONG_SUM ? TILES : CLBLAST;
}

/* Gives the view that shape, if each of its axes is a run of the view's that steps evenly forwards.
 */
static bool flatten(struct lcl_view *view, const struct lcl_shape *flat) {
    struct lcl_layout layout = {.offset = view->layout.offset};
    unsigned old = view->shape.rank;
    for (unsigned axis = flat->rank; axis-- > 0;)
        for (size_t run = 1; run != flat->length[axis]; run *= view->shape.length[old]) {
            if (old-- == 0) return false;
            if (view->shape.length[old] == 1) continue;
            ptrdiff_t stride = view->layout.stride[old];
            if (run == 1) layout.stride[axis] = stride;
            if (stride < 0 || stride != layout.stride[axis] * (ptrdiff_t)run) return false;
        }
    view->shape = *flat;
    view->layout = layout;
    return true;
}

static struct lcl_view stored(lua_State *L, struct lcl_queue *queue, struct lcl_node *node,
                              const struct lcl_shape *flat) {
    return lcl_packed_view(lcl_compute(L, queue, node).block, node->view.type, flat);
}

/* Another library's buffer may forbid the host to map it. Without OpenBLAS, complex numbers are
 * taken for pairs of real ones, which must lie along the rows. */
static struct lcl_view in_memory(lua_State *L, struct lcl_queue *queue, const struct request *r,
                                 unsigned which, bool openblas) {
    struct lcl_array *array = r->operands[which];
    struct lcl_shape flat = flat_shape(r, which);
    if (array->view.type == r->type) {
        struct lcl_view view = lcl_array_read(L, array, queue);
        size_t begin, end;
        lcl_view_extent(&view, &begin, &end);
        if (flatten(&view, &flat) && lcl_blas_pitch(&view) &&
            end / lcl_dtype_size(lcl_real_type(r->type)) <= INT32_MAX &&
            (openblas ? !view.block->access
                      : !lcl_is_complex(r->type) || lcl_blas_form(&view) == LCL_BLAS_PLAIN))
            return view;
    }
    return stored(L, queue, flat_node(L, r, which), &flat);
}

/* The second operand with each row followed by i times that row. As pairs of real numbers, its
 * product with the first is the complex one, in as many operations, by the tuned real kernels. */
static struct lcl_view with_imaginary_rows(lua_State *L, struct lcl_queue *queue,
                                           const struct request *r) {
    struct lcl_shape flat = flat_shape(r, 1);
    size_t n = flat.length[LCL_COLUMN];
    struct lcl_node *rows =
        lcl_reshape(L, flat_node(L, r, 1), &(struct lcl_shape){3, {lcl_size_of(&flat) / n, 1, n}});
    struct lcl_node *negated =
        lcl_apply(L, queue->context, LCL_NEGATE, lcl_part(L, rows, true), NULL, NULL);
    struct lcl_node *both =
        lcl_apply(L, queue->context, LCL_WHERE, lcl_positions(L, &(struct lcl_shape){2, {2, 1}}),
                  lcl_pair(L, negated, lcl_part(L, rows, false)), rows);
    flat.length[LCL_ROW] *= 2;
    return stored(L, queue, both, &flat);
}

static void split_into_parts(struct lcl_view *stack) {
    stack->type = lcl_real_type(stack->type);
    stack->shape.length[LCL_COLUMN] *= 2;
    stack->layout = (struct lcl_layout){
        2 * stack->layout.offset,
        {2 * stack->layout.stride[LCL_MATRIX], 2 * stack->layout.stride[LCL_ROW], 1}};
}

static void check_reach(lua_State *L, const struct lcl_shape *shape, enum lcl_dtype type) {
    size_t most = INT32_MAX / (lcl_is_complex(type) ? 4 : 1);
    lcl_check_shape_size(L, shape);
    if (lcl_size_of(shape) > most)
        lcl_error(L, "an operand or the result has %zu elements; the limit in a product is %zu",
                  lcl_size_of(shape), most);
}

static struct lcl_view multiply(lua_State *L, const struct request *r, enum way way) {
    struct lcl_shape shapes[] = {flat_shape(r, 0),
                                 flat_shape(r, 1),
                                 {3, {r->size.count, r->size.lines[0], r->size.lines[1]}}};
    for (size_t i = 0; i < LCL_COUNT(shapes); i++) check_reach(L, &shapes[i], r->type);
    struct lcl_product p = {.queue = lcl_array_queue(L, r->operands[0])};
    bool openblas = way == OPENBLAS, in_parts = !openblas && lcl_is_complex(r->type);
    if (way == CLBLAST)
        lcl_library_require(L, &lcl_clblast, lcl_openblas_suits(L, p.queue) ? &lcl_openblas : NULL);
    p.a = in_memory(L, p.queue, r, 0, openblas);
    p.b = in_parts ? with_imaginary_rows(L, p.queue, r) : in_memory(L, p.queue, r, 1, openblas);
    if (p.a.shape.length[LCL_MATRIX] == 1) p.a.layout.stride[LCL_MATRIX] = 0;
    p.a.shape.length[LCL_MATRIX] = r->size.count;
    p.result = lcl_new_view(L, p.queue, r->type, &shapes[2]);
    if (in_parts) split_into_parts(&p.a), split_into_parts(&p.b), split_into_parts(&p.result);
    (openblas       ? lcl_openblas_multiply
     : way == TILES ? lcl_tiles_multiply
                    : lcl_clblast_multiply)(L, &p);
    return lcl_packed_view(p.result.block, r->type, &r->result);
}

static int matmul(lua_State *L) {
    struct lcl_array *a = lcl_self(L, &lcl_array_class), *b = lcl_check_array(L, 2, "operand 2");
    lcl_check_context(L, b->context, a->context, "operand 2");
    enum lcl_dtype type = lcl_promote(a->view.type, b->view.type, a->context);
    struct request r = {{a, b}, .type = lcl_computing_type(type)};
    measure(L, &r);
    struct lcl_node *node;
    enum way way = choose(L, &r);
    if (way == DEFERRED) {
        struct lcl_node *operands[] = {flat_node(L, &r, 0), flat_node(L, &r, 1)};
        node = lcl_sum_products(L, a->context, &r.size, operands,
                                (bool[]){lies_along(&r, 0), lies_along(&r, 1)});
    } else {
        struct lcl_view result = multiply(L, &r, way);
        if (type == r.type) return lcl_push_result(L, &result);
        node = lcl_load(L, &result);
    }
    node = lcl_convert(L, lcl_reshape(L, node, &r.result), type);
    if (r.result.rank) return lcl_push_node(L, a->context, node);
    struct lcl_queue *queue = lcl_array_queue(L, a);
    struct lcl_view result = lcl_evaluate(L, queue, node);
    lcl_push_element_at(L, queue, &result);
    return 1;
}

const struct lcl_function lcl_matmul_methods[] = {{"matmul", matmul, 2}, {0}};
