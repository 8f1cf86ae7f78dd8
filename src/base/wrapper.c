#include "base/wrapper.h"

#include "base/arguments.h"
#include "base/call.h"
#include "base/collector.h"
#include "base/error.h"
#include "base/scratch.h"

#include <string.h>

/* A table with weak values, from each object to its wrapper. */
static const char identities_key;

void lcl_open_wrappers(lua_State *L) {
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    lua_pushliteral(L, "v");
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &identities_key);
}

struct lcl_wrapper *lcl_to_wrapper(lua_State *L, const struct lcl_state *state, int index) {
    struct lcl_wrapper *wrapper = lua_touserdata(L, index);
    if (!wrapper || !lua_getmetatable(L, index)) return NULL;
    const void *metatable = lua_topointer(L, -1);
    lua_pop(L, 1);
    for (unsigned kind = state->kind_count; kind-- > 0;)
        if (state->kinds[kind].metatable == metatable) return wrapper;
    return NULL;
}

void *lcl_test(lua_State *L, int index, const struct lcl_class *class, const char *what) {
    const struct lcl_wrapper *wrapper = lcl_to_open_wrapper(L, index);
    if (!wrapper) wrapper = lcl_to_wrapper(L, lcl_state(L), index);
    if (!wrapper || (class && wrapper->class != class)) return NULL;
    const struct lcl_binding *binding = wrapper->class->binding;
    if (!wrapper->object) lcl_error(L, "%s: this %s was released", what, binding->name);
    if (binding->check) binding->check(L, wrapper->object, what);
    return lcl_pin(L, wrapper->object);
}

void *lcl_check(lua_State *L, int index, const struct lcl_class *class, const char *what) {
    void *object = lcl_test(L, index, class, what);
    if (object) return object;
    const char *name = class ? class->binding->name : "OpenCL object";
    lcl_expected(L, index, what, lcl_format(L, "%s %s", strchr("aeiO", *name) ? "an" : "a", name));
}

void *lcl_check_objects(lua_State *L, int index, const struct lcl_class *class, const char *what,
                        size_t *count) {
    bool single = !lua_istable(L, index);
    *count = single ? 1 : lcl_check_list(L, index, what, LCL_MAX_LIST);
    void **objects = lcl_scratch(L, *count, sizeof *objects);
    if (single) objects[0] = lcl_check(L, index, class, what);
    for (size_t i = 0; !single && i < *count; i++) {
        lua_geti(L, index, (lua_Integer)i + 1);
        objects[i] = lcl_test(L, -1, class, what);
        if (!objects[i]) lcl_check(L, -1, class, lcl_format(L, "%s, item %zu", what, i + 1));
        lua_pop(L, 1);
    }
    return objects;
}

void *lcl_option_object(lua_State *L, int options, const char *key, const struct lcl_class *class) {
    if (!lcl_option(L, options, key)) return NULL;
    void *object = lcl_check(L, -1, class, key);
    lua_pop(L, 1);
    return object;
}

struct lcl_wrapper *lcl_push_blank(lua_State *L, const struct lcl_state *state,
                                   const struct lcl_class *class) {
    lcl_pace_collector_for_wrapper(L, state);
    struct lcl_wrapper *wrapper =
        lua_newuserdatauv(L, sizeof *wrapper, class->binding->user_values);
    *wrapper = (struct lcl_wrapper){NULL, class, 0};
    return wrapper;
}

void lcl_fill_blank(lua_State *L, struct lcl_wrapper *wrapper, void *self) {
    struct lcl_object *object = wrapper->object = self;
    wrapper->seal = lcl_seal_of(wrapper);
    object->state->wrappers++;
    if (object->wrappers++ == 0) object->state->weight += object->class->binding->weight;
    lua_rawgeti(L, LUA_REGISTRYINDEX, object->state->kinds[object->kind].metatable_ref);
    lua_setmetatable(L, -2);
}

void lcl_push_private(lua_State *L, void *self) {
    const struct lcl_object *object = self;
    struct lcl_wrapper *wrapper = lcl_push_blank(L, object->state, object->class);
    lcl_fill_blank(L, wrapper, lcl_ref(self));
}

static void remember(lua_State *L, int index, void *object) {
    index = lua_absindex(L, index);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &identities_key);
    lua_pushvalue(L, index);
    lua_rawsetp(L, -2, object);
    lua_pop(L, 1);
}

