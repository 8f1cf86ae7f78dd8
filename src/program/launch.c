/* Launching: kernel(...), enqueue, run and bind. */
#include "program/argument.h"

#include "base/arguments.h"
#include "base/call.h"
#include "memory/span.h"
#include "program/range.h"
#include "runtime/release.h"

#include <stdio.h>
#include <string.h>

enum { USUAL_ARITY = 16 };

struct launch {
    struct lcl_kernel *kernel;
    struct lcl_range range;
    struct lcl_route route;
    size_t arity;
    struct lcl_argument *arguments;
    void **reachable; /* shared virtual memory that it may reach through stored pointers */
    size_t reachable_count;
    struct lcl_argument usual_arguments[USUAL_ARITY];
};

static void read_uses(lua_State *L, const struct launch *launch, int options) {
    if (!lcl_option(L, options, "uses")) return;
    size_t count;
    struct lcl_span **uses = lcl_check_objects(L, lua_gettop(L), &lcl_buffer_class, "uses", &count);
    lua_pop(L, 1);
    for (size_t i = 0; i < count; i++) {
        struct lcl_place place = lcl_span_place(L, uses[i]);
        if (place.block->storage.supply != LCL_SVM)
            lcl_error(L, "uses, item %zu: expected memory from cl.svm, got a plain buffer", i + 1);
        lcl_check_context(L, place.block->context, launch->route.queue->context,
                          "memory in 'uses'");
        lcl_check_unmapped(L, place.block, place.offset, place.offset + place.size);
        lcl_block_expose_address(place.block);
    }
}

static void find_twin(lua_State *L, const struct launch *launch, size_t position) {
    struct lcl_argument *argument = &launch->arguments[position];
    for (size_t i = 0; i < position; i++) {
        struct lcl_argument *earlier = &launch->arguments[i];
        if (!earlier->source || earlier->operand.block != argument->operand.block) continue;
        if (lcl_operands_same(&earlier->operand, &argument->operand)) {
            if (argument->twin) continue;
            argument->twin = earlier;
            earlier->mode |= argument->mode;
        } else if (((earlier->mode | argument->mode) & LCL_WRITE) &&
                   lcl_operands_overlap(&earlier->operand, &argument->operand)) {
            lcl_error(L,
                      "kernel '%s': arguments %zu and %zu overlap without being the same, and one "
                      "of them is written; pass a copy",
                      launch->kernel->signature->name, i + 1, position + 1);
        }
    }
}

/* Reads everything but the kernel and the range. */
static void read_launch(lua_State *L, struct launch *launch, int options, int first_argument) {
    struct lcl_kernel *kernel = launch->kernel;
    launch->route = lcl_route(L, kernel->program->context, options);
    lcl_check_group(L, kernel, &launch->range, launch->route.queue->device);
    read_uses(L, launch, options);
    launch->arity = kernel->signature->arity;
    launch->arguments = launch->arity <= USUAL_ARITY
                            ? launch->usual_arguments
                            : lcl_scratch(L, launch->arity, sizeof *launch->arguments);
    lcl_check_arguments(L, first_argument, kernel, launch->route.queue, launch->arguments);
    for (size_t i = 0; i < launch->arity; i++)
        if (launch->arguments[i].source) find_twin(L, launch, i);
}

static struct lcl_event *exchange(lua_State *L, const struct lcl_route *route,
                                  const struct lcl_argument *argument, bool back) {
    const struct lcl_operand *operand = &argument->operand;
    if (operand->rank)
        return argument->source->class->binding->operand->exchange(L, argument->source, route,
                                                                   argument->temporary, back);
    return back ? lcl_copy(L, route, operand->block, operand->offset, argument->temporary, 0,
                           operand->size)
                : lcl_copy(L, route, argument->temporary, 0, operand->block, operand->offset,
                           operand->size);
}

static void give_memory(struct lcl_argument *argument, cl_mem memory, uint64_t id) {
    argument->held.memory = memory;
    argument->value = &argument->held;
    argument->size = sizeof(cl_mem);
    argument->setting = (struct lcl_setting){true, .key = id};
}

