/* Stores an expression. Each work-group takes `span` elements, REPEAT vectors an item at a time. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void map(PARAMS, index_t n,
                                                                   index_t span) {
    index_t start = (index_t)get_group_id(0) * (GPU ? GROUP * REPEAT * W : span / W * W);
    const index_t end = GPU ? start + 1 : min(n, start + span), last = (n - 1) / W * W;
    for (; start < end; start += GROUP * REPEAT * W) {
        const index_t first = start + (index_t)get_local_id(0) * W;
        /* With no branch among them, all the loads can be in flight together. */
        V0 values[REPEAT];
#pragma unroll
        for (uint r = 0; r < REPEAT; r++) {
            index_t i = min(first + r * GROUP * W, last) / W * W;
            values[r] = VALUE0(i, (uint)min(n - i, (index_t)W));
        }
#pragma unroll
        for (uint r = 0; r < REPEAT; r++) {
            index_t i = first + r * GROUP * W;
            if (i < n) STORE(i, (uint)min(n - i, (index_t)W), values[r]);
        }
    }
}
