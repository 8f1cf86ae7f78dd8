/* Images and image arrays. */
#ifndef LCL_MEMORY_IMAGE_H
#define LCL_MEMORY_IMAGE_H

#include "memory/format.h"
#include "memory/transfer.h"

struct lcl_image {
    struct lcl_object object;
    struct lcl_block *block;
    struct lcl_format format;
    cl_mem_object_type type;
    cl_mem_flags access;
    unsigned dimensions; /* not counting layers */
    size_t layers;       /* 0 unless it is an array */
    size_t size[3];      /* as OpenCL's regions have it: the dimensions, the layers, then ones */
};

extern const struct lcl_class lcl_image_class;
extern const struct lcl_function lcl_image_functions[];

/* Its whole contents as one end of a transfer, and as a region. */
struct lcl_place lcl_image_place(lua_State *L, const struct lcl_image *image);
struct lcl_region lcl_image_region(const struct lcl_image *image);

struct lcl_event *lcl_image_fill(lua_State *L, const struct lcl_route *route,
                                 const struct lcl_image *image, struct lcl_place place,
                                 struct lcl_region region, const void *pixel);

/* As lcl_transfer, but packed data that is shorter than the region fills its start. */
struct lcl_event *lcl_image_write(lua_State *L, const struct lcl_route *route, struct lcl_place to,
                                  struct lcl_place from, struct lcl_region region);

#endif
