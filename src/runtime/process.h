/* What belongs to the process and not to a lua_State: driver start-up, fork and exit. */
#ifndef LCL_RUNTIME_PROCESS_H
#define LCL_RUNTIME_PROCESS_H

#include "base/object.h"
#include "runtime/device.h"

/* Starts the drivers, once, since they do not all survive being started by two threads at a time.
 */
void lcl_start_drivers(void);

/* Owns a driver queue or a closed gate. os.exit skips finalizers, and exiting while a driver's
 * threads work crashes, so at exit each such gate is opened and each such queue finished. */
struct lcl_exit_task {
    struct lcl_object object;
    struct lcl_link link;
    cl_command_queue queue;
    cl_event gate;
    cl_command_queue_properties properties;
    unsigned quirks;
};

struct lcl_exit_task *lcl_exit_task_new(lua_State *L);

/* Call once `queue` or `gate` is set. */
void lcl_exit_task_enlist(struct lcl_exit_task *task);

struct lcl_exit_task *lcl_driver_queue(lua_State *L, cl_context context,
                                       const struct lcl_device *device,
                                       cl_command_queue_properties properties);

/* clFinish, for a task that is a queue. */
struct lcl_status lcl_driver_finish(const struct lcl_exit_task *task);

#endif
