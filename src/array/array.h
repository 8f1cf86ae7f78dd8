/* The array object: either a tree that is yet to be evaluated, or elements in a buffer's memory. */
#ifndef LCL_ARRAY_ARRAY_H
#define LCL_ARRAY_ARRAY_H

#include "array/evaluate.h"
#include "array/expression.h"
#include "memory/span.h"

struct lcl_array {
    struct lcl_object object;
    struct lcl_context *context;
    enum lcl_scalar type;
    struct lcl_shape shape;
    struct lcl_node *node; /* while it is deferred */
    struct lcl_span
        *memory; /* afterwards: a root that its views share, whose block may be swapped */
    struct lcl_layout layout;
};

extern const struct lcl_class lcl_array_class;
extern const struct lcl_hint lcl_array_hints[];

static inline struct lcl_array *lcl_check_array(lua_State *L, int index, const char *what) {
    return lcl_check(L, index, &lcl_array_class, what);
}

/* The current queue if it is of the array's context, else that context's own. */
struct lcl_queue *lcl_array_queue(lua_State *L, const struct lcl_array *array);

/* Its present value, as a pinned tree. */
struct lcl_node *lcl_array_node(lua_State *L, const struct lcl_array *array);

/* Its elements, pinned; a deferred array is evaluated on `queue`. */
struct lcl_view lcl_array_view(lua_State *L, struct lcl_array *array, struct lcl_queue *queue);

/* The same, at the `count` positions that stand from index 2 on. */
struct lcl_view lcl_array_part(lua_State *L, struct lcl_array *array, struct lcl_queue *queue,
                               int count);

/* Gives a deferred array memory of its own, in place of its tree. */
void lcl_array_adopt(lua_State *L, struct lcl_array *array, const struct lcl_view *view);

/* Pushes a deferred array. All three return 1. */
int lcl_push_node(lua_State *L, struct lcl_context *context, struct lcl_node *node);

/* Pushes an array that owns the view's block, which is no other array's. */
int lcl_push_result(lua_State *L, const struct lcl_view *view);

/* Pushes an array of the same memory as `memory`. */
int lcl_push_view(lua_State *L, struct lcl_span *memory, const struct lcl_view *view);

/* The array, number or boolean at `index`, as a tree of this type. An array must be of `context`.
 */
struct lcl_node *lcl_check_value(lua_State *L, int index, const char *what,
                                 struct lcl_context *context, enum lcl_scalar type);

/* In make.c: a nested table, string or host array at `index`, queued to a new block. */
struct lcl_view lcl_upload_data(lua_State *L, int index, struct lcl_queue *queue,
                                enum lcl_scalar type);

/* In make.c: the context for a new array, by the options at `index`. */
struct lcl_context *lcl_maker_context(lua_State *L, int index);

/* In change.c: array[position] = value. */
int lcl_array_newindex(lua_State *L);

/* In look.c. */
void lcl_push_element_at(lua_State *L, struct lcl_queue *queue, const struct lcl_view *view);
const char *lcl_array_describe(lua_State *L, void *self);

/* In elementwise.c: stores the operators in one table, and the named functions in another. */
void lcl_open_operations(lua_State *L, int metatable, int functions);

extern const struct lcl_function lcl_make_functions[], lcl_view_functions[], lcl_look_functions[],
    lcl_change_functions[], lcl_elementwise_functions[], lcl_custom_functions[];

#endif
