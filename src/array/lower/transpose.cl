/* Stores an expression a square tile at a time, so that a transposed operand uses the whole of
 * each cache line that it fetches. ACROSS work-items stand side by side in a row. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void transpose(PARAMS, index_t rows,
                                                                         index_t columns) {
    const index_t in_row = (columns - 1) / TILE + 1, tile = (index_t)get_group_id(0);
    const index_t top = tile / in_row * TILE, left = tile % in_row * TILE;
    const uint item = (uint)get_local_id(0);
    for (uint c = item % ACROSS * W; c < TILE && left + c < columns; c += ACROSS * W) {
        const uint count = (uint)min(columns - left - c, (index_t)W);
        for (uint r = item / ACROSS; r < TILE && top + r < rows; r += GROUP / ACROSS) {
            const place_t at = {(top + r) * columns + left + c, count};
            store0(ARGS, at, values0(ARGS, at));
        }
    }
}
