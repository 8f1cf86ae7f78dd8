/* Binary search in a sorted line. */
#include "array/kernels/algorithms.h"

#include "array/api/take.h"
#include "array/graph/bounds.h"
#include "base/arguments.h"

extern const char lcl_search_cl[];

struct search {
    struct lcl_algorithm algorithm; /* its inputs are the values and the line */
    bool right;
    struct lcl_block *out;
};

static void run(struct lcl_launcher *launcher, void *self) {
    enum { GPU_BATCH = 4, GPU_GROUPS_PER_UNIT = 8, SHORT_LOOP_ROUNDS = 64 };
    enum { CPU_BATCH = 128, CPU_SHARE = 1 << 13 };
    enum { MOST_SAMPLES = 4096 };
    const struct search *search = self;
    const struct lcl_tuning *tuning = &launcher->tuning;
    const struct lcl_node *values = search->algorithm.inputs[0];
    size_t count = lcl_node_size(values), length = lcl_node_size(search->algorithm.inputs[1]);
    size_t share = CPU_SHARE, samples = 0, gap = length + 1;
    if (tuning->gpu) {
        size_t round = GPU_BATCH * tuning->group;
        share = lcl_round_up(lcl_divide_up(count, GPU_GROUPS_PER_UNIT * tuning->units), round);
        if (tuning->quirks & LCL_SHORT_LOOPS) share = LCL_MIN(share, SHORT_LOOP_ROUNDS * round);
        samples =
            LCL_MIN(tuning->local_bytes / 2 / lcl_dtype_size(values->view.type), MOST_SAMPLES);
        gap = lcl_divide_up(length, LCL_MIN(samples, share));
    }
    launcher->title = "searchsorted";
    lcl_define(launcher, "RIGHT", search->right);
    lcl_define(launcher, "GROUP", (int64_t)tuning->group);
    lcl_define(launcher, "BATCH", tuning->gpu ? GPU_BATCH : CPU_BATCH);
    lcl_define(launcher, "SAMPLES", (int64_t)samples);
    LCL_BUILD(launcher, 1, lcl_search_cl);
    LCL_LAUNCH(launcher, "search", lcl_divide_up(count, share), tuning->group, LCL_OUT(search->out),
               LCL_INDEX(count), LCL_INDEX(share), LCL_INDEX(length), LCL_INDEX(gap));
}

/* Whether it is a float, or a nested table with one in it. Tables can contain themselves, so after
 * `*patience` items it gives up, and leaves them to be refused. */
static bool has_float(lua_State *L, int index, unsigned depth, size_t *patience) {
    if (!lua_istable(L, index))
        return lua_type(L, index) == LUA_TNUMBER && !lua_isinteger(L, index);
    bool found = depth == 0;
    for (lua_Integer i = (lua_Integer)lua_rawlen(L, index); i > 0 && !found; i--, lua_pop(L, 1)) {
        lua_rawgeti(L, index, i);
        found = has_float(L, -1, depth - 1, patience) || --*patience == 0;
    }
    return found;
}

/* Numbers take the type of a line of floats, and are not limited by that of integers. */
static struct lcl_node *check_values(lua_State *L, const struct lcl_array *line) {
    const struct lcl_array *given = lcl_test(L, 2, &lcl_array_class, "values");
    enum lcl_dtype type = line->view.type;
    if (given)
        type = lcl_promote(type, given->view.type, line->context);
    else if (!lcl_is_inexact(type) && has_float(L, 2, LCL_MAX_RANK, &(size_t){UINT32_MAX}))
        type = lcl_widest_float(line->context);
    else if (type == LCL_UINT64)
        lcl_refuse_negative(L, 2, "values");
    else if (!lcl_is_inexact(type))
        type = LCL_INT64;
    if (lcl_is_complex(type)) lcl_refuse_order(L, type);
    return lcl_convert(L, lcl_check_value(L, 2, "values", line->context, type),
                       lcl_computing_type(type));
}

/* The line's elements, in the order of the positions on top of the stack. */
static struct lcl_node *check_sorter(lua_State *L, struct lcl_array *line) {
    const struct lcl_array *given = lcl_test(L, -1, &lcl_array_class, "sorter");
    if (given ? !lcl_is_integer(given->view.type) : !lua_istable(L, -1))
        lcl_expected(L, -1, "sorter", "integer positions, as :argsort gives");
    struct lcl_node *order = lcl_check_value(L, lua_gettop(L), "sorter", line->context,
                                             given ? given->view.type : LCL_INT64);
    if (!lcl_same_shape(&order->view.shape, &line->view.shape))
        lcl_error(L, "sorter: expected shape %s, got %s", lcl_show_shape(L, &line->view.shape),
                  lcl_show_shape(L, &order->view.shape));
    struct lcl_selection selection = lcl_select(L, line, 0, 1, order);
    return lcl_take(L, &selection);
}

static int searchsorted(lua_State *L) {
    static const struct lcl_name sides[] = {{"left", false}, {"right", true}, {0}};
    struct lcl_array *array = lcl_self(L, &lcl_array_class);
    if (array->view.shape.rank != 1)
        lcl_error(L, "it searches an array of one axis, and the shape is %s",
                  lcl_show_shape(L, &array->view.shape));
    struct lcl_queue *queue = lcl_array_queue(L, array);
    int options = LCL_OPTIONS(L, 3, "side", "sorter");
    struct lcl_node *values = check_values(L, array);
    bool gives_array = lua_istable(L, 2) || lua_isuserdata(L, 2);
    struct search search = {.right = lcl_option(L, options, "side") &&
                                     lcl_check_name(L, -1, "side", sides)};
    struct lcl_view line = lcl_option(L, options, "sorter")
                               ? lcl_evaluate(L, queue, check_sorter(L, array))
                               : lcl_array_read(L, array, queue);
    size_t length = line.shape.length[0];
    struct lcl_view result;
    if (length == 0 || lcl_node_size(values) == 0) {
        result = lcl_compute(L, queue,
                             lcl_expand(L, lcl_constant(L, LCL_INT64, 1), &values->view.shape));
    } else {
        search.algorithm = (struct lcl_algorithm){
            {values, lcl_convert(L, lcl_load(L, &line), values->view.type)}, .run = run};
        result = lcl_new_view(L, queue, LCL_INT64, &values->view.shape);
        search.out = result.block;
        lcl_run_algorithm(L, queue, &search.algorithm);
    }
    if (gives_array) return lcl_push_bounded(L, &result, lcl_between(1, (int64_t)length + 1));
    lcl_push_element_at(L, queue, &result);
    return 1;
}

const struct lcl_function lcl_search_methods[] = {{"searchsorted", searchsorted, 3}, {0}};
