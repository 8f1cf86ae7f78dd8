#include "array/api/base.h"

#include "array/api/subscript.h"
#include "array/run/preserve.h"
#include "array/schedule/growth.h"
#include "base/arguments.h"
#include "runtime/scope.h"

static void destroy(void *self) {
    struct lcl_array *array = self;
    lcl_unref(array->part);
    lcl_unref(array->node);
    lcl_unref(array->write);
    lcl_unref(array->memory);
    if (array->base != array) lcl_unref(array->base);
    lcl_unref(array->context);
}

static bool review_is_due(const struct lcl_context *context) {
    const struct lcl_arrays *arrays = (struct lcl_arrays *)context->object.state->deferral;
    return arrays->clock >= arrays->next_review;
}

static struct lcl_array *set_up(struct lcl_array *array, struct lcl_context *context,
                                const struct lcl_view *view) {
    array->context = lcl_ref(context);
    array->view = *view;
    array->view.block = NULL;
    array->base = array;
    array->used = lcl_arrays(array)->clock;
    return array;
}

static struct lcl_array *new_array(lua_State *L, struct lcl_context *context,
                                   const struct lcl_view *view) {
    if (review_is_due(context)) lcl_review_arrays(L);
    return set_up(lcl_new_in(L, context->object.state, &lcl_array_class, 0), context, view);
}

static struct lcl_array *try_array(struct lcl_context *context, const struct lcl_view *view) {
    struct lcl_array *array =
        review_is_due(context) ? NULL : lcl_try_new(context->object.state, &lcl_array_class, 0);
    return array ? set_up(array, context, view) : NULL;
}

static struct lcl_array *defer(struct lcl_array *array, struct lcl_node *node) {
    array->view.layout.offset = 0;
    lcl_set_row_major(&array->view.layout, &array->view.shape);
    array->node = lcl_ref(node);
    return array;
}

static struct lcl_array *share_base(struct lcl_array *array, const struct lcl_array *of) {
    array->base = lcl_ref(of->base);
    array->base->used = array->used;
    return array;
}

static void limit_growth(lua_State *L, struct lcl_context *context, struct lcl_node *node) {
    for (enum lcl_growth growth; (growth = lcl_check_growth(node)) != LCL_MAY_GROW;) {
        if (lcl_state(L)->deferral->has_writes) {
            lcl_queue_waiting(L);
            continue;
        }
        struct lcl_route route = {.queue = lcl_queue_for(L, context)};
        struct lcl_schedule *schedule = lcl_schedule_new(L, route.queue);
        if (growth == LCL_TOO_DEEP)
            lcl_schedule_cut(L, schedule, node);
        else
            lcl_schedule_add(L, schedule, (struct lcl_task){.node = node});
        lcl_run_schedule(L, &route, schedule);
    }
}

int lcl_push_node(lua_State *L, struct lcl_context *context, struct lcl_node *node) {
    limit_growth(L, context, node);
    return lcl_push(L, defer(new_array(L, context, &node->view), node));
}

struct lcl_array *lcl_try_deferred(struct lcl_context *context, struct lcl_node *node) {
    struct lcl_array *array =
        lcl_check_growth(node) == LCL_MAY_GROW ? try_array(context, &node->view) : NULL;
    return array ? defer(array, node) : NULL;
}

int lcl_push_bounded(lua_State *L, const struct lcl_view *view, struct lcl_bounds bounds) {
    struct lcl_array *array = new_array(L, view->block->context, view);
    lcl_adopt_memory(L, array, view, bounds);
    return lcl_push(L, array);
}

int lcl_push_result(lua_State *L, const struct lcl_view *view) {
    return lcl_push_bounded(L, view, (struct lcl_bounds){0});
}

int lcl_push_wrapped(lua_State *L, struct lcl_span *memory, const struct lcl_view *view) {
    struct lcl_array *array = new_array(L, view->block->context, view);
    array->memory = lcl_ref(memory);
    array->exposed = true;
    lcl_arrays(array)->clock += lcl_view_bytes(view);
    return lcl_push(L, array);
}

struct lcl_array *lcl_new_alias(lua_State *L, struct lcl_array *of, const struct lcl_view *view) {
    return share_base(new_array(L, of->context, view), of);
}

int lcl_push_view(lua_State *L, struct lcl_array *of, const struct lcl_view *view) {
    return lcl_push(L, lcl_new_alias(L, of, view));
}

