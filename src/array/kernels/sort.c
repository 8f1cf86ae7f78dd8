/* sort and argsort. Every variant sorts the rows of a packed array, and is stable. */
#include "array/kernels/algorithms.h"

#include "array/api/array.h"
#include "array/graph/bounds.h"
#include "base/arguments.h"
#include "base/collector.h"

extern const char lcl_sort_cl[], lcl_sort_merge_cl[], lcl_sort_radix_cl[], lcl_sort_serial_cl[];

/* The radix sort counts a row and its padding in 30 bits. */
enum { RADIX_LIMIT = (1 << 30) - (1 << 16) };

/* The items as they stand at some stage, with their positions in an argsort. */
struct stage {
    struct lcl_block *items, *positions;
    size_t offset;
};

struct sorter {
    struct lcl_algorithm algorithm;
    struct lcl_launcher *launcher;
    const struct lcl_view *view;
    size_t rows, length, item_size;
    bool indexed, descending;
    struct stage input, result;
};

/* The arguments for MOVE in sort.cl. */
#define MOVE(sorter, from, to)                                                                     \
    LCL_IN((from).items), LCL_IN((from).positions), LCL_VALUE(cl_ulong, (from).offset),            \
        LCL_OUT((to).items), LCL_OUT((to).positions), LCL_VALUE(cl_uint, (sorter)->length)

static struct lcl_block *new_block(const struct sorter *s, size_t size) {
    return lcl_pooled_block(s->launcher->L, s->launcher->route.queue, size);
}

static struct stage new_stage(const struct sorter *s) {
    size_t size = s->rows * s->length;
    return (struct stage){new_block(s, size * s->item_size),
                          s->indexed ? new_block(s, size * sizeof(cl_long)) : NULL, 0};
}

static unsigned bits_to_count(size_t n) {
    unsigned bits = 0;
    while ((size_t)1 << bits < n) bits++;
    return bits;
}

static void merge_sort(struct sorter *s) {
    struct lcl_launcher *launcher = s->launcher;
    /* Long shares take less work in all, and short ones less time while units are idle. */
    size_t group = launcher->tuning.group, items = 8;
    size_t share_bytes = items * (s->item_size + (s->indexed ? sizeof(cl_ushort) : 0));
    bool busy =
        s->length > items * group || s->rows * s->length > items * group * launcher->tuning.units;
    if (busy && 2 * group * share_bytes <= launcher->tuning.local_bytes / 8 * 7) items *= 2;
    unsigned tile_bits = bits_to_count(group * items);
    size_t tile = (size_t)1 << tile_bits, tiles = lcl_divide_up(s->length, tile);
    unsigned span_bits = LCL_MIN(bits_to_count(s->length), tile_bits),
             merges = bits_to_count(tiles);
    lcl_define(launcher, "GROUP", (int64_t)group);
    lcl_define(launcher, "ITEMS", (int64_t)items);
    LCL_BUILD(launcher, 1, lcl_sort_cl, lcl_sort_merge_cl);

    struct stage stages[2] = {s->result, merges ? new_stage(s) : s->result};
    LCL_LAUNCH_PLAIN(launcher, "sort_tiles", lcl_divide_up(s->rows << span_bits, tile) * tiles,
                     group, MOVE(s, s->input, stages[merges % 2]), LCL_VALUE(cl_uint, tiles),
                     LCL_VALUE(cl_uint, span_bits), LCL_VALUE(cl_ulong, s->rows));
    for (size_t width = tile; merges > 0; merges--, width *= 2)
        LCL_LAUNCH_PLAIN(launcher, "merge_runs", s->rows * tiles, group,
                         MOVE(s, stages[merges % 2], stages[(merges - 1) % 2]),
                         LCL_VALUE(cl_uint, tiles), LCL_VALUE(cl_uint, width));
}

