#include "memory/commands.h"

#include "base/arguments.h"
#include "base/call.h"
#include "base/scratch.h"
#include "memory/host.h"
#include "memory/region.h"
#include "runtime/scope.h"
#include "types/convert.h"

#include <string.h>

/* A buffer or an image. */
struct side {
    struct lcl_place place;
    const struct lcl_image *image;
};

struct job {
    struct side to, from;
    struct lcl_region region;
    struct lcl_route route;
    int options;
    bool is_rect;
};

static struct side check_side(lua_State *L, int index, const char *what) {
    struct lcl_span *buffer = lcl_test(L, index, &lcl_buffer_class, what);
    if (buffer) return (struct side){lcl_span_place(L, buffer), NULL};
    const struct lcl_image *image = lcl_test(L, index, &lcl_image_class, what);
    if (!image) lcl_expected(L, index, what, "a buffer or an image");
    return (struct side){lcl_image_place(L, image), image};
}

static void read_options(lua_State *L, struct job *job, const struct side *self, int index,
                         bool queued) {
    if (job->to.image && job->from.image)
        job->options = LCL_OPTIONS(L, index, LCL_ROUTE_KEYS, "origin", "size", "to");
    else if (job->to.image || job->from.image)
        job->options = LCL_OPTIONS(L, index, LCL_ROUTE_KEYS, "origin", "size");
    else
        job->options = LCL_OPTIONS(L, index, LCL_ROUTE_KEYS, "rect");
    job->route = lcl_route(L, self->place.block->context, job->options);
    job->route.wants_event = queued;
}

/* Settles what moves. A target with no block yet gets the size that it needs. */
static void plan(lua_State *L, struct job *job, size_t element) {
    struct lcl_place *to = &job->to.place, *from = &job->from.place;
    lcl_check_types_agree(L, from->type, to->type);
    if (job->from.image) {
        job->region = lcl_option_image_region(L, job->options, job->from.image, from);
        if (job->to.image)
            lcl_option_image_target(L, job->options, job->to.image, to, &job->region);
    } else if (job->to.image) {
        job->region = lcl_option_image_region(L, job->options, job->to.image, to);
    } else {
        job->is_rect = lcl_option_rect(L, job->options, element, to, from, &job->region);
        if (job->is_rect) return;
        job->region = lcl_byte_region(from->size);
    }
    if (!to->block) to->size = from->size;
    lcl_check_fit(L, from->size, to);
}

static int run(lua_State *L, const struct job *job) {
    struct lcl_event *event =
        job->to.image && !job->from.image
            ? lcl_image_write(L, &job->route, job->to.place, job->from.place, job->region)
            : lcl_transfer(L, &job->route, job->to.place, job->from.place, job->region);
    return event ? lcl_push(L, event) : 0;
}

/* Reads into a new host block, which is job->to. */
static const char *read_new(lua_State *L, struct job *job, int options, bool queued) {
    *job = (struct job){.from = check_side(L, 1, "self")};
    read_options(L, job, &job->from, options, queued);
    job->route.waits = !queued;
    struct lcl_place *to = &job->to.place;
    to->type = job->from.place.type;
    plan(L, job, to->type->size);
    to->block = lcl_host_block(L, job->route.queue->context, to->size);
    if (lcl_region_bytes(&job->region) < to->size) memset(to->block->storage.pointer, 0, to->size);
    run(L, job);
    return to->block->storage.pointer;
}

static int read_host(lua_State *L, struct lcl_span *host, bool queued) {
    struct job job = {.from = check_side(L, 1, "self")};
    read_options(L, &job, &job.from, 3, queued);
    job.route.waits = !queued;
    lcl_check_writable(L, host);
    job.to.place = lcl_host_place(L, 2, host);
    plan(L, &job, job.from.place.type->size);
    int results = run(L, &job);
    lua_pushvalue(L, 2);
    return results + 1;
}

static int read_table(lua_State *L) {
    struct job job;
    const char *bytes = read_new(L, &job, 2, false);
    lcl_push_list(L, job.to.place.type, bytes, job.to.place.size / job.to.place.type->size);
    return 1;
}

