/* Random arrays, from one counter-based stream for each lua_State. */
#include "array/kernels/algorithms.h"

#include "array/api/array.h"
#include "array/graph/bounds.h"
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
    struct lcl_algorithm algorithm;
    enum distribution distribution;
    struct lcl_context *context;
    enum lcl_dtype type;
    uint64_t low, range;
    struct lcl_view result;
};

static void generate(struct lcl_launcher *launcher, void *self) {
    static const char *const titles[] = {"uniform", "normal", "integers"};
    const struct request *request = self;
    struct stream *stream = stream_of(launcher->L);
    size_t size = lcl_size_of(&request->result.shape);
    size_t per_block = (lcl_dtype_size(request->type) == sizeof(cl_ulong) ? 2 : 4) /
                       (request->distribution == INTEGERS ? 2 : 1);
    size_t blocks = lcl_divide_up(size, per_block);
    launcher->title = titles[request->distribution];
    size_t width = launcher->tuning.gpu ? 1 : 16, repeat = launcher->tuning.gpu ? 4 : 128;
    lcl_define_text(launcher, "T", lcl_c_name(request->type));
    lcl_define_text(launcher, "TURN", request->type == LCL_FLOAT64 ? "(2 * M_PI)" : "(2 * M_PI_F)");
    lcl_define(launcher, "INTEGERS", request->distribution == INTEGERS);
    lcl_define(launcher, "NORMAL", request->distribution == NORMAL);
    lcl_define(launcher, "PER_BLOCK", (int64_t)per_block);
    lcl_define(launcher, "GROUP", (int64_t)launcher->tuning.group);
    lcl_define(launcher, "REPEAT", (int64_t)repeat);
    LCL_BUILD(launcher, (unsigned)width, lcl_random_cl);
    LCL_LAUNCH_PLAIN(launcher, "generate",
                     lcl_divide_up(blocks, launcher->tuning.group * repeat * width),
                     launcher->tuning.group, LCL_OUT(request->result.block), LCL_INDEX(size),
                     LCL_VALUE(cl_ulong, stream->seed), LCL_VALUE(cl_ulong, stream->next_block),
                     LCL_VALUE(cl_ulong, request->low), LCL_VALUE(cl_ulong, request->range));
    stream->next_block += blocks;
}

static int push_random(lua_State *L, struct request *request, struct lcl_shape shape,
                       struct lcl_bounds bounds) {
    struct lcl_queue *queue = lcl_queue_for(L, request->context);
    request->result = lcl_new_view(L, queue, request->type, &shape);
    request->algorithm =
        (struct lcl_algorithm){.wide = lcl_size_of(&shape) >= LCL_WIDE_FROM, .run = generate};
    if (lcl_size_of(&shape)) lcl_run_algorithm(L, queue, &request->algorithm);
    return lcl_push_bounded(L, &request->result, bounds);
}

static int floats(lua_State *L, enum distribution distribution) {
    struct request request = {.distribution = distribution, .context = lcl_maker_context(L, 3)};
    request.type = lcl_check_dtype(L, 1, request.context);
    if (request.type != LCL_FLOAT32 && request.type != LCL_FLOAT64)
        lcl_expected(L, 1, "type", "\"float\" or \"double\" (for others, use array.integers)");
    return push_random(L, &request, lcl_check_shape(L, 2), (struct lcl_bounds){0});
}

static int uniform(lua_State *L) {
    return floats(L, UNIFORM);
}

static int normal(lua_State *L) {
    return floats(L, NORMAL);
}

static uint64_t check_bound(lua_State *L, int index, enum lcl_dtype type, const char *what) {
    uint64_t bits = lcl_check_element(L, index, type, &(struct lcl_path){.name = what});
    return (uint64_t)lcl_extended(type, bits);
}

static int integers(lua_State *L) {
    struct request request = {.distribution = INTEGERS, .context = lcl_maker_context(L, 5)};
    request.type = lcl_check_dtype(L, 1, request.context);
    if (lcl_is_inexact(request.type)) lcl_expected(L, 1, "type", "an integer type or \"bool\"");
    request.low = check_bound(L, 3, request.type, "low");
    uint64_t high = check_bound(L, 4, request.type, "high");
    if (request.type == LCL_UINT64 ? high < request.low : (int64_t)high < (int64_t)request.low)
        lcl_error(L, "the interval is empty: low is %s, and high is %s", lcl_show(L, 3),
                  lcl_show(L, 4));
    request.range = high - request.low + 1;
    struct lcl_bounds bounds = lcl_between((int64_t)request.low, (int64_t)high);
    return push_random(L, &request, lcl_check_shape(L, 2),
                       bounds.low <= bounds.high ? bounds : (struct lcl_bounds){0});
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