/* Whether the buffer itself would stand beside a sub-buffer of it, with one of them written. */
static bool meets_sub_buffer(const struct launch *launch, const struct lcl_block *block) {
    bool has_sub_buffer = false, written = false;
    for (const struct lcl_argument *other = launch->arguments;
         other < launch->arguments + launch->arity; other++) {
        if (!other->source || other->operand.block != block) continue;
        has_sub_buffer |= other->operand.offset && other->operand.size && !other->operand.rank;
        written |= other->mode & LCL_WRITE;
    }
    return has_sub_buffer && written;
}

static bool access_allows(const struct lcl_block *block, enum lcl_mode mode) {
    return block->access != (mode & LCL_WRITE ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY);
}

/* Returns false if the kernel cannot see the memory where it is. */
static bool give_in_place(lua_State *L, const struct launch *launch, struct lcl_command *command,
                          size_t position) {
    struct lcl_argument *argument = &launch->arguments[position];
    const struct lcl_type *wanted = launch->kernel->signature->parameters[position].type;
    const struct lcl_operand *operand = &argument->operand;
    struct lcl_block *block = operand->block;
    enum lcl_mode mode = argument->mode;
    if ((operand->rank && operand->size) || !access_allows(block, mode)) return false;
    if (block->storage.supply == LCL_SVM) {
        if (operand->offset % (wanted ? wanted : operand->type)->alignment) return false;
        argument->setting.is_svm = true;
        argument->value = block->storage.pointer + operand->offset;
    } else if (operand->size == 0 || (operand->offset == 0 && (operand->size == block->size ||
                                                               !meets_sub_buffer(launch, block)))) {
        give_memory(argument, block->storage.handle, block->id);
    } else {
        struct lcl_sub_buffer *sub_buffer =
            lcl_sub_buffer(L, block, operand->offset, operand->size);
        if (!sub_buffer) return false;
        if ((block->context->quirks & LCL_FREES_BUSY_SUB_BUFFERS) ||
            lcl_has_closed_gates(lcl_state(L)))
            lcl_command_hold(L, command, sub_buffer);
        give_memory(argument, sub_buffer->handle, sub_buffer->id);
        mode |= LCL_SUB_BUFFER;
    }
    lcl_use(L, command, block, operand->offset, operand->offset + operand->size, mode);
    return true;
}

static void give_pointer(lua_State *L, struct launch *launch, struct lcl_command *command,
                         size_t position) {
    struct lcl_argument *argument = &launch->arguments[position];
    const struct lcl_operand *operand = &argument->operand;
    if (argument->twin) {
        memcpy(argument, argument->twin, offsetof(struct lcl_argument, whole));
    } else if (!give_in_place(L, launch, command, position)) {
        struct lcl_route step = lcl_route_step(&launch->route);
        argument->temporary = lcl_pooled_block(L, step.queue, operand->size);
        exchange(L, &step, argument, false);
        give_memory(argument, argument->temporary->storage.handle, argument->temporary->id);
        lcl_use(L, command, argument->temporary, 0, operand->size, argument->mode);
    }
}

/* Any kernel may have been given an address that the program has seen. A map is no error here,
 * since this kernel probably has not. */
static void use_addressed_memory(lua_State *L, struct launch *launch, struct lcl_command *command) {
    const struct lcl_link *addressed = &launch->route.queue->context->addressed;
    launch->reachable_count = 0;
    if (lcl_link_empty(addressed)) return;
    struct lcl_list *blocks = lcl_scratch_list(L);
    LCL_EACH(link, addressed) lcl_list_add(L, blocks, LCL_ITEM(link, struct lcl_block, addressed));
    launch->reachable = lcl_scratch(L, blocks->count, sizeof(void *));
    for (; launch->reachable_count < blocks->count; launch->reachable_count++) {
        struct lcl_block *block = blocks->items[launch->reachable_count];
        lcl_use_unchecked(L, command, block, 0, block->size, LCL_READ_WRITE | LCL_PERHAPS);
        launch->reachable[launch->reachable_count] = block->storage.pointer;
    }
}

