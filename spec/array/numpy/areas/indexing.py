"""Subscripts, read and assigned, and the functions that take indices or masks."""

import numpy as np

from program import TYPES, Program, literal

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
        x = program.new(values(rng, name, shape))
        code, at = indices(program, rng, shape[axis], picked)
        program.expect(f"{x.code}:take({code}, {axis + 1})", np.array(x.value.take(at, axis)))
        for rank in range(len(shape) - axis + 1):
            mask = program.new(np.array(rng.random(shape[axis : axis + rank]) < 0.6))
            call = f"{x.code}:filter({mask.code}, {{axis = {axis + 1}}})"
            program.expect(call, x.value[along(axis, mask.value)])
        for i, positions in enumerate(x.value.nonzero()):
            program.expect(f"({{{x.code}:nonzero()}})[{i + 1}]", positions + 1)
    for shape, axis, picked in [
        ((9,), 0, (20,)),
        ((3, 6, 4), 1, (3, 5, 4)),
        ((1, 6, 4), -1, (2, 1, 3)),
        ((2, 0), 0, (3, 0)),
    ]:
        x = program.new(values(rng, name, shape))
        code, at = indices(program, rng, shape[axis], picked)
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
        ((largest // 600, 90, 2), 1, 300),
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


def any_range(rng, length):
    step = int(rng.choice([1, 1, 2, -1, -3]))
    if length == 0 or rng.random() < 0.4:
        return "true" if step == 1 else f"{{nil, nil, {step}}}", slice(None, None, step)
    first, last = sorted(rng.integers(0, length, 2).tolist(), reverse=step < 0)
    end = last + (1 if step > 0 else -1)
    return literal([first + 1, last - length, step]), slice(first, end if end >= 0 else None, step)


def any_subscript(program, rng, shape):
    """Items of every kind, as Lua and NumPy have them. Their arrays may fail to broadcast."""
    items, axis, may_skip = [], 0, True
    while axis < len(shape) and rng.random() < 0.9:
        kind = rng.choice(["range", "position", "integers", "mask", "new", "..."])
        length = shape[axis]
        span = int(rng.integers(0, len(shape) - axis + 1)) if kind in ("mask", "...") else 1
        if kind == "new":
            item, span = ("array.newaxis", None), 0
        elif kind == "..." and may_skip:
            item, may_skip = ('"..."', ...), False
        elif kind == "mask":
            mask = program.new(np.array(rng.random(shape[axis : axis + span]) < 0.6))
            item = mask.code, mask.value
        elif kind == "position" and length:
            at = int(rng.integers(-length, length))
            item = str(at + (at >= 0)), at
        elif kind == "integers" and length:
            item = indices(program, rng, length, [(), (1,), (2,), (3, 1), (3, 2)][rng.integers(5)])
        else:
            item, span = any_range(rng, length), 1
        items.append(item)
        axis += span
    if not may_skip:
        items += [("true", slice(None))] * (len(shape) - axis)
    key = tuple(item for _, item in items)
    alone = len(key) == 1 and isinstance(key[0], np.ndarray) and rng.random() < 0.7
    return items[0][0] if alone else "{" + ", ".join(code for code, _ in items) + "}", key


def subscripts(name, seed):
    program, rng = Program(), np.random.default_rng([seed, *name.encode()])
    for _ in range(12):
        shape = tuple(rng.choice([0, 1, 2, 2, 3, 3, 4, 5, 5, 17], rng.integers(0, 5)).tolist())
        x = program.new(values(rng, name, shape[::-1]))
        view = x.value.T
        code, key = any_subscript(program, rng, shape)
        code = f"{x.code}.T[{code}]"
        if len(shape) + sum(item is None for item in key) > 8:
            continue
        try:
            picked = np.array(view[key])
        except IndexError:
            program.expect_error(code)
            continue
        if picked.ndim > 8:
            continue
        program.expect(code, picked)
        lengths = [n if rng.random() < 0.8 else 1 for n in picked.shape[rng.choice([0, 0, 1, 9]) :]]
        source = program.new(values(rng, name, lengths))
        program.do(f"{code} = {source.code}")
        view[key] = source.value
        program.expect(x.code, x.value)
    return program


CASES = [(subscripts, name, seed) for name in TYPES for seed in range(3)]
CASES += [(functions, name) for name in TYPES]
CASES += [(scatters, name, largest) for name in TYPES for largest in (1200, 120000)]
