#include "program/argument.h"

#include "base/arguments.h"
#include "base/call.h"
#include "memory/image.h"
#include "memory/pipe.h"
#include "memory/sampler.h"
#include "memory/span.h"
#include "program/layout.h"
#include "types/convert.h"
#include "types/struct.h"

#include <string.h>

struct conversion {
    lua_State *L;
    int index;
    const struct lcl_kernel *kernel;
    struct lcl_parameter *parameter;
    struct lcl_queue *queue;
    struct lcl_argument *argument;
};

static void hold_small(struct lcl_argument *argument, size_t size, uint64_t key) {
    argument->value = &argument->held;
    argument->size = size;
    argument->setting = (struct lcl_setting){true, .key = key};
}

static bool has_negative(lua_State *L, int index, unsigned width) {
    bool negative = lua_tonumber(L, index) < 0;
    for (unsigned i = 1; lua_istable(L, index) && i <= width; i++, lua_pop(L, 1)) {
        lua_geti(L, index, i);
        negative |= lua_tonumber(L, -1) < 0;
    }
    return negative;
}

static const struct lcl_type *unsigned_twin(const struct lcl_type *type) {
    return type->scalar % 2 ? type : type + LCL_WIDTHS;
}

static void take_value(const struct conversion *c) {
    lua_State *L = c->L;
    const struct lcl_parameter *parameter = c->parameter;
    struct lcl_argument *argument = c->argument;
    const struct lcl_type *type = parameter->type;
    if (parameter->size == 0)
        lcl_error(L, "%s: the size of this type is not known, so it cannot be passed",
                  parameter->title);
    argument->size = parameter->size;
    if (lua_type(L, c->index) == LUA_TSTRING) {
        if (lua_rawlen(L, c->index) != parameter->size)
            lcl_error(L,
                      "%s: a string is taken as packed bytes, and must have exactly %zu; this one "
                      "has %zu",
                      parameter->title, parameter->size, (size_t)lua_rawlen(L, c->index));
        argument->value =
            memcpy(lcl_scratch(L, 1, parameter->size), lua_tostring(L, c->index), parameter->size);
        return;
    }
    if (type && parameter->signless && !has_negative(L, c->index, type->width))
        type = unsigned_twin(type);
    if (!type && !lua_istable(L, c->index))
        lcl_expected(L, c->index, parameter->title,
                     lcl_format(L, "a table, or a string of %zu packed bytes", parameter->size));
    const char *problem = type ? NULL : lcl_adopt_struct(L, c->kernel->program, c->parameter);
    if (problem)
        lcl_error(L, "%s: %s; or give a string of %zu packed bytes", parameter->title, problem,
                  parameter->size);

    bool small = parameter->size <= sizeof argument->held;
    argument->held.bits = 0;
    void *out = small ? &argument->held : lcl_scratch(L, 1, parameter->size);
    lcl_pack(L, c->index, type ? type : parameter->type, out,
             &(struct lcl_path){.name = parameter->title});
    argument->value = out;
    argument->setting = (struct lcl_setting){small, .key = argument->held.bits};
}

static bool serves(const struct conversion *c, const struct lcl_type *given) {
    struct lcl_parameter *parameter = c->parameter;
    const struct lcl_type *wanted = parameter->type;
    if (given == wanted || given->scalar == LCL_BYTE || parameter->takes_any) return true;
    if (!wanted || wanted->record) {
        const char *misfit =
            given->record ? lcl_struct_misfit(c->L, c->kernel->program, parameter, given->record)
                          : NULL;
        if (misfit)
            lcl_error(c->L, "%s: the struct %s (%zu bytes) is not its %s (%zu bytes): %s",
                      parameter->title, given->name, given->size, lcl_struct_name(parameter),
                      parameter->size, misfit);
        return given->record;
    }
    if (parameter->signless && given->scalar == unsigned_twin(wanted)->scalar)
        wanted = unsigned_twin(wanted);
    if (given == wanted) return true;
    return given->width == 1 && given->scalar == wanted->scalar && wanted->width != 3;
}

