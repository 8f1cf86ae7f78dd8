#include "array/schedule/repack.h"

#include "array/graph/indexing.h"

enum { READS = 32, SHORTEST_ROW = 16 }; /* of each element, and along which they go */

static struct lcl_node *with_axis_last(lua_State *L, struct lcl_node *load, unsigned axis) {
    unsigned order[LCL_MAX_RANK] = {0}, rank = load->view.shape.rank;
    for (unsigned i = 0; i < rank; i++) order[i] = i + 1 == rank ? axis : i + (i >= axis);
    struct lcl_view turned = lcl_permuted_view(&load->view, order);
    struct lcl_node *source = lcl_node_new(L, LCL_LOAD, turned.type, NULL, NULL, 0);
    lcl_become_load(source, &turned);
    struct lcl_node *copy = lcl_duplicate(L, source);
    for (unsigned i = 0; i < rank; i++)
        load->view.layout.stride[order[i]] = copy->view.layout.stride[i];
    lcl_become_view(load, copy, 0);
    copy->repacked = true;
    return copy;
}

struct lcl_node *lcl_repack(lua_State *L, const struct lcl_step *step,
                            const struct lcl_tuning *tuning) {
    const struct lcl_domain *domain = step->domains;
    size_t size = lcl_size_of(&domain->shape);
    if (!domain->indexed || step->count.domains > 1 || domain->row < SHORTEST_ROW ||
        size * step->count.work < READS * tuning->small)
        return NULL;
    LCL_EACH_IN(access, step, accesses) {
        if (access->pattern != LCL_STRIDED || !access->view || access->value == LCL_NONE) continue;
        struct lcl_node *load = LCL_ITEM(access->view, struct lcl_node, view);
        const struct lcl_index *index = &step->indices[access->index];
        double reads = (double)size;
        for (unsigned i = 0; i < index->term_count; i++)
            if (step->instructions[index->terms[i].value].opcode == LCL_COUNTER)
                reads *= (double)index->terms[i].length;
        if (load->repacked || reads < READS * (double)lcl_node_size(load)) continue;
        for (unsigned axis = 0; axis < load->view.shape.rank; axis++)
            if (load->view.shape.length[axis] > 1 &&
                load->view.layout.stride[axis] == access->stride[domain->rank - 1])
                return with_axis_last(L, load, axis);
    }
    return NULL;
}
