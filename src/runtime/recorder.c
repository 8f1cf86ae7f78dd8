#include "runtime/recorder.h"

#include "base/arguments.h"
#include "base/scratch.h"
#include "runtime/deferral.h"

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
    double start, seconds;  /* start is the call's, on the host's clock; seconds is -1 if unknown */
    cl_ulong queued, began; /* on the device's clock */
    char name[];
};

static void let_go(struct record *record) {
    lcl_release_event(record->event);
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

static void read_times(struct record *record) {
    cl_ulong times[4];
    if (record->fence && record->event && record->fence->done && !record->fence->failure &&
        !lcl_has_quirk(record->device, LCL_FAKE_TIMES) &&
        lcl_event_times(record->event, times).code == CL_SUCCESS && times[3] >= times[2]) {
        record->queued = times[0];
        record->began = times[2];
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

/* Returns a mark for read_recording. */
static int start_recording(lua_State *L) {
    static const struct lcl_class class = {sizeof(struct lcl_recorder), destroy_recorder, NULL};
    struct lcl_state *state = lcl_state(L);
    lcl_queue_deferred_writes(L);
    if (!state->recorder) state->recorder = lcl_ref(lcl_new(L, &class, 0));
    state->recorder->users++;
    lua_pushinteger(L, (lua_Integer)state->recorder->records.count);
    return 1;
}

static void push_record(lua_State *L, const struct record *record, double start) {
    lua_createtable(L, 0, 7);
    lua_pushstring(L, record->kind);
    lua_setfield(L, -2, "kind");
    lua_pushstring(L, record->name);
    lua_setfield(L, -2, "name");
    lua_pushnumber(L, start);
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
    if (strcmp(record->kind, "transfer") != 0) return;
    lua_pushinteger(L, (lua_Integer)record->bytes);
    lua_setfield(L, -2, "bytes");
}

/* A device has its own clock. No command was queued before its call began, so the best estimate of
 * the difference is the largest that a queue's commands show. Using one for all of them keeps their
 * spacing exact. Leaves a table from queues to differences on the stack. */
static void align_clocks(lua_State *L, const struct lcl_list *records, size_t first, size_t end) {
    lua_newtable(L);
    for (size_t i = first; i < end; i++) {
        const struct record *record = records->items[i];
        if (!record->device || record->seconds < 0) continue;
        lua_Integer difference = (lua_Integer)((cl_ulong)(record->start * 1e9) - record->queued);
        if (lua_rawgeti(L, -1, (lua_Integer)record->queue) == LUA_TNUMBER)
            difference = LCL_MAX(difference, lua_tointeger(L, -1));
        lua_pop(L, 1);
        lua_pushinteger(L, difference);
        lua_rawseti(L, -2, (lua_Integer)record->queue);
    }
}

/* In seconds after `origin`, given the table from align_clocks. */
static double place(lua_State *L, const struct record *record, int differences, double origin) {
    if (!record->device || record->seconds < 0) return record->start - origin;
    lua_rawgeti(L, differences, (lua_Integer)record->queue);
    cl_ulong start = record->began + (cl_ulong)lua_tointeger(L, -1);
    lua_pop(L, 1);
    return (double)(cl_long)(start - (cl_ulong)(origin * 1e9)) * 1e-9;
}

static struct lcl_recorder *check_recorder(lua_State *L) {
    struct lcl_recorder *recorder = lcl_state(L)->recorder;
    if (!recorder) lcl_error(L, "nothing is being recorded");
    return lcl_pin(L, recorder);
}

/* Takes a mark and a time to count from. Waits for the commands since the mark, except those behind
 * a closed gate, and returns their records and when the wait ended. */
static int read_recording(lua_State *L) {
    lcl_queue_deferred_writes(L);
    const struct lcl_list *records = &check_recorder(L)->records;
    size_t mark = lcl_check_size(L, 1, "mark"), end = records->count;
    double origin = lcl_check_number(L, 2, "origin");
    for (size_t i = mark; i < end; i++) {
        struct record *record = records->items[i];
        if (!record->fence || record->fence->blockers) continue;
        lcl_fence_await(L, record->fence);
        read_times(record);
    }
    double finished = lcl_clock();
    align_clocks(L, records, mark, end);
    int differences = lua_gettop(L);
    lua_newtable(L);
    for (size_t i = mark; i < end; i++) {
        push_record(L, records->items[i], place(L, records->items[i], differences, origin));
        lua_rawseti(L, -2, (lua_Integer)(i - mark) + 1);
    }
    lua_pushnumber(L, finished - origin);
    return 2;
}

static int stop_recording(lua_State *L) {
    if (--check_recorder(L)->users == 0) LCL_SET(lcl_state(L)->recorder, NULL);
    return 0;
}

const struct lcl_function lcl_recorder_functions[] = {
    {"start_recording", start_recording, 0},
    {"read_recording", read_recording, 2},
    {"stop_recording", stop_recording, 0},
    {0},
};
