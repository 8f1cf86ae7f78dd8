// What the scatter kernels share. Each sends `count` rows of INNER amounts, of type A, to the rows
// of a target that the keys in input 0 name, and does so in each of OUTER slabs. Keys are indices,
// or if COUNTING, values to put in bins. With a `pitch`, the target is NEUTRAL scratch: copies that
// far apart, for `merge` to combine.

INLINE A updated(A old, A amount) {
    return UPDATE;
}

// The amount that changes nothing.
#define NEUTRAL                                                                                    \
    ((union {                                                                                      \
        ulong bits;                                                                                \
        A value;                                                                                   \
    }){(ulong)NEUTRAL_HIGH << 32 | NEUTRAL_LOW})                                                   \
        .value

#if COUNTING
#define AMOUNT(i) 1
#define CARRIES ((global A *)0)
#else
#define KEY_PARAMS , global A *carries
#define ROW_OF(key) row_of(key, rows)
#define AMOUNT(i) (A) VALUE1(i, 1)
#define CARRIES carries
#endif

// Where the target has its elements, by their places in row-major order. It has no AXES if packed.
typedef struct {
    struct {
        index_t length, stride;
    } axes[AXES ? AXES : 1];
} layout_t;

INLINE index_t place_in(layout_t layout, index_t at) {
    index_t place = 0;
#pragma unroll
    for (int axis = AXES - 1; axis > 0; axis--) {
        index_t outer = at / layout.axes[axis].length;
        place += (at - outer * layout.axes[axis].length) * layout.axes[axis].stride;
        at = outer;
    }
    return AXES ? place + at * layout.axes[0].stride : at;
}
// A negative stride wraps round, so add this to `start` before a pointer.
#define PLACE(at) place_in(layout, at)

#define SCATTER_PARAMS                                                                             \
    PARAMS, global A *target, index_t start, index_t count, index_t any_outer, index_t any_inner,  \
        index_t rows, index_t pitch, layout_t layout KEY_PARAMS
#define OUTER (SLABS ? any_outer : 1)
#define INNER (FLAT ? 1 : any_inner)
#define TOTAL (OUTER * count * INNER)

// Of the amount at `i`: the number of its key, and its place in row-major order if that names
// `row`.
#define KEY_AT(i) (SLABS ? (i) / INNER % count : (i) / INNER)
#define DESTINATION(i, row)                                                                        \
    (((SLABS ? (i) / INNER / count * rows : 0) + (row)) * INNER + (i) % INNER)

#if FLOATING
// Once a float sum has outgrown its amounts, what each addition loses goes to a carry beside it.
// The carries are packed, and are added to the target at the end.
#define OUTGROWN(sum, amount) (fabs(sum) > 16 * fabs(amount))

INLINE A lost_in(A sum, A amount) {
    A lost = amount - ((sum + amount) - sum);
    return isfinite(lost) ? lost : 0;
}
#endif

#if CARRYING
#define ADD_ALONE(sum, has_carry, carry, amount)                                                   \
    do {                                                                                           \
        A old = sum, term = amount;                                                                \
        if (has_carry && OUTGROWN(old, term)) {                                                    \
            term += carry;                                                                         \
            carry = lost_in(old, term);                                                            \
        }                                                                                          \
        sum = old + term;                                                                          \
    } while (0)
#else
#define ADD_ALONE(sum, has_carry, carry, amount) sum = updated(sum, amount)
#endif

// Reports a bad index in the last word of the first copy, which is padding. No NEUTRAL has a
// word of 1.
#define MARK_STRAY()                                                                               \
    if (!COUNTING && pitch) atomic_xchg((global uint *)(target + pitch) - 1, 1)

#if !STORING
kernel void merge(global STORED *target, index_t start, index_t size, global const A *sums,
                  index_t pitch, index_t copies, layout_t layout) {
    index_t i = get_global_id(0);
    if (i >= size) return;
    A sum = sums[i];
    for (index_t copy = 1; copy < copies; copy++) sum = updated(sum, sums[copy * pitch + i]);
    target += start + PLACE(i);
    if (sum != NEUTRAL) *target = BOOLEAN ? updated(*target, sum) != 0 : updated(*target, sum);
}
#endif
