#define KEY_PARAMS                                                                                 \
    , global const T0 *edges, index_t reached, T0 least, T0 greatest, REAL scale, float origin
#define ROW_OF(key)                                                                                \
    ((key) >= least && (key) <= greatest ? bin_of(key, edges, reached, least, scale, origin) : rows)

// The estimate can be a rounding off, so the edges themselves decide.
INLINE index_t bin_of(T0 x, global const T0 *edges, index_t bins, T0 least, REAL scale,
                      float origin) {
    REAL estimate = (REAL)((DISTANCE)x - (DISTANCE)least) * scale + origin;
    index_t bin = estimate < bins ? min((index_t)estimate, bins - 1) : bins - 1;
    while (x < edges[bin] && bin > 0) bin--;
    while (x >= edges[bin + 1] && bin < bins - 1) bin++;
    return bin;
}
