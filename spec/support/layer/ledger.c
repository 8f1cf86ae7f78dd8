/* The references that the application holds, by handle. */
#include "layer.h"

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { BUCKETS = 16381 };

struct entry {
    struct entry *next;
    void *handle;
    long references;
    size_t bytes;
    enum kind kind;
    bool failed;
    void *arguments[]; /* of a kernel */
};

const char *const kind_names[KIND_COUNT] = {"device",  "context", "queue",  "memory", "svm",
                                            "sampler", "program", "kernel", "event"};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry *buckets[BUCKETS];
static _Atomic long live[KIND_COUNT];
static _Atomic size_t live_bytes, cap = SIZE_MAX;
static char misuse[160];

static struct entry **find(const void *handle) {
    struct entry **link = &buckets[(uintptr_t)handle % BUCKETS];
    while (*link && (*link)->handle != handle) link = &(*link)->next;
    return link;
}

void ledger_retain(enum kind kind, void *handle) {
    pthread_mutex_lock(&lock);
    struct entry **link = find(handle);
    if (!*link) {
        *link = calloc(1, sizeof **link + (kind == KERNEL ? KEPT_ARGUMENTS * sizeof(void *) : 0));
        if (!*link) abort();
        (*link)->handle = handle;
        (*link)->kind = kind;
        live[kind]++;
    }
    (*link)->references++;
    pthread_mutex_unlock(&lock);
}

/* False if the application holds no reference, in which case the driver must not see the call. */
bool ledger_release(enum kind kind, void *handle) {
    pthread_mutex_lock(&lock);
    struct entry **link = find(handle), *entry = *link;
    bool held = entry != NULL;
    if (held && --entry->references == 0) {
        *link = entry->next;
        live[kind]--;
        live_bytes -= entry->bytes;
        free(entry);
    }
    pthread_mutex_unlock(&lock);
    if (!held) ledger_note_misuse("released once too often", kind_names[kind]);
    return held;
}

static struct entry *look_up(const void *handle) {
    pthread_mutex_lock(&lock);
    struct entry *entry = *find(handle);
    pthread_mutex_unlock(&lock);
    return entry;
}

bool ledger_holds(enum kind kind, void *handle) {
    const struct entry *entry = look_up(handle);
    return entry && entry->kind == kind;
}

void **ledger_arguments(cl_kernel kernel) {
    return look_up(kernel)->arguments;
}

/* False if the bytes do not fit under the cap. */
bool ledger_charge(void *handle, size_t bytes) {
    pthread_mutex_lock(&lock);
    struct entry *entry = *find(handle);
    bool fits = bytes <= cap && live_bytes <= cap - bytes;
    if (entry && fits) {
        entry->bytes = bytes;
        live_bytes += bytes;
    }
    pthread_mutex_unlock(&lock);
    return fits;
}

void ledger_mark_failed(cl_event event) {
    look_up(event)->failed = true;
}

bool ledger_any_failed(cl_uint count, const cl_event *events) {
    bool failed = false;
    if (!events) return false;
    pthread_mutex_lock(&lock);
    for (cl_uint i = 0; i < count; i++) {
        const struct entry *entry = *find(events[i]);
        failed |= entry && entry->failed;
    }
    pthread_mutex_unlock(&lock);
    return failed;
}

long ledger_live(enum kind kind) {
    return live[kind];
}

size_t ledger_bytes(void) {
    return live_bytes;
}

void ledger_set_cap(size_t bytes) {
    cap = bytes;
}

void ledger_note_misuse(const char *what, const char *subject) {
    pthread_mutex_lock(&lock);
    if (!*misuse) snprintf(misuse, sizeof misuse, "test layer: %s: %s", what, subject);
    pthread_mutex_unlock(&lock);
}

bool ledger_take_misuse(char *text, size_t size) {
    pthread_mutex_lock(&lock);
    snprintf(text, size, "%s", misuse);
    *misuse = '\0';
    pthread_mutex_unlock(&lock);
    return *text != '\0';
}

/* A destructor runs after every atexit handler, so the binding has had its last chance. */
__attribute__((destructor)) static void report(void) {
    if (!getenv("TEST_LAYER_REPORT")) return;
    if (*misuse) fprintf(stderr, "%s\n", misuse);
    for (int kind = 0; kind < KIND_COUNT; kind++)
        if (live[kind])
            fprintf(stderr, "test layer: never released: %ld %s\n", live[kind], kind_names[kind]);
}
