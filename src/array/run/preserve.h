/* Keeps deferral invisible: before memory is overwritten, the values that read it get what they
 * need of it. */
#ifndef LCL_ARRAY_RUN_PRESERVE_H
#define LCL_ARRAY_RUN_PRESERVE_H

#include "array/graph/node.h"

/* The hook of runtime/deferral.h. */
void lcl_preserve_bytes(lua_State *L, struct lcl_queue *queue, struct lcl_block *block,
                        size_t begin, size_t end, bool leaving);

/* The same for just these elements. With `except_same`, loads of exactly this view are left alone.
 */
void lcl_preserve_view(lua_State *L, struct lcl_queue *queue, const struct lcl_view *view,
                       bool except_same);

/* Points those loads to `saved` instead. */
void lcl_move_loads(const struct lcl_view *view, const struct lcl_view *saved);

/* Turns a snapshot into a load, of a copy with its patches in place. */
void lcl_restore(lua_State *L, struct lcl_queue *queue, struct lcl_node *snapshot);

/* Call before planning a write of so many bytes, while the collector may still run. */
void lcl_expect_write(lua_State *L, struct lcl_block *block, size_t bytes);

#endif
