/* Functions of complex numbers, whose parts are of type T: floats if SINGLE, or doubles, or vectors
 * of those, with I for their masks. So they choose among results and do not branch. Cuts, zeros,
 * infinities and NaN are as in Annex G of C. F makes the names. */
#if SINGLE
#define EITHER(for_float, for_double) ((T)for_float##f)
#define MATH(name) ((T)M_##name##_F)
#else
#define EITHER(for_float, for_double) ((T)for_double)
#define MATH(name) ((T)M_##name)
#endif
#define Z F(pair)
#define IS_INFINITE(a) (fabs(a) == (T)INFINITY)
#define IS_FINITE(a) (fabs(a) < (T)INFINITY)
#define OVERFLOWS_EXP EITHER(88., 709.)
#define DWARFS_ONE EITHER(0x1p24, 0x1p53)

typedef struct {
    T x, y;
} Z;

INLINE Z F(choose)(I mask, Z a, Z b) {
    return (Z){mask ? a.x : b.x, mask ? a.y : b.y};
}

INLINE Z F(swapped)(Z z) {
    return (Z){z.y, z.x};
}

INLINE Z F(scaled)(Z z, T factor) {
    return (Z){z.x * factor, z.y * factor};
}

INLINE Z F(multiply)(Z a, Z b) {
    return (Z){a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

/* Smith's way, which divides by the greater part first. */
INLINE Z F(divide)(Z a, Z b) {
    const I plain = fabs(b.x) >= fabs(b.y), by_zero = b.x == 0 && b.y == 0;
    const T greater = plain ? b.x : b.y, lesser = plain ? b.y : b.x;
    const T ratio = lesser / greater, scale = (T)1 / (greater + lesser * ratio);
    const Z turned = F(choose)(plain, (Z){a.x + a.y * ratio, a.y - a.x * ratio},
                               (Z){a.x * ratio + a.y, a.y * ratio - a.x});
    return F(choose)(by_zero, F(scaled)(a, (T)INFINITY), F(scaled)(turned, scale));
}

/* An even power of two, or with `sign` -1 its inverse, that brings the parts to where their squares
 * are in range. */
INLINE T F(scale_for)(Z z, int sign) {
    const T size = fmax(fabs(z.x), fabs(z.y)), up = EITHER(0x1p100, 0x1p700), down = (T)1 / up;
    return size > EITHER(0x1p50, 0x1p350)     ? (sign > 0 ? down : up)
           : size < EITHER(0x1p-50, 0x1p-350) ? (sign > 0 ? up : down)
                                              : (T)1;
}

INLINE T F(length)(Z z) {
    return IS_INFINITE(z.x) || IS_INFINITE(z.y) ? (T)INFINITY : sqrt(fma(z.x, z.x, z.y * z.y));
}

INLINE T F(abs)(Z z) {
    return F(length)(F(scaled)(z, F(scale_for)(z, 1))) * F(scale_for)(z, -1);
}

INLINE Z F(sign)(Z z) {
    const Z fitted = F(scaled)(z, F(scale_for)(z, 1));
    const T size = F(length)(fitted);
    const Z axis = {IS_INFINITE(z.x) ? copysign((T)1, z.x) : (T)0,
                    IS_INFINITE(z.y) ? copysign((T)1, z.y) : (T)0};
    const I on_axis = size == 0 || IS_INFINITE(z.x) != IS_INFINITE(z.y);
    return F(choose)(on_axis, axis, (Z){fitted.x / size, fitted.y / size});
}

INLINE Z F(sqrt)(Z z) {
    const Z fitted = F(scaled)(z, F(scale_for)(z, 1));
    const T root = sqrt((fabs(fitted.x) + F(length)(fitted)) * (T)0.5f) * sqrt(F(scale_for)(z, -1));
    const T other = root == 0 ? z.y : z.y / (root + root);
    const Z result = F(choose)(z.x < 0, (Z){fabs(other), copysign(root, z.y)}, (Z){root, other});
    return F(choose)(IS_INFINITE(z.y), (Z){(T)INFINITY, z.y}, result);
}

/* `size` times `again` is the result's. Their product may overflow where that of a part does not.
 */
INLINE Z F(polar)(T size, T again, T angle) {
    const T x = size * F(real_cos)(angle) * again, y = size * F(real_sin)(angle) * again;
    return (Z){x, angle == 0 ? angle : y};
}

INLINE Z F(exp)(Z z) {
    const I large = z.x > OVERFLOWS_EXP;
    const T size = exp(large ? z.x * (T)0.5f : z.x);
    const Z limit = {size, z.x < 0 ? copysign((T)0, z.y) : (T)NAN};
    return F(choose)(IS_INFINITE(z.x) && !IS_FINITE(z.y), limit,
                     F(polar)(size, large ? size : (T)1, z.y));
}

INLINE Z F(exp2)(Z z) {
    return F(exp)(F(scaled)(z, MATH(LN2)));
}

INLINE Z F(exp10)(Z z) {
    return F(exp)(F(scaled)(z, MATH(LN10)));
}

INLINE Z F(expm1)(Z z) {
    const Z whole = F(exp)(z);
    const T sine = F(real_sin)(z.y * (T)0.5f), drop = (sine + sine) * sine;
    return (Z){fabs(z.x) < 1 ? fma(expm1(z.x), (T)1 - drop, (T)0 - drop) : whole.x - (T)1, whole.y};
}

/* Near the unit circle, the digits are in how far the square of the size is from 1. */
INLINE T F(log_abs)(Z z) {
    const T scale = F(scale_for)(z, 1), shift = EITHER(100., 700.) * MATH(LN2);
    const T a = fmax(fabs(z.x), fabs(z.y)), b = fmin(fabs(z.x), fabs(z.y));
    const T aa = a * a, bb = b * b, beyond = (aa - (T)1 + bb) + (fma(a, a, -aa) + fma(b, b, -bb));
    const T size = F(length)(F(scaled)(z, scale)), square = (T)1 + beyond;
    const I near = scale == 1 && size > (T)0.75f && size < (T)1.5f;
    const T rough = log(near ? square : size);
    return near ? (rough + (beyond - (square - (T)1)) / square) * (T)0.5f
                : rough + (scale < 1   ? shift
                           : scale > 1 ? -shift
                                       : (T)0);
}

INLINE Z F(log)(Z z) {
    return (Z){F(log_abs)(z), atan2(z.y, z.x)};
}

INLINE Z F(log2)(Z z) {
    return F(scaled)(F(log)(z), MATH(LOG2E));
}

INLINE Z F(log10)(Z z) {
    return F(scaled)(F(log)(z), MATH(LOG10E));
}

INLINE Z F(log1p)(Z z) {
    const Z whole = F(log)((Z){z.x + (T)1, z.y});
    const T near = log1p(fma(z.x, z.x + (T)2, z.y * z.y)) * (T)0.5f;
    return (Z){fabs(z.x) < (T)0.5f && fabs(z.y) < (T)0.5f ? near : whole.x, whole.y};
}

/* Whole exponents below 100 take only products, so that the square of i is just -1. */
INLINE Z F(pow)(Z a, Z b) {
    const I whole = b.y == 0 && b.x == trunc(b.x) && fabs(b.x) < 100;
    const Z one = {(T)1, (T)0};
    Z result = one, square = a;
    I started = 0;
    for (T left = whole ? fabs(b.x) : (T)0; SOME((I)(left > 0)); left = trunc(left * (T)0.5f)) {
        const I odd = trunc(left * (T)0.5f) * (T)2 != left;
        result = F(choose)(odd, F(choose)(started, F(multiply)(result, square), square), result);
        started |= odd;
        square = F(multiply)(square, square);
    }
    result = F(choose)(b.x < 0, F(divide)(one, result), result);
    if (SOME((I)!whole)) result = F(choose)(whole, result, F(exp)(F(multiply)(b, F(log)(a))));
    const T of_zero = b.x > 0 ? (T)0 : (T)NAN;
    return F(choose)(a.x == 0 && a.y == 0 && (b.x != 0 || b.y != 0), (Z){of_zero, of_zero}, result);
}

/* sinh if `odd`, and else cosh. */
INLINE Z F(hyperbolic)(Z z, bool odd) {
    const I large = fabs(z.x) > OVERFLOWS_EXP;
    const T root = exp(fabs(z.x) * (T)0.5f), again = large ? root : (T)1;
    const T even_part = large ? root * (T)0.5f : cosh(z.x),
            odd_part = large ? copysign(root * (T)0.5f, z.x) : sinh(z.x);
    T x = (odd ? odd_part : even_part) * F(real_cos)(z.y) * again,
      y = (odd ? even_part : odd_part) * F(real_sin)(z.y) * again;
    const I lost = !IS_FINITE(z.y), stays_zero = lost && z.x == 0;
    x = lost && IS_INFINITE(z.x) ? (T)INFINITY : x;
    y = z.y == 0 ? (odd ? z.y : copysign((T)1, z.x) * z.y) : y;
    return odd ? (Z){stays_zero ? z.x : x, y} : (Z){x, stays_zero ? (T)0 : y};
}

INLINE Z F(sinh)(Z z) {
    return F(hyperbolic)(z, true);
}

INLINE Z F(cosh)(Z z) {
    return F(hyperbolic)(z, false);
}

/* This and the inverse functions have Kahan's formulas, which cancel no digits. */
INLINE Z F(tanh)(Z z) {
    const T t = F(real_tan)(z.y), secant = fma(t, t, (T)1), s = sinh(z.x),
            d = fma(secant * s, s, (T)1);
    const Z near = {secant * sqrt(fma(s, s, (T)1)) * s / d, t / d},
            far = {copysign((T)1, z.x), (T)4 * t / secant * exp((T)-2 * fabs(z.x))},
            lost = {IS_INFINITE(z.x) ? far.x
                    : z.x == 0       ? z.x
                                     : (T)NAN,
                    IS_INFINITE(z.x) ? copysign((T)0, z.y) : (T)NAN};
    const Z result =
        F(choose)(IS_FINITE(z.y), F(choose)(fabs(z.x) > EITHER(10., 22.), far, near), lost);
    return (Z){result.x, z.y == 0 ? z.y : result.y};
}

INLINE Z F(sin)(Z z) {
    return F(swapped)(F(sinh)(F(swapped)(z)));
}

INLINE Z F(cos)(Z z) {
    return F(cosh)((Z){-z.y, z.x});
}

INLINE Z F(tan)(Z z) {
    return F(swapped)(F(tanh)(F(swapped)(z)));
}

/* asin if `sine`, and else acos. */
INLINE Z F(arc)(Z z, bool sine) {
    const Z a = F(sqrt)((Z){(T)1 - z.x, -z.y}), b = F(sqrt)((Z){(T)1 + z.x, z.y});
    const I far = F(abs)(z) > DWARFS_ONE;
    const T height = copysign(far ? F(log_abs)(z) + MATH(LN2) : asinh(a.x * b.y - a.y * b.x), z.y);
    if (sine)
        return (Z){z.x == 0 ? z.x : atan2(z.x, far ? fabs(z.y) : a.x * b.x - a.y * b.y), height};
    const T angle = atan2(far ? fabs(z.y) : a.x, far ? z.x : b.x);
    return (Z){z.x == 0 ? MATH(PI_2) : far ? angle : angle + angle, -height};
}

INLINE Z F(asin)(Z z) {
    return F(arc)(z, true);
}

INLINE Z F(acos)(Z z) {
    return F(arc)(z, false);
}

INLINE Z F(asinh)(Z z) {
    return F(swapped)(F(asin)(F(swapped)(z)));
}

INLINE Z F(acosh)(Z z) {
    const Z w = F(acos)(z);
    return (Z){fabs(w.y), copysign(w.x, z.y)};
}

INLINE Z F(atanh)(Z z) {
    const T x = fabs(z.x), gap = (T)1 - x, size = F(abs)(z);
    const T near = gap == 0 && fabs(z.y) < (T)1 / DWARFS_ONE
                       ? (MATH(LN2) - log(fabs(z.y))) * (T)0.5f
                       : log1p((T)4 * x / fma(gap, gap, z.y * z.y)) * (T)0.25f;
    const T angle = atan2(z.y + z.y, fma(gap, (T)1 + x, (T)0 - z.y * z.y)) * (T)0.5f;
    const T real = x == 0 || IS_INFINITE(size) ? (T)0 : size > DWARFS_ONE ? x / size / size : near;
    return (Z){copysign(real, z.x),
               size > DWARFS_ONE && z.y == z.y ? copysign(MATH(PI_2), z.y) : angle};
}

INLINE Z F(atan)(Z z) {
    return F(swapped)(F(atanh)(F(swapped)(z)));
}

#undef F
#undef SINGLE
#undef T
#undef I
#undef SOME
#undef EITHER
#undef MATH
#undef Z
