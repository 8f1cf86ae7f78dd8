#include "base/metatable.h"

#include "base/arguments.h"
#include "base/call.h"
#include "base/error.h"
#include "base/scratch.h"

#include <string.h>

/* The upvalues of index_quickly: the guard's, then the class's members. */
enum { MEMBERS = LCL_GUARD_UPVALUES + 1 };

static int close_first(lua_State *L, bool released) {
    const struct lcl_state *state = lcl_state(L);
    struct lcl_wrapper *wrapper = lcl_to_open_wrapper(L, 1);
    if (!wrapper) wrapper = lcl_to_wrapper(L, state, 1);
    if (!wrapper)
        return luaL_error(L, "release: expected an OpenCL object, got %s", luaL_typename(L, 1));
    if (lcl_usable(state)) lcl_close(wrapper, released);
    wrapper->seal = 0;
    return 0;
}

static int close_variable(lua_State *L) {
    return close_first(L, true);
}

static int release(lua_State *L) {
    lcl_refuse_surplus(L, "release", 1);
    return close_first(L, true);
}

static int finalize(lua_State *L) {
    return close_first(L, false);
}

static int tostring(lua_State *L) {
    const struct lcl_wrapper *wrapper = lcl_to_wrapper(L, lcl_state(L), 1);
    if (!wrapper) lcl_expected(L, 1, "self", "an OpenCL object");
    const struct lcl_binding *binding = wrapper->class->binding;
    if (!wrapper->object)
        lua_pushfstring(L, "%s (released)", binding->name);
    else if (binding->describe)
        lua_pushfstring(L, "%s %s", binding->name,
                        binding->describe(L, lcl_pin(L, wrapper->object)));
    else
        lua_pushfstring(L, "%s: %p", binding->name, (void *)wrapper->object);
    return 1;
}

static int info(lua_State *L) {
    struct lcl_object *object = lcl_check(L, 1, NULL, "self");
    const struct lcl_binding *binding = object->class->binding;
    lua_settop(L, 2);
    const struct lcl_object *device = lcl_test(L, 2, NULL, "device");
    if (device ? strcmp(device->class->binding->name, "device") != 0 : !lua_isnil(L, 2))
        lcl_expected(L, 2, "device", "a device");
    lua_newtable(L);
    for (const struct lcl_field *field = binding->fields; field->name; field++) {
        if (field->unlisted) continue;
        lcl_push_field(L, object, field, binding->query);
        lua_setfield(L, 3, field->name);
        lua_settop(L, 3);
    }
    return 1;
}

_Noreturn static void no_such_member(lua_State *L, const struct lcl_class *class, int members) {
    if (lua_type(L, 2) != LUA_TSTRING)
        lcl_error(L, "cannot index %s with %s", lcl_show(L, 1), lcl_show(L, 2));
    const struct lcl_binding *binding = class->binding;
    const char *key = lua_tostring(L, 2);
    const char *advice = binding->advise ? binding->advise(L, lcl_self(L, class), key) : NULL;
    if (!advice) advice = lcl_find_hint(binding->hints, key);
    const char *meant = advice ? NULL : lcl_find_misspelt(L, members, key);
    if (meant) advice = lcl_format(L, "did you mean '%s'?", meant);
    lcl_error(L, "%s has no field '%.60s'%s%s", binding->name, key, advice ? "; " : "",
              advice ? advice : "");
}

/* Upvalue 2 is the class, and 3 its members: methods, and fields as pointers to their rows. */
static int index_slowly(lua_State *L) {
    const struct lcl_class *class = lua_touserdata(L, lua_upvalueindex(2));
    lua_settop(L, 2);
    if (lua_type(L, 2) != LUA_TSTRING && class->binding->index) {
        class->binding->index(L, lcl_self(L, class));
        return 1;
    }
    lua_pushvalue(L, 2);
    lua_rawget(L, lua_upvalueindex(3));
    const struct lcl_field *field = lua_touserdata(L, -1);
    if (!field) no_such_member(L, class, lua_upvalueindex(3));
    void *self = lcl_check(L, 1, class, field->name);
    lua_pushnil(L);
    lua_replace(L, 2); /* where info() has its device */
    lcl_push_field(L, self, field, class->binding->query);
    return 1;
}

