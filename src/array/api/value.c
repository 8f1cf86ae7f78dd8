/* An array's elements, as a node or in memory. */
#include "array/api/base.h"

#include "array/schedule/keep.h"
#include "runtime/scope.h"

struct lcl_queue *lcl_array_queue(lua_State *L, const struct lcl_array *array) {
    lcl_queue_deferred_writes(L);
    return lcl_queue_for(L, array->context);
}

static struct lcl_block *stored_block(lua_State *L, const struct lcl_array *array) {
    struct lcl_block *block = array->base->memory->block;
    if (!block) lcl_error(L, "array: the buffer of this array was released");
    return block;
}

struct lcl_view lcl_array_view(lua_State *L, struct lcl_array *array, struct lcl_queue *queue) {
    struct lcl_array *base = array->base;
    if (base->waiting || lcl_alias_is_waiting(base)) lcl_queue_waiting(L);
    if (base->node || base->write) lcl_store_bases(L, queue, (void *[]){base}, 1, false);
    struct lcl_view view = array->view;
    view.block = lcl_pin(L, stored_block(L, array));
    return view;
}

static bool has_part(struct lcl_array *array) {
    const struct lcl_node *whole = array->base->node;
    if (array->part && (!whole || whole->serial != array->part_of)) LCL_SET(array->part, NULL);
    return array->part;
}

static struct lcl_node *with_bounds(struct lcl_node *load, const struct lcl_array *base) {
    if (load && !base->exposed && base->bounded == load->view.block->written)
        load->bounds = base->bounds;
    return load;
}

/* The value that a waiting write will put in just these elements, or NULL. */
static struct lcl_node *forward(struct lcl_write *write, const struct lcl_view *view) {
    if (!write->value || !lcl_same_view(&write->target, view)) return NULL;
    write->forwarded = true;
    return write->value;
}

struct lcl_node *lcl_try_array_node(struct lcl_array *array) {
    struct lcl_array *base = array->base;
    base->used = lcl_arrays(base)->clock;
    if (array->part || (base->exposed && lcl_alias_is_waiting(base))) return NULL;
    if (base->node)
        return !base->node->unclaimed &&
                       lcl_picks_all(base->node, &array->view.shape, &array->view.layout)
                   ? lcl_ref(base->node)
                   : NULL;
    struct lcl_view view = array->view;
    view.block = base->memory->block;
    if (!view.block) return NULL;
    return base->write ? lcl_ref(forward(base->write, &view))
                       : with_bounds(lcl_try_load(&view), base);
}

struct lcl_node *lcl_array_node(lua_State *L, struct lcl_array *array) {
    struct lcl_array *base = array->base;
    base->used = lcl_arrays(base)->clock;
    if (base->exposed && lcl_alias_is_waiting(base)) lcl_queue_waiting(L);
    if (base->write || (base->node && base->node->unclaimed)) lcl_base_is_behind(L, base);
    if (has_part(array)) return lcl_pin(L, array->part);
    if (base->node) return lcl_reindex(L, base->node, &array->view.shape, &array->view.layout);
    struct lcl_view view = array->view;
    view.block = stored_block(L, array);
    if (base->write && forward(base->write, &view)) return lcl_pin(L, base->write->value);
    if (base->write && lcl_views_overlap(&base->write->target, &view))
        view = lcl_array_view(L, array, lcl_array_queue(L, array));
    return with_bounds(lcl_load(L, &view), base);
}

/* The node for just this array's elements, if its base is deferred and better left so. */
static struct lcl_node *own_part(lua_State *L, struct lcl_array *array) {
    struct lcl_array *base = array->base;
    if (!lcl_base_is_behind(L, base) || !base->node ||
        lcl_prefers_whole(base->node, lcl_size_of(&array->view.shape)))
        return NULL;
    if (!has_part(array)) {
        array->part = lcl_ref(lcl_array_node(L, array));
        array->part_of = base->node->serial;
    }
    return lcl_pin(L, array->part);
}

void lcl_schedule_array(lua_State *L, struct lcl_schedule *schedule, struct lcl_array *array) {
    struct lcl_node *part = own_part(L, array);
    if (part)
        lcl_schedule_add(L, schedule, (struct lcl_task){.node = part});
    else
        lcl_schedule_base(L, schedule, array->base);
}

struct lcl_view lcl_array_read(lua_State *L, struct lcl_array *array, struct lcl_queue *queue) {
    struct lcl_node *part = own_part(L, array);
    return part ? lcl_evaluate(L, queue, part) : lcl_array_view(L, array, queue);
}
