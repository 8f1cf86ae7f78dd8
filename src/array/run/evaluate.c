#include "array/run/evaluate.h"

#include "array/graph/bounds.h"
#include "array/graph/indexing.h"
#include "array/run/preserve.h"
#include "array/run/skeletons.h"
#include "array/schedule/keep.h"
#include "base/collector.h"

enum { HOST_PARTS = 1 << 13 }; /* which the host adds up in less time than a second launch takes */

struct run {
    const struct lcl_route *route;
    struct lcl_schedule *schedule;
    struct lcl_algorithm *algorithm;
    struct lcl_event *event;
    unsigned tries;
    bool finished;
};

static bool is_transfer(const struct lcl_step *step) {
    return step->kind == LCL_FILL || step->kind == LCL_COPY;
}

static bool saves(const struct lcl_step *step, const struct lcl_write *write) {
    LCL_EACH_IN(result, step, results)
        if (result->role == LCL_SAVED && result->write == write) return true;
    return false;
}

static void provide_memory(lua_State *L, struct lcl_queue *queue, struct lcl_step *step) {
    LCL_EACH_IN(buffer, step, buffers) {
        if (buffer->role == LCL_SWAPPED)
            buffer->block = lcl_pooled_block(L, queue, buffer->block->size);
        else if (!buffer->block)
            buffer->block = lcl_pooled_block(L, queue, buffer->size * lcl_dtype_size(buffer->type));
    }
    LCL_EACH_IN(result, step, results) {
        if (!is_transfer(step) && result->role == LCL_WRITTEN &&
            step->buffers[result->buffer].role == LCL_IN_PLACE)
            lcl_preserve_view(L, queue, &result->write->target, saves(step, result->write));
    }
}

static struct lcl_event *transfer(lua_State *L, const struct lcl_route *route,
                                  const struct lcl_step *step) {
    const struct lcl_result *result = step->results;
    const struct lcl_buffer *to = &step->buffers[result->buffer];
    size_t size = lcl_dtype_size(to->type), bytes = size * lcl_size_of(&step->domains[0].shape);
    size_t start = size * (size_t)step->offsets[step->accesses[result->access].offset_at];
    if (step->kind == LCL_FILL)
        return lcl_fill(L, route, to->block, start, bytes, step->instructions[0].node->element,
                        size);
    const struct lcl_step_access *from = step->accesses;
    return lcl_copy(L, route, to->block, start, lcl_pin(L, step->buffers[from->buffer].block),
                    size * (size_t)step->offsets[from->offset_at], bytes);
}

/* A block is as old as its value, however late that was computed. */
static void keep(struct lcl_node *node, struct lcl_block *block, const struct lcl_shape *shape) {
    struct lcl_view view = lcl_packed_view(block, node->view.type, shape);
    if (lcl_is_integer(view.type)) node->bounds = lcl_bounds_of(node);
    block->written = node->serial;
    lcl_become_load(node, &view);
    node->unclaimed = true;
}

/* After a pass that leaves several parts, the node reduces those. */
static void keep_reduced(lua_State *L, const struct lcl_step *step,
                         const struct lcl_result *result) {
    const struct lcl_division *d = &step->division;
    const struct lcl_buffer *values = &step->buffers[result->buffer];
    struct lcl_block *places =
        result->places == LCL_NONE ? NULL : step->buffers[result->places].block;
    struct lcl_node *node = result->node;
    struct lcl_shape shape = {3, {d->outer, d->parts, d->inner}};
    if (d->parts == 1 || (node->for_host && d->parts <= HOST_PARTS)) {
        keep(node, places ? places : values->block, d->parts == 1 ? &node->view.shape : &shape);
        return;
    }
    struct lcl_view parts = lcl_packed_view(values->block, values->type, &shape),
                    known = lcl_packed_view(places, LCL_INT64, &shape);
    struct lcl_node *inputs[] = {lcl_load(L, &parts), places ? lcl_load(L, &known) : NULL};
    for (unsigned i = 0; i < LCL_COUNT(inputs) && inputs[i]; i++)
        lcl_replace_input(node, i, inputs[i]);
    node->axis = 1, node->end_axis = 2;
    node->resumed = true;
}

