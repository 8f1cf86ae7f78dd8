/* Stores a step's results. Each work-group takes `span` elements, REPEAT vectors an item at a time.
 * With BORDERS, the groups after those copy `border` elements each. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void map(PARAMS, index_t n, index_t span,
                                                                   index_t border) {
#if BORDERS
    const index_t groups = (n - 1) / (GPU ? GROUP * REPEAT * W : span) + 1;
    if (get_group_id(0) >= groups) {
        const index_t first = ((index_t)get_group_id(0) - groups) * border;
        for (index_t i = get_local_id(0); i < border; i += GROUP) copy_borders(ARGS, first + i);
        return;
    }
#endif
    index_t start = (index_t)get_group_id(0) * (GPU ? GROUP * REPEAT * W : span / W * W);
    const index_t end = GPU ? start + 1 : min(n, start + span), last = (n - 1) / W * W;
    for (; start < end; start += GROUP * REPEAT * W) {
        const index_t first = start + (index_t)get_local_id(0) * W;
        /* With no branch among them, all the loads can be in flight together. But in place, the
         * last vector must be read only by the item that writes it. */
        values_t0 values[REPEAT];
#pragma unroll
        for (uint r = 0; r < REPEAT; r++) {
            index_t i = min(first + r * GROUP * W, last) / W * W;
            if (!IN_PLACE || first + r * GROUP * W < n)
                values[r] = values0(ARGS, i, (uint)min(n - i, (index_t)W));
        }
#pragma unroll
        for (uint r = 0; r < REPEAT; r++) {
            index_t i = first + r * GROUP * W;
            if (i < n) store0(ARGS, i, (uint)min(n - i, (index_t)W), values[r]);
        }
    }
}
