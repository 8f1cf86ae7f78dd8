#include "memory/transfer.h"

#include <string.h>

/* A place as the driver's rectangle calls take it. */
struct end {
    struct lcl_block *block;
    cl_mem handle;
    char *pointer;
    size_t begin, end;
    size_t origin[3], row, slice;
};

static struct end end_of(const struct lcl_place *place, const struct lcl_region *region) {
    struct lcl_block *block = place->block;
    struct end end = {block, block->storage.handle, .begin = place->offset};
    if (block->is_image) {
        end.end = LCL_MAX(block->size, 1);
        memcpy(end.origin, place->origin, sizeof end.origin);
        return end;
    }
    size_t width = region->size[0] * region->element;
    end.row = place->pitch[0] ? place->pitch[0] : width;
    end.slice = place->pitch[1] ? place->pitch[1] : end.row * region->size[1];
    end.end =
        end.begin + (region->size[2] - 1) * end.slice + (region->size[1] - 1) * end.row + width;
    if (lcl_on_host(block))
        end.pointer = block->storage.pointer + end.begin;
    else
        end.origin[0] = end.begin;
    return end;
}

static bool is_packed(const struct end *end, const struct lcl_region *region) {
    return !end->block->is_image && end->end - end->begin == lcl_region_bytes(region);
}

static void submit_linear(lua_State *L, struct lcl_command *command, const struct end *to,
                          const struct end *from) {
    /* Into page-locked memory or on a CPU, waiting for the event is faster than a blocking call. */
    cl_bool blocking = lcl_route_blocks(command->route) &&
                       to->block->storage.supply != LCL_PINNED &&
                       !lcl_is_cpu(command->route->queue->device);
    size_t size = command->bytes;
    command->type = to->pointer     ? CL_COMMAND_READ_BUFFER
                    : from->pointer ? CL_COMMAND_WRITE_BUFFER
                                    : CL_COMMAND_COPY_BUFFER;
    if (to->pointer)
        LCL_SUBMIT(L, command, clEnqueueReadBuffer, from->handle, blocking, from->begin, size,
                   to->pointer);
    else if (from->pointer)
        LCL_SUBMIT(L, command, clEnqueueWriteBuffer, to->handle, blocking, to->begin, size,
                   from->pointer);
    else
        LCL_SUBMIT(L, command, clEnqueueCopyBuffer, from->handle, to->handle, from->begin,
                   to->begin, size);
}

static void submit_rect(lua_State *L, struct lcl_command *command, const struct end *to,
                        const struct end *from, const struct lcl_region *region) {
    cl_bool blocking = lcl_route_blocks(command->route);
    const size_t size[3] = {region->size[0] * region->element, region->size[1], region->size[2]};
    if (to->pointer)
        LCL_SUBMIT(L, command, clEnqueueReadBufferRect, from->handle, blocking, from->origin,
                   to->origin, size, from->row, from->slice, to->row, to->slice, to->pointer);
    else if (from->pointer)
        LCL_SUBMIT(L, command, clEnqueueWriteBufferRect, to->handle, blocking, to->origin,
                   from->origin, size, to->row, to->slice, from->row, from->slice, from->pointer);
    else
        LCL_SUBMIT(L, command, clEnqueueCopyBufferRect, from->handle, to->handle, from->origin,
                   to->origin, size, from->row, from->slice, to->row, to->slice);
}

static void submit_image(lua_State *L, struct lcl_command *command, const struct end *to,
                         const struct end *from, const size_t size[3]) {
    cl_bool blocking = lcl_route_blocks(command->route);
    if (to->pointer)
        LCL_SUBMIT(L, command, clEnqueueReadImage, from->handle, blocking, from->origin, size, 0, 0,
                   to->pointer);
    else if (from->pointer)
        LCL_SUBMIT(L, command, clEnqueueWriteImage, to->handle, blocking, to->origin, size, 0, 0,
                   from->pointer);
    else if (!to->block->is_image)
        LCL_SUBMIT(L, command, clEnqueueCopyImageToBuffer, from->handle, to->handle, from->origin,
                   size, to->begin);
    else if (!from->block->is_image)
        LCL_SUBMIT(L, command, clEnqueueCopyBufferToImage, from->handle, to->handle, from->begin,
                   to->origin, size);
    else
        LCL_SUBMIT(L, command, clEnqueueCopyImage, from->handle, to->handle, from->origin,
                   to->origin, size);
}

static struct lcl_event *through_temporary(lua_State *L, const struct lcl_route *route,
                                           struct lcl_place to, struct lcl_place from,
                                           struct lcl_region region) {
    struct lcl_route step = lcl_route_step(route);
    struct lcl_place middle = {.block =
                                   lcl_pooled_block(L, route->queue, lcl_region_bytes(&region))};
    lcl_transfer(L, &step, middle, from, region);
    return lcl_transfer(L, route, to, middle, region);
}

static struct lcl_place row_of(struct lcl_place place, const struct end *end, size_t row,
                               size_t slice) {
    place.offset += row * end->row + slice * end->slice;
    place.pitch[0] = place.pitch[1] = 0;
    return place;
}

