#include "array/run/launch.h"

#include "array/lower/lower.h"
#include "base/collector.h"
#include "runtime/release.h"

#include <inttypes.h>
#include <string.h>

extern const char lcl_pragmas_cl[];

void lcl_run_planned(lua_State *L, lcl_work *work, void *data, const bool *committed) {
    enum { MOST_SHRINKINGS = 8 };
    struct lcl_state *state = lcl_state(L);
    if (state->planning) {
        work(L, data);
        return;
    }
    for (unsigned shrinkings = 0, reclaims = 0;;) {
        size_t pins = state->pins.count;
        state->planning = true;
        bool done = lcl_attempt(L, work, data);
        state->planning = false;
        if (done) return;
        struct lcl_status status = {lcl_caught_code(L), NULL};
        bool again = lcl_out_of_memory(status) ? reclaims++ == 0
                                               : status.code == CL_INVALID_WORK_GROUP_SIZE &&
                                                     shrinkings++ < MOST_SHRINKINGS;
        if (!again || (committed && *committed)) lua_error(L);
        lua_pop(L, 1);
        lcl_list_truncate(&state->pins, pins);
        if (lcl_out_of_memory(status)) lcl_reclaim(L);
    }
}

void lcl_launcher_begin(lua_State *L, struct lcl_launcher *launcher, const struct lcl_route *route,
                        const struct lcl_tuning *tuning, const struct lcl_step *step) {
    launcher->L = L;
    launcher->route = *route;
    launcher->tuning = *tuning;
    launcher->tuning.wide |= step && step->wide;
    launcher->step = step;
    launcher->streams = false;
    launcher->combiner = NULL;
    launcher->title = NULL;
    launcher->define_count = 0;
}

struct lcl_view lcl_new_view(lua_State *L, struct lcl_queue *queue, enum lcl_dtype type,
                             const struct lcl_shape *shape) {
    size_t bytes = lcl_size_of(shape) * lcl_dtype_size(type);
    lcl_pace_collector(L, bytes);
    return lcl_packed_view(lcl_pooled_block(L, queue, bytes), type, shape);
}

void lcl_define(struct lcl_launcher *launcher, const char *name, int64_t number) {
    launcher->defines[launcher->define_count++] = (struct lcl_define){name, NULL, number};
}

void lcl_define_text(struct lcl_launcher *launcher, const char *name, const char *text) {
    launcher->defines[launcher->define_count++] = (struct lcl_define){name, text, 0};
}

static struct lcl_source *generate(const struct lcl_launcher *launcher, struct lcl_style style,
                                   const char *const *pieces, size_t count) {
    lua_State *L = launcher->L;
    struct lcl_text *text = lcl_text_new(L);
    lcl_text_printf(L, text, "%s", lcl_pragmas_cl);
    if (launcher->combiner) lcl_render_snippet(L, text, launcher->combiner, "lcl_combine");
    lcl_render(L, text, launcher->step, style);
    for (const struct lcl_define *define = launcher->defines;
         define < launcher->defines + launcher->define_count; define++)
        lcl_text_printf(L, text, "#define %s %s\n", define->name,
                        define->text ? define->text : lcl_format(L, "%" PRId64, define->number));
    for (size_t i = 0; i < count; i++) lcl_text_printf(L, text, "%s", pieces[i]);
    if (launcher->step && launcher->step->kind == LCL_REDUCE)
        lcl_render_reduction(L, text, launcher->step);
    struct lcl_source *source = lcl_source_new(L);
    lcl_source_add(L, source, text->data, text->size, "<array kernel>", false);
    return source;
}

void lcl_build_skeleton(struct lcl_launcher *launcher, unsigned width, const char *const *pieces,
                        size_t count) {
    struct lcl_style style = {width, launcher->tuning.gpu, launcher->tuning.wide, launcher->streams,
                              launcher->route.queue->context->quirks};
    uint64_t key[LCL_MAX_STEP_KEY + 3 * LCL_MAX_DEFINES + LCL_MAX_PIECES + 4],
        *end = lcl_step_key(launcher->step, style, key);
    *end++ = (uint64_t)count << 8 | launcher->define_count;
    for (size_t i = 0; i < count; i++) *end++ = (uintptr_t)pieces[i];
    for (const struct lcl_define *define = launcher->defines;
         define < launcher->defines + launcher->define_count; define++) {
        *end++ = (uintptr_t)define->name;
        *end++ = (uintptr_t)define->text;
        *end++ = (uint64_t)define->number;
    }
    *end++ = (uintptr_t)launcher->title;
    for (size_t i = 0; launcher->combiner && i < LCL_COUNT(launcher->combiner->key); i++)
        *end++ = launcher->combiner->key[i];

    struct lcl_context *context = launcher->route.queue->context;
    launcher->program = lcl_cache_find(launcher->L, context, key, (size_t)(end - key));
    if (launcher->program) return;
    launcher->program = lcl_cache_build(launcher->L, context, key, (size_t)(end - key),
                                        generate(launcher, style, pieces, count),
                                        lcl_describe_step(launcher->L, launcher->step));
}

