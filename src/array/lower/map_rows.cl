/* The elements are planes of `height` rows, cut into tiles of ROWS rows by `piece` columns:
 * `across` by `down` of them in a plane. A work-item takes `each` tiles.
 *
 * The last tile across is longer, and the last one down starts early, so all are whole. */
typedef struct {
    index_t groups, border, backwards, tiles, each, row, height, piece;
    divisor_t across, down;
} sizes_t;

INLINE place_t below(place_t at, int rows, const sizes_t sizes) {
    at.i += rows * (offset_t)sizes.row, at.down = rows;
    return at;
}

INLINE void map_column(PARAMS, const sizes_t sizes, place_t at, int repeated_rows) {
    values_t0 values[ROWS];
    UNROLLED for (int r = 0; r < ROWS; r++) if (!IN_PLACE || r >= repeated_rows || r == ROWS - 1)
        values[r] = values0(ARGS, below(at, r, sizes));
    UNROLLED for (int r = 0; r < ROWS; r++) if (r >= repeated_rows || r == ROWS - 1)
        store0(ARGS, below(at, r, sizes), values[r]);
}

INLINE void map_tile(PARAMS, const sizes_t sizes, index_t tile) {
    const index_t band = quotient(tile, sizes.across), plane = quotient(band, sizes.down);
    const index_t x = tile - band * sizes.across.length,
                  y = (band - plane * sizes.down.length) * ROWS, top = min(y, sizes.height - ROWS);
    const place_t start = place_of(ARGS, (plane * sizes.height + top) * sizes.row);
#if GPU
    map_column(ARGS, sizes, further(start, (offset_t)x * W), (int)(y - top));
#else
    const offset_t left = (offset_t)(x * sizes.piece),
                   end = x + 1 == sizes.across.length ? sizes.row : left + sizes.piece;
    for (offset_t column = left; column < end; column += W) {
        const offset_t early = EVEN ? column : min(column, end - W);
        place_t at = further(start, early);
        if (IN_PLACE) at.skip = (uint)(column - early);
        map_column(ARGS, sizes, at, (int)(y - top));
    }
#endif
}

INLINE void map_group(PARAMS, const sizes_t sizes, index_t group) {
#if GPU
    const index_t tile = group * GROUP + (index_t)get_local_id(0);
    if (tile < sizes.tiles) map_tile(ARGS, sizes, tile);
#else
    const index_t first = group * sizes.each, end = min(first + sizes.each, sizes.tiles);
    for (index_t tile = first; tile < end; tile++) map_tile(ARGS, sizes, tile);
#endif
}
