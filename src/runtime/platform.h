/* Platforms, and the discovery of their devices. */
#ifndef LCL_RUNTIME_PLATFORM_H
#define LCL_RUNTIME_PLATFORM_H

#include "base/wrapper.h"

struct lcl_platform {
    struct lcl_object object;
    cl_platform_id handle;
    char *name;
    unsigned version; /* 120 for OpenCL 1.2 */
};

extern const struct lcl_class lcl_platform_class;
extern const struct lcl_function lcl_platform_functions[];

/* Fills state->platforms and state->devices, the first time. */
void lcl_discover(lua_State *L);

/* The number in "OpenCL 1.2 ...", as 120. */
unsigned lcl_parse_version(const char *text);

#endif
