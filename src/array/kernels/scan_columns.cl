// Scans down the columns of matrices of `length` by `inner`, for any axis but a long last one.
// A work-item has STRIP neighbouring columns, and `span` rows of them: one of `parts` parts.
// A first pass gives each part's totals; the second, `writing`, starts from the scan of those.
kernel void scan_columns(PARAMS, global T0 *restrict out, global const T0 *restrict starts,
                         index_t items, index_t length, index_t inner, index_t span, index_t parts,
                         uint writing) {
    index_t item = get_global_id(0), strips = (inner + STRIP - 1) / STRIP;
    if (item >= items) return;
    index_t column = item % strips * STRIP, piece = item / strips, part = piece % parts;
    uint width = STRIP == 1 ? 1 : min(inner - column, (index_t)STRIP);
    T0 totals[STRIP], sums[STRIP]; // up to the last few rows, and of those
    for (uint c = 0; c < width; c++) {
        totals[c] = writing && part ? starts[(piece - 1) * inner + column + c] : IDENTITY;
        sums[c] = IDENTITY;
    }

    index_t at = (piece / parts * length + part * span) * inner + column;
    index_t rows = min(span, length - part * span);
    // A batch of rows is loaded before any is stored, so that a GPU has several loads in flight.
    for (index_t row = 0; row < rows; row += BATCH, at += BATCH * inner) {
        for (uint c = 0; c < width; c++) {
            T0 values[BATCH];
#pragma unroll
            for (uint r = 0; r < BATCH; r++)
                values[r] = VALUE0(at + min((index_t)r, rows - row - 1) * inner + c, 1);
#pragma unroll
            for (uint r = 0; r < BATCH; r++) {
                if (r > 0 && row + r >= rows) break;
                sums[c] = combine(sums[c], values[r]);
                if (writing) out[at + r * inner + c] = combine(totals[c], sums[c]);
            }
        }
        if ((row + BATCH) % 16 == 0)
            for (uint c = 0; c < width; c++) carry_over(totals + c, sums + c);
    }
    for (uint c = 0; c < width && !writing; c++)
        out[piece * inner + column + c] = combine(totals[c], sums[c]);
}
