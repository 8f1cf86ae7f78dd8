/* How a reduction is shared out among work-items. That fixes the order in which it combines, so it
 * depends on the shape and the device alone. See lower/reduce.cl. */
#ifndef LCL_ARRAY_TUNING_DIVISION_H
#define LCL_ARRAY_TUNING_DIVISION_H

#include "array/graph/node.h"
#include "array/tuning/tuning.h"

enum { LCL_RUN = 16 };

struct lcl_division {
    size_t outer, length, inner; /* the sizes before, of and after the reduced axes */
    bool of_pairs;               /* complex numbers, which a fold takes one at a time */
    unsigned width;
    size_t strip;       /* vectors along `inner` in a task */
    size_t span, parts; /* the length is cut into so many parts of so many elements */
    size_t tasks, each; /* in all, and for one work-group */
};

/* Fills in all that follows `of_pairs`. Only a fold whose order does not matter may ask for
 * `wide_vectors`. */
void lcl_divide(struct lcl_division *division, const struct lcl_tuning *tuning, bool wide_vectors);

struct lcl_division lcl_division_of(const struct lcl_node *reduction,
                                    const struct lcl_tuning *tuning);

/* The work-items that share a task. */
static inline size_t lcl_team_size(const struct lcl_division *d, const struct lcl_tuning *tuning) {
    return tuning->group > 1 ? tuning->group / d->each : 1;
}

/* Whether each of a team's lanes takes at least one element of a result, and at most one run. */
bool lcl_is_one_run(const struct lcl_division *division, const struct lcl_tuning *tuning);

/* Whether the last vector of a row, which overlaps the one before, may reach into another task. */
static inline bool lcl_tasks_overlap(const struct lcl_division *d) {
    return d->inner > 1 ? d->inner % d->width != 0 : d->length % d->width && d->parts > 1;
}

/* The sum that further passes on the device would make of a first pass's parts, which it spoils.
 * With `single`, each step rounds to a float. */
double lcl_add_parts(const struct lcl_tuning *tuning, double *parts, size_t count, bool single);

#endif
