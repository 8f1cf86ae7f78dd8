/* The operations are put in the order in which the program made them, and cut at the moments when
 * the fewest bytes pass from earlier ones to later ones. In a loop those are the ends of its
 * rounds, so each piece has the same form, and what passes is the loop's variables. */
#include "array/schedule/cut.h"

#include <stdlib.h>

/* A weight stands for both bytes of parameters and instructions. */
enum { OPERATION_WEIGHT = 3, LOAD_WEIGHT = 2, BLOCK_WEIGHT = 8, PIECE_WEIGHT = 768 };

static struct lcl_node *beneath_views(struct lcl_node *node) {
    while (node->kind == LCL_VIEW && !node->kept) node = node->inputs[0];
    return node;
}

static void collect(lua_State *L, struct lcl_survey *survey, struct lcl_node *node,
                    bool past_kept) {
    if (node->visit == survey->visit || node->input_count == 0) return;
    lcl_survey_add(L, survey, node);
    for (unsigned i = 0; i < node->input_count; i++) {
        struct lcl_node *input = beneath_views(node->inputs[i]);
        if (past_kept || !input->kept) collect(L, survey, input, past_kept);
    }
}

static int by_age(const void *a, const void *b) {
    uint64_t first = ((const struct lcl_surveyed *)a)->node->serial,
             second = ((const struct lcl_surveyed *)b)->node->serial;
    return (first > second) - (first < second);
}

/* Returns the weight of them all. */
static size_t weigh(struct lcl_survey *survey) {
    size_t total = 0;
    for (size_t i = 0; i < survey->count; i++) survey->entries[i].node->mark = (unsigned)i;
    for (size_t i = 0; i < survey->count; i++) {
        const struct lcl_node *node = survey->entries[i].node;
        total += OPERATION_WEIGHT;
        for (unsigned j = 0; j < node->input_count; j++) {
            const struct lcl_node *input = beneath_views(node->inputs[j]);
            struct lcl_block *block = input->view.block;
            if (input->visit == survey->visit)
                survey->entries[input->mark].last_use = i;
            else if (input->kind == LCL_CONSTANT)
                total += LCL_MAX(lcl_dtype_size(input->view.type), sizeof(cl_uint));
            else
                total += block && block->visit == survey->visit ? LOAD_WEIGHT : BLOCK_WEIGHT;
            if (block) block->visit = survey->visit;
        }
        survey->entries[i].weight = total;
    }
    return total;
}

/* `crossing` becomes the bytes that pass a cut just after each. */
static void count_crossings(struct lcl_survey *survey) {
    double passing = 0;
    for (struct lcl_surveyed *entry = survey->entries; entry < survey->entries + survey->count;
         entry++) {
        double bytes = (double)lcl_view_bytes(&entry->node->view);
        if (entry->last_use < survey->count) survey->entries[entry->last_use].crossing -= bytes;
        entry->crossing = passing += entry->crossing + bytes;
    }
}

/* Returns the last node of the piece that starts at `first`. */
static size_t best_end(const struct lcl_survey *survey, size_t first, size_t most) {
    const struct lcl_surveyed *entries = survey->entries;
    size_t before = first ? entries[first - 1].weight : 0, best = first;
    for (size_t i = first; i + 1 < survey->count && entries[i].weight - before <= most; i++)
        if (entries[best].weight - before < most / 2 ||
            entries[i].crossing <= entries[best].crossing)
            best = i;
    return best;
}

void lcl_cut(lua_State *L, struct lcl_survey *survey, struct lcl_node *const *roots, size_t count,
             bool older_half) {
    struct lcl_state *state = roots[0]->object.state;
    lcl_survey_begin(survey, state);
    for (size_t i = 0; i < count; i++) collect(L, survey, roots[i], older_half);
    if (survey->count == 0) return;
    qsort(survey->entries, survey->count, sizeof *survey->entries, by_age);
    size_t total = weigh(survey), most = LCL_MIN(PIECE_WEIGHT, total / 2), kept = 0;
    for (size_t i = 0; i < count; i++)
        if (roots[i]->visit == survey->visit)
            survey->entries[roots[i]->mark].last_use = survey->count;
    count_crossings(survey);

    for (size_t first = 0, done = 0; first + 1 < survey->count;) {
        if (first && (older_half ? done + most > total / 2 : total - done <= most)) break;
        size_t end = best_end(survey, first, most);
        unsigned stage = (unsigned)++state->serial;
        done = survey->entries[end].weight;
        for (; first <= end; first++) {
            struct lcl_node *node = survey->entries[first].node;
            if (survey->entries[first].last_use <= end) continue;
            if (!node->kept) node->stage = stage;
            node->kept = true;
            survey->entries[kept++].node = node;
        }
    }
    survey->count = kept;
}
