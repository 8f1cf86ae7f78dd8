/* The methods that buffers and images share: read, write, fill and copy, plain and queued. */
#ifndef LCL_MEMORY_COMMANDS_H
#define LCL_MEMORY_COMMANDS_H

#include "memory/transfer.h"

extern const struct lcl_function lcl_memory_commands[];

/* cl.migrate */
extern const struct lcl_function lcl_memory_functions[];

#endif
