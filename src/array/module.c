#include "array/module.h"

#include "array/api/base.h"
#include "array/kernels/algorithms.h"
#include "array/kernels/selector.h"
#include "array/run/preserve.h"
#include "base/call.h"
#include "base/metatable.h"

static void destroy_arrays(void *self) {
    struct lcl_arrays *arrays = self;
    lcl_list_clear(&arrays->waiting);
    lcl_unref(arrays->queue);
}

static void open_deferral(lua_State *L) {
    static const struct lcl_class arrays_class = {sizeof(struct lcl_arrays), destroy_arrays, NULL};
    struct lcl_arrays *arrays = lcl_new(L, &arrays_class, 0);
    struct lcl_deferral *deferral = &arrays->deferral;
    arrays->selector = &lcl_selector;
    deferral->queue_writes = lcl_queue_waiting;
    deferral->let_go = lcl_let_go;
    deferral->preserve = lcl_preserve_bytes;
    LCL_SET(lcl_state(L)->deferral, deferral);
}

int lcl_make_array_module(lua_State *L) {
    static const struct lcl_function *const makers[] = {lcl_make_functions, lcl_custom_functions,
                                                        lcl_elementwise_makers, lcl_file_makers,
                                                        LCL_ALGORITHM_MAKERS};
    static const struct lcl_function *const methods[] = {
        lcl_view_functions,        lcl_read_functions, lcl_assign_functions,
        lcl_elementwise_functions, lcl_reduce_methods, lcl_take_methods,
        lcl_pad_methods,           lcl_file_methods,   LCL_ALGORITHM_METHODS};
    static const struct lcl_function *const primitives[] = {lcl_primitives, lcl_indexing_primitives,
                                                            LCL_ALGORITHM_PRIMITIVES};
    enum { MEMBERS = 1, METATABLE, MODULE };
    lua_settop(L, 0);
    lcl_register(L, &lcl_array_class);
    const struct lcl_state *state = lcl_state(L);
    lua_rawgeti(L, LUA_REGISTRYINDEX, state->kinds[state->kind_count - 1].metatable_ref);
    lua_newtable(L);
    lcl_open_operations(L, METATABLE, MODULE);
    for (size_t i = 0; i < LCL_COUNT(methods); i++) lcl_set_functions(L, methods[i], "array.");
    for (lua_pushnil(L); lua_next(L, MODULE); lua_rawset(L, MEMBERS)) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
    }
    for (size_t i = 0; i < LCL_COUNT(makers); i++) lcl_set_functions(L, makers[i], "array.");
    /* Every method is also a function of the module. */
    lua_getfield(L, MEMBERS, "release");
    lua_setfield(L, MODULE, "release");
    lua_getfield(L, MEMBERS, "info");
    lua_setfield(L, MODULE, "info");
    lcl_set_module_hints(L, "opencl.array", lcl_array_hints);
    lcl_open_random(L);
    open_deferral(L);
    lua_newtable(L);
    for (size_t i = 0; i < LCL_COUNT(primitives); i++) lcl_set_functions(L, primitives[i], NULL);
    lua_pushvalue(L, MODULE);
    lua_setfield(L, -2, "api");
    lua_pushvalue(L, MEMBERS);
    lua_setfield(L, -2, "members");
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_setfield(L, LUA_REGISTRYINDEX, LCL_COMPLEX_VALUE);
    lua_setfield(L, -2, "complex_metatable");
    return 1;
}
