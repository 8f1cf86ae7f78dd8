#include "memory/image.h"

#include "base/arguments.h"
#include "base/scratch.h"
#include "memory/commands.h"
#include "memory/host.h"
#include "runtime/scope.h"

#include <string.h>

static void destroy(void *self) {
    lcl_unref(((struct lcl_image *)self)->block);
}

struct lcl_region lcl_image_region(const struct lcl_image *image) {
    return (struct lcl_region){{image->size[0], image->size[1], image->size[2]},
                               image->format.values * image->format.type->size};
}

struct lcl_place lcl_image_place(lua_State *L, const struct lcl_image *image) {
    struct lcl_region whole = lcl_image_region(image);
    return (struct lcl_place){lcl_pin(L, image->block), 0, lcl_region_bytes(&whole),
                              .type = image->format.type};
}

struct lcl_event *lcl_image_fill(lua_State *L, const struct lcl_route *route,
                                 const struct lcl_image *image, struct lcl_place place,
                                 struct lcl_region region, const void *pixel) {
    size_t bytes = lcl_region_bytes(&region);
    cl_uint4 colour;
    if (bytes && lcl_fill_colour(&image->format, pixel, &colour)) {
        struct lcl_command command;
        lcl_command_begin(&command, route, "fill");
        command.bytes = bytes;
        lcl_use(L, &command, place.block, 0, place.block->size, LCL_WRITE);
        LCL_SUBMIT(L, &command, clEnqueueFillImage, place.block->storage.handle, &colour,
                   place.origin, region.size);
        return command.result;
    }
    struct lcl_route step = lcl_route_step(route);
    struct lcl_block *pixels = lcl_pooled_block(L, route->queue, bytes);
    lcl_fill(L, &step, pixels, 0, bytes, pixel, region.element);
    return lcl_transfer(L, route, place, (struct lcl_place){.block = pixels}, region);
}

struct lcl_event *lcl_image_write(lua_State *L, const struct lcl_route *route, struct lcl_place to,
                                  struct lcl_place from, struct lcl_region region) {
    if (from.size == lcl_region_bytes(&region)) return lcl_transfer(L, route, to, from, region);
    struct lcl_route step = lcl_route_step(route);
    struct lcl_place pixels = {.block =
                                   lcl_pooled_block(L, route->queue, lcl_region_bytes(&region))};
    lcl_transfer(L, &step, pixels, to, region);
    lcl_transfer(L, &step, pixels, from, lcl_byte_region(from.size));
    return lcl_transfer(L, route, to, pixels, region);
}

static void set_shape(struct lcl_image *image, unsigned dimensions, size_t layers) {
    static const cl_mem_object_type types[][2] = {
        {CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE1D_ARRAY},
        {CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY},
        {CL_MEM_OBJECT_IMAGE3D},
    };
    image->dimensions = dimensions;
    image->layers = layers;
    image->type = types[dimensions - 1][layers > 0];
    for (unsigned i = dimensions; i < 3; i++)
        image->size[i] = i == dimensions && layers ? layers : 1;
}

static void check_limits(lua_State *L, const struct lcl_image *image, struct lcl_device *device) {
    static const cl_uint queries[][3] = {
        {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE},
        {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE},
        {CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH},
    };
    static const char *const names[] = {"width", "height", "depth"};
    for (unsigned i = 0; i < image->dimensions + (image->layers > 0) && i < 3; i++) {
        size_t limit = lcl_device_integer(L, device, queries[image->dimensions - 1][i]);
        if (image->size[i] > limit)
            lcl_error(L, "%s %zu is too large: the limit of device '%s' is %zu",
                      i < image->dimensions ? names[i] : "layers", image->size[i], device->name,
                      limit);
    }
}

