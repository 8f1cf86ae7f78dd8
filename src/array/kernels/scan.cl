// The scan of each line, after scan_tiles.cl. Input 1 marks where segments start.
//
//   EXCLUSIVE  an element's result leaves the element out
//   INITIAL    each line of the result has one more element: the neutral one, which comes first

// A bit for each lane in which a segment starts. The product gathers each byte's lowest bit.
INLINE uint starts_at(PARAMS, index_t i, uint count) {
#if SEGMENTED
    union {
        ulong words[2];
        V1 all;
    } marks = {{0, 0}};
    marks.all = VALUE1(i, count);
    const ulong gather = 0x0102040810204080;
    uint bits = marks.words[0] * gather >> 56 | marks.words[1] * gather >> 56 << 8;
    return bits & ((1u << count) - 1);
#else
    return 0;
#endif
}

#define BY_VECTORS ((SUM || PRODUCT) && W == 16)

#if BY_VECTORS
#define LANES_IN(bits)                                                                             \
    (((VECTOR(FLAG))((FLAG)(bits)) & (VECTOR(FLAG))((FLAG)1) << LANES(FLAG)) != 0)
#endif

INLINE lanes_t scan_lanes(lanes_t lanes, uint starts) {
#if BY_VECTORS
#define REACH_BACK(reach, turned)                                                                  \
    v = LANES_IN(starts | ((1 << reach) - 1)) ? v : OPERATE(v.turned, v), starts |= starts << reach
    V0 v = lanes.all;
    REACH_BACK(1, sf0123456789abcde);
    REACH_BACK(2, sef0123456789abcd);
    REACH_BACK(4, scdef0123456789ab);
    REACH_BACK(8, s89abcdef01234567);
    lanes.all = v;
#else
    ALL_LANES(j)
    if (j > 0 && !(starts >> j & 1)) lanes.at[j] = OPERATE(lanes.at[j - 1], lanes.at[j]);
#endif
    return lanes;
}

// It reaches the lanes before the first start.
INLINE lanes_t prepend(E before, lanes_t lanes, uint starts) {
    uint cut_off = starts | -starts;
#if BY_VECTORS
    lanes.all = LANES_IN(cut_off) ? lanes.all : OPERATE(before, lanes.all);
#else
    ALL_LANES(j) if (!(cut_off >> j & 1)) lanes.at[j] = OPERATE(before, lanes.at[j]);
#endif
    return lanes;
}

// Each lane gets the result of the one before it, unless it is `cleared`.
INLINE lanes_t delay(E before, lanes_t lanes, uint cleared) {
    lanes_t later;
#if BY_VECTORS
    V0 v = lanes.all;
    v = LANES_IN(1) ? (V0)before : v.sf0123456789abcde;
    later.all = LANES_IN(cleared) ? (V0)NEUTRAL : v;
#else
    ALL_LANES(j) later.at[j] = cleared >> j & 1 ? NEUTRAL : j ? lanes.at[j - (j > 0)] : before;
#endif
    return later;
}

WALK_KERNEL(scan) {
    local scratch_t scratch;
    walk_t walk = start_walk(WALK_ARGUMENTS, &scratch);
    const index_t extra = INITIAL ? (index_t)get_group_id(0) / parts : 0; // in earlier lines
    for (; walk.at < walk.end; next_tile(&walk)) {
        lanes_t rows[ROWS];
        uint starts[ROWS];
        S sums[ROWS];
        // Lanes past the end reach only later lanes, and a total that nobody uses.
        if (whole_tile(&walk)) {
            EACH_ROW(r) {
                rows[r].all = VALUE0(walk.at + PLACE(r), W);
                starts[r] = starts_at(ARGS, walk.at + PLACE(r), W);
            }
        } else {
            EACH_ROW(r) {
                uint count = lanes_at(&walk, walk.at + PLACE(r));
                rows[r].all = count ? VALUE0(walk.at + PLACE(r), count) : (V0)NEUTRAL;
                starts[r] = count ? starts_at(ARGS, walk.at + PLACE(r), count) : 0;
            }
        }
        EACH_ROW(r) {
            rows[r] = scan_lanes(rows[r], starts[r]);
            sums[r] = RUN(rows[r].at[W - 1], starts[r] != 0);
        }
        S earlier = scan_tile(&walk, sums, &scratch);
        if (!walk.writing) continue;
        EACH_ROW(r) {
            index_t i = walk.at + PLACE(r);
            global T0 *to = out + extra + i;
            E before = VALUE_OF(combine(earlier, sums[r]));
            lanes_t lanes = prepend(before, rows[r], starts[r]);
            if (INITIAL && i + W >= walk.end && walk.part == parts - 1)
                ALL_LANES(j) if (i + j + 1 == walk.end) to[j + 1] = lanes.at[j];
            if (EXCLUSIVE || INITIAL) lanes = delay(before, lanes, EXCLUSIVE ? starts[r] : 0);
            if (ALIGNED && extra % W == 0 && whole_tile(&walk)) {
                *(global V0 *)to = lanes.all;
            } else if (lanes_at(&walk, i) == W) {
                ALL_LANES(j) to[j] = lanes.at[j];
            } else {
                ALL_LANES(j) if (i + j < walk.end) to[j] = lanes.at[j];
            }
        }
    }
    end_walk(&walk, parts);
}
