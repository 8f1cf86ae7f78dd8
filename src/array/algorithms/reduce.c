#include "array/algorithms/reduce.h"

#include "array/evaluate.h"
#include "array/expression.h"
#include "array/job.h"

#include <math.h>
#include <stdlib.h>

extern const char lcl_reduce_cl[];

enum {
    RUN = 16,
    MOST_STEPS = RUN * RUN, /* vectors that one work-item takes */
    CPU_STRIP = 256,        /* vectors across, so that a CPU reads each row in long runs */
    NARROW_STRIP = 8,       /* up to this many, a strip is the whole row and stays in registers */
    CPU_GROUP_ELEMENTS = 1 << 16,
    HOST_PARTS = 1 << 13, /* which the host adds up in less time than a second launch takes */
};

/* sizes_t in reduce.cl */
struct sizes {
    cl_ulong length, inner, parts, span, tasks, each, identity;
};

struct pass {
    struct lcl_job job;
    const struct lcl_reduction *reduction;
    size_t outer;
    struct sizes sizes;
    unsigned width;
};

static bool finds(const struct lcl_reduction *reduction) {
    return reduction->fold == LCL_PLACE_OF_LEAST || reduction->fold == LCL_PLACE_OF_GREATEST;
}

static bool seeks_least(const struct lcl_reduction *reduction) {
    return reduction->fold == LCL_LEAST || reduction->fold == LCL_PLACE_OF_LEAST;
}

static uint64_t identity_of(lua_State *L, const struct lcl_reduction *reduction,
                            enum lcl_scalar type) {
    if (reduction->fold == LCL_CUSTOM_FOLD) return reduction->identity;
    if (reduction->fold <= LCL_PRODUCT)
        return lcl_number(L, type, reduction->fold == LCL_PRODUCT)->bits;
    bool least = seeks_least(reduction);
    if (lcl_is_float(type)) return lcl_number(L, type, least ? INFINITY : -INFINITY)->bits;
    if (type == LCL_BOOL) return least;
    uint64_t ones = UINT64_MAX >> (64 - 8 * lcl_dtype_size(type)),
             sign = lcl_is_signed(type) ? ones ^ ones >> 1 : 0;
    return (least ? ones : 0) ^ sign;
}

static const char *fold_code(enum lcl_fold fold, enum lcl_scalar type) {
    if (fold == LCL_SUM) return "((a) + (b))";
    if (fold == LCL_PRODUCT) return "((a) * (b))";
    if (!lcl_is_float(type)) return fold == LCL_LEAST ? "min(a, b)" : "max(a, b)";
    return "((a ORDER b) | (a != a) ? a : b)";
}

static size_t power_above(size_t number, size_t most) {
    size_t power = 1;
    while (power < number && power < most) power *= 2;
    return power;
}

/* Vectors run along `row`, and only the last of a long row may be a part of one. */
static unsigned choose_width(const struct pass *pass, enum lcl_scalar type) {
    size_t width = lcl_job_width(&pass->job),
           row = pass->sizes.inner > 1 ? pass->sizes.inner : pass->sizes.length;
    /* A GPU has registers for about 32 bytes of each work-item's result. */
    if (pass->job.tuning.gpu) width = LCL_MIN(width, 32 / lcl_dtype_size(type));
    bool one_row = pass->outer == 1 && pass->sizes.inner == 1;
    if (one_row || row % width == 0 || (!pass->job.tuning.gpu && row >= 4 * width))
        return (unsigned)width;
    return pass->job.tuning.gpu ? 1 : (unsigned)(row & -row);
}

