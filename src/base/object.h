/* Reference-counted C objects, and the per-lua_State data that they belong to.
 *
 * Any Lua call may raise, or run a finalizer that releases an argument. So whatever a call makes
 * or fetches is *pinned*: it holds a reference that is dropped when the call ends, in either way.
 */
#ifndef LCL_BASE_OBJECT_H
#define LCL_BASE_OBJECT_H

#include "base/common.h"
#include "base/link.h"

struct lcl_binding;

struct lcl_class {
    size_t size;
    /* Gives up what the object holds. It may find the object half built, and never raises. */
    void (*destroy)(void *self);
    const struct lcl_binding *binding; /* how Lua sees it; NULL for an internal object */
};

/* The first member of every counted struct. */
struct lcl_object {
    const struct lcl_class *class;
    struct lcl_state *state;
    struct lcl_object *owner; /* whose count this object shares: itself, until lcl_join */
    size_t references;
    unsigned wrappers;
    uint16_t kind, size_class;
    struct lcl_link link; /* in its kind's list, if it has a binding */
};

/* A growing list of references. */
struct lcl_list {
    void **items;
    size_t count, capacity;
};

/* One class with a binding, as registered in one lua_State. */
struct lcl_kind {
    const struct lcl_class *class;
    const void *metatable;
    int metatable_ref;
    struct lcl_link objects;
    size_t live;
};

/* Kept by collector.c. */
struct lcl_collector {
    size_t surviving_bytes, surviving_wrappers,
        surviving_weight; /* the least since the last full collection */
    size_t recent_bytes;  /* of temporaries, since the last step */
    size_t last_seen;     /* bytes and weight, when it was last paced */
    double next_step;
    unsigned futile_steps; /* in a row, that freed no block */
    bool discrete;         /* the last temporary was on a device with memory of its own */
};

enum { LCL_MAX_KINDS = 16, LCL_SIZE_CLASSES = 16 };

struct lcl_state {
    lua_State *service; /* a thread for work that destructors must do in Lua */
    bool closed;
    bool planning;        /* a kernel is between its plan and its launch, so no finalizer may run */
    lua_State *composing; /* is inside a function that the Lua layer composes: see call.h */
    int attempt_ref;
    struct lcl_list pins;
    struct lcl_kind kinds[LCL_MAX_KINDS];
    unsigned kind_count;
    uint64_t serial; /* the source of identities that are never used twice */
    struct lcl_spares {
        struct lcl_object *first; /* linked by `owner` */
        size_t count;
    } spares[LCL_SIZE_CLASSES]; /* the memory of freed objects, for the next ones */

    size_t live_bytes, wrappers, weight; /* of blocks; open wrappers; what their objects cost */
    struct lcl_collector collector;

    /* types/ */
    struct lcl_list known_structs;

    /* runtime/ */
    bool discovered, scoped;
    struct lcl_list platforms, devices;
    struct lcl_device *default_device;
    struct lcl_link busy_queues, postponed;
    struct lcl_link closed_gates;  /* those that may open unasked come first */
    struct lcl_link polled;        /* the fences that cl.dispatch looks at */
    size_t callbacks;              /* that it has yet to take */
    size_t blocked, foreign_waits; /* fences behind a closed gate, and behind an adopted event */
    size_t postponed_bytes;
    struct lcl_recorder *recorder;
    int scopes_ref;

    /* memory/ */
    size_t peak_bytes, pooled_bytes;
    struct lcl_link idle_storage;
    struct lcl_link mirrored_pages; /* oldest first */
    size_t mirrored_bytes;
    void (*free_idle_memory)(struct lcl_state *state);

    /* array/ */
    struct lcl_deferral *deferral; /* see runtime/deferral.h */
};

/* Every function that Lua calls has the state as its first upvalue. */
static inline struct lcl_state *lcl_state(lua_State *L) {
    return lua_touserdata(L, lua_upvalueindex(1));
}

/* A zeroed, pinned object, with `extra` bytes for a flexible last member. */
void *lcl_new_in(lua_State *L, struct lcl_state *state, const struct lcl_class *class,
                 size_t extra);

static inline void *lcl_new(lua_State *L, const struct lcl_class *class, size_t extra) {
    return lcl_new_in(L, lcl_state(L), class, extra);
}

/* The same for a fast path, which may neither pin nor raise: like every lcl_try function, it gives
 * the caller a reference, or NULL. */
void *lcl_try_new(struct lcl_state *state, const struct lcl_class *class, size_t extra);

/* Destroys an object whatever its count: for owners to call on their members. */
void lcl_free(void *object);

/* Call last of all, once the state is closed. */
void lcl_free_spares(struct lcl_state *state);

/* Makes `member` live exactly as long as `owner`, so that each can point to the other. */
void lcl_join(void *member, void *owner);

static inline void *lcl_ref(void *object) {
    if (object) ((struct lcl_object *)object)->owner->references++;
    return object;
}

static inline void lcl_unref(void *object) {
    if (!object) return;
    struct lcl_object *owner = ((struct lcl_object *)object)->owner;
    if (--owner->references == 0) lcl_free(owner);
}

/* Stores a new reference in the pointer `field`, and drops the one that was there. */
#define LCL_SET(field, object)                                                                     \
    do {                                                                                           \
        void *lcl_old = (field);                                                                   \
        (field) = lcl_ref(object);                                                                 \
        lcl_unref(lcl_old);                                                                        \
    } while (0)

/* realloc that raises. `items` stays valid if it does. */
void *lcl_resize(lua_State *L, void *items, size_t count, size_t item_size);

void lcl_list_grow(lua_State *L, struct lcl_list *list, size_t extra);
void lcl_list_truncate(struct lcl_list *list, size_t count);
void lcl_list_clear(struct lcl_list *list);

/* After this, `extra` additions cannot raise. */
static inline void lcl_list_reserve(lua_State *L, struct lcl_list *list, size_t extra) {
    if (list->capacity - list->count < extra) lcl_list_grow(L, list, extra);
}

static inline void *lcl_list_add(lua_State *L, struct lcl_list *list, void *object) {
    lcl_list_reserve(L, list, 1);
    return list->items[list->count++] = lcl_ref(object);
}

static inline void lcl_list_extend(lua_State *L, struct lcl_list *list,
                                   const struct lcl_list *more) {
    for (size_t i = 0; i < more->count; i++) lcl_list_add(L, list, more->items[i]);
}

/* Keeps `object` until the running call ends. */
static inline void *lcl_pin(lua_State *L, void *object) {
    return lcl_list_add(L, &((struct lcl_object *)object)->state->pins, object);
}

/* Drops the pins from `mark` on, but keeps `object`, which may be NULL or must be among them. */
static inline void lcl_unpin_since(struct lcl_state *state, size_t mark, void *object) {
    lcl_ref(object);
    lcl_list_truncate(&state->pins, mark);
    if (object) state->pins.items[state->pins.count++] = object;
}

/* The live objects of a class with a binding, oldest first. */
struct lcl_link *lcl_objects_of(struct lcl_state *state, const struct lcl_class *class);

#endif
