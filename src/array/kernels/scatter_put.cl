// Stores rows on a GPU so that the last of equal indices wins. Three launches: the first clears the
// entries of `winners` that are used, the second finds each one's last position, the third stores.
// Where the order makes no difference, the third is all, and has no `winners`.
//
// Indices seldom repeat, so many single values try one launch first. It has `marks`: a word that
// tells if an index did repeat, and then a bit for each row. If none did, the others do nothing.

#if BITS == 32
typedef uint position_t;
#define ATOMIC(operation) atomic_##operation
#else
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
typedef ulong position_t;
#define ATOMIC(operation) atom_##operation
#endif

#define PUT_PARAMS SCATTER_PARAMS, global uint *marks, global position_t *winners
#define IS_DONE (marks && !marks[0])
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

kernel void clear(PUT_PARAMS) {
    if (IS_DONE) return;
    if (count >= rows / 16)
        EACH(row, rows) winners[row] = 0;
    else
        EACH(i, count) ATOMIC(xchg)(winners + ROW_OF(VALUE0(i, 1)), 0);
}

// From the end, so that where a load may race with atomics, it spares most of those on a busy row.
kernel void claim(PUT_PARAMS) {
    if (IS_DONE) return;
    EACH(i, count) {
        index_t position = count - 1 - i;
        global position_t *winner = winners + ROW_OF(VALUE0(position, 1));
        if (!PTX || *winner < position) ATOMIC(max)(winner, (position_t)position);
    }
}

kernel void store(PUT_PARAMS) {
    if (IS_DONE) return;
    EACH(i, TOTAL) {
        index_t position = KEY_AT(i), row = ROW_OF(VALUE0(position, 1));
        if (!winners || winners[row] == position)
            target[start + PLACE(DESTINATION(i, row))] = AMOUNT(i);
    }
}
