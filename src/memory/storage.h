/* Raw memory of each kind: how it is obtained and given back. */
#ifndef LCL_MEMORY_STORAGE_H
#define LCL_MEMORY_STORAGE_H

#include "runtime/order.h"

enum lcl_supply {
    LCL_BORROWED, /* host memory that is someone else's */
    LCL_HEAP,     /* host memory */
    LCL_PINNED,   /* page-locked host memory: a driver buffer that stays mapped */
    LCL_DRIVER,   /* a driver's buffer, image or pipe */
    LCL_SVM,      /* shared virtual memory, with a driver buffer over it for transfers */
};

struct lcl_storage {
    enum lcl_supply supply;
    cl_mem handle;
    char *pointer;
    size_t capacity;
    bool zeroed;                  /* known to hold only zeros when it was obtained */
    struct lcl_exit_task *mapper; /* the queue that maps and unmaps pinned memory */
    struct lcl_usage usage;       /* stays with the memory, so that reusing it is ordered too */
};

/* Fills in `storage` from its supply and capacity. `context` may be NULL for the heap. If memory is
 * short, this reclaims what it can and tries again. */
void lcl_storage_obtain(lua_State *L, struct lcl_storage *storage, struct lcl_context *context);

/* `context` is only needed for shared virtual memory. */
void lcl_storage_free(struct lcl_state *state, struct lcl_storage *storage,
                      const struct lcl_context *context);

/* Gives `storage` a driver object from a clCreate function, with the same retry. */
#define LCL_OBTAIN(L, storage, function, ...)                                                      \
    do {                                                                                           \
        cl_int lcl_code;                                                                           \
        (storage)->supply = LCL_DRIVER;                                                            \
        (storage)->handle = function(__VA_ARGS__, &lcl_code);                                      \
        if (!lcl_out_of_memory(lcl_status(#function, lcl_code))) {                                 \
            lcl_ensure(L, (struct lcl_status){lcl_code, #function});                               \
            break;                                                                                 \
        }                                                                                          \
        lcl_reclaim(L);                                                                            \
        LCL_CREATE(L, (storage)->handle, function, __VA_ARGS__);                                   \
    } while (0)

#endif
