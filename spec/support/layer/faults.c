/* Counts the calls that pass, and picks the ones that fail. */
#include "layer.h"

#include <pthread.h>
#include <stdint.h>
#include <string.h>

enum { TALLIES = 509 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct fault call_fault, command_fault;
static const char *_Atomic fired;

/* Keyed by the address of the name, which is one literal for each entry point. */
static struct tally {
    const char *call;
    long count;
} tallies[TALLIES];

static void count(const char *call) {
    size_t i = (uintptr_t)call % TALLIES;
    while (tallies[i].call && tallies[i].call != call) i = (i + 1) % TALLIES;
    tallies[i].call = call;
    tallies[i].count++;
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool strikes(struct fault *fault, const char *call) {
    if (fault->repeats == 0 || !starts_with(call, fault->call) || --fault->countdown > 0)
        return false;
    fault->repeats--;
    fired = call;
    return true;
}

cl_int fault_enter(const char *call, int version) {
    if (version > 12 && layer_poses & POSE_1_2) {
        ledger_note_misuse("called on a 1.2 platform", call);
        return CL_INVALID_OPERATION;
    }
    pthread_mutex_lock(&lock);
    count(call);
    cl_int status = strikes(&call_fault, call) ? call_fault.code : CL_SUCCESS;
    pthread_mutex_unlock(&lock);
    return status;
}

bool fault_hits_command(const char *call) {
    pthread_mutex_lock(&lock);
    bool hit = strikes(&command_fault, call);
    pthread_mutex_unlock(&lock);
    return hit;
}

void fault_plan(bool command, struct fault fault) {
    pthread_mutex_lock(&lock);
    *(command ? &command_fault : &call_fault) = fault;
    fired = NULL;
    pthread_mutex_unlock(&lock);
}

const char *fault_fired(void) {
    return fired;
}

long fault_calls(const char *call) {
    long total = 0;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < TALLIES; i++)
        if (tallies[i].call && starts_with(tallies[i].call, call)) total += tallies[i].count;
    pthread_mutex_unlock(&lock);
    return total;
}
