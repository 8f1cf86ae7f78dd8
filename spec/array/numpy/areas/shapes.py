"""Shapes and structure, on random shapes. Some are large enough for the kernels that go by rows."""

import random

import numpy as np

from functions import convert
from program import TYPES, Program, literal


def structure(name, seed):
    program, choose, rng = Program(), random.Random(seed), np.random.default_rng(seed)
    shape = [choose.choice([1, 1, 2, 3, 5, 17]) for _ in range(seed % 6)]
    shape = {6: [2, 0, 3], 7: [300, 1025], 8: [3, 150001]}.get(seed, shape)
    rank, dtype = len(shape), np.dtype(TYPES[name])

    def new(shape):
        values = convert(np.asarray(rng.normal(0, 30, shape)), dtype)
        return program.new(np.asarray(values * (1 - 2j) if dtype.kind == "c" else values))

    def check(call, value, *arguments):
        listed = ", ".join(getattr(each, "code", None) or literal(each) for each in arguments)
        program.expect(f"array.{call}({listed})", np.asarray(value))

    def own(axes):
        return [axis + (axis >= 0) for axis in axes]

    x, y = new(shape), new(shape)
    a, b = x.value, y.value
    check("zeros_like", np.zeros_like(a), x)
    check("empty_like", np.zeros_like(a), x)
    check("ones_like", np.ones_like(a, "i2"), x, {"type": "short"})
    check("full_like", np.full_like(a, 1), x, 1)
    check("squeeze", a.squeeze(), x)
    check("flip", np.flip(a), x)
    check("broadcast_to", np.broadcast_to(a, [2, *shape]), x, [2, *shape])
    check("roll", np.roll(a, -7), x, -7)
    check("rep", np.repeat(a, 3), x, 3)
    counts = [choose.choice([1, 2, 3][: 3 if a.size < 999 else 2]) for _ in range(choose.randrange(6))]
    check("tile", np.tile(a, counts), x, counts)
    column = new([2] + [1] * rank)
    for i, value in enumerate(np.broadcast_arrays(a, column.value)):
        program.expect(f"({{{x.code}:broadcast_arrays({column.code})}})[{i + 1}]", np.array(value))
    for axis in {0, -1, choose.randint(0, rank)}:
        check("expand_dims", np.expand_dims(a, axis), x, *own([axis]))
        for count in [1, 3, 9][: 3 if a.size < 999 else 2]:
            terms = [x, y, x] * 3
            listed = ", ".join(term.code for term in terms[:count])
            program.expect(
                f"array.stack({{{listed}}}, {own([axis])[0]})",
                np.stack([term.value for term in terms[:count]], axis),
            )
    if rank == 0:
        return program
    axes = choose.sample(range(rank), choose.randint(1, min(rank, 3)))
    shifts, places = [choose.randint(-20, 20) for _ in axes], choose.sample(range(rank), len(axes))
    check("flip", np.flip(a, axes), x, {"axis": own(axes)})
    check("roll", np.roll(a, shifts, axes), x, shifts, {"axis": own(axes)})
    check("moveaxis", np.moveaxis(a, axes, places), x, own(axes), own(places))
    for axis in {0, rank - 1, axes[0]}:
        check("roll", np.roll(a, 1, axis), x, 1, axis + 1)
        check("rep", np.repeat(a, 2, axis), x, 2, axis + 1)
        each = program.new(rng.integers(0, 3, shape[axis]))
        check("rep", np.repeat(a, each.value, axis), x, each, {"axis": axis + 1})
        check("diff", np.diff(a, axis=axis), x, axis + 1)
        program.expect(
            f"{x.code}:diff{{axis = {axis + 1}, n = 2, prepend = {y.code}, append = true}}",
            np.diff(a, 2, axis, b, True),
        )
        for i, item in list(enumerate(np.unstack(a, axis=axis)))[:2]:
            program.expect(f"{x.code}:unstack({axis + 1})[{i + 1}]", np.asarray(item))
    for k in [0, 2, -1, 10**12] * (rank > 1):
        check("tril", np.tril(a, min(k, 10**6)), x, {"k": k})
        check("triu", np.triu(a, min(k, 10**6)), x, {"k": k})
        check("eye", np.eye(*shape[:2], k, dtype), name, *shape[:2], {"k": k})
    lines = [new([min(length, 300)]) for length in shape[:3]]
    for indexing in ["xy", "ij"]:
        call = f'array.meshgrid({", ".join(t.code for t in lines)}, {{indexing = "{indexing}"}})'
        for i, grid in enumerate(np.meshgrid(*(t.value for t in lines), indexing=indexing)):
            program.expect(f"({{{call}}})[{i + 1}]", grid)
    return program


def spacing(name):
    program = Program()
    ends = (1 - 2j, 9 + 4j) if name[0] == "c" else (1, 9)
    for count, endpoint in [(0, True), (1, True), (5, True), (1, False), (4, False)]:
        program.expect(
            "array.linspace(%s)" % literal([name, *ends, count, {"endpoint": endpoint}])[1:-1],
            np.linspace(*ends, count, endpoint, dtype=TYPES[name]),
        )
    return program


NAMES = ["float", "cfloat", "bool", "half", "cdouble", "long"]
CASES = [
    *((structure, name, seed) for seed in range(9) for name in ["float", NAMES[1 + seed % 5]]),
    *((spacing, name) for name in ["int", "half", "float", "cfloat", "cdouble"]),
]