static bool is_released(const struct lcl_array *array) {
    return array->base->memory && !array->base->memory->block;
}

bool lcl_push_view_quickly(lua_State *L, struct lcl_state *state, lcl_arrangement *arrange,
                           void *data) {
    const struct lcl_wrapper *self = lua_touserdata(L, 1);
    struct lcl_wrapper *blank = lcl_push_blank(L, state, &lcl_array_class);
    const struct lcl_array *of = (struct lcl_array *)self->object;
    struct lcl_array *array = of && !is_released(of) ? try_array(of->context, &of->view) : NULL;
    if (array && arrange(&array->view, data)) {
        lcl_fill_blank(L, blank, share_base(array, of));
        return true;
    }
    lcl_unref(array);
    lua_pop(L, 1);
    return false;
}

static void check(lua_State *L, void *self, const char *what) {
    if (is_released(self)) lcl_error(L, "%s: the buffer of this array was released", what);
}

void lcl_check_positions(lua_State *L, struct lcl_view *view, int count) {
    if (count > (int)view->shape.rank)
        lcl_error(L, "got %d indices for shape %s, which has %u axes", count,
                  lcl_show_shape(L, &view->shape), view->shape.rank);
    for (int i = 0; i < count; i++)
        lcl_view_pick(view, 0, lcl_check_position(L, 2 + i, "index", view->shape.length[0]));
}

struct lcl_node *lcl_check_value(lua_State *L, int index, const char *what,
                                 struct lcl_context *context, enum lcl_dtype type) {
    struct lcl_array *array = lcl_test(L, index, &lcl_array_class, what);
    if (array) {
        lcl_check_context(L, array->context, context, what);
        return lcl_convert(L, lcl_array_node(L, array), type);
    }
    bool is_complex = lcl_is_complex_value(L, index);
    if (lua_istable(L, index) && !is_complex) {
        struct lcl_bounds bounds;
        struct lcl_view view = lcl_upload_data(L, index, lcl_queue_for(L, context), type, &bounds);
        struct lcl_node *load = lcl_load(L, &view);
        load->bounds = bounds;
        return load;
    }
    if (lua_type(L, index) != LUA_TNUMBER && !lua_isboolean(L, index) && !is_complex)
        lcl_expected(L, index, what, "an array, a table or a number");
    return lcl_check_constant(L, index, type, &(struct lcl_path){.name = what});
}

size_t lcl_first_length(lua_State *L, const struct lcl_array *array) {
    if (array->view.shape.rank == 0)
        lcl_error(L, "an array of shape {} has no axis; use :get() for its value");
    return array->view.shape.length[0];
}

static int length(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)lcl_first_length(L, lcl_self(L, &lcl_array_class)));
    return 1;
}

static bool pick_row(struct lcl_view *view, void *offset) {
    lcl_view_pick(view, 0, *(const size_t *)offset);
    return true;
}

static bool get_item_quickly(lua_State *L, void *self, lua_Integer position) {
    struct lcl_array *array = self;
    const struct lcl_view *view = &array->view;
    size_t offset = lcl_offset_of(position, view->shape.length[0]);
    if (view->shape.rank == 0 || offset >= view->shape.length[0]) return false;
    if (view->shape.rank > 1)
        return lcl_push_view_quickly(L, array->object.state, pick_row, &offset);
    return lcl_push_mirrored(L, array,
                             view->layout.offset + (ptrdiff_t)offset * view->layout.stride[0]);
}

static int refuse_order(lua_State *L) {
    lcl_error(L, "<, <=, > and >= cannot give an array; use :lt, :le, :gt or :ge");
}

static void locate(lua_State *L, void *self, struct lcl_queue *queue, struct lcl_operand *operand) {
    struct lcl_array *array = self;
    const struct lcl_span *memory = array->base->memory;
    if (memory && memory->block) lcl_expect_write(L, memory->block, lcl_view_bytes(&array->view));
    struct lcl_view view = lcl_array_view(
        L, array, queue->context == array->context ? queue : lcl_array_queue(L, array));
    *operand = lcl_view_operand(&view);
}

