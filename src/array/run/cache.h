/* Each context's built array programs, found by a key of numbers. The least recently used go. */
#ifndef LCL_ARRAY_RUN_CACHE_H
#define LCL_ARRAY_RUN_CACHE_H

#include "program/source.h"
#include "runtime/queue.h"

enum { LCL_CACHED_PROGRAMS = 256, LCL_KERNELS_IN_PROGRAM = 8 };

struct lcl_cached {
    struct lcl_object object;
    struct lcl_link by_use, in_bucket;
    cl_program program;
    char *expression; /* what was fused into it, or NULL */
    struct lcl_cached_kernel {
        uint64_t id;
        const char *name;
        char *title; /* for cl.profile and errors */
        cl_kernel handle;
        const struct lcl_device *device; /* on which its limits were last checked; only compared */
        size_t group;
        struct lcl_held_argument {
            size_t size;
            char key[56];
        } held[16];
    } kernels[LCL_KERNELS_IN_PROGRAM];
    size_t key_length;
    uint64_t key[];
};

/* Both give pinned entries. `expression` may be NULL. */
struct lcl_cached *lcl_cache_find(lua_State *L, struct lcl_context *context, const uint64_t *key,
                                  size_t length);
struct lcl_cached *lcl_cache_build(lua_State *L, struct lcl_context *context, const uint64_t *key,
                                   size_t length, struct lcl_source *source,
                                   const char *expression);

/* `name` must be a constant string. `shown`, if not NULL, starts its title. */
struct lcl_cached_kernel *lcl_cached_kernel(lua_State *L, struct lcl_cached *cached,
                                            const char *name, const char *shown);

#endif
