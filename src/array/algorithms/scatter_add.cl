// Adds with atomics, for GPUs. Atomics on one global address take turns, so a group first sums in a
// table of SLOTS local slots. A small target fits whole. Otherwise a slot goes to the first place
// that asks for it, which favours the frequent ones, and the rest go straight to global memory.

#define BATCH 4
#define VACANT UINT_MAX

#if COUNTING
typedef uint tally_t;
#else
typedef A tally_t;
#endif

#if FLOATING
#if BITS == 32
typedef uint word_t;
#define SWAP atomic_cmpxchg
#else
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
typedef ulong word_t;
#define SWAP atom_cmpxchg
#endif
typedef union {
    word_t bits;
    A value;
} cell_t;
#define ADD(space, place, amount)                                                                  \
    for (cell_t old = {0}, sum;;) {                                                                \
        sum.value = old.value + amount;                                                            \
        word_t seen = SWAP((space word_t *)place, old.bits, sum.bits);                             \
        if (seen == old.bits) break;                                                               \
        old.bits = seen;                                                                           \
    }
#elif BITS == 32
#define ADD(space, place, amount) atomic_add(place, amount)
#else
// By halves, with a carry, which needs no extension.
#define ADD(space, place, amount)                                                                  \
    do {                                                                                           \
        uint low = (uint)amount, high = (ulong)amount >> 32;                                       \
        high += atomic_add((space uint *)place, low) + low < low;                                  \
        if (high) atomic_add((space uint *)place + 1, high);                                       \
    } while (0)
#endif

#define REDUCE(space, type, constraint, place, amount)                                             \
    asm volatile("red." space ".add." type " [%0], %1;" ::"l"((ulong)place), constraint(amount)    \
                 : "memory")

INLINE void add_local(local tally_t *place, tally_t amount) {
#if COUNTING
    atomic_add(place, amount);
#elif PTX && FLOATING && BITS == 32
    REDUCE("shared", "f32", "f", place, amount);
#elif PTX && FLOATING
    REDUCE("shared", "f64", "d", place, amount);
#else
    ADD(local, place, amount);
#endif
}

INLINE void add_global(global A *place, A amount) {
#if PTX && FLOATING && BITS == 32
    // This instruction takes subnormals as zero, which only a tiny amount can notice.
    if (fabs(amount) > 0x1p-100f)
        REDUCE("global", "f32", "f", place, amount);
    else if (amount != 0)
        ADD(global, place, amount);
#elif PTX && FLOATING
    REDUCE("global", "f64", "d", place, amount);
#elif PTX && BITS == 64
    REDUCE("global", "u64", "l", place, amount);
#else
    ADD(global, place, amount);
#endif
}

typedef struct {
    tally_t sums[SLOTS];
    uint places[SLOTS];
} table_t;

INLINE void add(global A *target, index_t size, local table_t *table, index_t place,
                tally_t amount) {
    if (place >= size) return;
    uint slot = place;
    if (size > SLOTS) {
        slot = slot * 2654435761u / (UINT_MAX / SLOTS + 1);
        uint holder =
            place < VACANT ? atomic_cmpxchg(table->places + slot, VACANT, (uint)place) : 0;
        if (holder != place && holder != VACANT) {
            add_global(target + place, amount);
            return;
        }
    }
    add_local(table->sums + slot, amount);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void scatter(SCATTER_PARAMS) {
    local table_t table;
    target += start;
    index_t size = rows * INNER, total = count * INNER;
    uint item = get_local_id(0);
    for (uint slot = item; slot < SLOTS; slot += GROUP) {
        table.sums[slot] = 0;
        table.places[slot] = size > SLOTS ? VACANT : slot;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // Repeats of one place are summed here first: local atomics are slow for all but counts.
    index_t held = size;
    tally_t run = 0;
    bool strayed = false;
    for (index_t at = get_group_id(0) * GROUP * BATCH + item; at < total;
         at += get_global_size(0) * BATCH) {
        T0 keys[BATCH];
        tally_t amounts[BATCH];
#pragma unroll
        for (uint k = 0; k < BATCH; k++) {
            index_t i = min(at + k * GROUP, total - 1);
            keys[k] = VALUE0(i / INNER, 1);
            amounts[k] = AMOUNT(i);
        }
#pragma unroll
        for (uint k = 0; k < BATCH; k++) {
            index_t i = at + k * GROUP, row = ROW_OF(keys[k]);
            index_t place = i < total && row < rows ? row * INNER + i % INNER : size;
            strayed |= row >= rows;
            if (COUNTING) {
                add(target, size, &table, place, 1);
            } else if (place == held) {
                run += amounts[k];
            } else {
                add(target, size, &table, held, run);
                held = place;
                run = amounts[k];
            }
        }
    }
    add(target, size, &table, held, run);
    if (strayed) MARK_STRAY();

    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint slot = item; slot < SLOTS; slot += GROUP)
        if (table.sums[slot] != 0) add_global(target + table.places[slot], table.sums[slot]);
}
