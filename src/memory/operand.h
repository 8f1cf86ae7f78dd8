/* Device memory as a kernel's pointer argument: the hooks by which a class offers itself. */
#ifndef LCL_MEMORY_OPERAND_H
#define LCL_MEMORY_OPERAND_H

#include "memory/transfer.h"

enum { LCL_MAX_RANK = 8 };

struct lcl_operand {
    struct lcl_block *block;
    const struct lcl_type *type;
    size_t offset; /* of the first element, in bytes */
    size_t size;   /* of all the elements, packed */
    /* Where the elements lie if they are not packed; else `rank` is 0. Strides count bytes. */
    unsigned rank;
    size_t shape[LCL_MAX_RANK];
    ptrdiff_t strides[LCL_MAX_RANK];
};

struct lcl_operand_hooks {
    /* Fills in `operand`, with its block pinned. It may queue work on `queue` to do so. */
    void (*locate)(lua_State *L, void *self, struct lcl_queue *queue, struct lcl_operand *operand);
    /* Only for operands that are not packed: copies the elements to `packed`, or back from it. */
    struct lcl_event *(*exchange)(lua_State *L, void *self, const struct lcl_route *route,
                                  struct lcl_block *packed, bool back);
};

/* Whether they are the same elements in the same order. */
bool lcl_operands_same(const struct lcl_operand *a, const struct lcl_operand *b);

/* Whether they share a byte. */
bool lcl_operands_overlap(const struct lcl_operand *a, const struct lcl_operand *b);

#endif
