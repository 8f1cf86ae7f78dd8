/* A merge sort for any GPU, in which no group waits for another. A group of GROUP work-items holds
 * a tile in local memory, and each makes ITEMS adjacent items of a merge, in registers. On a tie,
 * the left run's item goes first.
 */
#define TILE ((uint)(GROUP * ITEMS))
#define GROUPED __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define EACH_ITEM(k) _Pragma("unroll") for (uint k = 0; k < ITEMS; k++)

/* The gaps put the shares of neighbouring work-items in different banks. */
#define SLOT(i) ((i) + (i) / 32)

/* An item's origin is its place in the tile as that was loaded. */
typedef struct {
    ITEM items[SLOT(TILE)];
    ushort origins[INDEXED ? SLOT(TILE) : 1];
} tile_t;

typedef struct {
    ITEM items[ITEMS];
    uint origins[ITEMS];
} share_t;

INLINE void put_back(local tile_t *tile, const share_t *share) {
    uint first = SLOT((uint)get_local_id(0) * ITEMS);
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM(k) {
        tile->items[first + k] = share->items[k];
        if (INDEXED) tile->origins[first + k] = share->origins[k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* Sorts each span of a share. Exchanging only neighbours keeps it stable. */
INLINE void sort_share(local tile_t *tile, uint span) {
    share_t share;
    ITEM keys[ITEMS];
    uint first = get_local_id(0) * ITEMS;
    EACH_ITEM(k) {
        share.items[k] = tile->items[SLOT(first) + k];
        share.origins[k] = first + k;
        keys[k] = key_of(share.items[k]);
    }
#define EXCHANGE(type, list)                                                                       \
    {                                                                                              \
        type left = list[k - 1], right = list[k];                                                  \
        list[k - 1] = swap ? right : left;                                                         \
        list[k] = swap ? left : right;                                                             \
    }
    for (uint round = 0; round < min(span, (uint)ITEMS); round += 2) {
#pragma unroll
        for (uint pair = 0; pair < ITEMS - 1; pair++) {
            uint k = pair < ITEMS / 2 ? 2 * pair + 1 : 2 * pair + 2 - ITEMS;
            bool swap = (keys[k] < keys[k - 1]) & ((k & (span - 1)) != 0);
            EXCHANGE(ITEM, keys)
            EXCHANGE(ITEM, share.items)
            EXCHANGE(uint, share.origins)
        }
    }
    put_back(tile, &share);
}

/* How many of the first `taken` items in the merge of two adjacent runs come from the left one. */
#define SPLIT(low, item_at, left_size, right_size, taken)                                          \
    uint low = sub_sat(taken, right_size);                                                         \
    for (uint high = min(taken, left_size); low < high;) {                                         \
        uint probe = low + (high - low) / 2;                                                       \
        bool more = key_of(item_at(probe)) <= key_of(item_at((left_size) + (taken - 1 - probe)));  \
        low = more ? probe + 1 : low;                                                              \
        high = more ? high : probe;                                                                \
    }

/* Makes this work-item's share of the merge of the runs that meet at `middle`. */
INLINE void merge_share(local tile_t *tile, uint start, uint middle, uint end, bool as_loaded) {
#define IN_TILE(i) tile->items[SLOT(start + (i))]
    uint taken = get_local_id(0) * ITEMS - start;
    SPLIT(lefts, IN_TILE, middle - start, end - middle, taken)
    uint left = start + lefts, right = middle + taken - lefts;
    ITEM left_item = tile->items[SLOT(left % TILE)], right_item = tile->items[SLOT(right % TILE)];
    ITEM left_key = key_of(left_item), right_key = key_of(right_item);
    share_t share;
    EACH_ITEM(k) {
        bool from_right = (right < end) & ((left >= middle) | (right_key < left_key));
        uint source = from_right ? right : left;
        share.items[k] = from_right ? right_item : left_item;
        share.origins[k] = INDEXED && !as_loaded ? tile->origins[SLOT(source)] : source;
        ITEM next = tile->items[SLOT((source + 1) % TILE)], key = key_of(next);
        if (from_right)
            right++, right_item = next, right_key = key;
        else
            left++, left_item = next, left_key = key;
    }
    put_back(tile, &share);
}

/* Sorts spans of 2^span_bits slots. A long row takes several tiles; short ones share a tile, each
 * padded to a span with items that stay last. */
kernel GROUPED void sort_tiles(MOVE, uint tiles, uint span_bits, ulong rows) {
    local tile_t tile;
    uint id = get_local_id(0), span = 1 << span_bits, start = place_in_row(tiles) * TILE;
    ulong first_row = row_of_group(tiles) * (TILE >> span_bits), base = first_row * length + start;
    uint height = min(rows - first_row, (ulong)TILE), width = length - start;
    from += offset + base;
    EACH_ITEM(k) {
        uint i = id + k * GROUP, row = i >> span_bits, column = i & (span - 1);
        tile.items[SLOT(i)] =
            row < height && column < width ? from[row * length + column] : LAST_ITEM;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sort_share(&tile, span);
    for (uint run = ITEMS; run < span; run *= 2) {
        uint pair = id * ITEMS & -(2 * run);
        merge_share(&tile, pair, pair + run, pair + 2 * run, false);
    }
    EACH_ITEM(k) {
        uint i = id + k * GROUP, row = i >> span_bits, column = i & (span - 1);
        if (row >= height || column >= width) continue;
        ulong at = base + (row * length + column);
        if (!INDEXED || tiles > 1) to[at] = tile.items[SLOT(i)];
        if (INDEXED) to_positions[at] = start + (tile.origins[SLOT(i)] & (span - 1)) + 1;
    }
}

/* Merges each pair of runs of `width` items in a row. A group makes one tile of the result. */
kernel GROUPED void merge_runs(MOVE, uint tiles, uint width) {
#define IN_ROW(i) from[i]
    local tile_t tile;
    local uint splits[2];
    uint id = get_local_id(0), start = place_in_row(tiles) * TILE, size = min(length - start, TILE);
    uint done = start & (2 * width - 1), pair = start - done;
    uint left_size = min(width, length - pair), right_size = min(width, length - pair - left_size);
    ulong base = row_of_group(tiles) * length + pair;
    from += offset + base;
    for (uint end = id; end < 2; end += GROUP) {
        uint taken = done + end * size;
        SPLIT(lefts, IN_ROW, left_size, right_size, taken)
        splits[end] = lefts;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    /* The tile has `lefts` items of the left run, then those of the right one, then padding. */
    uint left = splits[0], lefts = splits[1] - left, right = left_size + (done - left) - lefts;
#define SOURCE(i) (((i) < lefts ? left : right) + (i))
    EACH_ITEM(k) {
        uint i = id + k * GROUP;
        tile.items[SLOT(i)] = i < size ? from[SOURCE(i)] : LAST_ITEM;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    merge_share(&tile, 0, lefts, TILE, true);
    EACH_ITEM(k) {
        uint i = id + k * GROUP;
        if (i >= size) continue;
        to[base + done + i] = tile.items[SLOT(i)];
        if (INDEXED)
            to_positions[base + done + i] = from_positions[base + SOURCE(tile.origins[SLOT(i)])];
    }
}
