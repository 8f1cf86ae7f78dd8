#include "array/run/skeletons.h"

#include "array/schedule/index.h"

extern const char lcl_map_cl[], lcl_map_flat_cl[], lcl_map_rows_cl[], lcl_transpose_cl[];

enum { LIGHT_WORK = 16, SHORTEST_SPAN = 1 << 13, LONGEST_SPAN = 1 << 17, STREAMED_FROM = 16 << 20 };

static struct lcl_event *launch_transposing(struct lcl_launcher *launcher, size_t size) {
    size_t tile = launcher->tuning.gpu ? 32 : 128, columns = launcher->step->domains[0].row,
           rows = size / columns;
    lcl_define(launcher, "ACROSS", (int64_t)LCL_MIN(launcher->tuning.group, 8));
    lcl_define(launcher, "TILE", (int64_t)tile);
    LCL_BUILD(launcher, launcher->step->form.width, lcl_transpose_cl);
    return LCL_LAUNCH(launcher, "transpose",
                      lcl_divide_up(rows, tile) * lcl_divide_up(columns, tile),
                      launcher->tuning.group, LCL_INDEX(rows), LCL_INDEX(columns));
}

/* The elements for one of a CPU's work-groups: enough to be worth handing out. */
static size_t cpu_span(const struct lcl_launcher *launcher, size_t size) {
    size_t weight = lcl_divide_up(launcher->step->count.work, LIGHT_WORK);
    size_t span = lcl_round_up(lcl_divide_up(size, 4 * launcher->tuning.units),
                               lcl_round_up(SHORTEST_SPAN / weight, 64));
    return LCL_MIN(span, LONGEST_SPAN);
}

/* Both fill in sizes_t from its fourth member on, and return the work-groups. */
static size_t share_flat(struct lcl_launcher *launcher, size_t size, int64_t *sizes) {
    size_t width = launcher->step->form.width, repeat = launcher->tuning.gpu && width == 1 ? 4 : 1;
    size_t span =
        launcher->tuning.gpu ? launcher->tuning.group * repeat * width : cpu_span(launcher, size);
    lcl_define(launcher, "REPEAT", (int64_t)repeat);
    sizes[0] = (int64_t)size, sizes[1] = (int64_t)span;
    return lcl_divide_up(size, span);
}

static size_t share_rows(const struct lcl_launcher *launcher, size_t size, int64_t *sizes) {
    const struct lcl_form *form = &launcher->step->form;
    size_t row = launcher->step->domains[0].row, height = launcher->step->domains[0].height;
    size_t piece = form->width, each = launcher->tuning.group;
    if (!launcher->tuning.gpu) {
        size_t span = cpu_span(launcher, size);
        piece = lcl_round_up(span / form->rows, form->width);
        each = LCL_MAX(piece / row, 1);
    }
    size_t across = LCL_MAX(row / piece, 1), down = lcl_divide_up(height, form->rows),
           tiles = size / (row * height) * down * across;
    const size_t plain[] = {tiles, each, row, height, piece};
    for (size_t i = 0; i < LCL_COUNT(plain); i++) *sizes++ = (int64_t)plain[i];
    lcl_put_divisor(lcl_put_divisor(sizes, across), down);
    return lcl_divide_up(tiles, each);
}

static struct lcl_event *launch_map(struct lcl_launcher *launcher) {
    enum { FLAT_SIZES = 5, ROW_SIZES = 14 };
    const struct lcl_step *step = launcher->step;
    size_t size = lcl_size_of(&step->domains[0].shape), group = launcher->tuning.group, border = 0;
    if (step->form.transposes) return launch_transposing(launcher, size);
    bool has_borders = false, by_rows = step->form.by_rows;
    LCL_EACH_IN(result, step, results) {
        if (result->old == LCL_NONE) continue;
        has_borders = true;
        border = LCL_MAX(border, (size_t)step->offsets[result->border_at]);
    }

    int64_t sizes[ROW_SIZES];
    size_t groups = (by_rows ? share_rows(launcher, size, sizes + 3)
                             : share_flat(launcher, size, sizes + 3)),
           border_span = launcher->tuning.gpu ? group : SHORTEST_SPAN;
    sizes[0] = (int64_t)groups, sizes[1] = (int64_t)LCL_MIN(border, border_span);
    sizes[2] = step->form.backwards;
    lcl_define(launcher, "BORDERS", has_borders);
    LCL_BUILD(launcher, step->form.width, by_rows ? lcl_map_rows_cl : lcl_map_flat_cl, lcl_map_cl);
    return LCL_LAUNCH(launcher, "map", groups + lcl_divide_up(border, border_span), group,
                      LCL_INDICES(sizes, by_rows ? ROW_SIZES : FLAT_SIZES));
}

static struct lcl_event *launch_reduction(struct lcl_launcher *launcher) {
    const struct lcl_division *d = &launcher->step->division;
    int64_t sizes[12] = {(int64_t)d->length, (int64_t)d->inner, (int64_t)d->span,
                         (int64_t)d->tasks,  (int64_t)d->each,  launcher->step->form.backwards};
    lcl_put_divisor(lcl_put_divisor(sizes + 6, lcl_divide_up(d->inner, d->strip * d->width)),
                    d->parts);
    lcl_define(launcher, "RUN", LCL_RUN);
    lcl_define(launcher, "STRIP", (int64_t)d->strip);
    lcl_define(launcher, "ACROSS", d->inner > 1);
    lcl_define(launcher, "PTX",
               (launcher->tuning.quirks & LCL_TAKES_PTX) && launcher->tuning.group >= 32);
    lcl_build_skeleton(launcher, d->width, NULL, 0);
    return LCL_LAUNCH(launcher, "reduce", lcl_divide_up(d->tasks, d->each), launcher->tuning.group,
                      LCL_INDICES(sizes, LCL_COUNT(sizes)));
}

static bool is_worth_streaming(const struct lcl_step *step) {
    size_t bytes = 0;
    LCL_EACH_IN(result, step, results)
        if (result->access != LCL_NONE) bytes += lcl_dtype_size(step->buffers[result->buffer].type);
    return bytes * lcl_size_of(&step->domains[0].shape) >= STREAMED_FROM;
}

struct lcl_event *lcl_launch_step(lua_State *L, const struct lcl_route *route,
                                  const struct lcl_tuning *tuning, const struct lcl_step *step) {
    struct lcl_launcher launcher;
    lcl_launcher_begin(L, &launcher, route, tuning, step);
    launcher.streams = !tuning->gpu && !step->form.transposes && is_worth_streaming(step);
    lcl_define(&launcher, "GROUP", (int64_t)launcher.tuning.group);
    return step->kind == LCL_REDUCE ? launch_reduction(&launcher) : launch_map(&launcher);
}
