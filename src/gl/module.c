#include "gl/module.h"

#include "base/call.h"
#include "gl/context.h"
#include "gl/loan.h"

int lcl_make_gl_module(lua_State *L) {
    lua_newtable(L);
    lcl_set_functions(L, lcl_gl_context_functions, "gl.");
    lcl_set_functions(L, lcl_gl_loan_functions, "gl.");
    lcl_set_functions(L, lcl_gl_handover_functions, "gl.");
    return 1;
}
