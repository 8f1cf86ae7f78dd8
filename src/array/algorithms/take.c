#include "array/algorithms/take.h"

#include "array/algorithms/algorithms.h"
#include "array/algorithms/reduce.h"
#include "array/job.h"
#include "base/arguments.h"
#include "memory/transfer.h"

extern const char lcl_take_cl[];

struct lcl_node *lcl_check_indices(lua_State *L, const struct lcl_array *array,
                                   struct lcl_shape *picked) {
    const struct lcl_array *given = lcl_test(L, 2, &lcl_array_class, "indices");
    enum lcl_scalar type = given ? given->type : LCL_LONG;
    if (type > LCL_ULONG)
        lcl_error(L, "indices: got an array of %s; use one of integers%s", lcl_dtype_name(type),
                  type == LCL_BOOL ? ", or :filter for a mask" : ", as :astype(\"int\") gives");
    if (array->shape.rank == 0) lcl_error(L, "an array of shape {} has no axis to index");
    struct lcl_node *indices = lcl_check_value(L, 2, "indices", array->context, type);
    *picked = indices->view.shape;
    if (picked->rank + array->shape.rank - 1 > LCL_MAX_RANK)
        lcl_error(L, "indices of shape %s into shape %s give more axes than the limit of %d",
                  lcl_show_shape(L, picked), lcl_show_shape(L, &array->shape), LCL_MAX_RANK);
    for (unsigned i = 1; i < array->shape.rank; i++)
        picked->length[picked->rank++] = array->shape.length[i];
    lcl_check_shape_size(L, picked);
    return indices;
}

static struct lcl_node *with_number(lua_State *L, struct lcl_context *context,
                                    struct lcl_node *node, enum lcl_operator which,
                                    int64_t number) {
    return lcl_apply(L, context, which, node, lcl_constant(L, node->view.type, (uint64_t)number),
                     NULL);
}

/* One reduction both tells whether an index is bad and gives it: good ones count as 1, and 1 is
 * the least of all once 1 is taken off and the sign is dropped. */
void lcl_check_in_range(lua_State *L, struct lcl_queue *queue, struct lcl_node *indices,
                        size_t rows) {
    if (lcl_size_of(&indices->view.shape) == 0) return;
    if (rows == 0) lcl_error(L, "indices: every index is out of range for an axis of length 0");
    struct lcl_context *context = queue->context;
    struct lcl_node *index = lcl_convert(L, context, indices, LCL_ULONG);
    struct lcl_node *shifted = with_number(L, context, index, LCL_ADD, (int64_t)rows);
    struct lcl_node *bad =
        lcl_apply(L, context, LCL_OR, with_number(L, context, index, LCL_EQUAL, 0),
                  with_number(L, context, shifted, LCL_GREATER, 2 * (int64_t)rows), NULL);
    struct lcl_node *marks =
        lcl_apply(L, context, LCL_WHERE, bad, with_number(L, context, index, LCL_SUBTRACT, 1),
                  lcl_constant(L, LCL_ULONG, 0));
    struct lcl_view worst =
        lcl_reduce(L, queue, marks, &(struct lcl_reduction){LCL_GREATEST, .axis = LCL_ALL_AXES});
    cl_ulong mark = *(const cl_ulong *)lcl_download(L, &(struct lcl_route){.queue = queue},
                                                    worst.block, 0, sizeof mark);
    lua_Integer culprit = (lua_Integer)++mark;
    if (culprit != 1)
        lcl_error(L,
                  "indices: %lld is out of range for an axis of length %zu; use 1 to %zu, or -1 to "
                  "-%zu from the end",
                  culprit, rows, rows, rows);
}

static int take(lua_State *L) {
    enum { GPU_REPEAT = 4, CPU_SPAN = 1 << 14 };
    const struct lcl_array *array = lcl_self(L, &lcl_array_class);
    struct lcl_queue *queue = lcl_array_queue(L, array);
    struct lcl_shape shape;
    struct lcl_node *indices = lcl_check_indices(L, array, &shape);
    size_t rows = array->shape.length[0], size = lcl_size_of(&shape);
    struct lcl_view result = lcl_new_view(L, queue, array->type, &shape);
    lcl_check_in_range(L, queue, indices, rows);
    if (size == 0) return lcl_push_result(L, &result);

    /* Off the stack, since reading a table can call this again, as deep as Lua allows. */
    struct lcl_job *job = lcl_scratch(L, 1, sizeof *job);
    lcl_job_begin(L, job, queue);
    lcl_job_input(job, indices, &indices->view.shape);
    /* Only the rows taken are computed, so they are what keeping the source is weighed against. */
    struct lcl_node *source = lcl_array_node(L, array);
    lcl_spare_recomputing(L, queue, source, size);
    lcl_plan_add(L, &job->plan, source, &array->shape, NULL, NULL);
    job->plan.wide |= size >= LCL_WIDE_FROM;
    size_t inner = lcl_size_between(&array->shape, 1, array->shape.rank);
    size_t span = job->tuning.gpu ? GPU_REPEAT * job->tuning.group : CPU_SPAN;
    lcl_job_define(job, "FLAT", inner == 1);
    lcl_job_define(job, "REPEAT", GPU_REPEAT);
    LCL_JOB_BUILD(job, 1, lcl_take_rows_cl, lcl_take_cl);
    LCL_JOB_RUN(job, "take", lcl_divide_up(size, span), job->tuning.group, LCL_OUT(result.block),
                LCL_INDEX(size), LCL_INDEX(span), LCL_INDEX(inner), LCL_INDEX(rows));
    return lcl_push_result(L, &result);
}

const struct lcl_function lcl_take_methods[] = {{"take", take, 2}, {0}};
