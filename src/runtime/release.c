#include "runtime/release.h"

#include <stdlib.h>

/* What may wait to be released, with every object counting for at least the second. */
#define MOST_BYTES (256 * LCL_MIB)
#define LEAST_BYTES (64 * LCL_KIB)

struct postponed {
    struct lcl_link link;
    struct lcl_release release;
};

static void release_now(const struct lcl_release *release) {
    if (!release->function) clSVMFree(release->context, release->handle);
    lcl_status(release->call, release->function ? release->function(release->handle) : CL_SUCCESS);
}

void lcl_release_postponed(struct lcl_state *state) {
    for (struct lcl_link *link = state->postponed.next, *next; link != &state->postponed;
         link = next) {
        next = link->next;
        struct postponed *item = LCL_ITEM(link, struct postponed, link);
        release_now(&item->release);
        free(item);
    }
    lcl_link_init(&state->postponed);
    state->postponed_bytes = 0;
}

void lcl_release(struct lcl_state *state, struct lcl_release release) {
    if (!release.handle) return;
    bool waits = state->blocked && state->postponed_bytes <= MOST_BYTES;
    struct postponed *item = waits ? malloc(sizeof *item) : NULL;
    if (item) {
        item->release = release;
        lcl_link_append(&state->postponed, &item->link);
        state->postponed_bytes += LCL_MAX(release.bytes, LEAST_BYTES);
        return;
    }
    lcl_release_postponed(state); /* in order, so that memory goes before its context */
    release_now(&release);
}
