"""array.fft: every function and option, and lengths that take each of VkFFT's ways."""

import math

import numpy as np

from program import TYPES, Program, literal

FROM_REALS = ["rfft", "rfftn", "ihfft"]
ALONG_ONE = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
ALONG_MANY = ["fftn", "ifftn", "rfftn", "irfftn"]


def noise(rng, shape, name):
    dtype = np.dtype(TYPES[name])
    if dtype.kind in "biu":
        return rng.integers(0, 100, shape).astype(dtype)
    parts = rng.normal(size=(2, *shape))
    return (parts[0] + 1j * parts[1] if dtype.kind == "c" else parts[0]).astype(dtype)


def from_one(options):
    def moved(axes):
        return [moved(axis) for axis in axes] if isinstance(axes, list) else axes + (axes >= 0)

    return literal({k: moved(v) if k in ("axis", "axes") else v for k, v in options.items()})


def expect(program, function, x, **options):
    """The reference is computed in more digits, and the error may be a few ulps of a large value."""
    code, compute = f"array.fft.{function}({x.code}, {from_one(options)})", getattr(np.fft, function)
    try:
        exact = compute(x.value.astype(np.promote_types(x.value.dtype, np.longdouble)), **options)
    except (TypeError, ValueError):
        return program.expect_error(code)
    if not x.value.size:  # NumPy's irfft leaves its result unset
        exact = np.zeros_like(exact)
    dtype = compute(x.value.astype("f4") if x.value.dtype == "f2" else x.value, **options).dtype
    slack = 16 * np.finfo(dtype).eps * float(abs(exact).max(initial=0)) + np.finfo(dtype).tiny
    program.expect(code, exact.astype(dtype), slack)


def types(name):
    program = Program()
    x = program.new(noise(np.random.default_rng(0), (3, 6), name))
    for function in ALONG_ONE + ALONG_MANY:
        expect(program, function, x)
    program.expect(x.code, x.value)
    return program


def options(name, seed):
    program, rng = Program(), np.random.default_rng(seed)
    shape = rng.choice([0, 1, 1, 2, 3, 4, 5, 8, 17], rng.integers(1, 5)).tolist()
    x = program.new(noise(rng, shape, name))
    turned = program.let(f"{x.code}:transpose()", x.value.T)
    for function in ALONG_ONE + ALONG_MANY:
        chosen = {"norm": str(rng.choice(["backward", "ortho", "forward"]))}
        axes = rng.permutation(len(shape))[: rng.integers(1, 5)] - len(shape) * rng.integers(2)
        lengths = rng.choice([-1, 1, 2, 3, 4, 8, 17], len(axes)).tolist()
        if function in ALONG_ONE:
            chosen |= {"axis": int(axes[0])} | ({"n": lengths[0]} if lengths[0] > 0 else {})
        else:
            chosen |= {"axes": axes.tolist()} | ({"s": lengths} if rng.integers(2) else {})
        expect(program, function, turned if rng.integers(2) else x, **chosen)
    program.expect(x.code, x.value)
    return program


def some_length(rng, largest):
    """Any number, or one with only small factors, or a power of two."""
    limit, length = 2 * (largest / 2) ** rng.random(), 1
    factors = [None, None, [2, 2, 3, 5, 7, 11, 13], [2, 3, 5], [2]][rng.integers(5)]
    while factors and length * 2 <= limit:
        length *= int(rng.choice([factor for factor in factors if length * factor <= limit]))
    return length if factors else int(limit)


def lengths(name, seed, largest=300000):
    """The input is the second of two in a stack, and so starts part of the way into its memory."""
    program, rng = Program(), np.random.default_rng([seed, len(name)])
    function, n = str(rng.choice(["fft", "ifft", "rfft", "irfft"])), some_length(rng, largest)
    room = min(largest / n, 2000)
    inner = math.ceil(room ** rng.random()) if function[:2] in ("ff", "if") and seed % 2 else 1
    outer = math.ceil(max(room / inner, 1) ** rng.random()) if rng.integers(4) else 1
    shape = (2, outer, n // 2 + 1 if function == "irfft" else n, inner)
    stack = program.new(noise(rng, shape, name if function == "rfft" else "c" + name))
    expect(program, function, program.let(f"{stack.code}[2]", stack.value[1]), n=n, axis=1)
    program.expect(stack.code, stack.value)
    return program


def frequencies(name):
    program, dtype = Program(), np.dtype(TYPES[name])
    for function in ("fftfreq", "rfftfreq"):
        for n, d in [(1, 1), (2, 1), (7, 0.1), (8, -3), (1001, 1 / 44100)]:
            value = getattr(np.fft, function)(n, d).astype(dtype)
            code = f'array.fft.{function}("{name}", {n}, {literal({"d": d})})'
            program.expect(code, value, 2 * np.finfo(dtype).eps * abs(value))
    return program


def shifts(name):
    program = Program()
    for shape in [(1,), (4,), (5,), (3, 4, 5), (0, 3)]:
        x = program.new(noise(np.random.default_rng(0), shape, name))
        for function in ("fftshift", "ifftshift"):
            for chosen in [{}, {"axes": -1}, {"axes": [0, -1][: len(shape)]}]:
                code = f"array.fft.{function}({x.code}, {from_one(chosen)})"
                program.expect(code, getattr(np.fft, function)(x.value, **chosen))
    return program


CASES = (
    [(types, name) for name in TYPES]
    + [(options, name, seed) for seed in range(8) for name in ("float", "cfloat", "cdouble")]
    + [(lengths, name, seed) for seed in range(40) for name in ("float", "double")]
    + [(frequencies, name) for name in ("half", "float", "double")]
    + [(shifts, name) for name in ("int", "cfloat")]
)
