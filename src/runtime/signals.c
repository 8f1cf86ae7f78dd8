#include "runtime/signals.h"

#include "base/common.h"

#include <pthread.h>
#include <signal.h>

static const int kept[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGUSR1, SIGUSR2,
                           SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ};
static struct sigaction saved[LCL_COUNT(kept)];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void lcl_save_signals(void) {
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < LCL_COUNT(kept); i++) sigaction(kept[i], NULL, &saved[i]);
}

void lcl_restore_signals(void) {
    for (size_t i = 0; i < LCL_COUNT(kept); i++) sigaction(kept[i], &saved[i], NULL);
    pthread_mutex_unlock(&lock);
}
