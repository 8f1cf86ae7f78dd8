/* A driver's compiler takes over the process's signal handlers as it starts. It swallows some
 * signals, and at the first Ctrl-C removes every handler, even the one with which PoCL survives a
 * kernel's division by zero. So those that are not about faults are put back. */
#ifndef LCL_RUNTIME_SIGNALS_H
#define LCL_RUNTIME_SIGNALS_H

/* A pair around a driver call that may start its compiler. Nothing between them may raise. */
void lcl_save_signals(void);
void lcl_restore_signals(void);

#endif
