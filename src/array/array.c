#include "array/array.h"

#include "base/arguments.h"
#include "runtime/scope.h"

static void destroy(void *self) {
    struct lcl_array *array = self;
    lcl_unref(array->node);
    lcl_unref(array->memory);
    lcl_unref(array->context);
}

static struct lcl_array *new_array(lua_State *L, struct lcl_context *context,
                                   const struct lcl_view *view) {
    struct lcl_array *array = lcl_new(L, &lcl_array_class, 0);
    array->context = lcl_ref(context);
    array->type = view->type;
    array->shape = view->shape;
    array->layout = view->layout;
    return array;
}

int lcl_push_node(lua_State *L, struct lcl_context *context, struct lcl_node *node) {
    struct lcl_array *array = new_array(L, context, &node->view);
    array->node = lcl_ref(node);
    return lcl_push(L, array);
}

int lcl_push_view(lua_State *L, struct lcl_span *memory, const struct lcl_view *view) {
    struct lcl_array *array = new_array(L, view->block->context, view);
    array->memory = lcl_ref(memory);
    return lcl_push(L, array);
}

static struct lcl_span *memory_for(lua_State *L, const struct lcl_view *view) {
    return lcl_span_new(L, &lcl_buffer_class, view->block, lcl_stored_type(view->type));
}

int lcl_push_result(lua_State *L, const struct lcl_view *view) {
    return lcl_push_view(L, memory_for(L, view), view);
}

struct lcl_queue *lcl_array_queue(lua_State *L, const struct lcl_array *array) {
    return lcl_queue_for(L, array->context);
}

static void check(lua_State *L, void *self, const char *what) {
    const struct lcl_array *array = self;
    if (array->memory && !array->memory->block)
        lcl_error(L, "%s: the buffer of this array was released", what);
}

static struct lcl_view stored_view(lua_State *L, const struct lcl_array *array) {
    check(L, (void *)array, "array");
    return (struct lcl_view){lcl_pin(L, array->memory->block), array->type, array->shape,
                             array->layout};
}

struct lcl_node *lcl_array_node(lua_State *L, const struct lcl_array *array) {
    if (array->node) return lcl_pin(L, array->node);
    struct lcl_view view = stored_view(L, array);
    return lcl_shared_leaf(L, &view);
}

void lcl_array_adopt(lua_State *L, struct lcl_array *array, const struct lcl_view *view) {
    array->memory = lcl_ref(memory_for(L, view));
    array->layout = view->layout;
    LCL_SET(array->node, NULL);
}

/* Trees that share the node go on to read the array's memory, as it is now. */
static void settle(lua_State *L, struct lcl_array *array, struct lcl_queue *queue) {
    struct lcl_node *node = lcl_pin(L, array->node);
    if (node->kind > LCL_CONSTANT) lcl_materialize(L, queue, node);
    struct lcl_view view = node->unclaimed ? node->view : lcl_compute(L, queue, node);
    if (array->node != node) return; /* a finalizer got here first */
    lcl_array_adopt(L, array, &view);
    node->unclaimed = false;
}

struct lcl_view lcl_array_view(lua_State *L, struct lcl_array *array, struct lcl_queue *queue) {
    /* The pins go early, or the node would still be watching when this call writes the array. */
    struct lcl_list *pins = &lcl_state(L)->pins;
    size_t mark = pins->count;
    while (array->node) settle(L, array, queue);
    lcl_list_truncate(pins, mark);
    return stored_view(L, array);
}

struct lcl_view lcl_array_part(lua_State *L, struct lcl_array *array, struct lcl_queue *queue,
                               int count) {
    if (count > (int)array->shape.rank)
        lcl_error(L, "got %d indices for shape %s, which has %u axes", count,
                  lcl_show_shape(L, &array->shape), array->shape.rank);
    struct lcl_view view = lcl_array_view(L, array, queue);
    for (int i = 0; i < count; i++)
        lcl_view_pick(&view, 0, lcl_check_position(L, 2 + i, "index", view.shape.length[0]));
    return view;
}

