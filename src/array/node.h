/* Expression trees. A node's value never changes: a leaf watches its block, and is moved to a copy
 * before anything overwrites what it reads. */
#ifndef LCL_ARRAY_NODE_H
#define LCL_ARRAY_NODE_H

#include "array/operations.h"
#include "array/shape.h"

enum lcl_node_kind {
    LCL_LEAF,      /* elements in memory */
    LCL_POSITIONS, /* a leaf without memory, whose long elements are their own offsets */
    LCL_CONSTANT,
    LCL_OPERATION,
    LCL_CUSTOM, /* the user's own C */
};

/* What one kernel may hold. The words are 4 bytes of parameters, of which every device has 256. */
enum { LCL_MAX_TREE_NODES = 128, LCL_MAX_TREE_WORDS = 100, LCL_MAX_NODE_INPUTS = 16 };

struct lcl_node {
    struct lcl_object object;
    enum lcl_node_kind kind;
    struct lcl_view
        view; /* the type and shape; for a leaf, a referenced block and the layout too */
    struct lcl_link watching;
    bool unclaimed; /* a leaf whose block was computed for it, and is no array's yet */
    uint64_t bits;  /* of a constant */
    const struct lcl_operation *operation;
    struct lcl_snippet *snippet;

    unsigned nodes, words; /* at least those of its tree */
    unsigned uses;         /* how many kernels have computed it */
    uint64_t visit;        /* with `mark`, for one walk at a time */
    unsigned mark;

    unsigned input_count;
    struct lcl_node *inputs[];
};

/* All of these give pinned nodes. */
struct lcl_node *lcl_leaf(lua_State *L, const struct lcl_view *view);
/* The same, but it may be a leaf that other trees have already. */
struct lcl_node *lcl_shared_leaf(lua_State *L, const struct lcl_view *view);
struct lcl_node *lcl_positions(lua_State *L, const struct lcl_shape *shape);
struct lcl_node *lcl_constant(lua_State *L, enum lcl_scalar type, uint64_t bits);

/* A constant from a number that `type` can hold. */
struct lcl_node *lcl_number(lua_State *L, enum lcl_scalar type, double value);

/* An inner node, shaped as its inputs broadcast. The caller says what it computes. If the tree
 * would be too large for a kernel, inputs are evaluated first, on the queue for `context`. */
struct lcl_node *lcl_branch(lua_State *L, struct lcl_context *context, enum lcl_scalar type,
                            struct lcl_node *const *inputs, unsigned count);

/* Turns any node into a leaf of `view`, which holds the same values. */
void lcl_node_relocate(struct lcl_node *node, const struct lcl_view *view);

/* The parameters that it takes itself: a pointer, an offset and the strides; or a constant. */
unsigned lcl_own_words(const struct lcl_node *node);

static inline bool lcl_fits_kernel(const struct lcl_node *node) {
    return node->nodes <= LCL_MAX_TREE_NODES && node->words <= LCL_MAX_TREE_WORDS;
}

/* In cut.c: evaluates parts of a new node's inputs until it fits. */
void lcl_cut(lua_State *L, struct lcl_context *context, struct lcl_node *node);

/* In preserve.c: a block's hook for its watchers. */
void lcl_preserve(lua_State *L, struct lcl_block *block, size_t begin, size_t end,
                  struct lcl_queue *queue);

#endif
