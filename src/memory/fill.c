/* Fills, for the patterns and offsets that drivers take and for those that they do not. */
#include "memory/transfer.h"

#include "base/scratch.h"

#include <string.h>

enum { WIDEST_PATTERN = 128 };

void lcl_repeat(char *out, size_t size, const void *pattern, size_t pattern_size) {
    if (size == 0) return;
    memcpy(out, pattern, pattern_size);
    /* The run stops doubling while it is still in the cache. */
    for (size_t done = pattern_size, run = done; done < size; done += run) {
        if (done <= 16 * LCL_KIB) run = done;
        memcpy(out + done, out, LCL_MIN(run, size - done));
    }
}

/* The shortest power of two after which the pattern repeats, or 0. */
static size_t period_of(const char *pattern, size_t size) {
    for (size_t period = 1; period <= WIDEST_PATTERN && size % period == 0; period *= 2)
        if (memcmp(pattern, pattern + period, size - period) == 0) return period;
    return 0;
}

static struct lcl_event *fill_by_doubling(lua_State *L, const struct lcl_route *route,
                                          struct lcl_block *block, size_t offset, size_t size,
                                          const void *pattern, size_t pattern_size) {
    struct lcl_route step = lcl_route_step(route);
    size_t done = LCL_MIN(lcl_round_up(32 * LCL_KIB, pattern_size), size);
    char *start = lcl_scratch(L, done, 1);
    lcl_repeat(start, done, pattern, pattern_size);
    lcl_check_unmapped(L, block, offset, offset + size);
    struct lcl_event *event =
        lcl_upload(L, done == size ? route : &step, block, offset, start, done);
    /* Each copy reads the end of the one before, so the last event stands for them all. */
    for (; done < size; done *= 2) {
        size_t run = LCL_MIN(done, size - done);
        event = lcl_copy(L, 2 * done >= size ? route : &step, block, offset + done, block,
                         offset + done - run, run);
    }
    return event;
}

struct lcl_event *lcl_fill(lua_State *L, const struct lcl_route *route, struct lcl_block *block,
                           size_t offset, size_t size, const void *pattern, size_t pattern_size) {
    if (size == 0) return lcl_do_nothing(L, route);
    size_t period = period_of(pattern, pattern_size);
    bool is_cpu = lcl_is_cpu(route->queue->device);
    bool too_far =
        lcl_has_quirk(route->queue->device, LCL_SHORT_FILLS) && offset + size > INT32_MAX / 2;
    if (period == 0 || offset % period || too_far)
        return fill_by_doubling(L, route, block, offset, size, pattern, pattern_size);

    /* CPU drivers copy the pattern in a loop, and GPUs have a fast path for words. */
    size_t width = period, best = is_cpu ? WIDEST_PATTERN : sizeof(cl_uint);
    while (width < best && (offset | size) % (2 * width) == 0) width *= 2;
    _Alignas(WIDEST_PATTERN) char widened[WIDEST_PATTERN];
    lcl_repeat(widened, width, pattern, period);

    struct lcl_command command;
    lcl_command_begin(&command, route, "fill");
    command.bytes = size;
    lcl_use(L, &command, block, offset, offset + size, LCL_WRITE);
    LCL_SUBMIT(L, &command, clEnqueueFillBuffer, block->storage.handle, widened, width, offset,
               size);
    return command.result;
}
