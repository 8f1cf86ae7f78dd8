#include "array/schedule/schedule.h"

#include "array/graph/indexing.h"
#include "array/schedule/cut.h"
#include "array/schedule/form.h"
#include "array/schedule/growth.h"
#include "array/schedule/history.h"
#include "array/schedule/repack.h"
#include "array/schedule/settle.h"
#include "array/schedule/writes.h"

#include <stdlib.h>
#include <string.h>

/* A context's. */
struct lcl_scheduler {
    struct lcl_object object;
    struct lcl_survey survey;
    struct lcl_history history;
};

static void destroy_scheduler(void *self) {
    free(((struct lcl_scheduler *)self)->survey.entries);
}

static void drop_last(struct lcl_schedule *schedule) {
    const struct lcl_task *task = &schedule->tasks[--schedule->count];
    lcl_unref(task->node);
    lcl_unref(task->write);
}

static void destroy(void *self) {
    struct lcl_schedule *schedule = self;
    while (schedule->count) drop_last(schedule);
    if (schedule->tasks != schedule->usual_tasks) free(schedule->tasks);
}

struct lcl_schedule *lcl_schedule_new(lua_State *L, const struct lcl_queue *queue) {
    static const struct lcl_class scheduler_class = {sizeof(struct lcl_scheduler),
                                                     destroy_scheduler, NULL},
                                  schedule_class = {sizeof(struct lcl_schedule), destroy, NULL};
    struct lcl_schedule *schedule = lcl_new_in(L, queue->object.state, &schedule_class, 0);
    schedule->tasks = schedule->usual_tasks;
    schedule->capacity = LCL_COUNT(schedule->usual_tasks);
    schedule->tuning = lcl_tuning(L, queue);
    schedule->scheduler = lcl_context_attachment(L, queue->context, &scheduler_class);
    return schedule;
}

void lcl_schedule_add(lua_State *L, struct lcl_schedule *schedule, struct lcl_task task) {
    if (schedule->count == schedule->capacity) {
        struct lcl_task *tasks = lcl_resize(L, NULL, 4 * schedule->count, sizeof task);
        memcpy(tasks, schedule->tasks, schedule->count * sizeof task);
        if (schedule->tasks != schedule->usual_tasks) free(schedule->tasks);
        schedule->tasks = tasks;
        schedule->capacity = 4 * schedule->count;
    }
    if (!task.write && !task.passed) task.node->kept = task.node->kind != LCL_LOAD;
    lcl_ref(task.node), lcl_ref(task.write);
    schedule->tasks[schedule->count++] = task;
}

static void add_node(lua_State *L, struct lcl_schedule *schedule, struct lcl_node *node) {
    lcl_schedule_add(L, schedule, (struct lcl_task){.node = node});
}

void lcl_schedule_cut(lua_State *L, struct lcl_schedule *schedule, struct lcl_node *root) {
    struct lcl_survey *survey = &schedule->scheduler->survey;
    lcl_cut(L, survey, &root, 1, true);
    for (size_t i = 0; i < survey->count; i++) add_node(L, schedule, survey->entries[i].node);
    if (survey->count == 0) add_node(L, schedule, root);
}

static struct lcl_node *root_of(const struct lcl_task *task) {
    return task->write ? task->write->value : task->node;
}

static bool is_done(const struct lcl_task *task) {
    return task->write ? !task->write->value : !task->passed && task->node->kind == LCL_LOAD;
}

void lcl_schedule_start(lua_State *L, struct lcl_schedule *schedule) {
    struct lcl_survey *survey = &schedule->scheduler->survey;
    lcl_survey_begin(survey, schedule->object.state);
    survey->tuning = &schedule->tuning;
    survey->history = &schedule->scheduler->history;
    size_t count = schedule->count, others = 0;
    for (size_t i = 0; i < count; i++)
        if (!is_done(&schedule->tasks[i])) lcl_survey_root(L, survey, root_of(&schedule->tasks[i]));
    lcl_choose_kept(survey, &schedule->tuning);

    /* The kept nodes come first, the roots among them; then the other tasks, as they were given. Of
     * the nodes, the light ones lead, so that more of the heavy ones are ready to share a pass. */
    for (size_t i = count; i-- > 0;)
        if (schedule->tasks[i].write || schedule->tasks[i].passed)
            lcl_schedule_add(L, schedule, schedule->tasks[i]), others++;
    for (int light = 0; light <= 1; light++)
        for (size_t i = survey->count; i-- > 0;)
            if (survey->entries[i].node->kept && lcl_is_light(survey, i) == light)
                add_node(L, schedule, survey->entries[i].node), others++;
    for (size_t i = 0; i < count; i++)
        lcl_unref(schedule->tasks[i].node), lcl_unref(schedule->tasks[i].write);
    memmove(schedule->tasks, schedule->tasks + count, others * sizeof *schedule->tasks);
    schedule->count = others;
}

