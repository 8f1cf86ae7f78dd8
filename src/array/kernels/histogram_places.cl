// After histogram.cl: each value's bin, from 1. Those in none get the one after the last.
kernel void place(PARAMS, global BIN *restrict out, index_t count, index_t rows KEY_PARAMS) {
    const index_t first = get_group_id(0) * SHARE, end = min(first + SHARE, count);
    for (index_t i = first + get_local_id(0); i < end; i += GROUP) {
        T0 value = VALUE0(i, 1);
        out[i] = ROW_OF(value) + 1;
    }
}
