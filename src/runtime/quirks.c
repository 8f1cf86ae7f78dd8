#include "runtime/quirks.h"

#include <stdlib.h>
#include <string.h>

#include "base/scratch.h"
#include "runtime/device.h"

#define POCL "Portable Computing Language"

static const struct driver {
    const char *platform;
    const char *device; /* a part of its name or version */
    unsigned fixed_in;  /* the first driver version without them, as 710 for 7.1; or 0 */
    unsigned quirks;
} drivers[] = {
    {POCL, "", 0,
     LCL_LINK_DROPS_ARGUMENT_INFO | LCL_CRASHES_ON_SUB_DEVICE_IMAGES | LCL_FREES_BUSY_SUB_BUFFERS |
         LCL_WRONG_VECTOR_ANGLES},
    {POCL, "", 0, LCL_SLOW_POWERS},
    {POCL, "", 710, LCL_WRONG_DOUBLE_REMAINDERS | LCL_WRONG_VECTOR_POWERS},
    {POCL, "pocl-remote", 0,
     LCL_HIDES_REQUIRED_GROUP | LCL_IGNORES_SUB_BUFFER_ORIGIN | LCL_IGNORES_HOST_PITCHES |
         LCL_IGNORES_HEADERS},
    {"Oclgrind", "", 0, LCL_BREAKS_MASKS | LCL_FLUSH_BLOCKS},
    {"rusticl", "", 0,
     LCL_LINK_NEEDS_ONE_VERSION | LCL_WRONG_BYTE_FOLDS | LCL_FINISH_RETURNS_EARLY |
         LCL_WRONG_GAMMA_LIMITS},
    {"rusticl", "", 2320, LCL_FAKE_TIMES},
    {"rusticl", "llvmpipe", 0, LCL_SHORT_LOOPS},
    {"NVIDIA CUDA", "", 0,
     LCL_BREAKS_WITHOUT_PARAMETERS | LCL_CRASHES_ON_GATED_MIGRATION |
         LCL_CRASHES_ON_OVERLAPPING_SUB_BUFFERS | LCL_SHORT_FILLS | LCL_KEEPS_SVM_ARGUMENTS |
         LCL_FAILURES_SPREAD | LCL_GROUPS_START_IN_ORDER | LCL_TAKES_PTX | LCL_STARTS_UNFLUSHED |
         LCL_CHOOSES_GROUPS_SLOWLY},
    {"NVIDIA CUDA", "H100", 0, LCL_WANTS_LARGE_TILES},
};

const struct lcl_name lcl_quirk_names[] = {
    {"link_drops_argument_info", LCL_LINK_DROPS_ARGUMENT_INFO},
    {"link_needs_one_version", LCL_LINK_NEEDS_ONE_VERSION},
    {"breaks_without_parameters", LCL_BREAKS_WITHOUT_PARAMETERS},
    {"hides_required_group", LCL_HIDES_REQUIRED_GROUP},
    {"breaks_masks", LCL_BREAKS_MASKS},
    {"wrong_double_remainders", LCL_WRONG_DOUBLE_REMAINDERS},
    {"wrong_vector_angles", LCL_WRONG_VECTOR_ANGLES},
    {"wrong_vector_powers", LCL_WRONG_VECTOR_POWERS},
    {"wrong_byte_folds", LCL_WRONG_BYTE_FOLDS},
    {"short_loops", LCL_SHORT_LOOPS},
    {"finish_returns_early", LCL_FINISH_RETURNS_EARLY},
    {"flush_blocks", LCL_FLUSH_BLOCKS},
    {"crashes_on_gated_migration", LCL_CRASHES_ON_GATED_MIGRATION},
    {"crashes_on_sub_device_images", LCL_CRASHES_ON_SUB_DEVICE_IMAGES},
    {"crashes_on_overlapping_sub_buffers", LCL_CRASHES_ON_OVERLAPPING_SUB_BUFFERS},
    {"frees_busy_sub_buffers", LCL_FREES_BUSY_SUB_BUFFERS},
    {"ignores_sub_buffer_origin", LCL_IGNORES_SUB_BUFFER_ORIGIN},
    {"ignores_host_pitches", LCL_IGNORES_HOST_PITCHES},
    {"ignores_headers", LCL_IGNORES_HEADERS},
    {"short_fills", LCL_SHORT_FILLS},
    {"keeps_svm_arguments", LCL_KEEPS_SVM_ARGUMENTS},
    {"fake_times", LCL_FAKE_TIMES},
    {"wrong_gamma_limits", LCL_WRONG_GAMMA_LIMITS},
    {"chooses_groups_slowly", LCL_CHOOSES_GROUPS_SLOWLY},
    {"failures_spread", LCL_FAILURES_SPREAD},
    {"groups_start_in_order", LCL_GROUPS_START_IN_ORDER},
    {"takes_ptx", LCL_TAKES_PTX},
    {"starts_unflushed", LCL_STARTS_UNFLUSHED},
    {"slow_powers", LCL_SLOW_POWERS},
    {"wants_large_tiles", LCL_WANTS_LARGE_TILES},
    {NULL, 0},
};

static unsigned apply_setting(lua_State *L, unsigned quirks) {
    const char *words = getenv("LUA_OPENCL_QUIRKS");
    for (size_t size; words && (size = strcspn(words += strspn(words, " ,"), " ,"));
         words += size) {
        bool removes = *words == '-';
        lua_pushlstring(L, words + removes, size - removes);
        unsigned quirk = (unsigned)lcl_check_name(L, -1, "LUA_OPENCL_QUIRKS", lcl_quirk_names);
        lua_pop(L, 1);
        quirks = removes ? quirks & ~quirk : quirks | quirk;
    }
    return quirks;
}

unsigned lcl_find_quirks(lua_State *L, struct lcl_device *device, const char *device_version) {
    const char *title = lcl_format(L, "%s %s", device->name, device_version);
    unsigned version =
        lcl_parse_version(lcl_ask_string(L, lcl_query_device, device, CL_DRIVER_VERSION));
    unsigned quirks = 0;
    for (const struct driver *row = drivers; row < drivers + LCL_COUNT(drivers); row++)
        if (strcmp(device->platform->name, row->platform) == 0 && strstr(title, row->device) &&
            (!row->fixed_in || version < row->fixed_in))
            quirks |= row->quirks;
    return apply_setting(L, quirks);
}