static void radix_sort(struct sorter *s) {
    /* Tiles are as large as local memory allows, unless that would leave units idle. */
    enum { DIGITS = 256, MOST_LOCAL = 48 << 10, TABLE_BYTES = 12 << 10 };
    enum { MOST_ITEMS = 36, FEWER_ITEMS = 16, LONG = 1 << 20 };
    enum { COUNTED_AT_ONCE = 8 * DIGITS, GROUPS_IN_UNIT = 8 };
    struct lcl_launcher *launcher = s->launcher;
    size_t tile_bytes =
        LCL_MIN(launcher->route.queue->device->local_bytes, MOST_LOCAL) - TABLE_BYTES;
    size_t items = tile_bytes / DIGITS / (s->item_size + (s->indexed ? sizeof(cl_uint) : 0));
    items = LCL_MIN(items, s->length < LONG ? FEWER_ITEMS : MOST_ITEMS);
    lcl_define(launcher, "PTX", (launcher->tuning.quirks & LCL_TAKES_PTX) != 0);
    lcl_define(launcher, "DIGITS", DIGITS);
    lcl_define(launcher, "ITEMS", (int64_t)items);
    LCL_BUILD(launcher, 1, lcl_sort_cl, lcl_sort_radix_cl);

    size_t passes = s->item_size, tiles = lcl_divide_up(s->length, items * DIGITS);
    size_t reports_at = (1 + s->rows * passes) * DIGITS;
    size_t words = reports_at + s->rows * tiles * DIGITS;
    size_t parts = LCL_MIN(lcl_divide_up(s->length, COUNTED_AT_ONCE),
                           lcl_divide_up(GROUPS_IN_UNIT * launcher->tuning.units, s->rows));
    struct lcl_block *state = new_block(s, words * sizeof(cl_uint));
    LCL_LAUNCH_PLAIN(launcher, "clear", words / DIGITS, DIGITS, LCL_OUT(state));
    LCL_LAUNCH_PLAIN(launcher, "count_digits", s->rows * parts, DIGITS, LCL_IN(s->input.items),
                     LCL_VALUE(cl_ulong, s->input.offset), LCL_VALUE(cl_uint, s->length),
                     LCL_VALUE(cl_uint, parts), LCL_IN_OUT(state));
    struct stage stages[2] = {s->result, passes > 1 ? new_stage(s) : s->result}, from = s->input;
    for (size_t pass = 0; pass < passes; pass++) {
        struct stage to = stages[(passes - 1 - pass) % 2];
        LCL_LAUNCH_PLAIN(launcher, "scatter", s->rows * tiles, DIGITS, MOVE(s, from, to),
                         LCL_VALUE(cl_uint, tiles), LCL_VALUE(cl_uint, pass), LCL_IN_OUT(state),
                         LCL_VALUE(cl_ulong, reports_at));
        from = to;
    }
}

enum { BUCKETS = 256, LONGEST_LIST = 1 << 18, SHORTEST_SHARE = 1 << 15 };

/* Splits each row into buckets, in the result. Returns where they start and end. */
static struct lcl_block *partition(struct sorter *s) {
    size_t parts =
        LCL_MIN(s->length / SHORTEST_SHARE, lcl_divide_up(4 * s->launcher->tuning.units, s->rows));
    struct lcl_block *counts = new_block(s, s->rows * parts * BUCKETS * sizeof(cl_uint));
    struct lcl_block *bounds = new_block(s, (s->rows * BUCKETS + 1) * sizeof(cl_ulong));
    for (unsigned moving = 0; moving < 2; moving++)
        LCL_LAUNCH_PLAIN(s->launcher, "partition", s->rows * parts, 1, MOVE(s, s->input, s->result),
                         LCL_IN_OUT(counts), LCL_OUT(bounds), LCL_VALUE(cl_uint, parts),
                         LCL_VALUE(cl_uint, moving));
    return bounds;
}

static void serial_sort(struct sorter *s) {
    struct lcl_launcher *launcher = s->launcher;
    lcl_define(launcher, "BUCKETS", BUCKETS);
    LCL_BUILD(launcher, 1, lcl_sort_cl, lcl_sort_serial_cl);
    struct lcl_block *bounds = s->length > LONGEST_LIST ? partition(s) : NULL;
    size_t lists = bounds ? s->rows * BUCKETS : s->rows;
    size_t shares = LCL_MIN(lcl_divide_up(s->rows * s->length, SHORTEST_SHARE), lists);
    struct stage spare = new_stage(s);
    LCL_LAUNCH_PLAIN(launcher, "sort_lists", LCL_MIN(shares, 16 * launcher->tuning.units), 1,
                     MOVE(s, s->input, s->result), LCL_OUT(spare.items), LCL_OUT(spare.positions),
                     LCL_IN(bounds), LCL_VALUE(cl_ulong, lists));
}

