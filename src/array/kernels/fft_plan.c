#include "array/kernels/fft_plan.h"

#include "array/run/cache.h"
#include "array/tuning/tuning.h"
#include "runtime/release.h"

#include <string.h>

/* The last two stay whatever their size, since a transform often takes turns with its inverse. */
enum { LEAST_PLANS = 2, MOST_PLANS = 64 };
#define MOST_TABLE_BYTES (512 * LCL_MIB)

struct lcl_fft_plan {
    struct lcl_object object;
    struct lcl_link by_use;
    uint64_t id;
    struct lcl_fft fft;
    const struct lcl_device *device; /* only compared */
    struct lcl_fft_passes passes;
    struct lcl_cached *programs[LCL_FFT_MAX_PASSES];
    struct lcl_cached_kernel *kernels[LCL_FFT_MAX_PASSES];
    /* These are not blocks, which would keep the context alive. */
    struct lcl_storage tables[LCL_FFT_MAX_BUFFERS];
    size_t table_bytes;
};

struct plans {
    struct lcl_object object;
    struct lcl_link by_use;
    size_t count, table_bytes;
};

static void destroy_plan(void *self) {
    struct lcl_fft_plan *plan = self;
    for (size_t i = 0; i < LCL_COUNT(plan->programs); i++) lcl_unref(plan->programs[i]);
    for (size_t i = 0; i < LCL_COUNT(plan->tables); i++)
        lcl_storage_free(plan->object.state, &plan->tables[i], NULL);
}

static void forget(struct plans *plans, struct lcl_link *link) {
    struct lcl_fft_plan *plan = LCL_ITEM(link, struct lcl_fft_plan, by_use);
    lcl_link_remove(link);
    plans->count--;
    plans->table_bytes -= plan->table_bytes;
    lcl_unref(plan);
}

static void destroy_plans(void *self) {
    struct plans *plans = self;
    while (plans->count) forget(plans, plans->by_use.next);
}

static void remember(struct plans *plans, struct lcl_fft_plan *plan) {
    size_t most_bytes = LCL_MIN(MOST_TABLE_BYTES, plan->device->global_bytes / 16);
    plans->table_bytes += plan->table_bytes;
    while (plans->count == MOST_PLANS ||
           (plans->count >= LEAST_PLANS && plans->table_bytes > most_bytes))
        forget(plans, plans->by_use.next);
    lcl_link_append(&plans->by_use, &plan->by_use);
    plans->count++;
    lcl_ref(plan);
}

static bool same_fft(const struct lcl_fft *a, const struct lcl_fft *b) {
    return a->length == b->length && a->outer == b->outer && a->inner == b->inner &&
           a->is_double == b->is_double && a->real == b->real && a->inverse == b->inverse &&
           a->divides == b->divides && a->pairs_rows == b->pairs_rows;
}

/* Whether a command that was to fill one of its tables has failed. */
static bool is_spoilt(const struct lcl_fft_plan *plan) {
    for (unsigned i = 0; i < plan->passes.first; i++) {
        const struct lcl_usage *usage = &plan->tables[plan->passes.items[i].buffers[1]].usage;
        for (unsigned j = 0; j < usage->count; j++)
            if (usage->accesses[j].writes && usage->accesses[j].fence->failure) return true;
    }
    return false;
}

/* Removes the plan for this transform, and gives it pinned if there is a good one. */
static struct lcl_fft_plan *take(lua_State *L, struct plans *plans, const struct lcl_queue *queue,
                                 const struct lcl_fft *fft) {
    for (struct lcl_link *link = plans->by_use.previous; link != &plans->by_use;
         link = link->previous) {
        struct lcl_fft_plan *plan = LCL_ITEM(link, struct lcl_fft_plan, by_use);
        if (plan->device != queue->device || !same_fft(&plan->fft, fft)) continue;
        lcl_pin(L, plan);
        forget(plans, link);
        return is_spoilt(plan) ? NULL : plan;
    }
    return NULL;
}

/* Unless the kernel has it from its last launch. `key` is two words that stand for the value. */
static void set_argument(lua_State *L, struct lcl_cached_kernel *kernel, cl_uint index, size_t size,
                         const void *value, const void *key) {
    enum { KEY_SIZE = 2 * sizeof(uint64_t) };
    struct lcl_held_argument *held = &kernel->held[index];
    if (held->size && memcmp(held->key, key, KEY_SIZE) == 0) return;
    held->size = 0;
    LCL_CALL(L, clSetKernelArg, kernel->handle, index, size, value);
    memcpy(held->key, key, held->size = KEY_SIZE);
}

struct place {
    struct lcl_block *block;
    size_t start, size;
};

