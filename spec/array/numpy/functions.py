"""Each element-wise function in NumPy's terms."""

import collections
import math
from fractions import Fraction

import numpy as np

# `code` is a format for the Lua call. `ulps` is the error allowed in a float result: 0 for none,
# and a fraction where only the sign of a zero is open. `defined` tells where OpenCL has an answer.
Function = collections.namedtuple("Function", "code arity compute ulps defined", defaults=[0, None])
ZERO_SIGN, LIBRARY = 0.25, 16
PI = 4 * np.arctan(np.longdouble(1))


def real_type(*operands):
    """Where NumPy gives float16 for small integers alone, it is float."""
    if len(operands) == 3:
        return np.result_type(
            *(
                real_type(operands[i - 1], operands[i])
                for i in range(3)
                if np.ndim(operands[i - 1]) or np.ndim(operands[i])
            )
        )
    dtype = np.hypot(operands[0], operands[-1]).dtype
    has_half = any(getattr(x, "dtype", None) == "f2" for x in operands)
    return dtype if has_half else np.promote_types(dtype, "f4")


def real(compute, precise=True):
    def in_floats(*operands):
        dtype = real_type(*operands)
        operands = [np.asarray(x).astype(dtype) for x in operands]
        result = compute(*(x.astype(np.longdouble) if precise else x for x in operands))
        return result if result.dtype == bool else result.astype(dtype)

    return in_floats


def floor_divide(a, b):
    """NumPy's own rounds twice, which can put a large quotient off by one."""
    result = np.floor_divide(a, b)
    if result.dtype.kind != "f":
        return result
    wide = (np.asarray(x).astype(result.dtype).astype(np.longdouble) for x in (a, b))
    return np.floor_divide(*wide).astype(result.dtype)


def each(function, failed):
    def one(*numbers):
        try:
            return function(*map(float, numbers))
        except (ValueError, OverflowError):
            return failed(*numbers)

    return np.vectorize(one, otypes=[float])


def raised(x, y):
    """The C library's for long doubles takes -2^63 to be odd, and NumPy makes a lone 0.5 a sqrt."""
    return np.power(*(np.array(v, float) for v in np.broadcast_arrays(x, y)))


def power(a, b):
    dtype = np.true_divide(a, b).dtype
    return real(raised)(np.asarray(a).astype(dtype), np.asarray(b).astype(dtype))


def sinpi(x):
    near = np.rint(x)
    return np.sin(PI * (x - near)) * (1 - 2 * abs(np.fmod(near, 2)))


def cospi(x):
    return sinpi(0.5 - abs(np.fmod(x, 2)))


def exponent(n):
    return convert(np.asarray(n), np.dtype("i4"))


def rootn(x, n):
    n = exponent(n)
    root = abs(x) ** (1 / n.astype(x.dtype))
    return np.where(
        (n == 0) | (x < 0) & (n % 2 == 0), np.nan, np.where(n % 2, np.copysign(root, x), root)
    )


