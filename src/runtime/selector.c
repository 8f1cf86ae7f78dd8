/* Choosing devices: cl.devices, cl.device and LUA_OPENCL_DEVICE. */
#include "runtime/device.h"

#include "base/arguments.h"
#include "base/scratch.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* With neither part set, it matches every device. */
struct selector {
    const char *text;
    bool indexed;
    lua_Integer index;
};

static bool matches(const struct selector *selector, const struct lcl_device *device,
                    size_t position) {
    if (selector->indexed) return selector->index == (lua_Integer)position + 1;
    if (!selector->text) return true;
    for (const struct lcl_name *type = lcl_device_types; type->name; type++)
        if (strcasecmp(selector->text, type->name) == 0) return device->type & type->value;
    return strcasestr(device->name, selector->text) ||
           strcasestr(device->platform->name, selector->text);
}

static struct lcl_list *select_all(lua_State *L, struct selector selector) {
    lcl_discover(L);
    const struct lcl_list *all = &lcl_state(L)->devices;
    if (selector.index < 0) selector.index += (lua_Integer)all->count + 1;
    struct lcl_list *chosen = lcl_scratch_list(L);
    for (size_t i = 0; i < all->count; i++)
        if (matches(&selector, all->items[i], i)) lcl_list_add(L, chosen, all->items[i]);
    return chosen;
}

/* Its place in lcl_device_types, where the best come first. */
static size_t type_rank(const struct lcl_device *device) {
    size_t place = 0;
    while (lcl_device_types[place].name && !(device->type & lcl_device_types[place].value)) place++;
    return place;
}

/* Whether it works counts for more than what it is. */
static size_t rank(const struct lcl_device *device) {
    enum { TYPES = 8 };
    size_t trouble = device->defect          ? 3
                     : !device->has_compiler ? 2
                                             : lcl_has_quirk(device, LCL_SHORT_LOOPS);
    return trouble * TYPES + type_rank(device);
}

_Noreturn static void no_match(lua_State *L, const char *wanted) {
    const struct lcl_list *all = &lcl_state(L)->devices;
    if (all->count == 0)
        lcl_error(L, "no OpenCL device was found; install your GPU's OpenCL driver, or PoCL to run "
                     "on the CPU (on Debian and Ubuntu: apt install pocl-opencl-icd)");
    struct lcl_text *listing = lcl_text_new(L);
    for (size_t i = 0; i < all->count; i++) {
        const struct lcl_device *device = all->items[i];
        const char *type = lcl_device_types[type_rank(device)].name;
        lcl_text_printf(L, listing, "\n  %zu: %s (%s, %s)", i + 1, device->name,
                        type ? type : "unknown", device->platform->name);
    }
    lcl_error(L, "no device matches %s; the devices are:%s", wanted, listing->data);
}

static struct lcl_device *select_best(lua_State *L, struct selector selector, const char *wanted) {
    const struct lcl_list *chosen = select_all(L, selector);
    if (chosen->count == 0) no_match(L, wanted);
    struct lcl_device *best = chosen->items[0];
    for (size_t i = 1; i < chosen->count; i++)
        if (rank(chosen->items[i]) < rank(best)) best = chosen->items[i];
    return best;
}

struct lcl_device *lcl_default_device(lua_State *L) {
    const char *setting = getenv("LUA_OPENCL_DEVICE");
    if (!setting) setting = "";
    struct selector selector = {.text = setting};
    selector.indexed = *setting && !setting[strspn(setting, "0123456789")];
    if (selector.indexed) selector.index = strtoll(setting, NULL, 10);
    return select_best(L, selector, lcl_format(L, "LUA_OPENCL_DEVICE=%s", setting));
}

static struct selector check_selector(lua_State *L) {
    struct selector selector = {0};
    selector.indexed = lcl_to_integer(L, 1, &selector.index);
    if (lua_type(L, 1) == LUA_TSTRING)
        selector.text = lcl_check_text(L, 1, "selector");
    else if (!selector.indexed && !lua_isnoneornil(L, 1))
        lcl_expected(L, 1, "selector",
                     "\"gpu\", \"cpu\", \"accelerator\", an index or part of a name");
    return selector;
}

static int devices(lua_State *L) {
    lcl_push_all(L, select_all(L, check_selector(L)));
    return 1;
}

static int device(lua_State *L) {
    return lcl_push(L, select_best(L, check_selector(L), lcl_show(L, 1)));
}

const struct lcl_function lcl_device_functions[] = {
    {"devices", devices, 1}, {"device", device, 1}, {0}};
