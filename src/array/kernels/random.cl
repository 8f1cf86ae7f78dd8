/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). Block b of the stream is the cipher of the
 * counter {b, 0} under the seed, and gives PER_BLOCK elements in order. A lane is a block. */
typedef VECTOR(uint) words_t;
typedef VECTOR(ulong) pairs_t;
typedef VECTOR(T) values_t;
#define WIDEN JOIN(convert_, VECTOR(ulong))
#define NARROW JOIN(convert_, VECTOR(uint))
#define TO_VALUES JOIN(convert_, VECTOR(T))

INLINE void philox(pairs_t block, ulong seed, words_t out[4]) {
    words_t a = NARROW(block), b = NARROW(block >> 32), c = 0, d = 0;
    uint low_key = (uint)seed, high_key = (uint)(seed >> 32);
#pragma unroll
    for (int round = 0; round < 10; round++, low_key += 0x9E3779B9u, high_key += 0xBB67AE85u) {
        pairs_t p = WIDEN(a) * 0xD2511F53ul, q = WIDEN(c) * 0xCD9E8D57ul;
        a = NARROW(q >> 32) ^ b ^ low_key, b = NARROW(q);
        c = NARROW(p >> 32) ^ d ^ high_key, d = NARROW(p);
    }
    out[0] = a, out[1] = b, out[2] = c, out[3] = d;
}

INLINE pairs_t pair(const words_t words[4], uint which) {
    return WIDEN(words[2 * which + 1]) << 32 | WIDEN(words[2 * which]);
}

#if INTEGERS
/* The bits as a fraction, times the range, which is 0 for 2^64. With twice the type's bits or more,
 * no value is likelier than another by over 2^-32. */
INLINE values_t draw(const words_t words[4], uint which, ulong low, ulong range) {
#if PER_BLOCK == 2
    pairs_t scaled =
        (WIDEN(words[2 * which + 1]) * range + (WIDEN(words[2 * which]) * range >> 32)) >> 32;
#else
    pairs_t high = pair(words, 1), middle = high * range;
    pairs_t scaled = mul_hi(high, (pairs_t)range);
    scaled = middle + mul_hi(pair(words, 0), (pairs_t)range) < middle ? scaled + 1 : scaled;
    if (range == 0) scaled = high;
#endif
    return TO_VALUES(scaled + low);
}
#else
/* As many bits as the type has digits, so every step is exact and 1 is never reached. */
INLINE values_t draw(const words_t words[4], uint which, ulong low, ulong range) {
#if PER_BLOCK == 4
    return TO_VALUES(words[which] >> 8) * 0x1p-24f;
#else
    return TO_VALUES(pair(words, which) >> 11) * 0x1p-53;
#endif
}
#endif

typedef union {
    values_t all;
    T at[W];
} lanes_t;

INLINE void save(global T *out, index_t i, index_t n, const lanes_t values[PER_BLOCK]) {
    if (n - i < W * PER_BLOCK) {
        EACH_LANE(lane) {
#pragma unroll
            for (uint k = 0; k < PER_BLOCK; k++)
                if (lane * PER_BLOCK + k < n - i)
                    out[i + lane * PER_BLOCK + k] = values[k].at[lane];
        }
        return;
    }
    global T *to = out + i;
#pragma unroll
    for (uint lane = 0; lane < W; lane++) {
#if PER_BLOCK == 4
        ((global JOIN(T, 4) *)to)[lane] = (JOIN(T, 4))(values[0].at[lane], values[1].at[lane],
                                                       values[2].at[lane], values[3].at[lane]);
#elif PER_BLOCK == 2
        ((global JOIN(T, 2) *)to)[lane] = (JOIN(T, 2))(values[0].at[lane], values[1].at[lane]);
#else
        to[lane] = values[0].at[lane];
#endif
    }
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
generate(global T *out, index_t n, ulong seed, ulong first_block, ulong low, ulong range) {
    union {
        pairs_t all;
        ulong at[W];
    } lanes;
    EACH_LANE(lane) lanes.at[lane] = first_block + lane;
    index_t block = ((index_t)get_group_id(0) * GROUP * REPEAT + (index_t)get_local_id(0)) * W;
    for (uint r = 0; r < REPEAT && block * PER_BLOCK < n; r++, block += GROUP * W) {
        words_t words[4];
        philox(lanes.all + block, seed, words);
        lanes_t values[PER_BLOCK];
#pragma unroll
        for (uint k = 0; k < PER_BLOCK; k++) values[k].all = draw(words, k, low, range);
#if NORMAL
            /* Box and Muller's transform, of each pair. */
#pragma unroll
        for (uint k = 0; k < PER_BLOCK; k += 2) {
            values_t radius = sqrt((T)-2 * log((T)1 - values[k].all));
            values_t angle = (values[k + 1].all - (T)0.5f) * (T)TURN;
            values[k].all = radius * cos(angle), values[k + 1].all = radius * sin(angle);
        }
#endif
        save(out, block * PER_BLOCK, n, values);
    }
}
