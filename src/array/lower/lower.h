/* From a step to OpenCL C. A skeleton sees prelude.cl, PARAMS and ARGS, and for each phase k:
 *
 *     values_tk valuesk(PARAMS, place)     its results at a place_t: see place.cl
 *     void storek(PARAMS, place, values)   stores those that have a place in memory
 *
 * In a reduction, valuesk also takes the row's results so far, and what earlier phases carry.
 * An algorithm's input k is phase k. It has the type Tk, the vector type Vk, and VALUEk(i, count).
 */
#ifndef LCL_ARRAY_LOWER_LOWER_H
#define LCL_ARRAY_LOWER_LOWER_H

#include "array/schedule/step.h"

/* How the code is to be written. */
struct lcl_style {
    unsigned width;
    bool gpu, wide;
    bool streams;    /* the output is too large to be worth caching */
    unsigned quirks; /* the same for all of a context's programs, so not in the key */
};

/* Appends all that decides the code, and returns the new end. Here and below, `step` may be NULL.
 */
enum {
    LCL_MAX_STEP_KEY = 16 + 3 * LCL_MAX_INSTRUCTIONS + LCL_MAX_LINKS / 4 +
                       (4 + LCL_MAX_TERMS) * LCL_MAX_ACCESSES + LCL_MAX_BUFFERS +
                       4 * LCL_MAX_RESULTS
};
uint64_t *lcl_step_key(const struct lcl_step *step, struct lcl_style style, uint64_t *key);

/* It starts with the user's functions, which go before any macro. */
void lcl_render(lua_State *L, struct lcl_text *out, const struct lcl_step *step,
                struct lcl_style style);
void lcl_render_snippet(lua_State *L, struct lcl_text *out, const struct lcl_snippet *snippet,
                        const char *name);

/* The whole skeleton of a step that reduces. */
void lcl_render_reduction(lua_State *L, struct lcl_text *out, const struct lcl_step *step);

/* For cl.profile: the results as formulas, with arrays as letters and numbers as k. */
const char *lcl_describe_step(lua_State *L, const struct lcl_step *step);

#endif
