#include "array/schedule/growth.h"

/* Walks recurse, so this also bounds the stack. */
enum { DEEPEST = 256 };
enum { SHORT_FORMULA = 80 };
#define FEWEST_BYTES (256 * LCL_KIB)

struct census {
    uint64_t visit;
    size_t held, orphaned;
};

/* Brings every ancestry up to date, since nodes may have been computed. */
static void recount(struct lcl_node *node, struct census *census) {
    if (node->visit == census->visit) return;
    node->visit = census->visit;
    struct lcl_block *block = node->view.block;
    if (block && block->visit != census->visit) {
        block->visit = census->visit;
        census->held += block->size;
        census->orphaned += block->owned ? 0 : block->size;
    }
    for (unsigned i = 0; i < node->input_count; i++) recount(node->inputs[i], census);
    if (node->input_count) lcl_inherit(node);
}

static struct census census_of(struct lcl_node *node) {
    struct census census = {.visit = ++node->object.state->serial};
    recount(node, &census);
    node->ancestry.held = census.held;
    return census;
}

/* Any expression may read many arrays. One that goes on to read blocks which were written after it
 * began is a running total, whose operands the program is probably dropping. */
static bool is_accumulating(const struct lcl_node *node) {
    const struct lcl_ancestry *ancestry = &node->ancestry;
    if (ancestry->newest < ancestry->oldest || ancestry->held < FEWEST_BYTES) return false;
    unsigned operands = 0;
    for (unsigned i = 0; i < node->input_count; i++)
        operands += node->inputs[i]->kind != LCL_CONSTANT;
    return operands > 1 && ancestry->held / 5 > lcl_view_bytes(&node->view) / 2;
}

enum lcl_growth lcl_check_growth(struct lcl_node *node) {
    if (node->ancestry.depth < DEEPEST && !is_accumulating(node)) return LCL_MAY_GROW;
    census_of(node);
    if (is_accumulating(node)) return LCL_ACCUMULATING;
    return node->ancestry.depth < DEEPEST ? LCL_MAY_GROW : LCL_TOO_DEEP;
}

static bool has_few_operations(struct lcl_node *node, uint64_t visit, unsigned *left) {
    if (node->visit == visit || node->input_count == 0) return true;
    node->visit = visit;
    if (node->kind == LCL_VIEW) return node->inputs[0]->input_count == 0;
    bool few = node->kind == LCL_OPERATION && (*left)-- > 0;
    for (unsigned i = 0; few && i < node->input_count; i++)
        few = has_few_operations(node->inputs[i], visit, left);
    return few;
}

bool lcl_is_short_formula(struct lcl_node *node) {
    return has_few_operations(node, ++node->object.state->serial, &(unsigned){SHORT_FORMULA});
}

size_t lcl_orphaned_bytes(struct lcl_node *node) {
    return census_of(node).orphaned;
}

static struct lcl_block *find_reusable(const struct lcl_node *node, size_t bytes, size_t size) {
    struct lcl_block *block = node->view.block, *found = NULL;
    if (node->kind == LCL_LOAD && block->pool && !block->shared && block->object.references == 1 &&
        block->size == bytes && lcl_view_bytes(&node->view) == bytes &&
        lcl_node_size(node) == size && lcl_is_packed(&node->view))
        return block;
    for (unsigned i = 0; node->kind == LCL_OPERATION && !found && i < node->input_count; i++) {
        const struct lcl_node *input = node->inputs[i];
        size_t uses = 0;
        for (unsigned j = 0; j < node->input_count; j++) uses += node->inputs[j] == input;
        bool again = i && input == node->inputs[0];
        if (input->object.references == uses && !again && !input->kept)
            found = find_reusable(input, bytes, size);
    }
    return found;
}

struct lcl_block *lcl_reusable_block(const struct lcl_node *node) {
    return find_reusable(node, lcl_view_bytes(&node->view), lcl_node_size(node));
}
