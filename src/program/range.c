#include "program/range.h"

#include "base/arguments.h"
#include "runtime/command.h"

#include <string.h>

/* CPU drivers count groups in 32 bits, and abort past that. */
#define MOST_GROUPS ((size_t)UINT32_MAX)

static const char *show(lua_State *L, const size_t sizes[3], unsigned dimensions) {
    struct lcl_text *text = lcl_text_new(L);
    for (unsigned i = 0; i < dimensions; i++)
        lcl_text_list(L, text, lcl_format(L, "%zu", sizes[i]));
    return dimensions > 1 ? lcl_format(L, "{%s}", text->data) : text->data;
}

#define REFUSE(L, kernel, format, ...)                                                             \
    lcl_error(L, "kernel '%s': " format, (kernel)->signature->name, __VA_ARGS__)

static bool read_matching(lua_State *L, int table, const char *key, size_t low,
                          const struct lcl_kernel *kernel, unsigned dimensions, size_t out[3]) {
    unsigned count = lcl_option_triple(L, table, key, low, out);
    if (count && count != dimensions)
        REFUSE(L, kernel, "the %s has %u dimensions, and the range has %u", key, count, dimensions);
    return count;
}

static void apply_required_group(lua_State *L, const struct lcl_kernel *kernel,
                                 struct lcl_range *range) {
    const size_t *required = kernel->required_group;
    if (range->has_group && memcmp(range->group, required, sizeof range->group) != 0)
        REFUSE(L, kernel, "it requires the group %s, and was given %s", show(L, required, 3),
               show(L, range->group, range->dimensions));
    for (unsigned i = range->dimensions; i < 3; i++)
        if (required[i] != 1)
            REFUSE(L, kernel, "it requires the group %s, so its range needs %u dimensions",
                   show(L, required, 3), i + 1);
    memcpy(range->group, required, sizeof range->group);
    range->has_group = true;
}

static void fit_group(lua_State *L, const struct lcl_kernel *kernel, struct lcl_range *range,
                      bool pad) {
    for (unsigned i = 0; i < range->dimensions; i++) {
        if (range->size[i] % range->group[i] && !pad)
            REFUSE(
                L, kernel,
                "the group %s does not divide the range %s; set pad = true to round the range up",
                show(L, range->group, range->dimensions), show(L, range->size, range->dimensions));
        range->size[i] = lcl_round_up(range->size[i], range->group[i]);
    }
}

/* Without a group, the driver's choice can be counted on only for the even part of the width. */
static void check_group_count(lua_State *L, const struct lcl_kernel *kernel,
                              const struct lcl_range *range) {
    enum { SURE_GROUP = 64 };
    size_t items = lcl_multiply(L, lcl_multiply(L, range->size[0], range->size[1]), range->size[2]);
    if (items <= MOST_GROUPS) return;
    size_t group = range->has_group ? range->group[0] * range->group[1] * range->group[2]
                                    : LCL_MIN(range->size[0] & -range->size[0], SURE_GROUP);
    if (items / group > MOST_GROUPS)
        REFUSE(L, kernel, "the range %s is too large: the limit is %zu groups; give a larger group",
               show(L, range->size, range->dimensions), MOST_GROUPS);
}

int lcl_check_work_range(lua_State *L, int index, const struct lcl_kernel *kernel,
                         struct lcl_range *range) {
    static const char *const keys[] = {"group", "offset", "pad", "uses", LCL_ROUTE_KEYS, NULL};
    enum { GROUP = 1, OFFSET = 2, PAD = 4, LAUNCH_OPTIONS = ~7 };
    static const struct lcl_range single = {.size = {1, 1, 1}, .group = {1, 1, 1}};
    *range = single;
    int type = lua_type(L, index);
    if (type != LUA_TTABLE && type != LUA_TNUMBER)
        REFUSE(L, kernel,
               "the range comes first: expected an integer or {width, [height, [depth]]}, got %s",
               lcl_show(L, index));
    struct lcl_entries has = {0};
    if (type == LUA_TTABLE) has = lcl_check_entries(L, index, keys, UINT8_MAX);
    if (type == LUA_TTABLE && lua_getmetatable(L, index)) { /* which may supply anything */
        lua_pop(L, 1);
        has = (struct lcl_entries){.named = UINT64_MAX};
    }
    range->dimensions = has.items && has.items <= 3 && has.items == has.last
                            ? lcl_check_sizes(L, index, "range", 0, range->size, has.items)
                            : lcl_check_triple(L, index, "range", 0, range->size);
    range->has_group = (has.named & GROUP) &&
                       read_matching(L, index, "group", 1, kernel, range->dimensions, range->group);
    range->has_offset = (has.named & OFFSET) && read_matching(L, index, "offset", 0, kernel,
                                                              range->dimensions, range->offset);
    bool pad = (has.named & PAD) && lcl_option_flag(L, index, "pad", false);
    if (kernel->required_group[0]) apply_required_group(L, kernel, range);
    if (range->has_group) fit_group(L, kernel, range, pad);
    check_group_count(L, kernel, range);
    return has.named & (uint64_t)LAUNCH_OPTIONS ? index : 0;
}

/* The kernel's own work_group_size is not the bound: NVIDIA reports 256 and runs 1024. */
void lcl_check_group(lua_State *L, const struct lcl_kernel *kernel, const struct lcl_range *range,
                     const struct lcl_device *device) {
    size_t items = 1;
    for (unsigned i = 0; range->has_group && i < range->dimensions; i++) {
        if (range->group[i] <= device->max_item_sizes[i] &&
            (items *= range->group[i]) <= device->max_group_size)
            continue;
        REFUSE(L, kernel,
               "the group %s is too large: device '%s' takes at most %zu items, within %s",
               show(L, range->group, range->dimensions), device->name, device->max_group_size,
               show(L, device->max_item_sizes, 3));
    }
}

const size_t *lcl_group_for(const struct lcl_range *range, const struct lcl_device *device,
                            size_t *chosen) {
    enum { USUAL_GROUP = 256 };
    if (range->has_group) return range->group;
    if (range->dimensions > 1 || !lcl_has_quirk(device, LCL_CHOOSES_GROUPS_SLOWLY)) return NULL;
    *chosen = LCL_MIN(range->size[0], USUAL_GROUP);
    return range->size[0] <= USUAL_GROUP || range->size[0] % USUAL_GROUP == 0 ? chosen : NULL;
}
