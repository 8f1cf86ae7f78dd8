/* The entry point of opencl.gl. lua/opencl/gl.lua calls it after the core is open. */
#include "base/call.h"
#include "gl/context.h"
#include "gl/loan.h"

static int make_module(lua_State *L) {
    lua_newtable(L);
    lcl_set_functions(L, lcl_gl_context_functions, "gl.");
    lcl_set_functions(L, lcl_gl_loan_functions, "gl.");
    lcl_set_functions(L, lcl_gl_handover_functions, "gl.");
    return 1;
}

__attribute__((visibility("default"))) int luaopen_opencl_core_gl(lua_State *L) {
    lcl_push_function(L, make_module, NULL, 0);
    lua_call(L, 0, 1);
    return 1;
}