_Noreturn static void refuse_type(const struct conversion *c, const char *kind,
                                  const struct lcl_type *given) {
    const struct lcl_parameter *parameter = c->parameter;
    const struct lcl_type *wanted = parameter->type;
    const char *article = strchr("aeiou", *kind) ? "an" : "a";
    if (wanted && !wanted->record)
        lcl_error(c->L,
                  "%s: got %s %s of %s; use %s %s of %s, or :view(\"%s\") to reinterpret a buffer",
                  parameter->title, article, kind, given->name, article, kind, wanted->name,
                  wanted->name);
    lcl_error(c->L,
              "%s: got %s %s of %s (%zu bytes each); use one of the struct %s (%zu bytes), or a "
              "buffer's :view(\"byte\")",
              parameter->title, article, kind, given->name, given->size, lcl_struct_name(parameter),
              parameter->size);
}

static void take_pointer(const struct conversion *c) {
    lua_State *L = c->L;
    struct lcl_argument *argument = c->argument;
    const char *title = c->parameter->title;
    struct lcl_object *object = lcl_test(L, c->index, NULL, title);
    if (!object && lua_islightuserdata(L, c->index) && !lua_touserdata(L, c->index)) {
        argument->held.memory = NULL;
        hold_small(argument, sizeof(cl_mem), 0);
        return;
    }
    if (!object || !object->class->binding->operand)
        lcl_expected(L, c->index, title,
                     lua_istable(L, c->index) || (object && object->class == &lcl_host_class)
                         ? "a buffer (make one from the data with cl.buffer) or cl.null"
                         : "a buffer or cl.null");
    object->class->binding->operand->locate(L, object, c->queue, &argument->operand);
    lcl_check_context(L, argument->operand.block->context, c->queue->context, title);
    if (!serves(c, argument->operand.type))
        refuse_type(c, object->class->binding->name, argument->operand.type);
    if (object->class == &lcl_buffer_class &&
        ((struct lcl_span *)object)->root->access == CL_MEM_READ_ONLY &&
        lcl_surely_writes(L, c->kernel, c->parameter))
        lcl_error(L,
                  "%s: the kernel writes it, and got a buffer with access \"r\"; use one with "
                  "access \"rw\"",
                  title);
    argument->source = object;
}

static void take_local(const struct conversion *c) {
    lua_Integer count;
    if (!lcl_to_integer(c->L, c->index, &count) || count < 0)
        lcl_expected(c->L, c->index, c->parameter->title, "a count of elements");
    if (!c->parameter->size && !c->parameter->takes_any)
        lcl_error(c->L, "%s: the size of this type is not known, so its elements cannot be counted",
                  c->parameter->title);
    size_t element = lcl_multiply(c->L, LCL_MAX(c->parameter->size, 1), c->parameter->repeat);
    if ((size_t)count > c->queue->device->local_bytes / element)
        lcl_error(c->L, "%s: %lld elements of %zu bytes do not fit in %zu bytes of local memory",
                  c->parameter->title, count, element, c->queue->device->local_bytes);
    c->argument->value = NULL;
    c->argument->size = lcl_multiply(c->L, LCL_MAX((size_t)count, 1), element);
    c->argument->setting = (struct lcl_setting){true, .key = c->argument->size};
}

static void hold_whole(const struct conversion *c, struct lcl_block *block) {
    lcl_check_context(c->L, block->context, c->queue->context, c->parameter->title);
    c->argument->whole = block;
    c->argument->held.memory = block->storage.handle;
    hold_small(c->argument, sizeof(cl_mem), block->id);
}

/* Drivers know images and samplers by name. Under another, PoCL and Oclgrind crash or read zeros.
 */
static void check_spelt_out(const struct conversion *c, bool spelt_out, const char *example) {
    if (!spelt_out)
        lcl_error(c->L, "%s: drivers mishandle this type behind a typedef; write it out, as in %s",
                  c->parameter->title, example);
}

