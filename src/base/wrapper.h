/* The userdata that stand for objects in Lua: one identity each, closed by __gc, __close or
 * release(). A wrapper holds one reference, so closing it never disturbs another object. */
#ifndef LCL_BASE_WRAPPER_H
#define LCL_BASE_WRAPPER_H

#include "base/call.h"
#include "base/fields.h"
#include "base/hints.h"
#include "base/object.h"

/* How a class appears in Lua. Only `name` is required. */
struct lcl_binding {
    const char *name;
    const struct lcl_function *methods, *metamethods;
    const struct lcl_function *more_methods; /* those shared with another class */
    const struct lcl_field *fields;
    lcl_query *query; /* answers the fields that are driver queries */
    /* No field gives such an object, so its wrapper is not looked up until its handle is read. */
    bool transient;
    int user_values;
    /* About what one costs in the driver, beside its contents, which Lua's collector cannot see. */
    size_t weight;
    /* For a member that it lacks: the usual names, and what only the object can say, or NULL. */
    const struct lcl_hint *hints;
    const char *(*advise)(lua_State *L, void *self, const char *key);
    /* The text after the name in tostring. */
    const char *(*describe)(lua_State *L, void *self);
    /* Raises if the object has become unusable although its wrapper is open. */
    void (*check)(lua_State *L, void *self, const char *what);
    /* Runs when a wrapper closes; `released` is false if the collector did it. */
    void (*closing)(void *self, bool released);
    /* The raw handle. With `expose`, it is being given to code that is not tracked. */
    void *(*handle)(lua_State *L, void *self, bool expose);
    /* A pinned object that retains another library's handle. */
    void *(*adopt)(lua_State *L, void *handle);
    /* Pushes self[key], for a key at index 2 that is not a string. */
    void (*index)(lua_State *L, void *self);
    /* Fast paths (see call.h) for self[i], for self[i] = value, which is at index 3, and for
     * self[table]. They return false to take the ordinary path. */
    bool (*quick_get)(lua_State *L, void *self, lua_Integer position);
    bool (*quick_set)(lua_State *L, void *self, lua_Integer position);
    bool (*quick_select)(lua_State *L, void *self);
    /* Set if a kernel can take the object for a pointer. */
    const struct lcl_operand_hooks *operand;
};

struct lcl_wrapper {
    struct lcl_object *object; /* NULL once closed */
    const struct lcl_class *class;
    uintptr_t seal; /* while it is open: made from its own address, to recognize it by */
};

void lcl_open_wrappers(lua_State *L);

static inline uintptr_t lcl_seal_of(const struct lcl_wrapper *wrapper) {
    return ((uintptr_t)wrapper ^ (uintptr_t)&lcl_open_wrappers) * (uintptr_t)0x9E3779B97F4A7C15U;
}

/* Takes half the calls that looking at the metatable does. */
static inline struct lcl_wrapper *lcl_to_open_wrapper(lua_State *L, int index) {
    struct lcl_wrapper *wrapper = lua_touserdata(L, index);
    bool sealed =
        wrapper && lua_rawlen(L, index) == sizeof *wrapper && wrapper->seal == lcl_seal_of(wrapper);
    return sealed ? wrapper : NULL;
}

/* For a fast path: the object at index 1, not pinned, or NULL. A NULL class takes any. */
static inline void *lcl_quick_self(lua_State *L, const struct lcl_class *class) {
    const struct lcl_wrapper *wrapper = lcl_to_open_wrapper(L, 1);
    return wrapper && (!class || wrapper->class == class) && lcl_usable(lcl_state(L))
               ? wrapper->object
               : NULL;
}

struct lcl_wrapper *lcl_to_wrapper(lua_State *L, const struct lcl_state *state, int index);

/* The pinned object at `index`, or NULL if the value is of another class; a NULL class takes any.
 * A released object is an error. */
void *lcl_test(lua_State *L, int index, const struct lcl_class *class, const char *what);
void *lcl_check(lua_State *L, int index, const struct lcl_class *class, const char *what);

static inline void *lcl_self(lua_State *L, const struct lcl_class *class) {
    return lcl_check(L, 1, class, "self");
}

/* The pinned objects of a list, or of a single object in its place. */
void *lcl_check_objects(lua_State *L, int index, const struct lcl_class *class, const char *what,
                        size_t *count);

/* An option that is an object, or NULL. */
void *lcl_option_object(lua_State *L, int options, const char *key, const struct lcl_class *class);

/* Pushes the object's one wrapper, making it if there is none; nil for NULL. Returns 1. */
int lcl_push(lua_State *L, void *object);
void lcl_push_all(lua_State *L, const struct lcl_list *objects);

/* Pushes a wrapper that is not the object's identity, for holding it where users cannot reach. */
void lcl_push_private(lua_State *L, void *object);

/* Its two halves. The first may raise, and run finalizers that close any wrapper. The second can do
 * neither, and takes over the caller's reference; the blank must be on top. */
struct lcl_wrapper *lcl_push_blank(lua_State *L, const struct lcl_state *state,
                                   const struct lcl_class *class);
void lcl_fill_blank(lua_State *L, struct lcl_wrapper *wrapper, void *object);

/* The pinned object of `class` that has this raw handle: the live one, or else one adopted. */
void *lcl_adopt(lua_State *L, const struct lcl_class *class, void *handle);

/* The `handle` field of the object at index 1. */
void lcl_push_handle(lua_State *L, void *self);

void lcl_close(struct lcl_wrapper *wrapper, bool released);

/* Drops the references of wrappers that Lua will never finalize: those made during lua_close. */
void lcl_close_wrappers(struct lcl_state *state);

extern const struct lcl_function lcl_wrapper_functions[];

#endif
