#include "array/tuning/division.h"

#include <string.h>

enum {
    MOST_STEPS = LCL_RUN * LCL_RUN, /* vectors that one work-item takes */
    CPU_STRIP = 256,                /* vectors across, so that a CPU reads each row in long runs */
    CPU_GROUP_ELEMENTS = 1 << 16,
    WIDEST = 16,
    GPU_WIDTH = 4,
};

static size_t power_above(size_t number, size_t most) {
    size_t power = 1;
    while (power < number && power < most) power *= 2;
    return power;
}

/* Vectors run along `row`. A GPU's must fill it, unless it is the only one. */
static unsigned choose_width(const struct lcl_division *d, const struct lcl_tuning *tuning,
                             size_t width) {
    size_t row = d->inner > 1 ? d->inner : d->length;
    if (d->outer == 1 && d->inner == 1) return (unsigned)width;
    if (tuning->gpu) return row % width ? 1 : (unsigned)width;
    bool is_tiny = d->outer * d->length * d->inner < tuning->small / 4; /* and not worth a build */
    return row < (is_tiny ? width : GPU_WIDTH) ? 1 : (unsigned)power_above(row / 2 + 1, width);
}

/* Parts are as short as it takes to fill the device, unless that would only add a pass. */
static void divide_for_gpu(struct lcl_division *d, const struct lcl_tuning *tuning) {
    enum { GROUPS_PER_UNIT = 16, FEWEST_STEPS = 4, ONE_PASS_STEPS = 32, WARP = 32 };
    size_t group = tuning->group, step = d->inner > 1 ? 1 : d->width;
    size_t steps = lcl_divide_up(d->length, step);
    size_t results = d->outer * lcl_divide_up(d->inner, d->width);
    /* How many work-items each result would have, if they were to fill the device. */
    size_t share = lcl_divide_up(tuning->units * GROUPS_PER_UNIT * group, LCL_MAX(results, 1));
    size_t widest = d->inner > 1 ? group / power_above(results, LCL_MIN(WARP, group)) : group;
    size_t wanted =
        d->inner == 1 && d->length <= LCL_RUN * group
            ? lcl_divide_up(d->length, LCL_RUN) /* so that a row fits in registers */
            : LCL_MIN(steps / FEWEST_STEPS, d->inner > 1 ? share : LCL_MAX(share, WARP));
    size_t team = power_above(LCL_MAX(wanted, lcl_divide_up(steps, MOST_STEPS)), widest);
    size_t each_item = lcl_divide_up(steps, team);
    if (each_item > ONE_PASS_STEPS && share > team)
        each_item = LCL_MAX(each_item / lcl_divide_up(share, team), FEWEST_STEPS);
    each_item = lcl_round_up(LCL_MAX(each_item, 1), FEWEST_STEPS);
    d->span = LCL_MIN(each_item, MOST_STEPS) * team * step;
    d->parts = lcl_divide_up(d->length, d->span);
    d->tasks = results * d->parts;
    d->each = group / team;
}

static void divide_for_cpu(struct lcl_division *d) {
    d->span = (size_t)MOST_STEPS * (d->inner > 1 ? 1 : d->width);
    d->parts = lcl_divide_up(d->length, d->span);
    d->tasks = d->outer * d->parts * lcl_divide_up(d->inner, d->strip * d->width);
    size_t elements = LCL_MIN(d->length, d->span) * LCL_MIN(d->inner, d->strip * d->width);
    d->each = lcl_divide_up(CPU_GROUP_ELEMENTS, LCL_MAX(elements, 1));
}

void lcl_divide(struct lcl_division *d, const struct lcl_tuning *tuning, bool wide_vectors) {
    d->width = d->of_pairs
                   ? 1
                   : choose_width(d, tuning, tuning->gpu && !wide_vectors ? GPU_WIDTH : WIDEST);
    d->strip = tuning->group > 1 || d->inner == 1 ? 1 : CPU_STRIP;
    if (tuning->group > 1)
        divide_for_gpu(d, tuning);
    else
        divide_for_cpu(d);
}

struct lcl_division lcl_division_of(const struct lcl_node *reduction,
                                    const struct lcl_tuning *tuning) {
    const struct lcl_shape *shape = &reduction->inputs[0]->view.shape;
    struct lcl_division d = {lcl_size_between(shape, 0, reduction->axis),
                             lcl_size_between(shape, reduction->axis, reduction->end_axis),
                             .inner = lcl_size_between(shape, reduction->end_axis, shape->rank)};
    d.of_pairs = lcl_is_complex(reduction->view.type);
    lcl_divide(&d, tuning, false);
    return d;
}

bool lcl_is_one_run(const struct lcl_division *d, const struct lcl_tuning *tuning) {
    size_t width = d->inner > 1 ? 1 : d->width, lanes = width * lcl_team_size(d, tuning);
    return d->parts == 1 && d->length >= lanes && d->length <= LCL_RUN * lanes;
}

/* A double holds the sum of two floats well enough for rounding it again to be harmless. */
static void add_lanes(double *sums, const double *terms, size_t count, bool single) {
    for (size_t i = 0; i < count; i++)
        sums[i] = single ? (float)(sums[i] + terms[i]) : sums[i] + terms[i];
}

/* A team's vectors lie side by side, so all its members' lanes are one long vector here. */
static double add_part(const double *terms, size_t count, size_t width, size_t team, bool single) {
    enum { MOST_LANES = LCL_GOOD_GROUP * GPU_WIDTH };
    double total[MOST_LANES], run[MOST_LANES];
    size_t lanes = width * team, whole = count / width * width;
    memset(total, 0, lanes * sizeof *total);
    for (size_t at = 0; at < whole;) {
        memset(run, 0, lanes * sizeof *run);
        for (size_t i = 0; i < LCL_RUN && at < whole; i++, at += lanes)
            add_lanes(run, terms + at, LCL_MIN(lanes, whole - at), single);
        add_lanes(total, run, lanes, single);
    }
    add_lanes(total + width - (count - whole), terms + whole, count - whole, single);
    for (double *own = total; own < total + lanes; own += width)
        for (size_t apart = width / 2; apart > 0; apart /= 2)
            add_lanes(own, own + apart, apart, single);
    for (size_t apart = lanes / 2; apart >= width; apart /= 2)
        for (size_t i = 0; i < apart; i += width)
            add_lanes(total + i, total + i + apart, 1, single);
    return total[0];
}

double lcl_add_parts(const struct lcl_tuning *tuning, double *parts, size_t count, bool single) {
    while (count > 1) {
        struct lcl_division d = {.outer = 1, .length = count, .inner = 1};
        lcl_divide(&d, tuning, false);
        for (size_t i = 0; i < d.parts; i++)
            parts[i] = add_part(parts + i * d.span, LCL_MIN(d.span, count - i * d.span), d.width,
                                lcl_team_size(&d, tuning), single);
        count = d.parts;
    }
    return parts[0];
}
