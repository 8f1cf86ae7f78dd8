#include "array/kernels/scatter.h"

#include "memory/transfer.h"

extern const char lcl_histogram_cl[], lcl_scatter_rows_cl[], lcl_scatter_cl[],
    lcl_scatter_serial_cl[], lcl_scatter_add_cl[], lcl_scatter_put_cl[], lcl_scatter_carries_cl[];

enum {
    LARGE = 1 << 16,        /* amounts from which more cores, or another launch, pay */
    PADDING = 128,          /* bytes that keep copies out of each other's cache lines */
    LONGEST_LOOP = 1 << 12, /* for one work-item, where a driver cuts them short */
};

static const struct {
    const char *title, *code;
} updates[] = {
    [LCL_STORE_AT] = {"put", "amount"},
    [LCL_ADD_AT] = {"add_at", "old + amount"},
    [LCL_LEAST_AT] = {"min_at", "amount < old || amount != amount ? amount : old"},
    [LCL_GREATEST_AT] = {"max_at", "amount > old || amount != amount ? amount : old"},
};

static size_t total_of(const struct lcl_scatter *scatter) {
    return scatter->outer * scatter->count * scatter->inner;
}

static size_t size_of(const struct lcl_scatter *scatter) {
    return lcl_size_of(&scatter->target.shape);
}

/* The type in which the kernels see the target. */
static enum lcl_dtype stored_type(const struct lcl_scatter *scatter) {
    return scatter->update == LCL_ADD_AT ? lcl_wrapping_type(scatter->target.type)
                                         : scatter->target.type;
}

/* The bits of the amount that changes nothing. */
static uint64_t neutral(const struct lcl_scatter *scatter, enum lcl_dtype type) {
    if (scatter->update != LCL_LEAST_AT && scatter->update != LCL_GREATEST_AT) return 0;
    uint64_t top = lcl_top_bit(type), infinity = type == LCL_FLOAT32 ? 0x7F800000 : 0x7FFULL << 52;
    if (lcl_is_float(type)) return scatter->update == LCL_LEAST_AT ? infinity : top | infinity;
    if (lcl_is_signed(type)) return scatter->update == LCL_LEAST_AT ? top - 1 : top;
    return scatter->update == LCL_LEAST_AT ? top | (top - 1) : 0;
}

/* Whether sums of this type need carries. */
static bool carries_in(const struct lcl_scatter *scatter, enum lcl_dtype type) {
    return scatter->update == LCL_ADD_AT && lcl_is_float(type) && type == scatter->target.type;
}

static void check_keys(struct lcl_scatter *scatter) {
    if (scatter->values)
        lcl_check_in_range(scatter->launcher->L, scatter->launcher->route.queue, scatter->keys,
                           scatter->rows);
}

/* Amounts are of `type`. */
static void build(struct lcl_scatter *scatter, const char *variant, enum lcl_dtype type) {
    struct lcl_launcher *launcher = scatter->launcher;
    lcl_define(launcher, "COUNTING", scatter->bins != NULL);
    lcl_define(launcher, "FLOATING", scatter->update == LCL_ADD_AT && lcl_is_float(type));
    lcl_define(launcher, "CARRYING", carries_in(scatter, type));
    lcl_define(launcher, "STORING", scatter->update == LCL_STORE_AT);
    lcl_define(launcher, "NEUTRAL_HIGH", (int64_t)(neutral(scatter, type) >> 32));
    lcl_define(launcher, "NEUTRAL_LOW", (uint32_t)neutral(scatter, type));
    lcl_define(launcher, "SLABS", scatter->outer > 1);
    lcl_define(launcher, "FLAT", scatter->inner == 1);
    lcl_define(launcher, "AXES", scatter->axes.rank);
    lcl_define(launcher, "BOOLEAN", scatter->target.type == LCL_BOOL);
    lcl_define_text(launcher, "STORED", lcl_c_name(stored_type(scatter)));
    lcl_define_text(launcher, "A", lcl_c_name(type));
    lcl_define_text(launcher, "UPDATE",
                    type == LCL_BOOL && scatter->update == LCL_ADD_AT
                        ? "old | amount"
                        : updates[scatter->update].code);
    if (scatter->bins) {
        enum lcl_dtype key = scatter->keys->view.type;
        lcl_define_text(launcher, "REAL", lcl_c_name(lcl_is_float(key) ? key : LCL_FLOAT32));
        lcl_define_text(launcher, "DISTANCE", lcl_c_name(lcl_wrapping_type(key)));
    }
    LCL_BUILD(launcher, 1, scatter->bins ? lcl_histogram_cl : lcl_scatter_rows_cl, lcl_scatter_cl,
              variant, lcl_scatter_carries_cl);
}

