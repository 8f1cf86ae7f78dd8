/* Checks and converts a launch's arguments by the kernel's signature. */
#ifndef LCL_PROGRAM_ARGUMENT_H
#define LCL_PROGRAM_ARGUMENT_H

#include "memory/operand.h"
#include "program/kernel.h"

struct lcl_argument {
    /* For clSetKernelArg, or with `setting.is_svm`, clSetKernelArgSVMPointer. `value` may point
     * below. */
    const void *value;
    size_t size;
    struct lcl_setting setting;
    union {
        uint64_t bits;
        cl_mem memory;
        cl_sampler sampler;
    } held;

    struct lcl_block *whole; /* an image or a pipe */
    enum lcl_mode mode;
    struct lcl_object *sampler; /* drivers do not keep one alive for a queued launch */

    /* Memory for a pointer, if `source` is set. The launch settles how the kernel sees it. */
    struct lcl_object *source;
    struct lcl_block *temporary;
    const struct lcl_argument *twin; /* an earlier argument that is the same memory */
    struct lcl_operand operand;
};

/* Converts the Lua values from index `first` on, which must be the last on the stack. */
void lcl_check_arguments(lua_State *L, int first, const struct lcl_kernel *kernel,
                         struct lcl_queue *queue, struct lcl_argument *arguments);

#endif