/* Parts are as short as it takes to fill the device, unless that would only add a pass. */
static void divide_for_gpu(struct pass *pass) {
    enum { GROUPS_PER_UNIT = 16, FEWEST_STEPS = 4, ONE_PASS_STEPS = 32, WARP = 32 };
    struct sizes *sizes = &pass->sizes;
    size_t group = pass->job.tuning.group, step = sizes->inner > 1 ? 1 : pass->width;
    size_t steps = lcl_divide_up(sizes->length, step);
    size_t results = pass->outer * lcl_divide_up(sizes->inner, pass->width);
    /* How many work-items each result would have, if they were to fill the device. */
    size_t share =
        lcl_divide_up(pass->job.tuning.units * GROUPS_PER_UNIT * group, LCL_MAX(results, 1));
    size_t widest = sizes->inner > 1 ? group / power_above(results, LCL_MIN(WARP, group)) : group;
    size_t wanted = sizes->inner > 1 ? share : LCL_MAX(share, WARP);
    size_t team = power_above(
        LCL_MAX(LCL_MIN(steps / FEWEST_STEPS, wanted), lcl_divide_up(steps, MOST_STEPS)), widest);
    size_t each_item = lcl_divide_up(steps, team);
    if (each_item > ONE_PASS_STEPS && share > team)
        each_item = LCL_MAX(each_item / lcl_divide_up(share, team), FEWEST_STEPS);
    each_item = lcl_round_up(LCL_MAX(each_item, 1), FEWEST_STEPS);
    sizes->span = LCL_MIN(each_item, MOST_STEPS) * team * step;
    sizes->parts = lcl_divide_up(sizes->length, sizes->span);
    sizes->tasks = results * sizes->parts;
    sizes->each = group / team;
}

static void divide_for_cpu(struct pass *pass, size_t strip) {
    struct sizes *sizes = &pass->sizes;
    sizes->span = (size_t)MOST_STEPS * (sizes->inner > 1 ? 1 : pass->width);
    sizes->parts = lcl_divide_up(sizes->length, sizes->span);
    sizes->tasks = pass->outer * sizes->parts * lcl_divide_up(sizes->inner, strip * pass->width);
    size_t elements =
        LCL_MIN(sizes->length, sizes->span) * LCL_MIN(sizes->inner, strip * pass->width);
    sizes->each = lcl_divide_up(CPU_GROUP_ELEMENTS, LCL_MAX(elements, 1));
}

static void build(struct pass *pass, enum lcl_scalar type, size_t strip) {
    static const char *const titles[] = {"sum", "prod", "min", "max", "argmin", "argmax", "reduce"};
    struct lcl_job *job = &pass->job;
    const struct lcl_reduction *reduction = pass->reduction;
    bool across = pass->sizes.inner > 1;
    job->title = titles[reduction->fold];
    job->combiner = reduction->combiner;
    lcl_job_define(job, "GROUP", (int64_t)job->tuning.group);
    lcl_job_define(job, "RUN", RUN);
    lcl_job_define(job, "STRIP", (int64_t)strip);
    lcl_job_define(job, "NARROW", strip <= NARROW_STRIP);
    lcl_job_define(job, "ACROSS", across);
    lcl_job_define(job, "EVEN", across ? pass->sizes.inner % pass->width == 0 : job->tuning.gpu);
    lcl_job_define(job, "FINDS", finds(reduction));
    lcl_job_define(job, "CUSTOM", reduction->combiner != NULL);
    lcl_job_define_text(job, "SCALAR", lcl_c_name(type));
    lcl_job_define_text(job, "PLACE", lcl_c_name(lcl_signed_twin(type)));
    lcl_job_define_text(job, "ORDER", seeks_least(reduction) ? "<=" : ">=");
    if (!reduction->combiner)
        lcl_job_define_text(job, "FOLD(a, b)", fold_code(reduction->fold, type));
    LCL_JOB_BUILD(job, pass->width, lcl_reduce_cl);
}