static int read_string(lua_State *L) {
    struct job job;
    const char *bytes = read_new(L, &job, 2, false);
    lua_pushlstring(L, bytes, job.to.place.size);
    return 1;
}

static int read_into(lua_State *L) {
    struct lcl_span *host = lcl_test(L, 2, &lcl_host_class, "target");
    if (host) return read_host(L, host, false);
    if (!lua_istable(L, 2)) lcl_expected(L, 2, "target", "a table or a host array");
    struct job job;
    const char *bytes = read_new(L, &job, 3, false);
    const struct lcl_place *to = &job.to.place;
    size_t element = to->type->size;
    struct lcl_region rows =
        job.is_rect ? job.region : (struct lcl_region){{to->size / element, 1, 1}, element};
    for (size_t z = 0; rows.size[0] && z < rows.size[2]; z++)
        for (size_t y = 0; y < rows.size[1]; y++) {
            size_t offset = to->offset + z * to->pitch[1] + y * to->pitch[0];
            lcl_unpack_list(L, 2, offset / element, to->type, bytes + offset, rows.size[0]);
        }
    lua_settop(L, 2);
    return 1;
}

static int enqueue_read(lua_State *L) {
    if (lua_istable(L, 2)) lcl_shift_options(L, 2);
    if (!lua_isnoneornil(L, 2))
        return read_host(L, lcl_check(L, 2, &lcl_host_class, "target"), true);
    struct job job;
    read_new(L, &job, 3, true);
    return 1 + lcl_push(L, lcl_span_new(L, &lcl_host_class, job.to.place.block, job.to.place.type));
}

static int write_data(lua_State *L, bool queued) {
    struct job job = {.to = check_side(L, 1, "self")};
    read_options(L, &job, &job.to, 3, queued);
    job.from.place = lcl_check_data(L, 2, job.to.place.type, job.route.queue->context);
    plan(L, &job, job.to.place.type->size);
    int results = run(L, &job);
    lcl_data_queued(L, 2, &job.from.place);
    return results;
}

static int copy(lua_State *L, bool queued) {
    struct job job = {.from = check_side(L, 1, "self")};
    job.to = check_side(L, 2, "target");
    lcl_check_context(L, job.to.place.block->context, job.from.place.block->context, "the target");
    if (job.to.image && job.from.image &&
        memcmp(&job.to.image->format.format, &job.from.image->format.format,
               sizeof(cl_image_format)) != 0)
        lcl_error(L, "the images differ in format: %s and %s", luaL_tolstring(L, 1, NULL),
                  luaL_tolstring(L, 2, NULL));
    read_options(L, &job, &job.from, 3, queued);
    plan(L, &job, job.from.place.type->size);
    return run(L, &job);
}

/* A list of the stored values, or one number for them all. */
static void check_pixel(lua_State *L, const struct lcl_format *format, char *pixel) {
    const struct lcl_path path = {.name = "value"};
    if (lua_istable(L, 2)) {
        lcl_pack_exactly(L, 2, format->type, pixel, format->values, &path);
        return;
    }
    for (size_t i = 0; i < format->values; i++)
        lcl_pack(L, 2, format->type, pixel + i * format->type->size, &path);
}

static int fill(lua_State *L, bool queued) {
    struct side to = check_side(L, 1, "self");
    int options = to.image ? LCL_OPTIONS(L, 3, LCL_ROUTE_KEYS, "origin", "size")
                           : LCL_OPTIONS(L, 3, LCL_ROUTE_KEYS);
    struct lcl_route route = lcl_route(L, to.place.block->context, options);
    route.wants_event = queued;
    struct lcl_event *event;
    if (to.image) {
        struct lcl_region region = lcl_option_image_region(L, options, to.image, &to.place);
        char *pixel = lcl_scratch(L, 1, region.element);
        check_pixel(L, &to.image->format, pixel);
        event = lcl_image_fill(L, &route, to.image, to.place, region, pixel);
    } else {
        const struct lcl_type *type = to.place.type;
        void *value = lcl_scratch(L, 1, type->size);
        lcl_pack(L, 2, type, value, &(struct lcl_path){.name = "value"});
        event =
            lcl_fill(L, &route, to.place.block, to.place.offset, to.place.size, value, type->size);
    }
    return event ? lcl_push(L, event) : 0;
}

