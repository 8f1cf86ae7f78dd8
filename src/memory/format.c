#include "memory/format.h"

#include "base/arguments.h"
#include "base/scratch.h"
#include "memory/span.h"

#include <string.h>

const struct lcl_name lcl_channel_orders[] = {
    {"r", CL_R},
    {"a", CL_A},
    {"rg", CL_RG},
    {"ra", CL_RA},
    {"rgb", CL_RGB},
    {"rgba", CL_RGBA},
    {"bgra", CL_BGRA},
    {"argb", CL_ARGB},
    {"abgr", CL_ABGR},
    {"intensity", CL_INTENSITY},
    {"luminance", CL_LUMINANCE},
    {"rx", CL_Rx},
    {"rgx", CL_RGx},
    {"rgbx", CL_RGBx},
    {"depth", CL_DEPTH},
    {"srgb", CL_sRGB},
    {"srgbx", CL_sRGBx},
    {"srgba", CL_sRGBA},
    {"sbgra", CL_sBGRA},
    {NULL, 0},
};

const struct lcl_name lcl_channel_types[] = {
    {"snorm_int8", CL_SNORM_INT8},
    {"snorm_int16", CL_SNORM_INT16},
    {"unorm_int8", CL_UNORM_INT8},
    {"unorm_int16", CL_UNORM_INT16},
    {"unorm_short_565", CL_UNORM_SHORT_565},
    {"unorm_short_555", CL_UNORM_SHORT_555},
    {"unorm_int_101010", CL_UNORM_INT_101010},
    {"unorm_int_101010_2", CL_UNORM_INT_101010_2},
    {"signed_int8", CL_SIGNED_INT8},
    {"signed_int16", CL_SIGNED_INT16},
    {"signed_int32", CL_SIGNED_INT32},
    {"unsigned_int8", CL_UNSIGNED_INT8},
    {"unsigned_int16", CL_UNSIGNED_INT16},
    {"unsigned_int32", CL_UNSIGNED_INT32},
    {"half_float", CL_HALF_FLOAT},
    {"float", CL_FLOAT},
    {NULL, 0},
};

