/* Asks a device's compiler about a program's source. That is built again with a small kernel for
 * each question, whose required work-group size is the answer. Nothing is launched. */
#ifndef LCL_PROGRAM_PROBE_H
#define LCL_PROGRAM_PROBE_H

#include "program/program.h"

struct lcl_probe {
    lua_State *L;
    struct lcl_context *context;
    const struct lcl_recipe *recipe;
    size_t unit; /* the source that gets the questions */
    struct lcl_text *text;
    unsigned questions, types;
    const struct lcl_program *built;
};

struct lcl_probe lcl_probe_begin(lua_State *L, struct lcl_context *context,
                                 const struct lcl_recipe *recipe, size_t unit);

/* `expression` is a constant below 2^45. Returns the question's number; they count from 0. */
unsigned lcl_probe_ask(struct lcl_probe *probe, const char *expression);

/* A name for the type of the lvalue `expression`, or if that is an array, of its elements. */
const char *lcl_probe_element(struct lcl_probe *probe, const char *expression);

/* False if the compiler refuses the questions. Any other failure is raised. */
bool lcl_probe_build(struct lcl_probe *probe);
size_t lcl_probe_answer(const struct lcl_probe *probe, unsigned question);

#endif