struct lcl_node *lcl_check_value(lua_State *L, int index, const char *what,
                                 struct lcl_context *context, enum lcl_scalar type) {
    const struct lcl_array *array = lcl_test(L, index, &lcl_array_class, what);
    if (array) {
        lcl_check_context(L, array->context, context, what);
        return lcl_convert(L, context, lcl_array_node(L, array), type);
    }
    if (lua_istable(L, index)) {
        struct lcl_view view = lcl_upload_data(L, index, lcl_queue_for(L, context), type);
        return lcl_leaf(L, &view);
    }
    if (lua_type(L, index) != LUA_TNUMBER && !lua_isboolean(L, index))
        lcl_expected(L, index, what, "an array, a table or a number");
    return lcl_constant(L, type,
                        lcl_check_element(L, index, type, &(struct lcl_path){.name = what}));
}

static size_t first_length(lua_State *L, const struct lcl_array *array) {
    if (array->shape.rank == 0)
        lcl_error(L, "an array of shape {} has no axis; use :get() for its value");
    return array->shape.length[0];
}

static int length(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)first_length(L, lcl_self(L, &lcl_array_class)));
    return 1;
}

static void get_item(lua_State *L, void *self) {
    struct lcl_array *array = self;
    if (lua_tonumber(L, 2) == (lua_Number)first_length(L, array) + 1) {
        lua_pushnil(L);
        return;
    }
    struct lcl_queue *queue = lcl_array_queue(L, array);
    struct lcl_view view = lcl_array_part(L, array, queue, 1);
    if (view.shape.rank)
        lcl_push_view(L, array->memory, &view);
    else
        lcl_push_element_at(L, queue, &view);
}

static int refuse_order(lua_State *L) {
    lcl_error(L, "<, <=, > and >= cannot give an array; use :lt, :le, :gt or :ge");
}

static void locate(lua_State *L, void *self, struct lcl_queue *queue, struct lcl_operand *operand) {
    struct lcl_array *array = self;
    struct lcl_view view = lcl_array_view(
        L, array, queue->context == array->context ? queue : lcl_array_queue(L, array));
    *operand =
        (struct lcl_operand){view.block, lcl_stored_type(view.type), .size = lcl_view_bytes(&view)};
    operand->offset = operand->size ? lcl_view_start(&view) : 0;
    if (lcl_is_packed(&view)) return;
    for (unsigned i = 0; i < view.shape.rank; i++) {
        if (view.shape.length[i] == 1) continue;
        operand->shape[operand->rank] = view.shape.length[i];
        operand->strides[operand->rank++] = view.layout.stride[i] * (ptrdiff_t)operand->type->size;
    }
}

static struct lcl_event *exchange(lua_State *L, void *self, const struct lcl_route *route,
                                  struct lcl_block *block, bool back) {
    struct lcl_view own = stored_view(L, self),
                    packed = lcl_packed_view(block, own.type, &own.shape);
    /* The leaf is gone by the time that the kernel writes, so it is not preserved. */
    struct lcl_node *source = lcl_leaf(L, back ? &packed : &own);
    struct lcl_event *event = lcl_store(L, route, back ? &own : &packed, source);
    lcl_link_remove(&source->watching);
    return event;
}

static void push_shape(lua_State *L, void *self) {
    const struct lcl_array *array = self;
    lcl_push_sizes(L, array->shape.length, array->shape.rank);
}

static void push_type(lua_State *L, void *self) {
    lua_pushstring(L, lcl_dtype_name(((struct lcl_array *)self)->type));
}

static void push_size(lua_State *L, void *self) {
    lua_pushinteger(L, (lua_Integer)lcl_size_of(&((struct lcl_array *)self)->shape));
}

static void push_byte_size(lua_State *L, void *self) {
    const struct lcl_array *array = self;
    size_t bytes = lcl_size_of(&array->shape) * lcl_dtype_size(array->type);
    lua_pushinteger(L, (lua_Integer)bytes);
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
    range->root = lcl_ref(array->memory);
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
    {"type", .push = push_type},
    {"size", .push = push_size},
    {"byte_size", .push = push_byte_size},
    {"context", .push = push_context},
    {"buffer", .push = push_buffer, .unlisted = true},
    {0},
};

static const struct lcl_operand_hooks operand_hooks = {locate, exchange};

static const struct lcl_face face = {
    "array",
    .weight = LCL_KIB / 2,
    .metamethods = metamethods,
    .fields = fields,
    .hints = lcl_array_hints,
    .transient = true,
    .describe = lcl_array_describe,
    .check = check,
    .index = get_item,
    .operand = &operand_hooks,
};
const struct lcl_class lcl_array_class = {sizeof(struct lcl_array), destroy, &face};
