/* The options that pick part of a transfer's ends: `rect` for buffers, `origin` and `size` for
 * images. */
#ifndef LCL_MEMORY_REGION_H
#define LCL_MEMORY_REGION_H

#include "memory/image.h"

/* Narrows both places to the option `rect`, and returns true if there is one. An end with no block
 * yet is given the size that it needs. `element` is the size that the option counts in. */
bool lcl_option_rect(lua_State *L, int options, size_t element, struct lcl_place *to,
                     struct lcl_place *from, struct lcl_region *region);

/* Narrows an image's place to the options `origin` and `size`. */
struct lcl_region lcl_option_image_region(lua_State *L, int options, const struct lcl_image *image,
                                          struct lcl_place *place);

/* Puts the place of an image that is copied to at the option `to`. */
void lcl_option_image_target(lua_State *L, int options, const struct lcl_image *image,
                             struct lcl_place *place, const struct lcl_region *region);

#endif
