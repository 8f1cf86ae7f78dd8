/* Reduction K, of values of type T. With PLACES, the place of the best is carried beside it, and
 * KNOWN_PLACES has those that an earlier pass found for this one's elements. Without FOLD, the
 * user's function combines. */
#define OWN(name) JOIN(name, K)
#define V VECTOR(T)
#ifdef PLACES
#define IF_PLACES(...) __VA_ARGS__
#else
#define IF_PLACES(...)
#endif

typedef struct {
    V value;
    IF_PLACES(VECTOR(PLACE) place;)
} OWN(many_t);

typedef struct {
    T value;
    IF_PLACES(PLACE place;)
} OWN(one_t);

typedef union {
    V all;
    T at[W];
} OWN(lanes_t);

typedef union {
    VECTOR(PLACE) all;
    PLACE at[W];
} OWN(places_t);

#define LANE_OF(lane) ((OWN(one_t)){value.at[lane], IF_PLACES(place.at[lane])})

typedef struct {
    V values[GROUP];
    IF_PLACES(VECTOR(PLACE) places[GROUP];)
    RESULT results[SHARES ? GROUP : 1];
} OWN(shared_t);

#ifdef PLACES
#define MERGE(a, b, mask_type)                                                                     \
    mask_type takes = BEATS(b.value, a.value) | (!BEATS(a.value, b.value) & (b.place < a.place));  \
    a.value = takes ? b.value : a.value, a.place = takes ? b.place : a.place
#elif defined(FOLD)
#define MERGE(x, y, mask_type) x.value = FOLD(x.value, y.value)
#else
#define MERGE(a, b, mask_type) a.value = OWN(lcl_combine)(a.value, b.value)
#endif

INLINE OWN(one_t) OWN(merge_one)(OWN(one_t) a, OWN(one_t) b) {
    MERGE(a, b, PLACE);
    return a;
}

INLINE OWN(many_t) OWN(merge)(OWN(many_t) a, OWN(many_t) b) {
#ifdef FOLD
    MERGE(a, b, VECTOR(PLACE));
#else
    OWN(lanes_t) left = {a.value}, right = {b.value};
    EACH_LANE(lane) left.at[lane] = OWN(lcl_combine)(left.at[lane], right.at[lane]);
    a.value = left.all;
#endif
    return a;
}

INLINE OWN(many_t) OWN(none)(PARAMS) {
    return (OWN(many_t)){(V)(IDENTITY), IF_PLACES((VECTOR(PLACE))((PLACE)NOWHERE))};
}

INLINE OWN(many_t) OWN(placed)(V value, uint position) {
    return (OWN(many_t)){value, IF_PLACES(LANES(PLACE) * (PLACE)!ACROSS + (PLACE)position)};
}

/* The value comes after all of `a`, so there are no ties to break. */
INLINE OWN(many_t) OWN(take)(OWN(many_t) a, V value, uint position) {
    OWN(many_t) b = OWN(placed)(value, position);
#ifdef PLACES
    VECTOR(PLACE) takes = BEATS(b.value, a.value) | (a.place == NOWHERE);
    return (OWN(many_t)){takes ? b.value : a.value, takes ? b.place : a.place};
#else
    return OWN(merge)(a, b);
#endif
}

INLINE OWN(many_t) OWN(take_some)(PARAMS, OWN(many_t) a, V value, uint position, uint count) {
    const OWN(many_t) b = OWN(placed)(value, position), none = OWN(none)(ARGS);
    VECTOR(PLACE) used = LANES(PLACE) < (VECTOR(PLACE))((PLACE)count);
    return OWN(merge)(
        a, (OWN(many_t)){used ? b.value : none.value, IF_PLACES(used ? b.place : none.place)});
}

/* The values come with the type that the graph has for them, which may have a sign. */
INLINE V OWN(as_folded)(VECTOR(GIVEN) value) {
    return JOIN(as_, V)(value);
}

INLINE RESULT OWN(save)(PARAMS, task_t task, uint lane, OWN(one_t) result, index_t inner) {
    VALUES[task.out + lane] = result.value;
#ifdef KNOWN_PLACES
    return PLACES[task.out + lane] =
               KNOWN_PLACES[task.first + (index_t)result.place * inner + lane];
#elif defined(PLACES)
    return PLACES[task.out + lane] = (long)(task.start + (index_t)result.place + 1);
#else
    return result.value;
#endif
}

INLINE RESULT OWN(save_all)(PARAMS, task_t task, const OWN(many_t) total[STRIP], index_t inner) {
    for (uint k = 0; k < STRIP && k * W < task.width; k++) {
        OWN(lanes_t) value = {total[k].value};
        IF_PLACES(OWN(places_t) place = {total[k].place};)
#if ACROSS
#ifndef PLACES
        if (!GPU && k * W + W <= task.width) {
            SAVE(value.all, VALUES + task.out + k * W);
            continue;
        }
#endif
        EACH_LANE(lane) {
            if (k * W + lane < task.width) OWN(save)
            (ARGS, task, k * W + lane, LANE_OF(lane), inner);
        }
#else
#pragma unroll
        for (uint apart = W / 2; apart > 0; apart /= 2) {
#pragma unroll
            for (uint lane = 0; lane < apart; lane++) {
                OWN(one_t)
                both = OWN(merge_one)(LANE_OF(lane), LANE_OF(lane + apart));
                value.at[lane] = both.value;
                IF_PLACES(place.at[lane] = both.place;)
            }
        }
        return OWN(save)(ARGS, task, 0, LANE_OF(0), inner);
#endif
    }
    return 0;
}

/* Brings the team's totals together, stores them, and gives a row's result to every member. */
INLINE RESULT OWN(finish)(PARAMS, task_t task, team_t team, OWN(many_t) total[STRIP], index_t inner,
                          local OWN(shared_t) * shared) {
#if GROUP > 1
    for (uint apart = team.size / 2; apart > 0; apart /= 2) {
        if (team.member >= apart && team.member < 2 * apart) {
            shared->values[team.item] = total[0].value;
            IF_PLACES(shared->places[team.item] = total[0].place;)
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint other = team.item + apart * team.apart;
        if (team.member < apart)
            total[0] = OWN(merge)(
                total[0], (OWN(many_t)){shared->values[other], IF_PLACES(shared->places[other])});
    }
#endif
    RESULT result = team.member == 0 && team.busy ? OWN(save_all)(ARGS, task, total, inner) : 0;
#if SHARES
    if (team.member == 0) shared->results[team.item] = result;
    barrier(CLK_LOCAL_MEM_FENCE);
    result = shared->results[team.item - team.member];
#endif
    return result;
}

#undef K
#undef T
#undef GIVEN
#undef PLACE
#undef RESULT
#undef IDENTITY
#undef VALUES
#undef ORDER
#undef PLACES
#undef KNOWN_PLACES
#undef FOLD
#undef MERGE
#undef IF_PLACES
