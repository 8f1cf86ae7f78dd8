#include "program/spirv.h"

#include "base/arguments.h"
#include "memory/format.h"

#include <string.h>

/* The numbers of the SPIR-V specification. */
enum { MAGIC = 0x07230203, BOUND_AT = 3, HEADER_WORDS = 5, MOST_IDS = 1 << 22 };
enum { MOST_PARAMETERS = 1 << 10 };
enum {
    OP_NAME = 5,
    OP_LINE = 8,
    OP_ENTRY_POINT = 15,
    OP_TYPE_VOID = 19,
    OP_TYPE_INT = 21,
    OP_TYPE_FLOAT = 22,
    OP_TYPE_VECTOR = 23,
    OP_TYPE_IMAGE = 25,
    OP_TYPE_SAMPLER = 26,
    OP_TYPE_ARRAY = 28,
    OP_TYPE_STRUCT = 30,
    OP_TYPE_POINTER = 32,
    OP_TYPE_PIPE = 38,
    OP_CONSTANT = 43,
    OP_FUNCTION = 54,
    OP_FUNCTION_PARAMETER = 55,
    OP_FUNCTION_END = 56,
    OP_DECORATE = 71,
    OP_GROUP_DECORATE = 74,
    OP_NO_LINE = 317,
};
enum { C_PACKED = 10, PARAMETER_ATTRIBUTE = 38, NO_WRITE = 6 };
enum { UNIFORM_CONSTANT = 0, WORKGROUP = 4, FUNCTION_STORAGE = 7 };
enum { DIMENSION_1D, DIMENSION_2D, DIMENSION_3D };

/* What is known of one id. */
struct node {
    const uint32_t *definition;
    const char *name;
    const struct lcl_type *type;
    size_t size, alignment;
    bool packed, only_read;
};

struct module {
    lua_State *L;
    const uint32_t *end;
    struct node *nodes;
    uint32_t bound;
};

static uint32_t opcode(const uint32_t *instruction) {
    return instruction ? *instruction & 0xFFFF : 0;
}

static uint32_t length(const uint32_t *instruction) {
    return instruction ? *instruction >> 16 : 0;
}

static uint32_t word(const uint32_t *instruction, uint32_t i) {
    return instruction && i < length(instruction) ? instruction[i] : 0;
}

static void insist(lua_State *L, bool holds) {
    if (!holds) lcl_error(L, "the SPIR-V module is truncated or damaged");
}

static struct node *node(const struct module *module, const uint32_t *instruction, uint32_t i) {
    uint32_t id = word(instruction, i);
    insist(module->L, id > 0 && id < module->bound);
    return &module->nodes[id];
}

static const char *text(const struct module *module, const uint32_t *instruction, uint32_t i) {
    insist(module->L, i < length(instruction) &&
                          memchr(instruction + i, 0, (length(instruction) - i) * sizeof i));
    return (const char *)(instruction + i);
}

static void set_type(struct node *made, const char *name) {
    made->type = lcl_find_type(name);
    if (made->type) made->size = made->alignment = made->type->size;
}

static const char *scalar_name(const uint32_t *instruction) {
    bool is_float = opcode(instruction) == OP_TYPE_FLOAT;
    switch (word(instruction, 2)) {
    case 8: return is_float ? "" : "char";
    case 16: return is_float ? "half" : "short";
    case 32: return is_float ? "float" : "int";
    case 64: return is_float ? "double" : "long";
    default: return "";
    }
}

static void lay_out_struct(const struct module *module, struct node *made) {
    size_t size = 0, alignment = 1;
    for (uint32_t i = 2; i < length(made->definition); i++) {
        const struct node *member = node(module, made->definition, i);
        size_t step = made->packed ? 1 : LCL_MAX(member->alignment, 1);
        size = lcl_multiply(module->L, lcl_round_up(size, step) + member->size, 1);
        alignment = LCL_MAX(alignment, step);
    }
    made->size = lcl_round_up(size, alignment);
    made->alignment = alignment;
}

