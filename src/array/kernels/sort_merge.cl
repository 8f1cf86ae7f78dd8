/* A merge sort for any GPU, in which no group waits for another. A group of GROUP work-items
 * handles a TILE of items. An item's place in a merge is its place in its own run plus the number
 * of items in the other run that go before it; on a tie, the left run's do.
 */
#define ITEMS (TILE / GROUP)
#define GROUPED __attribute__((reqd_work_group_size(GROUP, 1, 1)))

static inline bool precedes(ITEM other, ITEM key, bool other_is_left) {
    return other_is_left ? other <= key : other < key;
}

/* Merges each pair of runs of `width` keys. The searches go in step, to overlap their loads. */
static inline void merge_in_tile(local ITEM *keys, local ushort *origins, uint width) {
    ITEM key[ITEMS];
    uint origin[ITEMS], found[ITEMS], id = get_local_id(0);
    for (uint k = 0, i = id; k < ITEMS; k++, i += GROUP) {
        key[k] = keys[i];
        origin[k] = origins[i];
        found[k] = (i ^ width) & -width;
    }
    for (uint span = width; span > 0; span /= 2) {
        uint step = (span + 1) / 2;
        for (uint k = 0, i = id; k < ITEMS; k++, i += GROUP)
            found[k] += precedes(keys[found[k] + step - 1], key[k], i & width) ? step : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0, i = id; k < ITEMS; k++, i += GROUP) {
        uint slot = (i & ~width) + found[k] - ((i ^ width) & -width);
        keys[slot] = key[k];
        origins[slot] = origin[k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* Sorts spans of 2^span_bits slots. A long row takes several tiles; short ones share a tile, each
 * padded to a span with keys that stay last. */
kernel GROUPED void sort_tiles(MOVE, uint tiles, uint span_bits, ulong rows) {
    local ITEM keys[TILE];
    local ushort origins[TILE];
    uint span = 1 << span_bits, start = place_in_row(tiles) * TILE;
    ulong first_row = row_of_group(tiles) * (TILE / span);
    ulong base = first_row * length + start;
    from += offset + base;
    for (uint i = get_local_id(0); i < TILE; i += GROUP) {
        uint row = i >> span_bits, column = i & (span - 1);
        bool inside = first_row + row < rows && column < length - start;
        keys[i] = inside ? key_of(from[row * length + column]) : LAST_KEY;
        origins[i] = column;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint width = 1; width < span; width *= 2) merge_in_tile(keys, origins, width);
    for (uint i = get_local_id(0); i < TILE; i += GROUP) {
        uint row = i >> span_bits, column = i & (span - 1), row_start = row * length;
        if (first_row + row >= rows || column >= length - start) continue;
        to[base + row_start + column] = from[row_start + origins[i]];
        if (INDEXED) to_positions[base + row_start + column] = start + origins[i] + 1;
    }
}

/* How many of the first `taken` items in the merge of two adjacent runs come from the left one. */
static inline uint split(global const ITEM *runs, uint left_size, uint right_size, uint taken) {
    uint low = sub_sat(taken, right_size), high = min(taken, left_size);
    while (low < high) {
        uint middle = hadd(low, high);
        if (key_of(runs[middle]) <= key_of(runs[left_size + (taken - 1 - middle)]))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline uint search(local const ITEM *keys, uint low, uint high, ITEM key, bool in_left) {
    while (low < high) {
        uint middle = (low + high) / 2;
        if (precedes(keys[middle], key, in_left))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Merges each pair of runs of `width` items in a row. A group makes one tile of the result. */
kernel GROUPED void merge_runs(MOVE, uint tiles, uint width) {
    local ITEM keys[TILE];
    local uint splits[2];
    uint start = place_in_row(tiles) * TILE, size = min(length - start, (uint)TILE);
    uint done = start & (2 * width - 1), pair = start - done;
    uint left_size = min(width, length - pair), right_size = min(width, length - pair - left_size);
    ulong base = row_of_group(tiles) * length + pair;
    from += offset + base;
    for (uint end = get_local_id(0); end < 2; end += GROUP)
        splits[end] = split(from, left_size, right_size, done + end * size);
    barrier(CLK_LOCAL_MEM_FENCE);

    /* Slot i of the tile holds from[left + i] below `lefts`, and from[right + i] after that. */
    uint left = splits[0], lefts = splits[1] - left, right = left_size + (done - left) - lefts;
    for (uint i = get_local_id(0); i < size; i += GROUP)
        keys[i] = key_of(from[(i < lefts ? left : right) + i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_local_id(0); i < size; i += GROUP) {
        bool is_left = i < lefts;
        uint found = search(keys, is_left ? lefts : 0, is_left ? size : lefts, keys[i], !is_left);
        uint source = (is_left ? left : right) + i;
        ulong target = base + done + (i + found - lefts);
        to[target] = from[source];
        if (INDEXED) to_positions[target] = from_positions[base + source];
    }
}
