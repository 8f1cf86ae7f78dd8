#include "memory/region.h"

#include "base/arguments.h"
#include "base/scratch.h"

#include <string.h>

static const char *show(lua_State *L, const size_t triple[3]) {
    return lcl_format(L, "{%zu, %zu, %zu}", triple[0], triple[1], triple[2]);
}

/* Reads the position of a corner as offsets from 0. */
static void read_corner(lua_State *L, int options, const char *key, const size_t shape[3],
                        size_t corner[3]) {
    memset(corner, 0, 3 * sizeof *corner);
    if (!lcl_option(L, options, key)) return;
    bool is_list = lua_istable(L, -1);
    size_t count = is_list ? lcl_check_list(L, -1, key, 3) : 1;
    for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
        if (is_list)
            lua_geti(L, -1, (lua_Integer)i + 1);
        else
            lua_pushvalue(L, -1);
        corner[i] = lcl_check_position(L, -1, key, LCL_MAX(shape[i], 1));
    }
    lua_pop(L, 1);
}

static void check_inside(lua_State *L, const char *key, const size_t corner[3],
                         const size_t size[3], const size_t shape[3]) {
    for (size_t i = 0; i < 3; i++)
        if (corner[i] + size[i] > shape[i])
            lcl_error(L, "a region of size %s at %s %s is out of range for shape %s", show(L, size),
                      key, show(L, (size_t[]){corner[0] + 1, corner[1] + 1, corner[2] + 1}),
                      show(L, shape));
}

static void narrow(lua_State *L, int rect, const char *key, const char *shape_key,
                   const struct lcl_region *region, struct lcl_place *place) {
    size_t shape[3] = {region->size[0], region->size[1], region->size[2]}, corner[3];
    lcl_option_triple(L, rect, shape_key, 0, shape);
    read_corner(L, rect, key, shape, corner);
    check_inside(L, key, corner, region->size, shape);
    place->pitch[0] = lcl_multiply(L, shape[0], region->element);
    place->pitch[1] = lcl_multiply(L, shape[1], place->pitch[0]);
    size_t needed = lcl_multiply(L, shape[2], place->pitch[1]);
    if (!place->block) place->size = needed;
    if (needed > place->size)
        lcl_error(L, "rect: %s %s takes %zu elements, and that end has %zu", shape_key,
                  show(L, shape), needed / region->element, place->size / region->element);
    place->offset +=
        corner[0] * region->element + corner[1] * place->pitch[0] + corner[2] * place->pitch[1];
}

bool lcl_option_rect(lua_State *L, int options, size_t element, struct lcl_place *to,
                     struct lcl_place *from, struct lcl_region *region) {
    if (!lcl_option(L, options, "rect")) return false;
    int rect = LCL_OPTIONS(L, -1, "size", "from", "to", "from_shape", "to_shape");
    *region = (struct lcl_region){{1, 1, 1}, element};
    if (!lcl_option_triple(L, rect, "size", 0, region->size))
        lcl_error(L, "rect: the option 'size' is needed, as {width, height, [depth]}");
    narrow(L, rect, "from", "from_shape", region, from);
    narrow(L, rect, "to", "to_shape", region, to);
    lua_pop(L, 1);
    return true;
}

struct lcl_region lcl_option_image_region(lua_State *L, int options, const struct lcl_image *image,
                                          struct lcl_place *place) {
    struct lcl_region region = lcl_image_region(image);
    read_corner(L, options, "origin", image->size, place->origin);
    for (size_t i = 0; i < 3; i++) region.size[i] -= place->origin[i];
    lcl_option_triple(L, options, "size", 0, region.size);
    check_inside(L, "origin", place->origin, region.size, image->size);
    place->size = lcl_region_bytes(&region);
    return region;
}

void lcl_option_image_target(lua_State *L, int options, const struct lcl_image *image,
                             struct lcl_place *place, const struct lcl_region *region) {
    read_corner(L, options, "to", image->size, place->origin);
    check_inside(L, "to", place->origin, region->size, image->size);
}
