// Keeps the elements of input 0 where input 1 is true, after scan_tiles.cl: a scan of counts tells
// each vector where its elements go.

#if NATIVE_X86 && defined(__AVX512F__) && GROUP == 1 && W == 16
#if __has_builtin(__builtin_ia32_compresssi512_mask) &&                                            \
    __has_builtin(__builtin_ia32_storedqusi512_mask)
#define AVX512 1
#endif
#endif

INLINE uint to_bits(V1 mask) {
#if AVX512
    return __builtin_ia32_pmovmskb128(-as_char16(mask));
#else
    union {
        V1 all;
        T1 at[W];
    } lanes = {mask};
    uint bits = 0;
    ALL_LANES(j) bits |= (uint)lanes.at[j] << j;
    return bits;
#endif
}

INLINE void store_kept(global T0 *out, const lanes_t rows[ROWS], const uint keep[ROWS],
                       const S places[ROWS]) {
#if AVX512 && SIZE >= 4
    // Packing in a register and storing under a mask is faster than the instruction that does both.
    EACH_ROW(r) UNROLL for (uint j = 0; j < W; j += 64 / SIZE) {
        uint bits = keep[r] >> j & (SIZE == 4 ? 0xFFFF : 0xFF), first = (1u << popcount(bits)) - 1;
        void *to = (void *)(size_t)out;
#if SIZE == 4
        int16 all = as_int16(rows[r].all);
        __builtin_ia32_storedqusi512_mask(to, __builtin_ia32_compresssi512_mask(all, all, bits),
                                          first);
#else
        long8 all = as_long8(j ? rows[r].all.hi : rows[r].all.lo);
        __builtin_ia32_storedqudi512_mask(to, __builtin_ia32_compressdi512_mask(all, all, bits),
                                          first);
#endif
        out += popcount(bits);
    }
#elif GROUP == 1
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