const struct lcl_task *lcl_next_task(struct lcl_schedule *schedule) {
    while (schedule->count && is_done(&schedule->tasks[schedule->count - 1])) drop_last(schedule);
    return schedule->count ? &schedule->tasks[schedule->count - 1] : NULL;
}

static void add_surveyed(lua_State *L, struct lcl_schedule *schedule) {
    const struct lcl_survey *survey = &schedule->scheduler->survey;
    for (size_t i = survey->count; i-- > 0;) add_node(L, schedule, survey->entries[i].node);
}

/* All at once, so that they can share a kernel. */
static void buy(lua_State *L, struct lcl_schedule *schedule, struct lcl_node *root) {
    lcl_find_paid(L, &schedule->scheduler->survey, root, &schedule->tuning);
    add_surveyed(L, schedule);
}

/* Makes the first `count` tasks smaller. A single operation that is too large has inputs with many
 * strides, so those are copied. */
static void make_smaller(lua_State *L, struct lcl_schedule *schedule, size_t count) {
    struct lcl_survey *survey = &schedule->scheduler->survey;
    struct lcl_node *roots[LCL_MAX_DOMAINS];
    size_t before = schedule->count;
    for (size_t i = 0; i < count; i++) roots[i] = root_of(&schedule->tasks[before - 1 - i]);
    lcl_cut(L, survey, roots, count, false);
    add_surveyed(L, schedule);
    for (size_t i = 0; survey->count == 0 && i < count; i++) {
        for (unsigned j = 0; j < roots[i]->input_count; j++) {
            struct lcl_node *input = roots[i]->inputs[j];
            if (input->kind == LCL_CONSTANT ||
                (input->kind == LCL_LOAD && lcl_is_packed(&input->view)))
                continue;
            if (input->kind == LCL_LOAD)
                lcl_replace_input(roots[i], j, input = lcl_duplicate(L, input));
            add_node(L, schedule, input);
        }
    }
    if (schedule->count == before)
        lcl_error(L,
                  "the device's kernels take only %zu bytes of parameters, which is too few for "
                  "this operation",
                  schedule->tuning.parameter_bytes);
}

/* Gives each operation a kernel of its own, unless it would then compute more than the step does.
 */
static bool split(lua_State *L, struct lcl_schedule *schedule, const struct lcl_step *step) {
    size_t size = lcl_size_of(&step->domains[0].shape);
    bool changed = false;
    for (unsigned i = step->count.instructions; i-- > 0;) {
        struct lcl_node *node = step->instructions[i].node;
        if (step->instructions[i].opcode != LCL_COMPUTE || lcl_node_size(node) > size ||
            !lcl_has_room_for(node, &schedule->tuning))
            continue;
        changed |= !node->kept;
        node->unfused = true;
        node->stage = (unsigned)++schedule->object.state->serial;
        add_node(L, schedule, node);
    }
    return changed;
}

static bool may_join(const struct lcl_task *first, const struct lcl_task *other) {
    const struct lcl_node *root = root_of(other);
    if (other->passed || is_done(other) || root->kind == LCL_SNAPSHOT || lcl_node_size(root) == 0)
        return false;
    if (first->write && !other->write) return false;
    return (first->write ? 0 : first->node->stage) == (other->write ? 0 : root->stage);
}

/* Fuses what it can of the tasks in `wanted`, a bit for each from the next on. Returns those that
 * are linked to the first by shared work, or 0 if that is all that it fused. */
