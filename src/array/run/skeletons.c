#include "array/run/skeletons.h"

#include "array/schedule/settle.h"

extern const char lcl_map_cl[], lcl_transpose_cl[];

enum { SHORTEST_SPAN = 1 << 13, LONGEST_SPAN = 1 << 17, STREAMED_FROM = 16 << 20 };

static struct lcl_event *launch_transposing(struct lcl_launcher *launcher, size_t size) {
    size_t tile = launcher->tuning.gpu ? 32 : 128, columns = launcher->step->domains[0].row,
           rows = size / columns;
    lcl_define(launcher, "ACROSS", (int64_t)LCL_MIN(launcher->tuning.group, 8));
    lcl_define(launcher, "TILE", (int64_t)tile);
    LCL_BUILD(launcher, lcl_step_width(launcher->step, &launcher->tuning), lcl_transpose_cl);
    return LCL_LAUNCH(launcher, "transpose",
                      lcl_divide_up(rows, tile) * lcl_divide_up(columns, tile),
                      launcher->tuning.group, LCL_INDEX(rows), LCL_INDEX(columns));
}

static struct lcl_event *launch_map(struct lcl_launcher *launcher) {
    const struct lcl_step *step = launcher->step;
    size_t size = lcl_size_of(&step->domains[0].shape), group = launcher->tuning.group, bytes = 0,
           border = 0;
    bool has_borders = false;
    LCL_EACH_IN(result, step, results) {
        bytes += size * lcl_dtype_size(step->buffers[result->buffer].type);
        has_borders |= result->old != LCL_NONE;
        if (result->old != LCL_NONE)
            border = LCL_MAX(border, (size_t)step->offsets[result->border_at]);
    }
    if (!has_borders && lcl_has_transposed(step)) return launch_transposing(launcher, size);
    unsigned width = lcl_step_width(step, &launcher->tuning),
             repeat = launcher->tuning.gpu && width == 1 ? 4 : 1;
    size_t span = group * repeat * width,
           border_span = launcher->tuning.gpu ? group : SHORTEST_SPAN;
    if (!launcher->tuning.gpu) {
        span = LCL_MIN(lcl_round_up(lcl_divide_up(size, 4 * launcher->tuning.units), SHORTEST_SPAN),
                       LONGEST_SPAN);
        launcher->streams = bytes >= STREAMED_FROM;
    }
    lcl_define(launcher, "REPEAT", repeat);
    lcl_define(launcher, "BORDERS", has_borders);
    LCL_BUILD(launcher, width, lcl_map_cl);
    size_t groups = lcl_divide_up(size, span);
    return LCL_LAUNCH(launcher, "map", groups + lcl_divide_up(border, border_span), group,
                      LCL_INDEX(size), LCL_INDEX(span), LCL_INDEX(LCL_MIN(border, border_span)));
}

static struct lcl_event *launch_reduction(struct lcl_launcher *launcher) {
    const struct lcl_division *d = &launcher->step->division;
    const cl_ulong sizes[] = {d->length, d->inner, d->parts,
                              d->span,   d->tasks, d->each}; /* sizes_t */
    lcl_define(launcher, "RUN", LCL_RUN);
    lcl_define(launcher, "STRIP", (int64_t)d->strip);
    lcl_define(launcher, "NARROW", d->strip <= LCL_NARROW_STRIP);
    lcl_define(launcher, "ACROSS", d->inner > 1);
    lcl_define(launcher, "EVEN", d->inner > 1 ? d->inner % d->width == 0 : launcher->tuning.gpu);
    lcl_build_skeleton(launcher, d->width, NULL, 0);
    return LCL_LAUNCH(launcher, "reduce", lcl_divide_up(d->tasks, d->each), launcher->tuning.group,
                      LCL_BYTES(sizes, sizeof sizes));
}

struct lcl_event *lcl_launch_step(lua_State *L, const struct lcl_route *route,
                                  const struct lcl_tuning *tuning, const struct lcl_step *step) {
    struct lcl_launcher launcher;
    lcl_launcher_begin(L, &launcher, route, tuning, step);
    lcl_define(&launcher, "GROUP", (int64_t)launcher.tuning.group);
    return step->kind == LCL_REDUCE ? launch_reduction(&launcher) : launch_map(&launcher);
}
