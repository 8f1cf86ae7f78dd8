/* Idle storage, kept for reuse by each context. */
#ifndef LCL_MEMORY_POOL_H
#define LCL_MEMORY_POOL_H

#include "memory/storage.h"

struct lcl_pool;

struct lcl_pool *lcl_pool_of(lua_State *L, struct lcl_context *context);

/* Sizes are pooled in classes. From 512 bytes, each is at most an eighth larger than what was asked
 * for. */
size_t lcl_pool_capacity(size_t size);

/* Fills `storage`, whose supply and capacity are set, from the pool if it can. Device storage must
 * be free for `queue`; host storage is only ever pooled when idle. */
bool lcl_pool_take(struct lcl_pool *pool, struct lcl_storage *storage,
                   const struct lcl_queue *queue);

/* Takes over `storage`, or frees it. */
void lcl_pool_put(struct lcl_pool *pool, struct lcl_storage *storage);

/* Frees the oldest idle storage, if adding `bytes` would pass the most ever in use by too much. */
void lcl_pool_make_room(struct lcl_state *state, size_t bytes);

/* Frees all idle storage, and the pages of mirrors. */
void lcl_pool_empty(struct lcl_state *state);

#endif