static unsigned join(const struct lcl_schedule *schedule, struct lcl_fusion *fusion,
                     unsigned wanted) {
    const struct lcl_task *first = &schedule->tasks[schedule->count - 1];
    unsigned places[LCL_MAX_TASKS] = {0}, linked = 1, chosen = 0;
    for (unsigned i = 1; i < LCL_MIN(schedule->count, LCL_MAX_TASKS); i++) {
        const struct lcl_task *other = first - i;
        bool again = false;
        for (unsigned j = 0; j < fusion->task_count; j++)
            again |= !other->write && (first - places[j])->node == other->node;
        if ((wanted >> i & 1) && !again && may_join(first, other) &&
            lcl_fuse(fusion, other) == LCL_FUSED)
            places[fusion->task_count - 1] = i;
    }
    for (unsigned before = 0; linked != before;) {
        before = linked;
        for (unsigned i = 1; i < fusion->task_count; i++)
            if ((fusion->shares[i] | 1U << i) & linked) linked |= fusion->shares[i] | 1U << i;
    }
    for (unsigned i = 0; i < fusion->task_count; i++) chosen |= (linked >> i & 1) << places[i];
    return linked == (1U << fusion->task_count) - 1 ? 0 : chosen;
}

/* Returns false if it has put other tasks first. */
static bool fuse_next(lua_State *L, struct lcl_schedule *schedule, struct lcl_fusion *fusion,
                      struct lcl_step *step) {
    const struct lcl_task *first = &schedule->tasks[schedule->count - 1];
    size_t count = first->passed ? schedule->count : 1;
    for (unsigned wanted = UINT_MAX; wanted;
         wanted = first->passed || schedule->count == 1 ? 0 : join(schedule, fusion, wanted)) {
        lcl_fusion_begin(fusion, schedule->object.state, step, &schedule->tuning);
        for (size_t i = 0; i < count; i++) {
            enum lcl_outcome outcome = lcl_fuse(fusion, first - i);
            if (outcome == LCL_FUSED) continue;
            if (outcome == LCL_NEEDS_NODE &&
                lcl_has_paid_for_keeping(fusion->needed, &schedule->tuning) &&
                !fusion->needed->kept)
                buy(L, schedule, root_of(first - i));
            else if (outcome == LCL_NEEDS_NODE)
                add_node(L, schedule, fusion->needed);
            else
                make_smaller(L, schedule, count);
            return false;
        }
    }
    return lcl_is_worth_building(&schedule->scheduler->history, step, &schedule->tuning) ||
           !split(L, schedule, step);
}

static void plan_plain(struct lcl_step *step, unsigned kind, struct lcl_node *node,
                       struct lcl_write *write) {
    step->kind = kind;
    step->count = (struct lcl_step_counts){.results = 1};
    step->results[0] = (struct lcl_result){write ? LCL_WRITTEN : LCL_STORED, node, .write = write};
}

static void reuse_input(struct lcl_step *step) {
    const struct lcl_result *result = step->results;
    if (step->kind != LCL_MAP || step->count.results != 1 || result->role != LCL_STORED) return;
    step->buffers[result->buffer].block = lcl_reusable_block(result->node);
    step->in_place = step->buffers[result->buffer].block != NULL;
}

/* Returns false if the step is a plain one. */
static bool plan_kernel(lua_State *L, struct lcl_schedule *schedule, struct lcl_step *step) {
    struct lcl_fusion fusion;
    do {
        const struct lcl_task *task = lcl_next_task(schedule);
        bool is_snapshot = !task->write && task->node->kind == LCL_SNAPSHOT;
        if (!task->passed && (is_snapshot || lcl_node_size(root_of(task)) == 0)) {
            plan_plain(step, is_snapshot ? LCL_RESTORE : LCL_NOTHING, task->node, task->write);
            return false;
        }
    } while (!fuse_next(L, schedule, &fusion, step));
    struct lcl_write *unsafe = lcl_place_writes(&fusion);
    if (unsafe)
        plan_plain(step, LCL_PRESERVE, NULL, unsafe);
    else
        lcl_settle(step, &schedule->tuning);
    return !unsafe;
}

void lcl_plan_step(lua_State *L, struct lcl_schedule *schedule, struct lcl_step *step) {
    for (size_t i = schedule->count; i-- > 0 && schedule->count - i <= LCL_MAX_TASKS;) {
        struct lcl_write *write = schedule->tasks[i].write;
        if (write && write->value && write->memory && write->memory->block)
            LCL_SET(write->target.block, write->memory->block);
    }
    for (struct lcl_node *copy; plan_kernel(L, schedule, step); add_node(L, schedule, copy)) {
        copy = lcl_repack(L, step, &schedule->tuning);
        if (copy) continue;
        lcl_choose_form(step, &schedule->tuning, &schedule->scheduler->history);
        if (schedule->frugal) reuse_input(step);
        return;
    }
}
