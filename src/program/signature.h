/* What a kernel takes, with every type name resolved. */
#ifndef LCL_PROGRAM_SIGNATURE_H
#define LCL_PROGRAM_SIGNATURE_H

#include "program/source.h"
#include "runtime/context.h"
#include "types/type.h"

/* Stored binaries hold these numbers. */
enum lcl_parameter_kind {
    LCL_VALUE_PARAMETER,
    LCL_POINTER_PARAMETER,
    LCL_LOCAL_PARAMETER,
    LCL_IMAGE_PARAMETER,
    LCL_SAMPLER_PARAMETER,
    LCL_PIPE_PARAMETER,
    LCL_PARAMETER_KINDS,
};

struct lcl_parameter {
    enum lcl_parameter_kind kind;
    char *name;
    char *written; /* the type, as the driver gave it */
    char *base;    /* that of the value or the element, without qualifiers */
    char *title;   /* all of this, for errors */
    /* NULL for void, for a type that Lua has no values of, such as a union, and for a struct of the
     * source's own until a cl.struct has matched it. */
    const struct lcl_type *type;
    size_t size;   /* of `base`; 0 if unknown */
    size_t repeat; /* how many of `base` one element is: above 1 for a pointer to arrays */
    cl_uint address, access;
    cl_mem_object_type image_type; /* 0 if a typedef hides it */
    bool is_const;
    bool takes_any;     /* it points to void */
    bool signless;      /* an integer type of SPIR-V, which stands for its unsigned twin too */
    bool hides_pointer; /* `base` is a typedef of the pointer itself */
    bool unresolved;
    bool writes_known, writes; /* see lcl_surely_writes */
    size_t unit;               /* which of the program's sources gives `base` its meaning */
    uint64_t also_fits; /* the fingerprint of the last cl.struct that was found to match it */
};

struct lcl_signature {
    struct lcl_object object;
    char *name;
    bool known; /* false if the driver has no argument information */
    size_t arity;
    struct lcl_parameter parameters[];
};

extern const struct lcl_name lcl_address_spaces[];

struct lcl_signature *lcl_signature_new(lua_State *L, const char *name, size_t arity);

/* Sets the titles, once the parameters are filled in. */
void lcl_signature_finish(lua_State *L, struct lcl_signature *signature);

/* Whether a parameter has a size but no type, which a cl.struct may yet give it. */
bool lcl_awaits_struct(const struct lcl_signature *signature);

/* The signatures of a built program. Names that only the compiler knows are left unresolved. */
struct lcl_list *lcl_read_signatures(lua_State *L, cl_program program);

/* A driver kernel that lasts until the running call ends. */
cl_kernel lcl_passing_kernel(lua_State *L, cl_program program, const char *name);

/* Its reqd_work_group_size, or zeros. */
void lcl_required_group(lua_State *L, cl_kernel kernel, const struct lcl_device *device,
                        size_t group[3]);

/* The type that it is or points to, as OpenCL C. */
const char *lcl_pointee_name(lua_State *L, const struct lcl_parameter *parameter);

/* Its base without the word "struct". */
const char *lcl_struct_name(const struct lcl_parameter *parameter);

static inline bool lcl_only_reads(const struct lcl_parameter *parameter) {
    return parameter->is_const || parameter->address == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
           (parameter->kind == LCL_IMAGE_PARAMETER &&
            parameter->access == CL_KERNEL_ARG_ACCESS_READ_ONLY);
}

#endif
