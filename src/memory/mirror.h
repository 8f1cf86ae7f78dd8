/* The host's copies of pages of device memory, so that reading elements one by one need not wait
 * for each. A page is good for one *version* of its memory: the count of writes in its usage. */
#ifndef LCL_MEMORY_MIRROR_H
#define LCL_MEMORY_MIRROR_H

#include "base/object.h"

/* A state keeps at most 64 MiB of pages, and drops the oldest. */
enum { LCL_PAGE_BYTES = 4096, LCL_MOST_PAGES = 16384 };

struct lcl_page {
    struct lcl_link link;
    struct lcl_page **slot;
    size_t number, size;
    uint64_t version;
    char bytes[];
};

/* Of one block. All zeros when empty. */
struct lcl_mirror {
    struct lcl_page **slots; /* by page number, modulo LCL_MOST_PAGES */
    uint64_t version;        /* for which the rest count */
    size_t misses, last_miss, credit;
};

/* What a read that needs no wait adds to the credit, in bytes that may be fetched ahead. Moving
 * them takes far less time than the wait. */
enum { LCL_HIT_CREDIT = 4 * LCL_PAGE_BYTES };

/* The byte at `offset` and the rest of its page, or NULL. */
static inline const char *lcl_mirror_find(struct lcl_mirror *mirror, uint64_t version,
                                          size_t offset) {
    size_t number = offset / LCL_PAGE_BYTES;
    const struct lcl_page *page = mirror->slots ? mirror->slots[number % LCL_MOST_PAGES] : NULL;
    if (!page || page->number != number || page->version != version) return NULL;
    mirror->credit += LCL_HIT_CREDIT;
    return page->bytes + offset % LCL_PAGE_BYTES;
}

/* Counts a read at `offset` that found nothing, in a block of `size` bytes. Returns whether it is
 * worth fetching whole pages, which then run on in the direction that the reads are going. */
bool lcl_mirror_miss(struct lcl_mirror *mirror, uint64_t version, size_t size, size_t offset,
                     size_t *begin, size_t *end);

/* Keeps the bytes from `begin`, which starts a page, to `end`, as far as memory allows. */
void lcl_mirror_store(struct lcl_state *state, struct lcl_mirror *mirror, uint64_t version,
                      size_t size, size_t begin, size_t end, const char *bytes);

void lcl_mirror_clear(struct lcl_state *state, struct lcl_mirror *mirror, size_t size);

/* Drops the pages of every block. */
void lcl_drop_mirrored_pages(struct lcl_state *state);

#endif
