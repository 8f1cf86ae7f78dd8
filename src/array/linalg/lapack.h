/* LAPACK's work on a stack of matrices in host memory. LAPACK stores a matrix column by column,
 * so it takes a row-major one of n rows and m columns for its transpose, of m rows. */
#ifndef LCL_ARRAY_LINALG_LAPACK_H
#define LCL_ARRAY_LINALG_LAPACK_H

#include "array/graph/dtype.h"

enum { LCL_MOST_OPERANDS = 4, LCL_LAPACK_ROUTINES = 9, LCL_WORKSPACES = 3 };

struct lcl_factoring;

struct lcl_factorisation {
    const char *name;
    /* Returns what is wrong with the matrix, or NULL. */
    const char *(*run)(struct lcl_factoring *f);
    char option;
    bool iterates; /* and so needs a workspace of several matrices */
    /* The first letter is for an input that is used up ('-') or becomes a result ('+'), or for a
     * result of the matrix's type ('=') or of its real one ('.'), or a count ('#'). The rest are
     * the lengths in row-major order: m, n, k for the less and l for the greater of those, and r
     * for the right-hand sides. */
    const char *operands[LCL_MOST_OPERANDS + 1];
};

/* Ends with a NULL name. */
extern const struct lcl_factorisation lcl_factorisations[];

struct lcl_factoring {
    lua_State *L;
    const struct lcl_factorisation *kind;
    enum lcl_dtype type;
    int m, n, k, l, r;
    double tolerance;
    char *operands[LCL_MOST_OPERANDS]; /* of the present matrix */
    size_t steps[LCL_MOST_OPERANDS];   /* bytes to the next */

    /* Kept from one matrix to the next. */
    bool refused;
    void *line; /* k pivots or reflectors' factors */
    struct lcl_workspace {
        void *data;
        int size;
    } workspaces[LCL_LAPACK_ROUTINES][LCL_WORKSPACES];
};

/* Raises, saying what to install, unless LAPACK loads. */
void lcl_require_lapack(lua_State *L);

/* Goes through `count` matrices. Returns NULL, or what is wrong with the one at `number`. */
const char *lcl_factorise(struct lcl_factoring *f, size_t count, size_t *number);

#endif