/* `places` has one for each buffer, with no block for a table. */
static void launch(lua_State *L, struct lcl_queue *queue, struct lcl_fft_plan *plan,
                   unsigned number, const struct place *places) {
    const struct lcl_fft_pass *pass = &plan->passes.items[number];
    struct lcl_cached_kernel *kernel = plan->kernels[number];
    struct lcl_route route = {.queue = queue};
    struct lcl_command command;
    lcl_command_begin(&command, &route, kernel->title);
    command.is_kernel = true;
    command.code = kernel->id;
    command.items = pass->items[0] * pass->items[1] * pass->items[2];
    if (lcl_has_closed_gates(plan->object.state)) lcl_command_hold(L, &command, plan);
    struct buffer_argument {
        cl_mem handle;
        uint64_t id; /* a handle may be that of a buffer since released */
    } arguments[LCL_COUNT(pass->buffers)];
    for (unsigned i = 0; i < pass->buffer_count; i++) {
        unsigned buffer = pass->buffers[i];
        enum lcl_mode mode = i == 1 ? LCL_WRITE : LCL_READ;
        const struct place *place = &places[buffer];
        if (!place->block) {
            struct lcl_storage *table = &plan->tables[buffer];
            lcl_command_touch(L, &command,
                              (struct lcl_touch){&table->usage, 0, table->capacity, mode, NULL});
            arguments[i] = (struct buffer_argument){table->handle, plan->id};
        } else {
            lcl_use(L, &command, place->block, place->start, place->start + place->size, mode);
            arguments[i] = (struct buffer_argument){place->block->storage.handle, place->block->id};
        }
    }
    cl_ulong wide[2] = {pass->unit ? places[LCL_FFT_INPUT].start / pass->unit : 0, 0};
    cl_uint narrow[2] = {(cl_uint)wide[0], 0};
    do {
        lcl_command_prepare(L, &command);
        for (unsigned i = 0; i < pass->buffer_count; i++)
            set_argument(L, kernel, i, sizeof(cl_mem), &arguments[i].handle, &arguments[i]);
        if (pass->offset_size)
            set_argument(L, kernel, pass->buffer_count, 2 * pass->offset_size,
                         pass->offset_size == sizeof *wide ? (void *)wide : narrow, wide);
    } while (
        lcl_command_retry(L, &command,
                          LCL_TRY(clEnqueueNDRangeKernel, command.queue, kernel->handle, 3, NULL,
                                  pass->items, pass->group, LCL_WAIT_ARGUMENTS(&command))));
}

static struct lcl_cached *find_or_build(lua_State *L, struct lcl_context *context,
                                        const char *text) {
    static const char mark; /* no other key has its address */
    size_t size = strlen(text);
    const uint64_t key[] = {(uintptr_t)&mark, size, lcl_hash(LCL_HASH_START, text, size)};
    struct lcl_cached *program = lcl_cache_find(L, context, key, LCL_COUNT(key));
    if (program) return program;
    struct lcl_source *source = lcl_source_new(L);
    lcl_source_add(L, source, text, size, "<VkFFT>", false);
    return lcl_cache_build(L, context, key, LCL_COUNT(key), source, "fft");
}

static void limit_group(struct lcl_fft_limits *limits, size_t most) {
    while (limits->group > LCL_MAX(most, LCL_FFT_LEAST_GROUP)) limits->group /= 2;
    limits->local_bytes =
        LCL_MIN(limits->local_bytes, limits->group * LCL_FFT_LOCAL_BYTES_PER_ITEM);
}

static struct lcl_fft_limits limits_of(lua_State *L, const struct lcl_queue *queue) {
    /* A CPU offers more, which gains nothing and makes kernels that take long to build. */
    enum { MOST_GROUP = 4096, MOST_LOCAL_BYTES = 128 << 10 };
    const struct lcl_device *device = queue->device;
    struct lcl_tuning tuning = lcl_tuning(L, queue);
    struct lcl_fft_limits limits = {MOST_GROUP, LCL_MIN(device->local_bytes, MOST_LOCAL_BYTES),
                                    tuning.max_allocation, tuning.gpu,
                                    tuning.quirks & LCL_TAKES_PTX};
    limit_group(&limits, LCL_MIN(device->max_group_size,
                                 LCL_MIN(device->max_item_sizes[0], device->max_item_sizes[1])));
    return limits;
}

/* Returns false, with lower limits, if the kernel's own are below the device's. NVIDIA's says 256
 * of one that runs 512, and Rusticl's says 32 of all. */
static bool fits(lua_State *L, const struct lcl_device *device, cl_kernel kernel,
                 const size_t group[3], struct lcl_fft_limits *limits) {
    if (limits->nvidia || limits->group == LCL_FFT_LEAST_GROUP) return true;
    size_t most;
    LCL_CALL(L, clGetKernelWorkGroupInfo, kernel, device->handle, CL_KERNEL_WORK_GROUP_SIZE,
             sizeof most, &most, NULL);
    if (group[0] * group[1] * group[2] <= most) return true;
    limit_group(limits, most);
    return false;
}

