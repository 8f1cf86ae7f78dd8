/* A loan ties a block to the OpenGL object whose contents it holds while it is acquired. */
#ifndef LCL_GL_LOAN_H
#define LCL_GL_LOAN_H

#include "gl/object.h"
#include "memory/transfer.h"

struct lcl_loan {
    struct lcl_object object;
    struct lcl_gl_object source;
    struct lcl_region region; /* all of the block */
    bool acquired;
    bool shared; /* the driver's object is OpenGL's own; else it is copied */
    uint64_t visit;
    char refusal[]; /* the block's, while it is not acquired */
};

/* The block's loan, or NULL. */
static inline struct lcl_loan *lcl_loan_of(const struct lcl_block *block) {
    return (struct lcl_loan *)block->loan;
}

/* gl.buffer and gl.texture */
extern const struct lcl_function lcl_gl_loan_functions[];

/* In handover.c: a block's `hand_back`, and gl.acquire and gl.release. */
int lcl_gl_hand_back(lua_State *L);
extern const struct lcl_function lcl_gl_handover_functions[];

#endif
