/* Trees flattened for one kernel: what decides its code, apart from what it gets as arguments. */
#ifndef LCL_ARRAY_PLAN_H
#define LCL_ARRAY_PLAN_H

#include "array/node.h"
#include "array/snippet.h"

enum {
    LCL_MAX_INPUTS = 2,
    LCL_MAX_STEPS = LCL_MAX_INPUTS * LCL_MAX_TREE_NODES,
    LCL_MAX_LINKS = LCL_MAX_STEPS * LCL_MAX_NODE_INPUTS,
    LCL_MAX_ACCESSES = LCL_MAX_INPUTS * (LCL_MAX_TREE_WORDS / 3 + 1) + 1,
    LCL_MAX_INDICES = LCL_MAX_ACCESSES * (1 + LCL_MAX_RANK) + LCL_MAX_INPUTS * 3 * LCL_MAX_RANK,
};

/* How elements that are side by side in the order of work lie in memory. */
enum lcl_pattern {
    LCL_FLAT,     /* all in order */
    LCL_SINGLE,   /* all one element */
    LCL_ROWS,     /* in order within a row */
    LCL_REPEATED, /* one element within a row */
    LCL_STRIDED,
};

/* The reading of a leaf, or the writing of the output. */
struct lcl_plan_access {
    struct lcl_block *block; /* NULL for positions */
    enum lcl_scalar type;
    enum lcl_pattern pattern;
    size_t begin, end;
    ptrdiff_t offset, stride[LCL_MAX_RANK]; /* along its input's merged axes */
    size_t alignment; /* in elements: of every vector that starts at a multiple of it */
    unsigned pointer; /* which kernel parameter */
    unsigned index;   /* where its offset, then its strides that are not 0, are in `indices` */
};

struct lcl_step {
    enum lcl_node_kind kind;
    enum lcl_scalar type;
    const struct lcl_operation *operation;
    const struct lcl_snippet *snippet;
    unsigned item; /* its access or constant, or the first of its inputs in `links` */
    unsigned input_count;
};

struct lcl_plan_input {
    unsigned first_step, end_step, first_access, end_access;
    unsigned rank;  /* after merging the axes that every access allows */
    size_t row;     /* the length of the last of those */
    bool indexed;   /* some access needs coordinates */
    unsigned index; /* where the length, magic number and shift of each axis but the first are */
};

struct lcl_plan {
    unsigned input_count, step_count, link_count, access_count, pointer_count, constant_count,
        index_count;
    bool wide, has_output;
    struct lcl_plan_input inputs[LCL_MAX_INPUTS];
    struct lcl_step steps[LCL_MAX_STEPS];
    uint16_t links[LCL_MAX_LINKS];
    struct lcl_plan_access accesses[LCL_MAX_ACCESSES]; /* the output, if any, is the first */
    unsigned pointers[LCL_MAX_ACCESSES];               /* the first access through each */
    uint64_t constants[LCL_MAX_STEPS];
    int64_t indices[LCL_MAX_INDICES];
};

/* Sizes from here on are indexed with 64 bits. It leaves kernels room to step past the end. */
#define LCL_WIDE_FROM (((size_t)1 << 31) - ((size_t)1 << 26))

void lcl_plan_begin(struct lcl_plan *plan);

/* Adds `node`, broadcast to `shape`, whose axes are gone through in `order` (NULL: as they are).
 * The first input may come with an output of the same shape. */
void lcl_plan_add(lua_State *L, struct lcl_plan *plan, struct lcl_node *node,
                  const struct lcl_shape *shape, const unsigned *order,
                  const struct lcl_view *output);

/* Whether every vector of this width that starts at a multiple of it is aligned, in every access
 * that reads or writes runs of elements. */
bool lcl_plan_is_aligned(const struct lcl_plan *plan, unsigned width);

/* The largest element that it reads or writes in bulk. */
size_t lcl_plan_element_size(const struct lcl_plan *plan);

/* The lengths of the two arrays in the kernel's settings: never 0, and leaving no padding. */
static inline unsigned lcl_settings_constants(const struct lcl_plan *plan) {
    return LCL_MAX(plan->constant_count, 1);
}

static inline unsigned lcl_settings_indices(const struct lcl_plan *plan) {
    return (plan->index_count | 1) + 1;
}

/* How the code is to be generated. */
struct lcl_style {
    unsigned width;
    bool gpu;
    bool streams;    /* the output is too large to be worth caching */
    unsigned quirks; /* the same for all of a context's programs, so not in the key */
};

/* Appends all that decides the code, and returns the new end. */
enum { LCL_MAX_PLAN_KEY = 8 + 4 * LCL_MAX_STEPS + LCL_MAX_LINKS / 4 + LCL_MAX_ACCESSES };
uint64_t *lcl_plan_key(const struct lcl_plan *plan, struct lcl_style style, uint64_t *key);

/* In generate.c: the user's functions, which go before any macro, and the rest. */
void lcl_generate_snippets(lua_State *L, struct lcl_text *out, const struct lcl_plan *plan);
void lcl_generate(lua_State *L, struct lcl_text *out, const struct lcl_plan *plan,
                  struct lcl_style style);

/* In describe.c: the inputs as formulas, with arrays as letters and numbers as k. */
const char *lcl_describe_plan(lua_State *L, const struct lcl_plan *plan);

#endif
