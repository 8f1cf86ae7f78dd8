"""Every function over the edge values of every type, and of every pair of types."""

import collections
import itertools

import numpy as np

from functions import EXACT, OTHERS, convert
from program import NAMES, REAL_TYPES, TYPES, Program, number

PER_KERNEL, ORDINARY = 12, 333


def edges(dtype):
    if dtype == bool:
        return np.array([False, True])
    small = [0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 63, 64, 100]
    if dtype.kind != "f":
        limits = np.iinfo(dtype)
        values = small + [
            -1,
            -2,
            -7,
            -64,
            2**24 + 1,
            2**53 + 1,
            limits.min,
            limits.min + 1,
            limits.max,
            limits.max - 1,
            limits.max // 2 + 1,
        ]
        return np.array(sorted({n for n in values if limits.min <= n <= limits.max}), dtype)
    limits = np.finfo(dtype)
    values = np.array(
        [
            0,
            1,
            2,
            3,
            100,
            0.1,
            0.5,
            0.75,
            1.5,
            2.5,
            255.5,
            2**31,
            2**63,
            2**64,
            1e-5,
            limits.max,
            limits.tiny,
            limits.smallest_subnormal,
            np.inf,
        ],
        dtype,
    )
    return np.concatenate([values, -values, np.array([np.nan], dtype)])


def slack_of(function, operands, value):
    if value.dtype.kind not in "fc":
        return np.zeros(value.shape)
    limits = np.finfo(value.dtype)
    size = np.maximum(*(np.where(np.isfinite(x), abs(x), 0) for x in (value.real, value.imag)))
    slack = function.ulps * np.maximum(size * limits.eps, limits.smallest_subnormal).astype(
        np.longdouble
    )
    if value.dtype.kind == "f":
        slack[~np.isfinite(value)] = 0
    if function.defined:
        wide = np.clongdouble if any(map(np.iscomplexobj, operands)) else np.longdouble
        slack[~function.defined(*(np.asarray(x, wide) for x in operands))] = np.inf
    return slack


def evaluate(program, calls):
    """Building is the slow part, so one kernel computes many calls, each as a row of its result."""
    groups = collections.defaultdict(list)
    for function, terms in calls:
        code, operands = function.code.format(*(t.code for t in terms)), [t.value for t in terms]
        try:
            value = function.compute(*operands)
        except (TypeError, OverflowError):
            program.expect_error(code)
            continue
        program.expect(f"{code}.type", NAMES[value.dtype])
        groups[value.dtype].append((code, value, slack_of(function, operands, value), operands))
    for group in groups.values():
        for start in range(0, len(group), PER_KERNEL):
            codes, values, slacks, operands = zip(*group[start : start + PER_KERNEL])
            row = program.new(np.arange(len(codes), dtype="i4").reshape(-1, 1)).code
            program.do(f"rows = {codes[0]}")
            for i, code in enumerate(codes):
                program.do(f"rows = array.where({row}:eq({i}), {code}, rows)")
            program.expect("rows", np.stack(values), np.stack(slacks), explainer(codes, operands))


def explainer(codes, operands):
    def explain(at):
        return (
            f"{codes[at[0]]} of {[x[at[1]].item() if np.ndim(x) else x for x in operands[at[0]]]}"
        )

    return explain


def crossed(program, *names):
    """Every pair of edge values among ordinary ones, shuffled: a vector's lanes may interfere."""
    rng = np.random.default_rng(0)
    columns = [edges(np.dtype(TYPES[name])) for name in names]
    grid = [axis.ravel() for axis in np.meshgrid(*columns[:2])]
    grid += [rng.choice(x, grid[0].size) for x in columns[2:]]
    order = rng.permutation(grid[0].size + 3 * ORDINARY)
    return [program.new(np.concatenate([x, convert(ordinary(rng), x.dtype)])[order]) for x in grid]


def ordinary(rng):
    return np.concatenate(
        [
            rng.integers(-100, 100, ORDINARY),
            rng.normal(0, 2, ORDINARY),
            rng.normal(0, 1, ORDINARY) * 2 ** rng.uniform(-40, 40, ORDINARY),
        ]
    )


def one_type(name):
    program = Program()
    terms = crossed(program, name, name, name)
    evaluate(program, [(f, terms[: f.arity]) for f in EXACT + OTHERS])
    for other, code in TYPES.items():
        program.expect(
            f'{terms[0].code}:astype("{other}")', convert(terms[0].value, np.dtype(code))
        )
    return program


def two_types(first, second):
    program = Program()
    a, b = crossed(program, first, second)
    evaluate(program, [(f, [a, b] if f.arity == 2 else [a, a, b]) for f in mixing_functions()])
    return program


def mixing_functions():
    """One of each rule for types is enough, where the functions differ only in name."""
    return [f for f in EXACT if f.arity > 1] + [
        f for f in OTHERS if any(word in f.code for word in ["^", "minimum", "clamp"])
    ]


def with_numbers(name):
    program = Program()
    (x,) = crossed(program, name)
    weak = [True, 0, 3, 300, 2**40, 0.5, 2.0, 2, float("nan")] + ([] if name == "ulong" else [-1])
    calls = [
        (f, pair)
        for f in mixing_functions()
        if f.arity == 2
        for n in weak
        for pair in ([x, number(n)], [number(n), x])
    ]
    evaluate(program, calls)
    return program


def powers(name):
    """Exponents that are numbers, and then results from the whole range of the type."""
    program, rng, dtype = Program(), np.random.default_rng(0), np.dtype(TYPES[name])
    functions = [f for f in OTHERS if any(word in f.code for word in ["^", "pow", "rootn"])]
    (edge,) = crossed(program, name)
    limits = np.finfo(dtype)
    twos = rng.uniform(limits.minexp - limits.nmant - 3, limits.maxexp + 1, 1000)
    for n in [1, 3, 4, 7, 12, 13, 0.5, 1.5, 11.5, 1.7]:
        for exponent in (n, -n):
            bases = np.append(edge.value, (2 ** (twos / exponent)).astype(dtype))
            terms = [program.new(bases), number(exponent)]
            evaluate(program, [(f, terms) for f in functions])
    bases = (2 ** (twos * 2 ** rng.uniform(-30, 0, twos.size))).astype(dtype)
    exponents = (rng.permutation(twos) / np.log2(bases)).astype(dtype)
    evaluate(program, [(f, [program.new(bases), program.new(exponents)]) for f in functions])
    return program


CASES = {
    "functions": [(one_type, name) for name in REAL_TYPES],
    "pairs": [(two_types, *pair) for pair in itertools.permutations(REAL_TYPES, 2)],
    "numbers": [(with_numbers, name) for name in REAL_TYPES] + [(powers, "float"), (powers, "double")],
}
