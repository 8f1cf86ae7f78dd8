/* Turning trees into memory. */
#ifndef LCL_ARRAY_EVALUATE_H
#define LCL_ARRAY_EVALUATE_H

#include "array/node.h"

/* Writes `node`, which has the target's type and broadcasts to its shape. Leaves that read the
 * target, the node's own too, keep the old contents. */
struct lcl_event *lcl_store(lua_State *L, const struct lcl_route *route,
                            const struct lcl_view *target, struct lcl_node *node);

/* The node's values, packed in a new block. */
struct lcl_view lcl_compute(lua_State *L, struct lcl_queue *queue, struct lcl_node *node);

/* Computes a node that is not a leaf and makes it one, for every tree that it is in. */
void lcl_materialize(lua_State *L, struct lcl_queue *queue, struct lcl_node *node);

/* The same in one kernel, even if parts of it have been computed before. */
void lcl_materialize_whole(lua_State *L, struct lcl_queue *queue, struct lcl_node *node);

/* The node's values packed in row-major order, to be read only: where they are if they lie so,
 * which may be at an offset, and else computed. */
struct lcl_view lcl_packed(lua_State *L, struct lcl_queue *queue, struct lcl_node *node);

/* Call before fusing `node` into a kernel over `size` elements. Materializes the parts of it that
 * have by now cost more to compute again and again than to keep. */
void lcl_spare_recomputing(lua_State *L, struct lcl_queue *queue, struct lcl_node *node,
                           size_t size);

/* Call before overwriting the elements of `view` by other means than lcl_store. */
void lcl_make_writable(lua_State *L, struct lcl_queue *queue, const struct lcl_view *view);

#endif