static void run(struct lcl_launcher *launcher, void *self) {
    struct sorter *s = self;
    const struct lcl_view *view = s->view;
    bool indexed = s->indexed;
    s->launcher = launcher;
    s->length = view->shape.length[view->shape.rank - 1];
    s->rows = lcl_size_of(&view->shape) / s->length;
    s->item_size = lcl_dtype_size(view->type);
    s->input = (struct stage){view->block, NULL, (size_t)view->layout.offset};
    s->result = new_stage(s);
    launcher->title = indexed ? "argsort" : "sort";
    lcl_define_text(launcher, "ITEM", lcl_c_name(lcl_unsigned_twin(view->type)));
    lcl_define(launcher, "KIND", view->type == LCL_BOOL ? 'u' : lcl_dtypes[view->type].kind);
    lcl_define(launcher, "INDEXED", indexed);
    lcl_define(launcher, "DESCENDING", s->descending);
    enum { MERGED_PER_BYTE = 1024 };
    /* A radix sort takes a launch for each byte of an item, and a merge sort for each doubling. */
    if ((launcher->tuning.quirks & LCL_GROUPS_START_IN_ORDER) &&
        s->length > MERGED_PER_BYTE * s->item_size && s->length < RADIX_LIMIT)
        radix_sort(s);
    else if (launcher->tuning.gpu)
        merge_sort(s);
    else
        serial_sort(s);
}

/* `view` is packed and not empty. */
static struct lcl_block *sort_rows(lua_State *L, struct lcl_queue *queue,
                                   const struct lcl_view *view, bool indexed, bool descending) {
    struct sorter sorter = {
        .algorithm.run = run, .view = view, .indexed = indexed, .descending = descending};
    lcl_pace_collector(L, lcl_view_bytes(view));
    lcl_run_algorithm(L, queue, &sorter.algorithm);
    return indexed ? sorter.result.positions : sorter.result.items;
}

/* The elements with `axis` and the last one exchanged, packed. */
static struct lcl_view exchange_axes(lua_State *L, struct lcl_queue *queue,
                                     const struct lcl_view *view, unsigned axis) {
    unsigned order[LCL_MAX_RANK], last = view->shape.rank - 1;
    for (unsigned i = 0; i <= last; i++) order[i] = i == axis ? last : i == last ? axis : i;
    struct lcl_view turned = lcl_permuted_view(view, order);
    return lcl_packed(L, queue, &turned);
}

static int sort_along_axis(lua_State *L, bool indexed) {
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    if (array->view.shape.rank == 0) lcl_error(L, "an array of shape {} has no axis to sort along");
    unsigned axis = array->view.shape.rank - 1;
    if (lcl_is_complex(array->view.type)) lcl_refuse_order(L, array->view.type);
    int options = lua_istable(L, 2) ? LCL_OPTIONS(L, 2, "axis", "descending", "stable") : 0;
    if (options ? lcl_option(L, options, "axis") : !lua_isnoneornil(L, 2))
        axis = lcl_check_axis(L, options ? -1 : 2, &array->view.shape);
    bool descending = lcl_option_flag(L, options, "descending", false);
    lcl_option_flag(L, options, "stable", true); /* it only permits an unstable sort */
    struct lcl_queue *queue = lcl_array_queue(L, array);
    enum lcl_dtype type = indexed ? LCL_INT64 : array->view.type;
    if (lcl_size_of(&array->view.shape) == 0) {
        struct lcl_view empty = lcl_new_view(L, queue, type, &array->view.shape);
        return lcl_push_result(L, &empty);
    }
    if (array->view.shape.length[axis] > UINT32_MAX)
        lcl_error(L, "axis %u has length %zu; the limit for sorting is %u", axis + 1,
                  array->view.shape.length[axis], UINT32_MAX);

    struct lcl_view view = lcl_array_read(L, array, queue);
    view = exchange_axes(L, queue, &view, axis);
    view = lcl_packed_view(sort_rows(L, queue, &view, indexed, descending), type, &view.shape);
    view = exchange_axes(L, queue, &view, axis);
    return lcl_push_bounded(L, &view,
                            indexed ? lcl_between(1, (int64_t)view.shape.length[axis])
                                    : (struct lcl_bounds){0});
}

static int sort(lua_State *L) {
    return sort_along_axis(L, false);
}

static int argsort(lua_State *L) {
    return sort_along_axis(L, true);
}

const struct lcl_function lcl_sort_methods[] = {{"sort", sort, 2}, {"argsort", argsort, 2}, {0}};
