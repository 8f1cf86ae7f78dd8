"""Reductions' options, scans, sorts, sets and statistics."""

import numpy as np

from program import TYPES, Program, Term, literal

REAL = [name for name in TYPES if np.dtype(TYPES[name]).kind != "c"]
INEXACT = [name for name in TYPES if np.dtype(TYPES[name]).kind in "fc"]
FORMS = ["", "exclusive", "include_initial"]


def options(**given):
    """Axes count from 0 here, and a Term stands for its code."""
    if given.get("axis") is not None:
        given["axis"] = (np.array(given["axis"]) + 1).tolist()
    items = (
        f"{key} = {value.code if isinstance(value, Term) else literal(value)}"
        for key, value in given.items()
        if value is not None
    )
    return "{" + ", ".join(items) + "}"


def numbers(name, shape, holes=0.0, limit=9):
    """Small and whole, so that sums are exact in any order; `holes` of the inexact ones are NaN."""
    rng, dtype = np.random.default_rng(np.prod(shape, dtype=int)), np.dtype(TYPES[name])
    low, high = (0, 2) if dtype == bool else (0 if dtype.kind == "u" else -limit, limit + 1)
    x = rng.integers(low, high, shape).astype(dtype)
    if dtype.kind == "c":
        x.imag = rng.integers(-2, 3, shape)
    if dtype.kind in "fc":
        x[rng.random(shape) < holes] = np.nan
    return x


def wide(x):
    return x.astype("c16" if x.dtype.kind == "c" else "f8") if x.dtype.kind in "fc" else x


def floating(*arrays):
    dtype = np.result_type(*arrays)
    return dtype if dtype.kind in "fc" else np.dtype("f8")


def expect(program, code, value, dtype=None, ulps=0.25, scale=0):
    """A NumPy scalar stands for a Lua value. The signs of zeros are open."""
    value = value.astype(dtype or value.dtype)
    slack = None
    if value.dtype.kind in "fc":
        size = np.nan_to_num(abs(wide(np.asarray(value))), posinf=0) + scale
        slack = ulps * float(np.finfo(value.dtype).eps) * size + 1e-300
    if value.dtype.kind == "c" and np.isnan(value).any():  # either part may be the NaN
        code, value = (
            f"array.where({code}:ne({code}), 0/0, {code})",
            np.where(np.isnan(value), np.nan, value),
        )
    program.expect(code, value, slack)


def reductions(name):
    program = Program()
    x = program.new(numbers(name, (6, 5, 37), 0.3))
    full, factors = (
        program.new(numbers(name, (6, 5, 37))),
        program.new(numbers(name, (4, 3), 0.3, 2)),
    )
    dtype, real = x.value.dtype, np.zeros(0, floating(x.value)).real.dtype
    summed = np.sum(x.value).dtype
    for axis in [None, 2, (0, 1)]:
        skipping = options(axis=axis, skip_nan=True)
        expect(program, f"{x.code}:sum{skipping}", np.nansum(wide(x.value), axis), summed)
        mean = np.nanmean(wide(x.value), axis)
        expect(program, f"{x.code}:mean{skipping}", mean, floating(dtype), 4)
        count = np.count_nonzero(x.value, axis)
        expect(program, f"{x.code}:count_nonzero{options(axis=axis)}", np.int64(count))
        for term, skips, var in [(x, True, np.nanvar), (full, None, np.var)]:
            given, want = (
                options(axis=axis, ddof=0.5, skip_nan=skips),
                var(wide(term.value), axis, ddof=0.5),
            )
            expect(program, f"{term.code}:var{given}", want, real, 8)
            expect(program, f"{term.code}:std{given}", np.sqrt(want), real, 8)
        expect(
            program,
            f"{full.code}:mean{options(axis=axis)}",
            wide(full.value).mean(axis),
            floating(dtype),
            4,
        )
        dot = (wide(full.value).astype(wide(np.zeros(0, summed)).dtype) ** 2).sum(axis)
        expect(program, f"{full.code}:dot({full.code}, {options(axis=axis)})", dot, summed)
        for test in ["any", "all"]:
            expect(
                program, f"{x.code}:{test}{options(axis=axis)}", getattr(np, test)(x.value, axis)
            )
    expect(
        program,
        f"{factors.code}:prod{{axis = 1, skip_nan = true}}",
        np.nanprod(wide(factors.value), 0),
        summed,
    )
    for other in ["cfloat", "cdouble"] if dtype.kind == "c" else ["char", "uint", "half", "double"]:
        terms = np.nan_to_num(factors.value)
        term = program.new(abs(terms) if other == "uint" else terms)
        for ours, theirs in [
            ("sum", np.sum),
            ("prod", np.prod),
            ("cumsum", np.cumsum),
            ("cumprod", np.cumprod),
        ]:
            expect(
                program,
                f"{term.code}:{ours}{options(axis=1, type=other)}",
                theirs(term.value, 1, TYPES[other]),
            )
    expect(program, f'{full.code}:reduce("a + b", 0, 3)', wide(full.value).sum(2), dtype)
    return program


