#include "runtime/order.h"

#include <stdlib.h>

/* Past this many accesses, those of one in-order queue are merged, which keeps the cost flat. */
enum { CROWDED = 64 };

/* A buffer and its sub-buffer may not be in use at once unless both are only read, whichever bytes
 * they touch. What is behind a gate is not in use yet, and to follow it might be to wait forever.
 */
static bool conflicts(const struct lcl_touch *touch, const struct lcl_access *access) {
    if (!access->writes && !(touch->mode & LCL_WRITE)) return false;
    if (access->begin < touch->end && touch->begin < access->end) return true;
    return access->in_sub_buffer != ((touch->mode & LCL_SUB_BUFFER) != 0) && !access->fence->done &&
           !access->fence->blockers;
}

bool lcl_must_follow(lua_State *L, const struct lcl_touch *touch, const struct lcl_access *access) {
    if (!conflicts(touch, access)) return false;
    /* One that is behind a failed command has failed before it is done. */
    if (access->fence->failure && access->writes &&
        (touch->mode & (LCL_READ | LCL_PERHAPS)) == LCL_READ)
        lcl_fence_report(L, access->fence, "a command that was to write this memory failed");
    return !access->fence->done;
}

void lcl_usage_reserve(lua_State *L, struct lcl_usage *usage, size_t extra) {
    /* One more is kept spare, for a destructor to record a failure in. */
    if (usage->capacity - usage->count > extra) return;
    size_t capacity = 2 * (size_t)usage->count + extra + 1;
    usage->accesses = lcl_resize(L, usage->accesses, capacity, sizeof *usage->accesses);
    usage->capacity = (unsigned)capacity;
}

static bool covers(const struct lcl_access *new, const struct lcl_access *old) {
    return new->begin <= old->begin && old->end <= new->end;
}

static bool is_spent(const struct lcl_access *access) {
    return access->fence->done && !(access->fence->failure && access->writes);
}

/* Whether `new` makes `old` needless, growing to take it in if that is how. */
static bool absorbs(struct lcl_access *new, const struct lcl_access *old, bool crowded) {
    if (old->in_sub_buffer != new->in_sub_buffer && !old->fence->done) return false;
    const struct lcl_queue *queue = new->fence->queue;
    bool follows = old->fence == new->fence || old->fence->visit == new->fence->awaited ||
                   (old->fence->queue == queue && lcl_in_order(queue));
    if (covers(new, old) && (new->writes || (follows && !old->writes))) return true;
    if (old->writes != new->writes || !(old->fence == new->fence || (follows && crowded)))
        return false;
    new->begin = LCL_MIN(new->begin, old->begin);
    new->end = LCL_MAX(new->end, old->end);
    return true;
}

void lcl_usage_record(const struct lcl_touch *touch, struct lcl_fence *fence) {
    struct lcl_usage *usage = touch->usage;
    const struct lcl_access exact = {fence, touch->begin, touch->end, touch->mode & LCL_WRITE,
                                     touch->mode & LCL_SUB_BUFFER};
    struct lcl_access merged = exact;
    unsigned kept = 0;
    lcl_ref(fence);
    usage->writes += exact.writes;
    for (unsigned i = 0; i < usage->count; i++) {
        const struct lcl_access *old = &usage->accesses[i];
        struct lcl_access grown = exact;
        bool stays_failed = old->fence->done && (touch->mode & LCL_PERHAPS);
        if (is_spent(old) || (!stays_failed && absorbs(&grown, old, usage->count > CROWDED))) {
            merged.begin = LCL_MIN(merged.begin, grown.begin);
            merged.end = LCL_MAX(merged.end, grown.end);
            lcl_unref(old->fence);
        } else {
            usage->accesses[kept++] = *old;
        }
    }
    usage->accesses[kept] = merged;
    usage->count = kept + 1;
}

void lcl_usage_fail(struct lcl_usage *usage, size_t begin, size_t end, struct lcl_fence *fence,
                    cl_int failure) {
    usage->writes++;
    if (usage->count == usage->capacity) return;
    lcl_fence_retire(fence, failure);
    lcl_usage_record(&(struct lcl_touch){usage, begin, end, LCL_WRITE, NULL}, fence);
}

/* `overwritten`, if not NULL, is a range whose failed writes no longer matter. */
static void forget(struct lcl_usage *usage, const struct lcl_access *overwritten) {
    unsigned kept = 0;
    for (unsigned i = 0; i < usage->count; i++) {
        const struct lcl_access *old = &usage->accesses[i];
        if (is_spent(old) || (old->fence->done && overwritten && covers(overwritten, old)))
            lcl_unref(old->fence);
        else
            usage->accesses[kept++] = *old;
    }
    usage->count = kept;
}

void lcl_usage_wait(lua_State *L, const struct lcl_touch *touch) {
    struct lcl_usage *usage = touch->usage;
    for (unsigned i = 0; i < usage->count; i++)
        while (lcl_must_follow(L, touch, &usage->accesses[i]))
            lcl_fence_await(L, usage->accesses[i].fence);
    struct lcl_access range = {NULL, touch->begin, touch->end, .writes = true};
    forget(usage, touch->mode == LCL_WRITE ? &range : NULL);
}

bool lcl_usage_in_doubt(const struct lcl_usage *usage, size_t begin, size_t end) {
    for (unsigned i = 0; i < usage->count; i++) {
        const struct lcl_access *access = &usage->accesses[i];
        if (access->writes && !is_spent(access) && access->begin < end && begin < access->end)
            return true;
    }
    return false;
}

struct lcl_fence *lcl_usage_prune(struct lcl_usage *usage) {
    forget(usage, &(struct lcl_access){NULL, 0, SIZE_MAX, .writes = true});
    return usage->count ? usage->accesses[usage->count - 1].fence : NULL;
}

bool lcl_usage_free_for(const struct lcl_usage *usage, const struct lcl_queue *queue) {
    for (unsigned i = 0; i < usage->count; i++) {
        const struct lcl_fence *fence = usage->accesses[i].fence;
        if (!fence->done && (fence->queue != queue || fence->blockers)) return false;
    }
    return true;
}

void lcl_usage_clear(struct lcl_usage *usage) {
    for (unsigned i = 0; i < usage->count; i++) lcl_unref(usage->accesses[i].fence);
    free(usage->accesses);
    *usage = (struct lcl_usage){0};
}