/* A type comes after those that it is made of. */
static void define_type(const struct module *module, const uint32_t *at) {
    struct node *made = node(module, at, 1);
    made->definition = at;
    switch (opcode(at)) {
    case OP_TYPE_INT:
    case OP_TYPE_FLOAT: set_type(made, scalar_name(at)); break;
    case OP_TYPE_VECTOR:
        set_type(made, lcl_format(module->L, "%s%u", scalar_name(node(module, at, 2)->definition),
                                  word(at, 3)));
        break;
    case OP_TYPE_ARRAY:
        made->size = lcl_multiply(module->L, node(module, at, 2)->size,
                                  word(node(module, at, 3)->definition, 3));
        made->alignment = node(module, at, 2)->alignment;
        break;
    case OP_TYPE_STRUCT: lay_out_struct(module, made); break;
    case OP_TYPE_POINTER: set_type(made, "long"); break;
    default: break;
    }
}

static void take_in(const struct module *module, const uint32_t *at) {
    switch (opcode(at)) {
    case OP_NAME: node(module, at, 1)->name = text(module, at, 2); break;
    case OP_CONSTANT:
    case OP_FUNCTION: node(module, at, 2)->definition = at; break;
    case OP_DECORATE:
        node(module, at, 1)->packed |= word(at, 2) == C_PACKED;
        node(module, at, 1)->only_read |=
            word(at, 2) == PARAMETER_ATTRIBUTE && word(at, 3) == NO_WRITE;
        break;
    case OP_GROUP_DECORATE:
        for (uint32_t i = 2; i < length(at); i++) {
            node(module, at, i)->packed |= node(module, at, 1)->packed;
            node(module, at, i)->only_read |= node(module, at, 1)->only_read;
        }
        break;
    default:
        if (opcode(at) >= OP_TYPE_VOID && opcode(at) <= OP_TYPE_PIPE) define_type(module, at);
    }
}

static cl_uint access_of(uint32_t qualifier) {
    return CL_KERNEL_ARG_ACCESS_READ_ONLY + LCL_MIN(qualifier, 2);
}

static cl_mem_object_type image_type(const uint32_t *image) {
    bool layered = word(image, 5);
    switch (word(image, 3)) {
    case DIMENSION_1D: return layered ? CL_MEM_OBJECT_IMAGE1D_ARRAY : CL_MEM_OBJECT_IMAGE1D;
    case DIMENSION_2D: return layered ? CL_MEM_OBJECT_IMAGE2D_ARRAY : CL_MEM_OBJECT_IMAGE2D;
    case DIMENSION_3D: return CL_MEM_OBJECT_IMAGE3D;
    default: return CL_MEM_OBJECT_IMAGE1D_BUFFER;
    }
}

/* Returns what it points to. A struct by value is a pointer into the function's own storage. */
static const struct node *take_pointer(const struct module *module, const uint32_t *pointer,
                                       struct lcl_parameter *parameter) {
    uint32_t storage = word(pointer, 2);
    if (storage != FUNCTION_STORAGE) {
        parameter->kind = storage == WORKGROUP ? LCL_LOCAL_PARAMETER : LCL_POINTER_PARAMETER;
        parameter->address = storage == WORKGROUP          ? CL_KERNEL_ARG_ADDRESS_LOCAL
                             : storage == UNIFORM_CONSTANT ? CL_KERNEL_ARG_ADDRESS_CONSTANT
                                                           : CL_KERNEL_ARG_ADDRESS_GLOBAL;
    }
    const struct node *target = node(module, pointer, 3);
    /* An inner array is defined before its outer one, which ends this in any module. */
    while (opcode(target->definition) == OP_TYPE_ARRAY &&
           node(module, target->definition, 2)->definition < target->definition) {
        size_t count = word(node(module, target->definition, 3)->definition, 3);
        parameter->repeat = lcl_multiply(module->L, parameter->repeat, LCL_MAX(count, 1));
        target = node(module, target->definition, 2);
    }
    return target;
}

