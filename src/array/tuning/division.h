/* How a reduction is shared out among work-items. That fixes the order in which it combines, so it
 * depends on the shape and the device alone. See lower/reduce.cl. */
#ifndef LCL_ARRAY_TUNING_DIVISION_H
#define LCL_ARRAY_TUNING_DIVISION_H

#include "array/tuning/tuning.h"

enum {
    LCL_RUN = 16,
    LCL_NARROW_STRIP =
        8, /* up to this many vectors, a strip is the whole row and stays in registers */
};

struct lcl_division {
    size_t outer, length, inner; /* the sizes before, of and after the reduced axes */
    unsigned width;
    size_t strip;       /* vectors along `inner` in a task */
    size_t span, parts; /* the length is cut into so many parts of so many elements */
    size_t tasks, each; /* in all, and for one work-group */
};

/* Fills in all that follows `inner`. Only a fold whose order does not matter may ask for
 * `wide_vectors`. */
void lcl_divide(struct lcl_division *division, const struct lcl_tuning *tuning, bool wide_vectors);

/* The sum that further passes on the device would make of a first pass's parts, which it spoils.
 * With `single`, each step rounds to a float. */
double lcl_add_parts(const struct lcl_tuning *tuning, double *parts, size_t count, bool single);

#endif
