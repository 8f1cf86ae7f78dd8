#include "array/job.h"

#include "array/evaluate.h"
#include "runtime/release.h"

#include <inttypes.h>
#include <string.h>

extern const char lcl_pragmas_cl[];

void lcl_job_begin(lua_State *L, struct lcl_job *job, struct lcl_queue *queue) {
    memset(job, 0, offsetof(struct lcl_job, defines));
    job->L = L;
    job->route.queue = queue;
    job->tuning = lcl_tuning(L, queue);
    lcl_plan_begin(&job->plan);
    job->plan.wide = job->tuning.wide;
}

void lcl_job_input(struct lcl_job *job, struct lcl_node *node, const struct lcl_shape *shape) {
    lcl_spare_recomputing(job->L, job->route.queue, node, lcl_size_of(shape));
    lcl_plan_add(job->L, &job->plan, node, shape, NULL, NULL);
}

void lcl_job_define(struct lcl_job *job, const char *name, int64_t number) {
    job->defines[job->define_count++] = (struct lcl_define){name, NULL, number};
}

void lcl_job_define_text(struct lcl_job *job, const char *name, const char *text) {
    job->defines[job->define_count++] = (struct lcl_define){name, text, 0};
}

/* A GPU gains from vectors only as aligned loads of 16 bytes, and without those does better if
 * neighbouring work-items read neighbouring elements. */
unsigned lcl_job_width(const struct lcl_job *job) {
    if (!job->tuning.gpu) return 16;
    unsigned width = (unsigned)LCL_MAX(16 / lcl_plan_element_size(&job->plan), 2);
    return lcl_plan_is_aligned(&job->plan, width) ? width : 1;
}

static struct lcl_source *generate(const struct lcl_job *job, struct lcl_style style,
                                   const char *const *pieces, size_t count) {
    lua_State *L = job->L;
    struct lcl_text *text = lcl_text_new(L);
    lcl_text_printf(L, text, "%s", lcl_pragmas_cl);
    if (job->combiner) lcl_snippet_define(L, text, job->combiner, "lcl_combine");
    lcl_generate_snippets(L, text, &job->plan);
    lcl_generate(L, text, &job->plan, style);
    for (const struct lcl_define *define = job->defines; define < job->defines + job->define_count;
         define++)
        lcl_text_printf(L, text, "#define %s %s\n", define->name,
                        define->text ? define->text : lcl_format(L, "%" PRId64, define->number));
    for (size_t i = 0; i < count; i++) lcl_text_printf(L, text, "%s", pieces[i]);
    struct lcl_source *source = lcl_source_new(L);
    lcl_source_add(L, source, text->data, text->size, "<array kernel>", false);
    return source;
}

void lcl_job_build(struct lcl_job *job, unsigned width, const char *const *pieces, size_t count) {
    struct lcl_style style = {width, job->tuning.gpu, job->streams,
                              job->route.queue->context->quirks};
    uint64_t key[LCL_MAX_PLAN_KEY + 3 * LCL_MAX_DEFINES + LCL_MAX_PIECES + 4],
        *end = lcl_plan_key(&job->plan, style, key);
    *end++ = (uint64_t)count << 8 | job->define_count;
    for (size_t i = 0; i < count; i++) *end++ = (uintptr_t)pieces[i];
    for (const struct lcl_define *define = job->defines; define < job->defines + job->define_count;
         define++) {
        *end++ = (uintptr_t)define->name;
        *end++ = (uintptr_t)define->text;
        *end++ = (uint64_t)define->number;
    }
    *end++ = (uintptr_t)job->title;
    for (size_t i = 0; job->combiner && i < LCL_COUNT(job->combiner->key); i++)
        *end++ = job->combiner->key[i];

    struct lcl_context *context = job->route.queue->context;
    job->program = lcl_cache_find(job->L, context, key, (size_t)(end - key));
    if (job->program) return;
    job->program =
        lcl_cache_build(job->L, context, key, (size_t)(end - key),
                        generate(job, style, pieces, count), lcl_describe_plan(job->L, &job->plan));
}

static void set_block(lua_State *L, cl_kernel kernel, cl_uint index,
                      const struct lcl_block *block) {
    cl_mem handle = block ? block->storage.handle : NULL;
    LCL_CALL(L, clSetKernelArg, kernel, index, sizeof(cl_mem), &handle);
}

