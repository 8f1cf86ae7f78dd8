/* Reduces the middle axis of an expression of shape {outer, length, inner}, cut into `parts` of
 * `span` elements, to {outer, parts, inner}. With ACROSS, a vector's lanes are different results
 * along `inner`; without it `inner` is 1, and the lanes are folded at the end.
 *
 * A team of work-items shares each task. An item takes at most RUN * RUN vectors, in runs of RUN,
 * which keeps a float sum as accurate as a pairwise one. With FINDS, the place of the best element
 * is carried beside it. */
typedef VECTOR(PLACE) places_t;

#if CUSTOM
#define FOLD(a, b) lcl_combine(a, b)
INLINE V0 fold_lanes(V0 a, V0 b) {
    union {
        V0 all;
        T0 at[W];
    } left = {a}, right = {b};
    EACH_LANE(lane) left.at[lane] = lcl_combine(left.at[lane], right.at[lane]);
    return left.all;
}
#define FOLD_LANES fold_lanes
#else
#define FOLD_LANES FOLD
#endif

/* ORDER is <= or >=. NaN beats every number, and of two equals the earlier wins. */
#define BEATS(a, b) (!(b ORDER a) & (b == b))
#define DEFINE_MERGE(name, type, value_type, place_type, fold)                                     \
    typedef struct {                                                                               \
        value_type value;                                                                          \
        place_type place;                                                                          \
    } type;                                                                                        \
    INLINE type name(type a, type b) {                                                             \
        MERGE(a, b, place_type, fold);                                                             \
        return a;                                                                                  \
    }
#if FINDS
#define MERGE(a, b, mask_type, fold)                                                               \
    mask_type takes = BEATS(b.value, a.value) | (!BEATS(a.value, b.value) & (b.place < a.place));  \
    a.value = takes ? b.value : a.value, a.place = takes ? b.place : a.place
#else
#define MERGE(a, b, mask_type, fold) a.value = fold(a.value, b.value)
#endif
DEFINE_MERGE(merge, many_t, V0, places_t, FOLD_LANES)
DEFINE_MERGE(merge_one, one_t, T0, PLACE, FOLD)

#if FINDS
#define NOWHERE INT_MAX
#else
#define NOWHERE 0
#endif

/* For a `b` that is known to come after `a`, so that there are no ties to break. */
INLINE many_t merge_later(many_t a, many_t b) {
#if FINDS
    places_t takes = BEATS(b.value, a.value) | (a.place == NOWHERE);
    return (many_t){takes ? b.value : a.value, takes ? b.place : a.place};
#else
    return merge(a, b);
#endif
}

typedef union {
    V0 all;
    T0 at[W];
} values_t;

typedef union {
    places_t all;
    PLACE at[W];
} lanes_t;