static void finish_write(struct lcl_write *write, struct lcl_block *block) {
    if (block != write->target.block) {
        lcl_block_abandon(write->target.block);
        LCL_SET(write->target.block, block);
        if (write->memory->block) LCL_SET(write->memory->block, block);
        block->owned = write->memory->block != NULL;
    }
    block->written = write->serial;
    write->value->unfused = false;
    if (write->forwarded && write->value->kind != LCL_LOAD)
        lcl_become_load(write->value, &write->target);
    LCL_SET(write->value, NULL);
}

/* The reductions come last, as they alone may fail, and a write must not be repeated. */
static void record_results(lua_State *L, const struct lcl_step *step) {
    LCL_EACH_IN(result, step, results) {
        if (result->role != LCL_SAVED) continue;
        const struct lcl_view *target = &result->write->target;
        struct lcl_view saved =
            lcl_packed_view(step->buffers[result->buffer].block, target->type, &target->shape);
        lcl_move_loads(target, &saved);
    }
    LCL_EACH_IN(result, step, results) {
        struct lcl_block *block = step->buffers[result->buffer].block;
        if (result->role == LCL_STORED) keep(result->node, block, &result->node->view.shape);
        if (result->role == LCL_WRITTEN) finish_write(result->write, block);
    }
    LCL_EACH_IN(result, step, results)
        if (result->role == LCL_REDUCED) keep_reduced(L, step, result);
}

static void run_algorithm(lua_State *L, struct run *run, const struct lcl_tuning *tuning,
                          const struct lcl_step *step) {
    for (unsigned i = 0; step && i < step->count.buffers; i++) lcl_pin(L, step->buffers[i].block);
    for (unsigned i = 0; step && i < step->count.instructions; i++)
        if (step->instructions[i].snippet) lcl_pin(L, (void *)step->instructions[i].snippet);
    struct lcl_launcher launcher;
    lcl_launcher_begin(L, &launcher, run->route, tuning, step);
    launcher.tuning.wide |= run->algorithm->wide;
    run->algorithm->run(&launcher, run->algorithm);
    run->finished = true;
}

static void run_step(lua_State *L, void *data) {
    struct run *run = data;
    struct lcl_route plain = {.queue = run->route->queue};
    struct lcl_step step;
    run->event = NULL;
    if (!lcl_next_task(run->schedule)) return; /* a finalizer has done it */
    struct lcl_tuning *tuning = &run->schedule->tuning;
    if (run->tries++) tuning->group = lcl_tuning(L, plain.queue).group; /* it may have shrunk */
    lcl_plan_step(L, run->schedule, &step);
    const struct lcl_result *result = step.results;
    const struct lcl_route *route = &plain;
    LCL_EACH_IN(each, &step, results)
        if (each->role == LCL_WRITTEN) route = run->route;
    switch (step.kind) {
    case LCL_RESTORE: lcl_restore(L, plain.queue, result->node); return;
    case LCL_PRESERVE: lcl_preserve_view(L, plain.queue, &result->write->target, false); return;
    case LCL_ALGORITHM:
        lcl_charge_rent(&step);
        run_algorithm(L, run, tuning, &step);
        return;
    case LCL_NOTHING:
        run->event = lcl_do_nothing(L, route);
        if (result->role == LCL_WRITTEN)
            LCL_SET(result->write->value, NULL);
        else
            keep(result->node, lcl_pooled_block(L, plain.queue, 0), &result->node->view.shape);
        return;
    default:
        provide_memory(L, plain.queue, &step);
        run->event = is_transfer(&step) ? transfer(L, route, &step)
                                        : lcl_launch_step(L, route, tuning, &step);
        lcl_charge_rent(&step);
        record_results(L, &step);
    }
}

/* Each step's pins go at once, so that a result lives only as long as the graph needs it. */
static void run_steps(lua_State *L, struct run *run) {
    struct lcl_state *state = run->schedule->object.state;
    lcl_schedule_start(L, run->schedule);
    for (const struct lcl_task *task; !run->finished && (task = lcl_next_task(run->schedule));) {
        size_t mark = state->pins.count;
        if (task->write)
            lcl_expect_write(L, task->write->target.block, lcl_view_bytes(&task->write->target));
        else
            lcl_pace_collector(L, task->passed ? 0 : lcl_view_bytes(&task->node->view));
        lcl_run_planned(L, run_step, run, run->algorithm ? &run->algorithm->committed : NULL);
        if (!run->finished) lcl_unpin_since(state, mark, run->event);
    }
}

