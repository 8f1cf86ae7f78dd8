// The row that an index names, counted from 0, or `rows` if it names none.
INLINE index_t row_of(long index, index_t rows) {
    return min((ulong)index + (index < 0 ? rows : ULONG_MAX), (ulong)rows);
}
