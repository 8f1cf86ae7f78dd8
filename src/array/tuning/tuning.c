#include "array/tuning/tuning.h"

#include <stdlib.h>
#include <string.h>

enum {
    SMALL = 1 << 15,
    LOCAL_BYTES_PER_ITEM = 96, /* the most that one scan or reduction takes */
};

struct style {
    struct lcl_object object;
    size_t largest_group;
    bool as_gpu, as_cpu, wide, large;
};

static struct style *style_of(lua_State *L, struct lcl_context *context) {
    static const struct lcl_class style_class = {sizeof(struct style), NULL, NULL};
    struct style *style = lcl_context_attachment(L, context, &style_class);
    if (style->largest_group) return style;
    style->largest_group = LCL_GOOD_GROUP;
    const char *words = getenv("LUA_OPENCL_ARRAY_STYLE");
    style->as_gpu = words && strstr(words, "gpu");
    style->as_cpu = words && strstr(words, "cpu");
    style->wide = words && strstr(words, "wide");
    style->large = words && strstr(words, "large");
    return style;
}

struct lcl_tuning lcl_tuning(lua_State *L, const struct lcl_queue *queue) {
    const struct style *style = style_of(L, queue->context);
    const struct lcl_device *device = queue->device;
    struct lcl_tuning tuning = {.quirks = device->quirks,
                                .wide = style->wide,
                                .units = device->compute_units,
                                .group = 1,
                                .small = style->large ? 0 : SMALL,
                                .parameter_bytes = device->parameter_bytes,
                                .local_bytes = device->local_bytes,
                                .max_allocation = queue->context->max_allocation};
    tuning.gpu = style->as_gpu || (tuning.quirks & LCL_SHORT_LOOPS) ||
                 (!style->as_cpu && !lcl_is_cpu(device));
    if (!tuning.gpu) tuning.quirks &= ~(unsigned)(LCL_GROUPS_START_IN_ORDER | LCL_TAKES_PTX);
    size_t most = LCL_MIN(LCL_MIN(device->max_group_size, style->largest_group),
                          device->local_bytes / LOCAL_BYTES_PER_ITEM);
    while (tuning.gpu && 2 * tuning.group <= most) tuning.group *= 2;
    return tuning;
}

void lcl_limit_groups(lua_State *L, const struct lcl_queue *queue, size_t group) {
    struct style *style = style_of(L, queue->context);
    style->largest_group = LCL_MAX(LCL_MIN(style->largest_group, group), 1);
}
