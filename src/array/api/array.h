/* The array object: an arrangement of the elements of a base. A base has either a value that is yet
 * to be computed, or memory. */
#ifndef LCL_ARRAY_API_ARRAY_H
#define LCL_ARRAY_API_ARRAY_H

#include "array/graph/expression.h"
#include "array/run/evaluate.h"

struct lcl_array {
    struct lcl_object object;
    struct lcl_context *context;
    struct lcl_view view;   /* without a block */
    struct lcl_array *base; /* itself, or a reference */
    struct lcl_node *part;  /* its elements alone, for as long as the base's node has this serial */
    uint64_t part_of;

    /* In a base only. */
    struct lcl_node *node;   /* while it is deferred: its elements in row-major order */
    struct lcl_span *memory; /* afterwards: a root, whose block may be swapped */
    struct lcl_write *write; /* into part of that, which may not be queued yet */
    bool waiting;            /* among the assignments that are to be queued together */
    bool exposed;            /* its memory is a buffer's too, and so other bases' perhaps */
    unsigned peeks;          /* single elements computed while it was deferred */
    struct lcl_bounds bounds;
    uint64_t bounded; /* the block's `written` for which the bounds hold */
    uint64_t used;    /* when it was last read, by the clock in base.h */
};

extern const struct lcl_class lcl_array_class;
extern const struct lcl_hint lcl_array_hints[];

static inline struct lcl_array *lcl_check_array(lua_State *L, int index, const char *what) {
    return lcl_check(L, index, &lcl_array_class, what);
}

/* The array, table, number or boolean at `index`, as a node of this type. An array must be of
 * `context`. */
struct lcl_node *lcl_check_value(lua_State *L, int index, const char *what,
                                 struct lcl_context *context, enum lcl_dtype type);

/* The length of its first axis, which it must have. */
size_t lcl_first_length(lua_State *L, const struct lcl_array *array);

/* Fixes the first axes of `view` at the `count` positions that stand from index 2 on. */
void lcl_check_positions(lua_State *L, struct lcl_view *view, int count);

/* Pushes a deferred array. These all return 1. */
int lcl_push_node(lua_State *L, struct lcl_context *context, struct lcl_node *node);

/* Pushes an array that owns the view's block, which is no other array's. */
int lcl_push_result(lua_State *L, const struct lcl_view *view);
int lcl_push_bounded(lua_State *L, const struct lcl_view *view, struct lcl_bounds bounds);

/* Pushes an array of a buffer's memory. */
int lcl_push_wrapped(lua_State *L, struct lcl_span *memory, const struct lcl_view *view);

/* Another arrangement of the elements of `array`'s base: pinned, or pushed. */
struct lcl_array *lcl_new_alias(lua_State *L, struct lcl_array *array, const struct lcl_view *view);
int lcl_push_view(lua_State *L, struct lcl_array *array, const struct lcl_view *view);

/* The same for fast paths. The array is at index 1, and `arrange` changes a copy of its view, or
 * returns false. */
typedef bool lcl_arrangement(struct lcl_view *view, void *data);
bool lcl_push_view_quickly(lua_State *L, struct lcl_state *state, lcl_arrangement *arrange,
                           void *data);
struct lcl_array *lcl_try_deferred(struct lcl_context *context, struct lcl_node *node);

/* In make.c: a nested table, string or host array at `index`, queued to a new block. */
struct lcl_view lcl_upload_data(lua_State *L, int index, struct lcl_queue *queue,
                                enum lcl_dtype type, struct lcl_bounds *bounds);

/* In make.c: the context for a new array, by the options at `index`. */
struct lcl_context *lcl_maker_context(lua_State *L, int index);

/* In assign.c. `part` is all or some of `array`, whose type `node` has. */
void lcl_assign(lua_State *L, struct lcl_array *array, struct lcl_view part, struct lcl_node *node);

/* In read.c. `element` is one of the array's, with no axes. */
void lcl_push_element_of(lua_State *L, struct lcl_array *array, const struct lcl_view *element);
void lcl_push_element_at(lua_State *L, struct lcl_queue *queue, const struct lcl_view *view);

/* For fast paths: pushes the element at this offset in its base's memory, if the host has a copy.
 */
bool lcl_push_mirrored(lua_State *L, const struct lcl_array *array, ptrdiff_t offset);

/* In print.c. */
const char *lcl_array_describe(lua_State *L, void *self);

/* In elementwise.c: stores the operators in one table, and the named functions in another. */
void lcl_open_operations(lua_State *L, int metatable, int functions);

extern const struct lcl_function lcl_make_functions[], lcl_view_functions[], lcl_read_functions[],
    lcl_assign_functions[], lcl_elementwise_functions[], lcl_elementwise_makers[],
    lcl_custom_functions[], lcl_reduce_methods[], lcl_file_makers[], lcl_file_methods[],
    lcl_take_methods[], lcl_pad_methods[], lcl_primitives[], lcl_indexing_primitives[];

/* In value.c. All results are pinned. */

/* For a call that will queue work: the current queue if it is of the array's context, else that
 * context's own. */
struct lcl_queue *lcl_array_queue(lua_State *L, const struct lcl_array *array);

/* Its present value. */
struct lcl_node *lcl_array_node(lua_State *L, struct lcl_array *array);

/* The same for fast paths, if nothing must be queued first: see lcl_try_new. */
struct lcl_node *lcl_try_array_node(struct lcl_array *array);

/* Its elements, to be read only. Of a deferred base, only they may have been computed. */
struct lcl_view lcl_array_read(lua_State *L, struct lcl_array *array, struct lcl_queue *queue);

/* Its elements in its base's memory. */
struct lcl_view lcl_array_view(lua_State *L, struct lcl_array *array, struct lcl_queue *queue);

#endif
