// What scan.cl and filter.cl share: a work-group walks its part of a line tile by tile, and learns
// the combination of everything before each vector. Operands are never swapped.
//
//   GROUP    work-items in a group: 1 on a CPU
//   ROWS     vectors that an item holds of each tile
//   ALIGNED  every line starts at a multiple of W
//   CHAINED  one launch, in which a group has one tile and waits for the groups before it.
//            Otherwise no group waits: a first launch leaves each part's total on the board,
//            and a second one writes the result.

#define TILE (GROUP * ROWS * W)
#define UNROLL _Pragma("unroll")
#define EACH_ROW(r) UNROLL for (uint r = 0; r < ROWS; r++)
#define ALL_LANES(j) UNROLL for (uint j = 0; j < W; j++)
#define ITEM (GROUP == 1 ? 0 : (uint)get_local_id(0))
// Where this item's vector of a row lies in the tile.
#define PLACE(r) (((r)*GROUP + ITEM) * W)
// Without `out`, a launch is the first of two passes.
#define WALK_PARAMS                                                                                \
    global T0 *out, index_t length, index_t span, uint parts, global S *board, ulong stamp
#define WALK_ARGUMENTS out, length, span, parts, board, stamp
#define WALK_KERNEL(name)                                                                          \
    kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void name(PARAMS, WALK_PARAMS)

typedef union {
    V0 all;
    T0 at[W];
} lanes_t;

#if GROUP == 1

typedef char scratch_t;

INLINE S scan_group(S value, S *total, local scratch_t *scratch) {
    *total = value;
    return IDENTITY;
}

INLINE S scan_rows(S sums[ROWS], local scratch_t *scratch) {
    S total = IDENTITY;
    EACH_ROW(r) {
        S sum = sums[r];
        sums[r] = total;
        total = combine(total, sum);
    }
    return total;
}

#else

// The gaps keep items that read ROWS cells apart on different banks.
#define CELL(i) ((i) + (i) / 32)

typedef struct {
    S cells[CELL(GROUP * ROWS)];
    S steps[2 * GROUP];
} scratch_t;

