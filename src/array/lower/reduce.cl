/* A reducing kernel takes its elements as {outer, length, inner}, cuts the length into `parts` of
 * `span`, and reduces each, to {outer, parts, inner}. With ACROSS, a vector's lanes are different
 * results along `inner`; without it `inner` is 1, and the lanes are folded at the end.
 *
 * A team of work-items shares each task. An item takes at most RUN * RUN vectors, in runs of RUN,
 * which keeps a float sum as accurate as a pairwise one. lcl_add_parts follows the same order.
 *
 * Where a task is a whole row, further phases go through it again, knowing the earlier results. */
typedef struct {
    index_t length, inner, span, tasks, each, backwards;
    divisor_t strips, parts;
} sizes_t;

typedef struct {
    place_t place; /* of its first element */
    index_t start; /* that element's position along the axis */
    index_t count; /* of elements along the axis */
    index_t width; /* of elements along `inner` */
    index_t out;   /* where its first result goes */
} task_t;

INLINE task_t find_task(PARAMS, const sizes_t sizes, index_t number, index_t inner) {
    const index_t line = ACROSS ? quotient(number, sizes.strips) : number,
                  column = ACROSS ? (number - line * sizes.strips.length) * (STRIP * W) : 0;
    const index_t row = PHASES > 1 ? line : quotient(line, sizes.parts),
                  start = PHASES > 1 ? 0 : (line - row * sizes.parts.length) * sizes.span;
    index_t first = (row * sizes.length + start) * inner + column;
    if (GPU && !BY_ROWS) first = first / W * W; /* so that the compiler knows it to be aligned */
    return (task_t){place_of(ARGS, first), start, min(sizes.span, sizes.length - start),
                    min(inner - column, (index_t)(STRIP * W)), line * inner + column};
}

/* The lanes of a task's vector `v` that repeat the one before. */
INLINE uint skipped(task_t task, uint v) {
    return ACROSS && !EVEN ? (uint)max((int)(v * W + W - task.width), 0) : 0;
}

/* Vector `v` across, at step `j` along the axis. */
INLINE place_t place_in(PARAMS, task_t task, uint j, uint v, index_t inner) {
    const offset_t across = (int)(v * W - skipped(task, v)),
                   along = (offset_t)j * (ACROSS ? (offset_t)inner : W);
#if STEPPING == 2
    place_t at = further(task.place, across);
    at.i += along, at.c[RANK - 2] += (offset_t)j;
#else
    place_t at = STEPPING ? further(task.place, along + across)
                          : place_of(ARGS, task.place.i + along + across);
#endif
    at.skip = skipped(task, v);
    return at;
}

typedef struct {
    uint member, size, bits;
    uint item, apart; /* in the group, and from one member to the next */
    bool busy;
} team_t;

#if W == 1
#define FIRST_LANE(vector) vector
#else
#define FIRST_LANE(vector) vector.s0
#endif

/* The items of a warp pass values through their registers. */
#if PTX
#define WARP 32
INLINE uint from_item(uint value, uint apart) {
    __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(apart));
    return value;
}
#else
#define WARP 1
#endif

#define SHARES (GROUP > 1 && (PHASES > 1 || ROW_RESULTS))
#define SHARED_MEMBER(k) shared_t##k fold##k;

/* ORDER is <= or >=. NaN beats every number, and of two equals the earlier wins. */
#define BEATS(a, b) (!(b ORDER a) & (b == b))
#define NOWHERE INT_MAX
