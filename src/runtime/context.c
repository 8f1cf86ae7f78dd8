#include "runtime/context.h"

#include "base/arguments.h"
#include "base/call.h"
#include "base/scratch.h"
#include "runtime/queue.h"
#include "runtime/release.h"
#include "runtime/scope.h"
#include "runtime/signals.h"

#include <stdlib.h>
#include <string.h>

LCL_DEFINE_QUERY(query, struct lcl_context, clGetContextInfo)

static void destroy(void *self) {
    struct lcl_context *context = self;
    lcl_list_clear(&context->attachments);
    for (size_t i = 0; i < context->devices.count; i++) {
        struct lcl_device *device = context->devices.items[i];
        if (device->default_context == context) device->default_context = NULL;
        lcl_free(context->queues[i]);
    }
    free(context->queues);
    LCL_RELEASE(self, clReleaseContext, context->handle);
    lcl_list_clear(&context->devices);
}

static struct lcl_context *without_handle(lua_State *L, struct lcl_device *const *devices,
                                          size_t count) {
    struct lcl_context *context = lcl_new(L, &lcl_context_class, 0);
    context->queues = lcl_resize(L, NULL, count, sizeof(struct lcl_queue *));
    memset(context->queues, 0, count * sizeof(struct lcl_queue *));
    context->max_allocation = LCL_MAX_SIZE;
    context->base_alignment = 1;
    lcl_link_init(&context->addressed);
    for (size_t i = 0; i < count; i++) {
        struct lcl_device *device = devices[i];
        if (device->platform != devices[0]->platform)
            lcl_error(L,
                      "devices '%s' and '%s' are of different platforms, so each needs its own "
                      "context",
                      devices[0]->name, device->name);
        if (device->defect)
            lcl_error(L, "cannot use device '%s': %s", device->name, device->defect);
        if (lcl_context_find(context, device) >= 0)
            lcl_error(L, "device '%s' is listed twice", device->name);
        lcl_list_add(L, &context->devices, device);
        context->max_allocation = LCL_MIN(context->max_allocation, device->max_allocation);
        context->base_alignment = LCL_MAX(context->base_alignment, device->base_alignment);
        context->quirks |= device->quirks;
    }
    return context;
}

struct lcl_context *lcl_context_new(lua_State *L, struct lcl_device *const *devices, size_t count,
                                    const cl_context_properties *properties) {
    lcl_reap_queues(lcl_state(L));
    struct lcl_context *context = without_handle(L, devices, count);
    cl_device_id *handles = lcl_scratch(L, count, sizeof(cl_device_id));
    for (size_t i = 0; i < count; i++) handles[i] = devices[i]->handle;
    size_t given = 0;
    while (properties && properties[given]) given += 2;
    cl_context_properties *all = lcl_scratch(L, given + 3, sizeof *all);
    all[0] = CL_CONTEXT_PLATFORM;
    all[1] = (cl_context_properties)devices[0]->platform->handle;
    for (size_t i = 0; i < given; i++) all[2 + i] = properties[i];
    cl_int code;
    lcl_save_signals();
    struct lcl_status status = LCL_TRY_CREATE(context->handle, code, clCreateContext, all,
                                              (cl_uint)count, handles, NULL, NULL);
    lcl_restore_signals();
    lcl_ensure(L, status);
    return context;
}

struct lcl_context *lcl_default_context(lua_State *L, struct lcl_device *device) {
    if (device->default_context) return lcl_pin(L, device->default_context);
    device->default_context = lcl_context_new(L, &device, 1, NULL);
    return device->parent ? device->default_context : lcl_ref(device->default_context);
}

int lcl_context_find(const struct lcl_context *context, const struct lcl_device *device) {
    for (size_t i = 0; i < context->devices.count; i++)
        if (context->devices.items[i] == device) return (int)i;
    return -1;
}

static const char *describe(lua_State *L, void *self) {
    const struct lcl_context *context = self;
    struct lcl_text *names = lcl_text_new(L);
    for (size_t i = 0; i < context->devices.count; i++)
        lcl_text_list(L, names, ((struct lcl_device *)context->devices.items[i])->name);
    return lcl_format(L, "%p on '%s'", (void *)context->handle, names->data);
}