static void set_arguments(lua_State *L, const struct launch *launch) {
    struct lcl_kernel *kernel = launch->kernel;
    for (cl_uint i = 0; i < launch->arity; i++) {
        const struct lcl_argument *argument = &launch->arguments[i];
        struct lcl_setting *last = &kernel->settings[i];
        if (last->known && argument->setting.known && last->key == argument->setting.key &&
            !kernel->shared)
            continue;
        last->known = false;
        struct lcl_status status =
            argument->setting.is_svm
                ? LCL_TRY(clSetKernelArgSVMPointer, kernel->handle, i, argument->value)
                : LCL_TRY(clSetKernelArg, kernel->handle, i, argument->size, argument->value);
        if (status.code != CL_SUCCESS)
            lcl_fail(L, status, kernel->signature->parameters[i].title, NULL);
        *last = argument->setting;
    }
    if (launch->reachable_count) {
        LCL_CALL(L, clSetKernelExecInfo, kernel->handle, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                 launch->reachable_count * sizeof(void *), launch->reachable);
        kernel->has_svm_pointers = true;
    }
}

static bool has_stale_pointers(const struct launch *launch) {
    const struct lcl_kernel *kernel = launch->kernel;
    bool keeps = kernel->program->context->quirks & LCL_KEEPS_SVM_ARGUMENTS;
    for (size_t i = 0; keeps && i < launch->arity; i++)
        if (kernel->settings[i].is_svm && !launch->arguments[i].setting.is_svm) return true;
    return kernel->has_svm_pointers && !launch->reachable_count;
}

/* Each follows the one before, so the last event stands for them all. */
static struct lcl_event *copy_back(lua_State *L, const struct launch *launch,
                                   struct lcl_event *main) {
    struct lcl_event *last = main;
    for (size_t i = 0; i < launch->arity; i++) {
        const struct lcl_argument *argument = &launch->arguments[i];
        if (!argument->source || !argument->temporary || !(argument->mode & LCL_WRITE)) continue;
        struct lcl_route route = launch->route;
        route.after = &last;
        route.after_count = last != NULL;
        last = exchange(L, &route, argument, true);
    }
    if (last != main) last->main = lcl_ref(main);
    return last;
}

static struct lcl_event *submit(lua_State *L, struct launch *launch) {
    const struct lcl_range *range = &launch->range;
    if (lcl_range_is_empty(range)) return lcl_do_nothing(L, &launch->route);
    struct lcl_command command;
    lcl_command_begin(&command, &launch->route, launch->kernel->signature->name);
    command.is_kernel = true;
    command.type = CL_COMMAND_NDRANGE_KERNEL;
    command.code = launch->kernel->id;
    command.items = range->size[0] * range->size[1] * range->size[2];
    if (lcl_has_closed_gates(lcl_state(L))) lcl_command_hold(L, &command, launch->kernel);
    for (size_t i = 0; i < launch->arity; i++) {
        const struct lcl_argument *argument = &launch->arguments[i];
        if (argument->source) give_pointer(L, launch, &command, i);
        if (argument->sampler) lcl_command_hold(L, &command, argument->sampler);
        if (argument->whole)
            lcl_use(L, &command, argument->whole, 0, LCL_MAX(argument->whole->size, 1),
                    argument->mode);
    }
    use_addressed_memory(L, launch, &command);
    if (has_stale_pointers(launch)) lcl_kernel_renew(L, launch->kernel);
    size_t chosen;
    const size_t *group = lcl_group_for(range, launch->route.queue->device, &chosen);
    do {
        lcl_command_prepare(L, &command);
        set_arguments(L, launch);
    } while (
        lcl_command_retry(L, &command,
                          LCL_TRY(clEnqueueNDRangeKernel, command.queue, launch->kernel->handle,
                                  range->dimensions, range->has_offset ? range->offset : NULL,
                                  range->size, group, LCL_WAIT_ARGUMENTS(&command))));
    return copy_back(L, launch, command.result);
}

static int read_call(lua_State *L, struct launch *launch) {
    launch->kernel = lcl_self(L, &lcl_kernel_class);
    int options = lcl_check_work_range(L, 2, launch->kernel, &launch->range);
    read_launch(L, launch, options, 3);
    return options;
}