static void push_identity(lua_State *L, void *object) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &identities_key);
    lua_rawgetp(L, -1, object);
    lua_remove(L, -2);
    const struct lcl_wrapper *wrapper = lua_touserdata(L, -1);
    if (wrapper && wrapper->object == object) return;
    lua_pop(L, 1);
    lcl_push_private(L, object);
    remember(L, -1, object);
}

int lcl_push(lua_State *L, void *self) {
    const struct lcl_object *object = self;
    if (!object)
        lua_pushnil(L);
    else if (object->class->binding->transient)
        lcl_push_private(L, self);
    else
        push_identity(L, self);
    return 1;
}

void lcl_push_all(lua_State *L, const struct lcl_list *objects) {
    lua_createtable(L, (int)objects->count, 0);
    for (size_t i = 0; i < objects->count; i++) {
        lcl_push(L, objects->items[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

void lcl_close(struct lcl_wrapper *wrapper, bool released) {
    struct lcl_object *object = wrapper->object;
    if (!object) return;
    wrapper->object = NULL;
    wrapper->seal = 0;
    object->state->wrappers--;
    if (--object->wrappers == 0) object->state->weight -= object->class->binding->weight;
    if (object->class->binding->closing) object->class->binding->closing(object, released);
    lcl_unref(object);
}

void lcl_close_wrappers(struct lcl_state *state) {
    for (unsigned kind = 0; kind < state->kind_count; kind++) {
        struct lcl_link *objects = &state->kinds[kind].objects, seen;
        lcl_link_init(&seen);
        while (!lcl_link_empty(objects)) {
            struct lcl_object *object = LCL_ITEM(objects->next, struct lcl_object, link);
            lcl_link_remove(&object->link);
            lcl_link_append(&seen, &object->link);
            lcl_ref(object);
            object->owner->references -= object->wrappers;
            object->wrappers = 0;
            lcl_unref(object);
        }
        while (!lcl_link_empty(&seen)) lcl_link_remove(seen.next);
    }
}

void lcl_push_handle(lua_State *L, void *self) {
    const struct lcl_object *object = self;
    remember(L, 1, self);
    lua_pushlightuserdata(L, object->class->binding->handle(L, self, true));
}

static void *find_by_handle(lua_State *L, const struct lcl_class *class, void *handle) {
    struct lcl_link *objects = lcl_objects_of(lcl_state(L), class);
    for (struct lcl_link *link = objects->previous; link != objects; link = link->previous) {
        struct lcl_object *object = LCL_ITEM(link, struct lcl_object, link);
        if (class->binding->handle(L, object, false) == handle) return lcl_pin(L, object);
    }
    return NULL;
}

void *lcl_adopt(lua_State *L, const struct lcl_class *class, void *handle) {
    void *object = find_by_handle(L, class, handle);
    return object ? object : class->binding->adopt(L, handle);
}

/* Drivers may crash on a handle of the wrong kind, and for our own objects that can be known. */
static void check_kind(lua_State *L, const struct lcl_class *wanted, void *handle) {
    const struct lcl_state *state = lcl_state(L);
    for (unsigned kind = 0; kind < state->kind_count; kind++) {
        const struct lcl_class *class = state->kinds[kind].class;
        if (class != wanted && class->binding->handle && find_by_handle(L, class, handle))
            lcl_error(L, "handle: it is of the kind \"%s\", not \"%s\"", class->binding->name,
                      wanted->binding->name);
    }
}

static int adopt(lua_State *L) {
    const struct lcl_state *state = lcl_state(L);
    struct lcl_text *valid = lcl_text_new(L);
    for (unsigned kind = 0; kind < state->kind_count; kind++) {
        const struct lcl_class *class = state->kinds[kind].class;
        if (!class->binding->adopt) continue;
        lcl_text_list(L, valid, lcl_format(L, "\"%s\"", class->binding->name));
        if (!lcl_is_word(L, 1, class->binding->name)) continue;
        if (!lua_islightuserdata(L, 2) || !lua_touserdata(L, 2))
            lcl_expected(L, 2, "handle", "a light userdata that is not null");
        check_kind(L, class, lua_touserdata(L, 2));
        push_identity(L, lcl_adopt(L, class, lua_touserdata(L, 2)));
        return 1;
    }
    lcl_error(L, "kind: got %s; use one of %s", lcl_show(L, 1), valid->data);
}

const struct lcl_function lcl_wrapper_functions[] = {{"adopt", adopt, 2}, {0}};
