// Stores rows on a GPU so that the last of equal indices wins. Three stages: the first clears the
// entries of `winners` that are used, the second finds each one's last position from 1, the third
// stores. Where the order makes no difference, the third is all, and has no `winners`.
//
// Indices seldom repeat, so many single values try one launch first. It has `marks`: a word that
// tells if an index did repeat, and then a bit for each row. If none did, the stages do nothing.

#if BITS == 32
typedef uint position_t;
#define ATOMIC(operation) atomic_##operation
#else
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
typedef ulong position_t;
#define ATOMIC(operation) atom_##operation
#endif

#define PUT_PARAMS SCATTER_PARAMS, global uint *marks, global position_t *winners, uint stages
#define EACH(i, end) for (index_t i = get_global_id(0); i < (end); i += get_global_size(0))

#define EACH_IN_BATCH(k) _Pragma("unroll") for (uint k = 0; k < BATCH; k++)

// Marks the rows of a batch of adjacent keys, and returns the bits that were set already. Atomics
// are the slow part, and neighbours often need the same word.
INLINE uint mark(global uint *words, const index_t *rows, index_t count) {
    uint repeats = 0, bits = 0;
    EACH_IN_BATCH(k) {
        uint bit = k < count ? 1u << rows[k] % 32 : 0;
        repeats |= bits & bit;
        bits |= bit;
        if (k + 1 < BATCH && rows[k + 1] / 32 == rows[k] / 32) continue;
        if (bits) repeats |= atomic_or(words + rows[k] / 32, bits) & bits;
        bits = 0;
    }
    return repeats;
}

// What it stores at a repeated index is replaced later.
kernel void try_distinct(PUT_PARAMS) {
    index_t item = get_local_id(0), group = get_local_size(0);
    uint repeats = 0;
    for (index_t first = get_group_id(0) * group * BATCH; first < count && !repeats;
         first += get_global_size(0) * BATCH) {
        index_t to[BATCH], adjacent[BATCH], own = min(first + item * BATCH, count);
        A amounts[BATCH];
        EACH_IN_BATCH(k) {
            index_t i = min(first + k * group + item, count - 1);
            to[k] = ROW_OF(VALUE0(i, 1));
            amounts[k] = AMOUNT(i);
        }
        EACH_IN_BATCH(k) adjacent[k] = ROW_OF(VALUE0(min(own + k, count - 1), 1));
        repeats = mark(marks + 1, adjacent, count - own);
        EACH_IN_BATCH(k) {
            if (first + k * group + item < count) target[start + PLACE(to[k])] = amounts[k];
        }
    }
    if (repeats) atomic_or(marks, 1);
}

// `stages` has a bit for each of the three. Only a lone group may have several.
kernel void store(PUT_PARAMS) {
    if (marks && !marks[0]) stages = 0; // PoCL 7 mistranslates a return before these barriers
    if (stages & 1) {
        if (count >= rows / 16)
            EACH(row, rows) winners[row] = 0;
        else
            EACH(i, count) ATOMIC(xchg)(winners + ROW_OF(VALUE0(i, 1)), 0);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);

    // From the end, so that where a load may race with atomics, it spares most of those on a busy
    // row.
    EACH(i, stages & 2 ? count : 0) {
        index_t position = count - i;
        global position_t *winner = winners + ROW_OF(VALUE0(position - 1, 1));
        if (!PTX || *winner < position) ATOMIC(max)(winner, (position_t)position);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);

    if (!(stages & 4)) return;
    if (winners && count >= rows / 2) { // scattered loads cost less than scattered stores
        EACH(at, OUTER * rows * INNER) {
            index_t line = at / INNER, slab = SLABS ? line / rows : 0;
            index_t position = winners[line - slab * rows];
            if (position)
                target[start + PLACE(at)] =
                    AMOUNT((slab * count + position - 1) * INNER + at % INNER);
        }
        return;
    }
    EACH(i, TOTAL) {
        index_t key = KEY_AT(i), row = ROW_OF(VALUE0(key, 1));
        if (!winners || winners[row] == key + 1)
            target[start + PLACE(DESTINATION(i, row))] = AMOUNT(i);
    }
}