/* Runs a pass whose input is planned. `places` has those of the pass before, and gets the new. */
static struct lcl_view run(struct pass *pass, enum lcl_scalar type, struct lcl_block **places) {
    struct lcl_job *job = &pass->job;
    struct sizes *sizes = &pass->sizes;
    pass->width = choose_width(pass, type);
    size_t strip = job->tuning.group > 1 ? 1 : lcl_divide_up(sizes->inner, pass->width);
    if (strip > NARROW_STRIP) strip = CPU_STRIP;
    if (job->tuning.group > 1)
        divide_for_gpu(pass);
    else
        divide_for_cpu(pass, strip);
    build(pass, type, strip);
    struct lcl_shape shape = {3, {pass->outer, sizes->parts, sizes->inner}};
    struct lcl_view values = lcl_new_view(job->L, job->route.queue, type, &shape);
    struct lcl_block *known = *places;
    if (finds(pass->reduction))
        *places = lcl_new_view(job->L, job->route.queue, LCL_LONG, &shape).block;
    LCL_JOB_RUN(job, "reduce", lcl_divide_up(sizes->tasks, sizes->each), job->tuning.group,
                LCL_OUT(values.block), LCL_OUT(*places), LCL_IN(known),
                LCL_BYTES(sizes, sizeof *sizes));
    return values;
}

/* The first of the leaves with the most elements. */
static const struct lcl_view *largest_leaf(struct lcl_node *node, uint64_t visit,
                                           const struct lcl_view *best) {
    if (node->visit == visit) return best;
    node->visit = visit;
    if (node->kind == LCL_LEAF &&
        (!best || lcl_size_of(&node->view.shape) > lcl_size_of(&best->shape)))
        return &node->view;
    for (unsigned i = 0; i < node->input_count; i++)
        best = largest_leaf(node->inputs[i], visit, best);
    return best;
}

/* Moves the axes whose order does not matter, the reduced ones, to where a transposed input is read
 * in the order of its memory. Returns where the one reduced axis went. */
static unsigned choose_order(struct lcl_node *node, const struct lcl_reduction *reduction,
                             unsigned *order) {
    const struct lcl_shape *shape = &node->view.shape;
    const struct lcl_view *leaf =
        shape->rank > 1 ? largest_leaf(node, ++node->object.state->serial, NULL) : NULL;
    bool whole = reduction->axis == LCL_ALL_AXES;
    if (leaf && (lcl_size_of(&leaf->shape) != lcl_size_of(shape) || (whole && finds(reduction))))
        leaf = NULL;
    for (unsigned i = 0; i < shape->rank; i++) {
        unsigned at = i;
        for (; leaf && at > 0 &&
               (whole || (int)i == reduction->axis || (int)order[at - 1] == reduction->axis) &&
               labs(lcl_broadcast_stride(leaf, shape, order[at - 1])) <
                   labs(lcl_broadcast_stride(leaf, shape, i));
             at--)
            order[at] = order[at - 1];
        order[at] = i;
    }
    unsigned place = 0;
    for (unsigned i = 0; i < shape->rank; i++)
        if ((int)order[i] == reduction->axis) place = i;
    return place;
}

static struct lcl_shape result_shape(const struct lcl_shape *shape,
                                     const struct lcl_reduction *reduction) {
    struct lcl_shape result = {0};
    for (unsigned i = 0; i < shape->rank; i++) {
        bool reduced = reduction->axis == LCL_ALL_AXES || (int)i == reduction->axis;
        if (!reduced || reduction->keep)
            result.length[result.rank++] = reduced ? 1 : shape->length[i];
    }
    return result;
}

static void plan_first_pass(struct pass *pass, struct lcl_node *node) {
    struct lcl_job *job = &pass->job;
    const struct lcl_shape *shape = &node->view.shape;
    lcl_spare_recomputing(job->L, job->route.queue, node, lcl_size_of(shape));
    unsigned order[LCL_MAX_RANK], place = choose_order(node, pass->reduction, order);
    pass->outer = pass->sizes.length = pass->sizes.inner = 1;
    for (unsigned i = 0; i < shape->rank; i++) {
        size_t length = shape->length[order[i]];
        if (pass->reduction->axis == LCL_ALL_AXES || i == place)
            pass->sizes.length *= length;
        else if (i < place)
            pass->outer *= length;
        else
            pass->sizes.inner *= length;
    }
    lcl_plan_add(job->L, &job->plan, node, shape, order, NULL);
}

