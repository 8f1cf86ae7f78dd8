/* An expression in the user's own OpenCL C, as a function of named scalars. */
#ifndef LCL_ARRAY_GRAPH_SNIPPET_H
#define LCL_ARRAY_GRAPH_SNIPPET_H

#include "base/scratch.h"

/* The user's helpers. Between `opening` and `closing`, each name that they declare stands for
 * LCL_OWN(name), and their macros hold. So they meet no names of the library's, or of others. */
struct lcl_preamble {
    struct lcl_object object;
    uint64_t key;
    struct lcl_text *opening, *text, *closing;
};

struct lcl_snippet {
    struct lcl_object object;
    uint64_t key[2];           /* a digest of the rest */
    const char *result;        /* the name of its type */
    struct lcl_text *function; /* from the parameter list on */
    struct lcl_text *expression;
    struct lcl_text *hiding, *restoring; /* the macros that have the names of its parameters */
    struct lcl_preamble *preamble;       /* or NULL */
    const char *ending;                  /* follows the expression and its brackets */
};

#endif