static int index_quickly(lua_State *L) {
    if (lua_isinteger(L, 2)) {
        struct lcl_object *object = lcl_quick_self(L, NULL);
        if (object && object->class->binding->quick_get &&
            object->class->binding->quick_get(L, object, lua_tointeger(L, 2)))
            return 1;
    } else if (lua_gettop(L) == 2) {
        lua_pushvalue(L, 2);
        if (lua_rawget(L, lua_upvalueindex(MEMBERS)) == LUA_TFUNCTION) return 1;
        lua_pop(L, 1);
        struct lcl_object *object = lua_istable(L, 2) ? lcl_quick_self(L, NULL) : NULL;
        if (object && object->class->binding->quick_select &&
            object->class->binding->quick_select(L, object))
            return 1;
    }
    return lcl_guard(L);
}

static int assign_quickly(lua_State *L) {
    struct lcl_object *object = lua_isinteger(L, 2) ? lcl_quick_self(L, NULL) : NULL;
    if (object && object->class->binding->quick_set &&
        object->class->binding->quick_set(L, object, lua_tointeger(L, 2)))
        return 0;
    return lcl_guard(L);
}

int lcl_refuse_assignment(lua_State *L) {
    lcl_error(L, "cannot set %s in %s: fields are read-only", lcl_show(L, 2), lcl_show(L, 1));
}

static void set_unguarded(lua_State *L, const char *name, lua_CFunction function) {
    lcl_push_state(L);
    lua_pushcclosure(L, function, 1);
    lua_setfield(L, -2, name);
}

static void push_members(lua_State *L, const struct lcl_binding *binding) {
    static const struct lcl_function common_methods[] = {{"info", info, 2}, {0}};
    static const struct lcl_field handle = {"handle", .push = lcl_push_handle};
    const char *prefix = lcl_format(L, "%s:", binding->name);
    lua_newtable(L);
    set_unguarded(L, "release", release);
    lcl_set_functions(L, common_methods, prefix);
    lcl_set_functions(L, binding->more_methods, prefix);
    lcl_set_functions(L, binding->methods, prefix);
    for (const struct lcl_field *field = binding->fields; field->name; field++) {
        lua_pushlightuserdata(L, (void *)field);
        lua_setfield(L, -2, field->name);
    }
    if (!binding->handle) return;
    lua_pushlightuserdata(L, (void *)&handle);
    lua_setfield(L, -2, handle.name);
}

void lcl_register(lua_State *L, const struct lcl_class *class) {
    static const struct lcl_function common_metamethods[] = {
        {"__tostring", tostring, 1}, {"__newindex", lcl_refuse_assignment, 3}, {0}};
    static const struct lcl_function quick_assignment[] = {
        {"__newindex", assign_quickly, LCL_FAST_PATH}, {0}};
    push_members(L, class->binding);
    int members = lua_gettop(L);
    lua_newtable(L);
    lua_pushfstring(L, "opencl.%s", class->binding->name);
    lua_setfield(L, -2, "__name");
    set_unguarded(L, "__gc", finalize);
    set_unguarded(L, "__close", close_variable);
    lcl_set_functions(L, common_metamethods, NULL);
    lcl_set_functions(L, class->binding->metamethods, NULL);
    lua_pushvalue(L, members);
    lua_pushlightuserdata(L, (void *)class);
    lua_pushvalue(L, members);
    lcl_push_function(L, (struct lcl_function){NULL, index_slowly, 2}, 2);
    lcl_add_fast_path(L, index_quickly, 1);
    lua_setfield(L, -2, "__index");
    if (class->binding->quick_set) lcl_set_functions(L, quick_assignment, NULL);

    /* A load that ran out of memory half way may have registered the class already. */
    struct lcl_state *state = lcl_state(L);
    unsigned kind = 0;
    while (kind < state->kind_count && state->kinds[kind].class != class) kind++;
    const void *metatable = lua_topointer(L, -1);
    int reference = luaL_ref(L, LUA_REGISTRYINDEX);
    state->kinds[kind] = (struct lcl_kind){class, metatable, .metatable_ref = reference};
    lcl_link_init(&state->kinds[kind].objects);
    if (kind == state->kind_count) state->kind_count++;
}
