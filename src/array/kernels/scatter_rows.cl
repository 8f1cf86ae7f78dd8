// The row that an index names, counted from 0, or `rows` if it names none. The sign comes from a
// shift, since Rusticl finds no widened int to be less than 0.
INLINE index_t row_of(long index, index_t rows) {
    return min((ulong)index - 1 + (index >> 63 & ((ulong)rows + 1)), (ulong)rows);
}
