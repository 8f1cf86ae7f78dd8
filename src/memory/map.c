/* buffer:map: a host array over device memory, until it is released or collected.
 *
 * While any part of a buffer is mapped, OpenCL leaves commands on the rest undefined. So only a
 * whole buffer is mapped by the driver, and a part is copied out and back. */
#include "memory/buffer.h"

#include "base/arguments.h"
#include "base/call.h"

struct mapping {
    struct lcl_object object;
    struct lcl_mapped_range range;
    struct lcl_block *device, *host;
    struct lcl_queue *queue;
    enum lcl_mode mode;
    struct lcl_fence *loss; /* stands for the writes, until the unmap is queued */
};

static bool is_copy(const struct mapping *mapping) {
    return mapping->host->storage.supply != LCL_BORROWED;
}

static void copy_back(lua_State *L, const struct lcl_route *route, const struct mapping *mapping) {
    lcl_copy(L, route, mapping->device, mapping->range.begin, mapping->host, 0,
             mapping->host->size);
    lcl_block_abandon(mapping->host);
}

static void submit_unmap(lua_State *L, const struct lcl_route *route,
                         const struct mapping *mapping) {
    struct lcl_command command;
    lcl_command_begin(&command, route, "unmap");
    lcl_use(L, &command, mapping->host, 0, mapping->host->size, LCL_WRITE);
    lcl_command_touch(L, &command,
                      (struct lcl_touch){&mapping->device->storage.usage, mapping->range.begin,
                                         mapping->range.end, mapping->mode, mapping->device});
    LCL_SUBMIT(L, &command, clEnqueueUnmapMemObject, mapping->device->storage.handle,
               mapping->host->storage.pointer);
}

static int unmap(lua_State *L) {
    struct mapping *mapping = lua_touserdata(L, 1);
    struct lcl_route route = {mapping->queue, .hurried = true};
    if (!is_copy(mapping))
        submit_unmap(L, &route, mapping);
    else if (mapping->loss)
        copy_back(L, &route, mapping);
    LCL_SET(mapping->loss, NULL);
    return 0;
}

static void destroy(void *self) {
    struct mapping *mapping = self;
    lcl_link_remove(&mapping->range.link);
    if (mapping->host && mapping->host->storage.pointer)
        lcl_run_quietly(mapping->object.state, unmap, mapping);
    if (mapping->loss) /* nobody hears of a failed unmap, but reads will report it */
        lcl_usage_fail(&mapping->device->storage.usage, mapping->range.begin, mapping->range.end,
                       mapping->loss, CL_MAP_FAILURE);
    lcl_unref(mapping->loss);
    lcl_unref(mapping->host);
    lcl_unref(mapping->device);
    lcl_unref(mapping->queue);
}

static void submit_map(lua_State *L, const struct lcl_route *route, struct mapping *mapping) {
    struct lcl_block *block = mapping->device;
    size_t begin = mapping->range.begin, end = mapping->range.end;
    struct lcl_command command;
    lcl_command_begin(&command, route, "map");
    command.bytes = end - begin;
    lcl_use(L, &command, block, begin, end, mapping->mode | LCL_READ);
    cl_map_flags flags = CL_MAP_READ | (mapping->mode & LCL_WRITE ? CL_MAP_WRITE : 0);
    cl_int code;
    do {
        lcl_command_prepare(L, &command);
    } while (lcl_command_retry(L, &command,
                               LCL_TRY_CREATE(mapping->host->storage.pointer, code,
                                              clEnqueueMapBuffer, command.queue,
                                              block->storage.handle, lcl_route_blocks(route), flags,
                                              begin, end - begin, LCL_WAIT_ARGUMENTS(&command))));
    lcl_usage_wait(L, &(struct lcl_touch){&block->storage.usage, begin, end, LCL_READ, NULL});
}

static void open_map(lua_State *L, const struct lcl_route *route, struct mapping *mapping) {
    struct lcl_block *block = mapping->device;
    size_t begin = mapping->range.begin, size = mapping->range.end - begin;
    /* Even a read-only map keeps commands out, so watchers need their own copy. */
    lcl_preserve(L, route->queue, block, begin, begin + size, true);
    if (is_copy(mapping))
        lcl_copy(L, route, mapping->host, 0, block, begin, size);
    else
        submit_map(L, route, mapping);
    if (mapping->mode & LCL_WRITE) mapping->loss = lcl_ref(lcl_fence_new(L, block->context));
    lcl_link_append(&block->maps, &mapping->range.link);
}

int lcl_buffer_map(lua_State *L) {
    static const struct lcl_class mapping_class = {sizeof(struct mapping), destroy, NULL};
    struct lcl_span *buffer = lcl_self(L, &lcl_buffer_class);
    if (lua_istable(L, 2)) lcl_shift_options(L, 2);
    cl_mem_flags access = lua_isnoneornil(L, 2) ? CL_MEM_READ_WRITE
                                                : lcl_check_name(L, 2, "access", lcl_access_names);
    int options = LCL_OPTIONS(L, 3, LCL_ROUTE_KEYS);
    struct lcl_place place = lcl_span_place(L, buffer);
    struct lcl_route route = lcl_route(L, place.block->context, options);
    route.waits = true;

    struct mapping *mapping = lcl_new(L, &mapping_class, 0);
    mapping->range.begin = place.offset;
    mapping->range.end = place.offset + place.size;
    mapping->mode = access == CL_MEM_READ_ONLY ? LCL_READ : LCL_WRITE;
    mapping->queue = lcl_ref(route.queue);
    mapping->device = lcl_ref(place.block);
    bool whole = place.size && place.size == place.block->size;
    mapping->host = lcl_ref(whole ? lcl_borrowed_block(L, NULL, place.size)
                                  : lcl_host_block(L, place.block->context, place.size));
    if (place.size) open_map(L, &route, mapping);

    struct lcl_span *host = lcl_span_new(L, &lcl_host_class, mapping->host, buffer->type);
    host->access = access;
    host->mapping = lcl_ref(mapping);
    host->mapped = lcl_ref(buffer->root);
    return lcl_push(L, host);
}
