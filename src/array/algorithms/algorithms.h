/* The functions of each algorithm. A method takes an array first; a maker does not. */
#ifndef LCL_ARRAY_ALGORITHMS_H
#define LCL_ARRAY_ALGORITHMS_H

#include "base/common.h"

extern const luaL_Reg lcl_random_makers[];
extern const luaL_Reg lcl_reduce_methods[];

#define LCL_ALGORITHM_MAKERS lcl_random_makers
#define LCL_ALGORITHM_METHODS lcl_reduce_methods

void lcl_seed_randomly(lua_State *L);

#endif
