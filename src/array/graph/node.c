#include "array/graph/node.h"

static void let_go(void *self) {
    struct lcl_node *node = self;
    lcl_link_remove(&node->watching);
    if (node->patches.items) lcl_list_clear(&node->patches);
    LCL_SET(node->view.block, NULL);
    LCL_SET(node->snippet, NULL);
    while (node->input_count) lcl_unref(node->inputs[--node->input_count]);
}

void lcl_inherit(struct lcl_node *node) {
    struct lcl_ancestry own = {.oldest = node->input_count ? node->serial : UINT64_MAX};
    for (unsigned i = 0; i < node->input_count; i++) {
        const struct lcl_ancestry *input = &node->inputs[i]->ancestry;
        own.depth = LCL_MAX(own.depth, input->depth + 1);
        own.held = LCL_MIN(own.held + input->held, SIZE_MAX / 2);
        own.oldest = LCL_MIN(own.oldest, input->oldest);
        own.newest = LCL_MAX(own.newest, input->newest);
    }
    node->ancestry = own;
}

static const struct lcl_class node_class = {sizeof(struct lcl_node), let_go, NULL};

static size_t input_bytes(unsigned count) {
    return (count + 1) * sizeof(struct lcl_node *);
}

static inline struct lcl_node *set_up(struct lcl_node *node, enum lcl_node_kind kind,
                                      enum lcl_dtype type, const struct lcl_shape *shape,
                                      struct lcl_node *const *inputs, unsigned count) {
    node->kind = kind;
    node->view.type = type;
    if (shape) node->view.shape = *shape;
    node->serial = ++node->object.state->serial;
    node->input_count = count;
    for (unsigned i = 0; i < count; i++) node->inputs[i] = lcl_ref(inputs[i]);
    lcl_inherit(node);
    return node;
}

struct lcl_node *lcl_node_new(lua_State *L, enum lcl_node_kind kind, enum lcl_dtype type,
                              const struct lcl_shape *shape, struct lcl_node *const *inputs,
                              unsigned count) {
    struct lcl_state *state = count ? inputs[0]->object.state : lcl_state(L);
    return set_up(lcl_new_in(L, state, &node_class, input_bytes(count)), kind, type, shape, inputs,
                  count);
}

struct lcl_node *lcl_try_node(struct lcl_state *state, enum lcl_node_kind kind, enum lcl_dtype type,
                              const struct lcl_shape *shape, struct lcl_node *const *inputs,
                              unsigned count) {
    struct lcl_node *node = lcl_try_new(state, &node_class, input_bytes(count));
    return node ? set_up(node, kind, type, shape, inputs, count) : NULL;
}

void lcl_become_load(struct lcl_node *node, const struct lcl_view *view) {
    struct lcl_block *block = lcl_ref(view->block);
    let_go(node);
    node->kind = LCL_LOAD;
    node->view = *view;
    node->kept = node->looped = node->unclaimed = false;
    node->ancestry = (struct lcl_ancestry){0, block->size, UINT64_MAX, block->written};
    lcl_link_append(&block->watchers, &node->watching);
}

void lcl_become_view(struct lcl_node *node, struct lcl_node *source, ptrdiff_t offset) {
    let_go(node);
    node->kind = LCL_VIEW;
    node->view.layout.offset = offset;
    node->unclaimed = false;
    node->inputs[node->input_count++] = lcl_ref(source);
}

void lcl_replace_input(struct lcl_node *node, unsigned number, struct lcl_node *input) {
    if (number == node->input_count) node->inputs[node->input_count++] = NULL;
    LCL_SET(node->inputs[number], input);
}

static bool may_be_mapped(const struct lcl_block *block) {
    return block->refusal || !lcl_link_empty(&block->maps);
}

static struct lcl_node *same_load(const struct lcl_view *view) {
    const struct lcl_block *block = view->block;
    if (lcl_link_empty(&block->watchers)) return NULL;
    struct lcl_node *last = LCL_ITEM(block->watchers.previous, struct lcl_node, watching);
    return last->kind == LCL_LOAD && last->ancestry.newest == block->written &&
                   lcl_same_view(&last->view, view)
               ? last
               : NULL;
}

struct lcl_node *lcl_load(lua_State *L, const struct lcl_view *view) {
    struct lcl_node *node;
    if (may_be_mapped(view->block)) {
        size_t begin, end;
        lcl_view_extent(view, &begin, &end);
        lcl_check_unmapped(L, view->block, begin, end);
    } else if ((node = same_load(view))) {
        return lcl_pin(L, node);
    }
    node = lcl_node_new(L, LCL_LOAD, view->type, NULL, NULL, 0);
    lcl_become_load(node, view);
    return node;
}

struct lcl_node *lcl_try_load(const struct lcl_view *view) {
    if (may_be_mapped(view->block)) return NULL;
    struct lcl_node *node = same_load(view);
    if (node) return lcl_ref(node);
    node = lcl_try_node(view->block->object.state, LCL_LOAD, view->type, NULL, NULL, 0);
    if (node) lcl_become_load(node, view);
    return node;
}

struct lcl_node *lcl_positions(lua_State *L, const struct lcl_shape *shape) {
    return lcl_node_new(L, LCL_POSITION, LCL_INT64, shape, NULL, 0);
}

struct lcl_node *lcl_constant(lua_State *L, enum lcl_dtype type, uint64_t bits) {
    struct lcl_node *node = lcl_node_new(L, LCL_CONSTANT, type, NULL, NULL, 0);
    node->bits = bits;
    return node;
}

struct lcl_node *lcl_check_constant(lua_State *L, int index, enum lcl_dtype type,
                                    const struct lcl_path *path) {
    struct lcl_node *node = lcl_constant(L, type, 0);
    lcl_pack_element(L, index, type, node->element, path);
    return node;
}

static struct lcl_node *pop_constant(lua_State *L, enum lcl_dtype type) {
    struct lcl_node *node = lcl_check_constant(L, -1, type, &(struct lcl_path){.name = "value"});
    lua_pop(L, 1);
    return node;
}

struct lcl_node *lcl_widened_constant(lua_State *L, const struct lcl_node *constant,
                                      enum lcl_dtype type) {
    lcl_push_element(L, constant->view.type, constant->element);
    return pop_constant(L, type);
}

struct lcl_node *lcl_number(lua_State *L, enum lcl_dtype type, double value) {
    lua_pushnumber(L, value);
    return pop_constant(L, type);
}
