// For a few keys into a large target: visits only their carries, to clear them before the sums are
// made, or to add them afterwards. TAKE(place) gives a carry and leaves 0.
#if CARRYING
kernel void settle(SCATTER_PARAMS, uint clearing) {
    for (index_t i = get_global_id(0); i < TOTAL; i += get_global_size(0)) {
        index_t place = DESTINATION(i, ROW_OF(VALUE0(KEY_AT(i), 1)));
        A carry = TAKE(carries + place);
        if (!clearing && carry != 0) target[start + PLACE(place)] += carry;
    }
}
#endif
