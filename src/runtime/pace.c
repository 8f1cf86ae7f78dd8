/* A process must finish its queues before it ends, so their length in time is how long Ctrl-C
 * takes.
 *
 * A device keeps the seconds that each kind of command has taken, a kind being a kernel or transfer
 * at a size. They come from when fences are seen to be done, which can only err on the long side;
 * and that leads to waits, which time them exactly. A kind that has no time yet has a guess, stored
 * negative, that grows with each use. */
#include "runtime/pace.h"

#include <math.h>

enum {
    /* An open fence is sealed at either size, so that there is something to wait for... */
    FENCE_COMMANDS = 256,
    FENCE_BYTES = 32 << 20,
    /* ...when a queue is this far ahead of its device. */
    BACKLOG_COMMANDS = 8192,
    BACKLOG_BYTES = 4 * FENCE_BYTES,
    /* A guess grows, and a time shrinks, by this much at once. */
    FACTOR = 4,
};

#define BACKLOG_SECONDS 0.4F
#define FENCE_SECONDS (BACKLOG_SECONDS / 32) /* also the first guess */
#define SHORT_SECONDS 100e-6F
#define GRACE_SECONDS 250e-6 /* that a driver may take to start on a command */

static uint64_t magnitude(size_t size) {
    return (uint64_t)__builtin_clzll(size | 1);
}

static float *cost_of(const struct lcl_command *command) {
    size_t bytes = 0;
    for (size_t i = 0; i < command->touch_count; i++)
        bytes += command->touches[i].end - command->touches[i].begin;
    uint64_t kind = command->code ? command->code : (uintptr_t)command->name;
    kind = (kind << 12 | magnitude(bytes) << 6 | magnitude(command->items)) *
           UINT64_C(0x9E3779B97F4A7C15);
    return &command->route->queue->device->costs[(kind >> 48) % LCL_COMMAND_KINDS];
}

bool lcl_is_short(const struct lcl_command *command) {
    float cost = *cost_of(command);
    return cost > 0 && cost < SHORT_SECONDS;
}

void lcl_pace_queued(const struct lcl_command *command) {
    struct lcl_queue *queue = command->route->queue;
    struct lcl_fence *fence = command->fence;
    if (queue->backlog == 0) {
        queue->started = lcl_clock();
        queue->backlog_seconds = 0;
    } else if (queue->retired_seconds > 0) {
        queue->started = queue->retired_at;
    }
    queue->retired_seconds = 0;

    float *cost = fence->last_kind = cost_of(command);
    float seconds = fence->last_seconds = *cost == 0 ? FENCE_SECONDS : fabsf(*cost);
    if (*cost <= 0) *cost = -LCL_MIN(FACTOR * seconds, 2 * BACKLOG_SECONDS);
    fence->seconds += seconds;
    queue->backlog_seconds += seconds;
    fence->commands++, queue->backlog++;
    fence->follows_foreign = command->follows_foreign;
    queue->object.state->foreign_waits += command->follows_foreign;
}

/* Fences that are seen together share the time since the first could start. The last command of
 * each takes the correction, so in a loop the costs come to add up. */
void lcl_pace_retired(struct lcl_queue *queue, const struct lcl_fence *fence) {
    queue->backlog -= fence->commands;
    queue->held_bytes -= fence->held_bytes;
    queue->backlog_seconds -= fence->seconds;
    queue->retired_seconds += fence->seconds;
    queue->retired_at = lcl_clock();
    queue->object.state->foreign_waits -= fence->follows_foreign;

    float elapsed = (float)(queue->retired_at - queue->started);
    float seconds = LCL_MAX(fence->last_seconds * elapsed / queue->retired_seconds,
                            fence->last_seconds / FACTOR);
    if (fence->last_seconds >= FENCE_SECONDS) seconds = LCL_MIN(elapsed, seconds);
    *fence->last_kind = LCL_MIN(LCL_MAX(seconds, 1e-7F), 2 * BACKLOG_SECONDS);
}

/* A kernel's time may depend on its arguments, so one that is overdue counts as unknown again. */
static void poll(struct lcl_queue *queue) {
    lcl_poll_queue(queue);
    double now = lcl_clock();
    queue->next_poll = now + GRACE_SECONDS;
    if (lcl_link_empty(&queue->pending) || queue->retired_seconds > 0) return;
    const struct lcl_fence *oldest = lcl_fence_at(queue->pending.next);
    if (!oldest->event || oldest->blockers) return;
    if (now - queue->started <= FACTOR * oldest->seconds + GRACE_SECONDS) return;
    /* Some drivers start nothing until they are told to. */
    lcl_queue_flush(queue);
    if (*oldest->last_kind > 0 && *oldest->last_kind < FENCE_SECONDS) *oldest->last_kind = 0;
}

/* The oldest fence must finish in any case, so waiting gains only the time behind it. A wait for
 * other code's user event might never end. */
static bool is_far_ahead(const struct lcl_queue *queue, const struct lcl_fence *oldest) {
    return queue->backlog > BACKLOG_COMMANDS || queue->held_bytes > BACKLOG_BYTES ||
           (queue->backlog_seconds - oldest->seconds > BACKLOG_SECONDS && !queue->shared &&
            !queue->object.state->foreign_waits);
}

void lcl_keep_pace(lua_State *L, struct lcl_queue *queue) {
    struct lcl_fence *open = queue->open;
    if (open && (open->commands >= FENCE_COMMANDS || open->held_bytes >= FENCE_BYTES ||
                 open->seconds >= FENCE_SECONDS))
        lcl_fence_launch(L, open);
    /* The next fence is timed from the last that retired, so it must not be done already. */
    if (queue->backlog && (queue->retired_seconds > 0 || lcl_clock() > queue->next_poll))
        poll(queue);
    while (queue->pending.next != queue->pending.previous) {
        struct lcl_fence *oldest = lcl_fence_at(queue->pending.next);
        if (oldest->blockers || !is_far_ahead(queue, oldest)) return;
        lcl_fence_await(L, oldest);
        poll(queue);
    }
}
