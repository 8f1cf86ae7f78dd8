#include "runtime/recorder.h"

#include "base/arguments.h"
#include "base/scratch.h"

#include <string.h>

struct lcl_recorder {
    struct lcl_object object;
    struct lcl_list records;
    size_t timed;   /* how many of the first records have their times */
    unsigned users; /* profiles may nest */
};

struct record {
    struct lcl_object object;
    const char *kind;
    struct lcl_fence *fence; /* with `event`, until the times are read */
    cl_event event;
    struct lcl_device *device;
    uint64_t queue;
    size_t bytes;
    double start, seconds; /* start is on the host's clock; seconds is negative if unknown */
    char name[];
};

static void let_go(struct record *record) {
    LCL_RELEASE(clReleaseEvent, record->event);
    record->event = NULL;
    LCL_SET(record->fence, NULL);
}

static void destroy_record(void *self) {
    let_go(self);
    lcl_unref(((struct record *)self)->device);
}

static void destroy_recorder(void *self) {
    lcl_list_clear(&((struct lcl_recorder *)self)->records);
}

static struct record *add_record(lua_State *L, const char *kind, const char *name) {
    static const struct lcl_class record_class = {sizeof(struct record), destroy_record, NULL};
    struct record *record = lcl_new(L, &record_class, strlen(name) + 1);
    memcpy(record->name, name, strlen(name) + 1);
    record->kind = kind;
    record->start = lcl_clock();
    record->seconds = -1;
    return lcl_list_add(L, &lcl_state(L)->recorder->records, record);
}

/* Each device has its own clock, so a command is placed by its delay from being queued. */
static void read_times(struct record *record) {
    cl_ulong times[4];
    if (record->event && record->fence->done &&
        lcl_event_times(record->event, times).code == CL_SUCCESS) {
        record->start += (double)(cl_long)(times[2] - times[0]) * 1e-9;
        record->seconds = (double)(times[3] - times[2]) * 1e-9;
    }
    let_go(record);
}

void lcl_record_command(lua_State *L, const struct lcl_command *command) {
    struct lcl_recorder *recorder = lcl_state(L)->recorder;
    struct record *record =
        add_record(L, command->is_kernel ? "kernel" : "transfer", command->name);
    record->start = command->started;
    record->device = lcl_ref(command->route->queue->device);
    record->queue = command->route->queue->id;
    record->bytes = command->bytes;
    record->fence = lcl_ref(command->fence);
    LCL_RETAIN(L, record->event, clRetainEvent, command->event);
    for (; recorder->timed < recorder->records.count; recorder->timed++) {
        struct record *oldest = recorder->records.items[recorder->timed];
        if (oldest->fence && !oldest->fence->done) break;
        read_times(oldest);
    }
}

void lcl_record_build(lua_State *L, const char *name, double started) {
    struct record *record = add_record(L, "build", name);
    record->seconds = record->start - started;
    record->start = started;
}

/* Returns a mark for stop_recording. */
static int start_recording(lua_State *L) {
    static const struct lcl_class class = {sizeof(struct lcl_recorder), destroy_recorder, NULL};
    struct lcl_state *state = lcl_state(L);
    if (!state->recorder) state->recorder = lcl_ref(lcl_new(L, &class, 0));
    state->recorder->users++;
    lua_pushinteger(L, (lua_Integer)state->recorder->records.count);
    return 1;
}

static void push_record(lua_State *L, const struct record *record) {
    lua_createtable(L, 0, 7);
    lua_pushstring(L, record->kind);
    lua_setfield(L, -2, "kind");
    lua_pushstring(L, record->name);
    lua_setfield(L, -2, "name");
    lua_pushnumber(L, record->start);
    lua_setfield(L, -2, "start");
    if (record->seconds >= 0) {
        lua_pushnumber(L, record->seconds);
        lua_setfield(L, -2, "seconds");
    }
    if (!record->device) return;
    lua_pushstring(L, record->device->name);
    lua_setfield(L, -2, "device");
    lua_pushinteger(L, (lua_Integer)record->queue);
    lua_setfield(L, -2, "queue");
    lua_pushinteger(L, (lua_Integer)record->bytes);
    lua_setfield(L, -2, "bytes");
}

/* Waits for the commands since the mark, except those behind a closed gate, and lists them. */
static int stop_recording(lua_State *L) {
    struct lcl_state *state = lcl_state(L);
    if (!state->recorder) lcl_error(L, "nothing is being recorded");
    struct lcl_recorder *recorder = lcl_pin(L, state->recorder);
    size_t mark = lcl_check_size(L, 1, "mark"), end = recorder->records.count;
    if (--recorder->users == 0) LCL_SET(state->recorder, NULL);
    lua_newtable(L);
    for (size_t i = mark; i < end; i++) {
        struct record *record = recorder->records.items[i];
        if (record->fence && !record->fence->blockers) {
            lcl_fence_await(L, record->fence);
            read_times(record);
        }
        push_record(L, record);
        lua_rawseti(L, -2, (lua_Integer)(i - mark) + 1);
    }
    return 1;
}

const luaL_Reg lcl_recorder_functions[] = {
    {"start_recording", start_recording}, {"stop_recording", stop_recording}, {NULL, NULL}};
