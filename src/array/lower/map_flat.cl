/* Each work-group takes `span` of the n elements, REPEAT vectors an item at a time. */
typedef struct {
    index_t groups, border, backwards, n, span;
} sizes_t;

INLINE void map_group(PARAMS, const sizes_t sizes, index_t group) {
    index_t start = group * (GPU ? GROUP * REPEAT * W : sizes.span / W * W);
    const index_t n = sizes.n, end = GPU ? start + 1 : min(n, start + sizes.span),
                  last = (n - 1) / W * W;
    for (; start < end; start += GROUP * REPEAT * W) {
        const index_t first = start + (index_t)get_local_id(0) * W;
        /* With no branch among them, all the loads can be in flight together. But in place, the
         * last vector must be read only by the item that writes it. */
        values_t0 values[REPEAT];
        UNROLLED for (uint r = 0; r < REPEAT; r++) {
            index_t i = min(first + r * GROUP * W, last) / W * W;
            if (!IN_PLACE || first + r * GROUP * W < n)
                values[r] = values0(ARGS, (place_t){i, (uint)min(n - i, (index_t)W)});
        }
        UNROLLED for (uint r = 0; r < REPEAT; r++) {
            index_t i = first + r * GROUP * W;
            if (i < n) store0(ARGS, (place_t){i, (uint)min(n - i, (index_t)W)}, values[r]);
        }
    }
}