// Gives the combination of the earlier items' values, and that of all in *total.
INLINE S scan_group(S value, S *total, local scratch_t *scratch) {
    local S *steps = scratch->steps;
    uint side = 0;
    steps[ITEM] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (uint reach = 1; reach < GROUP; reach *= 2) {
        if (ITEM >= reach) value = combine(steps[side + ITEM - reach], value);
        side ^= GROUP;
        steps[side + ITEM] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    *total = steps[side + GROUP - 1];
    value = ITEM ? steps[side + ITEM - 1] : IDENTITY;
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

// Replaces each vector's sum by that of the tile before it, and gives the tile's total. The sums
// change hands on the way, so that an item has neighbours to combine.
INLINE S scan_rows(S sums[ROWS], local scratch_t *scratch) {
    local S *cells = scratch->cells;
    EACH_ROW(r) cells[CELL(r * GROUP + ITEM)] = sums[r];
    barrier(CLK_LOCAL_MEM_FENCE);
    S total = IDENTITY;
    EACH_ROW(r) {
        sums[r] = total;
        total = combine(total, cells[CELL(ITEM * ROWS + r)]);
    }
    S before = scan_group(total, &total, scratch);
    EACH_ROW(r) cells[CELL(ITEM * ROWS + r)] = combine(before, sums[r]);
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ROW(r) sums[r] = cells[CELL(r * GROUP + ITEM)];
    return total;
}

#endif

typedef struct {
    index_t at, end; // the current tile, and the end of this group's part
    uint part, tiles;
    // What precedes the tile, in three sizes, so that a float sum never adds small to huge for
    // long.
    S earlier_parts, earlier_tiles, recent_tiles;
    global S *board;
    ulong stamp;
    bool writing;
} walk_t;

#if CHAINED

#define WORDS ((uint)(sizeof(S) + 7) / 8)
#define SLOT (2 * WORDS)

typedef union {
    ulong words[WORDS];
    S value;
} message_t;

// A slot holds each word twice, once under the stamp, which is new for each launch. So the board
// needs no clearing, and neither a leftover nor a half-written slot passes for a message.
INLINE void post(volatile global ulong *slot, S value, ulong stamp) {
    message_t message = {{0}};
    message.value = value;
    UNROLL for (uint w = 0; w < WORDS; w++) {
        slot[2 * w] = message.words[w];
        slot[2 * w + 1] = message.words[w] ^ stamp;
    }
}

INLINE S await(volatile global ulong *slot, ulong stamp) {
    message_t message;
    for (bool whole = false; !whole;) {
        whole = true;
        UNROLL for (uint w = 0; w < WORDS; w++) {
            message.words[w] = slot[2 * w];
            whole &= (message.words[w] ^ slot[2 * w + 1]) == stamp;
        }
    }
    return message.value;
}

// Totals form a tree of GROUP children to a node, each node posted by its last tile. A tile reads
// its elder siblings at every level: the waits do not chain, and floats round alike in every run.
INLINE S look_back(const walk_t *walk, S total, local scratch_t *scratch) {
    global ulong *level = (global ulong *)walk->board + SLOT;
    S before = IDENTITY;
    bool last = true;
    for (uint node = walk->part, nodes = get_num_groups(0); nodes > 1; node /= GROUP) {
        uint rank = node % GROUP;
        if (last && ITEM == 0) post(level + SLOT * node, total, walk->stamp);
        S elders = ITEM < rank ? await(level + SLOT * (node - rank + ITEM), walk->stamp) : IDENTITY;
        scan_group(elders, &elders, scratch);
        before = combine(elders, before);
        total = combine(elders, total);
        last &= rank == GROUP - 1;
        level += SLOT * nodes;
        nodes = (nodes + GROUP - 1) / GROUP;
    }
    return before;
}

#endif

INLINE walk_t start_walk(WALK_PARAMS, local scratch_t *scratch) {
    bool writing = CHAINED || out;
    index_t line = CHAINED ? 0 : (index_t)get_group_id(0) / parts;
    uint part = get_group_id(0) - line * parts;
    index_t at = line * length + part * span;
    index_t end = min(at + span, (line + 1) * length);
    S before = IDENTITY;
    if (!CHAINED) {
        board += line * parts;
        uint count = writing ? part : 0, share = (count + GROUP - 1) / GROUP;
        S lost = IDENTITY;
        for (uint i = ITEM * share; i < min(count, (ITEM + 1) * share); i++) {
            lost = combine(lost, board[i]);
            carry_over(&before, &lost);
        }
        if (parts > 1) scan_group(before, &before, scratch);
    }
    // Rounding changes nothing, but shows the compiler that whole vectors can be loaded.
    return (walk_t){
        ALIGNED ? at / W * W : at, end, part, 0, before, IDENTITY, IDENTITY, board, stamp, writing};
}

INLINE bool whole_tile(const walk_t *walk) {
    return walk->end - walk->at >= TILE;
}

// How many elements the vector at i has.
INLINE uint lanes_at(const walk_t *walk, index_t i) {
    return i < walk->end ? min(walk->end - i, (index_t)W) : 0;
}

INLINE S walked(const walk_t *walk) {
    return combine(walk->earlier_parts, combine(walk->earlier_tiles, walk->recent_tiles));
}

// As scan_rows, but gives the combination of all that precedes the tile.
INLINE S scan_tile(walk_t *walk, S sums[ROWS], local scratch_t *scratch) {
    S total = scan_rows(sums, scratch);
#if CHAINED
    walk->earlier_parts = look_back(walk, total, scratch);
#endif
    S before = walked(walk);
    walk->recent_tiles = combine(walk->recent_tiles, total);
    return before;
}

INLINE void next_tile(walk_t *walk) {
    walk->at = CHAINED ? walk->end : walk->at + TILE;
    if (++walk->tiles % 16 == 0) carry_over(&walk->earlier_tiles, &walk->recent_tiles);
}

// Leaves on the board each part's total after a first pass, or after an only pass over an only
// line, the grand total.
INLINE void end_walk(const walk_t *walk, uint parts) {
    if (ITEM != 0) return;
    if (!walk->writing)
        walk->board[walk->part] = walked(walk);
    else if (CHAINED ? walk->part == parts - 1 : get_num_groups(0) == 1)
        walk->board[0] = walked(walk);
}
