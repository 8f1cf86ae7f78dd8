/* Kernels. */
#ifndef LCL_PROGRAM_KERNEL_H
#define LCL_PROGRAM_KERNEL_H

#include "program/program.h"

/* What the driver was last given for a parameter, so that the same is not given again. */
struct lcl_setting {
    bool known;
    uint64_t key;
    bool is_svm;
};

struct lcl_kernel {
    struct lcl_object object;
    uint64_t id;
    cl_kernel handle;
    cl_kernel exposed; /* the one that other code has, if `handle` has been renewed since */
    struct lcl_program *program;
    struct lcl_signature *signature;
    size_t required_group[3]; /* zeros if it has none */
    size_t own_local_bytes;   /* the most on any device, without arguments */
    bool shared;              /* other code has the handle, and may set arguments */
    bool has_svm_pointers;    /* the driver holds a list of reachable ones */
    struct lcl_setting settings[];
};

extern const struct lcl_class lcl_kernel_class;
extern const struct lcl_function lcl_launch_methods[], lcl_launch_metamethods[];

/* Retains `foreign`, or if that is NULL, makes a driver kernel. */
struct lcl_kernel *lcl_kernel_new(lua_State *L, struct lcl_program *program,
                                  struct lcl_signature *signature, cl_kernel foreign);

/* In writes.c: true if the compiler finds that it writes through this pointer. */
bool lcl_surely_writes(lua_State *L, const struct lcl_kernel *kernel,
                       struct lcl_parameter *parameter);

/* Replaces the driver kernel, which is the only way to make it forget SVM pointers. */
void lcl_kernel_renew(lua_State *L, struct lcl_kernel *kernel);

#endif
