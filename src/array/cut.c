/* Keeps trees small enough for one kernel, by evaluating parts of them. */
#include "array/array.h"

#include "base/scratch.h"
#include "memory/budget.h"
#include "runtime/scope.h"

/* A part of at least this many nodes is worth a kernel of its own. */
enum { SIZEABLE = 16 };

struct census {
    uint64_t visit;
    unsigned nodes, words;
    bool tangled; /* a sizeable part is used twice */
};

static void count_once(struct lcl_node *node, struct census *census) {
    if (node->visit == census->visit) {
        census->tangled |= node->nodes >= SIZEABLE;
        return;
    }
    node->visit = census->visit;
    census->nodes++;
    census->words += lcl_own_words(node);
    for (unsigned i = 0; i < node->input_count; i++) count_once(node->inputs[i], census);
}

/* The sum of its inputs' counts takes shared nodes many times, so they are counted again. */
static struct census recount(struct lcl_node *node) {
    struct census census = {.visit = ++node->object.state->serial};
    count_once(node, &census);
    node->nodes = census.nodes;
    node->words = census.words;
    return census;
}

static bool shares_work(struct lcl_node *node, uint64_t in_tree, uint64_t visit) {
    if (node->input_count == 0 || node->visit == visit) return false;
    if (node->visit == in_tree) return true;
    node->visit = visit;
    for (unsigned i = 0; i < node->input_count; i++)
        if (shares_work(node->inputs[i], in_tree, visit)) return true;
    return false;
}

/* In a loop whose arrays feed each other, cutting one tree leaves the others as long as ever, and
 * each later cut falls somewhere new and needs a new kernel. Evaluating them all together starts
 * the loop afresh. Only a collection can tell its variables from its dead temporaries. */
static void evaluate_variables(lua_State *L, struct lcl_queue *queue, struct lcl_node *node) {
    if (!lcl_collect_if_cheap(L, lcl_view_bytes(&node->view))) return;
    struct lcl_state *state = node->object.state;
    struct lcl_list *variables = lcl_scratch_list(L);
    uint64_t in_tree = recount(node).visit;
    LCL_EACH(link, lcl_objects_of(state, &lcl_array_class)) {
        struct lcl_node *own = LCL_ITEM(link, struct lcl_array, object.link)->node;
        if (own && own->nodes >= SIZEABLE &&
            lcl_size_of(&own->view.shape) <= lcl_size_of(&node->view.shape) &&
            shares_work(own, in_tree, ++state->serial))
            lcl_list_add(L, variables, own);
    }
    for (size_t i = 0; i < variables->count; i++)
        lcl_materialize_whole(L, queue, variables->items[i]);
}

static struct lcl_node *largest_input(const struct lcl_node *node) {
    struct lcl_node *largest = node->inputs[0];
    for (unsigned i = 1; i < node->input_count; i++)
        if (node->inputs[i]->nodes > largest->nodes) largest = node->inputs[i];
    return largest;
}

void lcl_cut(lua_State *L, struct lcl_context *context, struct lcl_node *node) {
    bool tangled = recount(node).tangled;
    for (; !lcl_fits_kernel(node); recount(node), tangled = false) {
        struct lcl_node *largest = largest_input(node);
        if (largest->nodes == 1) return; /* all are leaves, and so few that a kernel takes them */
        if (tangled)
            evaluate_variables(L, lcl_queue_for(L, context), node);
        else
            lcl_materialize(L, lcl_queue_for(L, context), largest);
    }
}
