/* The OpenCL C for powers, as operations.h describes it. All of it serves floats and doubles alike,
 * so it has no literal that is a double. */
#ifndef LCL_ARRAY_GRAPH_POWER_CODE_H
#define LCL_ARRAY_GRAPH_POWER_CODE_H

/* $b is a small multiple of a half, and the same in every lane. For a negative one, the product is
 * scaled to stay in range wherever its reciprocal is. */
#define SMALL_POWER                                                                                \
    "union { int$W all; int at[$L]; } halves = {convert_int$W($b + $b)};"                          \
    "int n = halves.at[0]; $T x = $a, one = ($T)1;"                                                \
    "if (n < 0) one = fabs(x) > ($T)1 ? ($T)0x1p-64f : ($T)0x1p64f;"                               \
    "$T p = one;"                                                                                  \
    "if (n & 1) { x = x == ($T)0 || x == -($T)INFINITY ? fabs(x) : x; p *= sqrt(x); }"             \
    "_Pragma(\"unroll 1\") for (uint i = abs(n) / 2; i > 0; i--) p *= x;"                          \
    "if (n < 0) p = one / p;"                                                                      \
    "$r = p;"

/* In what follows, a name that ends in _low has what rounding took from its namesake. */
#define EITHER(for_float, for_double) "($N == 32 ? " #for_float " : " #for_double ")"
#define FRACTION_BITS EITHER(23, 52)
#define BIAS EITHER(127, 1023)
#define TWO_TO(whole) "as_$T((" whole " + ($I)" BIAS ") << " FRACTION_BITS ")"

/* Any exponent times ln2 is exact. Adding `shifter` rounds to a whole number, in the last bits. */
#define POWER_CONSTANTS                                                                            \
    "const $T ln2 = ($T)0x1.62e4p-1f + ($T)" EITHER(                                               \
        0, 0x1.7f7dp-20f) ";"                                                                      \
                          "const $T ln2_low = $N == 32 ? ($T)0x1.7f7d1cp-20f : "                   \
                          "($T)0x1.cf79acp-40f - ($T)0x1.b0e264p-67f;"                             \
                          "const $T shifter = ($T)" EITHER(0x1.8p23f, 0x1.8p52f) ";"

/* From x, finite and above 0, to its logarithm h. With x = m * 2^e and s = (m - 1) / (m + 1), that
 * is e * ln2 + 2 * s + s^3 * c, where c = 2/3 + 2/5 * s^2 + 2/7 * s^4 + ... */
#define LONG_LOGARITHM                                                                             \
    "$T lifted = x < ($T)0x1p-100f ? ($T)64 : ($T)0, m = x < ($T)0x1p-100f ? x * ($T)0x1p64f : x;" \
    "$I twos = (as_$I(m) - as_$I(($T)M_SQRT1_2_F)) >> " FRACTION_BITS ";"                          \
    "m = as_$T(as_$I(m) - (twos << " FRACTION_BITS "));"                                           \
    "$T e = as_$T(twos + as_$I(shifter)) - shifter - lifted;"                                      \
    "$T f = m - ($T)1, d = f + ($T)2, d_low = (($T)2 - d) + f, inverse = ($T)1 / d;"               \
    "$T s = f * inverse, s_low = (fma(-s, d, f) - s * d_low) * inverse;"                           \
    "$T z = s * s, z_low = fma(s, s, -z) + (s + s) * s_low, rest = ($T)0;"                         \
    "_Pragma(\"unroll\") for (int i = " EITHER(                                                    \
        13,                                                                                        \
        25) "; i > 3; i -= 2)"                                                                     \
            "rest = z * (rest + ($T)2 / ($T)i);"                                                   \
            "const $T thirds = ($T)2 / ($T)3, thirds_low = fma(($T)-3, thirds, ($T)2) / ($T)3;"    \
            "$T c = thirds + rest, c_low = (thirds - c) + rest + thirds_low + z_low * ($T)0.4f;"   \
            "$T cube = z * s, cube_low = fma(z, s, -cube) + z * s_low + z_low * s;"                \
            "$T w = cube * c, w_low = fma(cube, c, -w) + cube * c_low + cube_low * c;"             \
            "$T first = e * ln2 + (s + s), sum = first + w;"                                       \
            "$T sum_low = ((e * ln2 - first) + (s + s)) + ((first - sum) + w) +"                   \
            "(w_low + (s_low + s_low)) + e * ln2_low;"                                             \
            "$T h = sum + sum_low, h_low = (sum - h) + sum_low;"

