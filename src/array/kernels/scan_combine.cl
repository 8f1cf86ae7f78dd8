// What a scan computes. Elements of type E are added if SUM, multiplied if PRODUCT, and else given
// to the user's expression. A run of elements comes to a value of type S, which if SEGMENTED also
// tells whether a segment starts in the run, and then covers only the last one.

#if SUM
#define OPERATE(a, b) ((a) + (b))
#elif PRODUCT && COMPLEX
#define OPERATE(a, b) (E)((a).x * (b).x - (a).y * (b).y, (a).x * (b).y + (a).y * (b).x)
#elif PRODUCT
#define OPERATE(a, b) ((a) * (b))
#else
#define OPERATE lcl_combine
#endif

typedef union {
    uint words[4];
    E value;
} neutral_t;

#define NEUTRAL ((neutral_t){{NEUTRAL_0, NEUTRAL_1, NEUTRAL_2, NEUTRAL_3}}.value)

#if SEGMENTED
typedef struct {
    E value;
    FLAG restarts; // as large as the value, because Rusticl mishandles padding
} S;
#define RUN(value, restarts) ((S){value, restarts})
#define VALUE_OF(run) (run).value
#define RESTARTS(run) (run).restarts
#else
typedef E S;
#define RUN(value, restarts) (value)
#define VALUE_OF(run) (run)
#define RESTARTS(run) 0
#endif

#define IDENTITY RUN(NEUTRAL, 0)

INLINE S combine(S a, S b) {
    E both = OPERATE(VALUE_OF(a), VALUE_OF(b));
    return RUN(RESTARTS(b) ? VALUE_OF(b) : both, RESTARTS(a) | RESTARTS(b));
}

// Moves `recent` into `total`. What a float sum loses by rounding is left in `recent`, for the next
// time, so that small terms count however large the total grows.
INLINE void carry_over(S *total, S *recent) {
    S earlier = *total, later = *recent;
    *total = combine(earlier, later);
    *recent = IDENTITY;
#if SUM
    E before = VALUE_OF(earlier), added = VALUE_OF(later), sum = VALUE_OF(*total);
    E taken = sum - before, lost = (before - (sum - taken)) + (added - taken);
    if (!RESTARTS(later)) VALUE_OF(*recent) = lost != (E)0 && lost == lost ? lost : NEUTRAL;
#endif
}
