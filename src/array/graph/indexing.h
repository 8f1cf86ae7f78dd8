/* Nodes that rearrange elements. Every result is pinned. */
#ifndef LCL_ARRAY_GRAPH_INDEXING_H
#define LCL_ARRAY_GRAPH_INDEXING_H

#include "array/graph/node.h"

static inline bool lcl_picks_all(const struct lcl_node *node, const struct lcl_shape *shape,
                                 const struct lcl_layout *layout) {
    return layout->offset == 0 && lcl_same_shape(shape, &node->view.shape) &&
           lcl_is_row_major(shape, layout);
}

/* The elements that `layout` picks from `node`'s, in row-major order. It may be `node` itself. */
struct lcl_node *lcl_reindex(lua_State *L, struct lcl_node *node, const struct lcl_shape *shape,
                             const struct lcl_layout *layout);
struct lcl_node *lcl_reshape(lua_State *L, struct lcl_node *node, const struct lcl_shape *shape);

/* Raises unless `node` broadcasts to the shape. */
struct lcl_node *lcl_expand(lua_State *L, struct lcl_node *node, const struct lcl_shape *shape);

/* The same value in a new node, which can be given memory of its own. */
struct lcl_node *lcl_duplicate(lua_State *L, struct lcl_node *node);

/* The shape of `positions` takes the place of `axis`. They count from 0, and must be in range. */
struct lcl_node *lcl_gather(lua_State *L, struct lcl_node *node, unsigned axis,
                            struct lcl_node *positions);

#endif
