/* Pipes. */
#ifndef LCL_MEMORY_PIPE_H
#define LCL_MEMORY_PIPE_H

#include "memory/transfer.h"

struct lcl_pipe {
    struct lcl_object object;
    struct lcl_block *block;
    const struct lcl_type *type; /* byte for an adopted one */
    size_t packet_size;
};

extern const struct lcl_class lcl_pipe_class;
extern const struct lcl_function lcl_pipe_functions[];

#endif
