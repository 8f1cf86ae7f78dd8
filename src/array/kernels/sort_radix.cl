/* A radix sort that reads and writes the data once for each byte of the key.
 *
 * A group learns where its tile's items go from the reports of the tiles before it, and may have
 * to wait for one. Tiles are handed out by ticket, so the group that it waits for has started,
 * and the driver promises that a group that has started makes progress.
 *
 * A group has a work-item for each of the DIGITS values of a byte, and each takes ITEMS items.
 * `state` holds a ticket counter for each pass, padded to DIGITS words; then DIGITS counts for
 * each row and pass; then, from `reports_at`, DIGITS reports for each tile.
 */
#define WARPS (DIGITS / 32)
#define PASSES ((uint)sizeof(ITEM))
#define TILE ((uint)(DIGITS * ITEMS))
#define BATCH 8 /* loads in flight while counting */
#define LOOK 4  /* loads in flight while looking back */
#define GROUPED __attribute__((reqd_work_group_size(DIGITS, 1, 1)))
#if PTX
#define UNROLL _Pragma("unroll")
#else
#define UNROLL
#endif

/* A report is a 30-bit count, of one tile or of all so far, under a tag that says which. The tags
 * go round from pass to pass, so that what one pass leaves reads as "not yet" in the next. */
#define COUNT_BITS 30
#define ONE_TILE(pass) ((2 * (pass) + 1) << COUNT_BITS)
#define ALL_TILES(pass) ((2 * (pass) + 2) << COUNT_BITS)

static inline uint digit_of(ITEM item, uint pass) {
    return (uint)(key_of(item) >> 8 * pass) % DIGITS;
}

static inline ulong counts_at(ulong row, uint pass) {
    return (1 + row * PASSES + pass) * DIGITS;
}

kernel void clear(global uint *state) {
    state[get_global_id(0)] = 0;
}

/* Counts the digits of every pass at once, with `parts` groups to a row. Padding counts as the
 * last digit, whose count places nothing. */
