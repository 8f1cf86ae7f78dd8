/* Where a vector is among a step's elements.
 *
 * With BY_ROWS, it is whole and within one row, and has coordinates. Where a row does not end with
 * a whole vector, its last one starts early, and `skip` lanes repeat the one before. Otherwise only
 * `i` tells where it is, it may cross rows, and the lanes from `count` on repeat the last.
 *
 * It must have no padding, or Rusticl loses its members. */
typedef struct {
    offset_t i;
    uint count, skip;
    offset_t c[RANK];
    offset_t down; /* rows below what `c` says. It is known to the compiler */
} place_t;

/* A CPU's own sums are 64 bits long, and a GPU's are 32. */
#if GPU
typedef offset_t address_t;
#else
typedef long address_t;
#endif

INLINE place_t place_of(PARAMS, index_t i) {
    place_t at = {(offset_t)i, W};
    UNROLLED for (int axis = RANK - 1; axis > 0; axis--) {
        const index_t rest = DIVIDE(i, LENGTHS_AT + 3 * (axis - 1));
        at.c[axis] = (offset_t)(i - rest * s.offsets[LENGTHS_AT + 3 * (axis - 1)]);
        i = rest;
    }
    at.c[0] = (offset_t)i;
    return at;
}

INLINE place_t further(place_t at, offset_t elements) {
    at.i += elements, at.c[RANK - 1] += elements;
    return at;
}

/* Stores the lanes from at.skip up to at.count, in order from at.i. */
#define SAVE_LANES(type, value, pointer)                                                           \
    {                                                                                              \
        const union {                                                                              \
            VECTOR(type) all;                                                                      \
            type at[W];                                                                            \
        } lanes = {value};                                                                         \
        if (!at.skip && at.count == W)                                                             \
            SAVE(lanes.all, pointer + at.i);                                                       \
        else                                                                                       \
            EACH_LANE(lane)                                                                        \
        if (lane >= at.skip && lane < at.count) pointer[at.i + (int)lane] = lanes.at[lane];        \
    }