size_t lcl_context_check(lua_State *L, const struct lcl_context *context,
                         const struct lcl_device *device) {
    int place = lcl_context_find(context, device);
    if (place < 0)
        lcl_error(L, "device '%s' is not in context %s", device->name,
                  describe(L, (void *)context));
    return (size_t)place;
}

void lcl_check_context(lua_State *L, const struct lcl_context *owner,
                       const struct lcl_context *context, const char *what) {
    if (owner != context)
        lcl_error(L,
                  "%s belongs to another context: it is of context %s, and this needs context %s",
                  what, describe(L, (void *)owner), describe(L, (void *)context));
}

struct lcl_queue *lcl_context_queue(lua_State *L, struct lcl_context *context,
                                    const struct lcl_device *device) {
    size_t place = device ? lcl_context_check(L, context, device) : 0;
    if (!context->queues[place]) {
        struct lcl_queue *queue = lcl_queue_new(L, context, context->devices.items[place], 0);
        lcl_join(queue, context);
        lcl_unref(context); /* a member holds no reference to its owner */
        context->queues[place] = queue;
    }
    return context->queues[place];
}

void *lcl_context_attachment(lua_State *L, struct lcl_context *context,
                             const struct lcl_class *class) {
    for (size_t i = 0; i < context->attachments.count; i++) {
        struct lcl_object *attachment = context->attachments.items[i];
        if (attachment->class == class) return attachment;
    }
    /* Left unpinned, so that it never outlives the context. */
    struct lcl_list *pins = &lcl_state(L)->pins;
    void *attachment = lcl_list_add(L, &context->attachments, lcl_new(L, class, 0));
    lcl_list_truncate(pins, pins->count - 1);
    return attachment;
}

static int new_context(lua_State *L) {
    if (lcl_is_option_table(L, 1)) lcl_shift_options(L, 1);
    int options = LCL_OPTIONS(L, 2, "profiling");
    bool profiling = lcl_option_flag(L, options, "profiling", false);
    struct lcl_device *current, **devices = &current;
    size_t count = 1;
    if (lua_isnoneornil(L, 1))
        current = lcl_current_device(L);
    else
        devices = lcl_check_objects(L, 1, &lcl_device_class, "devices", &count);
    if (count == 0) lcl_error(L, "devices: the list is empty, and a context needs a device");
    struct lcl_context *context = lcl_context_new(L, devices, count, NULL);
    for (size_t i = 0; profiling && i < count; i++)
        lcl_context_queue(L, context, devices[i])->profiling = true;
    return lcl_push(L, context);
}

static void push_devices(lua_State *L, void *self) {
    lcl_push_all(L, &((struct lcl_context *)self)->devices);
}

static void push_platform(lua_State *L, void *self) {
    lcl_push(L, lcl_first_device(self)->platform);
}

static void push_queue(lua_State *L, void *self) {
    lcl_push(L, lcl_context_queue(L, self, NULL));
}

static void *handle(lua_State *L, void *self, bool expose) {
    (void)L, (void)expose;
    return ((struct lcl_context *)self)->handle;
}

static void *adopt(lua_State *L, void *raw) {
    size_t size = 0;
    const cl_device_id *handles =
        lcl_ask(L, query, &(struct lcl_context){.handle = raw}, CL_CONTEXT_DEVICES, &size);
    size_t count = size / sizeof(cl_device_id);
    if (count == 0) lcl_error(L, "handle: the context has no devices");
    struct lcl_device **devices = lcl_scratch(L, count, sizeof(struct lcl_device *));
    for (size_t i = 0; i < count; i++) devices[i] = lcl_adopt(L, &lcl_device_class, handles[i]);
    struct lcl_context *context = without_handle(L, devices, count);
    LCL_RETAIN(L, context->handle, clRetainContext, raw);
    return context;
}

static const struct lcl_field fields[] = {
    {"devices", .push = push_devices},
    {"num_devices", CL_CONTEXT_NUM_DEVICES, .decoding = LCL_INTEGER},
    {"platform", .push = push_platform},
    {"queue", .push = push_queue},
    {0},
};

static const struct lcl_binding binding = {
    "context",        .weight = 8 * LCL_MIB, .fields = fields, .query = query, .describe = describe,
    .handle = handle, .adopt = adopt,
};
const struct lcl_class lcl_context_class = {sizeof(struct lcl_context), destroy, &binding};
const struct lcl_function lcl_context_functions[] = {{"context", new_context, 2}, {0}};
