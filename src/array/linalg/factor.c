/* Runs a factorisation over a stack of matrices. The call waits, since it must tell if a matrix is
 * singular, so LAPACK runs on the caller's thread. */
#include "array/kernels/algorithms.h"

#include "array/api/array.h"
#include "array/linalg/host.h"
#include "array/linalg/lapack.h"
#include "base/collector.h"
#include "memory/transfer.h"

#include <limits.h>
#include <string.h>

struct operand {
    char role;
    struct lcl_array *input;
    struct lcl_view view;
    struct lcl_view source; /* the device's memory that is read or mapped, if any */
    char *first;
    struct lcl_mapping *mapping; /* it has this, or a copy on the host */
    struct lcl_block *copy;
};

struct request {
    struct lcl_factoring factoring;
    struct lcl_queue *queue;
    struct lcl_shape stack;
    struct operand operands[LCL_MOST_OPERANDS];
    unsigned count;
};

static size_t from_end(const struct lcl_array *array, unsigned back) {
    return array->view.shape.length[array->view.shape.rank - back];
}

/* Sets the lengths, and the operands' types and shapes. The limit leaves room for the workspaces,
 * which LAPACK counts in an int too. */
static void measure(lua_State *L, struct request *r, bool keep) {
    static const char letters[] = "mnklr";
    enum { PANEL = 64, ITERATING_MATRICES = 5 };
    struct lcl_factoring *f = &r->factoring;
    const struct lcl_array *a = r->operands[0].input, *b = r->operands[1].input;
    size_t m = from_end(a, 1), n = from_end(a, 2), k = LCL_MIN(m, n),
           sides = b ? from_end(b, 2) : 0;
    const size_t lengths[] = {m, n, k, LCL_MAX(m, n), sides};
    size_t room = PANEL * (n + sides) + (f->kind->iterates ? ITERATING_MATRICES * k * k : 0);
    for (unsigned i = 0; i < (b ? 2 : 1); i++) {
        struct lcl_shape own = r->operands[i].input->view.shape;
        own.rank -= 2;
        lcl_broadcast(L, &r->stack, &own);
    }
    for (const char *form; (form = f->kind->operands[r->count]); r->count++) {
        struct operand *operand = &r->operands[r->count];
        struct lcl_shape shape = r->stack;
        for (const char *letter = form + 1; *letter; letter++)
            shape.length[shape.rank++] = lengths[strchr(letters, *letter) - letters];
        while (keep && shape.rank < a->view.shape.rank) shape.length[shape.rank++] = 1;
        lcl_check_shape_size(L, &shape);
        size_t each = lcl_size_between(&shape, r->stack.rank, shape.rank);
        if (LCL_MAX(each, m) + room > INT_MAX)
            lcl_error(L, "the matrix is too large for LAPACK, which counts elements up to %d",
                      INT_MAX);
        enum lcl_dtype type = *form == '#'   ? LCL_INT64
                              : *form == '.' ? lcl_real_type(f->type)
                                             : f->type;
        operand->role = *form;
        operand->view = lcl_packed_view(NULL, type, &shape);
        f->steps[r->count] = each * lcl_dtype_size(type);
    }
    f->m = (int)m, f->n = (int)n, f->k = (int)k, f->l = (int)lengths[3], f->r = (int)sides;
}

static struct lcl_node *input_node(lua_State *L, const struct operand *operand) {
    struct lcl_node *node = lcl_array_node(L, operand->input);
    return lcl_expand(L, lcl_convert(L, node, operand->view.type), &operand->view.shape);
}

static void map(lua_State *L, struct lcl_queue *queue, struct operand *operand) {
    struct lcl_view *view = &operand->view;
    *view = operand->input ? lcl_compute(L, queue, input_node(L, operand))
                           : lcl_new_view(L, queue, view->type, &view->shape);
    operand->mapping =
        lcl_map_view(L, queue, view, operand->input ? LCL_READ_WRITE : LCL_WRITE, view->block);
    operand->source = *view;
}

/* An input that is stored as LAPACK wants it is read from where it is. */
static void copy_to_host(lua_State *L, struct lcl_queue *queue, struct operand *operand) {
    struct lcl_view *view = &operand->view;
    size_t bytes = lcl_view_bytes(view);
    operand->copy = lcl_host_block(L, queue->context, LCL_MAX(bytes, 1));
    if (!operand->input || !bytes) return;
    const struct lcl_view *own = &operand->input->view;
    struct lcl_view source =
        own->type == view->type && lcl_is_packed(own) && lcl_view_bytes(own) == bytes
            ? lcl_array_read(L, operand->input, queue)
            : lcl_evaluate(L, queue, input_node(L, operand));
    operand->source = lcl_packed(L, queue, &source);
    lcl_copy(L, &(struct lcl_route){.queue = queue}, operand->copy, 0, operand->source.block,
             lcl_view_start(&operand->source), bytes);
}

