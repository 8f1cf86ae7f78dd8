/* One level of a 2-D texture. */
#include "gl/object.h"

#include "base/error.h"
#include "base/scratch.h"
#include "memory/format.h"

enum {
    GL_TEXTURE_BINDING_2D = 0x8069,
    GL_TEXTURE_WIDTH = 0x1000,
    GL_TEXTURE_HEIGHT = 0x1001,
    GL_TEXTURE_INTERNAL_FORMAT = 0x1003,
    GL_TEXTURE_RED_SIZE = 0x805C,
    GL_READ_FRAMEBUFFER = 0x8CA8,
    GL_READ_FRAMEBUFFER_BINDING = 0x8CAA,
    GL_COLOR_ATTACHMENT0 = 0x8CE0,

    GL_RED = 0x1903,
    GL_RG = 0x8227,
    GL_RGBA = 0x1908,
    GL_RED_INTEGER = 0x8D94,
    GL_RG_INTEGER = 0x8228,
    GL_RGBA_INTEGER = 0x8D99,

    GL_BYTE = 0x1400,
    GL_UNSIGNED_BYTE = 0x1401,
    GL_SHORT = 0x1402,
    GL_UNSIGNED_SHORT = 0x1403,
    GL_INT = 0x1404,
    GL_UNSIGNED_INT = 0x1405,
    GL_FLOAT = 0x1406,
    GL_HALF_FLOAT = 0x140B,
};

/* The formats with one, two and four channels of a type. */
#define FAMILY(suffix, r, rg, rgba, integer, type, channel)                                        \
    {"GL_R" suffix, r, GL_RED##integer, type, {CL_R, channel}},                                    \
        {"GL_RG" suffix, rg, GL_RG##integer, type, {CL_RG, channel}}, {                            \
        "GL_RGBA" suffix, rgba, GL_RGBA##integer, type, {                                          \
            CL_RGBA, channel                                                                       \
        }                                                                                          \
    }

static const struct lcl_gl_format formats[] = {
    FAMILY("8", 0x8229, 0x822B, 0x8058, , GL_UNSIGNED_BYTE, CL_UNORM_INT8),
    FAMILY("16", 0x822A, 0x822C, 0x805B, , GL_UNSIGNED_SHORT, CL_UNORM_INT16),
    FAMILY("16F", 0x822D, 0x822F, 0x881A, , GL_HALF_FLOAT, CL_HALF_FLOAT),
    FAMILY("32F", 0x822E, 0x8230, 0x8814, , GL_FLOAT, CL_FLOAT),
    FAMILY("8I", 0x8231, 0x8237, 0x8D8E, _INTEGER, GL_BYTE, CL_SIGNED_INT8),
    FAMILY("8UI", 0x8232, 0x8238, 0x8D7C, _INTEGER, GL_UNSIGNED_BYTE, CL_UNSIGNED_INT8),
    FAMILY("16I", 0x8233, 0x8239, 0x8D88, _INTEGER, GL_SHORT, CL_SIGNED_INT16),
    FAMILY("16UI", 0x8234, 0x823A, 0x8D76, _INTEGER, GL_UNSIGNED_SHORT, CL_UNSIGNED_INT16),
    FAMILY("32I", 0x8235, 0x823B, 0x8D82, _INTEGER, GL_INT, CL_SIGNED_INT32),
    FAMILY("32UI", 0x8236, 0x823C, 0x8D70, _INTEGER, GL_UNSIGNED_INT, CL_UNSIGNED_INT32),
    {"GL_SRGB8_ALPHA8", 0x8C43, GL_RGBA, GL_UNSIGNED_BYTE, {CL_sRGBA, CL_UNORM_INT8}},
};

/* A texture may be given only its layout, as GL_RGBA, which leaves the precision to the driver. */
static const struct lcl_gl_format *find_format(lua_State *L, const struct lcl_gl_object *texture,
                                               int internal, int bits) {
    for (size_t i = 0; i < LCL_COUNT(formats); i++)
        if (formats[i].internal == internal ||
            (bits == 8 && formats[i].layout == (unsigned)internal &&
             formats[i].image.image_channel_data_type == CL_UNORM_INT8))
            return &formats[i];
    struct lcl_text *valid = lcl_text_new(L);
    for (size_t i = 0; i < LCL_COUNT(formats); i++) lcl_text_list(L, valid, formats[i].name);
    lcl_error(L, "OpenGL texture %u has the internal format 0x%04X; use one of %s", texture->id,
              (unsigned)internal, valid->data);
}

static unsigned bind(const struct lcl_gl *gl, unsigned id) {
    return lcl_gl_swap(gl, gl->BindTexture, LCL_GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D, id);
}

static int level_value(const struct lcl_gl *gl, int level, unsigned query) {
    int value = 0;
    gl->GetTexLevelParameteriv(LCL_GL_TEXTURE_2D, level, query, &value);
    return value;
}

