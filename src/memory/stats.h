/* cl.memory_stats and cl.trim_memory. */
#ifndef LCL_MEMORY_STATS_H
#define LCL_MEMORY_STATS_H

#include "base/common.h"

extern const struct lcl_function lcl_stats_functions[];

#endif
