/* The header of NumPy's .npy format: a short prefix, then a Python dictionary as text. */
#ifndef LCL_FILES_NPY_H
#define LCL_FILES_NPY_H

#include "memory/operand.h"

#include <stdio.h>

enum { LCL_NPY_MESSAGE_SIZE = 200 };

struct lcl_npy_header {
    char kind; /* NumPy's letter: 'b', 'i', 'u', 'f' or 'c' */
    unsigned item_size;
    bool swapped; /* not in this machine's byte order */
    bool fortran_order;
    unsigned rank;
    size_t length[LCL_MAX_RANK];
    size_t byte_size; /* of the data */
};

/* Reads as far as the data. On failure, returns false and puts the reason in `message`. */
bool lcl_npy_read_header(FILE *file, struct lcl_npy_header *header,
                         char message[LCL_NPY_MESSAGE_SIZE]);

/* Writes a version 1 header for row-major data in this machine's byte order. */
bool lcl_npy_write_header(FILE *file, const struct lcl_npy_header *header);

#endif
