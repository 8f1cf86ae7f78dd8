#include "array/schedule/keep.h"

#include <stdlib.h>

enum {
    SAVED_WORK = 96,       /* what recomputing must waste, by element, for a store to pay */
    LAUNCH_WORK = 1 << 20, /* and in all, for a launch */
    LARGE_KERNEL = 1 << 18,
    LAUNCH_ELEMENTS = 1 << 12, /* that take as long as a launch */
    HIGHEST_COST = 1 << 10,
    VECTOR = 16,
};

void lcl_survey_begin(struct lcl_survey *survey, struct lcl_state *state) {
    survey->count = survey->heaviest = 0;
    survey->reindexes = false;
    survey->visit = ++state->serial;
}

void lcl_survey_add(lua_State *L, struct lcl_survey *survey, struct lcl_node *node) {
    if (survey->count == survey->capacity) {
        size_t capacity = 2 * survey->count + 64;
        survey->entries = lcl_resize(L, survey->entries, capacity, sizeof *survey->entries);
        survey->capacity = capacity;
    }
    node->visit = survey->visit;
    node->mark = (unsigned)survey->count;
    survey->entries[survey->count++] = (struct lcl_surveyed){.node = node};
}

/* A loop's lanes are neighbouring results. That suits its operands unless they are large, and lie
 * in rows of more than a few. */
static bool may_loop(const struct lcl_survey *survey, const struct lcl_node *node, unsigned cost) {
    enum { LONGEST = 64, FEW = 4, MOST_AXES = 3 };
    const struct lcl_node *input = node->inputs[0];
    if (lcl_node_size(input) < survey->tuning->small || lcl_node_size(node) == 1 || node->resumed ||
        node->snippet || lcl_is_complex(node->view.type) || lcl_finds_place(node->fold) ||
        node->end_axis - node->axis > MOST_AXES)
        return false;
    struct lcl_division d = lcl_division_of(node, survey->tuning);
    bool broadcasts = input->ancestry.held <= lcl_view_bytes(&input->view) / 2;
    size_t longest = broadcasts ? LONGEST : d.inner > 1 ? LCL_RUN : FEW;
    uint64_t kind =
        lcl_mix(lcl_mix(node->fold << 8 | node->view.type, input->view.shape.rank), cost);
    return d.length <= longest && d.length * cost <= HIGHEST_COST &&
           lcl_is_one_run(&d, survey->tuning) &&
           lcl_may_specialise(survey->history, kind, d.length);
}

static size_t folded_length(const struct lcl_node *node) {
    return lcl_size_between(&node->inputs[0]->view.shape, node->axis, node->end_axis);
}

/* Sets its cost and its entry's, from those of its inputs. */
static void weigh(struct lcl_survey *survey, struct lcl_surveyed *entry) {
    struct lcl_node *node = entry->node;
    unsigned cost = node->kind != LCL_OPERATION ? 0
                    : node->operation           ? node->operation->cost
                                                : LCL_DEAR_COST,
             work = cost;
    size_t size = entry->heaviest = lcl_node_size(node);
    for (unsigned i = 0; i < node->input_count; i++) {
        const struct lcl_node *input = node->inputs[i];
        if (input->kind == LCL_CONSTANT || (i && input == node->inputs[0])) continue;
        bool is_listed = input->visit == survey->visit,
             is_read = input->kind == LCL_LOAD || input->kept;
        work += is_listed && !is_read ? survey->entries[input->mark].work : 1;
        cost += is_read ? LCL_LOAD_COST : input->cost;
        if (is_listed)
            entry->heaviest = LCL_MAX(entry->heaviest, survey->entries[input->mark].heaviest);
    }
    if (node->kind == LCL_VIEW && size / LCL_LOAD_COST >= lcl_node_size(node->inputs[0]))
        cost = work; /* what a broadcast reads stays in the cache */
    if (node->kind == LCL_REDUCTION) {
        entry->heaviest = LCL_MAX(entry->heaviest, lcl_node_size(node->inputs[0]));
        node->looped = may_loop(survey, node, ++work);
        node->kept |= !node->looped;
        unsigned rounds = node->looped ? (unsigned)folded_length(node) : 1;
        cost *= rounds, work *= rounds;
        if (!survey->tuning->gpu && node->end_axis == node->inputs[0]->view.shape.rank)
            work *= 2 * LCL_LOAD_COST; /* its lanes are gathered */
    }
    node->cost = LCL_MIN(cost, HIGHEST_COST);
    entry->work = LCL_MIN(work, HIGHEST_COST);
    survey->heaviest = LCL_MAX(survey->heaviest, entry->heaviest);
}

static void add_with_inputs(lua_State *L, struct lcl_survey *survey, struct lcl_node *node) {
    node->kept |= node->kind == LCL_SNAPSHOT;
    if (node->visit == survey->visit || (node->input_count == 0 && !node->kept)) return;
    for (unsigned i = 0; i < node->input_count; i++)
        if (node->inputs[i]->kind != LCL_LOAD && node->inputs[i]->kind != LCL_CONSTANT)
            add_with_inputs(L, survey, node->inputs[i]);
    survey->reindexes |=
        (node->kind == LCL_VIEW || node->kind == LCL_GATHER) && node->inputs[0]->input_count;
    lcl_survey_add(L, survey, node);
    weigh(survey, &survey->entries[node->mark]);
}

static uint64_t digest(uint64_t context, const struct lcl_view *view) {
    context = (context + (uint64_t)view->layout.offset) * UINT64_C(0x9E3779B97F4A7C15);
    for (unsigned i = 0; i < view->shape.rank; i++)
        context = (context + (context >> 29) + (uint64_t)view->layout.stride[i] +
                   (view->shape.length[i] << 20)) *
                  UINT64_C(0x9E3779B97F4A7C15);
    return context | 1;
}

