// The bin of x among `bins`, or `bins` if it has none. The estimate can be a rounding off, so the
// edges themselves decide.
INLINE index_t bin_of(T0 x, index_t bins, global const T0 *edges, T0 low, T0 high, T0 scale) {
    if (!(x >= low && x <= high)) return bins;
    T0 estimate = (x - low) * scale;
    index_t bin = estimate < bins ? min((index_t)estimate, bins - 1) : bins - 1;
    while (x < edges[bin] && bin > 0) bin--;
    while (x >= edges[bin + 1] && bin < bins - 1) bin++;
    return bin;
}
