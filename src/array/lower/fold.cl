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

/* What a team's members bring together: a vector of results across, or else one. */
#if ACROSS
typedef OWN(many_t) OWN(part_t);
#define PART(type) VECTOR(type)
#define MERGE_PARTS OWN(merge)
#else
typedef OWN(one_t) OWN(part_t);
#define PART(type) type
#define MERGE_PARTS OWN(merge_one)
#endif

typedef struct {
    PART(T) values[GROUP];
    IF_PLACES(PART(PLACE) places[GROUP];)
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

INLINE OWN(many_t) OWN(placed)(V value, int position) {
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

/* The `count` elements that end a row go in the last lanes, where an overlapping vector has them.
 */
INLINE OWN(many_t) OWN(take_some)(PARAMS, OWN(many_t) a, V value, uint position, uint count) {
#if !BY_ROWS
    union {
        V all[2];
        T at[2 * W];
    } twice = {{value, value}};
    value = LOAD(twice.at + count);
#endif
    const OWN(many_t) b = OWN(placed)(value, (int)(position + count) - W), none = OWN(none)(ARGS);
    VECTOR(PLACE) used = LANES(PLACE) >= (VECTOR(PLACE))((PLACE)(W - count));
    return OWN(merge)(
        a, (OWN(many_t)){used ? b.value : none.value, IF_PLACES(used ? b.place : none.place)});
}

/* The values come with the type that the graph has for them, which may have a sign. */
INLINE V OWN(as_folded)(VECTOR(GIVEN) value) {
    return JOIN(as_, V)(value);
}

/* The result as the graph has it, from a total `column` elements across the task. */
INLINE RESULT OWN(result)(PARAMS, task_t task, offset_t column, OWN(one_t) total, index_t inner) {
#ifdef KNOWN_PLACES
    return KNOWN_PLACES[task.place.i + total.place * (offset_t)inner + column];
#elif defined(PLACES)
    return (long)(task.start + (index_t)total.place + 1);
#else
    return total.value;
#endif
}

INLINE void OWN(save)(PARAMS, task_t task, offset_t column, OWN(one_t) total, index_t inner) {
    VALUES[(offset_t)task.out + column] = total.value;
    IF_PLACES(PLACES[(offset_t)task.out + column] = OWN(result)(ARGS, task, column, total, inner);)
}

INLINE void OWN(save_vector)(PARAMS, task_t task, uint v, OWN(many_t) total, index_t inner) {
    const uint skip = skipped(task, v);
#ifndef PLACES
    if (!GPU && !skip) {
        SAVE(total.value, VALUES + task.out + v * W);
        return;
    }
#endif
    OWN(lanes_t) value = {total.value};
    IF_PLACES(OWN(places_t) place = {total.place};)
    EACH_LANE(lane) {
        const OWN(one_t) one = {value.at[lane], IF_PLACES(place.at[lane])};
        if (lane >= skip)
            OWN(save)(ARGS, task, (offset_t)(v * W + lane) - (offset_t)skip, one, inner);
    }
}

/* The results that were just saved. */
INLINE VECTOR(RESULT) OWN(recall)(PARAMS, offset_t at) {
#ifdef PLACES
    return LOAD(PLACES + at);
#else
    return LOAD((global RESULT *)VALUES + at);
#endif
}

/* The first `apart` lanes get the next so many. */
INLINE OWN(many_t) OWN(moved_down)(OWN(many_t) all, uint apart) {
    OWN(lanes_t) value = {all.value};
    IF_PLACES(OWN(places_t) place = {all.place};)
    UNROLLED for (uint lane = 0; lane < W / 2; lane++) {
        value.at[lane] = value.at[lane + apart];
        IF_PLACES(place.at[lane] = place.at[lane + apart];)
    }
    return (OWN(many_t)){value.all, IF_PLACES(place.all)};
}

/* Members halve until one is left. Those in its warp all end with its total. */
INLINE OWN(part_t) OWN(meet)(team_t team, OWN(part_t) part, local OWN(shared_t) * shared) {
    uint apart = team.size / 2;
#if GROUP > 1
    for (; apart * team.apart >= WARP; apart /= 2) {
        if (team.member >= apart && team.member < 2 * apart) {
            shared->values[team.item] = part.value;
            IF_PLACES(shared->places[team.item] = part.place;)
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint other = team.item + apart * team.apart;
        if (team.member < apart)
            part = MERGE_PARTS(
                part, (OWN(part_t)){shared->values[other], IF_PLACES(shared->places[other])});
    }
#endif
#if PTX
    for (; apart > 0; apart /= 2) {
        union {
            OWN(part_t) part;
            uint words[(sizeof(OWN(part_t)) + 3) / 4];
        } other = {part};
        UNROLLED for (uint k = 0; k < sizeof other / 4; k++) other.words[k] =
            from_item(other.words[k], apart * team.apart);
        part = team.member & apart ? MERGE_PARTS(other.part, part) : MERGE_PARTS(part, other.part);
    }
#endif
    return part;
}

/* Brings the team's totals together, stores them, and gives a row's result to every member. */
INLINE RESULT OWN(finish)(PARAMS, task_t task, team_t team, OWN(many_t) total[STRIP], index_t inner,
                          local OWN(shared_t) * shared) {
    const bool saves = team.member == 0 && team.busy;
#if ACROSS
    if (GROUP > 1) total[0] = OWN(meet)(team, total[0], shared);
    for (uint v = 0; saves && v < STRIP && v * W < task.width; v++)
        OWN(save_vector)(ARGS, task, v, total[v], inner);
    return 0;
#else
    OWN(many_t) all = total[0];
    UNROLLED for (uint apart = W / 2; apart > 0; apart /= 2) all =
        OWN(merge)(all, OWN(moved_down)(all, apart));
    const OWN(one_t) one = OWN(meet)(
        team, (OWN(one_t)){FIRST_LANE(all.value), IF_PLACES(FIRST_LANE(all.place))}, shared);
    if (saves) OWN(save)(ARGS, task, 0, one, inner);
    const bool knows = team.busy && (team.member == 0 || team.size <= WARP);
    RESULT result = knows ? OWN(result)(ARGS, task, 0, one, inner) : 0;
#if SHARES
    if (team.size > WARP) {
        if (team.member == 0) shared->results[team.item] = result;
        barrier(CLK_LOCAL_MEM_FENCE);
        result = shared->results[team.item - team.member];
    }
#endif
    return result;
#endif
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
#undef PART
#undef MERGE_PARTS
#undef IF_PLACES