def smoothstep(low, high, x):
    t = np.clip((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def by_size(first, tie):
    return lambda a, b: np.where(
        first(abs(a), abs(b)), a, np.where(first(abs(b), abs(a)), b, tie(a, b))
    )


def bit_count(count):
    def of_bits(x):
        if x.dtype.kind == "f":
            raise TypeError
        x = x.astype("i1") if x.dtype == bool else x
        bits = 8 * x.itemsize
        return np.array([count(n % 2**bits, bits) for n in x.ravel().tolist()], x.dtype).reshape(
            x.shape
        )

    return of_bits


def convert(x, dtype):
    """Where C leaves it open, floats saturate and NaN gives 0."""
    if x.dtype.kind != "f" or dtype.kind not in "iu":
        return x.astype(dtype)
    limits = np.iinfo(dtype)
    wide = np.clip(
        np.nan_to_num(x.astype(np.longdouble)), np.longdouble(limits.min), np.longdouble(limits.max)
    )
    return np.asarray(wide).astype(dtype)


def rounding(compute):
    return lambda x: compute(x) if x.dtype.kind == "f" else x.copy()


def modest(*operands):
    return np.logical_and.reduce(
        np.broadcast_arrays(*((abs(x) < 1e4) & ((x == 0) | (abs(x) > 1e-4)) for x in operands))
    )


def named(name, arity, *rest):
    return Function(f"array.{name}({', '.join(['{}'] * arity)})", arity, *rest)


OPERATORS = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.true_divide,
    "//": floor_divide,
    "%": np.remainder,
    "&": np.bitwise_and,
    "|": np.bitwise_or,
    "~": np.bitwise_xor,
    "<<": np.left_shift,
    ">>": np.right_shift,
}
COMPARISONS = {
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "eq": np.equal,
    "ne": np.not_equal,
}

# These have one right answer, so random programs can build on their results.
EXACT = [
    *(Function(f"({{}} {symbol} {{}})", 2, compute) for symbol, compute in OPERATORS.items()),
    *(named(name, 2, compute) for name, compute in COMPARISONS.items()),
    Function("(-{})", 1, np.negative),
    Function("(~{})", 1, np.invert),
    named("abs", 1, np.abs),
    *(named(name, 1, getattr(np, name)) for name in ["real", "imag"]),
    named("conj", 1, lambda x: x.conj()),
    named("sign", 1, lambda x: np.sign(x.astype("i1") if x.dtype == bool else x)),
    named("where", 3, np.where),
    named("sqrt", 1, real(np.sqrt, False)),
    *(named(name, 1, rounding(getattr(np, name))) for name in ["floor", "ceil", "trunc", "round"]),
    *(
        named(name, 1, real(getattr(np, name)))
        for name in ["rint", "fabs", "isnan", "isinf", "isfinite"]
    ),
    named(
        "isnormal", 1, real(lambda x: np.isfinite(x) & (abs(x) >= np.finfo(x.dtype).tiny), False)
    ),
    named("fmod", 2, real(np.fmod, False)),
    named("popcount", 1, bit_count(lambda n, bits: bin(n).count("1"))),
    named("clz", 1, bit_count(lambda n, bits: bits - n.bit_length())),
]

LIBRARY_FUNCTIONS = {
    **{
        name: getattr(np, name)
        for name in (
            "cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh degrees radians"
        ).split()
    },
    **{"a" + name: getattr(np, "arc" + name) for name in "sin cos tan sinh cosh tanh".split()},
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "exp10": lambda x: 10**x,
    "logb": lambda x: np.floor(np.log2(abs(x))),
    "sinpi": sinpi,
    "cospi": cospi,
    "asinpi": lambda x: np.arcsin(x) / PI,
    "acospi": lambda x: np.arccos(x) / PI,
    "atanpi": lambda x: np.arctan(x) / PI,
    "erf": each(math.erf, None),
    "erfc": each(math.erfc, None),
    "tgamma": each(math.gamma, lambda x: math.nan if x < -1e-300 else math.copysign(math.inf, x)),
}

OTHERS = [
    *(named(name, 1, real(compute), LIBRARY) for name, compute in LIBRARY_FUNCTIONS.items()),
    named("tanpi", 1, real(lambda x: sinpi(x) / cospi(x)), LIBRARY, lambda x: cospi(x) != 0),
    named(
        "lgamma",
        1,
        real(each(math.lgamma, lambda x: math.inf)),
        256,
        lambda x: ~(abs(abs(x) - 2) < 1.1) | (x % 1 == 0),
    ),
    named("signbit", 1, real(np.signbit)),
    Function("({} ^ {})", 2, power, LIBRARY),
    named("minimum", 2, np.minimum, ZERO_SIGN),
    named("maximum", 2, np.maximum, ZERO_SIGN),
    named("pow", 2, real(raised), LIBRARY),
    named("powr", 2, real(raised), LIBRARY, lambda x, y: (x > 0) & np.isfinite(x * 0 + y)),
    named("atan2", 2, real(np.arctan2), LIBRARY),
    named("atan2pi", 2, real(lambda y, x: np.arctan2(y, x) / PI), LIBRARY),
    named("logaddexp", 2, real(np.logaddexp), 4 * LIBRARY, lambda a, b: ~(abs(np.logaddexp(a, b)) < 0.1)),
    named("angle", 1, real(np.angle), LIBRARY),
    named("hypot", 2, real(np.hypot), LIBRARY),
    named("remainder", 2, real(each(math.remainder, lambda x, y: math.nan)), ZERO_SIGN),
    named("copysign", 2, real(np.copysign)),
    named("fdim", 2, real(lambda a, b: np.where(a <= b, 0, a - b), False), ZERO_SIGN),
    named("fmin", 2, real(np.fmin), ZERO_SIGN),
    named("fmax", 2, real(np.fmax), ZERO_SIGN),
    named("minmag", 2, real(by_size(np.less, np.fmin)), ZERO_SIGN),
    named("maxmag", 2, real(by_size(np.greater, np.fmax)), ZERO_SIGN),
    named("nextafter", 2, real(np.nextafter, False), ZERO_SIGN),
    named("step", 2, real(lambda edge, x: np.where(x < edge, 0, 1))),
    named("ldexp", 2, real(lambda x, n: np.ldexp(x, exponent(n))), 1),
    named("pown", 2, real(lambda x, n: x ** exponent(n)), LIBRARY),
    named("rootn", 2, real(rootn), LIBRARY),
    named(
        "fma",
        3,
        real(
            each(
                lambda a, b, c: float(Fraction(a) * Fraction(b) + Fraction(c)),
                lambda a, b, c: a * b + c,
            )
        ),
        1,
    ),
    named(
        "mix",
        3,
        real(lambda a, b, t: a + (b - a) * t),
        1 << 14,
        lambda a, b, t: modest(a, b, t) & (t >= 0) & (t <= 1) & (a * b > 0),
    ),
    named("smoothstep", 3, real(smoothstep), LIBRARY, lambda a, b, x: modest(a, b, x) & (a < b)),
    Function("array.clamp({}, {}, {})", 3, np.clip, ZERO_SIGN),
]