def extremes(name):
    program = Program()
    values = numbers(name, (40, 33), 0.4)
    if values.dtype.kind == "f":
        values[:4], values[0, 5], values[1, 7], values[2, 3:5] = (
            np.nan,
            np.inf,
            -np.inf,
            (0.0, -0.0),
        )
    x = program.new(values)
    for function in ["min", "max"]:
        if values.dtype.kind == "c":
            program.expect_error(f"{x.code}:{function}()")
            program.expect_error(f"{x.code}:arg{function}{{skip_nan = true}}")
            continue
        for axis in [None, 0, 1]:
            given, best = options(axis=axis, skip_nan=True), getattr(np, "nan" + function)
            expect(program, f"{x.code}:{function}{given}", best(values, axis))
            first = (values == best(values, axis, keepdims=True)).argmax(axis)
            expect(program, f"{x.code}:arg{function}{given}", first + 1)
    return program


def weighted(name):
    program = Program()
    x, holed = program.new(numbers(name, (7, 50))), program.new(numbers(name, (7, 50), 0.2))
    for kind in ["uchar", "float"]:
        for axis, shape in [(None, (7, 50)), (0, (7,)), (1, (50,)), (1, (7, 50))]:
            w = program.new(abs(numbers(kind, shape)) + 1)
            dtype, given = floating(x.value, w.value), options(axis=axis, weights=w)
            expect(
                program,
                f"{x.code}:mean{given}",
                np.average(wide(x.value), axis, w.value.astype("f8")),
                dtype,
                4,
            )
        kept = w.value.astype("f8") * (holed.value == holed.value)
        want = np.average(np.nan_to_num(wide(holed.value)), 1, kept)
        expect(
            program, f"{holed.code}:mean{options(axis=1, weights=w, skip_nan=True)}", want, dtype, 4
        )
        if name in REAL:
            want = np.histogram(holed.value.astype("f8"), 6, (-3, 6), weights=w.value.astype("f8"))[
                0
            ]
            expect(
                program,
                f"{holed.code}:histogram(6, -3, 6, {options(weights=w)})",
                want,
                w.value.sum().dtype,
            )
    w = program.new(abs(numbers("uchar", (50,))) + 1)
    for axis, ddof, weights in [(None, None, None), (0, 0, None), (1, 1, w)]:
        want = np.cov(x.value, rowvar=axis != 0, ddof=ddof, aweights=weights and weights.value)
        dtype = floating(x.value, *([w.value] if weights else []))
        expect(
            program,
            f"{x.code}:cov{options(axis=axis, ddof=ddof, weights=weights)}",
            want,
            dtype,
            16,
            30,
        )
    expect(program, f"{x.code}[1]:cov()", np.asarray(np.cov(x.value[0])), floating(x.value), 16, 30)
    return program


def scanned(accumulate, identity, x, axis, starts, form):
    """Each segment of each line by itself."""
    x, starts = np.moveaxis(x, axis, -1), np.moveaxis(starts, axis, -1)
    result = np.empty(x.shape[:-1] + (x.shape[-1] + (form == "include_initial"),), x.dtype)
    for line in np.ndindex(x.shape[:-1]):
        parts = [accumulate(part) for part in np.split(x[line], np.flatnonzero(starts[line]))]
        first = np.array([identity], x.dtype)
        if form == "exclusive":
            parts = [np.append(first, part)[:-1] for part in parts]
        result[line] = np.concatenate([first] * (form == "include_initial") + parts)
    return np.moveaxis(result, -1, axis)


