/* A reducing kernel takes its elements as {outer, length, inner}, cuts the length into `parts` of
 * `span`, and reduces each, to {outer, parts, inner}. With ACROSS, a vector's lanes are different
 * results along `inner`; without it `inner` is 1, and the lanes are folded at the end.
 *
 * A team of work-items shares each task. An item takes at most RUN * RUN vectors, in runs of RUN,
 * which keeps a float sum as accurate as a pairwise one. lcl_add_parts follows the same order.
 *
 * Where a task is a whole row, further phases go through it again, knowing the earlier results. */
typedef struct {
    ulong length, inner, parts, span, tasks, each;
} sizes_t;

typedef struct {
    index_t first; /* the flat index of its first element */
    index_t start; /* that element's position along the axis */
    index_t count; /* of elements along the axis */
    index_t width; /* of elements along `inner` */
    index_t out;   /* where its first result goes */
} task_t;

INLINE task_t find_task(index_t number, index_t length, index_t inner, index_t parts,
                        index_t span) {
    index_t strips = ACROSS ? (inner - 1) / (STRIP * W) + 1 : 1, column = 0, part = 0, row = number;
    if (strips > 1) column = row % strips * (STRIP * W), row /= strips;
    task_t task = {.out = row * inner + column, .width = min(inner - column, (index_t)(STRIP * W))};
    if (parts > 1) part = row % parts, row /= parts;
    task.start = part * span;
    task.count = min(span, length - task.start);
    task.first = (row * length + task.start) * inner + column;
    if (EVEN) task.first = task.first / W * W; /* so that the compiler knows it to be aligned */
    return task;
}

#if NARROW
#define EACH_VECTOR(k, count) _Pragma("unroll") for (uint k = 0; k < STRIP; k++)
#else
#define EACH_VECTOR(k, count) for (uint k = 0; k < (count); k++)
#endif

typedef struct {
    uint member, size;
    uint item, apart; /* in the group, and from one member to the next */
    bool busy;
} team_t;

#define SHARES (GROUP > 1 && (PHASES > 1 || ROW_RESULTS))
#define SHARED_MEMBER(k) shared_t##k fold##k;

/* ORDER is <= or >=. NaN beats every number, and of two equals the earlier wins. */
#define BEATS(a, b) (!(b ORDER a) & (b == b))
#define NOWHERE INT_MAX