/* Fills in the layout_t of scatter.cl: the target's, or that of packed scratch in its place. */
static const int64_t *layout_of(const struct lcl_scatter *scatter, const struct lcl_view *view,
                                int64_t *layout) {
    const struct lcl_axes *axes = &scatter->axes;
    for (size_t i = axes->rank, packed = 1; i-- > 0; packed *= axes->length[i]) {
        layout[2 * i] = (int64_t)axes->length[i];
        layout[2 * i + 1] = view == &scatter->target ? axes->stride[i] : (int64_t)packed;
    }
    return layout;
}

#define LAYOUT(scatter, view)                                                                      \
    LCL_INDICES(layout_of(scatter, view, (int64_t[2 * LCL_MAX_RANK]){0}),                          \
                (size_t)2 * LCL_MAX((scatter)->axes.rank, 1))
/* The values that read the view have been preserved, and the rest of its block does not change. */
#define TARGET(view)                                                                               \
    { LCL_BLOCK_ARGUMENT, .block = (view)->block, .mode = LCL_READ_WRITE | LCL_PRESERVED }
#define SCATTER_ARGUMENTS(scatter, view, pitch)                                                    \
    TARGET(view), LCL_INDEX((view)->layout.offset), LCL_INDEX((scatter)->count),                   \
        LCL_INDEX((scatter)->outer), LCL_INDEX((scatter)->inner), LCL_INDEX((scatter)->rows),      \
        LCL_INDEX(pitch), LAYOUT(scatter, view)

static struct lcl_view zeros(const struct lcl_launcher *launcher, enum lcl_dtype type,
                             size_t length) {
    return lcl_zeros(launcher->L, launcher->route.queue, type, length);
}

static struct lcl_block *unset(const struct lcl_launcher *launcher, enum lcl_dtype type,
                               size_t length) {
    struct lcl_shape line = lcl_line(length);
    return lcl_new_view(launcher->L, launcher->route.queue, type, &line).block;
}

static void launch(struct lcl_scatter *scatter, size_t groups, size_t group,
                   const struct lcl_view *into, size_t pitch, struct lcl_block *carries) {
    const struct lcl_bins *bins = scatter->bins;
    enum lcl_dtype key = scatter->keys->view.type;
    size_t size = lcl_dtype_size(key);
    if (bins)
        LCL_LAUNCH(scatter->launcher, "scatter", groups, group,
                   SCATTER_ARGUMENTS(scatter, into, pitch), LCL_IN(bins->edges),
                   LCL_INDEX(bins->reached), LCL_BYTES(&bins->low, size),
                   LCL_BYTES(&bins->high, size),
                   LCL_BYTES(&bins->scale, lcl_is_float(key) ? size : sizeof(cl_float)),
                   LCL_VALUE(cl_float, bins->start));
    else
        LCL_LAUNCH(scatter->launcher, "scatter", groups, group,
                   SCATTER_ARGUMENTS(scatter, into, pitch), LCL_IN_OUT(carries));
    scatter->algorithm.committed |= into == &scatter->target;
}

static void merge(struct lcl_scatter *scatter, struct lcl_block *sums, size_t pitch,
                  size_t copies) {
    enum { MERGE_GROUP = 64 };
    struct lcl_launcher *launcher = scatter->launcher;
    size_t size = size_of(scatter);
    size_t most = launcher->tuning.gpu ? launcher->tuning.group
                                       : launcher->route.queue->device->max_group_size;
    size_t group = LCL_MIN(most, MERGE_GROUP);
    LCL_LAUNCH_PLAIN(launcher, "merge", lcl_divide_up(size, group), group, TARGET(&scatter->target),
                     LCL_INDEX(scatter->target.layout.offset), LCL_INDEX(size), LCL_IN(sums),
                     LCL_INDEX(pitch), LCL_INDEX(copies), LAYOUT(scatter, &scatter->target));
    scatter->algorithm.committed = true;
}

