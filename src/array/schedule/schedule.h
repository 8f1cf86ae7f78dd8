/* Turns roots into steps. This folder holds every policy, and calls no driver.
 *
 *     struct lcl_schedule *schedule = lcl_schedule_new(L, queue);
 *     lcl_schedule_add(L, schedule, (struct lcl_task){node});
 *     lcl_schedule_start(L, schedule);
 *     while (lcl_next_task(schedule)) lcl_plan_step(L, schedule, &step), run(&step);
 *
 * Running a step makes loads of its results, which is how the schedule learns that it is done. So a
 * step that fails can be planned again, and other code may compute nodes between two steps. */
#ifndef LCL_ARRAY_SCHEDULE_SCHEDULE_H
#define LCL_ARRAY_SCHEDULE_SCHEDULE_H

#include "array/schedule/fuse.h"

struct lcl_schedule {
    struct lcl_object object;
    struct lcl_tuning tuning;
    struct lcl_scheduler *scheduler;
    bool frugal; /* memory is short, so a result may overwrite an input that nothing else has */
    struct lcl_task *tasks; /* referenced; once started, the next is the last */
    size_t count, capacity;
    struct lcl_task usual_tasks[6];
};

struct lcl_schedule *lcl_schedule_new(lua_State *L, const struct lcl_queue *queue);

/* An algorithm's inputs come last, and become one step. */
void lcl_schedule_add(lua_State *L, struct lcl_schedule *schedule, struct lcl_task task);

/* Adds the older half of a graph that has grown too deep. */
void lcl_schedule_cut(lua_State *L, struct lcl_schedule *schedule, struct lcl_node *root);

void lcl_schedule_start(lua_State *L, struct lcl_schedule *schedule);

/* NULL when all is done. */
const struct lcl_task *lcl_next_task(struct lcl_schedule *schedule);

void lcl_plan_step(lua_State *L, struct lcl_schedule *schedule, struct lcl_step *step);

#endif
