#include "memory/mirror.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Elements that are fetched alone after each write: one, and one more for each so many bytes of
     * the block. A few reads of a large block seldom share a page. */
    BYTES_PER_LONE_READ = 16 << 10,
    MOST_LONE_READS = 32,
    /* Then one page is fetched, and after that only runs that credit pays for. Even misses earn a
     * little, which finds out long strides and random reads. */
    MISS_CREDIT = LCL_PAGE_BYTES / 4,
    MOST_CREDIT = 4 << 20,
    SHORT_RUN = 64 << 10,
    LONG_RUN = 256 << 10,
};

static size_t run_for_miss(struct lcl_mirror *mirror, size_t size) {
    size_t lone_reads = 1 + LCL_MIN(size / BYTES_PER_LONE_READ, MOST_LONE_READS);
    if (mirror->misses++ < lone_reads) return 0;
    if (mirror->misses == lone_reads + 1) return LCL_PAGE_BYTES;
    size_t credit = LCL_MIN(mirror->credit + MISS_CREDIT, MOST_CREDIT);
    size_t run = credit >= LONG_RUN ? LONG_RUN : credit >= SHORT_RUN ? SHORT_RUN : 0;
    mirror->credit = credit - run;
    return run;
}

bool lcl_mirror_miss(struct lcl_mirror *mirror, uint64_t version, size_t size, size_t offset,
                     size_t *begin, size_t *end) {
    if (mirror->version != version)
        *mirror = (struct lcl_mirror){mirror->slots, .version = version};
    size_t run = run_for_miss(mirror, size);
    *begin = offset - offset % LCL_PAGE_BYTES;
    if (run && offset < mirror->last_miss) *begin -= LCL_MIN(*begin, run - LCL_PAGE_BYTES);
    *end = LCL_MIN(*begin + run, size);
    mirror->last_miss = offset;
    return run > 0;
}

static size_t slot_count(size_t size) {
    return LCL_MIN(lcl_divide_up(size, LCL_PAGE_BYTES), LCL_MOST_PAGES);
}

static void drop(struct lcl_state *state, struct lcl_page *page) {
    if (!page) return;
    *page->slot = NULL;
    lcl_link_remove(&page->link);
    state->mirrored_bytes -= page->size;
    free(page);
}

static void shrink_to(struct lcl_state *state, size_t bytes) {
    for (struct lcl_link *link = state->mirrored_pages.next, *next; state->mirrored_bytes > bytes;
         link = next) {
        next = link->next;
        drop(state, LCL_ITEM(link, struct lcl_page, link));
    }
}

void lcl_mirror_store(struct lcl_state *state, struct lcl_mirror *mirror, uint64_t version,
                      size_t size, size_t begin, size_t end, const char *bytes) {
    if (!mirror->slots) mirror->slots = calloc(slot_count(size), sizeof(struct lcl_page *));
    for (size_t at = begin; mirror->slots && at < end; at += LCL_PAGE_BYTES) {
        size_t number = at / LCL_PAGE_BYTES, length = LCL_MIN(end - at, LCL_PAGE_BYTES);
        struct lcl_page **slot = &mirror->slots[number % LCL_MOST_PAGES];
        drop(state, *slot);
        shrink_to(state, (size_t)LCL_MOST_PAGES * LCL_PAGE_BYTES - length);
        struct lcl_page *page = *slot = malloc(sizeof *page + length);
        if (!page) return;
        *page =
            (struct lcl_page){.slot = slot, .number = number, .size = length, .version = version};
        memcpy(page->bytes, bytes + (at - begin), length);
        lcl_link_append(&state->mirrored_pages, &page->link);
        state->mirrored_bytes += length;
    }
}

void lcl_mirror_clear(struct lcl_state *state, struct lcl_mirror *mirror, size_t size) {
    for (size_t i = 0; mirror->slots && i < slot_count(size); i++) drop(state, mirror->slots[i]);
    free(mirror->slots);
    *mirror = (struct lcl_mirror){0};
}

void lcl_drop_mirrored_pages(struct lcl_state *state) {
    shrink_to(state, 0);
}