static void take_image(const struct conversion *c) {
    const struct lcl_parameter *parameter = c->parameter;
    check_spelt_out(c, parameter->image_type, "image2d_t");
    const struct lcl_image *image = lcl_check(c->L, c->index, &lcl_image_class, parameter->title);
    if (parameter->image_type != image->type)
        lcl_error(c->L, "%s: got an %s", parameter->title,
                  lcl_name_of(lcl_image_types, image->type));
    cl_uint fitting = image->access == CL_MEM_READ_ONLY ? CL_KERNEL_ARG_ACCESS_READ_ONLY
                                                        : CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    if (image->access != CL_MEM_READ_WRITE && parameter->access != fitting)
        lcl_error(c->L, "%s: got an image with access \"%s\"; use one with access \"rw\"",
                  parameter->title, lcl_name_of(lcl_access_names, image->access));
    hold_whole(c, image->block);
}

static void take_sampler(const struct conversion *c) {
    check_spelt_out(c, strcmp(c->parameter->base, "sampler_t") == 0, "sampler_t");
    struct lcl_sampler *sampler =
        lcl_check(c->L, c->index, &lcl_sampler_class, c->parameter->title);
    lcl_check_context(c->L, sampler->context, c->queue->context, c->parameter->title);
    c->argument->held.sampler = sampler->handle;
    c->argument->sampler = &sampler->object;
    hold_small(c->argument, sizeof(cl_sampler), 0);
    c->argument->setting.known = false;
}

static void take_pipe(const struct conversion *c) {
    const struct lcl_parameter *parameter = c->parameter;
    const struct lcl_pipe *pipe = lcl_check(c->L, c->index, &lcl_pipe_class, parameter->title);
    if (parameter->size && (pipe->packet_size != parameter->size || !serves(c, pipe->type)))
        lcl_error(c->L, "%s: got a pipe of %s", parameter->title, pipe->type->name);
    hold_whole(c, pipe->block);
}

static void check_count(lua_State *L, const struct lcl_signature *signature, size_t given) {
    if (!signature->known)
        lcl_error(L,
                  "kernel '%s': the driver does not tell its parameters, so arguments cannot be "
                  "checked; build it from source",
                  signature->name);
    if (given == signature->arity) return;
    struct lcl_text *names = lcl_text_new(L);
    for (size_t i = 0; i < signature->arity; i++)
        lcl_text_list(L, names, signature->parameters[i].name);
    lcl_error(L, "kernel '%s' takes %zu argument%s after the range (%s), and got %zu",
              signature->name, signature->arity, signature->arity == 1 ? "" : "s", names->data,
              given);
}

/* One memset of this size would be a slow string instruction. */
static void clear(struct lcl_argument *argument, enum lcl_mode mode) {
    argument->setting = (struct lcl_setting){0};
    argument->whole = argument->temporary = NULL;
    argument->sampler = argument->source = NULL;
    argument->twin = NULL;
    argument->mode = mode;
}

void lcl_check_arguments(lua_State *L, int first, const struct lcl_kernel *kernel,
                         struct lcl_queue *queue, struct lcl_argument *arguments) {
    static void (*const takers[LCL_PARAMETER_KINDS])(const struct conversion *) = {
        [LCL_VALUE_PARAMETER] = take_value,     [LCL_POINTER_PARAMETER] = take_pointer,
        [LCL_LOCAL_PARAMETER] = take_local,     [LCL_IMAGE_PARAMETER] = take_image,
        [LCL_SAMPLER_PARAMETER] = take_sampler, [LCL_PIPE_PARAMETER] = take_pipe,
    };
    struct lcl_signature *signature = kernel->signature;
    check_count(L, signature,
                (size_t)(lcl_count_arguments(L, first - 1 + (int)signature->arity) + 1 - first));
    size_t local_bytes = kernel->own_local_bytes;
    for (size_t i = 0; i < signature->arity; i++) {
        struct lcl_parameter *parameter = &signature->parameters[i];
        clear(&arguments[i], lcl_only_reads(parameter) ? LCL_READ : LCL_READ_WRITE);
        takers[parameter->kind](
            &(struct conversion){L, first + (int)i, kernel, parameter, queue, &arguments[i]});
        if (parameter->kind == LCL_LOCAL_PARAMETER) local_bytes += arguments[i].size;
    }
    if (local_bytes > queue->device->local_bytes)
        lcl_error(L, "kernel '%s' would use %zu bytes of local memory, and device '%s' has %zu",
                  signature->name, local_bytes, queue->device->name, queue->device->local_bytes);
}
