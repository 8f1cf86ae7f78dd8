#include "array/graph/indexing.h"

static struct lcl_node *new_view(lua_State *L, struct lcl_node *node, const struct lcl_shape *shape,
                                 const struct lcl_layout *layout) {
    if (node->kind == LCL_CONSTANT) {
        struct lcl_node *constant = lcl_constant(L, node->view.type, node->bits);
        constant->high_bits = node->high_bits;
        constant->view.shape = *shape;
        return constant;
    }
    struct lcl_node *view = lcl_node_new(L, LCL_VIEW, node->view.type, shape, &node, 1);
    view->view.layout = *layout;
    return view;
}

struct lcl_node *lcl_reindex(lua_State *L, struct lcl_node *node, const struct lcl_shape *shape,
                             const struct lcl_layout *layout) {
    return lcl_picks_all(node, shape, layout) ? lcl_pin(L, node) : new_view(L, node, shape, layout);
}

struct lcl_node *lcl_reshape(lua_State *L, struct lcl_node *node, const struct lcl_shape *shape) {
    struct lcl_layout layout = lcl_row_major(shape);
    return lcl_reindex(L, node, shape, &layout);
}

struct lcl_node *lcl_expand(lua_State *L, struct lcl_node *node, const struct lcl_shape *shape) {
    if (lcl_same_shape(&node->view.shape, shape)) return node;
    lcl_check_broadcasts_to(L, &node->view.shape, shape);
    struct lcl_view own = lcl_packed_view(NULL, node->view.type, &node->view.shape);
    struct lcl_layout layout = {0};
    for (unsigned axis = 0; axis < shape->rank; axis++)
        layout.stride[axis] = lcl_broadcast_stride(&own, shape, axis);
    return new_view(L, node, shape, &layout);
}

struct lcl_node *lcl_duplicate(lua_State *L, struct lcl_node *node) {
    struct lcl_layout layout = lcl_row_major(&node->view.shape);
    return new_view(L, node, &node->view.shape, &layout);
}

struct lcl_node *lcl_gather(lua_State *L, struct lcl_node *node, unsigned axis,
                            struct lcl_node *positions) {
    const struct lcl_shape *own = &node->view.shape, *picked = &positions->view.shape;
    struct lcl_shape shape = {0};
    for (unsigned i = 0; i < own->rank; i++) {
        if (i != axis) shape.length[shape.rank++] = own->length[i];
        for (unsigned j = 0; i == axis && j < picked->rank; j++)
            shape.length[shape.rank++] = picked->length[j];
    }
    struct lcl_node *gather = lcl_node_new(L, LCL_GATHER, node->view.type, &shape,
                                           (struct lcl_node *[]){node, positions}, 2);
    gather->axis = axis;
    gather->end_axis = axis + picked->rank;
    return gather;
}
