/* Vectors of complex numbers, whose parts are of type PART. A value, of type PAIRS, has the real
 * parts in x and the imaginary ones in y. In memory they alternate. */
#define PAIR JOIN(PART, 2)
#define STORED JOIN(stored_, PAIRS)
#define NAMED(function) JOIN(function##_, PAIRS)

#if W == 1
typedef PAIR PAIRS, STORED;

INLINE PAIRS NAMED(spread)(PAIR z) {
    return z;
}

INLINE PAIRS NAMED(split)(STORED z) {
    return z;
}

INLINE STORED NAMED(join)(PAIRS z) {
    return z;
}
#else
typedef struct {
    VECTOR(PART) x, y;
} PAIRS;

typedef struct {
    VECTOR(PART) first, second;
} STORED;

INLINE PAIRS NAMED(spread)(PAIR z) {
    return (PAIRS){(VECTOR(PART))(z.x), (VECTOR(PART))(z.y)};
}

#ifdef UNOPTIMISED /* Oclgrind's check for uninitialised values crashes on the swizzles below */
INLINE PAIRS NAMED(split)(STORED z) {
    PAIRS parts;
    for (uint i = 0; i < 2 * W; i++) ((PART *)&parts)[i % 2 * W + i / 2] = ((PART *)&z)[i];
    return parts;
}

INLINE STORED NAMED(join)(PAIRS z) {
    STORED both;
    for (uint i = 0; i < 2 * W; i++) ((PART *)&both)[i] = ((PART *)&z)[i % 2 * W + i / 2];
    return both;
}
#else
INLINE PAIRS NAMED(split)(STORED z) {
    return (PAIRS){(VECTOR(PART))(z.first.even, z.second.even),
                   (VECTOR(PART))(z.first.odd, z.second.odd)};
}

INLINE STORED NAMED(join)(PAIRS z) {
    STORED both = {z.x, z.y};
    both.first.even = z.x.lo, both.first.odd = z.y.lo;
    both.second.even = z.x.hi, both.second.odd = z.y.hi;
    return both;
}
#endif

INLINE STORED NAMED(LOAD)(global const PAIR *from) {
    global const PART *parts = (global const PART *)from;
    return (STORED){LOAD(parts), LOAD(parts + W)};
}

INLINE void NAMED(SAVE)(STORED z, global PAIR *to) {
    global PART *parts = (global PART *)to;
    SAVE(z.first, parts);
    SAVE(z.second, parts + W);
}

INLINE void NAMED(STREAM)(STORED z, global STORED *to) {
    STREAM(z.first, &to->first);
    STREAM(z.second, &to->second);
}
#endif

/* As SAVE_LANES. */
INLINE void NAMED(save_lanes)(PAIRS z, global PAIR *to, uint skip, uint count) {
    const union {
        STORED all;
        PAIR at[W];
    } lanes = {NAMED(join)(z)};
    EACH_LANE(lane) if (lane >= skip && lane < count) to[lane] = lanes.at[lane];
}

#undef PART
#undef PAIRS
#undef PAIR
#undef STORED
#undef NAMED
