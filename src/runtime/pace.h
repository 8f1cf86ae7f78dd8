/* Holds back a program that queues work faster than its device runs it: by the count of commands,
 * by the memory that they keep alive, and by the time that they will take. */
#ifndef LCL_RUNTIME_PACE_H
#define LCL_RUNTIME_PACE_H

#include "runtime/command.h"

/* Call before a command. It may wait for earlier ones. */
void lcl_keep_pace(lua_State *L, struct lcl_queue *queue);

/* Adds a command that the driver has taken to its fence's and its queue's counts. */
void lcl_pace_queued(const struct lcl_command *command);

/* Takes a fence that is done off its queue's counts, and learns from the time that it took. */
void lcl_pace_retired(struct lcl_queue *queue, const struct lcl_fence *fence);

/* Whether commands of its kind are known to take very little time. */
bool lcl_is_short(const struct lcl_command *command);

#endif
