/* One phase's way through a task, for the reductions in FOLDS and whatever it stores. */
#define START(k)                                                                                   \
    many_t##k total##k[STRIP];                                                                     \
    EACH_VECTOR(v, vectors) total##k[v] = none##k(ARGS);
#define START_RUN(k)                                                                               \
    many_t##k run##k[STRIP];                                                                       \
    EACH_VECTOR(v, vectors) run##k[v] = none##k(ARGS);
#define TAKE(k) run##k[v] = take##k(run##k[v], as_folded##k(values.r##k), j * step);
#define END_RUN(k) EACH_VECTOR(v, vectors) total##k[v] = merge##k(total##k[v], run##k[v]);
#define TAKE_REST(k)                                                                               \
    total##k[0] = take_some##k(ARGS, total##k[0], as_folded##k(values.r##k), whole * W, rest);
#define FINISH(k) row->r##k = finish##k(ARGS, task, team, total##k, inner, &shared->fold##k);
#define VISIT(i, count)                                                                            \
    const JOIN(values_t, PHASE) values = JOIN(values, PHASE)(ARGS, i, count, row);                 \
    JOIN(store, PHASE)(ARGS, i, count, values)

INLINE void JOIN(pass, PHASE)(PARAMS, task_t task, team_t team, index_t inner, row_t *row,
                              local shared_t *shared) {
    const uint step = ACROSS ? 1 : W, vectors = (uint)(task.width - 1) / W + 1;
    const uint whole = (uint)task.count / step;
    FOLDS(START)
    for (uint j = team.member; j < whole;) {
        FOLDS(START_RUN)
        const uint end = min(whole, j + RUN * team.size);
#if GPU
#pragma unroll 4
#endif
        for (; j < end; j += team.size) {
            EACH_VECTOR(v, vectors) {
                index_t i =
                    task.first + (ACROSS ? j * (EVEN ? inner / W * W : inner) + v * W : j * W);
                uint count = ACROSS && !EVEN ? (uint)min(task.width - v * W, (index_t)W) : W;
                VISIT(i, count);
                FOLDS(TAKE)
            }
        }
        FOLDS(END_RUN)
    }
#if !ACROSS && W > 1
    const uint rest = (uint)task.count % W;
    if (rest && team.member == 0) {
        VISIT(task.first + whole * W, rest);
        FOLDS(TAKE_REST)
    }
#endif
    FOLDS(FINISH)
}

#undef FOLDS
#undef PHASE
