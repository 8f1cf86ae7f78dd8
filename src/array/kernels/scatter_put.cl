// Stores rows on a GPU so that the last of equal indices wins. Three launches: the first clears the
// entries of `winners` that are used, the second finds each one's last position, the third stores.

#if BITS == 32
typedef uint position_t;
#define ATOMIC(operation) atomic_##operation
#else
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
typedef ulong position_t;
#define ATOMIC(operation) atom_##operation
#endif

kernel void scatter(SCATTER_PARAMS, global position_t *winners, uint pass) {
    index_t total = pass < 2 ? count : count * INNER;
    for (index_t i = get_global_id(0); i < total; i += get_global_size(0)) {
        index_t position = pass < 2 ? i : i / INNER, row = ROW_OF(VALUE0(position, 1));
        if (pass == 0)
            ATOMIC(xchg)(winners + row, 0);
        else if (pass == 1)
            ATOMIC(max)(winners + row, (position_t)position);
        else if (winners[row] == position)
            target[start + row * INNER + i % INNER] = AMOUNT(i);
    }
}
