// Scatters without atomics, for CPUs: work-items never write to the same place. Each has a share of
// the slabs, if there are enough; or a share of the keys, if it has its own copy of the target or
// they may go in ANY_ORDER; or else it reads every key, in order, and owns some of the rows.

#define BATCH 256
#define UPDATE_ROW(slab, to, from)                                                                 \
    for (index_t c = 0, at = ((slab)*rows + (to)) * INNER; c < INNER; c++, at++)                   \
    ADD_ALONE(target[mine + PLACE(at)], carries, carries[item * pitch + at],                       \
              AMOUNT(((slab)*count + (from)) * INNER + c))

INLINE A take_alone(global A *place) {
    A value = *place;
    *place = 0;
    return value;
}
#define TAKE take_alone

kernel void scatter(SCATTER_PARAMS) {
    index_t item = get_global_id(0), items = get_global_size(0);
    index_t mine = start + item * pitch;
    bool by_slabs = SLABS && OUTER >= items;
    if (by_slabs || pitch || items == 1 || ANY_ORDER) {
        index_t whole = by_slabs ? OUTER : count, share = (whole + items - 1) / items;
        index_t first = item * share, end = min(whole, first + share);
        bool strayed = false;
        for (index_t slab = by_slabs ? first : 0; slab < (by_slabs ? end : OUTER); slab++) {
            for (index_t i = by_slabs ? 0 : first; i < (by_slabs ? count : end); i++) {
                index_t row = ROW_OF(VALUE0(i, 1));
                if (row >= rows)
                    strayed = true;
                else
                    UPDATE_ROW(slab, row, i);
            }
        }
        if (strayed) MARK_STRAY();
        return;
    }
    index_t share = (rows + items - 1) / items;
    index_t low = min(item * share, rows), owned = min(share, rows - low);
    for (index_t first = 0; first < count; first += BATCH) {
        // Picking the rows first leaves no branch to mispredict.
        index_t to[BATCH], from[BATCH], end = min(count, first + BATCH);
        size_t found = 0;
        for (index_t i = first; i < end; i++) {
            index_t row = ROW_OF(VALUE0(i, 1));
            to[found] = row;
            from[found] = i;
            found += row - low < owned;
        }
        for (index_t slab = 0; slab < OUTER; slab++)
            for (size_t k = 0; k < found; k++) UPDATE_ROW(slab, to[k], from[k]);
    }
}
