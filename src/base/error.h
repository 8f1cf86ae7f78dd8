/* The two kinds of error, and the one way to call the driver. */
#ifndef LCL_BASE_ERROR_H
#define LCL_BASE_ERROR_H

#include "base/common.h"

/* Raises a mistake in a call. The caller's line and the function's name are added on the way out.
 */
_Noreturn void lcl_error(lua_State *L, const char *format, ...) LCL_PRINTF(2);

/* What a driver call answered. */
struct lcl_status {
    cl_int code;
    const char *call;
};

extern bool lcl_logging;
void lcl_log(struct lcl_status status);

static inline struct lcl_status lcl_status(const char *call, cl_int code) {
    struct lcl_status status = {code, call};
    if (lcl_logging) lcl_log(status);
    return status;
}

/* Raises a driver error. `detail` and `log` may be NULL. */
_Noreturn void lcl_fail(lua_State *L, struct lcl_status status, const char *detail,
                        const char *log);

static inline void lcl_ensure(lua_State *L, struct lcl_status status) {
    if (status.code != CL_SUCCESS) lcl_fail(L, status, NULL, NULL);
}

/* LCL_TRY gives the status of a driver call; LCL_CALL raises unless it succeeded. */
#define LCL_TRY(function, ...) lcl_status(#function, function(__VA_ARGS__))
#define LCL_CALL(L, function, ...) lcl_ensure(L, lcl_status(#function, function(__VA_ARGS__)))

/* The same pair for calls that return a handle, which goes to `target`. */
#define LCL_TRY_CREATE(target, code, function, ...)                                                \
    ((target) = function(__VA_ARGS__, &(code)), lcl_status(#function, code))
#define LCL_CREATE(L, target, function, ...)                                                       \
    do {                                                                                           \
        cl_int lcl_code;                                                                           \
        (target) = function(__VA_ARGS__, &lcl_code);                                               \
        lcl_ensure(L, lcl_status(#function, lcl_code));                                            \
    } while (0)

/* Retains a handle that belongs to someone else, and only then stores it. */
#define LCL_RETAIN(L, target, function, handle)                                                    \
    do {                                                                                           \
        lcl_ensure(L, lcl_status(#function, function(handle)));                                    \
        (target) = (handle);                                                                       \
    } while (0)

/* `event` may be NULL. Other objects go through runtime/release.h. */
static inline void lcl_release_event(cl_event event) {
    if (event) LCL_TRY(clReleaseEvent, event);
}

static inline bool lcl_out_of_memory(struct lcl_status status) {
    return status.code == CL_MEM_OBJECT_ALLOCATION_FAILURE || status.code == CL_OUT_OF_RESOURCES ||
           status.code == CL_OUT_OF_HOST_MEMORY;
}

void lcl_open_errors(lua_State *L);

#endif
