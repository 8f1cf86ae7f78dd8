#include "array/node.h"

static void let_go(struct lcl_node *node) {
    lcl_link_remove(&node->watching);
    lcl_unref(node->view.block);
    LCL_SET(node->snippet, NULL);
    while (node->input_count) lcl_unref(node->inputs[--node->input_count]);
}

static void destroy(void *self) {
    let_go(self);
}

static struct lcl_node *new_node(lua_State *L, enum lcl_node_kind kind, enum lcl_scalar type,
                                 unsigned inputs) {
    static const struct lcl_class node_class = {sizeof(struct lcl_node), destroy, NULL};
    struct lcl_node *node = lcl_new(L, &node_class, inputs * sizeof(struct lcl_node *));
    node->kind = kind;
    node->view.type = type;
    node->nodes = 1;
    return node;
}

unsigned lcl_own_words(const struct lcl_node *node) {
    if (node->kind == LCL_CONSTANT) return 2;
    return node->kind <= LCL_POSITIONS ? 3 + node->view.shape.rank : 0;
}

void lcl_node_relocate(struct lcl_node *node, const struct lcl_view *view) {
    lcl_ref(view->block);
    let_go(node);
    node->kind = LCL_LEAF;
    node->view = *view;
    node->nodes = 1;
    node->words = lcl_own_words(node);
    view->block->preserve = lcl_preserve;
    lcl_link_append(&view->block->watchers, &node->watching);
}

struct lcl_node *lcl_leaf(lua_State *L, const struct lcl_view *view) {
    if (view->block->refusal || !lcl_link_empty(&view->block->maps)) {
        size_t begin, end;
        lcl_view_extent(view, &begin, &end);
        lcl_check_unmapped(L, view->block, begin, end);
    }
    struct lcl_node *node = new_node(L, LCL_LEAF, view->type, 0);
    lcl_node_relocate(node, view);
    return node;
}

static bool same_view(const struct lcl_view *a, const struct lcl_view *b) {
    bool same = a->type == b->type && a->layout.offset == b->layout.offset &&
                a->shape.rank == b->shape.rank;
    for (unsigned i = 0; same && i < a->shape.rank; i++)
        same =
            a->shape.length[i] == b->shape.length[i] && a->layout.stride[i] == b->layout.stride[i];
    return same;
}

struct lcl_node *lcl_shared_leaf(lua_State *L, const struct lcl_view *view) {
    const struct lcl_block *block = view->block;
    if (lcl_link_empty(&block->watchers) || block->refusal || !lcl_link_empty(&block->maps))
        return lcl_leaf(L, view);
    struct lcl_node *newest = LCL_ITEM(block->watchers.previous, struct lcl_node, watching);
    return same_view(&newest->view, view) ? lcl_pin(L, newest) : lcl_leaf(L, view);
}

struct lcl_node *lcl_positions(lua_State *L, const struct lcl_shape *shape) {
    struct lcl_node *node = new_node(L, LCL_POSITIONS, LCL_LONG, 0);
    node->view = lcl_packed_view(NULL, LCL_LONG, shape);
    node->words = lcl_own_words(node);
    return node;
}

struct lcl_node *lcl_constant(lua_State *L, enum lcl_scalar type, uint64_t bits) {
    struct lcl_node *node = new_node(L, LCL_CONSTANT, type, 0);
    node->bits = bits;
    node->words = lcl_own_words(node);
    return node;
}

struct lcl_node *lcl_number(lua_State *L, enum lcl_scalar type, double value) {
    lua_pushnumber(L, value);
    uint64_t bits = lcl_check_element(L, -1, type, &(struct lcl_path){.name = "value"});
    lua_pop(L, 1);
    return lcl_constant(L, type, bits);
}

struct lcl_node *lcl_branch(lua_State *L, struct lcl_context *context, enum lcl_scalar type,
                            struct lcl_node *const *inputs, unsigned count) {
    struct lcl_node *node = new_node(L, LCL_OPERATION, type, count);
    for (unsigned i = 0; i < count; i++) {
        if (node->view.shape.rank == 0)
            node->view.shape = inputs[i]->view.shape;
        else
            lcl_broadcast(L, &node->view.shape, &inputs[i]->view.shape);
        node->inputs[node->input_count++] = lcl_ref(inputs[i]);
        node->nodes += inputs[i]->nodes;
        node->words += inputs[i]->words;
    }
    if (!lcl_fits_kernel(node)) lcl_cut(L, context, node);
    return node;
}
