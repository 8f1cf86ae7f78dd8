#include "array/graph/operations.h"

#include "array/graph/power_code.h"

/* A comparison gives 1 for scalars and -1 for vectors. */
#define TRUTH(condition) "$r = convert_$R(" condition ") & ($R)1;"
/* Signed overflow is undefined, and NumPy wraps. */
#define WRAPPED(a, symbol, b) "as_$T(($U)(as_$U(" a ") " symbol " as_$U(" b ")))"
#define NEGATED WRAPPED("($T)0", "-", "$a")
#define PLAIN(symbol) "$r = $a " symbol " $b;"

#define BOTH_PARTS(symbol) .for_complex = PLAIN(symbol) "$r' = $a' " symbol " $b';"
#define EACH_PART(function) .for_complex = "$r = " function "($a); $r' = " function "($a');"
#define A_PAIR "(pair$F){$a, $a'}"
#define B_PAIR "(pair$F){$b, $b'}"
#define GIVES_PAIR(call) .for_complex = "pair$F z = " call "; $r = z.x; $r' = z.y;"
#define COMPLEX(name) GIVES_PAIR(name "$F(" A_PAIR ")")
#define COMPLEX2(name) GIVES_PAIR(name "$F(" A_PAIR ", " B_PAIR ")")

/* Dividing by 0, or the least number by -1, traps on a CPU. */
#define SAFE_DIVISOR "$T d = $b == ($T)0 || $b == ($T)-1 ? ($T)1 : $b;"
#define SAFE_UNSIGNED_DIVISOR "$T d = $b == ($T)0 ? ($T)1 : $b;"
#define QUOTIENT "QUOTIENT_$N($T, $W, $a, d)"
#define OPPOSITE_SIGNS "m != ($T)0 && (m < ($T)0) != ($b < ($T)0)"
/* Given m = fmod(a, b), a - m is a whole multiple of b. The subtraction rounds, and a division may
 * be off by 2.5 ulp, so the exact remainder of the first estimate mends it. */
#define FLOAT_FLOOR_DIVIDE                                                                         \
    "$T q = rint(($a - m) / $b), off = rint((fma(-q, $b, $a) - m) / $b);"                          \
    "off = fabs(off) < ($T)INFINITY ? off : ($T)0;"                                                \
    "q += " OPPOSITE_SIGNS " ? off - ($T)1 : off;"                                                 \
    "$T sign = copysign(($T)1, $b);"                                                               \
    "$r = $b == ($T)0 ? $a * sign * ($T)INFINITY : q == ($T)0 ? copysign(q, $a) * sign : q;"
#define SIGNED_FLOOR_DIVIDE                                                                        \
    SAFE_DIVISOR "$T q = " QUOTIENT ", m = $a - q * d;"                                            \
                 "$r = $b == ($T)0 ? ($T)0 : $b == ($T)-1 ? " NEGATED " : " OPPOSITE_SIGNS         \
                 " ? q - ($T)1 : q;"
#define FLOAT_MODULO "$r = m == ($T)0 ? copysign(($T)0, $b) : " OPPOSITE_SIGNS " ? m + $b : m;"

/* Both declare m as fmod(a, divisor), the second without the driver's own. What a rounded quotient
 * leaves over is exact, and each round takes up to 53 bits off it; `e` is a multiple of the divisor
 * that keeps the quotient finite. */
#define FLOAT_REST(divisor) "$T m = fmod($a, " divisor ");"
#define DOUBLE_REST(divisor)                                                                       \
    "$T d = fabs(" divisor "), m = fabs($a) < ($T)INFINITY && d > ($T)0 ? fabs($a) : ($T)NAN;"     \
    "while (ANY$W(fabs(m) >= d ? ($I)-1 : ($I)0)) {"                                               \
    "$T e = fabs(m) * 0x1p-900 > d ? d * 0x1p900 : d;"                                             \
    "e = fabs(m) * 0x1p-900 > e ? e * 0x1p900 : e;"                                                \
    "m = fabs(m) >= d ? fma(-trunc(m / e), e, m) : m; }"                                           \
    "m = copysign(m < ($T)0 ? m + d : m, $a);"