/* Returns how many parameters PARAMS is. */
static cl_uint set_plan(lua_State *L, cl_kernel kernel, const struct lcl_plan *plan) {
    for (cl_uint i = 0; i < plan->pointer_count; i++)
        set_block(L, kernel, i, plan->accesses[plan->pointers[i]].block);
    _Alignas(uint64_t) char
        settings[sizeof plan->constants + sizeof plan->indices + 2 * sizeof(int64_t)];
    size_t indices_at = lcl_settings_constants(plan) * sizeof(uint64_t),
           index_size = plan->wide ? sizeof(int64_t) : sizeof(int32_t);
    size_t size = indices_at + lcl_settings_indices(plan) * index_size;
    memset(settings, 0, size);
    memcpy(settings, plan->constants, plan->constant_count * sizeof(uint64_t));
    if (plan->wide) memcpy(settings + indices_at, plan->indices, plan->index_count * index_size);
    for (unsigned i = 0; !plan->wide && i < plan->index_count; i++)
        memcpy(settings + indices_at + i * sizeof(int32_t), &(int32_t){(int32_t)plan->indices[i]},
               sizeof(int32_t));
    LCL_CALL(L, clSetKernelArg, kernel, plan->pointer_count, size, settings);
    return plan->pointer_count + 1;
}

static void set_arguments(const struct lcl_job *job, cl_kernel kernel, cl_uint index,
                          const struct lcl_job_argument *argument, size_t count) {
    for (cl_uint end = index + (cl_uint)count; index < end; index++, argument++) {
        if (argument->kind == LCL_BLOCK_ARGUMENT)
            set_block(job->L, kernel, index, argument->block);
        else if (argument->kind == LCL_VALUE_ARGUMENT)
            LCL_CALL(job->L, clSetKernelArg, kernel, index, argument->size, argument->value);
        else if (job->plan.wide)
            LCL_CALL(job->L, clSetKernelArg, kernel, index, sizeof(cl_ulong),
                     &(cl_ulong){argument->size});
        else
            LCL_CALL(job->L, clSetKernelArg, kernel, index, sizeof(cl_uint),
                     &(cl_uint){(cl_uint)argument->size});
    }
}

static void use_plan(lua_State *L, struct lcl_command *command, const struct lcl_plan *plan) {
    for (unsigned i = 0; i < plan->access_count; i++) {
        const struct lcl_plan_access *access = &plan->accesses[i];
        enum lcl_mode written = access->pattern == LCL_FLAT ? LCL_WRITE : LCL_READ_WRITE;
        if (access->block)
            lcl_use(L, command, access->block, access->begin, access->end,
                    plan->has_output && i == 0 ? written : LCL_READ);
    }
}

struct lcl_event *lcl_job_run(struct lcl_job *job, const char *name, bool fused, size_t groups,
                              size_t group, const struct lcl_job_argument *arguments,
                              size_t count) {
    lua_State *L = job->L;
    if (groups == 0) return lcl_do_nothing(L, &job->route);
    const struct lcl_cached_kernel *kernel =
        lcl_cached_kernel(L, job->program, name, job->title ? job->title : name);
    struct lcl_command command;
    lcl_command_begin(&command, &job->route, kernel->title);
    command.is_kernel = true;
    command.code = kernel->id;
    command.items = groups * group;
    if (lcl_has_closed_gates(lcl_state(L))) lcl_command_hold(L, &command, job->program);
    if (fused) use_plan(L, &command, &job->plan);
    for (size_t i = 0; i < count; i++)
        if (arguments[i].block)
            lcl_use(L, &command, arguments[i].block, 0, arguments[i].block->size,
                    arguments[i].mode);
    size_t items = groups * group;
    do {
        lcl_command_prepare(L, &command);
        set_arguments(job, kernel->handle, fused ? set_plan(L, kernel->handle, &job->plan) : 0,
                      arguments, count);
    } while (lcl_command_retry(L, &command,
                               LCL_TRY(clEnqueueNDRangeKernel, command.queue, kernel->handle, 1,
                                       NULL, &items, &group, LCL_WAIT_ARGUMENTS(&command))));
    return command.result;
}
