#include "array/kernels/scan_tiles.h"

#include <time.h>

extern const char lcl_scan_tiles_cl[];

enum {
    GPU_ROWS = 8,
    GPU_GROUPS_PER_UNIT = 8,
    SHORT_LINE = 2048, /* many lines shorter than this get small tiles */
    SHORT_GROUP = 64,
    SHORT_LOOP_TILES = 64,
    CPU_WIDTH = 16,
    CPU_ROWS = 2,
    CPU_GROUPS_PER_UNIT = 4,
    CPU_PARTS = 256, /* more than the cores need, which keeps each part's float sum short */
    CPU_SHORTEST_PART = 1 << 15,
};

void lcl_define_fold(struct lcl_launcher *launcher, const char *type, enum lcl_fold fold,
                     const uint64_t neutral[2]) {
    static const char *const words[] = {"NEUTRAL_0", "NEUTRAL_1", "NEUTRAL_2", "NEUTRAL_3"};
    lcl_define_text(launcher, "E", type);
    lcl_define(launcher, "SUM", fold == LCL_SUM);
    lcl_define(launcher, "PRODUCT", fold == LCL_PRODUCT);
    for (size_t i = 0; i < LCL_COUNT(words); i++)
        lcl_define(launcher, words[i], (uint32_t)(neutral[i / 2] >> i % 2 * 32));
}

/* Dividing a line costs a second pass, so that is done only if the lines leave the device idle. */
static size_t wanted_parts(const struct lcl_tiles *tiles) {
    const struct lcl_tuning *tuning = &tiles->launcher->tuning;
    size_t groups = GPU_GROUPS_PER_UNIT * tuning->units;
    if (tuning->gpu) return tiles->lines > 1 ? LCL_MAX(groups / tiles->lines, 1) : groups;
    if (tiles->lines >= CPU_GROUPS_PER_UNIT * tuning->units) return 1;
    return LCL_MIN(lcl_divide_up(tiles->length, CPU_SHORTEST_PART), CPU_PARTS);
}

void lcl_tiles_build(struct lcl_tiles *tiles, const char *skeleton, enum lcl_dtype type,
                     bool may_chain) {
    struct lcl_launcher *launcher = tiles->launcher;
    bool gpu = launcher->tuning.gpu, small = gpu && tiles->lines > 1 && tiles->length < SHORT_LINE;
    unsigned width = !gpu ? CPU_WIDTH : lcl_dtype_size(type) == sizeof(cl_long) ? 2 : 4;
    if (lcl_is_complex(type)) width = 1;
    unsigned rows = !gpu ? CPU_ROWS * CPU_WIDTH / width : small ? 1 : GPU_ROWS;
    tiles->group = small ? LCL_MIN(launcher->tuning.group, SHORT_GROUP) : launcher->tuning.group;
    size_t sum_size = LCL_MAX(tiles->sum_size, sizeof(cl_ulong));
    while (gpu && tiles->group * (rows + 3) * sum_size > launcher->tuning.local_bytes) {
        if (rows == 1) tiles->group /= 2;
        rows = LCL_MAX(rows / 2, 1);
    }
    tiles->chained =
        may_chain && (launcher->tuning.quirks & LCL_GROUPS_START_IN_ORDER) && tiles->lines == 1;
    size_t tile = tiles->group * rows * width;
    tiles->span = tiles->chained
                      ? tile
                      : lcl_round_up(lcl_divide_up(tiles->length, wanted_parts(tiles)), tile);
    if (launcher->tuning.quirks & LCL_SHORT_LOOPS)
        tiles->span = LCL_MIN(tiles->span, SHORT_LOOP_TILES * tile);
    tiles->parts = lcl_divide_up(tiles->length, tiles->span);

    /* Chained: the grand total, then a slot of two sums for each node of the tree of totals. */
    struct lcl_shape words =
        lcl_line((tiles->chained ? 4 : tiles->lines) * tiles->parts * sum_size / sizeof(cl_ulong));
    tiles->board = tiles->lines == 1 || tiles->parts > 1
                       ? lcl_new_view(launcher->L, launcher->route.queue, LCL_UINT64, &words).block
                       : NULL;
    lcl_define(launcher, "GROUP", (int64_t)tiles->group);
    lcl_define(launcher, "ROWS", rows);
    lcl_define(launcher, "ALIGNED", tiles->lines == 1 || tiles->length % width == 0);
    lcl_define(launcher, "CHAINED", tiles->chained);
    LCL_BUILD(launcher, width, lcl_scan_combine_cl, lcl_scan_tiles_cl, skeleton);
}

/* 64 bits that neither an earlier launch nor anyone's data can be expected to have left. */
static uint64_t new_stamp(lua_State *L) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const uint64_t sources[] = {++lcl_state(L)->serial, (uintptr_t)L, (uint64_t)now.tv_sec,
                                (uint64_t)now.tv_nsec};
    return lcl_hash(LCL_HASH_START, sources, sizeof sources) | 1;
}

void lcl_tiles_run(struct lcl_tiles *tiles, const char *kernel, struct lcl_block *out) {
    LCL_LAUNCH(tiles->launcher, kernel, tiles->lines * tiles->parts, tiles->group, LCL_OUT(out),
               LCL_INDEX(tiles->length), LCL_INDEX(tiles->span), LCL_VALUE(cl_uint, tiles->parts),
               LCL_IN_OUT(tiles->board),
               LCL_VALUE(cl_ulong, tiles->chained ? new_stamp(tiles->launcher->L) : 0));
}
