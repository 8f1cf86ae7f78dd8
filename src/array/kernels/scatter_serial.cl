// Scatters without atomics, for CPUs: work-items never write to the same place. Either each has its
// own copy of the target and a share of the keys; or each reads every key, in order, and owns some
// of the rows. UPDATE is the assignment operator.

#define BATCH 256
#define UPDATE_ROW(to, from)                                                                       \
    for (index_t c = 0, at = (to)*INNER; c < INNER; c++, at++)                                     \
    ADD_ALONE(target[mine + PLACE(at)], carries, carries[item * pitch + at],                       \
              AMOUNT((from)*INNER + c))

INLINE A take_alone(global A *place) {
    A value = *place;
    *place = 0;
    return value;
}
#define TAKE take_alone

kernel void scatter(SCATTER_PARAMS) {
    index_t item = get_global_id(0), items = get_global_size(0);
    index_t mine = start + item * pitch;
    if (pitch || items == 1) {
        index_t share = (count + items - 1) / items, end = min(count, (item + 1) * share);
        bool strayed = false;
        for (index_t i = item * share; i < end; i++) {
            index_t row = ROW_OF(VALUE0(i, 1));
            if (row >= rows)
                strayed = true;
            else
                UPDATE_ROW(row, i);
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
        for (size_t k = 0; k < found; k++) UPDATE_ROW(to[k], from[k]);
    }
}
