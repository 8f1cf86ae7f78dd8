/* The two APIs that everything here is written against, and a little arithmetic. */
#ifndef LCL_BASE_COMMON_H
#define LCL_BASE_COMMON_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include <lauxlib.h>
#include <lua.h>

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#if LUA_VERSION_NUM != 504 && LUA_VERSION_NUM != 505
#error "luaopencl needs Lua 5.4 or 5.5"
#endif

#define LCL_COUNT(array) (sizeof(array) / sizeof *(array))
#define LCL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define LCL_MAX(a, b) ((a) > (b) ? (a) : (b))
#define LCL_KIB ((size_t)1 << 10)
#define LCL_MIB ((size_t)1 << 20)
#define LCL_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* A function as Lua sees it. Tables of these end with a NULL name. */
struct lcl_function {
    const char *name;
    lua_CFunction function;
    int most_arguments; /* with `self`, and with what Lua passes to a metamethod */
};

/* For a function that counts its arguments itself. */
#define LCL_VARIADIC INT_MAX
/* For a row that puts a fast path in front of the row before it: see call.h. */
#define LCL_FAST_PATH (-1)

static inline size_t lcl_divide_up(size_t value, size_t step) {
    return value / step + (value % step != 0);
}

static inline size_t lcl_round_up(size_t value, size_t step) {
    return lcl_divide_up(value, step) * step;
}

/* Monotonic seconds. */
static inline double lcl_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#endif
