/* Builds and launches an array kernel: a skeleton from a .cl file, with expressions fused into it.
 *
 *     struct lcl_job job;
 *     lcl_job_begin(L, &job, queue);
 *     lcl_job_input(&job, node, &node->view.shape);
 *     lcl_job_define(&job, "GROUP", job.tuning.group);
 *     LCL_JOB_BUILD(&job, lcl_job_width(&job), lcl_scan_cl);
 *     LCL_JOB_RUN(&job, "scan", groups, job.tuning.group, LCL_OUT(block), LCL_INDEX(n));
 *
 * After prelude.cl and its own definitions, a skeleton sees for each input k: its type Tk, the
 * vector type Vk of width W, and Vk VALUEk(i, count), the `count` elements from flat index `i`,
 * with the last repeated in the other lanes. A kernel that calls it starts with PARAMS.
 */
#ifndef LCL_ARRAY_JOB_H
#define LCL_ARRAY_JOB_H

#include "array/cache.h"
#include "array/plan.h"

enum { LCL_MAX_DEFINES = 24, LCL_MAX_PIECES = 8 };

struct lcl_job {
    lua_State *L;
    struct lcl_route route;
    struct lcl_tuning tuning;
    bool streams;
    const struct lcl_snippet *combiner; /* if set, the skeleton has it as lcl_combine(a, b) */
    const char *title;                  /* if set, cl.profile shows it instead of kernels' names */
    unsigned define_count;
    struct lcl_define {
        const char *name, *text;
        int64_t number;
    } defines[LCL_MAX_DEFINES];
    struct lcl_cached *program;
    struct lcl_plan plan; /* set plan.wide for indices past 2^31 that no input has */
};

void lcl_job_begin(lua_State *L, struct lcl_job *job, struct lcl_queue *queue);

/* Fuses `node`, broadcast to `shape`, as the next input. It captures where the node's leaves are,
 * so a block that the kernel overwrites must have been made writable before. */
void lcl_job_input(struct lcl_job *job, struct lcl_node *node, const struct lcl_shape *shape);

/* Names and texts must be constant strings: their addresses identify them. */
void lcl_job_define(struct lcl_job *job, const char *name, int64_t number);
void lcl_job_define_text(struct lcl_job *job, const char *name, const char *text);

/* The vector width that streams through the inputs fastest. */
unsigned lcl_job_width(const struct lcl_job *job);

/* Finds or builds the program of these .cl texts, in order. */
void lcl_job_build(struct lcl_job *job, unsigned width, const char *const *pieces, size_t count);
#define LCL_JOB_BUILD(job, width, ...)                                                             \
    lcl_job_build(job, width, (const char *const[]){__VA_ARGS__},                                  \
                  sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))

struct lcl_job_argument {
    enum { LCL_BLOCK_ARGUMENT, LCL_VALUE_ARGUMENT, LCL_INDEX_ARGUMENT } kind;
    struct lcl_block *block; /* NULL gives a null pointer */
    enum lcl_mode mode;
    const void *value;
    size_t size; /* of the value; for an index, the index itself */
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
#define LCL_INDEX(number)                                                                          \
    { LCL_INDEX_ARGUMENT, .size = (size_t)(number) } /* an index_t */

/* Launches `groups` work-groups of `group` items; none is fine. With `fused`, the kernel's first
 * parameters are PARAMS. Returns the event, if job->route wants one. */
struct lcl_event *lcl_job_run(struct lcl_job *job, const char *kernel, bool fused, size_t groups,
                              size_t group, const struct lcl_job_argument *arguments, size_t count);

#define LCL_JOB_ARGUMENTS(...)                                                                     \
    (const struct lcl_job_argument[]){__VA_ARGS__},                                                \
        sizeof((const struct lcl_job_argument[]){__VA_ARGS__}) / sizeof(struct lcl_job_argument)
#define LCL_JOB_RUN(job, kernel, groups, group, ...)                                               \
    lcl_job_run(job, kernel, true, groups, group, LCL_JOB_ARGUMENTS(__VA_ARGS__))
#define LCL_JOB_RUN_PLAIN(job, kernel, groups, group, ...)                                         \
    lcl_job_run(job, kernel, false, groups, group, LCL_JOB_ARGUMENTS(__VA_ARGS__))

#endif
