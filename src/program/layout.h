/* Checks a cl.struct against a struct that a program's source declares, on the device's compiler.
 */
#ifndef LCL_PROGRAM_LAYOUT_H
#define LCL_PROGRAM_LAYOUT_H

#include "program/program.h"
#include "types/struct.h"

/* Raises unless each struct of `types` that the sources declare themselves agrees with theirs. */
void lcl_check_own_structs(lua_State *L, struct lcl_context *context,
                           const struct lcl_recipe *recipe);

/* Why `record` does not serve a parameter of `program`, or NULL. The first that does becomes the
 * parameter's type. */
const char *lcl_struct_misfit(lua_State *L, struct lcl_program *program,
                              struct lcl_parameter *parameter, struct lcl_struct *record);

/* Gives a parameter with no type the cl.struct of its name that fits. Returns why none does, or
 * NULL. */
const char *lcl_adopt_struct(lua_State *L, struct lcl_program *program,
                             struct lcl_parameter *parameter);

#endif