/* Returns the name of its base type. */
static const char *classify(const struct module *module, const struct node *type,
                            struct lcl_parameter *parameter) {
    const uint32_t *definition = type->definition;
    switch (opcode(definition)) {
    case OP_TYPE_SAMPLER: parameter->kind = LCL_SAMPLER_PARAMETER; return "sampler_t";
    case OP_TYPE_PIPE:
        parameter->kind = LCL_PIPE_PARAMETER;
        parameter->access = access_of(word(definition, 2));
        return "packets";
    case OP_TYPE_IMAGE:
        parameter->kind = LCL_IMAGE_PARAMETER;
        parameter->access = access_of(word(definition, 9));
        parameter->image_type = image_type(definition);
        return lcl_format(module->L, "%s_t", lcl_name_of(lcl_image_types, parameter->image_type));
    case OP_TYPE_POINTER: type = take_pointer(module, definition, parameter); break;
    default: break;
    }
    parameter->type = type->type;
    parameter->size = type->size;
    parameter->signless = type->type && type->type->scalar < LCL_HALF;
    /* Compilers write a pointer to void as one to bytes. */
    parameter->takes_any = parameter->kind != LCL_VALUE_PARAMETER && type->size <= 1;
    if (type->type) return type->type->name;
    const char *name = type->name ? type->name : "void", *dot = strchr(name, '.');
    return dot ? dot + 1 : name;
}

static void read_parameter(const struct module *module, const uint32_t *at, size_t position,
                           struct lcl_parameter *parameter) {
    lua_State *L = module->L;
    const struct node *self = node(module, at, 2);
    parameter->address = CL_KERNEL_ARG_ADDRESS_PRIVATE;
    parameter->access = CL_KERNEL_ARG_ACCESS_NONE;
    parameter->repeat = 1;
    const char *base = classify(module, node(module, at, 1), parameter);
    bool points = parameter->address != CL_KERNEL_ARG_ADDRESS_PRIVATE;
    parameter->is_const = points && self->only_read;
    parameter->name =
        lcl_copy_string(L, self->name ? self->name : lcl_format(L, "arg%zu", position + 1));
    parameter->base = lcl_copy_string(L, base);
    parameter->written = lcl_copy_string(L, lcl_format(L, "%s%s", base, points ? "*" : ""));
}

/* The parameter after this function or parameter, or NULL. */
static const uint32_t *next_parameter(const struct module *module, const uint32_t *at) {
    for (at += length(at); at < module->end; at += length(at))
        if (opcode(at) != OP_LINE && opcode(at) != OP_NO_LINE)
            return opcode(at) == OP_FUNCTION_PARAMETER ? at : NULL;
    return NULL;
}

static struct lcl_signature *read_signature(const struct module *module, const uint32_t *entry) {
    const uint32_t *function = node(module, entry, 2)->definition;
    insist(module->L, opcode(function) == OP_FUNCTION);
    size_t arity = 0;
    for (const uint32_t *at = function; (at = next_parameter(module, at));)
        insist(module->L, ++arity <= MOST_PARAMETERS);
    struct lcl_signature *signature = lcl_signature_new(module->L, text(module, entry, 3), arity);
    const uint32_t *at = function;
    for (size_t i = 0; i < arity; i++)
        read_parameter(module, at = next_parameter(module, at), i, &signature->parameters[i]);
    signature->known = true;
    lcl_signature_finish(module->L, signature);
    return signature;
}

struct lcl_list *lcl_spirv_signatures(lua_State *L, const char *bytes, size_t size) {
    size_t count = size / sizeof(uint32_t);
    const uint32_t *words = memcpy(lcl_scratch(L, count + 1, sizeof *words), bytes, size);
    if (*words != MAGIC) lcl_error(L, "this is not SPIR-V: it lacks the magic number");
    insist(L, size % sizeof *words == 0 && count > HEADER_WORDS && words[BOUND_AT] <= MOST_IDS);
    struct module module = {L, words + count, lcl_scratch(L, words[BOUND_AT], sizeof(struct node)),
                            words[BOUND_AT]};
    const uint32_t *last = NULL;
    for (const uint32_t *at = words + HEADER_WORDS; at < module.end; last = at, at += length(at)) {
        insist(L, length(at) > 0 && length(at) <= (size_t)(module.end - at));
        take_in(&module, at);
    }
    insist(L, opcode(last) == OP_FUNCTION_END);
    struct lcl_list *signatures = lcl_scratch_list(L);
    for (const uint32_t *at = words + HEADER_WORDS; at < module.end; at += length(at))
        if (opcode(at) == OP_ENTRY_POINT) lcl_list_add(L, signatures, read_signature(&module, at));
    return signatures;
}
