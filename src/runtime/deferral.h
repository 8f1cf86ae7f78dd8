/* All that the core knows of arrays' deferred work. */
#ifndef LCL_RUNTIME_DEFERRAL_H
#define LCL_RUNTIME_DEFERRAL_H

#include "runtime/queue.h"

struct lcl_block;

struct lcl_deferral {
    struct lcl_object object;
    bool has_writes;
    void (*queue_writes)(lua_State *L);
    /* Computes the values that keep more memory alive than they would take. Garbage has just been
     * collected. */
    void (*let_go)(lua_State *L);
    /* Saves these bytes for the block's watchers, before they are overwritten. With `leaving`,
     * commands are about to lose the use of them instead. */
    void (*preserve)(lua_State *L, struct lcl_queue *queue, struct lcl_block *block, size_t begin,
                     size_t end, bool leaving);
};

/* Assignments to arrays wait, to share a kernel with the next ones. Whatever queues other work,
 * waits for what is queued or takes a buffer's memory calls this first. */
static inline void lcl_queue_deferred_writes(lua_State *L) {
    const struct lcl_deferral *deferral = lcl_state(L)->deferral;
    if (deferral && deferral->has_writes) deferral->queue_writes(L);
}

#endif