def latest(x):
    """The last so far that is not 0, in which the order of the operands matters."""
    return x[np.maximum.accumulate(np.arange(x.size) * (x != 0))]


def scans(name, form, segmented):
    program, rng = Program(), np.random.default_rng(1)
    for shape, axis in [
        ((70001,), 0),
        ((3, 4099), 1),
        ((5, 48), 1),
        ((40003, 2), 0),
        ((2, 5, 3), 1),
        ((2, 0), 1),
    ]:
        x = program.new(numbers(name, shape, limit=3))
        summed = np.sum(x.value).dtype
        terms = wide(x.value.astype(summed))
        starts = segmented & (rng.random(shape) < 0.0002)
        starts.flat[:300] = segmented & (rng.random(min(starts.size, 300)) < 0.3)
        given = options(
            axis=axis,
            segments=program.new(starts) if segmented else None,
            **{form: True} if form else {},
        )
        expect(
            program,
            f"{x.code}:cumsum{given}",
            scanned(np.cumsum, 0, terms, axis, starts, form),
            summed,
        )
        units = program.new(
            np.where(x.value.real > 0, 1j if terms.dtype.kind == "c" else 1, -1).astype(
                x.value.dtype
            )
        )
        want = scanned(np.cumprod, 1, wide(units.value.astype(summed)), axis, starts, form)
        expect(program, f"{units.code}:cumprod{given}", want, summed)
        x = program.new(np.where(x.value.real != 0, x.value, 0))
        expression = "b.x != 0 ? b : a" if terms.dtype.kind == "c" else "b != 0 ? b : a"
        expect(
            program,
            f'{x.code}:scan("{expression}", 0, {given})',
            scanned(latest, 0, x.value, axis, starts, form),
        )
    return program


def skipping_scans(name):
    program = Program()
    x = program.new(numbers(name, (3, 9), 0.3, 2))
    for ours, theirs in [("cumsum", np.nancumsum), ("cumprod", np.nancumprod)]:
        expect(program, f"{x.code}:{ours}{{axis = 2, skip_nan = true}}", theirs(x.value, 1))
    return program


def with_edges(values):
    if values.dtype.kind in "iu":
        values.flat[:2] = np.iinfo(values.dtype).min, np.iinfo(values.dtype).max
    if values.dtype.kind == "f":
        values.flat[:4] = np.inf, -np.inf, -0.0, 0.0
    return values


def sorts(name):
    program = Program()
    for shape, axis in [((9, 5), 0), ((3, 700), 1), ((300001,), 0)]:
        x = program.new(with_edges(numbers(name, shape, 0.1, 100)))
        for descending in [False, True]:
            keys = x.value if not descending else -x.value if name in INEXACT else ~x.value
            order, given = (
                np.argsort(keys, axis, "stable"),
                options(axis=axis, descending=descending, stable=True),
            )
            program.expect(f"{x.code}:argsort{given}", order + 1)
            program.expect(f"{x.code}:sort{given}", np.take_along_axis(x.value, order, axis))
    return program


def sets(name):
    program = Program()
    for shape, holes in [((), 0), ((0,), 0), ((1, 1), 1), ((40, 51), 0), ((40, 51), 0.02)]:
        values = np.asarray(numbers(name, shape or (1,), holes * (name in REAL))).reshape(shape)
        x = program.new(with_edges(values) if values.size > 4 else values)
        flat = x.value.ravel()
        order = np.argsort(flat, kind="stable")
        starts = np.append(True, flat[order][1:] != flat[order][:-1])[: flat.size]
        inverse = (np.cumsum(starts)[np.argsort(order)]).reshape(shape)
        values, counts = np.unique(flat, return_counts=True, equal_nan=False)
        for function, results in [
            ("values", [values]),
            ("counts", [values, counts]),
            ("inverse", [values, inverse]),
            ("all", [values, order[starts] + 1, inverse, counts]),
        ]:
            program.do(f"results = {{{x.code}:unique_{function}()}}")
            program.expect("#results", len(results))
            for i, result in enumerate(results):
                expect(program, f"results[{i + 1}]", result)
    if np.dtype(TYPES[name]).kind in "iu":
        limits = np.iinfo(TYPES[name])
        close = np.arange(300001).astype(TYPES[name]) % 100 // 3 * 3
        ends = np.array([limits.min, limits.max], close.dtype)
        for values in [ends[0] + close, ends[1] - close, ends[close % 2]]:
            program.do(f"results = {{{program.new(values).code}:unique_counts()}}")
            for i, result in enumerate(np.unique(values, return_counts=True)):
                expect(program, f"results[{i + 1}]", result)
    return program