/* All kernels of one shape count as one context: whether they should share work is left to fusion
 * and to the rent. */
static uint64_t own_context(const struct lcl_node *node) {
    return digest(0, &(struct lcl_view){.shape = node->view.shape});
}

static void demand(struct lcl_survey *survey, const struct lcl_node *node, uint64_t context,
                   double evaluations) {
    if (node->visit != survey->visit) return;
    struct lcl_surveyed *entry = &survey->entries[node->mark];
    if (context == entry->context || context == entry->last_context) return;
    entry->several = entry->context != 0;
    *(entry->several ? &entry->last_context : &entry->context) = context;
    entry->evaluations += evaluations;
}

void lcl_survey_root(lua_State *L, struct lcl_survey *survey, struct lcl_node *root) {
    add_with_inputs(L, survey, root);
    if (!root->kept) demand(survey, root, own_context(root), (double)lcl_node_size(root));
}

static unsigned waste_of(const struct lcl_node *node) {
    return node->cost > LCL_LOAD_COST ? node->cost - LCL_LOAD_COST : 0;
}

/* Such as the positions of a roll, which are no quicker to load than to compute. */
static bool is_index_arithmetic(const struct lcl_node *node) {
    return node->ancestry.held == 0 && node->cost < LCL_DEAR_COST;
}

/* Within a kernel, the loads of a value that is computed again come from a cache. So it is worth a
 * store, a load and a launch only if that saves a good deal of work. */
static bool is_repeated(const struct lcl_surveyed *entry, const struct lcl_tuning *tuning) {
    const struct lcl_node *node = entry->node;
    double size = (double)lcl_node_size(node), wasted = (entry->evaluations - size) * entry->work;
    return (node->kind == LCL_OPERATION || node->looped) && wasted >= SAVED_WORK * size &&
           (entry->several || wasted >= LAUNCH_WORK) && !is_index_arithmetic(node) &&
           lcl_has_room_for(node, tuning);
}

void lcl_choose_kept(struct lcl_survey *survey, const struct lcl_tuning *tuning) {
    for (size_t i = survey->count; survey->reindexes && i-- > 0;) {
        const struct lcl_surveyed *entry = &survey->entries[i];
        struct lcl_node *node = entry->node;
        node->kept |= is_repeated(entry, tuning);
        const struct lcl_node *whole = node->kind == LCL_REDUCTION ? node->inputs[0] : node;
        uint64_t context = node->kept ? own_context(whole) : entry->context + entry->last_context;
        double evaluations = node->kept ? (double)lcl_node_size(whole) : entry->evaluations;
        if (node->looped && !node->kept)
            context += 2 * node->serial, evaluations *= (double)folded_length(node);
        if (node->kind == LCL_VIEW) context = digest(context, &node->view);
        if (node->kind == LCL_GATHER) { /* a vector within a gathered row has one position */
            size_t row = lcl_size_between(&node->view.shape, node->end_axis, node->view.shape.rank);
            demand(survey, node->inputs[0], context + 2 * node->serial, evaluations);
            evaluations /= (double)LCL_MAX(LCL_MIN(row, VECTOR), 1);
        }
        for (unsigned j = node->kind == LCL_GATHER; j < node->input_count; j++)
            demand(survey, node->inputs[j], context, evaluations);
    }
}

static void add_paid(lua_State *L, struct lcl_survey *survey, const struct lcl_node *node,
                     const struct lcl_tuning *tuning) {
    for (unsigned i = 0; i < node->input_count; i++) {
        struct lcl_node *input = node->inputs[i];
        if (input->visit == survey->visit || input->kept) continue;
        input->visit = survey->visit;
        if (lcl_has_paid_for_keeping(input, tuning))
            lcl_survey_add(L, survey, input);
        else
            add_paid(L, survey, input, tuning);
    }
}

static int by_age(const void *a, const void *b) {
    uint64_t first = ((const struct lcl_surveyed *)a)->node->serial,
             second = ((const struct lcl_surveyed *)b)->node->serial;
    return (first > second) - (first < second);
}

void lcl_sort_survey(struct lcl_survey *survey) {
    if (survey->count) qsort(survey->entries, survey->count, sizeof *survey->entries, by_age);
}

void lcl_find_paid(lua_State *L, struct lcl_survey *survey, struct lcl_node *root,
                   const struct lcl_tuning *tuning) {
    lcl_survey_begin(survey, root->object.state);
    if (lcl_has_paid_for_keeping(root, tuning))
        lcl_survey_add(L, survey, root);
    else
        add_paid(L, survey, root, tuning);
    lcl_sort_survey(survey);
}

void lcl_charge_rent(const struct lcl_step *step) {
    size_t used = lcl_size_of(&step->domains[step->count.domains - 1].shape);
    LCL_EACH_IN(instruction, step, instructions) {
        struct lcl_node *node = instruction->node;
        if (instruction->opcode != LCL_COMPUTE && instruction->opcode != LCL_TOTAL) continue;
        size_t size = lcl_node_size(node);
        node->spent += (double)waste_of(node) * (double)LCL_MIN(used, size);
        if (used < size) node->spent += (double)LCL_KEEPING_COST * LAUNCH_ELEMENTS;
    }
}

/* One element takes a wait and a build of its own, and more are likely to be read. */
bool lcl_prefers_whole(const struct lcl_node *node, size_t size) {
    size_t whole = lcl_node_size(node);
    return node->kept || node->kind == LCL_REDUCTION || node->kind == LCL_CONSTANT ||
           whole <= 2 * size || whole <= (size == 1 ? LARGE_KERNEL : LAUNCH_ELEMENTS);
}
