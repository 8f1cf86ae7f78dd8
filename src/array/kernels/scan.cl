// The inclusive scan of each line, after scan_tiles.cl.

INLINE lanes_t scan_lanes(lanes_t lanes) {
#if SUM && W == 16
    const V0 none = IDENTITY;
    V0 v = lanes.all;
    v += (V0)(none.s0, v.s012, v.s3456, v.s789abcde);
    v += (V0)(none.s01, v.s01, v.s2345, v.s6789abcd);
    v += (V0)(none.s0123, v.s0123, v.s456789ab);
    lanes.all = v + (V0)(none.lo, v.lo);
#else
    ALL_LANES(j) if (j > 0) lanes.at[j] = combine(lanes.at[j - 1], lanes.at[j]);
#endif
    return lanes;
}

INLINE lanes_t prepend(S before, lanes_t lanes) {
#if SUM
    lanes.all += before;
#else
    ALL_LANES(j) lanes.at[j] = combine(before, lanes.at[j]);
#endif
    return lanes;
}

WALK_KERNEL(scan) {
    local scratch_t scratch;
    walk_t walk = start_walk(WALK_ARGUMENTS, &scratch);
    for (; walk.at < walk.end; next_tile(&walk)) {
        lanes_t rows[ROWS];
        S sums[ROWS];
        // Lanes past the end reach only later lanes, and a total that nobody uses.
        if (whole_tile(&walk)) {
            EACH_ROW(r) rows[r].all = VALUE0(walk.at + PLACE(r), W);
        } else {
            EACH_ROW(r) {
                uint count = lanes_at(&walk, walk.at + PLACE(r));
                rows[r].all = count ? VALUE0(walk.at + PLACE(r), count) : (V0)IDENTITY;
            }
        }
        EACH_ROW(r) {
            rows[r] = scan_lanes(rows[r]);
            sums[r] = rows[r].at[W - 1];
        }
        S before = scan_tile(&walk, sums, &scratch);
        if (!walk.writing) continue;
        EACH_ROW(r) {
            index_t i = walk.at + PLACE(r);
            lanes_t lanes = prepend(combine(before, sums[r]), rows[r]);
            if (ALIGNED && whole_tile(&walk)) {
                *(global V0 *)(out + i) = lanes.all;
            } else if (lanes_at(&walk, i) == W) {
                ALL_LANES(j) out[i + j] = lanes.at[j];
            } else {
                ALL_LANES(j) if (i + j < walk.end) out[i + j] = lanes.at[j];
            }
        }
    }
    end_walk(&walk, parts);
}