def searches(name):
    program = Program()
    values = program.new(with_edges(numbers(name, (50, 301), 0.05, 110)))
    for length in [0, 1, 6, 5003, 70001]:
        line = numbers(name, (length,), 0.05, 100)
        x, mixed, order = (
            program.new(np.sort(line)),
            program.new(line),
            program.new(np.argsort(line) + 1),
        )
        for side in ["left", "right"]:
            want = np.searchsorted(x.value, values.value, side) + 1
            program.expect(f"{x.code}:searchsorted({values.code}, {options(side=side)})", want)
        program.expect(
            f"{mixed.code}:searchsorted({values.code}, {options(side=side, sorter=order)})", want
        )
    for weak in [1, 300, 0.5, [[1, 2.5]]]:
        want = np.searchsorted(x.value, weak) + 1
        program.expect(f"{x.code}:searchsorted({literal(weak)})", want)
    return program


def nanquantile(x, q, axis, **keywords):
    """NumPy's own misplaces the axes of a matrix of fractions."""
    result = np.nanquantile(x, np.ravel(q), axis, **keywords)
    return result.reshape(np.shape(q) + result.shape[1:])[()]


def quantiles(name):
    program = Program()
    q = program.new(np.array([[0, 0.3], [0.77, 1]]))
    for shape, axis in [
        ((11,), None),
        ((4, 5, 6), 1),
        ((4, 5, 6), (2, 0)),
        ((300002,), None),
        ((3, 20001), 1),
    ]:
        for holes, skips in [(0, None), (0.1, None), (0.6, True)][: 3 if name in INEXACT else 1]:
            values = numbers(name, shape, holes, 100)
            x = program.new(
                values * np.random.default_rng(0).random(shape).astype(values.dtype)
                if name in INEXACT
                else values
            )
            exact, dtype = x.value.astype("f8"), floating(x.value)
            quantile = nanquantile if skips else np.quantile
            given = options(axis=axis, skip_nan=skips)
            median = (np.nanmedian if skips else np.median)(exact, axis)
            expect(program, f"{x.code}:median{given}", median, dtype, 1)
            for code, value in [("0.9", 0.9), ("{0.25, 0.6}", [0.25, 0.6]), q]:
                expect(
                    program,
                    f"{x.code}:quantile({code}, {given})",
                    quantile(exact, value, axis),
                    dtype,
                    4,
                    100,
                )
            given = options(axis=axis, skip_nan=skips, keep=True)
            expect(
                program,
                f"{x.code}:quantile({q.code}, {given})",
                quantile(exact, q.value, axis, keepdims=True),
                dtype,
                4,
                100,
            )
    return program


def interpolation(name):
    program = Program()
    x = program.new(numbers("half", (9, 40), 0.05, 60) / 4)
    for length in [1, 2, 12]:
        xp = program.new(np.sort(numbers("half", (length,), limit=12)))
        values = numbers(name, (length,))
        if name in INEXACT and name in REAL and length > 2:
            values[3], values[6:8] = np.inf, -np.inf
        fp = program.new(values)
        for ends in [{}, {"left": 7, "right": -8}]:
            want = np.interp(x.value, xp.value, wide(values), **ends)
            want[np.isnan(x.value)] = np.nan
            code = f"{x.code}:interp({xp.code}, {fp.code}, {options(**ends)})"
            expect(program, code, want, floating(x.value, values), 8, 10)
    return program


CASES = [
    *(
        (write, name)
        for write in [reductions, extremes, weighted, sets, interpolation]
        for name in TYPES
    ),
    *((write, name) for write in [sorts, searches, quantiles] for name in REAL),
    *((skipping_scans, name) for name in INEXACT),
    *((scans, "float", form, segmented) for form in FORMS for segmented in [False, True]),
    *(
        (scans, name, FORMS[(i + segmented) % 3], segmented)
        for i, name in enumerate(["char", "half", "double", "cfloat", "cdouble"])
        for segmented in [False, True]
    ),
]
