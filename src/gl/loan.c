#include "gl/loan.h"

#include "base/arguments.h"
#include "base/scratch.h"
#include "gl/context.h"
#include "memory/image.h"
#include "memory/span.h"
#include "runtime/scope.h"

#include <CL/cl_gl.h>
#include <string.h>

enum { MOST_LEVELS = 32 };

static struct lcl_gl_object check_source(lua_State *L, const struct lcl_gl_kind *kind, int index,
                                         int level) {
    struct lcl_gl_object source = {kind, .level = level};
    source.id = (unsigned)lcl_check_integer(L, index, "id", 1, UINT32_MAX);
    const struct lcl_gl *gl = lcl_gl_current(L);
    source.context = gl->properties[1];
    kind->measure(L, gl, &source);
    return source;
}

static void lend(lua_State *L, struct lcl_block *block, struct lcl_gl_object source,
                 struct lcl_region region, bool shared) {
    static const struct lcl_class loan_class = {sizeof(struct lcl_loan), NULL, NULL};
    const char *refusal = lcl_format(L, "OpenGL %s %u is not acquired; call gl.acquire first",
                                     source.kind->name, source.id);
    struct lcl_loan *loan = lcl_new(L, &loan_class, strlen(refusal) + 1);
    memcpy(loan->refusal, refusal, strlen(refusal) + 1);
    loan->source = source;
    loan->region = region;
    block->loan = lcl_ref(loan);
    block->refusal = loan->refusal;
    block->shared = true;
    block->hand_back = lcl_gl_hand_back;
    loan->shared = shared;
}

static int new_buffer(lua_State *L) {
    const struct lcl_type *type = lcl_check_type(L, 1, "type");
    int options = LCL_OPTIONS(L, 3, "access", "context");
    cl_mem_flags access =
        lcl_option_name(L, options, "access", lcl_access_names, CL_MEM_READ_WRITE);
    struct lcl_gl_object source = check_source(L, &lcl_gl_buffer_kind, 2, 0);
    if (source.size % type->size)
        lcl_error(L, "OpenGL buffer %u has %zu bytes, not a whole number of %s, which takes %zu",
                  source.id, source.size, type->name, type->size);
    struct lcl_context *context = lcl_option_context(L, options);
    struct lcl_block *block = lcl_unfilled_block(L, context, source.size);
    cl_int code;
    /* What the driver will not share, such as an empty buffer, is copied. */
    bool shared = source.size && lcl_gl_shares(L, context) &&
                  LCL_TRY_CREATE(block->storage.handle, code, clCreateFromGLBuffer, context->handle,
                                 CL_MEM_READ_WRITE, source.id)
                          .code == CL_SUCCESS;
    if (!shared) lcl_storage_obtain(L, &block->storage, context);
    lend(L, block, source, lcl_byte_region(source.size), shared);
    struct lcl_span *buffer = lcl_span_new(L, &lcl_buffer_class, block, type);
    buffer->access = access;
    return lcl_push(L, buffer);
}

/* Returns whether it is shared. Drivers refuse that for a texture that is not complete, as one
 * with no mipmaps is by default, and may for any level but the first. */
static bool obtain_image(lua_State *L, struct lcl_image *image,
                         const struct lcl_gl_object *source) {
    struct lcl_storage *storage = &image->block->storage;
    struct lcl_context *context = image->block->context;
    cl_image_format format = source->format->image;
    cl_int code;
    bool shared = lcl_gl_shares(L, context) &&
                  LCL_TRY_CREATE(storage->handle, code, clCreateFromGLTexture, context->handle,
                                 image->access, LCL_GL_TEXTURE_2D, source->level, source->id)
                          .code == CL_SUCCESS;
    const cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                       .image_width = (size_t)source->width,
                                       .image_height = (size_t)source->height};
    if (shared) {
        LCL_CALL(L, clGetImageInfo, storage->handle, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
    } else {
        lcl_check_format(L, context, format, description.image_type, image->access);
        LCL_OBTAIN(L, storage, clCreateImage, context->handle, image->access, &format, &description,
                   NULL);
    }
    image->format = lcl_describe_format(L, format);
    return shared;
}

static int new_texture(lua_State *L) {
    int options = LCL_OPTIONS(L, 2, "level", "access", "context");
    struct lcl_image *image = lcl_new(L, &lcl_image_class, 0);
    image->access = lcl_option_name(L, options, "access", lcl_access_names, CL_MEM_READ_WRITE);
    int level = 0;
    if (lcl_option(L, options, "level")) {
        level = (int)lcl_check_integer(L, -1, "level", 0, MOST_LEVELS - 1);
        lua_pop(L, 1);
    }
    struct lcl_gl_object source = check_source(L, &lcl_gl_texture_kind, 1, level);
    struct lcl_context *context = lcl_option_context(L, options);
    lcl_require_images(L, context);
    image->type = CL_MEM_OBJECT_IMAGE2D;
    image->dimensions = 2;
    image->size[0] = (size_t)source.width;
    image->size[1] = (size_t)source.height;
    image->size[2] = 1;
    image->block = lcl_ref(lcl_unfilled_block(L, context, source.size));
    image->block->is_image = true;
    bool shared = obtain_image(L, image, &source);
    lend(L, image->block, source, lcl_image_region(image), shared);
    return lcl_push(L, image);
}

const struct lcl_function lcl_gl_loan_functions[] = {
    {"buffer", new_buffer, 3}, {"texture", new_texture, 2}, {0}};
