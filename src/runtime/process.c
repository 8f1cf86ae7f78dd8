#include "runtime/process.h"

#include "base/call.h"
#include "base/error.h"
#include "runtime/release.h"
#include "runtime/signals.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t tasks_lock = PTHREAD_MUTEX_INITIALIZER;
static struct lcl_link tasks = {&tasks, &tasks};

struct lcl_status lcl_driver_finish(const struct lcl_exit_task *task) {
    if (task->quirks & LCL_FINISH_RETURNS_EARLY) {
        struct lcl_status marked = LCL_TRY(clEnqueueMarkerWithWaitList, task->queue, 0, NULL, NULL);
        if (marked.code != CL_SUCCESS) return marked;
    }
    return LCL_TRY(clFinish, task->queue);
}

static void settle_tasks(void) {
    if (lcl_forked) return;
    pthread_mutex_lock(&tasks_lock);
    LCL_EACH(link, &tasks) {
        const struct lcl_exit_task *task = LCL_ITEM(link, struct lcl_exit_task, link);
        if (task->gate) LCL_TRY(clSetUserEventStatus, task->gate, CL_COMPLETE);
    }
    /* Each is settled once, since a later exit handler may find the driver half gone. */
    while (!lcl_link_empty(&tasks)) {
        struct lcl_exit_task *task = LCL_ITEM(tasks.next, struct lcl_exit_task, link);
        if (task->queue) lcl_driver_finish(task);
        lcl_link_remove(&task->link);
    }
    pthread_mutex_unlock(&tasks_lock);
}

#ifdef __GLIBC__
/* A driver's compiler registers destructors as it runs, which atexit would call before ours. The
 * destructors of the exiting thread come before all of those. */
int at_thread_exit(void (*function)(void *), void *data,
                   void *address_in_module) __asm__("__cxa_thread_atexit_impl");

static void settle_tasks_first(void *unused) {
    (void)unused;
    settle_tasks();
}

static void watch_main_thread(void) {
    static bool watched;
    if (gettid() != getpid() || watched) return;
    watched = true;
    at_thread_exit(settle_tasks_first, NULL, &tasks);
}

/* A driver's own exit handler waits for threads that a forked child does not have. */
static void leave_child_early(int status, void *unused) {
    (void)unused;
    if (!lcl_forked) return;
    (void)fflush(NULL);
    _exit(status);
}

static void watch_forked_exit(void) {
    on_exit(leave_child_early, NULL);
}
#else
static void watch_main_thread(void) {}
static void watch_forked_exit(void) {}
#endif

static void note_fork(void) {
    lcl_forked = true;
}

static void start_drivers(void) {
    enum { MOST = 64 };
    cl_platform_id platforms[MOST];
    cl_uint count = 0, devices;
    pthread_atfork(NULL, NULL, note_fork);
    lcl_save_signals();
    if (LCL_TRY(clGetPlatformIDs, MOST, platforms, &count).code != CL_SUCCESS) count = 0;
    for (cl_uint i = 0; i < count && i < MOST; i++)
        LCL_TRY(clGetDeviceIDs, platforms[i], CL_DEVICE_TYPE_ALL, 0, NULL, &devices);
    lcl_restore_signals();
    (void)atexit(settle_tasks);
    watch_forked_exit();
}

void lcl_start_drivers(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_drivers);
    watch_main_thread();
}

static void destroy_task(void *self) {
    struct lcl_exit_task *task = self;
    pthread_mutex_lock(&tasks_lock);
    lcl_link_remove(&task->link);
    pthread_mutex_unlock(&tasks_lock);
    LCL_RELEASE(self, clReleaseCommandQueue, task->queue);
}

struct lcl_exit_task *lcl_exit_task_new(lua_State *L) {
    static const struct lcl_class task_class = {sizeof(struct lcl_exit_task), destroy_task, NULL};
    return lcl_new(L, &task_class, 0);
}

void lcl_exit_task_enlist(struct lcl_exit_task *task) {
    pthread_mutex_lock(&tasks_lock);
    lcl_link_append(&tasks, &task->link);
    pthread_mutex_unlock(&tasks_lock);
}

struct lcl_exit_task *lcl_driver_queue(lua_State *L, cl_context context,
                                       const struct lcl_device *device,
                                       cl_command_queue_properties properties) {
    struct lcl_exit_task *task = lcl_exit_task_new(L);
    LCL_CREATE(L, task->queue, clCreateCommandQueue, context, device->handle, properties);
    task->quirks = device->quirks;
    task->properties = properties;
    lcl_exit_task_enlist(task);
    return task;
}