/* A loop's arguments are mostly the last launch's, and a driver is slow to take them again. `key`
 * stands for the value. */
static void set_argument(lua_State *L, struct lcl_cached_kernel *kernel, cl_uint index, size_t size,
                         const void *value, const void *key) {
    struct lcl_held_argument *held =
        index < LCL_COUNT(kernel->held) && size <= sizeof held->key ? &kernel->held[index] : NULL;
    if (held && held->size == size && memcmp(held->key, key, size) == 0) return;
    if (held) held->size = 0;
    LCL_CALL(L, clSetKernelArg, kernel->handle, index, size, value);
    if (held) memcpy(held->key, key, held->size = size);
}

static void set_value(lua_State *L, struct lcl_cached_kernel *kernel, cl_uint index, size_t size,
                      const void *value) {
    set_argument(L, kernel, index, size, value, value);
}

/* A handle may be that of a buffer since released, but an identity is never used twice. */
static void set_block(lua_State *L, struct lcl_cached_kernel *kernel, cl_uint index,
                      const struct lcl_block *block) {
    cl_mem handle = block ? block->storage.handle : NULL;
    set_argument(L, kernel, index, sizeof(cl_mem), &handle, &(uintptr_t){block ? block->id : 0});
}

/* Returns the bytes that they take as index_t or offset_t. */
static size_t put_indices(const struct lcl_launcher *launcher, char *out, const int64_t *list,
                          size_t count) {
    if (launcher->tuning.wide) memcpy(out, list, count * sizeof(cl_long));
    for (size_t i = 0; !launcher->tuning.wide && i < count; i++)
        memcpy(out + i * sizeof(cl_int), &(cl_int){(cl_int)list[i]}, sizeof(cl_int));
    return count * (launcher->tuning.wide ? sizeof(cl_long) : sizeof(cl_int));
}

/* Returns how many parameters PARAMS is. */
static cl_uint set_step(const struct lcl_launcher *launcher, struct lcl_cached_kernel *kernel) {
    const struct lcl_step *step = launcher->step;
    const struct lcl_step_counts *count = &step->count;
    for (cl_uint i = 0; i < count->buffers; i++)
        set_block(launcher->L, kernel, i, step->buffers[i].block);
    _Alignas(uint64_t) char settings[2 * LCL_MAX_PARAMETER_BYTES];
    size_t words_at = LCL_MAX(count->longs, 1) * sizeof(cl_ulong),
           offsets_at = words_at + lcl_even_count(count->words) * sizeof(cl_uint),
           offset_size = launcher->tuning.wide ? sizeof(cl_long) : sizeof(cl_int),
           size = offsets_at + lcl_even_count(count->offsets) * offset_size;
    memset(settings, 0, size);
    memcpy(settings, step->longs, count->longs * sizeof(cl_ulong));
    memcpy(settings + words_at, step->words, count->words * sizeof(cl_uint));
    put_indices(launcher, settings + offsets_at, step->offsets, count->offsets);
    set_value(launcher->L, kernel, count->buffers, size, settings);
    return count->buffers + 1;
}

static void set_arguments(const struct lcl_launcher *launcher, struct lcl_cached_kernel *kernel,
                          cl_uint index, const struct lcl_kernel_argument *argument, size_t count) {
    char indices[LCL_SKELETON_PARAMETER_BYTES];
    for (cl_uint end = index + (cl_uint)count; index < end; index++, argument++) {
        if (argument->kind == LCL_BLOCK_ARGUMENT)
            set_block(launcher->L, kernel, index, argument->block);
        else if (argument->kind == LCL_VALUE_ARGUMENT)
            set_value(launcher->L, kernel, index, argument->size, argument->value);
        else
            set_value(launcher->L, kernel, index,
                      put_indices(launcher, indices, argument->value, argument->size), indices);
    }
}

static void use_whole(lua_State *L, struct lcl_command *command, struct lcl_block *block,
                      enum lcl_mode mode) {
    lcl_use(L, command, block, 0, block->size, mode);
}

