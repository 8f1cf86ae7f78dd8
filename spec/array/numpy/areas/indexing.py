"""Subscripts, read and assigned, and the functions that take indices or masks."""

import numpy as np

from program import TYPES, Program

UPDATES = {"add_at": np.add, "min_at": np.minimum, "max_at": np.maximum}


def values(rng, name, shape, special=False):
    """Small whole numbers, whose sums are exact in any order."""
    dtype, numbers = np.dtype(TYPES[name]), rng.integers(-4, 5, shape)
    if dtype.kind == "c":
        numbers = numbers + 1j * rng.integers(-4, 5, shape)
    x = np.array(numbers > 0 if dtype == bool else numbers).astype(dtype)
    if special and dtype.kind == "f":
        rare = rng.random(shape) < 0.02
        x[rare] = rng.choice([np.nan, -np.nan, np.inf, -np.inf], shape)[rare]
    return x


def indices(program, rng, length, shape):
    """The Lua array, and NumPy's, which counts from 0."""
    at = np.array(rng.integers(-length, length, shape))
    code = program.new(np.array(at + (at >= 0)).astype(rng.choice(["i4", "i8"]))).code
    return code, at


def along(axis, at):
    return (slice(None),) * axis + (at,)


def functions(name):
    program, rng = Program(), np.random.default_rng(1)
    for shape, axis, picked in [
        ((7,), 0, (5,)),
        ((3, 6, 4), 1, (2, 9)),
        ((3, 6, 4), 2, ()),
        ((0, 3), 1, (2,)),
        ((4, 3), 0, (0,)),
    ]:
        x, (code, at) = program.new(values(rng, name, shape)), indices(program, rng, shape[axis], picked)
        program.expect(f"{x.code}:take({code}, {axis + 1})", np.array(x.value.take(at, axis)))
        for rank in range(len(shape) - axis + 1):
            mask = program.new(np.array(rng.random(shape[axis : axis + rank]) < 0.6))
            program.expect(
                f"{x.code}:filter({mask.code}, {{axis = {axis + 1}}})", x.value[along(axis, mask.value)]
            )
        for i, positions in enumerate(x.value.nonzero()):
            program.expect(f"({{{x.code}:nonzero()}})[{i + 1}]", positions + 1)
    for shape, axis, picked in [
        ((9,), 0, (20,)),
        ((3, 6, 4), 1, (3, 5, 4)),
        ((1, 6, 4), -1, (2, 1, 3)),
        ((2, 0), 0, (3, 0)),
    ]:
        x, (code, at) = program.new(values(rng, name, shape)), indices(program, rng, shape[axis], picked)
        program.expect(
            f"{x.code}:take_along_axis({code}, {axis + (axis >= 0)})",
            np.take_along_axis(x.value, at, axis),
        )
    return program


def scatters(name, largest):
    """The sizes reach each way of sharing out the work."""
    program, rng = Program(), np.random.default_rng(2)
    for shape, axis, count in [
        ((50,), 0, 9),
        ((300,), 0, largest),
        ((largest,), 0, largest),
        ((2, 40, 3), 1, largest // 6),
        ((40, largest // 40), 1, largest // 30),
    ]:
        code, at = indices(program, rng, shape[axis], count)
        key, picked = along(axis, at), shape[:axis] + (count,) + shape[axis + 1 :]
        for method in ["put", *UPDATES]:
            special = method in ("min_at", "max_at")
            x = program.new(values(rng, name, shape, special))
            amounts = program.new(values(rng, name, picked, special and count < 2 * shape[axis]))
            call = f"{x.code}:{method}({code}, {amounts.code}, {axis + 1})"
            if special and x.value.dtype.kind == "c":
                program.expect_error(call)
                continue
            if method == "put":
                x.value[key] = amounts.value
            else:
                UPDATES[method].at(x.value, key, amounts.value)
            program.expect(call, x.value)
    return program


CASES = [(functions, name) for name in TYPES]
CASES += [(scatters, name, largest) for name in TYPES for largest in (1200, 120000)]
