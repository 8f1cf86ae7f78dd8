// What a scan computes: values of type S are added if SUM, and else given to the user's expression.

#if SUM
#define combine(a, b) ((S)((a) + (b)))
#else
#define combine lcl_combine
#endif

typedef union {
    ulong bits;
    S value;
} bits_t;

#define IDENTITY ((bits_t){(ulong)IDENTITY_HIGH << 32 | IDENTITY_LOW}.value)

// Moves `recent` into `total`. What a float sum loses by rounding is left in `recent`, for the next
// time, so that small terms count however large the total grows.
INLINE void carry_over(S *total, S *recent) {
    S before = *total, added = *recent;
    *total = combine(before, added);
    *recent = IDENTITY;
#if SUM
    S taken = *total - before, lost = (before - (*total - taken)) + (added - taken);
    if (lost != 0 && lost == lost) *recent = lost;
#endif
}