#define DOUBLE_REMAINDER                                                                           \
    DOUBLE_REST("$b + $b")                                                                         \
    "$T b = fabs($b), n = fabs(m), less = n - b;"                                                  \
    "$r = copysign(($T)1, $a) * (n + n > b ? (less + less >= b ? less - b : less) : n);"

#define NO_REMAINDER(code) .detour = {LCL_WRONG_DOUBLE_REMAINDERS, LCL_FLOAT64, code}

/* Declares the sine s and cosine c of what is left of $a after its quarter turns, which are counted
 * in the last bits of `turns`. Each is within 2 ulp for angles up to 2^16. */
#define QUARTER_TURNS                                                                              \
    "$T k = fma($a, ($T)0x1.45f306p-1f, ($T)0x1.8p23f); $I turns = as_$I(k); k -= ($T)0x1.8p23f;"  \
    "$T x = fma(k, ($T)-0x1.921fb6p0f, $a); x = fma(k, ($T)0x1.777a5cp-25f, x);"                   \
    "x = fma(k, ($T)0x1.ee59dap-50f, x); $T z = x * x;"                                            \
    "$T s = fma(fma(($T)-0x1.992f54p-13f, z, ($T)0x1.1107p-7f), z, ($T)-0x1.555544p-3f);"          \
    "$T c = fma(fma(($T)0x1.99d8d4p-16f, z, ($T)-0x1.6c0bf2p-10f), z, ($T)0x1.55554ap-5f);"        \
    "s = $a == ($T)0 ? $a : fma(s, z * x, x); c = fma(fma(c, z, ($T)-0.5f), z, ($T)1);"
#define IS_ODD "(turns & ($I)1) != ($I)0"
#define TURNED_SINE "$r = as_$T(as_$I(" IS_ODD " ? c : s) ^ (turns & ($I)2) << 30);"

/* The driver takes only the far angles. One from 2^23 sends its whole vector another way, so those
 * go apart from the rest. */
#define ANGULAR(name, near)                                                                        \
    FUNCTION(name, 1, LCL_REAL, LCL_DEAR_COST, "$r = " name "($a);", COMPLEX(name),                \
             .detour = {LCL_WRONG_VECTOR_ANGLES, LCL_FLOAT32,                                      \
                        QUARTER_TURNS near                                                         \
                        "$I far = fabs($a) > ($T)0x1p16f ? ($I)-1 : ($I)0;"                        \
                        "if (ANY$W(far)) for (int round = 0; round < 2; round++) {"                \
                        "$I now = far & (fabs($a) >= ($T)0x1p23f ? ($I)-round : ($I)(round - 1));" \
                        "$r = now ? " name "(now ? $a : ($T)0) : $r; }"})

#define GAMMA(name, limit)                                                                         \
    FUNCTION(name, 1, LCL_REAL, LCL_DEAR_COST, "$r = " name "($a);",                               \
             .detour = {LCL_WRONG_GAMMA_LIMITS, LCL_FLOAT32, "$r = " limit " : " name "($a);"})

/* OpenCL takes a shift's count modulo the width, and NumPy shifts everything out. */
#define SHIFTS_OUT "as_$U($b) >= ($U)$N"

#define OPERATOR(name, symbol, rule, cost, ...)                                                    \
    { name, symbol, 2, rule, cost, .for_float = __VA_ARGS__ }
#define BITWISE(name, symbol) OPERATOR(name, symbol, LCL_KEEPS, 1, "", .for_signed = PLAIN(symbol))
#define COMPARISON(name, symbol, complex)                                                          \
    OPERATOR(name, symbol, LCL_TESTS, 1, TRUTH("$a " symbol " $b"),                                \
             .for_signed = TRUTH("$a " symbol " $b"), .for_complex = (complex))
#define FUNCTION(name, arity, rule, cost, ...)                                                     \
    { name, NULL, arity, rule, cost, .for_float = __VA_ARGS__ }
#define CHEAP(name) FUNCTION(name, 1, LCL_REAL, 1, "$r = " name "($a);")
#define MATH(name) FUNCTION(name, 1, LCL_REAL, LCL_DEAR_COST, "$r = " name "($a);")
#define ANALYTIC(name)                                                                             \
    FUNCTION(name, 1, LCL_REAL, LCL_DEAR_COST, "$r = " name "($a);", COMPLEX(name))
