#include "memory/pool.h"

#include "memory/mirror.h"

#include <stdlib.h>

enum { SMALLEST = 128, SMALL = 512, STEPS = 8, BINS = 64 * STEPS };

struct lcl_pool {
    struct lcl_object object;
    size_t bytes, most_bytes;
    struct lcl_link bins[2][BINS]; /* host and device storage by size class, oldest first */
};

struct idle {
    struct lcl_link in_bin, by_age;
    struct lcl_pool *pool;
    struct lcl_storage storage;
};

static unsigned magnitude(size_t size) {
    return 63 - (unsigned)__builtin_clzll(size);
}

size_t lcl_pool_capacity(size_t size) {
    if (size <= SMALL) return size <= SMALLEST ? SMALLEST : (size_t)2 << magnitude(size - 1);
    return lcl_round_up(size, ((size_t)1 << magnitude(size)) / STEPS);
}

static struct lcl_link *bin_for(struct lcl_pool *pool, const struct lcl_storage *storage) {
    unsigned power = magnitude(storage->capacity);
    size_t step = (storage->capacity * STEPS >> power) - STEPS;
    return &pool->bins[storage->supply == LCL_DRIVER][(size_t)power * STEPS + step];
}

static struct lcl_storage take_out(struct idle *idle) {
    struct lcl_storage storage = idle->storage;
    idle->pool->bytes -= storage.capacity;
    idle->pool->object.state->pooled_bytes -= storage.capacity;
    lcl_link_remove(&idle->in_bin);
    lcl_link_remove(&idle->by_age);
    free(idle);
    return storage;
}

static void evict(struct idle *idle) {
    struct lcl_state *state = idle->pool->object.state;
    struct lcl_storage storage = take_out(idle);
    lcl_storage_free(state, &storage, NULL);
}

static void shrink_to(struct lcl_state *state, size_t bytes) {
    for (struct lcl_link *link = state->idle_storage.next, *next; state->pooled_bytes > bytes;
         link = next) {
        next = link->next;
        evict(LCL_ITEM(link, struct idle, by_age));
    }
}

static void destroy(void *self) {
    const struct lcl_pool *pool = self;
    for (struct lcl_link *link = pool->object.state->idle_storage.next, *next; pool->bytes;
         link = next) {
        next = link->next;
        struct idle *idle = LCL_ITEM(link, struct idle, by_age);
        if (idle->pool == pool) evict(idle);
    }
}

struct lcl_pool *lcl_pool_of(lua_State *L, struct lcl_context *context) {
    static const struct lcl_class pool_class = {sizeof(struct lcl_pool), destroy, NULL};
    struct lcl_pool *pool = lcl_context_attachment(L, context, &pool_class);
    if (pool->most_bytes) return pool;
    pool->most_bytes = LCL_MAX(lcl_first_device(context)->global_bytes / 4, SMALLEST);
    for (size_t i = 0; i < BINS; i++) {
        lcl_link_init(&pool->bins[0][i]);
        lcl_link_init(&pool->bins[1][i]);
    }
    return pool;
}

bool lcl_pool_take(struct lcl_pool *pool, struct lcl_storage *storage,
                   const struct lcl_queue *queue) {
    enum { MOST_TRIED = 8 };
    struct lcl_link *bin = bin_for(pool, storage), *link = bin->previous;
    for (int tried = 0; link != bin && tried < MOST_TRIED; link = link->previous, tried++) {
        /* The newest is the likeliest to be in a cache, and the oldest to be finished with. */
        struct idle *idle =
            LCL_ITEM(tried == MOST_TRIED - 1 ? bin->next : link, struct idle, in_bin);
        if (idle->storage.capacity != storage->capacity ||
            !lcl_usage_free_for(&idle->storage.usage, queue))
            continue;
        *storage = take_out(idle);
        storage->zeroed = false;
        lcl_usage_prune(&storage->usage);
        return true;
    }
    return false;
}

/* The pool never holds more than the program has shown that it can use. */
static size_t high_water(const struct lcl_state *state) {
    return LCL_MAX(state->peak_bytes + state->peak_bytes / STEPS, 64 * LCL_MIB);
}

void lcl_pool_put(struct lcl_pool *pool, struct lcl_storage *storage) {
    struct lcl_state *state = pool->object.state;
    struct idle *idle =
        pool->bytes + storage->capacity <= pool->most_bytes ? malloc(sizeof *idle) : NULL;
    if (!idle) {
        lcl_storage_free(state, storage, NULL);
        return;
    }
    idle->pool = pool;
    idle->storage = *storage;
    lcl_link_append(bin_for(pool, storage), &idle->in_bin);
    lcl_link_append(&state->idle_storage, &idle->by_age);
    pool->bytes += storage->capacity;
    state->pooled_bytes += storage->capacity;
    shrink_to(state, high_water(state));
}

void lcl_pool_make_room(struct lcl_state *state, size_t bytes) {
    size_t most = high_water(state) + high_water(state) / 2, needed = state->live_bytes + bytes;
    shrink_to(state, most > needed ? most - needed : 0);
}

void lcl_pool_empty(struct lcl_state *state) {
    shrink_to(state, 0);
    lcl_drop_mirrored_pages(state);
}
