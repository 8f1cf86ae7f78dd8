#include "array/graph/bounds.h"

enum { DEEPEST = 8 };

static const struct lcl_bounds unknown;

/* It leaves room for a sum of two. */
static bool fits(struct lcl_bounds bounds, enum lcl_dtype type) {
    int64_t end = (int64_t)1 << LCL_MIN(lcl_dtypes[type].digits, 61);
    return bounds.known && bounds.high < end && bounds.low >= (lcl_is_signed(type) ? -end : 0);
}

static struct lcl_bounds product(struct lcl_bounds a, struct lcl_bounds b) {
    struct lcl_bounds both = lcl_between(INT64_MAX, INT64_MIN);
    for (int i = 0; i < 4; i++) {
        int64_t corner;
        if (__builtin_mul_overflow(i & 1 ? a.low : a.high, i & 2 ? b.low : b.high, &corner))
            return unknown;
        both = lcl_between(LCL_MIN(both.low, corner), LCL_MAX(both.high, corner));
    }
    return both;
}

/* An unknown side of `minimum` or `maximum` stays open, for a later one to close. */
static struct lcl_bounds opened(struct lcl_bounds bounds) {
    return bounds.known ? bounds : lcl_between(INT64_MIN, INT64_MAX);
}

static struct lcl_bounds search(const struct lcl_node *node, unsigned depth);

static struct lcl_bounds of_operation(const struct lcl_node *node, unsigned depth) {
    const struct lcl_operation *operation = node->operation, *rows = lcl_operations;
    if (!operation) return unknown;
    struct lcl_bounds a = search(node->inputs[operation == &rows[LCL_WHERE]], depth);
    if (node->input_count == 1) return operation == &lcl_conversion ? a : unknown;
    struct lcl_bounds b = search(node->inputs[node->input_count - 1], depth);
    if (operation == &rows[LCL_MODULO] && b.known && b.low > 0) return lcl_between(0, b.high - 1);
    if (operation == &rows[LCL_AND] && b.known && b.low >= 0) return lcl_between(0, b.high);
    if (node->view.type == LCL_UINT64 && !(a.known && b.known)) return unknown;
    a = opened(a), b = opened(b);
    if (operation == &rows[LCL_MINIMUM])
        return lcl_between(LCL_MIN(a.low, b.low), LCL_MIN(a.high, b.high));
    if (operation == &rows[LCL_MAXIMUM])
        return lcl_between(LCL_MAX(a.low, b.low), LCL_MAX(a.high, b.high));
    if (!fits(a, LCL_INT64) || !fits(b, LCL_INT64)) return unknown;
    if (operation == &rows[LCL_WHERE])
        return lcl_between(LCL_MIN(a.low, b.low), LCL_MAX(a.high, b.high));
    if (operation == &rows[LCL_ADD]) return lcl_between(a.low + b.low, a.high + b.high);
    if (operation == &rows[LCL_SUBTRACT]) return lcl_between(a.low - b.high, a.high - b.low);
    if (operation == &rows[LCL_FLOOR_DIVIDE] && a.low >= 0 && b.low > 0)
        return lcl_between(a.low / b.high, a.high / b.low);
    return operation == &rows[LCL_MULTIPLY] ? product(a, b) : unknown;
}

/* Indices are of the wider types, and the others' own bounds are close enough. */
struct lcl_bounds lcl_bounds_of_elements(enum lcl_dtype type, const void *elements, size_t count) {
    if (!lcl_is_integer(type) || lcl_dtype_size(type) < sizeof(cl_int) || count == 0)
        return unknown;
    struct lcl_bounds bounds = {INT64_MAX, INT64_MIN, true, true};
    for (size_t i = 0; i < count; i++) {
        int64_t value = lcl_extended(type, lcl_dtype_size(type) == sizeof(cl_int)
                                               ? ((const uint32_t *)elements)[i]
                                               : ((const uint64_t *)elements)[i]);
        bounds.low = LCL_MIN(bounds.low, value);
        bounds.high = LCL_MAX(bounds.high, value);
        bounds.nonzero &= value != 0;
    }
    return bounds;
}

static struct lcl_bounds of_node(const struct lcl_node *node, unsigned depth) {
    int64_t value = lcl_extended(node->view.type, node->bits);
    switch (node->kind) {
    case LCL_CONSTANT: return lcl_between(value, value);
    case LCL_POSITION: return lcl_between(0, (int64_t)lcl_node_size(node) - 1);
    case LCL_OPERATION: return of_operation(node, depth);
    case LCL_VIEW:
    case LCL_GATHER: return search(node->inputs[0], depth);
    default: return unknown;
    }
}

/* A result that may have wrapped has only its type's bounds. A long cannot tell those of a ulong.
 */
static struct lcl_bounds search(const struct lcl_node *node, unsigned depth) {
    enum lcl_dtype type = node->view.type;
    if (lcl_is_inexact(type)) return unknown;
    struct lcl_bounds bounds =
        node->bounds.known || !depth ? node->bounds : of_node(node, depth - 1);
    if (type == LCL_INT64 || fits(bounds, type)) return bounds;
    if (type == LCL_UINT64) return unknown;
    return lcl_between((int64_t)lcl_least_of(type), (int64_t)lcl_end_of(type) - 1);
}

struct lcl_bounds lcl_bounds_of(const struct lcl_node *node) {
    return search(node, DEEPEST);
}