#define MATH2(name, cost) FUNCTION(name, 2, LCL_REAL, cost, "$r = " name "($a, $b);")
#define MATH3(name) FUNCTION(name, 3, LCL_REAL, 2, "$r = " name "($a, $b, $c);")
/* Declares n. NVIDIA converts a double NaN to the least int, and others to 0. */
#define WHOLE_EXPONENT "int$W n = convert_int$W_sat($b != $b ? ($T)0 : $b);"
#define OWN_POWER(code) .detour = {LCL_WRONG_VECTOR_POWERS | LCL_SLOW_POWERS, LCL_DTYPES, code}
#define POWER(name, own) "$r = " name "($a, $b);", OWN_POWER(own)
/* NVIDIA's first root of the largest float overflows. */
#define FIRST_POWER "$r = trunc($b) == ($T)1 ? $a : $r;"
#define WHOLE_POWER(name, own)                                                                     \
    FUNCTION(name, 2, LCL_REAL, 2 * LCL_DEAR_COST,                                                 \
             WHOLE_EXPONENT "$r = " name "($a, n);" FIRST_POWER, OWN_POWER(WHOLE_EXPONENT own))
/* NVIDIA's own has only a float's precision. */
#define SMOOTHSTEP                                                                                 \
    "$T t = clamp(($c - $a) / ($b - $a), ($T)0, ($T)1); $r = t * t * (($T)3 - t - t);"
#define ROUNDING(name)                                                                             \
    FUNCTION(name, 1, LCL_KEEPS, 1, "$r = " name "($a);", .for_signed = "$r = $a;")
#define TEST(name, ...) FUNCTION(name, 1, LCL_TESTS_REAL, 1, TRUTH(name "($a)"), __VA_ARGS__)
#define TEST_PARTS(name, symbol)                                                                   \
    TEST(name, .for_complex = TRUTH(name "($a) " symbol " " name "($a')"))
#define PART(name, real, complex)                                                                  \
    FUNCTION(name, 1, LCL_KEEPS, 0, "$r = " real ";", "$r = " real ";",                            \
             .for_complex = "$r = " complex ";", .gives_real = true)
/* As signed integers, the bits of halves are in order once the negative ones are mirrored. */
#define NEXT_HALF                                                                                  \
    "$I a = as_$I($a), b = as_$I($b), m = a & ($I)0x7fff, n = b & ($I)0x7fff;"                     \
    "$I from = a < ($I)0 ? -m : m, to = b < ($I)0 ? -n : n;"                                       \
    "$I next = m == ($I)0 ? b - n + ($I)1 : (from < to) == (a >= ($I)0) ? a + ($I)1 : a - ($I)1;"  \
    "$r = as_$T(($I)(max(m, n) > ($I)0x7c00 ? ($I)0x7e00 : from == to ? b : next));"
#define COUNT(name) FUNCTION(name, 1, LCL_NUMERIC, 1, "", .for_signed = "$r = " name "($a);")
#define CHOICE "$r = convert_$I($a) != ($I)0 ? $b : $c;"

