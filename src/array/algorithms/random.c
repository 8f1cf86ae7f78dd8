/* Random arrays, from one counter-based stream for each lua_State. */
#include "array/algorithms/algorithms.h"

#include "array/array.h"
#include "array/job.h"
#include "base/arguments.h"
#include "runtime/scope.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

extern const char lcl_random_cl[];

enum distribution { UNIFORM, NORMAL, INTEGERS };

/* Kept in the registry, under the address of this key. */
struct stream {
    uint64_t seed, next_block;
};
static const char stream_key;

static struct stream *stream_of(lua_State *L) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &stream_key);
    struct stream *stream = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return stream;
}

struct request {
    enum distribution distribution;
    struct lcl_context *context;
    enum lcl_scalar type;
    uint64_t low, range;
};

/* A job is too large for a frame in which Lua code may run, and so nest. */
__attribute__((noinline)) static int push_random(lua_State *L, const struct request *request,
                                                 struct lcl_shape shape) {
    static const char *const titles[] = {"uniform", "normal", "integers"};
    struct stream *stream = stream_of(L);
    struct lcl_queue *queue = lcl_queue_for(L, request->context);
    struct lcl_view result = lcl_new_view(L, queue, request->type, &shape);
    size_t size = lcl_size_of(&shape);
    if (size == 0) return lcl_push_result(L, &result);
    size_t per_block = (lcl_dtype_size(request->type) == sizeof(cl_ulong) ? 2 : 4) /
                       (request->distribution == INTEGERS ? 2 : 1);
    size_t blocks = lcl_divide_up(size, per_block);

    struct lcl_job job;
    lcl_job_begin(L, &job, queue);
    job.title = titles[request->distribution];
    job.plan.wide |= size >= LCL_WIDE_FROM;
    size_t width = job.tuning.gpu ? 1 : 16, repeat = job.tuning.gpu ? 4 : 128;
    lcl_job_define_text(&job, "T", lcl_c_name(request->type));
    lcl_job_define_text(&job, "TURN", request->type == LCL_DOUBLE ? "(2 * M_PI)" : "(2 * M_PI_F)");
    lcl_job_define(&job, "INTEGERS", request->distribution == INTEGERS);
    lcl_job_define(&job, "NORMAL", request->distribution == NORMAL);
    lcl_job_define(&job, "PER_BLOCK", (int64_t)per_block);
    lcl_job_define(&job, "GROUP", (int64_t)job.tuning.group);
    lcl_job_define(&job, "REPEAT", (int64_t)repeat);
    LCL_JOB_BUILD(&job, (unsigned)width, lcl_random_cl);
    LCL_JOB_RUN_PLAIN(&job, "generate", lcl_divide_up(blocks, job.tuning.group * repeat * width),
                      job.tuning.group, LCL_OUT(result.block), LCL_INDEX(size),
                      LCL_VALUE(cl_ulong, stream->seed), LCL_VALUE(cl_ulong, stream->next_block),
                      LCL_VALUE(cl_ulong, request->low), LCL_VALUE(cl_ulong, request->range));
    stream->next_block += blocks;
    return lcl_push_result(L, &result);
}

static int floats(lua_State *L, enum distribution distribution) {
    struct request request = {distribution, .context = lcl_maker_context(L, 3)};
    request.type = lcl_check_dtype(L, 1, request.context);
    if (!lcl_is_float(request.type))
        lcl_expected(L, 1, "type", "\"float\" or \"double\" (for others, use array.integers)");
    return push_random(L, &request, lcl_check_shape(L, 2));
}

static int uniform(lua_State *L) {
    return floats(L, UNIFORM);
}

static int normal(lua_State *L) {
    return floats(L, NORMAL);
}

/* As 64 bits, with its sign carried through them. */
static uint64_t check_bound(lua_State *L, int index, enum lcl_scalar type, const char *what) {
    uint64_t bits = lcl_check_element(L, index, type, &(struct lcl_path){.name = what});
    uint64_t sign = lcl_is_signed(type) ? (uint64_t)1 << (8 * lcl_dtype_size(type) - 1) : 0;
    return (bits ^ sign) - sign;
}

static int integers(lua_State *L) {
    struct request request = {INTEGERS, .context = lcl_maker_context(L, 5)};
    request.type = lcl_check_dtype(L, 1, request.context);
    if (lcl_is_float(request.type)) lcl_expected(L, 1, "type", "an integer type or \"bool\"");
    request.low = check_bound(L, 3, request.type, "low");
    uint64_t high = check_bound(L, 4, request.type, "high");
    if (request.type == LCL_ULONG ? high < request.low : (int64_t)high < (int64_t)request.low)
        lcl_error(L, "the interval is empty: low is %s, and high is %s", lcl_show(L, 3),
                  lcl_show(L, 4));
    request.range = high - request.low + 1;
    return push_random(L, &request, lcl_check_shape(L, 2));
}

static int seed(lua_State *L) {
    lua_Integer number = lcl_check_integer(L, 1, "seed", LUA_MININTEGER, LUA_MAXINTEGER);
    *stream_of(L) = (struct stream){(uint64_t)number, 0};
    return 0;
}

void lcl_open_random(lua_State *L) {
    struct stream *stream = lua_newuserdatauv(L, sizeof *stream, 0);
    stream->next_block = 0;
    if (getentropy(&stream->seed, sizeof stream->seed) != 0)
        lcl_error(L, "cannot get a random seed: %s", strerror(errno));
    lua_rawsetp(L, LUA_REGISTRYINDEX, &stream_key);
}

const struct lcl_function lcl_random_makers[] = {{"uniform", uniform, 3},
                                                 {"normal", normal, 3},
                                                 {"integers", integers, 5},
                                                 {"seed", seed, 1},
                                                 {0}};