#define BOTH_FORMS(name)                                                                           \
    static int name##_plain(lua_State *L) {                                                        \
        return name(L, false);                                                                     \
    }                                                                                              \
    static int name##_queued(lua_State *L) {                                                       \
        return name(L, true);                                                                      \
    }

BOTH_FORMS(write_data)
BOTH_FORMS(copy)
BOTH_FORMS(fill)

const struct lcl_function lcl_memory_commands[] = {
    {"read", read_table, 2},
    {"read_string", read_string, 2},
    {"read_into", read_into, 3},
    {"enqueue_read", enqueue_read, 3},
    {"write", write_data_plain, 3},
    {"enqueue_write", write_data_queued, 3},
    {"fill", fill_plain, 3},
    {"enqueue_fill", fill_queued, 3},
    {"copy_to", copy_plain, 3},
    {"enqueue_copy_to", copy_queued, 3},
    {0},
};

/* A migration is only a hint, so a marker can stand in for it. */
static struct lcl_status try_migration(struct lcl_command *command, const cl_mem *handles,
                                       size_t count, cl_mem_migration_flags flags) {
    if (command->blockers &&
        lcl_has_quirk(command->route->queue->device, LCL_CRASHES_ON_GATED_MIGRATION))
        return LCL_TRY(clEnqueueMarkerWithWaitList, command->queue, LCL_WAIT_ARGUMENTS(command));
    return LCL_TRY(clEnqueueMigrateMemObjects, command->queue, (cl_uint)count, handles, flags,
                   LCL_WAIT_ARGUMENTS(command));
}

static int migrate(lua_State *L) {
    static const struct lcl_name targets[] = {
        {"device", 0}, {"host", CL_MIGRATE_MEM_OBJECT_HOST}, {NULL, 0}};
    bool is_list = lua_istable(L, 1);
    size_t count = is_list ? lcl_check_list(L, 1, "objects", LCL_MAX_LIST) : 1;
    int options = LCL_OPTIONS(L, 2, "to", "discard", LCL_ROUTE_KEYS);
    cl_mem_migration_flags flags = lcl_option_name(L, options, "to", targets, 0);
    bool discard = lcl_option_flag(L, options, "discard", false);
    struct lcl_block **blocks = lcl_scratch(L, count, sizeof(struct lcl_block *));
    cl_mem *handles = lcl_scratch(L, count, sizeof(cl_mem));
    for (size_t i = 0; i < count; i++, lua_pop(L, is_list)) {
        if (is_list) lua_geti(L, 1, (lua_Integer)i + 1);
        struct lcl_place place =
            check_side(L, is_list ? -1 : 1, lcl_format(L, "object %zu", i + 1)).place;
        blocks[i] = place.block;
        handles[i] = place.block->storage.handle;
        lcl_check_context(L, place.block->context, blocks[0]->context, "an object");
        if (place.size < place.block->size) discard = false; /* the rest must survive */
    }
    struct lcl_route route =
        lcl_route(L, count ? blocks[0]->context : lcl_option_context(L, options), options);
    route.wants_event = true;
    if (count == 0) return lcl_push(L, lcl_do_nothing(L, &route));
    struct lcl_command command;
    lcl_command_begin(&command, &route, "migrate");
    for (size_t i = 0; i < count; i++)
        lcl_use(L, &command, blocks[i], 0, blocks[i]->size, discard ? LCL_WRITE : LCL_READ_WRITE);
    if (discard) flags |= CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    do {
        lcl_command_prepare(L, &command);
    } while (lcl_command_retry(L, &command, try_migration(&command, handles, count, flags)));
    return lcl_push(L, command.result);
}

const struct lcl_function lcl_memory_functions[] = {{"migrate", migrate, 2}, {0}};