const struct lcl_operation lcl_operations[] = {
    [LCL_ADD] = OPERATOR("__add", "+", LCL_KEEPS, 1, PLAIN("+"),
                         .for_signed = "$r = " WRAPPED("$a", "+", "$b") ";", .for_bool = PLAIN("|"),
                         BOTH_PARTS("+")),
    [LCL_SUBTRACT] = OPERATOR("__sub", "-", LCL_KEEPS, 1, PLAIN("-"),
                              .for_signed = "$r = " WRAPPED("$a", "-", "$b") ";", .for_bool = "",
                              BOTH_PARTS("-")),
    [LCL_MULTIPLY] = OPERATOR(
        "__mul", "*", LCL_KEEPS, 1, PLAIN("*"), .for_signed = "$r = " WRAPPED("$a", "*", "$b") ";",
        .for_complex = "$r = $a * $b - $a' * $b'; $r' = $a * $b' + $a' * $b;"),
    [LCL_DIVIDE] = OPERATOR("__div", "/", LCL_QUOTIENT, 3, PLAIN("/"), COMPLEX2("divide")),
    [LCL_POWER] = OPERATOR("__pow", "^", LCL_QUOTIENT, 2 * LCL_DEAR_COST, POWER("pow", OWN_POW),
                           COMPLEX2("pow")),
    [LCL_FLOOR_DIVIDE] = OPERATOR(
        "__idiv", "//", LCL_NUMERIC, LCL_DEAR_COST, FLOAT_REST("$b") FLOAT_FLOOR_DIVIDE,
        NO_REMAINDER(DOUBLE_REST("$b") FLOAT_FLOOR_DIVIDE), .for_signed = SIGNED_FLOOR_DIVIDE,
        .for_unsigned = SAFE_UNSIGNED_DIVISOR "$r = $b == ($T)0 ? ($T)0 : " QUOTIENT ";"),
    [LCL_MODULO] = OPERATOR("__mod", "%", LCL_NUMERIC, LCL_DEAR_COST, FLOAT_REST("$b") FLOAT_MODULO,
                            NO_REMAINDER(DOUBLE_REST("$b") FLOAT_MODULO),
                            .for_signed = SAFE_DIVISOR "$T m = $a - " QUOTIENT
                                                       " * d; $r = " OPPOSITE_SIGNS " ? m + d : m;",
                            .for_unsigned = SAFE_UNSIGNED_DIVISOR "$r = $a - " QUOTIENT " * d;"),
    [LCL_NEGATE] = {"__unm", "-", 1, LCL_KEEPS, 1, .for_float = "$r = -$a;", "$r = " NEGATED ";",
                    .for_bool = "", EACH_PART("-")},
    [LCL_AND] = BITWISE("__band", "&"),
    [LCL_OR] = BITWISE("__bor", "|"),
    [LCL_XOR] = OPERATOR("__bxor", "~", LCL_KEEPS, 1, "", .for_signed = PLAIN("^")),
    [LCL_NOT] = {"__bnot", "~", 1, LCL_KEEPS, 1, .for_float = "", "$r = ~$a;",
                 .for_bool = "$r = $a ^ ($T)1;"},
    [LCL_SHIFT_LEFT] =
        OPERATOR("__shl", "<<", LCL_NUMERIC, 1, "",
                 .for_signed = "$r = " SHIFTS_OUT " ? ($T)0 : " WRAPPED("$a", "<<", "$b") ";"),
    [LCL_SHIFT_RIGHT] = OPERATOR("__shr", ">>", LCL_NUMERIC, 1, "",
                                 .for_signed = "$r = $a >> (" SHIFTS_OUT " ? ($T)($N - 1) : $b);",
                                 .for_unsigned = "$r = " SHIFTS_OUT " ? ($T)0 : $a >> $b;"),
    [LCL_LESS] = COMPARISON("lt", "<", NULL),
    [LCL_LESS_EQUAL] = COMPARISON("le", "<=", NULL),
    [LCL_NOT_EQUAL] = COMPARISON("ne", "!=", TRUTH("$a != $b || $a' != $b'")),
    [LCL_EQUAL] = COMPARISON("eq", "==", TRUTH("$a == $b && $a' == $b'")),
    [LCL_GREATER] = COMPARISON("gt", ">", NULL),
    [LCL_GREATER_EQUAL] = COMPARISON("ge", ">=", NULL),
    [LCL_MINIMUM] = FUNCTION("minimum", 2, LCL_KEEPS, 1, "$r = $a < $b || $a != $a ? $a : $b;",
                             .for_signed = "$r = min($a, $b);"),
    [LCL_MAXIMUM] = FUNCTION("maximum", 2, LCL_KEEPS, 1, "$r = $a > $b || $a != $a ? $a : $b;",
                             .for_signed = "$r = max($a, $b);"),
    [LCL_WHERE] =
        FUNCTION("where", 3, LCL_CHOOSES, 1, CHOICE, .for_signed = CHOICE, .for_half = CHOICE,
                 .for_complex = CHOICE "$r' = convert_$I($a) != ($I)0 ? $b' : $c';"),
    [LCL_SQRT] = FUNCTION("sqrt", 1, LCL_REAL, 4, "$r = sqrt($a);", COMPLEX("sqrt")),
    [LCL_FLOOR] = ROUNDING("floor"),
    [LCL_FMA] = MATH3("fma"),
    [LCL_LOG] = ANALYTIC("log"),
    [LCL_LOG2] = ANALYTIC("log2"),
    [LCL_LOG10] = ANALYTIC("log10"),
    [LCL_ATAN] = ANALYTIC("atan"),
    [LCL_ATAN2] = MATH2("atan2", LCL_DEAR_COST),
    [LCL_POW] =
        FUNCTION("pow", 2, LCL_REAL, 2 * LCL_DEAR_COST, POWER("pow", OWN_POW), COMPLEX2("pow")),
    [LCL_POWN] = WHOLE_POWER("pown", OWN_POWN),
    [LCL_REAL_PART] = PART("real", "$a", "$a"),
    [LCL_IMAGINARY_PART] = PART("imag", "($T)0", "$a'"),
    [LCL_SIN] = ANGULAR("sin", TURNED_SINE),
    [LCL_COS] = ANGULAR("cos", "turns += ($I)1;" TURNED_SINE),
    [LCL_TAN] = ANGULAR("tan", "$r = (" IS_ODD " ? -c : s) / (" IS_ODD " ? s : c);"),
    FUNCTION("conj", 1, LCL_KEEPS, 1, "$r = $a;", "$r = $a;",
             .for_complex = "$r = $a; $r' = -$a';"),
    FUNCTION("angle", 1, LCL_REAL, LCL_DEAR_COST, "$r = atan2(($T)0, $a);",
             .for_complex = "$r = atan2($a', $a);", .gives_real = true),
    FUNCTION("abs", 1, LCL_KEEPS, 1, "$r = fabs($a);",
             .for_signed = "$r = $a < ($T)0 ? " NEGATED " : $a;", .for_unsigned = "$r = $a;",
             .for_complex = "$r = abs$F(" A_PAIR ");", .gives_real = true),
    FUNCTION("sign", 1, LCL_NUMERIC, 1,
             "$r = $a > ($T)0 ? ($T)1 : $a < ($T)0 ? ($T)-1 : $a != $a ? $a : ($T)0;",
             .for_signed = "$r = clamp($a, ($T)-1, ($T)1);", .for_unsigned = "$r = min($a, ($T)1);",
             COMPLEX("sign")),
    ROUNDING("ceil"),
    ROUNDING("trunc"),
    FUNCTION("round", 1, LCL_KEEPS, 1, "$r = rint($a);", .for_signed = "$r = $a;",
             EACH_PART("rint")),
    FUNCTION("rint", 1, LCL_REAL, 1, "$r = rint($a);", EACH_PART("rint")),
    CHEAP("fabs"),
    CHEAP("degrees"),
    CHEAP("radians"),
    MATH("rsqrt"),
    MATH("cbrt"),
    ANALYTIC("exp"),
    ANALYTIC("exp2"),
    ANALYTIC("exp10"),
    ANALYTIC("expm1"),
    ANALYTIC("log1p"),
    MATH("logb"),
    ANALYTIC("asin"),
    ANALYTIC("acos"),
    ANALYTIC("sinh"),
    ANALYTIC("cosh"),
    ANALYTIC("tanh"),
    ANALYTIC("asinh"),
    ANALYTIC("acosh"),
    ANALYTIC("atanh"),
    MATH("sinpi"),
    MATH("cospi"),
    MATH("tanpi"),
    MATH("asinpi"),
    MATH("acospi"),
    MATH("atanpi"),
    MATH("erf"),
    MATH("erfc"),
    GAMMA("tgamma", "$a < ($T)-50 && $a != floor($a) ? copysign(($T)0, sinpi($a))"),
    GAMMA("lgamma", "isinf($a) ? ($T)INFINITY"),
    FUNCTION("powr", 2, LCL_REAL, 2 * LCL_DEAR_COST, POWER("powr", OWN_POWR)),
    MATH2("atan2pi", LCL_DEAR_COST),
    MATH2("hypot", LCL_DEAR_COST),
    FUNCTION("fmod", 2, LCL_REAL, LCL_DEAR_COST, "$r = fmod($a, $b);",
             NO_REMAINDER(DOUBLE_REST("$b") "$r = m;")),
    FUNCTION("remainder", 2, LCL_REAL, LCL_DEAR_COST, "$r = remainder($a, $b);",
             NO_REMAINDER(DOUBLE_REMAINDER)),
    MATH2("copysign", 1),
    MATH2("fdim", 1),
    MATH2("fmin", 1),
    MATH2("fmax", 1),
    MATH2("minmag", 2),
    MATH2("maxmag", 2),
    FUNCTION("nextafter", 2, LCL_REAL, 4, "$r = nextafter($a, $b);", .for_half = NEXT_HALF),
    FUNCTION("logaddexp", 2, LCL_REAL, 2 * LCL_DEAR_COST,
             "$r = fmax($a, $b) + log1p(exp($a == $b ? ($T)0 : -fabs($a - $b)));"),
    FUNCTION("step", 2, LCL_REAL, 1, "$r = $b < $a ? ($T)0 : ($T)1;"),
    FUNCTION("ldexp", 2, LCL_REAL, LCL_DEAR_COST, WHOLE_EXPONENT "$r = ldexp($a, n);"),
    WHOLE_POWER("rootn", OWN_ROOTN),
    MATH3("mix"),
    FUNCTION("smoothstep", 3, LCL_REAL, 6, SMOOTHSTEP),
    TEST_PARTS("isnan", "||"),
    TEST_PARTS("isinf", "||"),
    TEST_PARTS("isfinite", "&&"),
    TEST("isnormal", .for_half = "$T e = $a & ($T)0x7c00;" TRUTH("e != ($T)0 && e != ($T)0x7c00")),
    TEST("signbit", NULL),
    COUNT("popcount"),
    COUNT("clz"),
    {0},
};