struct lcl_event *lcl_run_schedule(lua_State *L, const struct lcl_route *route,
                                   struct lcl_schedule *schedule) {
    struct run run = {route, .schedule = schedule};
    run_steps(L, &run);
    return run.event;
}

static void destroy_write(void *self) {
    struct lcl_write *write = self;
    lcl_unref(write->value);
    lcl_unref(write->target.block);
    lcl_unref(write->memory);
}

struct lcl_write *lcl_write_new(lua_State *L, struct lcl_span *memory,
                                const struct lcl_view *target, struct lcl_node *node) {
    static const struct lcl_class write_class = {sizeof(struct lcl_write), destroy_write, NULL};
    node = lcl_expand(L, node, &target->shape);
    struct lcl_write *write = lcl_new(L, &write_class, 0);
    write->value = lcl_ref(node);
    write->target = *target;
    lcl_ref(target->block);
    write->memory = lcl_ref(memory);
    write->serial = ++lcl_state(L)->serial;
    return write;
}

struct lcl_event *lcl_store(lua_State *L, const struct lcl_route *route, struct lcl_span *memory,
                            const struct lcl_view *target, struct lcl_node *node) {
    struct lcl_schedule *schedule = lcl_schedule_new(L, route->queue);
    lcl_schedule_add(L, schedule,
                     (struct lcl_task){.write = lcl_write_new(L, memory, target, node)});
    return lcl_run_schedule(L, route, schedule);
}

struct lcl_view lcl_evaluate(lua_State *L, struct lcl_queue *queue, struct lcl_node *node) {
    while (node->kind != LCL_LOAD) { /* a finalizer may move it again */
        struct lcl_schedule *schedule = lcl_schedule_new(L, queue);
        lcl_schedule_add(L, schedule, (struct lcl_task){.node = node});
        lcl_run_schedule(L, &(struct lcl_route){.queue = queue}, schedule);
    }
    lcl_pin(L, node->view.block);
    return node->view;
}

/* The new node goes at once, or it would be watching when the caller writes the block. */
struct lcl_view lcl_compute(lua_State *L, struct lcl_queue *queue, struct lcl_node *node) {
    size_t mark = lcl_state(L)->pins.count;
    struct lcl_view view = lcl_evaluate(L, queue, lcl_duplicate(L, node));
    lcl_unpin_since(lcl_state(L), mark, view.block);
    return view;
}

struct lcl_view lcl_zeros(lua_State *L, struct lcl_queue *queue, enum lcl_dtype type,
                          size_t length) {
    struct lcl_shape shape = lcl_line(length);
    return lcl_compute(L, queue, lcl_expand(L, lcl_constant(L, type, 0), &shape));
}

struct lcl_view lcl_packed(lua_State *L, struct lcl_queue *queue, const struct lcl_view *view) {
    return lcl_is_packed(view) ? *view : lcl_compute(L, queue, lcl_load(L, view));
}

static void run_without_inputs(lua_State *L, void *data) {
    struct run *run = data;
    struct lcl_tuning tuning = lcl_tuning(L, run->route->queue);
    run_algorithm(L, run, &tuning, NULL);
}

void lcl_run_algorithm(lua_State *L, struct lcl_queue *queue, struct lcl_algorithm *algorithm) {
    struct run run = {&(struct lcl_route){.queue = queue}, .algorithm = algorithm};
    if (!algorithm->inputs[0]) {
        lcl_run_planned(L, run_without_inputs, &run, NULL);
        return;
    }
    run.schedule = lcl_schedule_new(L, queue);
    run.schedule->tuning.wide |= algorithm->wide;
    for (size_t i = 0; i < LCL_MAX_DOMAINS && algorithm->inputs[i]; i++)
        lcl_schedule_add(L, run.schedule, (struct lcl_task){algorithm->inputs[i], .passed = true});
    run_steps(L, &run);
}
