/* The operations are put in the order in which the program made them, and cut at the moments when
 * the fewest bytes pass from earlier ones to later ones. In a loop those are the ends of its
 * rounds, so each piece has the same form, and what passes is the loop's variables. */
#include "array/schedule/cut.h"

/* What a piece may take of a kernel's instructions and parameters. The rest is for its results. */
enum { PIECE_INSTRUCTIONS = LCL_MAX_INSTRUCTIONS * 3 / 4, PIECE_BYTES = 768 };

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

/* Finds each one's last use, and adds up the instructions and bytes of parameters so far. */
static void weigh(struct lcl_survey *survey) {
    size_t instructions = 0, bytes = 0;
    for (size_t i = 0; i < survey->count; i++) survey->entries[i].node->mark = (unsigned)i;
    for (size_t i = 0; i < survey->count; i++) {
        const struct lcl_node *node = survey->entries[i].node;
        for (unsigned j = 0; j < node->input_count; j++) {
            const struct lcl_node *input = beneath_views(node->inputs[j]);
            struct lcl_block *block = input->view.block;
            if (input->visit == survey->visit) {
                survey->entries[input->mark].last_use = i;
            } else if (!block || block->visit != survey->visit) {
                instructions++;
                bytes += input->kind == LCL_CONSTANT
                             ? LCL_MAX(lcl_dtype_size(input->view.type), sizeof(cl_uint))
                             : sizeof(cl_mem) + sizeof(cl_int);
            }
            if (block) block->visit = survey->visit;
        }
        survey->entries[i].instructions = ++instructions;
        survey->entries[i].bytes = bytes;
    }
}

/* Of the nodes from `first` to `last`, in pieces. */
static double weight(const struct lcl_survey *survey, size_t first, size_t last) {
    const struct lcl_surveyed *end = &survey->entries[last],
                              *before =
                                  first ? &survey->entries[first - 1] : &(struct lcl_surveyed){0};
    return LCL_MAX((double)(end->instructions - before->instructions) / PIECE_INSTRUCTIONS,
                   (double)(end->bytes - before->bytes) / PIECE_BYTES);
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
static size_t best_end(const struct lcl_survey *survey, size_t first, double most) {
    const struct lcl_surveyed *entries = survey->entries;
    size_t best = first;
    for (size_t i = first; i + 1 < survey->count && weight(survey, first, i) <= most; i++)
        if (weight(survey, first, best) < most / 2 || entries[i].crossing <= entries[best].crossing)
            best = i;
    return best;
}

void lcl_cut(lua_State *L, struct lcl_survey *survey, struct lcl_node *const *roots, size_t count,
             bool older_half) {
    struct lcl_state *state = roots[0]->object.state;
    lcl_survey_begin(survey, state);
    for (size_t i = 0; i < count; i++) collect(L, survey, roots[i], older_half);
    if (survey->count == 0) return;
    lcl_sort_survey(survey);
    weigh(survey);
    size_t last = survey->count - 1, kept = 0;
    double total = weight(survey, 0, last), most = LCL_MIN(1, total / 2);
    for (size_t i = 0; i < count; i++)
        if (roots[i]->visit == survey->visit)
            survey->entries[roots[i]->mark].last_use = survey->count;
    count_crossings(survey);

    for (size_t first = 0; first < last;) {
        if (first && weight(survey, first, last) <= most + (older_half ? total / 2 : 0)) break;
        size_t end = best_end(survey, first, most);
        unsigned stage = (unsigned)++state->serial;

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
