/* Writing into arrays. */
#include "array/array.h"

#include "base/arguments.h"
#include "base/call.h"
#include "base/metatable.h"

/* Whether the view is every byte of memory that only arrays know, and that may so be exchanged. */
static bool may_swap(const struct lcl_view *view) {
    const struct lcl_block *block = view->block;
    return block->pool && !block->shared && lcl_link_empty(&block->maps) && lcl_is_packed(view) &&
           lcl_view_bytes(view) == block->size;
}

/* `view` is all or part of `array`. */
static int write_value(lua_State *L, struct lcl_array *array, struct lcl_queue *queue,
                       struct lcl_view view, int index) {
    struct lcl_route route = {.queue = queue};
    struct lcl_node *node = lcl_check_value(L, index, "value", array->context, array->type);
    lcl_check_broadcasts_to(L, &node->view.shape, &view.shape);
    /* Expressions that read the old contents keep the old block, which saves copying it. */
    bool swaps = !lcl_link_empty(&view.block->watchers) && may_swap(&view);
    if (swaps) view = lcl_new_view(L, queue, view.type, &view.shape);
    lcl_store(L, &route, &view, node);
    if (swaps) LCL_SET(array->memory->block, view.block);
    return 0;
}

static int assign(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct lcl_queue *queue = lcl_array_queue(L, array);
    if (array->node) {
        /* Nothing can have seen its old value in memory, so that need never be computed. */
        struct lcl_node *node =
            lcl_expand(L, array->context,
                       lcl_check_value(L, 2, "value", array->context, array->type), &array->shape);
        struct lcl_view view = lcl_compute(L, queue, node);
        if (array->node) lcl_array_adopt(L, array, &view);
    } else {
        write_value(L, array, queue, lcl_array_view(L, array, queue), 2);
    }
    lua_settop(L, 1);
    return 1;
}

/* The value follows the positions, which start at index 2. */
static int write_at(lua_State *L, struct lcl_array *array, int positions) {
    struct lcl_queue *queue = lcl_array_queue(L, array);
    return write_value(L, array, queue, lcl_array_part(L, array, queue, positions), 2 + positions);
}

static int set(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    if (lcl_count_arguments(L, 2 + (int)array->shape.rank) - 2 != (int)array->shape.rank)
        lcl_error(L, "shape %s takes %u indices and a value, and got %d arguments",
                  lcl_show_shape(L, &array->shape), array->shape.rank, lua_gettop(L) - 1);
    return write_at(L, array, (int)array->shape.rank);
}

int lcl_array_newindex(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    if (lua_type(L, 2) != LUA_TNUMBER) return lcl_refuse_assignment(L);
    return write_at(L, array, 1);
}

static int eval(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    if (array->node) lcl_array_view(L, array, lcl_array_queue(L, array));
    lua_settop(L, 1);
    return 1;
}

const struct lcl_function lcl_change_functions[] = {
    {"assign", assign, 2}, {"set", set, LCL_VARIADIC}, {"eval", eval, 1}, {0}};
