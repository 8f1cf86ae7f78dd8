/* Optional libraries, each loaded at its first use, so that building needs no part of them. One
 * stays loaded until the process ends, since its threads or a driver's may be running its code. */
#ifndef LCL_ARRAY_KERNELS_LIBRARY_H
#define LCL_ARRAY_KERNELS_LIBRARY_H

#include "base/error.h"

enum { LCL_MAX_ROUTINES = 48 };

struct lcl_library {
    const char *title, *file, *package; /* the last is Debian's */
    /* NAME=value, or NULL: what it finds in the environment as it starts, unless the user says. */
    const char *setting;
    const char *names[LCL_MAX_ROUTINES];

    /* Set by the first attempt to load it. */
    void *routines[LCL_MAX_ROUTINES];
    bool tried;
    char problem[256];
    char **environment;
};

/* Whether it is loaded, with all its routines. Any thread may ask. */
bool lcl_library_load(struct lcl_library *library);

/* Raises, saying what to install, unless it loads. `other`, if not NULL, would have done too. */
void lcl_library_require(lua_State *L, struct lcl_library *library,
                         const struct lcl_library *other);

#endif