static struct lcl_image *read_description(lua_State *L, int options) {
    struct lcl_image *image = lcl_new(L, &lcl_image_class, 0);
    unsigned dimensions = lcl_option_triple(L, options, "size", 1, image->size);
    if (dimensions == 0) lcl_error(L, "the option 'size' is needed, as {width, [height, [depth]]}");
    size_t layers = 0;
    if (lcl_option(L, options, "layers"))
        layers = (size_t)lcl_check_integer(L, -1, "layers", 1, INT32_MAX);
    if (layers && dimensions == 3) lcl_error(L, "layers: only 1-D and 2-D images can have them");
    set_shape(image, dimensions, layers);
    cl_ulong order = lcl_option_name(L, options, "order", lcl_channel_orders, CL_RGBA);
    cl_ulong type = lcl_option_name(L, options, "type", lcl_channel_types, CL_UNORM_INT8);
    image->format = lcl_describe_format(L, (cl_image_format){(cl_uint)order, (cl_uint)type});
    image->access = lcl_option_name(L, options, "access", lcl_access_names, CL_MEM_READ_WRITE);
    return image;
}

static void allocate(lua_State *L, struct lcl_image *image, struct lcl_context *context) {
    lcl_require_images(L, context);
    for (size_t i = 0; i < context->devices.count; i++)
        check_limits(L, image, context->devices.items[i]);
    lcl_check_format(L, context, image->format.format, image->type, image->access);
    size_t bytes = lcl_image_region(image).element;
    for (size_t i = 0; i < 3; i++) bytes = lcl_multiply(L, bytes, image->size[i]);
    image->block = lcl_ref(lcl_unfilled_block(L, context, bytes));
    image->block->is_image = true;
    cl_image_desc description = {
        .image_type = image->type,
        .image_width = image->size[0],
        .image_height = image->dimensions > 1 ? image->size[1] : 0,
        .image_depth = image->dimensions > 2 ? image->size[2] : 0,
        .image_array_size = image->layers,
    };
    LCL_OBTAIN(L, &image->block->storage, clCreateImage, context->handle, image->access,
               &image->format.format, &description, NULL);
    /* Drivers differ on padded orders such as "rx", and transfers must go by theirs. */
    size_t element = lcl_ask_integer(L, lcl_query_block, image->block, CL_IMAGE_ELEMENT_SIZE);
    image->format.values = LCL_MAX(element / image->format.type->size, 1);
}

static int new_image(lua_State *L) {
    int options = LCL_OPTIONS(L, 1, "size", "layers", "order", "type", "data", "access", "init",
                              "context", LCL_ROUTE_KEYS);
    struct lcl_image *image = read_description(L, options);
    struct lcl_context *context = lcl_option_context(L, options);
    struct lcl_route route = lcl_route(L, context, options);
    bool init = lcl_option_flag(L, options, "init", true);
    allocate(L, image, context);
    struct lcl_place place = lcl_image_place(L, image), data = {0};
    struct lcl_region whole = lcl_image_region(image);
    if (lcl_option(L, options, "data"))
        data = lcl_check_data(L, lua_gettop(L), place.type, context);
    lcl_check_fit(L, data.size, &place);
    if (init && data.size < place.size)
        lcl_image_fill(L, &route, image, place, whole, &(cl_uint4){{0}});
    if (data.size) {
        lcl_image_write(L, &route, place, data, whole);
        lcl_data_queued(L, -1, &data);
    }
    return lcl_push(L, image);
}

static struct lcl_status query(lua_State *L, void *self, cl_uint name, size_t size, void *value,
                               size_t *actual_size) {
    return lcl_query_block(L, ((struct lcl_image *)self)->block, name, size, value, actual_size);
}