/* With atomics, work-items share the keys; else one takes them all. */
static void settle(struct lcl_scatter *scatter, bool atomically, struct lcl_block *carries,
                   bool clearing) {
    size_t group = atomically ? scatter->launcher->tuning.group : 1;
    LCL_LAUNCH(scatter->launcher, "settle",
               atomically ? lcl_divide_up(total_of(scatter), group) : 1, group,
               SCATTER_ARGUMENTS(scatter, &scatter->target, 0), LCL_IN_OUT(carries),
               LCL_VALUE(cl_uint, clearing));
}

/* Straight into the target, so the keys must have been checked. */
static void run(struct lcl_scatter *scatter, size_t groups, size_t group, bool atomically) {
    enum { FEW = 16, SPARSE = 64 };
    struct lcl_launcher *launcher = scatter->launcher;
    const struct lcl_view *target = &scatter->target;
    if (!carries_in(scatter, target->type) || scatter->count <= FEW) {
        launch(scatter, groups, group, target, 0, NULL);
    } else if (scatter->count < scatter->rows / SPARSE) {
        struct lcl_block *carries = unset(launcher, target->type, size_of(scatter));
        settle(scatter, atomically, carries, true);
        launch(scatter, groups, group, target, 0, carries);
        settle(scatter, atomically, carries, false);
    } else {
        struct lcl_block *carries = zeros(launcher, target->type, size_of(scatter)).block;
        launch(scatter, groups, group, target, 0, carries);
        merge(scatter, carries, 0, 1);
    }
}

/* Sums in scratch first. The target is safe meanwhile, so indices are checked on the way. */
static void run_and_merge(struct lcl_scatter *scatter, size_t groups, size_t group,
                          enum lcl_dtype type, size_t copies) {
    struct lcl_launcher *launcher = scatter->launcher;
    size_t size = size_of(scatter), element = lcl_dtype_size(type);
    size_t pitch = (lcl_round_up(size * element, PADDING) + PADDING) / element;
    struct lcl_shape line = lcl_line(copies * pitch);
    struct lcl_node *blank = lcl_constant(launcher->L, type, neutral(scatter, type));
    struct lcl_view sums =
        lcl_compute(launcher->L, launcher->route.queue, lcl_expand(launcher->L, blank, &line));
    struct lcl_block *carries =
        carries_in(scatter, type) ? zeros(launcher, type, copies * pitch).block : NULL;
    launch(scatter, groups, group, &sums, pitch, carries);
    if (scatter->values && !lcl_are_known_good(scatter->keys, scatter->rows) &&
        *(const cl_uint *)lcl_download(launcher->L, &launcher->route, sums.block,
                                       pitch * element - sizeof(cl_uint), sizeof(cl_uint)) == 1)
        check_keys(scatter);
    merge(scatter, sums.block, pitch, copies);
    if (carries) merge(scatter, carries, pitch, copies);
}

static size_t serial_items(const struct lcl_scatter *scatter) {
    return total_of(scatter) < LARGE ? 1 : scatter->launcher->tuning.units;
}

static void update_serially(struct lcl_scatter *scatter) {
    check_keys(scatter);
    /* Cores that share a small target would fight over its cache lines. */
    lcl_define(scatter->launcher, "ANY_ORDER", scatter->any_order && scatter->rows >= LARGE);
    build(scatter, lcl_scatter_serial_cl, stored_type(scatter));
    run(scatter, serial_items(scatter), 1, false);
}

/* In scratch, doubles take the room of floats and their carries, and far less time. */
static bool may_widen(const struct lcl_scatter *scatter, size_t copies) {
    const struct lcl_device *device = scatter->launcher->route.queue->device;
    size_t bytes = size_of(scatter) * sizeof(cl_double) + 2 * (size_t)PADDING;
    return carries_in(scatter, LCL_FLOAT32) && device->has_double &&
           bytes <= device->max_allocation / copies;
}

static bool has_long_atomics(const struct lcl_device *device) {
    return lcl_has_extension(device, "cl_khr_int64_base_atomics");
}

static void add_serially(struct lcl_scatter *scatter) {
    enum lcl_dtype type = stored_type(scatter);
    size_t items = serial_items(scatter);
    if (items == 1 || items * scatter->rows > scatter->count) {
        update_serially(scatter);
        return;
    }
    if (may_widen(scatter, items)) type = LCL_FLOAT64;
    lcl_define(scatter->launcher, "ANY_ORDER", false);
    build(scatter, lcl_scatter_serial_cl, type);
    run_and_merge(scatter, items, 1, type, items);
}

