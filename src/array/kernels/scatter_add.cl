// Adds with atomics, for GPUs. Atomics on one global address take turns, so a group first sums in a
// table of SLOTS local slots. A small target fits WHOLE. Otherwise a slot goes to the first place
// that asks for it, which favours the frequent ones, and the rest go straight to global memory.
// If there is a group for each slab, and a slab fits WHOLE, each has its own and needs no more
// atomics. With EXTREME, adding is keeping the least or the greatest.

#define BATCH 4
#define VACANT UINT_MAX

#if COUNTING
typedef uint tally_t;
#else
typedef A tally_t;
#endif

#if FLOATING || EXTREME
#if BITS == 32
typedef uint word_t;
#define ATOMIC(operation) atomic_##operation
#else
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
typedef ulong word_t;
#define ATOMIC(operation) atom_##operation
#endif
typedef union {
    word_t bits;
    A value;
} cell_t;
#endif

#if EXTREME
// Most amounts change nothing, which a load can tell where it may race with atomics.
#define DEFINE_ADD(space)                                                                          \
    INLINE void add_##space(space A *place, space A *unused, bool carrying, index_t at,            \
                            A amount) {                                                            \
        cell_t old = {.value = PTX ? *place : NEUTRAL}, better;                                    \
        while (better.value = updated(old.value, amount), better.bits != old.bits) {               \
            word_t seen = ATOMIC(cmpxchg)((space word_t *)place, old.bits, better.bits);           \
            if (seen == old.bits) return;                                                          \
            old.bits = seen;                                                                       \
        }                                                                                          \
    }
DEFINE_ADD(local)
DEFINE_ADD(global)
#elif FLOATING
// Returns the old value from the function that it is in, if PTX can make the addition.
#if PTX && BITS == 32
#define PTX_ADD(space, old, place, amount)                                                         \
    if (fabs(amount) > 0x1p-100f) { /* it takes subnormals as zero */                              \
        asm volatile("atom." space ".add.f32 %0, [%1], %2;"                                        \
                     : "=f"(old)                                                                   \
                     : "l"((ulong)place), "f"(amount)                                              \
                     : "memory");                                                                  \
        return old;                                                                                \
    }
#elif PTX
#define PTX_ADD(space, old, place, amount)                                                         \
    asm volatile("atom." space ".add.f64 %0, [%1], %2;"                                            \
                 : "=d"(old)                                                                       \
                 : "l"((ulong)place), "d"(amount)                                                  \
                 : "memory");                                                                      \
    return old
#else
#define PTX_ADD(space, old, place, amount)
#endif

// A carry that has grown goes back to its sum, before it loses digits itself.
#define DEFINE_ADD(space, ptx_space)                                                               \
    INLINE A fetch_add_##space(space A *place, A amount) {                                         \
        cell_t old = {0}, sum;                                                                     \
        PTX_ADD(ptx_space, old.value, place, amount);                                              \
        for (;;) {                                                                                 \
            sum.value = old.value + amount;                                                        \
            word_t seen = ATOMIC(cmpxchg)((space word_t *)place, old.bits, sum.bits);              \
            if (seen == old.bits) return old.value;                                                \
            old.bits = seen;                                                                       \
        }                                                                                          \
    }                                                                                              \
    INLINE A take_##space(space A *place) {                                                        \
        return (cell_t){ATOMIC(xchg)((space word_t *)place, 0)}.value;                             \
    }                                                                                              \
    INLINE void add_##space(space A *sum, space A *carries, bool carrying, index_t at, A amount) { \
        while (amount != 0) {                                                                      \
            A old = fetch_add_##space(sum, amount);                                                \
            A lost = CARRYING && carrying && OUTGROWN(old, amount) ? lost_in(old, amount) : 0;     \
            bool grown =                                                                           \
                lost != 0 && fabs(fetch_add_##space(carries + at, lost)) * 4096 > fabs(old);       \
            amount = grown ? take_##space(carries + at) : 0;                                       \
        }                                                                                          \
    }
DEFINE_ADD(local, "shared")
DEFINE_ADD(global, "global")
#define TAKE take_global
#else
// By halves, with a carry, which needs no extension.
#define ADD_HALVES(space, place, amount)                                                           \
    do {                                                                                           \
        uint low = (uint)amount, high = (ulong)amount >> 32;                                       \
        high += atomic_add((space uint *)(place), low) + low < low;                                \
        if (high) atomic_add((space uint *)(place) + 1, high);                                     \
    } while (0)