static int start(lua_State *L, bool wants_event, bool waits) {
    struct launch launch;
    read_call(L, &launch);
    launch.route.wants_event = wants_event;
    launch.route.waits = waits;
    struct lcl_event *event = submit(L, &launch);
    if (waits) (void)fflush(stdout); /* for the kernel's printf */
    return wants_event ? lcl_push(L, event) : 0;
}

static int call(lua_State *L) {
    return start(L, false, false);
}

static int enqueue(lua_State *L) {
    return start(L, true, false);
}

static int run(lua_State *L) {
    return start(L, true, true);
}

/* The upvalues of a bound launch. ARGUMENTS is a list that also holds the options. */
enum { KERNEL = 2, RANGE, ARGUMENTS, HAS_OPTIONS };

static void add_after(lua_State *L, struct lcl_route *route, int index) {
    struct lcl_route bound = *route;
    lcl_route_after(L, route, index);
    if (bound.after_count == 0) return;
    struct lcl_event **both =
        lcl_scratch(L, bound.after_count + route->after_count, sizeof(struct lcl_event *));
    for (size_t i = 0; i < route->after_count; i++) both[i] = route->after[i];
    for (size_t i = 0; i < bound.after_count; i++) both[route->after_count++] = bound.after[i];
    route->after = both;
}

static int launch_bound(lua_State *L) {
    struct launch launch;
    lua_settop(L, 1);
    launch.kernel = lcl_check(L, lua_upvalueindex(KERNEL), &lcl_kernel_class, "bound kernel");
    memcpy(&launch.range, lua_tostring(L, lua_upvalueindex(RANGE)), sizeof launch.range);
    int arity = (int)launch.kernel->signature->arity, arguments = lua_upvalueindex(ARGUMENTS);
    luaL_checkstack(L, arity + LUA_MINSTACK, NULL);
    for (int i = 1; i <= arity; i++) lua_rawgeti(L, arguments, i);
    read_launch(L, &launch, lua_toboolean(L, lua_upvalueindex(HAS_OPTIONS)) ? arguments : 0, 2);
    if (lua_toboolean(L, 1)) add_after(L, &launch.route, 1);
    launch.route.wants_event = true;
    return lcl_push(L, submit(L, &launch));
}

/* Copies an option into the table on top; a list is copied too, as it is now. */
static void capture_option(lua_State *L, int options, const char *key) {
    if (!lcl_option(L, options, key)) return;
    if (lua_istable(L, -1)) {
        size_t count = lcl_check_list(L, -1, key, LCL_MAX_LIST);
        lua_createtable(L, (int)count, 0);
        for (lua_Integer i = 1; i <= (lua_Integer)count; i++) {
            lua_geti(L, -2, i);
            lua_rawseti(L, -2, i);
        }
        lua_remove(L, -2);
    }
    lua_setfield(L, -2, key);
}

static int bind(lua_State *L) {
    struct launch launch;
    int options = read_call(L, &launch);
    lua_pushvalue(L, 1);
    lua_pushlstring(L, (const char *)&launch.range, sizeof launch.range);
    lua_createtable(L, (int)launch.arity, 0);
    for (int i = 0; i < (int)launch.arity; i++) {
        if (lua_istable(L, 3 + i))
            lua_pushlstring(L, launch.arguments[i].value, launch.arguments[i].size);
        else
            lua_pushvalue(L, 3 + i);
        lua_rawseti(L, -2, i + 1);
    }
    capture_option(L, options, "queue");
    capture_option(L, options, "after");
    capture_option(L, options, "uses");
    lua_pushboolean(L, options);
    lcl_push_function(L, (struct lcl_function){NULL, launch_bound, 1}, HAS_OPTIONS - 1);
    return 1;
}

const struct lcl_function lcl_launch_methods[] = {{"enqueue", enqueue, LCL_VARIADIC},
                                                  {"run", run, LCL_VARIADIC},
                                                  {"bind", bind, LCL_VARIADIC},
                                                  {0}};
const struct lcl_function lcl_launch_metamethods[] = {{"__call", call, LCL_VARIADIC}, {0}};
