"""Complex numbers over their edge values. sweep.py has halves, with the other real types."""

import itertools

import numpy as np

from functions import LIBRARY, OPERATORS, Function, named
from program import NAMES, TYPES, Program, number
from sweep import edges, evaluate, ordinary

COMPLEX = ["cfloat", "cdouble"]


def precisely(compute):
    return lambda *zs: compute(*(np.clongdouble(z) for z in zs)).astype(np.result_type(*zs))


def finite(*zs):
    return np.logical_and.reduce(np.broadcast_arrays(*map(np.isfinite, zs)))


def modest(*zs):
    """Where a product neither overflows nor magnifies an error."""
    return np.logical_and.reduce(np.broadcast_arrays(*((abs(z) < 8) & (abs(z) > 0.1) for z in zs)))


def is_settled(z):
    """C leaves open some signs beside a NaN."""
    return ~(np.isnan(z) & (np.isinf(z) | (z.real == 0) | (z.imag == 0)))


def log1p(z):
    """NumPy's own loses the digits of a small number."""
    w = np.array(z)
    w.real += 1
    w = np.log(w)
    w.real = np.where(abs(z) < 0.5, np.log1p(z.real * (2 + z.real) + z.imag**2) / 2, w.real)
    return w


def multiply(a, b):
    """NumPy's own fuses a product with the sum, on some processors."""
    result = np.multiply(a, b)
    a, b = (np.asarray(z, result.dtype) for z in (a, b))
    result.real = a.real * b.real - a.imag * b.imag
    result.imag = a.real * b.imag + a.imag * b.real
    return result


def refused(*_):
    raise TypeError


ANALYTIC = {
    **{name: getattr(np, name) for name in "sqrt exp log log2 log10".split()},
    **{name: getattr(np, name) for name in "sin cos tan sinh cosh tanh".split()},
    **{"a" + name: getattr(np, "arc" + name) for name in "sin cos tan sinh cosh tanh".split()},
    "log1p": log1p,
}
UNSETTLED = ["cos", "asin", "asinh", "acosh"]
UNARY = [
    *(
        named(name, 1, precisely(compute), LIBRARY, is_settled if name in UNSETTLED else None)
        for name, compute in ANALYTIC.items()
    ),
    named("expm1", 1, precisely(np.expm1), LIBRARY, lambda z: finite(z) & (z.real < 50)),
    named("exp2", 1, precisely(np.exp2), LIBRARY, modest),
    named("exp10", 1, precisely(lambda z: 10**z), 2 * LIBRARY, modest),
    named("sign", 1, precisely(np.sign), 4),
    named("abs", 1, np.abs, 4),
    named("angle", 1, np.angle, LIBRARY),
    named("square", 1, lambda z: multiply(z, z)),
    named("reciprocal", 1, lambda z: 1 / z, 4),
    Function("(-{})", 1, np.negative),
    *(
        named(name, 1, getattr(np, name))
        for name in "real imag conj round rint isnan isinf isfinite positive".split()
    ),
    *(named(name, 1, refused) for name in "floor erf signbit popcount".split()),
]
BINARY = [
    Function("({} + {})", 2, np.add),
    Function("({} - {})", 2, np.subtract),
    Function("({} * {})", 2, multiply),
    Function("({} / {})", 2, np.divide, 4),
    Function("({} ^ {})", 2, np.power, 8 * LIBRARY, lambda a, b: modest(a, b) | (b == 0)),
    named("eq", 2, np.equal),
    named("ne", 2, np.not_equal),
    *(named(name, 2, refused) for name in "lt maximum idiv band hypot".split()),
]


def values(name, rng):
    """Each pair of edge values as a number's parts, among ordinary numbers and some of size 1."""
    dtype = np.dtype(TYPES[name])
    if dtype.kind != "c":
        return rng.choice(edges(dtype), 4000)
    parts = edges(np.finfo(dtype).dtype)
    grid = np.stack(np.meshgrid(parts, parts), -1).reshape(-1, 2)
    usual = np.stack([ordinary(rng), ordinary(rng)], -1)
    turns = rng.uniform(0, 7, 4000 - len(grid) - len(usual))
    circle = np.stack([np.cos(turns), np.sin(turns)], -1)
    return rng.permutation(np.concatenate([grid, usual, circle]).astype(parts.dtype).view(dtype)[:, 0])


def unary(name):
    program = Program()
    z = program.new(values(name, np.random.default_rng(0)))
    evaluate(program, [(f, [z]) for f in UNARY])
    for other in ["bool", *COMPLEX]:
        program.expect(f'{z.code}:astype("{other}")', z.value.astype(TYPES[other]))
    program.expect_error(f'{z.code}:astype("double")')
    return program


def binary(first, second):
    program, rng = Program(), np.random.default_rng(1)
    a, b = program.new(values(first, rng)), program.new(values(second, rng))
    evaluate(program, [(f, pair) for f in BINARY for pair in ([a, b], [b, a])])
    evaluate(program, [(named("where", 3, np.where), [b, a, b])])
    return program


def with_numbers(name):
    program = Program()
    x = program.new(values(name, np.random.default_rng(2)))
    weak = [0.5 - 2j, *([0, 2, 3, -2, 0.5] if name in COMPLEX else [])]
    pairs = [pair for n in map(number, weak) for pair in ([x, n], [n, x])]
    evaluate(program, [(f, pair) for f in BINARY for pair in pairs])
    return program


def named_operators(name):
    program, rng = Program(), np.random.default_rng(3)
    terms = [program.new(values(name, rng)) for _ in range(2)]
    symbols = dict(idiv="//", band="&", bor="|", bxor="~", lshift="<<", rshift=">>")
    functions = [named(key, 2, OPERATORS[symbol]) for key, symbol in symbols.items()]
    evaluate(program, [(f, terms[: f.arity]) for f in [*functions, named("bnot", 1, np.invert)]])
    return program


def questions():
    program = Program()
    for names in itertools.product(TYPES, repeat=2):
        dtypes = [np.dtype(TYPES[name]) for name in names]
        program.expect('array.result_type("%s", "%s")' % names, NAMES[np.result_type(*dtypes)])
        program.expect('array.can_cast("%s", "%s")' % names, np.can_cast(*dtypes))
    kinds = ["bool", "signed integer", "unsigned integer", "integral", "numeric"]
    for name, code in TYPES.items():
        dtype = np.dtype(code)
        for kind in [*kinds, "real floating", "complex floating"]:
            program.expect(f'array.isdtype("{name}", "{kind}")', np.isdtype(dtype, kind))
        for key in ["eps", "min", "max", "smallest_normal"] * (dtype.kind in "fc"):
            program.expect(f'array.finfo("{name}").{key}', getattr(np.finfo(dtype), key))
        for key in ["min", "max"] * (dtype.kind in "iu"):
            program.expect(f'array.iinfo("{name}").{key}', dtype.type(getattr(np.iinfo(dtype), key)))
    return program


CASES = [
    (questions,),
    (named_operators, "int"),
    *((unary, name) for name in COMPLEX),
    *((binary, *pair) for pair in itertools.product(COMPLEX, TYPES)),
    *((with_numbers, name) for name in TYPES),
]