/* The load is gone by the time that the kernel writes, so it is not preserved. */
static struct lcl_event *exchange(lua_State *L, void *self, const struct lcl_route *route,
                                  struct lcl_block *block, bool back) {
    size_t mark = lcl_state(L)->pins.count;
    struct lcl_view own = lcl_array_view(L, self, route->queue),
                    packed = lcl_packed_view(block, own.type, &own.shape);
    struct lcl_event *event =
        lcl_store(L, route, NULL, back ? &own : &packed, lcl_load(L, back ? &packed : &own));
    lcl_unpin_since(lcl_state(L), mark, event);
    return event;
}

static void push_shape(lua_State *L, void *self) {
    struct lcl_array *array = self;
    lcl_push_sizes(L, array->view.shape.length, array->view.shape.rank);
}

static void push_rank(lua_State *L, void *self) {
    lua_pushinteger(L, ((struct lcl_array *)self)->view.shape.rank);
}

/* Reverses the axes from `first` on. */
static void push_reversed(lua_State *L, struct lcl_array *array, unsigned first) {
    unsigned rank = array->view.shape.rank, order[LCL_MAX_RANK];
    for (unsigned i = 0; i < rank; i++) order[i] = i < first ? i : rank - 1 - (i - first);
    struct lcl_view turned = lcl_permuted_view(&array->view, order);
    lcl_push_view(L, array, &turned);
}

static void push_transpose(lua_State *L, void *self) {
    push_reversed(L, self, 0);
}

static void push_matrix_transpose(lua_State *L, void *self) {
    const struct lcl_shape *shape = &((struct lcl_array *)self)->view.shape;
    if (shape->rank < 2)
        lcl_error(L, "mT: shape %s lacks the two axes of a matrix", lcl_show_shape(L, shape));
    push_reversed(L, self, shape->rank - 2);
}

static void push_type(lua_State *L, void *self) {
    lua_pushstring(L, lcl_dtype_name(((struct lcl_array *)self)->view.type));
}

static void push_size(lua_State *L, void *self) {
    lua_pushinteger(L, (lua_Integer)lcl_size_of(&((struct lcl_array *)self)->view.shape));
}

static void push_byte_size(lua_State *L, void *self) {
    lua_pushinteger(L, (lua_Integer)lcl_view_bytes(&((struct lcl_array *)self)->view));
}

static void push_context(lua_State *L, void *self) {
    lcl_push(L, ((struct lcl_array *)self)->context);
}

static void push_buffer(lua_State *L, void *self) {
    struct lcl_array *array = self;
    struct lcl_view view = lcl_array_view(L, array, lcl_array_queue(L, array));
    if (!lcl_is_packed(&view))
        lcl_error(L, "buffer: this view's elements are not contiguous; use :copy().buffer");
    struct lcl_span *range = lcl_new(L, &lcl_buffer_class, 0);
    array->base->exposed = true;
    range->root = lcl_ref(array->base->memory);
    range->type = lcl_stored_type(view.type);
    range->size = lcl_view_bytes(&view);
    range->offset = range->size ? lcl_view_start(&view) : 0;
    lcl_push(L, range);
}

static const struct lcl_function metamethods[] = {{"__len", length, 2},
                                                  {"__newindex", lcl_array_newindex, 3},
                                                  {"__lt", refuse_order, 2},
                                                  {"__le", refuse_order, 2},
                                                  {0}};

static const struct lcl_field fields[] = {
    {"shape", .push = push_shape},
    {"ndim", .push = push_rank},
    {"type", .push = push_type},
    {"size", .push = push_size},
    {"byte_size", .push = push_byte_size},
    {"context", .push = push_context},
    {"buffer", .push = push_buffer, .unlisted = true},
    {"T", .push = push_transpose, .unlisted = true},
    {"mT", .push = push_matrix_transpose, .unlisted = true},
    {0},
};

static const struct lcl_operand_hooks operand_hooks = {locate, exchange};

static const struct lcl_binding binding = {
    "array",
    .weight = LCL_KIB / 2,
    .metamethods = metamethods,
    .fields = fields,
    .hints = lcl_array_hints,
    .transient = true,
    .describe = lcl_array_describe,
    .check = check,
    .advise = lcl_array_advise,
    .index = lcl_array_index,
    .quick_select = lcl_array_index_quickly,
    .quick_get = get_item_quickly,
    .operand = &operand_hooks,
};
const struct lcl_class lcl_array_class = {sizeof(struct lcl_array), destroy, &binding};
