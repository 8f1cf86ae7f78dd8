/* Which nodes are stored, and which are computed again wherever they are used. */
#ifndef LCL_ARRAY_SCHEDULE_KEEP_H
#define LCL_ARRAY_SCHEDULE_KEEP_H

#include "array/schedule/history.h"

/* A list of nodes, with room for what a walk learns of each. It holds no references. */
struct lcl_survey {
    struct lcl_surveyed {
        struct lcl_node *node;
        uint64_t context, last_context; /* digests of the ways in which it is indexed */
        double evaluations;
        size_t heaviest; /* the most elements in it or in any node on the way to it */
        unsigned work;   /* its cost where the loads come from a cache */
        bool several;
        size_t last_use, instructions, bytes; /* see cut.c */
        double crossing;
    } * entries;
    size_t count, capacity, heaviest;
    uint64_t visit;
    const struct lcl_tuning *tuning; /* these two for lcl_survey_root */
    struct lcl_history *history;
    bool reindexes; /* it has a view or a gather of something computed */
};

void lcl_survey_begin(struct lcl_survey *survey, struct lcl_state *state);

/* Adds a node that is not in the list yet, and marks it with its place. */
void lcl_survey_add(lua_State *L, struct lcl_survey *survey, struct lcl_node *node);

/* Adds all that is needed for `root` and is not stored, inputs first. */
void lcl_survey_root(lua_State *L, struct lcl_survey *survey, struct lcl_node *root);

static inline bool lcl_is_light(const struct lcl_survey *survey, size_t number) {
    return survey->entries[number].heaviest <= survey->heaviest / 8;
}

/* Oldest first, which puts inputs before their users. */
void lcl_sort_survey(struct lcl_survey *survey);

/* Marks those that the kernels above them would compute too often. */
void lcl_choose_kept(struct lcl_survey *survey, const struct lcl_tuning *tuning);

static inline bool lcl_has_room_for(const struct lcl_node *node, const struct lcl_tuning *tuning) {
    return lcl_view_bytes(&node->view) <= tuning->max_allocation / 2;
}

/* Keeping a result costs a store, and at times a launch: about this much, by element. */
enum { LCL_KEEPING_COST = 3 * LCL_LOAD_COST / 2 };

/* Renting until the rent paid would have bought it is never worse than twice the best choice. */
static inline bool lcl_has_paid_for_keeping(const struct lcl_node *node,
                                            const struct lcl_tuning *tuning) {
    return node->spent > 0 && (node->kind == LCL_OPERATION || node->looped) &&
           node->spent >= LCL_KEEPING_COST * (double)lcl_node_size(node) &&
           lcl_has_room_for(node, tuning);
}

/* Leaves in `survey`, oldest first, the topmost nodes from `root` down that have. */
void lcl_find_paid(lua_State *L, struct lcl_survey *survey, struct lcl_node *root,
                   const struct lcl_tuning *tuning);

/* Records the rent of all that a step computes without storing. One that fails to launch pays none,
 * or it would be planned another way the next time. */
void lcl_charge_rent(const struct lcl_step *step);

/* Whether to compute all of a node when only `size` of its elements are asked for. */
bool lcl_prefers_whole(const struct lcl_node *node, size_t size);

#endif
