// The row that an index names, counted from 0, or `rows` if it names none.
INLINE index_t row_of(long index, index_t rows) {
    return min((ulong)index + (index < 0 ? rows : ULONG_MAX), (ulong)rows);
}

// The same, quicker, for an index that is known to be good.
INLINE index_t checked_row_of(offset_t index, index_t rows) {
    return index + (index < 0 ? rows : (index_t)-1);
}