/* A stencil's reads overlap, and are one use. */
static void use_step(lua_State *L, struct lcl_command *command, const struct lcl_step *step) {
    struct {
        size_t begin, end;
    } reads[LCL_MAX_BUFFERS];
    memset(reads, 0, step->count.buffers * sizeof *reads);
    LCL_EACH_IN(access, step, accesses) {
        const struct lcl_buffer *buffer = access->view ? &step->buffers[access->buffer] : NULL;
        if (!buffer || buffer->role == LCL_SWAPPED) continue;
        size_t *begin = &reads[access->buffer].begin, *end = &reads[access->buffer].end;
        if (buffer->role != LCL_READ_ONLY)
            lcl_use(L, command, buffer->block, access->begin, access->end,
                    (access->pattern == LCL_FLAT ? LCL_WRITE : LCL_READ_WRITE) | LCL_PRESERVED);
        else if (*end && (access->begin > *end || access->end < *begin))
            lcl_use(L, command, buffer->block, access->begin, access->end, LCL_READ);
        else
            *begin = *end ? LCL_MIN(*begin, access->begin) : access->begin,
            *end = LCL_MAX(*end, access->end);
    }
    for (unsigned i = 0; i < step->count.buffers; i++)
        if (reads[i].end)
            lcl_use(L, command, step->buffers[i].block, reads[i].begin, reads[i].end, LCL_READ);
    LCL_EACH_IN(buffer, step, buffers)
        if (buffer->role == LCL_FRESH || buffer->role == LCL_SWAPPED)
            use_whole(L, command, buffer->block, LCL_WRITE | LCL_PRESERVED);
    LCL_EACH_IN(result, step, results) {
        if (result->old != LCL_NONE && step->offsets[result->border_at])
            use_whole(L, command, step->buffers[result->old].block, LCL_READ);
        if (result->role == LCL_REDUCED && result->known_places != LCL_NONE)
            use_whole(L, command, step->buffers[result->known_places].block, LCL_READ);
    }
}

/* A kernel's own limit may be below the device's. NVIDIA's says 256 of one that runs 512. */
static void check_group(const struct lcl_launcher *launcher, struct lcl_cached_kernel *kernel,
                        size_t group) {
    const struct lcl_queue *queue = launcher->route.queue;
    if (group == 1 || (kernel->device == queue->device && group <= kernel->group) ||
        lcl_has_quirk(queue->device, LCL_TAKES_PTX))
        return;
    LCL_CALL(launcher->L, clGetKernelWorkGroupInfo, kernel->handle, queue->device->handle,
             CL_KERNEL_WORK_GROUP_SIZE, sizeof kernel->group, &kernel->group, NULL);
    kernel->device = queue->device;
    if (group <= kernel->group) return;
    lcl_limit_groups(launcher->L, queue, kernel->group);
    lcl_fail(launcher->L, (struct lcl_status){CL_INVALID_WORK_GROUP_SIZE, "clEnqueueNDRangeKernel"},
             lcl_format(launcher->L, "kernel '%s' allows only %zu work-items in a group",
                        kernel->title, kernel->group),
             NULL);
}

struct lcl_event *lcl_launch(struct lcl_launcher *launcher, const char *name, bool fused,
                             size_t groups, size_t group,
                             const struct lcl_kernel_argument *arguments, size_t count) {
    lua_State *L = launcher->L;
    if (groups == 0) return lcl_do_nothing(L, &launcher->route);
    struct lcl_cached_kernel *kernel =
        lcl_cached_kernel(L, launcher->program, name, launcher->title);
    check_group(launcher, kernel, group);
    struct lcl_command command;
    lcl_command_begin(&command, &launcher->route, kernel->title);
    command.is_kernel = true;
    command.code = kernel->id;
    command.items = groups * group;
    if (lcl_has_closed_gates(launcher->program->object.state))
        lcl_command_hold(L, &command, launcher->program);
    if (fused) use_step(L, &command, launcher->step);
    for (size_t i = 0; i < count; i++)
        if (arguments[i].block) use_whole(L, &command, arguments[i].block, arguments[i].mode);
    size_t items = groups * group;
    do {
        lcl_command_prepare(L, &command);
        set_arguments(launcher, kernel, fused ? set_step(launcher, kernel) : 0, arguments, count);
    } while (lcl_command_retry(L, &command,
                               LCL_TRY(clEnqueueNDRangeKernel, command.queue, kernel->handle, 1,
                                       NULL, &items, &group, LCL_WAIT_ARGUMENTS(&command))));
    return command.result;
}