enum { ADDING_GROUP = 512, AMOUNTS_PER_ITEM = 16 };

/* How many sums of this type fit a group's table, each with `more` bytes. */
static size_t slots_for(const struct lcl_scatter *scatter, enum lcl_dtype type, size_t more) {
    enum { MOST_SLOTS = 4096 };
    size_t tally =
        scatter->bins ? sizeof(cl_uint) : lcl_dtype_size(type) << carries_in(scatter, type);
    size_t room = scatter->launcher->route.queue->device->local_bytes * 3 / 4;
    return LCL_MIN(room / (tally + more), MOST_SLOTS);
}

/* Whether a group for each slab keeps the device busy, and its own work-items. */
static bool may_own_slabs(const struct lcl_scatter *scatter, size_t group, size_t most) {
    size_t each = scatter->count * scatter->inner, units = scatter->launcher->tuning.units;
    return scatter->outer < units ? each <= AMOUNTS_PER_ITEM * group
                                  : each >= group / 4 && each <= most;
}

static void add_atomically(struct lcl_scatter *scatter) {
    enum { GROUPS_PER_UNIT = 4, MOST_COUNT = INT32_MAX };
    struct lcl_launcher *launcher = scatter->launcher;
    bool ptx = launcher->tuning.quirks & LCL_TAKES_PTX;
    size_t total = total_of(scatter), group = ptx ? ADDING_GROUP : launcher->tuning.group;
    size_t groups = LCL_MIN(lcl_divide_up(total, AMOUNTS_PER_ITEM * group),
                            GROUPS_PER_UNIT * launcher->tuning.units);
    /* A group counts in 32 bits, and each of its additions may take many tries. */
    size_t most = launcher->tuning.quirks & LCL_SHORT_LOOPS ? AMOUNTS_PER_ITEM * group : MOST_COUNT;
    groups = LCL_MAX(groups, lcl_divide_up(total, most));

    enum lcl_dtype stored = stored_type(scatter), type = stored;
    if (lcl_dtype_size(stored) < sizeof(cl_uint))
        type = scatter->update != LCL_ADD_AT ? LCL_INT32
               : stored == LCL_BOOL          ? LCL_UINT64
                                             : LCL_UINT32;
    bool owns = scatter->rows * scatter->inner <= slots_for(scatter, type, 0) &&
                may_own_slabs(scatter, group, most);
    if (owns) groups = scatter->outer;
    bool many = !owns && scatter->values && total >= LARGE && scatter->rows <= scatter->count;
    if (many && may_widen(scatter, 1) && has_long_atomics(launcher->route.queue->device))
        type = LCL_FLOAT64;
    bool merges = type != stored || (many && 8 * scatter->rows <= scatter->count);
    if (!merges) check_keys(scatter);

    bool whole = owns || size_of(scatter) <= slots_for(scatter, type, 0);
    size_t slots = slots_for(scatter, type, whole ? 0 : sizeof(cl_uint));
    lcl_define(launcher, "SLOTS", (int64_t)slots);
    lcl_define(launcher, "WHOLE", whole);
    lcl_define(launcher, "GROUP", (int64_t)group);
    lcl_define(launcher, "PTX", ptx);
    lcl_define(launcher, "BITS", 8 * (int64_t)lcl_dtype_size(type));
    lcl_define(launcher, "EXTREME", scatter->update != LCL_ADD_AT);
    build(scatter, lcl_scatter_add_cl, type);
    if (merges)
        run_and_merge(scatter, groups, group, type, 1);
    else if (owns) /* an element gets one sum, which leaves nothing to carry */
        launch(scatter, groups, group, &scatter->target, 0, NULL);
    else
        run(scatter, groups, group, true);
}

