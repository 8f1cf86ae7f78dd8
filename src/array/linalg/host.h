/* Lets OpenBLAS and LAPACK work in the memory of a CPU device. */
#ifndef LCL_ARRAY_LINALG_HOST_H
#define LCL_ARRAY_LINALG_HOST_H

#include "array/graph/shape.h"
#include "array/kernels/library.h"

/* Its first routines are the products, in the order of the types. */
extern struct lcl_library lcl_openblas;
bool lcl_load_openblas(void);

/* Every call of either library stands between these, on any thread, after an attempt to load
 * OpenBLAS. With `alone`, that uses none of its own threads. Returns how many it is allowed. */
int lcl_enter_blas(bool alone);
void lcl_leave_blas(void);

/* Whether the queue's device is this process's own CPU, where mapping copies nothing. */
bool lcl_is_host(lua_State *L, struct lcl_queue *queue);

struct lcl_mapping {
    struct lcl_object object;
    struct lcl_queue *queue;
    struct lcl_block *block, *result;
    void *pointer; /* to the view's lowest element, until the unmap is queued */
};

/* Queues a map of the view, for work that makes `result`. The mapping is pinned, and its pointer is
 * known at once. Only the result itself may be written. */
struct lcl_mapping *lcl_map_view(lua_State *L, struct lcl_queue *queue, const struct lcl_view *view,
                                 enum lcl_mode mode, struct lcl_block *result);

/* After an error, this happens by itself. */
void lcl_unmap_view(lua_State *L, struct lcl_mapping *mapping);

#endif
