// Keeps the elements of input 0 where input 1 is true, after scan_tiles.cl: a scan of counts tells
// each vector where its elements go.

INLINE uint to_bits(V1 mask) {
    union {
        V1 all;
        T1 at[W];
    } lanes = {mask};
    uint bits = 0;
    ALL_LANES(j) bits |= (uint)lanes.at[j] << j;
    return bits;
}

INLINE void store_kept(global T0 *out, const lanes_t rows[ROWS], const uint keep[ROWS],
                       const S places[ROWS]) {
#if GROUP == 1
    // A branch on each element would be mispredicted. Storing them all overshoots by one, into
    // another group's share, hence the detour.
    T0 kept[TILE + 1];
    uint count = 0;
    EACH_ROW(r) ALL_LANES(j) {
        kept[count] = rows[r].at[j];
        count += keep[r] >> j & 1;
    }
    for (uint k = 0; k < count; k++) out[k] = kept[k];
#else
    EACH_ROW(r) {
        uint k = places[r];
        ALL_LANES(j) if (keep[r] >> j & 1) out[k++] = rows[r].at[j];
    }
#endif
}

WALK_KERNEL(filter) {
    local scratch_t scratch;
    walk_t walk = start_walk(WALK_ARGUMENTS, &scratch);
    for (; walk.at < walk.end; next_tile(&walk)) {
        lanes_t rows[ROWS];
        uint keep[ROWS];
        S sums[ROWS];
        if (!whole_tile(&walk)) {
            EACH_ROW(r) {
                index_t i = walk.at + PLACE(r);
                uint count = lanes_at(&walk, i);
                keep[r] = count ? to_bits(VALUE1(i, count)) & ((1u << count) - 1) : 0;
                rows[r].all = count ? VALUE0(i, count) : (V0)0;
            }
        } else if (walk.writing) {
            EACH_ROW(r) {
                keep[r] = to_bits(VALUE1(walk.at + PLACE(r), W));
                rows[r].all = VALUE0(walk.at + PLACE(r), W);
            }
        } else {
            EACH_ROW(r) keep[r] = to_bits(VALUE1(walk.at + PLACE(r), W));
        }
        EACH_ROW(r) sums[r] = popcount(keep[r]);
        S before = scan_tile(&walk, sums, &scratch);
        if (walk.writing) store_kept(out + before, rows, keep, sums);
    }
    end_walk(&walk, parts);
}
