/* Builds a class's metatable from its binding. */
#ifndef LCL_BASE_METATABLE_H
#define LCL_BASE_METATABLE_H

#include "base/wrapper.h"

/* Leaves on the stack the table that holds the class's methods, for a caller that has more. */
void lcl_register(lua_State *L, const struct lcl_class *class);

/* Raises the error for setting a field. For a class whose own __newindex got a key it cannot use.
 */
int lcl_refuse_assignment(lua_State *L);

#endif