/* The type in which the kernel works. A place needs 32 bits beside a value of the same size, and
 * sums wrap only if they are unsigned. */
static enum lcl_scalar working_type(const struct lcl_reduction *reduction, enum lcl_scalar type) {
    if (finds(reduction) && lcl_dtype_size(type) < sizeof(cl_int)) return LCL_INT;
    return reduction->fold <= LCL_PRODUCT && type == LCL_LONG ? LCL_ULONG : type;
}

struct lcl_view lcl_reduce(lua_State *L, struct lcl_queue *queue, struct lcl_node *node,
                           const struct lcl_reduction *reduction) {
    enum lcl_scalar given = node->view.type, type = working_type(reduction, given);
    struct lcl_shape shape = result_shape(&node->view.shape, reduction);
    if (lcl_dtype_size(type) == 1 && lcl_has_quirk(queue->device, LCL_WRONG_BYTE_FOLDS) &&
        lcl_size_of(&node->view.shape)) {
        struct lcl_reduction widened = *reduction;
        if (given == LCL_CHAR) widened.identity = (cl_uint)(cl_char)reduction->identity;
        struct lcl_view wide =
            lcl_reduce(L, queue, lcl_convert(L, queue->context, node, LCL_INT), &widened);
        return lcl_compute(L, queue, lcl_convert(L, queue->context, lcl_leaf(L, &wide), given));
    }
    struct pass pass;
    pass.reduction = reduction;
    pass.sizes.identity = identity_of(L, reduction, type);
    if (lcl_size_of(&node->view.shape) == 0)
        return lcl_compute(
            L, queue,
            lcl_expand(L, queue->context,
                       lcl_constant(L, finds(reduction) ? LCL_LONG : given, pass.sizes.identity),
                       &shape));

    struct lcl_block *places = NULL;
    lcl_job_begin(L, &pass.job, queue);
    plan_first_pass(&pass, lcl_convert(L, queue->context, node, type));
    struct lcl_view values = run(&pass, type, &places);
    while (pass.sizes.parts > 1) {
        if (reduction->for_host && reduction->fold == LCL_SUM && pass.sizes.parts <= HOST_PARTS) {
            shape = lcl_line(pass.sizes.parts);
            break;
        }
        pass.sizes.length = pass.sizes.parts;
        lcl_job_begin(L, &pass.job, queue);
        struct lcl_node *partial = lcl_leaf(L, &values);
        lcl_job_input(&pass.job, partial, &values.shape);
        values = run(&pass, type, &places);
    }
    return places ? lcl_packed_view(places, LCL_LONG, &shape)
                  : lcl_packed_view(values.block, given, &shape);
}

static double add_pairwise(const double *parts, size_t count) {
    if (count > RUN)
        return add_pairwise(parts, count / 2) + add_pairwise(parts + count / 2, count - count / 2);
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += parts[i];
    return sum;
}

void lcl_push_reduced(lua_State *L, struct lcl_queue *queue, const struct lcl_view *result) {
    size_t count = lcl_size_of(&result->shape);
    const void *parts = lcl_download(L, &(struct lcl_route){.queue = queue}, result->block, 0,
                                     lcl_view_bytes(result));
    if (count == 1) {
        lcl_push_element(L, result->type, parts);
    } else if (result->type == LCL_FLOAT) {
        double sum = 0;
        for (size_t i = 0; i < count; i++) sum += ((const cl_float *)parts)[i];
        lua_pushnumber(L, (float)sum);
    } else if (result->type == LCL_DOUBLE) {
        lua_pushnumber(L, add_pairwise(parts, count));
    } else {
        cl_ulong sum = 0;
        for (size_t i = 0; i < count; i++) sum += ((const cl_ulong *)parts)[i];
        lua_pushinteger(L, (lua_Integer)sum);
    }
}
