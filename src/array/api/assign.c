/* Writing into arrays, and evaluating them. */
#include "array/api/base.h"

#include "array/schedule/growth.h"
#include "base/arguments.h"
#include "base/call.h"
#include "runtime/scope.h"

/* An assignment waits, to share a kernel with those that follow. A second one to the same base
 * starts the next round of a loop, so each round makes the same kernels. */
static bool may_wait(const struct lcl_array *base, const struct lcl_queue *queue) {
    const struct lcl_arrays *arrays = lcl_arrays(base);
    return arrays->waiting.count == 0 ||
           (arrays->queue == queue && arrays->waiting.count < LCL_MAX_TASKS && !base->waiting &&
            !lcl_alias_is_waiting(base));
}

static void start_waiting(lua_State *L, struct lcl_array *base, struct lcl_queue *queue) {
    struct lcl_arrays *arrays = lcl_arrays(base);
    if (arrays->waiting.count == 0) arrays->rounds = 1;
    if (!base->waiting)
        lcl_list_add(L, &arrays->waiting, base);
    else if (base == arrays->waiting.items[0])
        arrays->rounds++;
    LCL_SET(arrays->queue, queue);
    base->waiting = arrays->deferral.has_writes = true;
}

static bool is_whole_base(const struct lcl_array *base, const struct lcl_view *view) {
    return !base->exposed && lcl_is_packed(view) &&
           lcl_size_of(&view->shape) == lcl_size_of(&base->view.shape) &&
           lcl_size_of(&view->shape) > 0;
}

/* Rounds that update large arrays element by element share a kernel, and so one pass over memory.
 * They end where a round begins, which is at the first base again. */
static bool may_go_on(lua_State *L, const struct lcl_array *base, const struct lcl_queue *queue,
                      struct lcl_node *node) {
    enum { MOST_ROUNDS = 8 };
    const struct lcl_arrays *arrays = lcl_arrays(base);
    if (!base->waiting || !base->node || arrays->queue != queue ||
        lcl_node_size(node) < lcl_tuning(L, queue).small)
        return false;
    if (base != arrays->waiting.items[0]) return arrays->rounds > 1;
    for (size_t i = 0; i < arrays->waiting.count; i++) {
        const struct lcl_array *other = arrays->waiting.items[i];
        if (!other->node || !lcl_is_short_formula(other->node)) return false;
    }
    return arrays->rounds < MOST_ROUNDS && lcl_is_short_formula(node);
}

void lcl_assign(lua_State *L, struct lcl_array *array, struct lcl_view part,
                struct lcl_node *node) {
    struct lcl_array *base = array->base;
    struct lcl_queue *queue = lcl_queue_for(L, array->context);
    bool computes = node->input_count > 0;
    node = lcl_expand(L, node, &part.shape);
    bool goes_on = is_whole_base(base, &part) && may_go_on(L, base, queue, node);
    while (!goes_on && !may_wait(base, queue)) lcl_queue_waiting(L);
    lcl_list_reserve(L, &lcl_arrays(base)->waiting, LCL_MAX_TASKS);
    if (is_whole_base(base, &part) &&
        (computes || base->node || base->write)) { /* its old value is not needed */
        LCL_SET(base->node, node);
        LCL_SET(base->write, NULL);
        LCL_SET(base->memory, NULL);
        start_waiting(L, base, queue);
        return;
    }
    part.block = lcl_array_view(L, array, queue).block;
    lcl_arrays(base)->clock += lcl_view_bytes(&part);
    /* Storing the base may have run a finalizer that took the room. */
    if (!computes || !lcl_is_private(part.block) || !may_wait(base, queue)) {
        lcl_queue_waiting(L);
        part.block = lcl_array_view(L, array, queue).block;
        lcl_store(L, &(struct lcl_route){.queue = queue}, base->memory, &part, node);
        return;
    }
    base->write = lcl_ref(lcl_write_new(L, base->memory, &part, node));
    start_waiting(L, base, queue);
}

static int assign(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    lcl_assign(L, array, array->view,
               lcl_check_value(L, 2, "value", array->context, array->view.type));
    lua_settop(L, 1);
    return 1;
}

static int set(lua_State *L) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    const struct lcl_shape *shape = &array->view.shape;
    if (lcl_count_arguments(L, 2 + (int)shape->rank) - 2 != (int)shape->rank)
        lcl_error(L, "shape %s takes %u indices and a value, and got %d arguments",
                  lcl_show_shape(L, shape), shape->rank, lua_gettop(L) - 1);
    struct lcl_view element = array->view;
    lcl_check_positions(L, &element, (int)shape->rank);
    lcl_assign(L, array, element,
               lcl_check_value(L, 2 + (int)shape->rank, "value", array->context, element.type));
    return 0;
}

/* Arrays that share a value get a copy each, in a second round. */
static int eval(lua_State *L) {
    int count = lcl_count_arguments(L, 1);
    struct lcl_array *first = lcl_self(L, &lcl_array_class), **arrays = &first;
    if (count > 1)
        arrays = lcl_scratch(L, (size_t)count, sizeof(struct lcl_array *)), arrays[0] = first;
    for (int i = 1; i < count; i++) {
        const char *what = lcl_format(L, "argument %d", i + 1);
        arrays[i] = lcl_check_array(L, i + 1, what);
        lcl_check_context(L, arrays[i]->context, first->context, what);
    }
    struct lcl_route route = {.queue = lcl_array_queue(L, first)};
    if (count > 1) {
        struct lcl_schedule *schedule = lcl_schedule_new(L, route.queue);
        for (int i = 0; i < count; i++) lcl_schedule_array(L, schedule, arrays[i]);
        lcl_run_schedule(L, &route, schedule);
    }
    for (int i = 0; i < count; i++) lcl_array_read(L, arrays[i], route.queue);
    return count;
}

const struct lcl_function lcl_assign_functions[] = {
    {"assign", assign, 2}, {"set", set, LCL_VARIADIC}, {"eval", eval, LCL_VARIADIC}, {0}};
