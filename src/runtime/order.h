/* Program order: each piece of memory remembers the unfinished commands that touch its bytes. */
#ifndef LCL_RUNTIME_ORDER_H
#define LCL_RUNTIME_ORDER_H

#include "runtime/fence.h"

enum lcl_mode {
    LCL_READ = 1,
    LCL_WRITE = 2,
    LCL_READ_WRITE = 3,
    /* These are added to the above. */
    LCL_SUB_BUFFER = 4, /* the command sees the bytes through one */
    LCL_PERHAPS = 8, /* it may not touch them at all, so a failed write neither stops it nor ends */
    LCL_PRESERVED = 16, /* the bytes that it really writes have no watchers left */
};

struct lcl_access {
    struct lcl_fence *fence;
    size_t begin, end;
    bool writes, in_sub_buffer;
};

/* All zeros when empty. A failed write stays until the bytes are written again, so that they are
 * never handed back. */
struct lcl_usage {
    struct lcl_access *accesses;
    unsigned count, capacity;
    unsigned touches; /* by the command that is being prepared */
    uint64_t writes;  /* so far, even failed ones */
};

/* A command's use of some bytes. */
struct lcl_touch {
    struct lcl_usage *usage;
    size_t begin, end;
    enum lcl_mode mode;
    void *hold; /* an object to keep until the command is done, or NULL */
};

/* Whether `touch` must follow `access`. Raises if it would read what a failed command left. */
bool lcl_must_follow(lua_State *L, const struct lcl_touch *touch, const struct lcl_access *access);

/* After this, `extra` calls of lcl_usage_record cannot fail. */
void lcl_usage_reserve(lua_State *L, struct lcl_usage *usage, size_t extra);
void lcl_usage_record(const struct lcl_touch *touch, struct lcl_fence *fence);

/* Records a write that will never happen, which reads then report. `fence` is a new one. It takes
 * the spare place, if nothing was reserved. */
void lcl_usage_fail(struct lcl_usage *usage, size_t begin, size_t end, struct lcl_fence *fence,
                    cl_int failure);

/* Waits until the host may touch these bytes itself. */
void lcl_usage_wait(lua_State *L, const struct lcl_touch *touch);

/* Whether a write to any of these bytes has failed, or is not known to be done. */
bool lcl_usage_in_doubt(const struct lcl_usage *usage, size_t begin, size_t end);

/* Forgets finished commands, even failed ones. Returns the newest fence left, or NULL. */
struct lcl_fence *lcl_usage_prune(struct lcl_usage *usage);

/* Whether a command on `queue` could overwrite the memory without waiting for more than its turn.
 */
bool lcl_usage_free_for(const struct lcl_usage *usage, const struct lcl_queue *queue);

void lcl_usage_clear(struct lcl_usage *usage);

#endif