const struct lcl_operation lcl_logarithm_to_base =
    FUNCTION("log", 2, LCL_REAL, 2 * LCL_DEAR_COST, "$r = log($a) / log($b);",
             GIVES_PAIR("divide$F(log$F(" A_PAIR "), log$F(" B_PAIR "))"));

const struct lcl_operation lcl_pairing = FUNCTION("complex", 2, LCL_JOINS, 0, "$r = $a; $r' = $b;");

const struct lcl_operation lcl_small_power = OPERATOR("__pow", "^", LCL_QUOTIENT, 8, SMALL_POWER);

const struct lcl_operation lcl_row_of_index =
    FUNCTION("", 2, LCL_KEEPS, 1, "",
             .for_signed = "$r = clamp($a + ($a < ($T)0 ? $b : ($T)-1), ($T)0, $b - ($T)1);");

const struct lcl_operation lcl_wrapping =
    FUNCTION("wrap", 2, LCL_KEEPS, 2, "",
             .for_signed = "$r = $a < ($T)0 ? $a + $b : $a >= $b ? $a - $b : $a;");

const struct lcl_operation lcl_conversion = {"astype",  NULL, 1,
                                             LCL_KEEPS, 1,    .for_signed = "$r = convert_$R($a);"};

static const char *conversion_code(enum lcl_dtype from, enum lcl_dtype to) {
    if (from == to && !lcl_is_complex(to)) return "$r = $a;";
    if (lcl_is_complex(from))
        return to == LCL_BOOL ? TRUTH("$a != ($T)0 || $a' != ($T)0")
                              : "$r = convert_$R($a); $r' = convert_$R($a');";
    if (from == LCL_FLOAT16) return "$T h = $a; $r = vload_half$W(0, (private half *)&h);";
    if (to == LCL_FLOAT16) return "$R h; vstore_half$W_rte($a, 0, (private half *)&h); $r = h;";
    if (to == LCL_BOOL) return TRUTH("$a != ($T)0");
    /* Out of range, a plain conversion would differ from device to device. */
    if (lcl_is_float(from) && !lcl_is_float(to))
        return "$r = convert_$R_sat($a != $a ? ($T)0 : $a);";
    return lcl_conversion.for_signed;
}

const char *lcl_operation_code(const struct lcl_operation *operation, enum lcl_dtype type,
                               enum lcl_dtype result, unsigned quirks) {
    if (operation == &lcl_conversion) return conversion_code(type, result);
    if (lcl_is_complex(type)) return operation->for_complex ? operation->for_complex : "";
    if (type == LCL_FLOAT16 && operation->for_half) return operation->for_half;
    if ((operation->detour.quirks & quirks) &&
        (operation->detour.type == type || operation->detour.type == LCL_DTYPES))
        return operation->detour.code;
    if (lcl_is_float(type)) return operation->for_float;
    if (type == LCL_BOOL && operation->for_bool) return operation->for_bool;
    return !lcl_is_signed(type) && operation->for_unsigned ? operation->for_unsigned
                                                           : operation->for_signed;
}
