/* The graph of values. A node's value never changes, though the way to it may: a computed node
 * becomes a load, and a load moves to a snapshot before what it reads is overwritten. */
#ifndef LCL_ARRAY_GRAPH_NODE_H
#define LCL_ARRAY_GRAPH_NODE_H

#include "array/graph/operations.h"
#include "array/graph/shape.h"
#include "array/graph/snippet.h"

enum lcl_node_kind {
    LCL_LOAD,      /* elements in memory */
    LCL_SNAPSHOT,  /* the same, but parts have been overwritten, and are in `patches` */
    LCL_CONSTANT,  /* fits any shape */
    LCL_POSITION,  /* long elements that are their own places in row-major order */
    LCL_OPERATION, /* element-wise, on inputs of its own shape: a row, or the user's snippet */
    LCL_VIEW,      /* the layout picks from its input's elements in row-major order */
    LCL_GATHER,    /* input 1 has positions, from 0, along an axis of input 0 */
    LCL_REDUCTION, /* over a run of its input's axes. Input 1 may have the places of input 0 */
};

enum lcl_fold {
    LCL_SUM,
    LCL_PRODUCT,
    LCL_LEAST,
    LCL_GREATEST,
    LCL_PLACE_OF_LEAST,
    LCL_PLACE_OF_GREATEST,
    LCL_CUSTOM_FOLD
};

enum { LCL_MAX_NODE_INPUTS = 16 };

/* What is known of integers. All zeros says nothing. */
struct lcl_bounds {
    int64_t low, high;
    bool known, nonzero;
};

/* Of all that a node depends on. These are kept up cheaply, and so may be too high. */
struct lcl_ancestry {
    unsigned depth;
    size_t held;     /* bytes of blocks */
    uint64_t oldest; /* the serial of the first node that is not computed */
    uint64_t newest; /* that of the last write to one of the blocks */
};

struct lcl_node {
    struct lcl_object object;
    enum lcl_node_kind kind;
    struct lcl_view view; /* the type and shape; for some kinds a layout, and a referenced block */
    uint64_t serial;
    struct lcl_link watching; /* its block */
    struct lcl_list patches;
    bool unclaimed; /* a load whose block was computed for it, and is no array's yet */
    union {         /* a constant, or the identity of a reduction */
        struct {
            uint64_t bits, high_bits;
        };
        uint64_t element[2];
    };
    const struct lcl_operation *operation;
    struct lcl_snippet *snippet;
    enum lcl_fold fold;
    unsigned axis, end_axis;
    bool resumed;  /* a reduction whose input is the parts that an earlier pass left */
    bool for_host; /* a sum that may end as a row of such parts */
    struct lcl_bounds bounds;
    struct lcl_ancestry ancestry;

    /* The scheduler's. */
    bool kept;      /* it is to be stored, and not computed inside other nodes' kernels */
    bool unfused;   /* it has a kernel of its own for want of a build, and is no array's yet */
    bool looped;    /* a short reduction that is a loop within each element's code */
    bool repacked;  /* a copy, in the order that some kernel wanted */
    unsigned stage; /* kept nodes share a kernel only within one */
    unsigned cost;  /* of one element */
    double spent;   /* on computing it without keeping it */
    uint64_t visit; /* with `mark`, for one walk at a time */
    unsigned mark;

    unsigned input_count;
    struct lcl_node *inputs[];
};

static inline size_t lcl_node_size(const struct lcl_node *node) {
    return lcl_size_of(&node->view.shape);
}

static inline bool lcl_finds_place(enum lcl_fold fold) {
    return fold == LCL_PLACE_OF_LEAST || fold == LCL_PLACE_OF_GREATEST;
}

/* All of these give pinned nodes. */

/* It has room for one more input. The caller says what it computes. */
struct lcl_node *lcl_node_new(lua_State *L, enum lcl_node_kind kind, enum lcl_dtype type,
                              const struct lcl_shape *shape, struct lcl_node *const *inputs,
                              unsigned count);

/* It may be one that other values have already. */
struct lcl_node *lcl_load(lua_State *L, const struct lcl_view *view);
struct lcl_node *lcl_positions(lua_State *L, const struct lcl_shape *shape);
struct lcl_node *lcl_constant(lua_State *L, enum lcl_dtype type, uint64_t bits);

/* The Lua number, boolean or complex value at `index`. */
struct lcl_node *lcl_check_constant(lua_State *L, int index, enum lcl_dtype type,
                                    const struct lcl_path *path);

/* The same value in a type that holds it. */
struct lcl_node *lcl_widened_constant(lua_State *L, const struct lcl_node *constant,
                                      enum lcl_dtype type);

/* A constant from a number that `type` can hold. */
struct lcl_node *lcl_number(lua_State *L, enum lcl_dtype type, double value);

/* For fast paths: see lcl_try_new. */
struct lcl_node *lcl_try_node(struct lcl_state *state, enum lcl_node_kind kind, enum lcl_dtype type,
                              const struct lcl_shape *shape, struct lcl_node *const *inputs,
                              unsigned count);
struct lcl_node *lcl_try_load(const struct lcl_view *view);

/* These three change the way to a node's value. */
void lcl_become_load(struct lcl_node *node, const struct lcl_view *view);
void lcl_become_view(struct lcl_node *node, struct lcl_node *source, ptrdiff_t offset);
void lcl_replace_input(struct lcl_node *node, unsigned number, struct lcl_node *input);

/* Works out its ancestry from its inputs'. */
void lcl_inherit(struct lcl_node *node);

#endif
