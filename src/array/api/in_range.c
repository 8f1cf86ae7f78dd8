/* Checking that indices are in range, without a wait where that is known already. */
#include "array/api/take.h"

#include "array/graph/bounds.h"
#include "array/graph/reduction.h"

static struct lcl_node *with_number(lua_State *L, struct lcl_context *context,
                                    struct lcl_node *node, enum lcl_operator which,
                                    int64_t number) {
    return lcl_apply(L, context, which, node, lcl_constant(L, node->view.type, (uint64_t)number),
                     NULL);
}

bool lcl_are_known_good(const struct lcl_node *indices, size_t rows) {
    struct lcl_bounds bounds = lcl_bounds_of(indices);
    return lcl_node_size(indices) == 0 ||
           (bounds.nonzero && bounds.low >= -(int64_t)rows && bounds.high <= (int64_t)rows);
}

static int64_t extreme(lua_State *L, struct lcl_queue *queue, struct lcl_node *node,
                       enum lcl_fold fold) {
    struct lcl_reduction all = {fold, .axes = lcl_all_axes(&node->view.shape)};
    struct lcl_view result = lcl_evaluate(L, queue, lcl_reduce(L, queue->context, node, &all));
    return *(const cl_long *)lcl_download(L, &(struct lcl_route){.queue = queue}, result.block, 0,
                                          sizeof(cl_long));
}

/* One reduction both tells whether an index is bad and gives it: good ones count as 1, and 1 is
 * the least of all once 1 is taken off and the sign is dropped. */
static void check_each(lua_State *L, struct lcl_queue *queue, struct lcl_node *indices,
                       size_t rows) {
    struct lcl_context *context = queue->context;
    struct lcl_node *index = lcl_convert(L, indices, LCL_UINT64);
    struct lcl_node *shifted = with_number(L, context, index, LCL_ADD, (int64_t)rows);
    struct lcl_node *bad =
        lcl_apply(L, context, LCL_OR, with_number(L, context, index, LCL_EQUAL, 0),
                  with_number(L, context, shifted, LCL_GREATER, 2 * (int64_t)rows), NULL);
    struct lcl_node *marks =
        lcl_apply(L, context, LCL_WHERE, bad, with_number(L, context, index, LCL_SUBTRACT, 1),
                  lcl_constant(L, LCL_UINT64, 0));
    uint64_t mark = (uint64_t)extreme(L, queue, marks, LCL_GREATEST);
    lua_Integer culprit = (lua_Integer)++mark;
    if (culprit != 1)
        lcl_error(L,
                  "indices: %lld is out of range for an axis of length %zu; use 1 to %zu, or -1 to "
                  "-%zu from the end",
                  culprit, rows, rows, rows);
    indices->bounds = (struct lcl_bounds){lcl_is_signed(indices->view.type) ? -(int64_t)rows : 1,
                                          (int64_t)rows, true, true};
}

/* What was learnt of the integers in memory that the last checks began from. */
struct notes {
    struct lcl_object object;
    unsigned next;
    struct note {
        uint64_t block, writes;
        struct lcl_view view; /* its block is not referenced */
        struct lcl_bounds bounds;
        bool measured;
    } recent[16];
};

/* The one load that the indices are computed from, if nothing can change it unseen. */
static struct lcl_node *source_of(struct lcl_node *node) {
    while (node && (node->kind == LCL_OPERATION || node->kind == LCL_VIEW)) {
        struct lcl_node *only = NULL;
        unsigned count = 0;
        for (unsigned i = 0; i < node->input_count; i++)
            if (node->inputs[i]->kind != LCL_CONSTANT) only = node->inputs[i], count++;
        node = count == 1 ? only : NULL;
    }
    return node && node->kind == LCL_LOAD && lcl_is_integer(node->view.type) &&
                   lcl_may_mirror(node->view.block)
               ? node
               : NULL;
}

static struct note *find_note(struct notes *notes, const struct note *like) {
    for (struct note *note = notes->recent; note < notes->recent + LCL_COUNT(notes->recent); note++)
        if (note->block == like->block && note->writes == like->writes &&
            lcl_same_view(&note->view, &like->view))
            return note;
    return NULL;
}

static void keep_note(struct notes *notes, const struct note *note) {
    struct note *place = find_note(notes, note);
    *(place ? place : &notes->recent[notes->next++ % LCL_COUNT(notes->recent)]) = *note;
}

/* A loop often shifts or scales the same integers in each round. So the second time, their least
 * and greatest are found, and those vouch for the rest. */
void lcl_check_in_range(lua_State *L, struct lcl_queue *queue, struct lcl_node *indices,
                        size_t rows) {
    static const struct lcl_class notes_class = {sizeof(struct notes), NULL, NULL};
    if (lcl_are_known_good(indices, rows)) return;
    if (rows == 0) lcl_error(L, "indices: every index is out of range for an axis of length 0");
    struct notes *notes = lcl_context_attachment(L, queue->context, &notes_class);
    struct lcl_node *source = source_of(indices);
    if (!source) {
        check_each(L, queue, indices, rows);
        return;
    }
    lcl_pin(L, source);
    struct note note = {source->view.block->id, source->view.block->storage.usage.writes,
                        .view = source->view};
    const struct note *earlier = find_note(notes, &note);
    if (earlier) note = *earlier, source->bounds = note.bounds;
    if (earlier && !note.measured && note.view.type != LCL_UINT64 &&
        !lcl_are_known_good(indices, rows)) {
        note.measured = true;
        struct lcl_node *longs = lcl_convert(L, source, LCL_INT64);
        int64_t least = extreme(L, queue, longs, LCL_LEAST);
        source->bounds = lcl_between(least, extreme(L, queue, longs, LCL_GREATEST));
    }
    if (!lcl_are_known_good(indices, rows)) check_each(L, queue, indices, rows);
    note.bounds = source->bounds;
    keep_note(notes, &note);
}
