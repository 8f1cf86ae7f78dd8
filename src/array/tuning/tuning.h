/* What array kernels must know of a device. */
#ifndef LCL_ARRAY_TUNING_TUNING_H
#define LCL_ARRAY_TUNING_TUNING_H

#include "runtime/queue.h"

enum { LCL_GOOD_GROUP = 256 }; /* `group` is never larger */

struct lcl_tuning {
    bool gpu; /* wants many work-items that read side by side; else few, with long loops */
    unsigned quirks;
    bool wide;    /* index with 64 bits even where 32 would do */
    size_t units; /* compute units */
    size_t group; /* a good work-group size, a power of two: 1 unless `gpu` */
    size_t
        small; /* below this many operations, a kernel of a special form is not worth its build */
    size_t parameter_bytes, local_bytes, max_allocation;
};

/* Sizes from here on are indexed with 64 bits. It leaves kernels room to step past the end. */
#define LCL_WIDE_FROM (((size_t)1 << 31) - ((size_t)1 << 26))

/* For testing one device's code on another, LUA_OPENCL_ARRAY_STYLE may hold the words "gpu", "cpu",
 * "wide" and "large". It is read when a context first runs array work. */
struct lcl_tuning lcl_tuning(lua_State *L, const struct lcl_queue *queue);

/* A kernel has turned out to allow no groups larger than this. */
void lcl_limit_groups(lua_State *L, const struct lcl_queue *queue, size_t group);

#endif
