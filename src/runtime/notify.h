/* Events in event loops: a descriptor to poll, and callbacks that run only in cl.dispatch. */
#ifndef LCL_RUNTIME_NOTIFY_H
#define LCL_RUNTIME_NOTIFY_H

#include "runtime/event.h"

extern const struct lcl_function lcl_notify_methods[];
extern const struct lcl_function lcl_notify_functions[];

void lcl_signal_drop(struct lcl_signal *signal);

#endif