static void *adopt(lua_State *L, void *raw) {
    struct lcl_image *image = lcl_new(L, &lcl_image_class, 0);
    image->block =
        lcl_ref(lcl_adopted_block(L, raw, CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE1D_BUFFER));
    image->block->is_image = true;
    image->access = image->block->access;
    cl_image_format format;
    LCL_CALL(L, clGetImageInfo, raw, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
    image->format = lcl_describe_format(L, format);
    size_t element = lcl_ask_integer(L, query, image, CL_IMAGE_ELEMENT_SIZE);
    image->format.values = LCL_MAX(element / image->format.type->size, 1);
    for (cl_uint i = 0; i < 3; i++)
        image->size[i] = lcl_ask_integer(L, query, image, CL_IMAGE_WIDTH + i);
    cl_mem_object_type type = (cl_mem_object_type)lcl_ask_integer(L, query, image, CL_MEM_TYPE);
    bool layered = type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    set_shape(image,
              type == CL_MEM_OBJECT_IMAGE3D  ? 3
              : type < CL_MEM_OBJECT_IMAGE1D ? 2
                                             : 1,
              layered ? lcl_ask_integer(L, query, image, CL_IMAGE_ARRAY_SIZE) : 0);
    image->type = type;
    return image;
}

static void *handle(lua_State *L, void *self, bool expose) {
    (void)L, (void)expose;
    const struct lcl_image *image = self;
    return image->block ? image->block->storage.handle : NULL;
}

static void push_size(lua_State *L, void *self) {
    const struct lcl_image *image = self;
    lcl_push_sizes(L, image->size, image->dimensions);
}

static void push_layers(lua_State *L, void *self) {
    const struct lcl_image *image = self;
    if (image->layers)
        lua_pushinteger(L, (lua_Integer)image->layers);
    else
        lua_pushnil(L);
}

static void push_order(lua_State *L, void *self) {
    lcl_push_name(L, lcl_channel_orders,
                  ((struct lcl_image *)self)->format.format.image_channel_order);
}

static void push_type(lua_State *L, void *self) {
    lcl_push_name(L, lcl_channel_types,
                  ((struct lcl_image *)self)->format.format.image_channel_data_type);
}

static void push_access(lua_State *L, void *self) {
    lcl_push_name(L, lcl_access_names, ((struct lcl_image *)self)->access);
}

static void push_byte_size(lua_State *L, void *self) {
    lua_pushinteger(L, (lua_Integer)lcl_image_place(L, self).size);
}

static void push_context(lua_State *L, void *self) {
    lcl_push(L, ((struct lcl_image *)self)->block->context);
}

static const char *describe(lua_State *L, void *self) {
    const struct lcl_image *image = self;
    struct lcl_text *text = lcl_text_new(L);
    for (unsigned i = 0; i < image->dimensions; i++)
        lcl_text_printf(L, text, "%s%zu", i ? "x" : "", image->size[i]);
    if (image->layers) lcl_text_printf(L, text, ", %zu layers", image->layers);
    return lcl_format(L, "%s %s %s", text->data,
                      lcl_name_of(lcl_channel_orders, image->format.format.image_channel_order),
                      lcl_name_of(lcl_channel_types, image->format.format.image_channel_data_type));
}

static void closing(void *self, bool released) {
    if (released) lcl_block_release(((struct lcl_image *)self)->block);
}

static const struct lcl_field fields[] = {
    {"size", .push = push_size},
    {"layers", .push = push_layers},
    {"order", .push = push_order},
    {"type", .push = push_type},
    {"access", .push = push_access},
    {"byte_size", .push = push_byte_size},
    {"context", .push = push_context},
    {"mem_type", CL_MEM_TYPE, LCL_ENUM, .names = lcl_image_types},
    {"width", CL_IMAGE_WIDTH, .decoding = LCL_INTEGER},
    {"height", CL_IMAGE_HEIGHT, .decoding = LCL_INTEGER},
    {"depth", CL_IMAGE_DEPTH, .decoding = LCL_INTEGER},
    {"array_size", CL_IMAGE_ARRAY_SIZE, .decoding = LCL_INTEGER},
    {"element_size", CL_IMAGE_ELEMENT_SIZE, .decoding = LCL_INTEGER},
    {"row_pitch", CL_IMAGE_ROW_PITCH, .decoding = LCL_INTEGER},
    {"slice_pitch", CL_IMAGE_SLICE_PITCH, .decoding = LCL_INTEGER},
    {0},
};

static const struct lcl_binding binding = {
    "image",        .weight = LCL_KIB,  .methods = lcl_memory_commands, .fields = fields,
    .query = query, .transient = true,  .describe = describe,           .handle = handle,
    .adopt = adopt, .closing = closing,
};
const struct lcl_class lcl_image_class = {sizeof(struct lcl_image), destroy, &binding};
const struct lcl_function lcl_image_functions[] = {{"image", new_image, 1}, {0}};