const struct lcl_name lcl_image_types[] = {
    {"image1d", CL_MEM_OBJECT_IMAGE1D},
    {"image1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY},
    {"image1d_buffer", CL_MEM_OBJECT_IMAGE1D_BUFFER},
    {"image2d", CL_MEM_OBJECT_IMAGE2D},
    {"image2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY},
    {"image3d", CL_MEM_OBJECT_IMAGE3D},
    {NULL, 0},
};

static size_t values_in_pixel(cl_image_format format) {
    switch (format.image_channel_data_type) {
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555:
    case CL_UNORM_INT_101010:
    case CL_UNORM_INT_101010_2: return 1;
    default: break;
    }
    switch (format.image_channel_order) {
    case CL_R:
    case CL_A:
    case CL_INTENSITY:
    case CL_LUMINANCE:
    case CL_DEPTH: return 1;
    case CL_RG:
    case CL_RA:
    case CL_Rx: return 2;
    case CL_RGB:
    case CL_RGx:
    case CL_sRGB: return 3;
    default: return 4;
    }
}

static enum lcl_scalar stored_scalar(cl_channel_type type) {
    switch (type) {
    case CL_SNORM_INT8:
    case CL_SIGNED_INT8: return LCL_CHAR;
    case CL_UNORM_INT8:
    case CL_UNSIGNED_INT8: return LCL_UCHAR;
    case CL_SNORM_INT16:
    case CL_SIGNED_INT16: return LCL_SHORT;
    case CL_UNORM_INT16:
    case CL_UNSIGNED_INT16:
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555: return LCL_USHORT;
    case CL_SIGNED_INT32: return LCL_INT;
    case CL_HALF_FLOAT: return LCL_HALF;
    case CL_FLOAT: return LCL_FLOAT;
    default: return LCL_UINT;
    }
}

static bool is_known(cl_image_format format) {
    return lcl_name_of(lcl_channel_orders, format.image_channel_order) &&
           lcl_name_of(lcl_channel_types, format.image_channel_data_type);
}

struct lcl_format lcl_describe_format(lua_State *L, cl_image_format format) {
    if (!is_known(format))
        lcl_error(L, "the image format with order 0x%x and type 0x%x is not a standard one",
                  format.image_channel_order, format.image_channel_data_type);
    return (struct lcl_format){format,
                               lcl_scalar_type(stored_scalar(format.image_channel_data_type)),
                               values_in_pixel(format)};
}

void lcl_require_images(lua_State *L, const struct lcl_context *context) {
    for (size_t i = 0; i < context->devices.count; i++) {
        struct lcl_device *device = context->devices.items[i];
        lcl_require(L, device, lcl_device_integer(L, device, CL_DEVICE_IMAGE_SUPPORT), "images");
        lcl_require(L, device,
                    !device->parent || !lcl_has_quirk(device, LCL_CRASHES_ON_SUB_DEVICE_IMAGES),
                    "images on a sub-device");
    }
}

static const cl_image_format *supported(lua_State *L, const struct lcl_context *context,
                                        cl_mem_object_type type, cl_mem_flags access,
                                        cl_uint *count) {
    *count = 0;
    LCL_CALL(L, clGetSupportedImageFormats, context->handle, access, type, 0, NULL, count);
    cl_image_format *formats = lcl_scratch(L, *count, sizeof *formats);
    if (*count)
        LCL_CALL(L, clGetSupportedImageFormats, context->handle, access, type, *count, formats,
                 NULL);
    return formats;
}

void lcl_check_format(lua_State *L, const struct lcl_context *context, cl_image_format format,
                      cl_mem_object_type type, cl_mem_flags access) {
    cl_uint count;
    const cl_image_format *formats = supported(L, context, type, access, &count);
    for (cl_uint i = 0; i < count; i++)
        if (memcmp(&formats[i], &format, sizeof format) == 0) return;
    lcl_require(L, lcl_first_device(context), false,
                lcl_format(L, "an %s of order \"%s\" and type \"%s\"; see context:image_formats()",
                           lcl_name_of(lcl_image_types, type),
                           lcl_name_of(lcl_channel_orders, format.image_channel_order),
                           lcl_name_of(lcl_channel_types, format.image_channel_data_type)));
}

bool lcl_fill_colour(const struct lcl_format *format, const void *pixel, cl_uint4 *colour) {
    if (format->format.image_channel_order != CL_RGBA) return false;
    switch (format->format.image_channel_data_type) {
    case CL_FLOAT:
    case CL_SIGNED_INT32:
    case CL_UNSIGNED_INT32: memcpy(colour, pixel, sizeof *colour); return true;
    case CL_UNORM_INT8:
        for (size_t i = 0; i < 4; i++)
            memcpy(&colour->s[i], &(float){(float)((const cl_uchar *)pixel)[i] / 255},
                   sizeof(float));
        return true;
    default: return false;
    }
}

static int image_formats(lua_State *L) {
    const struct lcl_context *context = lcl_self(L, &lcl_context_class);
    int options = LCL_OPTIONS(L, 2, "mem_type", "access");
    cl_ulong type = lcl_option_name(L, options, "mem_type", lcl_image_types, CL_MEM_OBJECT_IMAGE2D);
    cl_mem_flags access =
        lcl_option_name(L, options, "access", lcl_access_names, CL_MEM_READ_WRITE);
    cl_uint count = 0;
    const cl_image_format *formats = NULL;
    if (lcl_device_integer(L, lcl_first_device(context), CL_DEVICE_IMAGE_SUPPORT))
        formats = supported(L, context, (cl_mem_object_type)type, access, &count);
    lua_newtable(L);
    for (cl_uint i = 0; i < count; i++) {
        if (!is_known(formats[i])) continue;
        lua_createtable(L, 0, 2);
        lcl_push_name(L, lcl_channel_orders, formats[i].image_channel_order);
        lua_setfield(L, -2, "order");
        lcl_push_name(L, lcl_channel_types, formats[i].image_channel_data_type);
        lua_setfield(L, -2, "type");
        lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    }
    return 1;
}

const struct lcl_function lcl_format_methods[] = {{"image_formats", image_formats, 2}, {0}};
