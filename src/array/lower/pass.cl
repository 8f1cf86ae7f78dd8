/* One phase's way through a task, for the reductions in FOLDS and whatever it stores. */
#define START(k)                                                                                   \
    many_t##k total##k[STRIP];                                                                     \
    for (uint v = 0; v < vectors; v++) total##k[v] = none##k(ARGS);
#define START_RUN(k) many_t##k run##k = none##k(ARGS);
#define TAKE(k) run##k = take##k(run##k, as_folded##k(values.r##k), j * step);
#define END_RUN(k) total##k[v] = merge##k(total##k[v], run##k);
#define TAKE_REST(k)                                                                               \
    total##k[0] = take_some##k(ARGS, total##k[0], as_folded##k(values.r##k), whole * W, rest);
#define FINISH(k) row->r##k = finish##k(ARGS, task, team, total##k, inner, &shared->fold##k);
#define VISIT(at, k)                                                                               \
    const JOIN(values_t, PHASE) values = JOIN(values, PHASE)(ARGS, at, row, &carry[CARRIES ? k : 0])
#define STORE(at) JOIN(store, PHASE)(ARGS, at, values)

INLINE void JOIN(pass, PHASE)(PARAMS, task_t task, team_t team, index_t inner, row_t *row,
                              carry_t *carry, local shared_t *shared) {
    const uint step = ACROSS ? 1 : W, vectors = STRIP > 1 ? (uint)(task.width - 1) / W + 1 : 1;
    const uint whole = (uint)task.count / step;
    FOLDS(START)
#if GPU && HELD
    /* With no branch among them, all the loads can be in flight together. */
    const uint v = 0;
    FOLDS(START_RUN)
    UNROLLED for (uint k = 0; k < HELD; k++) {
        const uint j = team.member + k * team.size;
        if (IN_PLACE && (j >= whole || !team.busy)) continue;
        const place_t at = place_in(ARGS, task, min(j, whole - 1), v, inner);
        VISIT(at, k);
        if (j >= whole || !team.busy) continue;
        STORE(at);
        FOLDS(TAKE)
    }
    FOLDS(END_RUN)
#else
    const uint own = team.busy ? (whole + team.size - 1 - team.member) >> team.bits : 0;
    for (uint done = 0; done < own; done += RUN) {
        for (uint v = 0; v < vectors; v++) {
            FOLDS(START_RUN)
#if GPU
#pragma unroll 4
#endif
            for (uint k = done; k < min(own, done + RUN); k++) {
                const uint j = team.member + k * team.size;
                const place_t at = place_in(ARGS, task, j, v, inner);
                VISIT(at, k);
                STORE(at);
                FOLDS(TAKE)
            }
            FOLDS(END_RUN)
        }
    }
#endif
#if !ACROSS && !EVEN && W > 1
    const uint rest = (uint)task.count % W;
    if (rest && team.member == 0 && team.busy) {
        place_t at = further(task.place, (offset_t)(BY_ROWS ? task.count - W : whole * W));
        if (BY_ROWS) at.skip = W - rest;
        if (!BY_ROWS) at.count = rest;
        VISIT(at, whole);
        STORE(at);
        FOLDS(TAKE_REST)
    }
#endif
    FOLDS(FINISH)
}

#undef FOLDS
#undef PHASE