static void measure(lua_State *L, const struct lcl_gl *gl, struct lcl_gl_object *texture) {
    if (!gl->IsTexture(texture->id))
        lcl_error(L, "the current OpenGL context has no texture %u", texture->id);
    lcl_gl_take_error(gl);
    unsigned before = bind(gl, texture->id);
    if (lcl_gl_take_error(gl))
        lcl_error(L, "OpenGL texture %u is not a GL_TEXTURE_2D", texture->id);
    texture->width = level_value(gl, texture->level, GL_TEXTURE_WIDTH);
    texture->height = level_value(gl, texture->level, GL_TEXTURE_HEIGHT);
    int internal = level_value(gl, texture->level, GL_TEXTURE_INTERNAL_FORMAT);
    int bits = level_value(gl, texture->level, GL_TEXTURE_RED_SIZE);
    gl->BindTexture(LCL_GL_TEXTURE_2D, before);
    if (lcl_gl_take_error(gl) || texture->width <= 0 || texture->height <= 0)
        lcl_error(L, "OpenGL texture %u has no pixels at level %d", texture->id, texture->level);
    texture->format = find_format(L, texture, internal, bits);
    struct lcl_format pixel = lcl_describe_format(L, texture->format->image);
    texture->size =
        (size_t)texture->width * (size_t)texture->height * pixel.values * pixel.type->size;
}

/* Alignment, row length, skipped rows, skipped pixels, and byte swapping, which ES lacks. */
enum { SETTINGS = 5 };

/* Where OpenGL puts or finds pixels. */
struct pixel_store {
    unsigned buffer;
    int settings[SETTINGS];
};

static const struct direction {
    unsigned buffer, buffer_query, settings[SETTINGS];
} pack = {0x88EB, 0x88ED, {0x0D05, 0x0D02, 0x0D03, 0x0D04, 0x0D00}},
  unpack = {0x88EC, 0x88EF, {0x0CF5, 0x0CF2, 0x0CF3, 0x0CF4, 0x0CF0}};

static const struct pixel_store packed_in_host_memory = {0, {1}};

static struct pixel_store swap_store(const struct lcl_gl *gl, const struct direction *direction,
                                     struct pixel_store wanted) {
    struct pixel_store before = {.buffer = lcl_gl_swap(gl, gl->BindBuffer, direction->buffer,
                                                       direction->buffer_query, wanted.buffer)};
    for (int i = 0; i < SETTINGS - gl->embedded; i++) {
        gl->GetIntegerv(direction->settings[i], &before.settings[i]);
        gl->PixelStorei(direction->settings[i], wanted.settings[i]);
    }
    return before;
}

/* ES has no glGetTexImage. */
static void read_through_framebuffer(const struct lcl_gl *gl, const struct lcl_gl_object *texture,
                                     void *bytes) {
    unsigned framebuffer = 0;
    gl->GenFramebuffers(1, &framebuffer);
    unsigned before = lcl_gl_swap(gl, gl->BindFramebuffer, GL_READ_FRAMEBUFFER,
                                  GL_READ_FRAMEBUFFER_BINDING, framebuffer);
    gl->FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, LCL_GL_TEXTURE_2D,
                             texture->id, texture->level);
    gl->ReadPixels(0, 0, texture->width, texture->height, texture->format->layout,
                   texture->format->type, bytes);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, before);
    gl->DeleteFramebuffers(1, &framebuffer);
}

static void read_pixels(const struct lcl_gl *gl, const struct lcl_gl_object *texture, void *bytes) {
    struct pixel_store store = swap_store(gl, &pack, packed_in_host_memory);
    if (gl->embedded) {
        read_through_framebuffer(gl, texture, bytes);
    } else {
        unsigned before = bind(gl, texture->id);
        gl->GetTexImage(LCL_GL_TEXTURE_2D, texture->level, texture->format->layout,
                        texture->format->type, bytes);
        gl->BindTexture(LCL_GL_TEXTURE_2D, before);
    }
    swap_store(gl, &pack, store);
}

static void write_pixels(const struct lcl_gl *gl, const struct lcl_gl_object *texture,
                         const void *bytes) {
    struct pixel_store store = swap_store(gl, &unpack, packed_in_host_memory);
    unsigned before = bind(gl, texture->id);
    gl->TexSubImage2D(LCL_GL_TEXTURE_2D, texture->level, 0, 0, texture->width, texture->height,
                      texture->format->layout, texture->format->type, bytes);
    gl->BindTexture(LCL_GL_TEXTURE_2D, before);
    swap_store(gl, &unpack, store);
}

const struct lcl_gl_kind lcl_gl_texture_kind = {"texture", measure, read_pixels, write_pixels};