/* Gives the script whose kernels the plan then has. */
static const struct lcl_fft_script *build(lua_State *L, const struct lcl_queue *queue,
                                          struct lcl_fft_plan *plan) {
    struct lcl_fft_limits limits = limits_of(L, queue);
    for (;;) {
        const struct lcl_fft_script *script = lcl_fft_script(L, &plan->fft, &limits);
        plan->passes = script->passes;
        for (unsigned i = 0;; i++) {
            if (i == plan->passes.count) return script;
            const struct lcl_fft_pass *pass = &plan->passes.items[i];
            LCL_SET(plan->programs[i], find_or_build(L, queue->context, script->sources[i]));
            plan->kernels[i] = lcl_cached_kernel(L, plan->programs[i], pass->kernel, NULL);
            if (!fits(L, queue->device, plan->kernels[i]->handle, pass->group, &limits)) break;
        }
    }
}

/* A bit for each buffer that the passes from `first` on use. */
static unsigned buffers_used(const struct lcl_fft_passes *passes, unsigned first) {
    unsigned used = 0;
    for (const struct lcl_fft_pass *pass = &passes->items[first];
         pass < &passes->items[passes->count]; pass++)
        for (unsigned i = 0; i < pass->buffer_count; i++) used |= 1U << pass->buffers[i];
    return used;
}

static struct lcl_fft_plan *new_plan(lua_State *L, struct lcl_queue *queue,
                                     const struct lcl_fft *fft) {
    static const struct lcl_class plan_class = {sizeof(struct lcl_fft_plan), destroy_plan, NULL};
    struct lcl_fft_plan *plan = lcl_new(L, &plan_class, 0);
    size_t pins = lcl_state(L)->pins.count;
    plan->id = ++lcl_state(L)->serial;
    plan->fft = *fft;
    plan->device = queue->device;
    const struct lcl_fft_script *script = build(L, queue, plan);
    struct lcl_fft_passes *passes = &plan->passes;
    unsigned needed = buffers_used(passes, 0), kept = buffers_used(passes, passes->first);
    for (unsigned i = LCL_FFT_FIRST_TABLE; i < LCL_FFT_MAX_BUFFERS; i++) {
        if (!(needed >> i & 1)) continue;
        plan->tables[i].capacity = passes->bytes[i];
        LCL_OBTAIN(L, &plan->tables[i], clCreateBuffer, queue->context->handle,
                   CL_MEM_READ_WRITE | (script->contents[i] ? CL_MEM_COPY_HOST_PTR : 0),
                   passes->bytes[i], (void *)script->contents[i]);
    }
    for (unsigned i = 0; i < passes->first; i++)
        launch(L, queue, plan, i, (struct place[LCL_FFT_MAX_BUFFERS]){0});
    for (unsigned i = LCL_FFT_SPARE; i < LCL_FFT_MAX_BUFFERS; i++) {
        if (!(kept >> i & 1)) {
            lcl_storage_free(lcl_state(L), &plan->tables[i], NULL);
            passes->bytes[i] = 0;
        }
        if (i >= LCL_FFT_FIRST_TABLE) plan->table_bytes += passes->bytes[i];
    }
    lcl_list_truncate(&lcl_state(L)->pins, pins);
    return plan;
}

struct lcl_fft_plan *lcl_fft_plan(lua_State *L, struct lcl_queue *queue,
                                  const struct lcl_fft *fft) {
    static const struct lcl_class plans_class = {sizeof(struct plans), destroy_plans, NULL};
    struct plans *plans = lcl_context_attachment(L, queue->context, &plans_class);
    if (!plans->by_use.next) lcl_link_init(&plans->by_use);
    struct lcl_fft_plan *plan = take(L, plans, queue, fft);
    if (!plan) plan = new_plan(L, queue, fft);
    remember(plans, plan);
    return plan->passes.count ? plan : NULL;
}

bool lcl_fft_can_read(const struct lcl_fft_plan *plan, const struct lcl_view *input) {
    size_t unit = plan->passes.items[plan->passes.first].unit, start = lcl_view_start(input);
    return lcl_is_packed(input) &&
           (unit ? start % unit == 0 && start / unit <= INT32_MAX : start == 0);
}

void lcl_run_fft(lua_State *L, struct lcl_queue *queue, struct lcl_fft_plan *plan,
                 const struct lcl_view *input, const struct lcl_view *output) {
    const struct lcl_fft_passes *passes = &plan->passes;
    size_t pins = lcl_state(L)->pins.count;
    struct place places[LCL_FFT_MAX_BUFFERS] = {
        {input->block, lcl_view_start(input), lcl_view_bytes(input)},
        {output->block, 0, lcl_view_bytes(output)}};
    for (unsigned i = LCL_FFT_SPARE; i < LCL_FFT_FIRST_TABLE; i++)
        if (passes->bytes[i])
            places[i] =
                (struct place){lcl_pooled_block(L, queue, passes->bytes[i]), 0, passes->bytes[i]};
    for (unsigned i = passes->first; i < passes->count; i++) launch(L, queue, plan, i, places);
    lcl_list_truncate(&lcl_state(L)->pins, pins);
}
