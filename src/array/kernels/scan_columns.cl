// Scans down the columns of matrices of `length` by `inner`, for any axis but a long last one. The
// inputs, EXCLUSIVE and INITIAL are as in scan.cl.
// A work-item has STRIP neighbouring columns, and `span` rows of them: one of `parts` parts.
// A first pass gives each part's totals, and its `restarts`; the second, `writing`, goes on from
// the scan of those, which is `earlier`.

#define ELEMENT(i) RUN(VALUE0(i, 1), VALUE1(i, 1))

kernel void scan_columns(PARAMS, global T0 *restrict out, global uchar *restrict restarts,
                         global const T0 *restrict earlier, index_t items, index_t length,
                         index_t inner, index_t span, index_t parts, uint writing) {
    index_t item = get_global_id(0), strips = (inner + STRIP - 1) / STRIP;
    if (item >= items) return;
    index_t column = item % strips * STRIP, piece = item / strips, part = piece % parts;
    uint width = STRIP == 1 ? 1 : min(inner - column, (index_t)STRIP);
    S totals[STRIP], sums[STRIP]; // up to the last few rows, and of those
    for (uint c = 0; c < width; c++) {
        totals[c] = RUN(writing && part ? earlier[(piece - 1) * inner + column + c] : NEUTRAL, 0);
        sums[c] = IDENTITY;
    }

    index_t at = (piece / parts * length + part * span) * inner + column;
    index_t rows = min(span, length - part * span);
    if (INITIAL && writing) {
        out += (piece / parts + 1) * inner;
        for (uint c = 0; c < width && part == 0; c++) (out - inner)[at + c] = NEUTRAL;
    }
    // A batch of rows is loaded before any is stored, so that a GPU has several loads in flight.
    for (index_t row = 0; row < rows; row += BATCH, at += BATCH * inner) {
        for (uint c = 0; c < width; c++) {
            S values[BATCH];
#pragma unroll
            for (uint r = 0; r < BATCH; r++)
                values[r] = ELEMENT(at + min((index_t)r, rows - row - 1) * inner + c);
#pragma unroll
            for (uint r = 0; r < BATCH; r++) {
                if (r > 0 && row + r >= rows) break;
                S before = combine(sums[c], RUN(NEUTRAL, RESTARTS(values[r])));
                sums[c] = combine(sums[c], values[r]);
                S result = combine(totals[c], EXCLUSIVE ? before : sums[c]);
                if (writing) out[at + r * inner + c] = VALUE_OF(result);
            }
        }
        if ((row + BATCH) % 16 == 0)
            for (uint c = 0; c < width; c++) carry_over(totals + c, sums + c);
    }
    for (uint c = 0; c < width && !writing; c++) {
        S total = combine(totals[c], sums[c]);
        out[piece * inner + column + c] = VALUE_OF(total);
        if (SEGMENTED) restarts[piece * inner + column + c] = RESTARTS(total);
    }
}
