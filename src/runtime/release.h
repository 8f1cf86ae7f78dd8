/* OpenCL leaves it undefined to release anything but an event while commands wait for a user event.
 * So such releases are postponed until no command does. */
#ifndef LCL_RUNTIME_RELEASE_H
#define LCL_RUNTIME_RELEASE_H

#include "base/error.h"
#include "base/object.h"

struct lcl_release {
    const char *call;
    cl_int (*function)(void *handle); /* NULL for shared virtual memory */
    void *handle;
    cl_context context; /* of that memory */
    size_t bytes;
};

void lcl_release(struct lcl_state *state, struct lcl_release release);

/* For destructors, which find NULL in an object that was never finished. */
#define LCL_RELEASE_BYTES(state, function, handle, bytes)                                          \
    lcl_release(state, (struct lcl_release){#function, (cl_int(*)(void *))(function), handle,      \
                                            NULL, bytes})
#define LCL_RELEASE(owner, function, handle)                                                       \
    LCL_RELEASE_BYTES(((const struct lcl_object *)(owner))->state, function, handle, 0)

/* Call when the last gate has opened, or memory has run out. */
void lcl_release_postponed(struct lcl_state *state);

/* While this holds, a command must hold all that it uses: no driver minds a release of other
 * objects, so those can go if a gate stays closed for so long that they pile up. */
static inline bool lcl_has_closed_gates(const struct lcl_state *state) {
    return !lcl_link_empty(&state->closed_gates);
}

#endif