kernel GROUPED void count_digits(global const ITEM *from, ulong offset, uint length, uint parts,
                                 global uint *state) {
    local uint counts[PASSES][DIGITS];
    uint id = get_local_id(0), row = row_of_group(parts), part = place_in_row(parts);
    from += offset + (ulong)row * length;
    for (uint pass = 0; pass < PASSES; pass++) counts[pass][id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = part * DIGITS * BATCH + id; i < length; i += parts * DIGITS * BATCH) {
        ITEM items[BATCH];
        UNROLL for (uint k = 0; k < BATCH; k++) {
            items[k] = i + k * DIGITS < length ? from[i + k * DIGITS] : LAST_ITEM;
        }
        UNROLL for (uint k = 0; k < BATCH * PASSES; k++) {
            atomic_inc(&counts[k % PASSES][digit_of(items[k / PASSES], k % PASSES)]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint pass = 0; pass < PASSES; pass++)
        atomic_add(&state[counts_at(row, pass) + id], counts[pass][id]);
}

/* The lanes of a warp talk through registers, or without PTX, through a local cell each. */
#if PTX
static inline uint from_lane(uint value, uint lane, local uint *cells) {
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(lane));
    return value;
}

/* The lanes of this warp that hold the same digit. Eight votes take half the time of match.any. */
static inline uint lanes_with(uint digit, local uint *cells) {
    uint lanes = ~0u;
    UNROLL for (uint bit = 1; bit < DIGITS; bit *= 2) {
        uint alike;
        __asm__ volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0;"
                         "  vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }"
                         : "=r"(alike)
                         : "r"(digit & bit));
        lanes &= alike;
    }
    return lanes;
}
#else
static inline local uint *tell_warp(uint value, local uint *cells) {
    barrier(CLK_LOCAL_MEM_FENCE);
    cells[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    return cells + get_local_id(0) / 32 * 32;
}

static inline uint from_lane(uint value, uint lane, local uint *cells) {
    return tell_warp(value, cells)[lane % 32];
}

static inline uint lanes_with(uint digit, local uint *cells) {
    local uint *digits = tell_warp(digit, cells);
    uint lanes = 0;
    for (uint lane = 0; lane < 32; lane++) lanes |= (uint)(digits[lane] == digit) << lane;
    return lanes;
}
#endif

/* Gives each lane the next slot for its digit, in lane order, which keeps the sort stable. */
static inline uint take_slot(local uint *next, uint digit, local uint *cells) {
    uint lane = get_local_id(0) % 32, lanes = lanes_with(digit, cells), last = 31 - clz(lanes);
    uint ahead = popcount(lanes & ((1u << lane) - 1)), first = 0;
    if (lane == last) first = atomic_add(&next[digit], ahead + 1);
    return from_lane(first, last, cells) + ahead;
}

/* The sum of `value` over the work-items before this one. */
static inline uint sum_before(uint value, local uint *totals, local uint *cells) {
    uint lane = get_local_id(0) % 32, warp = get_local_id(0) / 32, sum = value;
    UNROLL for (uint step = 1; step < 32; step *= 2) {
        uint other = from_lane(sum, lane - step, cells);
        if (lane >= step) sum += other;
    }
    if (lane == 31) totals[warp] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (uint w = 0; w < WARPS - 1; w++) sum += w < warp ? totals[w] : 0;
    return sum - value;
}

/* Adds up one digit's reports backwards, as far as one that covers all the tiles before it. */
static inline uint look_back(volatile global uint *reports, int tile, uint pass) {
    for (uint sum = 0;;) {
        uint seen[LOOK];
        UNROLL for (int k = 0; k < LOOK; k++) seen[k] = reports[max(tile - 1 - k, 0) * DIGITS];
        UNROLL for (int k = 0; k < LOOK; k++) {
            uint age = (seen[k] - ONE_TILE(pass)) >> COUNT_BITS;
            if (age > 1) break;
            sum += seen[k] % (1 << COUNT_BITS);
            if (age == 1) return sum;
            tile--;
        }
    }
}

/* Positions travel as uint, and only the last pass widens them. By then the items have served. */
static inline void put(global ITEM *to, global long *to_positions, ulong at, ITEM item,
                       uint position, uint pass) {
    if (INDEXED && pass == PASSES - 1) {
        to_positions[at] = position;
        return;
    }
    to[at] = item;
    if (INDEXED) ((global uint *)to_positions)[at] = position;
}

/* Sorts a tile by one digit in local memory, so that its items go out in runs. */
kernel GROUPED void scatter(MOVE, uint tiles, uint pass, global uint *state, ulong reports_at) {
    local uint ticket, next[WARPS][DIGITS], shifts[DIGITS], totals[2][WARPS],
        cells[PTX ? 1 : DIGITS];
    local ITEM sorted[TILE];
    local uint sorted_positions[INDEXED ? TILE : 1];
    uint id = get_local_id(0), warp = id / 32;
    if (id == 0) ticket = atomic_inc(&state[pass]);
    UNROLL for (uint w = 0; w < WARPS; w++) next[w][id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    uint row = ticket / tiles, tile = ticket % tiles, size = min(length - tile * TILE, TILE);
    uint mine = warp * 32 * ITEMS + id % 32, column = tile * TILE + mine;
    ulong row_start = (ulong)row * length;
    global const uint *earlier = (global const uint *)from_positions + row_start + column;
    from += offset + row_start + column;
    ITEM items[ITEMS];
    uint positions[ITEMS];
    UNROLL for (uint k = 0; k < ITEMS; k++) {
        bool inside = (int)(32 * k) < (int)(size - mine);
        items[k] = inside ? from[32 * k] : LAST_ITEM;
        positions[k] = INDEXED && pass > 0 && inside ? earlier[32 * k] : column + 32 * k + 1;
    }
    UNROLL for (uint k = 0; k < ITEMS; k++) atomic_inc(&next[warp][digit_of(items[k], pass)]);
    barrier(CLK_LOCAL_MEM_FENCE);

    /* Report before sorting, and look back after it, when most reports have come. */
    volatile global uint *reports = state + reports_at + (ulong)row * tiles * DIGITS + id;
    uint count = 0, before = 0;
    UNROLL for (uint w = 0; w < WARPS; w++) count += next[w][id];
    if (tile == 0) before = sum_before(state[counts_at(row, pass) + id], totals[0], cells);
    reports[tile * DIGITS] = (tile == 0 ? ALL_TILES(pass) : ONE_TILE(pass)) + before + count;
    uint start = sum_before(count, totals[1], cells);
    UNROLL for (uint w = 0, slot = start; w < WARPS; w++) {
        uint n = next[w][id];
        next[w][id] = slot;
        slot += n;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    /* Makes the compiler work the digits out again, and not hold a register for each. */
#if PTX
    if (!INDEXED) __asm__ volatile("" : "+r"(pass));
#endif
    UNROLL for (uint k = 0; k < ITEMS; k++) {
        uint slot = take_slot(next[warp], digit_of(items[k], pass), cells);
        sorted[slot] = items[k];
        if (INDEXED) sorted_positions[slot] = positions[k];
    }
    if (tile > 0) {
        before = look_back(reports, tile, pass);
        reports[tile * DIGITS] = ALL_TILES(pass) + before + count;
    }
    shifts[id] = before - start;
    barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll 4
    for (uint i = id; i < size; i += DIGITS) {
        ulong at = row_start + (shifts[digit_of(sorted[i], pass)] + i);
        put(to, to_positions, at, sorted[i], INDEXED ? sorted_positions[i] : 0, pass);
    }
}
