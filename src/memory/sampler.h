/* Samplers. */
#ifndef LCL_MEMORY_SAMPLER_H
#define LCL_MEMORY_SAMPLER_H

#include "runtime/context.h"

struct lcl_sampler {
    struct lcl_object object;
    cl_sampler handle;
    struct lcl_context *context;
};

extern const struct lcl_class lcl_sampler_class;
extern const struct lcl_function lcl_sampler_functions[];

#endif
