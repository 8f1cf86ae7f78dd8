/* Builds and launches an array kernel: a skeleton from a .cl file, after a step's code. See
 * lower/lower.h for what the skeleton sees.
 *
 *     lcl_define(launcher, "GROUP", launcher->tuning.group);
 *     LCL_BUILD(launcher, lcl_step_width(step, tuning), lcl_scan_cl);
 *     LCL_LAUNCH(launcher, "scan", groups, launcher->tuning.group, LCL_OUT(block), LCL_INDEX(n));
 */
#ifndef LCL_ARRAY_RUN_LAUNCH_H
#define LCL_ARRAY_RUN_LAUNCH_H

#include "array/run/cache.h"
#include "array/schedule/step.h"
#include "base/attempt.h"

enum { LCL_MAX_DEFINES = 24, LCL_MAX_PIECES = 8 };

struct lcl_launcher {
    lua_State *L;
    struct lcl_route route;
    struct lcl_tuning tuning;    /* set its `wide` for indices past 2^31 that the step lacks */
    const struct lcl_step *step; /* NULL for a skeleton with no expression in it */
    bool streams;
    const struct lcl_snippet *combiner; /* if set, the skeleton has it as lcl_combine(a, b) */
    const char *title;                  /* starts the kernels' names in cl.profile */
    unsigned define_count;
    struct lcl_define {
        const char *name, *text;
        int64_t number;
    } defines[LCL_MAX_DEFINES];
    struct lcl_cached *program;
};

/* Runs `work`, which plans and launches, with no finalizer in between. If it fails for lack of
 * memory, or because its work-groups are too large, that is mended and it runs again; but not once
 * it has set `*committed`, which may be NULL. */
void lcl_run_planned(lua_State *L, lcl_work *work, void *data, const bool *committed);

void lcl_launcher_begin(lua_State *L, struct lcl_launcher *launcher, const struct lcl_route *route,
                        const struct lcl_tuning *tuning, const struct lcl_step *step);

/* A packed view of a new pooled block, to be written first on `queue`. Outside planned work,
 * the collector may run first. */
struct lcl_view lcl_new_view(lua_State *L, struct lcl_queue *queue, enum lcl_dtype type,
                             const struct lcl_shape *shape);

/* Names and texts must be constant strings: their addresses identify them. */
void lcl_define(struct lcl_launcher *launcher, const char *name, int64_t number);
void lcl_define_text(struct lcl_launcher *launcher, const char *name, const char *text);

/* Finds or builds the program of these .cl texts, in order. */
void lcl_build_skeleton(struct lcl_launcher *launcher, unsigned width, const char *const *pieces,
                        size_t count);
#define LCL_BUILD(launcher, width, ...)                                                            \
    lcl_build_skeleton(launcher, width, (const char *const[]){__VA_ARGS__},                        \
                       sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))

struct lcl_kernel_argument {
    enum { LCL_BLOCK_ARGUMENT, LCL_VALUE_ARGUMENT, LCL_INDICES_ARGUMENT } kind;
    struct lcl_block *block; /* NULL gives a null pointer */
    enum lcl_mode mode;
    const void *value;
    size_t size; /* of the value, or the count of indices */
};

#define LCL_IN(memory)                                                                             \
    { LCL_BLOCK_ARGUMENT, .block = (memory), .mode = LCL_READ }
#define LCL_OUT(memory)                                                                            \
    { LCL_BLOCK_ARGUMENT, .block = (memory), .mode = LCL_WRITE }
#define LCL_IN_OUT(memory)                                                                         \
    { LCL_BLOCK_ARGUMENT, .block = (memory), .mode = LCL_READ_WRITE }
#define LCL_VALUE(type, number)                                                                    \
    { LCL_VALUE_ARGUMENT, .value = &(type){(type)(number)}, .size = sizeof(type) }
#define LCL_BYTES(pointer, bytes)                                                                  \
    { LCL_VALUE_ARGUMENT, .value = (pointer), .size = (bytes) }
#define LCL_INDICES(list, count) /* a struct of index_t, from an array of int64_t */               \
    { LCL_INDICES_ARGUMENT, .value = (list), .size = (count) }
#define LCL_INDEX(number) LCL_INDICES(&(int64_t){(int64_t)(number)}, 1)

/* Launches `groups` work-groups of `group` items; none is fine. With `fused`, the kernel's first
 * parameters are PARAMS. Returns the event, if launcher->route wants one. */
struct lcl_event *lcl_launch(struct lcl_launcher *launcher, const char *kernel, bool fused,
                             size_t groups, size_t group,
                             const struct lcl_kernel_argument *arguments, size_t count);

#define LCL_ARGUMENT_LIST(...)                                                                     \
    (const struct lcl_kernel_argument[]){__VA_ARGS__},                                             \
        sizeof((const struct lcl_kernel_argument[]){__VA_ARGS__}) /                                \
            sizeof(struct lcl_kernel_argument)
#define LCL_LAUNCH(launcher, kernel, groups, group, ...)                                           \
    lcl_launch(launcher, kernel, true, groups, group, LCL_ARGUMENT_LIST(__VA_ARGS__))
#define LCL_LAUNCH_PLAIN(launcher, kernel, groups, group, ...)                                     \
    lcl_launch(launcher, kernel, false, groups, group, LCL_ARGUMENT_LIST(__VA_ARGS__))

#endif
