/* The raw records behind cl.profile; lua/opencl/profile.lua makes the report. */
#ifndef LCL_RUNTIME_RECORDER_H
#define LCL_RUNTIME_RECORDER_H

#include "runtime/command.h"

/* Call these only while state->recorder is set. */
void lcl_record_command(lua_State *L, const struct lcl_command *command);
void lcl_record_build(lua_State *L, const char *name, double started);

extern const struct lcl_function lcl_recorder_functions[];

#endif
