// Gathers the rows of input 1 that input 0 names. Each group writes `span` elements.
kernel void take(PARAMS, global T1 *restrict out, index_t size, index_t span, index_t any_inner,
                 index_t rows) {
    index_t inner = FLAT ? 1 : any_inner;
    index_t first = get_group_id(0) * span, end = min(size, first + span);
#if GPU
#pragma unroll
    for (uint k = 0; k < REPEAT; k++) {
        index_t i = first + k * get_local_size(0) + get_local_id(0);
        if (i < end)
            out[i] = VALUE1(checked_row_of(VALUE0(i / inner, 1), rows) * inner + i % inner, 1);
    }
#elif FLAT
    for (index_t i = first; i < end; i++) out[i] = VALUE1(checked_row_of(VALUE0(i, 1), rows), 1);
#else
    for (index_t k = first / inner; k * inner < end; k++) {
        index_t shift = (checked_row_of(VALUE0(k, 1), rows) - k) * inner;
        for (index_t i = max(first, k * inner); i < min(end, (k + 1) * inner); i++)
            out[i] = VALUE1(i + shift, 1);
    }
#endif
}