INLINE void add_local(local tally_t *sum, local tally_t *unused, bool carrying, index_t at,
                      tally_t amount) {
#if COUNTING || BITS == 32
    atomic_add(sum, amount);
#else
    ADD_HALVES(local, sum, amount);
#endif
}

INLINE void add_global(global A *sum, global A *unused, bool carrying, index_t at, A amount) {
#if BITS == 32
    atomic_add(sum, amount);
#elif PTX
    asm volatile("red.global.add.u64 [%0], %1;" ::"l"((ulong)(sum)), "l"(amount) : "memory");
#else
    ADD_HALVES(global, sum, amount);
#endif
}
#endif

typedef struct {
    tally_t sums[SLOTS], carries[CARRYING ? SLOTS : 1];
    uint places[WHOLE ? 1 : SLOTS];
} table_t;

#define ADD(place, amount) add(target, start, layout, CARRIES, size, &table, place, amount)
INLINE void add(global A *target, index_t start, layout_t layout, global A *carries, index_t size,
                local table_t *table, index_t place, tally_t amount) {
    if (place >= size) return;
    uint slot = place;
    if (!WHOLE) {
        slot = slot * 2654435761u / (UINT_MAX / SLOTS + 1);
        uint holder =
            place < VACANT ? atomic_cmpxchg(table->places + slot, VACANT, (uint)place) : 0;
        if (holder != place && holder != VACANT) {
            add_global(&target[start + PLACE(place)], carries, carries != 0, place, amount);
            return;
        }
    }
    add_local(table->sums + slot, table->carries, true, slot, amount);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void scatter(SCATTER_PARAMS) {
    local table_t table;
    bool owns = WHOLE && get_num_groups(0) == OUTER;
    index_t slab = SLABS && owns ? get_group_id(0) : 0, slabs = owns ? 1 : OUTER;
    index_t size = slabs * rows * INNER, total = slabs * count * INNER;
    uint item = get_local_id(0);
    for (uint slot = item; slot < (WHOLE ? size : SLOTS); slot += GROUP) {
        table.sums[slot] = NEUTRAL;
        if (CARRYING) table.carries[slot] = 0;
        if (!WHOLE) table.places[slot] = VACANT;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // Repeats of one place are summed here first: local atomics are slow for all but counts.
    index_t held = size;
    tally_t run = 0, run_carry = 0;
    bool strayed = false;
    for (index_t at = (owns ? 0 : get_group_id(0)) * GROUP * BATCH + item; at < total;
         at += (owns ? GROUP : get_global_size(0)) * BATCH) {
        T0 keys[BATCH];
        tally_t amounts[BATCH];
#pragma unroll
        for (uint k = 0; k < BATCH; k++) {
            index_t i = min(at + k * GROUP, total - 1);
            keys[k] = VALUE0(KEY_AT(i), 1);
            amounts[k] = AMOUNT(slab * total + i);
        }
#pragma unroll
        for (uint k = 0; k < BATCH; k++) {
            index_t i = at + k * GROUP, row = ROW_OF(keys[k]);
            index_t place = i < total && row < rows ? DESTINATION(i, row) : size;
            strayed |= row >= rows;
            if (COUNTING) {
                ADD(place, 1);
            } else if (place == held) {
                ADD_ALONE(run, true, run_carry, amounts[k]);
            } else {
                ADD(held, CARRYING ? run + run_carry : run);
                held = place;
                run = amounts[k];
                run_carry = 0;
            }
        }
    }
    ADD(held, CARRYING ? run + run_carry : run);
    if (strayed) MARK_STRAY();

    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint slot = item; slot < (WHOLE ? size : SLOTS); slot += GROUP) {
        tally_t sum = CARRYING ? table.sums[slot] + table.carries[slot] : table.sums[slot];
        if (sum == NEUTRAL) continue;
        index_t place = WHOLE ? slab * size + slot : table.places[slot];
        global A *to = &target[start + PLACE(place)];
        if (owns)
            *to = updated(*to, sum);
        else
            add_global(to, CARRIES, CARRIES != 0, place, sum);
    }
}
