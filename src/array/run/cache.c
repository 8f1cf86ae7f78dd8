#include "array/run/cache.h"

#include "program/program.h"
#include "runtime/release.h"

#include <stdlib.h>
#include <string.h>

enum { BUCKET_BITS = 8 };

struct cache {
    struct lcl_object object;
    size_t count;

    struct lcl_link by_use, buckets[1 << BUCKET_BITS];
};

static void destroy_entry(void *self) {
    struct lcl_cached *cached = self;
    for (size_t i = 0; i < LCL_KERNELS_IN_PROGRAM; i++) {
        LCL_RELEASE(self, clReleaseKernel, cached->kernels[i].handle);
        free(cached->kernels[i].title);
    }
    LCL_RELEASE(self, clReleaseProgram, cached->program);
    free(cached->expression);
}

static void evict_oldest(struct cache *cache) {
    struct lcl_cached *cached = LCL_ITEM(cache->by_use.next, struct lcl_cached, by_use);
    lcl_link_remove(&cached->by_use);
    lcl_link_remove(&cached->in_bucket);
    cache->count--;
    lcl_unref(cached);
}

static void destroy_cache(void *self) {
    struct cache *cache = self;
    while (cache->count) evict_oldest(cache);
}

static struct cache *cache_of(lua_State *L, struct lcl_context *context) {
    static const struct lcl_class cache_class = {sizeof(struct cache), destroy_cache, NULL};
    struct cache *cache = lcl_context_attachment(L, context, &cache_class);
    if (cache->by_use.next) return cache;
    lcl_link_init(&cache->by_use);
    for (size_t i = 0; i < LCL_COUNT(cache->buckets); i++) lcl_link_init(&cache->buckets[i]);
    return cache;
}

static struct lcl_link *bucket_for(struct cache *cache, const uint64_t *key, size_t length) {
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash += (key[i] ^ key[i] >> 29) *
                (UINT64_C(0x9E3779B97F4A7C15) + i * UINT64_C(0x3C6EF372FE94F82A));
    return &cache->buckets[hash >> (64 - BUCKET_BITS)];
}

struct lcl_cached *lcl_cache_find(lua_State *L, struct lcl_context *context, const uint64_t *key,
                                  size_t length) {
    struct cache *cache = cache_of(L, context);
    struct lcl_link *bucket = bucket_for(cache, key, length);
    LCL_EACH(link, bucket) {
        struct lcl_cached *cached = LCL_ITEM(link, struct lcl_cached, in_bucket);
        if (cached->key_length != length || memcmp(cached->key, key, length * sizeof *key) != 0)
            continue;
        lcl_link_remove(&cached->by_use);
        lcl_link_append(&cache->by_use, &cached->by_use);
        return lcl_pin(L, cached);
    }
    return NULL;
}

static bool can_round_correctly(lua_State *L, const struct lcl_context *context) {
    for (size_t i = 0; i < context->devices.count; i++)
        if (!(lcl_device_integer(L, context->devices.items[i], CL_DEVICE_SINGLE_FP_CONFIG) &
              CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT))
            return false;
    return true;
}

struct lcl_cached *lcl_cache_build(lua_State *L, struct lcl_context *context, const uint64_t *key,
                                   size_t length, struct lcl_source *source,
                                   const char *expression) {
    static const struct lcl_class entry_class = {sizeof(struct lcl_cached), destroy_entry, NULL};
    if (can_round_correctly(L, context))
        lcl_text_printf(L, source->options, "-cl-fp32-correctly-rounded-divide-sqrt");
    if (context->quirks & LCL_BREAKS_MASKS)
        lcl_text_printf(L, source->options, " -cl-opt-disable -DUNOPTIMISED");
    const struct lcl_program *program =
        lcl_build(L, context, source, expression ? expression : "array kernels");
    struct lcl_cached *cached = lcl_new(L, &entry_class, length * sizeof *key);
    LCL_RETAIN(L, cached->program, clRetainProgram, program->handle);
    if (expression) cached->expression = lcl_copy_string(L, expression);
    cached->key_length = length;
    memcpy(cached->key, key, length * sizeof *key);

    struct cache *cache = cache_of(L, context);
    if (cache->count == LCL_CACHED_PROGRAMS) evict_oldest(cache);
    lcl_link_append(&cache->by_use, &cached->by_use);
    lcl_link_append(bucket_for(cache, key, length), &cached->in_bucket);
    cache->count++;
    return lcl_ref(cached);
}

struct lcl_cached_kernel *lcl_cached_kernel(lua_State *L, struct lcl_cached *cached,
                                            const char *name, const char *shown) {
    struct lcl_cached_kernel *kernel = cached->kernels;
    for (; kernel->handle; kernel++)
        if (kernel->name == name || strcmp(kernel->name, name) == 0) return kernel;
    if (kernel == &cached->kernels[LCL_KERNELS_IN_PROGRAM - 1])
        lcl_error(L, "too many kernels in one array program");
    char *title =
        lcl_copy_string(L, !shown               ? cached->expression
                           : cached->expression ? lcl_format(L, "%s: %s", shown, cached->expression)
                                                : shown);
    free(kernel->title);
    kernel->title = title;
    kernel->name = name;
    kernel->id = ++lcl_state(L)->serial;
    LCL_CREATE(L, kernel->handle, clCreateKernel, cached->program, name);
    return kernel;
}
