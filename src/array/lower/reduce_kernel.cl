#define PASS(k) pass##k(ARGS, task, team, inner, &row, carry, shared);

INLINE void do_task(PARAMS, const sizes_t sizes, index_t number, team_t team,
                    local shared_t *shared) {
    const index_t inner = ACROSS ? sizes.inner : 1;
    const task_t task = find_task(ARGS, sizes, number, inner);
    row_t row;
    carry_t carry[CARRIES ? HELD : 1];
    ALL_PHASES(PASS)
#if ROW_RESULTS
#define RECALL(k) row.r##k = recall##k(ARGS, out.i);
    for (uint v = 0; team.member == 0 && team.busy && v < STRIP && v * W < task.width; v++) {
        place_t at = place_in(ARGS, task, 0, v, inner);
        if (!ACROSS) at.count = 1;
        const place_t out = {(offset_t)(task.out + v * W - at.skip), at.count, at.skip};
        if (ACROSS) {
            ALL_FOLDS(RECALL)
        }
        JOIN(store, ROW_PHASE)(ARGS, out, JOIN(values, ROW_PHASE)(ARGS, at, &row, carry));
    }
#endif
}

/* A work-group takes `each` tasks: side by side on a GPU, and in turn on a CPU. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void reduce(PARAMS, const sizes_t sizes) {
    const index_t group = (index_t)get_group_id(0),
                  first = (sizes.backwards ? (index_t)get_num_groups(0) - 1 - group : group) *
                          sizes.each;
#if GROUP > 1
    local shared_t shared;
    const uint item = (uint)get_local_id(0), each = (uint)sizes.each,
               each_bits = popcount(each - 1);
    const uint size = GROUP >> each_bits, size_bits = popcount(size - 1);
    /* Neighbouring items read neighbouring memory: different tasks across, and else one task. */
    const uint member = ACROSS ? item >> each_bits : item & (size - 1);
    const index_t number = first + (ACROSS ? item & (each - 1) : item >> size_bits);
    do_task(ARGS, sizes, min(number, sizes.tasks - 1),
            (team_t){member, size, size_bits, item, ACROSS ? each : 1, number < sizes.tasks},
            &shared);
#else
    for (index_t number = first; number < min(first + sizes.each, sizes.tasks); number++)
        do_task(ARGS, sizes, number, (team_t){0, 1, 0, 0, 1, true}, 0);
#endif
}
