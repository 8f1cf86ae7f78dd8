/* Circular doubly linked lists, threaded through their items. */
#ifndef LCL_BASE_LINK_H
#define LCL_BASE_LINK_H

#include <stdbool.h>
#include <stddef.h>

struct lcl_link {
    struct lcl_link *previous, *next;
};

#define LCL_ITEM(link, type, member) ((type *)(void *)((char *)(link)-offsetof(type, member)))
#define LCL_EACH(link, list)                                                                       \
    for (struct lcl_link * (link) = (list)->next; (link) != (list); (link) = (link)->next)

static inline void lcl_link_init(struct lcl_link *list) {
    list->previous = list->next = list;
}

static inline bool lcl_link_empty(const struct lcl_link *list) {
    return list->next == list;
}

static inline void lcl_link_append(struct lcl_link *list, struct lcl_link *link) {
    link->previous = list->previous;
    link->next = list;
    list->previous->next = link;
    list->previous = link;
}

/* A link that is in no list is all zeros, and removing it does nothing. */
static inline void lcl_link_remove(struct lcl_link *link) {
    if (!link->next) return;
    link->previous->next = link->next;
    link->next->previous = link->previous;
    link->previous = link->next = NULL;
}

#endif
