/* Image formats, and how their stored values appear in Lua. */
#ifndef LCL_MEMORY_FORMAT_H
#define LCL_MEMORY_FORMAT_H

#include "base/names.h"
#include "runtime/context.h"
#include "types/type.h"

extern const struct lcl_name lcl_channel_orders[], lcl_channel_types[], lcl_image_types[];

struct lcl_format {
    cl_image_format format;
    const struct lcl_type *type; /* of a stored value */
    size_t values;               /* in a pixel: its channels, or 1 if they are packed */
};

struct lcl_format lcl_describe_format(lua_State *L, cl_image_format format);

void lcl_require_images(lua_State *L, const struct lcl_context *context);

/* Raises unless the context has this format. */
void lcl_check_format(lua_State *L, const struct lcl_context *context, cl_image_format format,
                      cl_mem_object_type type, cl_mem_flags access);

/* The colour that makes clEnqueueFillImage store exactly `pixel`; false if none is sure to. */
bool lcl_fill_colour(const struct lcl_format *format, const void *pixel, cl_uint4 *colour);

/* context:image_formats */
extern const struct lcl_function lcl_format_methods[];

#endif
