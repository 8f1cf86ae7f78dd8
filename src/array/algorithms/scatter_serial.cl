// Scatters without atomics, for CPUs: work-items never write to the same place. Either each has its
// own copy of the target, `pitch` apart, and a share of the keys; or each reads every key, in
// order, and owns some of the rows. UPDATE is the assignment operator.

#define BATCH 256

kernel void scatter(SCATTER_PARAMS) {
    index_t item = get_global_id(0), items = get_global_size(0);
    index_t share = ((pitch ? count : rows) + items - 1) / items;
    index_t first = pitch ? item * share : 0, end = pitch ? min(count, first + share) : count;
    index_t low = pitch ? 0 : min(item * share, rows),
            owned = pitch ? rows : min(share, rows - low);
    global A *mine = target + start + item * pitch;
    bool strayed = false;
    for (; first < end; first += BATCH) {
        // Picking the rows first leaves no branch to mispredict.
        index_t to[BATCH], from[BATCH];
        uint size = min(end - first, (index_t)BATCH), found = 0;
        for (uint k = 0; k < size; k++) {
            index_t row = ROW_OF(VALUE0(first + k, 1));
            to[found] = row;
            from[found] = first + k;
            found += row - low < owned;
        }
        strayed |= found < size;
        for (uint k = 0; k < found; k++)
            for (index_t c = 0; c < INNER; c++)
                mine[to[k] * INNER + c] UPDATE AMOUNT(from[k] * INNER + c);
    }
    if (strayed) MARK_STRAY();
}