/* A driver may let a read succeed although the command that wrote its source failed. */
static char *await(lua_State *L, const struct operand *operand) {
    const struct lcl_view *source = &operand->source;
    char *first = operand->copy
                      ? lcl_host_bytes(L, operand->copy, 0, operand->copy->size, LCL_READ_WRITE)
                      : operand->mapping->pointer;
    if (!source->block) return first;
    struct lcl_touch read = {&source->block->storage.usage, .mode = LCL_READ};
    lcl_view_extent(source, &read.begin, &read.end);
    lcl_usage_wait(L, &read);
    return first;
}

/* Mapping takes more commands than copying, so it pays only for a large operand. */
static void reach_operands(lua_State *L, struct request *r) {
    enum { LARGE = 256 << 10 };
    bool is_host = lcl_is_host(L, r->queue);
    for (unsigned i = 0; i < r->count; i++) {
        bool maps = is_host && lcl_view_bytes(&r->operands[i].view) >= LARGE;
        (maps ? map : copy_to_host)(L, r->queue, &r->operands[i]);
    }
    for (unsigned i = r->count; i-- > 0;) r->operands[i].first = await(L, &r->operands[i]);
}

static void run(lua_State *L, struct request *r) {
    size_t wanted = 0, number;
    for (unsigned i = 0; i < r->count; i++) {
        r->factoring.operands[i] = r->operands[i].first;
        if (r->operands[i].role != '-') wanted += r->factoring.steps[i];
    }
    const char *problem =
        lcl_factorise(&r->factoring, wanted ? lcl_size_of(&r->stack) : 0, &number);
    if (!problem) return;
    if (r->stack.rank == 0) lcl_error(L, "the matrix %s", problem);
    struct lcl_shape place = r->stack;
    for (unsigned i = place.rank; i-- > 0; number /= r->stack.length[i])
        place.length[i] = 1 + number % r->stack.length[i];
    lcl_error(L, "matrix %s of the stack %s", lcl_show_shape(L, &place), problem);
}

static void copy_to_device(lua_State *L, struct lcl_queue *queue, struct operand *operand) {
    size_t bytes = lcl_view_bytes(&operand->view);
    const void *contents = bytes ? operand->first : NULL;
    lcl_pace_collector(L, bytes);
    operand->view.block = lcl_pooled_block_with(L, queue, bytes, &contents);
    if (!contents) return;
    lcl_copy(L, &(struct lcl_route){.queue = queue}, operand->view.block, 0, operand->copy, 0,
             bytes);
    lcl_block_abandon(operand->copy);
}

static int push_results(lua_State *L, struct request *r) {
    int pushed = 0;
    for (struct operand *operand = r->operands; operand < r->operands + r->count; operand++) {
        if (operand->mapping) lcl_unmap_view(L, operand->mapping);
        if (operand->role == '-') continue;
        pushed++;
        if (operand->view.shape.rank == 0) {
            lcl_push_element(L, operand->view.type, operand->first);
            continue;
        }
        if (operand->copy) copy_to_device(L, r->queue, operand);
        lcl_push_result(L, &operand->view);
    }
    return pushed;
}

/* factor(name, a, b, keep, tolerance), where `a` has the type to work in. */
static int factor(lua_State *L) {
    struct request r = {.factoring = {L, lcl_factorisations, .tolerance = lua_tonumber(L, 5)}};
    struct lcl_factoring *f = &r.factoring;
    while (strcmp(f->kind->name, lua_tostring(L, 1)) != 0) f->kind++;
    r.operands[0].input = lcl_check_array(L, 2, "operand 1");
    if (!lua_isnoneornil(L, 3)) {
        r.operands[1].input = lcl_check_array(L, 3, "operand 2");
        lcl_check_context(L, r.operands[1].input->context, r.operands[0].input->context,
                          "operand 2");
    }
    f->type = r.operands[0].input->view.type;
    measure(L, &r, lua_toboolean(L, 4));
    lcl_require_lapack(L);
    r.queue = lcl_array_queue(L, r.operands[0].input);
    reach_operands(L, &r);
    run(L, &r);
    return push_results(L, &r);
}

const struct lcl_function lcl_linalg_primitives[] = {{"factor", factor, 5}, {0}};