/* From t to its exponential p, as 2^k * (1 + u + u^2 * q). Each half of k has a normal 2^k. */
#define LONG_EXPONENTIAL                                                                           \
    "const $T most = ($T)" EITHER(                                                                 \
        120, 800) ";"                                                                              \
                  "t_low = fabs(t) < most ? t_low : ($T)0;"                                        \
                  "t = t > most ? most : t < -most ? -most : t;"                                   \
                  "$T shifted = t * ($T)M_LOG2E_F + shifter, k = shifted - shifter;"               \
                  "$T near = t - k * ln2, far = t_low - k * ln2_low, u = near + far, u_low = "     \
                  "(near - u) + far;"                                                              \
                  "$T q = ($T)0, factorial = ($T)" EITHER(                                         \
                      40320, 87178291200) ";"                                                      \
                                          "_Pragma(\"unroll\") for (int i = " EITHER(              \
                                              8, 14) "; i > 1; factorial /= ($T)i, i--)"           \
                                                     "q = fma(q, u, ($T)1 / factorial);"           \
                                                     "$T p = ($T)1 + u; p += ((($T)1 - p) + u) + " \
                                                     "fma(u * u, q, u_low * p);"                   \
                                                     "$I all_twos = as_$I(shifted) - "             \
                                                     "as_$I(shifter), some_twos = all_twos >> 1;"  \
                                                     "p = p * " TWO_TO("some_twos") " * " TWO_TO(  \
                                                         "all_twos - some_twos") ";"

/* From y and y_low to p = |$a|^y, with no branch. A result that the type can hold is exact. */
#define MAGNITUDE_OF_POWER                                                                         \
    POWER_CONSTANTS                                                                                \
    "$T x = fabs($a);" LONG_LOGARITHM "h = x == ($T)0 ? -($T)INFINITY : x < ($T)INFINITY ? h : x;" \
    "$T t = y * h, t_low = fma(y, h, -t) + y * h_low + y_low * h;" LONG_EXPONENTIAL

#define HAS_SIGN "as_$I($a) < ($I)0"
#define N_IS_ODD "convert_$I(n & 1) != ($I)0"

#define OWN_POW                                                                                    \
    "$T y = $b, y_low = ($T)0;" MAGNITUDE_OF_POWER                                                 \
    "p = y == ($T)0 || $a == ($T)1 || (x == ($T)1 && y == y) ? ($T)1 : p;"                         \
    "$T halved = y * ($T)0.5f;"                                                                    \
    "p = " HAS_SIGN " && rint(y) == y && rint(halved) != halved ? -p : p;"                         \
    "$r = $a < ($T)0 && x < ($T)INFINITY && rint(y) != y ? ($T)NAN : p;"

#define OWN_POWR "$T y = $b, y_low = ($T)0;" MAGNITUDE_OF_POWER "$r = $a < ($T)0 ? ($T)NAN : p;"

/* These two follow the declaration of n. */
#define OWN_POWN                                                                                   \
    "$T y = convert_$T(n), y_low = ($T)0;" MAGNITUDE_OF_POWER                                      \
    "$r = y == ($T)0 ? ($T)1 : " HAS_SIGN " && " N_IS_ODD " ? -p : p;"

#define OWN_ROOTN                                                                                  \
    "$T degree = convert_$T(n), y = ($T)1 / degree, y_low = fma(-y, degree, ($T)1) * "             \
    "y;" MAGNITUDE_OF_POWER "p = degree == ($T)0 ? ($T)NAN : p;"                                   \
    "$r = " N_IS_ODD " ? (" HAS_SIGN " ? -p : p) : $a < ($T)0 ? ($T)NAN : p;"

#endif
