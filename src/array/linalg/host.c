#include "array/linalg/host.h"

#include "array/tuning/tuning.h"
#include "base/call.h"

#include <pthread.h>

enum { GET_THREADS = 4, SET_THREADS };

/* After a call its threads spin, by default for 2^26 cycles, on the cores that the next kernel
 * needs. They must still bridge the gaps within one. */
struct lcl_library lcl_openblas = {
    "OpenBLAS", "libopenblas.so.0", "libopenblas-dev", .setting = "OPENBLAS_THREAD_TIMEOUT=16",
    .names = {"cblas_sgemm", "cblas_dgemm", "cblas_cgemm", "cblas_zgemm",
              "openblas_get_num_threads", "openblas_set_num_threads"}};

/* Before a fork OpenBLAS stops its threads, and hangs if they are at work. */
static pthread_mutex_t running = PTHREAD_MUTEX_INITIALIZER;

static void lock(void) {
    pthread_mutex_lock(&running);
}

static void unlock(void) {
    pthread_mutex_unlock(&running);
}

/* Being registered after OpenBLAS's handler, this one runs before it. */
static void watch_forks(void) {
    pthread_atfork(lock, unlock, unlock);
}

/* The handler must be there before any work is queued, or a fork could come first. */
bool lcl_load_openblas(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    bool loaded = lcl_library_load(&lcl_openblas);
    pthread_once(&once, watch_forks);
    return loaded;
}

static int withheld_threads; /* under that lock */

int lcl_enter_blas(bool alone) {
    lock();
    int threads = *lcl_openblas.problem ? 1 : ((int (*)(void))lcl_openblas.routines[GET_THREADS])();
    withheld_threads = alone && threads > 1 ? threads : 0;
    if (withheld_threads) ((void (*)(int))lcl_openblas.routines[SET_THREADS])(1);
    return threads;
}

void lcl_leave_blas(void) {
    if (withheld_threads) ((void (*)(int))lcl_openblas.routines[SET_THREADS])(withheld_threads);
    unlock();
}

bool lcl_is_host(lua_State *L, struct lcl_queue *queue) {
    return !lcl_tuning(L, queue).gpu && lcl_is_cpu(queue->device) &&
           queue->device->shares_host_memory;
}

/* Every command counts as changing the result, so that they run in order on any queue, and the
 * failure of one spoils it. No part of an operand's buffer may be written while it is mapped. */
static void begin(lua_State *L, struct lcl_command *command, const struct lcl_route *route,
                  const struct lcl_mapping *mapping, enum lcl_mode written) {
    lcl_command_begin(command, route, "map");
    lcl_use(L, command, mapping->result, 0, mapping->result->size, written);
    if (mapping->block != mapping->result)
        lcl_use_unchecked(L, command, mapping->block, 0, mapping->block->size,
                          LCL_READ | LCL_PERHAPS);
}

static void unmap(lua_State *L, struct lcl_mapping *mapping, enum lcl_mode written) {
    struct lcl_route route = {mapping->queue, .hurried = true, .unrecorded = true};
    struct lcl_command command;
    begin(L, &command, &route, mapping, written);
    LCL_SUBMIT(L, &command, clEnqueueUnmapMemObject, mapping->block->storage.handle,
               mapping->pointer);
    mapping->pointer = NULL;
}

void lcl_unmap_view(lua_State *L, struct lcl_mapping *mapping) {
    unmap(L, mapping, LCL_READ_WRITE);
}

/* After an error nothing will read the result, so it no longer matters if that is spoilt. */
static int abandon(lua_State *L) {
    unmap(L, lua_touserdata(L, 1), LCL_WRITE);
    return 0;
}

static void destroy_mapping(void *self) {
    struct lcl_mapping *mapping = self;
    if (mapping->pointer) lcl_run_quietly(mapping->object.state, abandon, mapping);
    lcl_unref(mapping->block);
    lcl_unref(mapping->result);
    lcl_unref(mapping->queue);
}

struct lcl_mapping *lcl_map_view(lua_State *L, struct lcl_queue *queue, const struct lcl_view *view,
                                 enum lcl_mode mode, struct lcl_block *result) {
    static const struct lcl_class mapping_class = {sizeof(struct lcl_mapping), destroy_mapping,
                                                   NULL};
    struct lcl_mapping *mapping = lcl_new(L, &mapping_class, 0);
    mapping->queue = lcl_ref(queue);
    mapping->block = lcl_ref(view->block);
    mapping->result = lcl_ref(result);
    size_t first, end;
    lcl_view_extent(view, &first, &end);
    struct lcl_route route = {queue, .unrecorded = true};
    struct lcl_command command;
    begin(L, &command, &route, mapping, mode == LCL_READ ? LCL_READ_WRITE : mode);
    if (mode == LCL_READ) lcl_use(L, &command, view->block, first, end, LCL_READ);
    cl_map_flags flags = mode == LCL_WRITE  ? CL_MAP_WRITE_INVALIDATE_REGION
                         : mode == LCL_READ ? CL_MAP_READ
                                            : CL_MAP_READ | CL_MAP_WRITE;
    cl_int code;
    do {
        lcl_command_prepare(L, &command);
    } while (
        lcl_command_retry(L, &command,
                          LCL_TRY_CREATE(mapping->pointer, code, clEnqueueMapBuffer, command.queue,
                                         view->block->storage.handle, CL_FALSE, flags, first,
                                         end - first, LCL_WAIT_ARGUMENTS(&command))));
    return mapping;
}