/* For a remote device, whose queues are all in order. */
static struct lcl_event *row_by_row(lua_State *L, const struct lcl_route *route,
                                    struct lcl_place to, struct lcl_place from,
                                    struct lcl_region region) {
    struct end target = end_of(&to, &region), source = end_of(&from, &region);
    struct lcl_route step = lcl_route_step(route);
    struct lcl_event *last = NULL;
    size_t height = region.size[1], rows = height * region.size[2];
    for (size_t i = 0; i < rows; i++)
        last = lcl_transfer(L, i + 1 < rows ? &step : route,
                            row_of(to, &target, i % height, i / height),
                            row_of(from, &source, i % height, i / height),
                            lcl_byte_region(region.size[0] * region.element));
    return last;
}

/* Drivers copy within one object only if it is plain, apart and in one piece; and they need the
 * buffer end of an image copy to start on a whole pixel. */
static bool needs_temporary(const struct end *to, const struct end *from, bool linear,
                            size_t element) {
    if (to->block == from->block)
        return !linear || (to->begin < from->end && from->begin < to->end);
    if (to->pointer || from->pointer || to->block->is_image == from->block->is_image) return false;
    return (to->begin + from->begin) % element != 0;
}

struct lcl_event *lcl_transfer(lua_State *L, const struct lcl_route *route, struct lcl_place to,
                               struct lcl_place from, struct lcl_region region) {
    if (lcl_region_bytes(&region) == 0) return lcl_do_nothing(L, route);
    struct end target = end_of(&to, &region), source = end_of(&from, &region);
    bool linear = is_packed(&target, &region) && is_packed(&source, &region);
    if (needs_temporary(&target, &source, linear, region.element))
        return through_temporary(L, route, to, from, region);
    const struct end *host = target.pointer ? &target : &source;
    if (lcl_has_quirk(route->queue->device, LCL_IGNORES_HOST_PITCHES) && host->pointer &&
        !is_packed(host, &region))
        return row_by_row(L, route, to, from, region);

    /* A driver may take an upload's bytes at the call, whatever the command is to follow. */
    if (source.pointer)
        lcl_host_bytes(L, from.block, source.begin, source.end - source.begin, LCL_READ);

    struct lcl_command command;
    lcl_command_begin(&command, route, target.pointer ? "read" : source.pointer ? "write" : "copy");
    command.bytes = lcl_region_bytes(&region);
    lcl_use(L, &command, from.block, source.begin, source.end, LCL_READ);
    lcl_use(L, &command, to.block, target.begin, target.end, LCL_WRITE);
    if (to.anchor || from.anchor)
        lcl_command_hold(L, &command, to.anchor ? to.anchor : from.anchor);
    if (linear)
        submit_linear(L, &command, &target, &source);
    else if (to.block->is_image || from.block->is_image)
        submit_image(L, &command, &target, &source, region.size);
    else
        submit_rect(L, &command, &target, &source, &region);
    /* A driver may let a read succeed although the command that wrote its source failed. */
    if (route->waits) lcl_usage_wait(L, &command.touches[0]);
    return command.result;
}

struct lcl_event *lcl_copy(lua_State *L, const struct lcl_route *route, struct lcl_block *to,
                           size_t to_offset, struct lcl_block *from, size_t from_offset,
                           size_t size) {
    return lcl_transfer(L, route, (struct lcl_place){to, .offset = to_offset},
                        (struct lcl_place){from, .offset = from_offset}, lcl_byte_region(size));
}

struct lcl_event *lcl_upload(lua_State *L, const struct lcl_route *route, struct lcl_block *to,
                             size_t offset, const void *bytes, size_t size) {
    struct lcl_block *staging = lcl_staging_block(L, to->context, size);
    memcpy(staging->storage.pointer, bytes, size);
    struct lcl_event *event = lcl_copy(L, route, to, offset, staging, 0, size);
    lcl_block_abandon(staging);
    return event;
}

const void *lcl_download(lua_State *L, const struct lcl_route *route, struct lcl_block *from,
                         size_t offset, size_t size) {
    struct lcl_route waiting = *route;
    waiting.waits = true;
    struct lcl_block *staging = lcl_host_block(L, from->context, size);
    lcl_copy(L, &waiting, staging, 0, from, offset, size);
    return staging->storage.pointer;
}

const void *lcl_peek(lua_State *L, struct lcl_queue *queue, struct lcl_block *from, size_t offset,
                     size_t size) {
    const char *bytes = lcl_mirrored(from, offset);
    if (bytes) return bytes;
    const struct lcl_route route = {.queue = queue};
    const struct lcl_usage *usage = &from->storage.usage;
    uint64_t version = usage->writes;
    size_t begin, end;
    /* The element's neighbours must not make the read wait longer, or fail. */
    if (!lcl_may_mirror(from) ||
        !lcl_mirror_miss(&from->mirror, version, from->size, offset, &begin, &end) ||
        lcl_usage_in_doubt(usage, begin, end))
        return lcl_download(L, &route, from, offset, size);
    bytes = lcl_download(L, &route, from, begin, end - begin);
    lcl_mirror_store(from->object.state, &from->mirror, version, from->size, begin, end, bytes);
    return bytes + (offset - begin);
}