typedef struct {
    ulong length, inner, parts, span, tasks, each, identity;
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

INLINE void gather(PARAMS, task_t task, uint member, uint team, index_t inner, T0 identity,
                   many_t total[STRIP]) {
    const many_t none = {(V0)identity, (places_t)NOWHERE};
    const uint step = ACROSS ? 1 : W, vectors = (uint)(task.width - 1) / W + 1;
    const uint whole = (uint)task.count / step;
    lanes_t lanes;
    EACH_LANE(lane) lanes.at[lane] = ACROSS ? 0 : lane;
    EACH_VECTOR(k, vectors) total[k] = none;
    for (uint j = member; j < whole;) {
        many_t run[STRIP];
        EACH_VECTOR(k, vectors) run[k] = none;
        const uint end = min(whole, j + RUN * team);
#if GPU
#pragma unroll 4
#endif
        for (; j < end; j += team) {
            EACH_VECTOR(k, vectors) {
                index_t i =
                    task.first + (ACROSS ? j * (EVEN ? inner / W * W : inner) + k * W : j * W);
                uint count = ACROSS && !EVEN ? (uint)min(task.width - k * W, (index_t)W) : W;
                run[k] =
                    merge_later(run[k], (many_t){VALUE0(i, count), lanes.all + (PLACE)(j * step)});
            }
        }
        EACH_VECTOR(k, vectors) total[k] = merge(total[k], run[k]);
    }
#if !ACROSS && W > 1
    uint rest = (uint)task.count % W;
    if (rest && member == 0) {
        places_t used = lanes.all < (places_t)(PLACE)rest;
        V0 value = VALUE0(task.first + whole * W, rest);
        total[0] = merge(total[0], (many_t){used ? value : none.value,
                                            used ? lanes.all + (PLACE)(whole * W) : none.place});
    }
#endif
}

/* `known` holds the places that an earlier pass found for the elements of this one. */
INLINE void save(task_t task, uint lane, one_t result, index_t inner, global T0 *values,
                 global long *places, global const long *known) {
    values[task.out + lane] = result.value;
#if FINDS
    index_t place = (index_t)result.place;
    places[task.out + lane] =
        known ? known[task.first + place * inner + lane] : (long)(task.start + place + 1);
#endif
}

INLINE void finish(task_t task, const many_t total[STRIP], index_t inner, global T0 *values,
                   global long *places, global const long *known) {
    for (uint k = 0; k < STRIP && k * W < task.width; k++) {
        values_t value = {total[k].value};
        lanes_t place = {total[k].place};
#if ACROSS
        if (!GPU && !FINDS && k * W + W <= task.width) {
            SAVE(value.all, values + task.out + k * W);
            continue;
        }
        EACH_LANE(lane) {
            if (k * W + lane < task.width)
                save(task, k * W + lane, (one_t){value.at[lane], place.at[lane]}, inner, values,
                     places, known);
        }
#else
#pragma unroll
        for (uint apart = W / 2; apart > 0; apart /= 2) {
#pragma unroll
            for (uint lane = 0; lane < apart; lane++) {
                one_t both = merge_one((one_t){value.at[lane], place.at[lane]},
                                       (one_t){value.at[lane + apart], place.at[lane + apart]});
                value.at[lane] = both.value, place.at[lane] = both.place;
            }
        }
        save(task, 0, (one_t){value.at[0], place.at[0]}, inner, values, places, known);
#endif
    }
}

/* A work-group takes `each` tasks: side by side on a GPU, and in turn on a CPU. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void reduce(PARAMS, global T0 *values,
                                                                      global long *places,
                                                                      global const long *known,
                                                                      const sizes_t sizes) {
    const index_t inner = ACROSS ? (index_t)sizes.inner : 1,
                  first = (index_t)(get_group_id(0) * sizes.each);
    const T0 identity = JOIN(as_, SCALAR)((JOIN(u, PLACE))sizes.identity);
    many_t total[STRIP];
#if GROUP > 1
    local V0 shared_values[GROUP];
    local places_t shared_places[FINDS ? GROUP : 1];
    const uint item = (uint)get_local_id(0), each = (uint)sizes.each,
               each_bits = popcount(each - 1);
    const uint team = GROUP >> each_bits, team_bits = popcount(team - 1);
    /* Neighbouring items read neighbouring memory: different tasks across, and else one task. */
    const uint member = ACROSS ? item >> each_bits : item & (team - 1);
    const index_t number = first + (ACROSS ? item & (each - 1) : item >> team_bits);
    task_t task =
        find_task(number, (index_t)sizes.length, inner, (index_t)sizes.parts, (index_t)sizes.span);
    if (number >= sizes.tasks) task.count = 0;
    gather(ARGS, task, member, team, inner, identity, total);
    for (uint apart = team / 2; apart > 0; apart /= 2) {
        if (member >= apart && member < 2 * apart) {
            shared_values[item] = total[0].value;
            if (FINDS) shared_places[item] = total[0].place;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint other = item + (ACROSS ? apart * each : apart);
        if (member < apart)
            total[0] = merge(total[0], (many_t){shared_values[other],
                                                FINDS ? shared_places[other] : total[0].place});
    }
    if (member == 0 && number < sizes.tasks) finish(task, total, inner, values, places, known);
#else
    for (index_t number = first; number < min(first + sizes.each, sizes.tasks); number++) {
        task_t task = find_task(number, (index_t)sizes.length, inner, (index_t)sizes.parts,
                                (index_t)sizes.span);
        gather(ARGS, task, 0, 1, inner, identity, total);
        finish(task, total, inner, values, places, known);
    }
#endif
}