static void add(struct lcl_scatter *scatter) {
    const struct lcl_launcher *launcher = scatter->launcher;
    enum lcl_dtype type = scatter->target.type;
    /* Narrow types have no atomics, and a wider copy of a huge target is too much for a few rows.
     */
    bool few_narrow = lcl_dtype_size(type) < sizeof(cl_uint) &&
                      scatter->count < scatter->rows / LARGE &&
                      !(launcher->tuning.quirks & LCL_SHORT_LOOPS);
    bool lacks_atomics = lcl_dtype_size(type) == sizeof(cl_long) &&
                         (lcl_is_float(type) || scatter->update != LCL_ADD_AT) &&
                         !has_long_atomics(launcher->route.queue->device);
    lcl_require(launcher->L, launcher->route.queue->device,
                !lacks_atomics || !(launcher->tuning.quirks & LCL_SHORT_LOOPS) ||
                    total_of(scatter) <= LONGEST_LOOP,
                "updating so many 64-bit numbers at indices");
    if (launcher->tuning.gpu && !few_narrow && !lacks_atomics)
        add_atomically(scatter);
    else
        add_serially(scatter);
}

static void store(struct lcl_scatter *scatter) {
    enum { FEW = 16, MANY = 1 << 20, SPARSE = 256 };
    enum { BATCH = 8, EACH_ITEM = 4, GROUPS_PER_UNIT = 4 };
    enum { CLEAR = 1, CLAIM = 2, WRITE = 4 };
    struct lcl_launcher *launcher = scatter->launcher;
    size_t total = total_of(scatter), group = launcher->tuning.group;
    if (!launcher->tuning.gpu || total <= FEW) {
        update_serially(scatter);
        return;
    }
    check_keys(scatter);
    enum lcl_dtype position = scatter->count > UINT32_MAX ? LCL_UINT64 : LCL_UINT32;
    lcl_define(launcher, "BITS", 8 * (int64_t)lcl_dtype_size(position));
    lcl_define(launcher, "PTX", (launcher->tuning.quirks & LCL_TAKES_PTX) != 0);
    lcl_define(launcher, "BATCH", BATCH);
    build(scatter, lcl_scatter_put_cl, scatter->target.type);

    bool tries = !scatter->any_order && total == scatter->count && total >= MANY &&
                 total <= scatter->rows && total >= scatter->rows / SPARSE;
    size_t words = 1 + lcl_divide_up(scatter->rows, 32);
    struct lcl_block *marks = tries ? zeros(launcher, LCL_UINT32, words).block : NULL;
    struct lcl_block *winners =
        scatter->any_order ? NULL : unset(launcher, position, scatter->rows);
    /* After a try they are few: each gives up at its first repeat, and the rest mostly do nothing.
     */
    size_t few = LCL_MAX(GROUPS_PER_UNIT * launcher->tuning.units, total / group / LONGEST_LOOP);
#define PUT(kernel, items, stages)                                                                 \
    LCL_LAUNCH(launcher, kernel, tries ? few : lcl_divide_up(items, EACH_ITEM *group), group,      \
               SCATTER_ARGUMENTS(scatter, &scatter->target, 0), LCL_IN(NULL), LCL_IN_OUT(marks),   \
               LCL_IN_OUT(winners), LCL_VALUE(cl_uint, stages))
    if (tries) PUT("try_distinct", total, 0);
    scatter->algorithm.committed = tries;
    bool at_once = winners && total <= EACH_ITEM * group;
    for (unsigned stage = CLEAR; winners && !at_once && stage < WRITE; stage *= 2)
        PUT("store", scatter->count, stage);
    PUT("store", total, at_once ? CLEAR | CLAIM | WRITE : WRITE);
#undef PUT
}

static void start(struct lcl_launcher *launcher, void *self) {
    struct lcl_scatter *scatter = self;
    scatter->launcher = launcher;
    launcher->title = scatter->bins ? "histogram" : updates[scatter->update].title;
    if (scatter->array)
        scatter->target.block =
            lcl_array_view(launcher->L, scatter->array, launcher->route.queue).block;
    (scatter->update == LCL_STORE_AT ? store : add)(scatter);
}

void lcl_send(lua_State *L, struct lcl_queue *queue, struct lcl_scatter scatter) {
    const struct lcl_view *target = &scatter.target;
    scatter.count = lcl_node_size(scatter.keys);
    if (!lcl_is_packed(target))
        scatter.axes = lcl_merged_axes(&target->shape, target->layout.stride);
    size_t begin, end;
    lcl_view_extent(target, &begin, &end);
    scatter.algorithm = (struct lcl_algorithm){{scatter.keys, scatter.values},
                                               end / lcl_dtype_size(target->type) >= LCL_WIDE_FROM,
                                               .run = start};
    lcl_run_algorithm(L, queue, &scatter.algorithm);
}
