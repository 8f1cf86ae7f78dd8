"""Random programs of views, expressions, writes and reductions, which NumPy runs eagerly."""

import math
import random

import numpy as np

from functions import EXACT, convert
from program import NAMES, TYPES, Program, literal, number
from sweep import edges

LENGTHS = [
    1,
    1,
    2,
    3,
    4,
    5,
    7,
    8,
    15,
    16,
    17,
    31,
    32,
    33,
    63,
    64,
    65,
    127,
    128,
    129,
    255,
    256,
    257,
    1021,
    1024,
    4095,
    4097,
    8193,
    65537,
    131071,
    1048579,
]


# What has one right answer for complex numbers too.
FOR_COMPLEX = "+ - eq( ne( where real imag conj rint isnan isinf isfinite".split()


def loses_a_part(value, dtype):
    return value.dtype.kind == "c" and dtype.kind not in "cb"


class Writer:
    def __init__(self, seed, largest):
        self.random, self.rng = random.Random(seed), np.random.default_rng(seed)
        self.program, self.arrays = Program(), []
        self.types = [np.dtype(code) for code in self.random.sample(list(TYPES.values()), 2)]
        self.types.append(np.dtype(self.random.choice(["f4", "i4"])))
        self.shape = []
        room = self.random.choice([64, largest // 64 + 1, largest // 8, largest])
        for _ in range(self.random.choice([0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 6, 8])):
            fitting = [n for n in LENGTHS if n * math.prod(filter(None, self.shape)) <= room]
            self.shape.append(0 if self.chance(0.01) else self.random.choice(fitting or [1]))
        if self.chance(0.15):
            sides = [self.random.choice([33, 128, 129, 160, 191, 256, 257]) for _ in "ab"]
            matrices = sides + self.random.choice([[], [], [2], [3]])
            self.shape = matrices if math.prod(matrices) <= largest else self.shape
        self.random.shuffle(self.shape)

    def chance(self, probability):
        return self.random.random() < probability

    def data(self, shape):
        dtype = self.random.choice(self.types)
        values = convert(np.asarray(self.rng.normal(0, self.random.choice([2, 50]), shape)), dtype)
        if dtype.kind == "c":
            values.imag = self.rng.normal(0, 2, shape)
        if dtype == bool:
            values = self.rng.random(shape) < self.random.choice([0.01, 0.5, 0.99])
        rare = self.rng.random(shape) < self.random.choice([0, 0, 0.001, 0.2])
        return self.program.new(np.where(rare, self.rng.choice(edges(values.real.dtype), shape), values))

    def sliced(self, term, ranges):
        """`ranges` has a position or a Python range for each axis."""
        words = [
            r + 1 if isinstance(r, int) else [r.start + 1, r[-1] + 1, r.step] if r else [1, 0]
            for r in ranges
        ]
        index = [
            r
            if isinstance(r, int)
            else slice(r.start, r.stop if r.stop >= 0 else None, r.step)
            if r
            else slice(0, 0)
            for r in ranges
        ]
        return self.program.let(
            f"{term.code}:slice({literal(words)[1:-1]})", term.value[(*index, ...)]
        )

    def transposed(self, term, order):
        return self.program.let(
            f"{term.code}:transpose({literal([axis + 1 for axis in order])})",
            term.value.transpose(order),
        )

    def operand(self, shape):
        """A new array of this shape, which may be a view of a larger one in another order."""
        if self.chance(0.4):
            return self.data(shape)
        if self.chance(0.4):
            order = self.random.sample(range(len(shape)), len(shape))
            return self.transposed(
                self.operand([shape[i] for i in order]), np.argsort(order).tolist()
            )
        ranges, outer = [], []
        for length in shape:
            small = math.prod(outer) < 4 * math.prod(shape[: len(outer)]) or not outer
            step = self.random.choice([1, 1, 1, -1, 2, -3] if small else [1, -1])
            before, after = (self.random.choice([0, 0, 1, 4] if small else [0]) for _ in "ab")
            ranges.append(
                range(before, before + length * abs(step), abs(step))[:: step // abs(step)]
            )
            outer.append(before + length * abs(step) + after)
        return (
            self.sliced(self.data(outer), ranges)
            if math.prod(outer) < 5 * math.prod(shape) + 5000
            else self.data(shape)
        )

    def partner(self, shape):
        """An array that broadcasts to `shape`, if possible one that is in use."""

        def fits(own):
            return len(own) <= len(shape) and all(
                a in (1, b) for a, b in zip(own[::-1], shape[::-1])
            )

        fitting = [term for term in self.arrays if fits(term.value.shape)]
        if fitting and self.chance(0.7):
            return self.random.choice(fitting[-4:])
        if self.chance(0.35):
            shape = [self.random.choice([n, n, 1]) for n in shape[self.random.choice([0, 0, 1]) :]]
        self.arrays.insert(0, self.operand(shape))
        return self.arrays[0]

    def recent(self):
        return self.random.choice(self.arrays[-3:])

    def apply(self):
        function, first = self.random.choice(EXACT[:17] + EXACT), self.recent()
        terms = [first] + [
            self.partner(first.value.shape)
            if self.chance(0.7)
            else number(self.random.choice([0, 1, 2, 3, 100, 0.5, -1.25, True]))
            for _ in range(function.arity - 1)
        ]
        self.random.shuffle(terms)
        if first.value.size > 5000 and any(word in function.code for word in ["popcount", "clz"]):
            return
        is_complex = any(np.iscomplexobj(term.value) for term in terms)
        if is_complex and not any(word in function.code for word in FOR_COMPLEX):
            return
        try:
            value = np.array(function.compute(*(term.value for term in terms)), order="C")
        except TypeError:
            return
        self.arrays.append(self.program.let(function.code.format(*(t.code for t in terms)), value))

    def astype(self):
        term, dtype = self.recent(), self.random.choice(self.types)
        if loses_a_part(term.value, dtype):
            return
        self.arrays.append(
            self.program.let(
                f'{term.code}:astype("{NAMES[dtype]}")',
                np.array(convert(term.value, dtype), order="C"),
            )
        )

    def window(self, length, count):
        start = self.random.randint(0, length - count)
        return range(start, start + count)[:: self.random.choice([1, 1, 1, -1])]

    def view(self):
        term = self.recent()
        shape = term.value.shape
        if self.chance(0.3):
            view = self.transposed(term, self.random.sample(range(len(shape)), len(shape)))
        elif self.chance(0.4) and term.value.size:
            lengths, left = [], term.value.size
            for _ in range(self.random.randrange(3)):
                lengths.append(
                    self.random.choice([n for n in [*shape, 1, 2, 3, 4] if left % n == 0])
                )
                left //= lengths[-1]
            lengths.insert(self.random.randint(0, len(lengths)), -1)
            view = self.program.let(
                f"{term.code}:reshape({literal(lengths)})", term.value.reshape(lengths)
            )
        else:
            view = self.sliced(
                term,
                [
                    self.random.randrange(n)
                    if n and self.chance(0.15)
                    else self.window(n, self.random.choice([n, max(n - 1, 0), (n + 1) // 2]))[
                        :: self.random.choice([1, 1, 2])
                    ]
                    for n in shape
                ],
            )
        self.arrays.append(view)

    def pad(self):
        term = self.recent()
        if term.value.ndim == 0 or not 0 < term.value.size < 5000:
            return
        widths = [[self.random.choice([0, 1, 5]) for _ in "ab"] for _ in term.value.shape]
        mode = self.random.choice(["constant", "edge", "wrap", "reflect"])
        code = f"{term.code}:pad({literal(widths)}, {{mode = {literal(mode)}}})"
        value = np.array(np.pad(term.value, widths, mode), order="C")
        self.arrays.append(self.program.let(code, value))

    def roll(self):
        term, shift = self.recent(), self.random.choice([1, -1, 7])
        axis = self.random.choice([None, *range(-term.value.ndim, 0)])
        value = np.array(np.roll(term.value, shift, axis), order="C")
        self.arrays.append(self.program.let(f"{term.code}:roll({shift}, {literal(axis)})", value))

    def assign(self):
        whole = target = self.random.choice(self.arrays)
        source = self.partner(target.value.shape)
        if self.chance(0.5):
            counts = [max(n - self.random.randrange(3), 0) for n in whole.value.shape]
            target, source = (
                self.sliced(whole, list(map(self.window, whole.value.shape, counts))) for _ in "ab"
            )
            if self.chance(0.7):
                source = self.program.let(
                    f"{source.code} + {target.code}", source.value + target.value
                )
        if loses_a_part(source.value, target.value.dtype):
            return
        self.program.do(f"{target.code}:assign({source.code})")
        target.value[...] = convert(source.value, target.value.dtype)
        self.arrays.append(whole)

    def progression(self):
        first, last = (self.random.choice([0, 1, -3, self.random.uniform(-99, 99)]) for _ in "ab")
        name, count = self.random.choice(["float", "double"]), self.random.choice(LENGTHS[:27])
        value = np.linspace(first, last, count, dtype=TYPES[name])
        code = f'array.linspace("{name}", {literal(first)}, {literal(last)}, {count})'
        slack = abs(value) * 2 * np.finfo("f4").eps + 1e-13 if name == "float" else 1e-300
        self.program.expect(code, value, slack)

    def chain(self):
        """More than one kernel holds."""
        for _ in range(60 if self.recent().value.size < 5000 and self.chance(0.3) else 1):
            self.apply()

    def disturb(self):
        self.program.do(self.random.choice(["collectgarbage()", f"{self.recent().code}:eval()"]))

    def reduce(self):
        term = self.recent()
        name = self.random.choice("sum sum prod mean var std min max argmin argmax any all".split())
        axis = self.random.choice([None, *range(-term.value.ndim, term.value.ndim)])
        keep = self.chance(0.2)
        position = literal(axis if axis is None or axis < 0 else axis + 1)
        if term.value.ndim > 1 and not name.startswith("arg") and self.chance(0.3):
            axis = tuple(self.random.sample(range(term.value.ndim), 2))
            position = literal([each + 1 for each in axis])

        code = f"{term.code}:{name}{{axis = {position}, keep = {literal(keep)}}}"
        try:
            value, slack = reduction(name, term.value, axis=axis, keepdims=keep)
        except ValueError:
            return self.program.expect_error(code)
        self.program.expect(
            code, np.asarray(value)[() if axis is None and not keep else ...], slack
        )


def reduction(name, x, **options):
    """The answer, and for floats how far from it a sound order of rounding may end."""
    if x.dtype.kind == "c" and name.endswith(("min", "max")):
        raise ValueError
    value = getattr(x, name)(**options)
    if name.startswith("arg"):
        return value + 1, None
    if value.dtype.kind not in "fc":
        return value, None
    limits, precise = np.finfo(value.dtype), x.astype(np.result_type(x, np.longdouble))
    if name in ("min", "max"):
        return value, limits.smallest_subnormal
    exact, count = getattr(precise, name)(**options), x.size // max(value.size, 1)
    finite = np.where(np.isfinite(precise), abs(precise), 0)
    if name == "prod":
        wild = abs(np.log(np.where(finite > 0, finite, 1))).sum(**options) > -np.log(limits.tiny)
        slack = abs(exact) * count * limits.eps
    elif name in ("sum", "mean"):
        wild = finite.sum(**options) > limits.max
        slack = 16 * limits.eps * getattr(finite, name)(**options)
    else:
        wild = 4 * (finite * finite).sum(**options) > limits.max
        drift = 16 * limits.eps * finite.mean(**options) + np.sqrt(limits.tiny)
        slack = 32 * limits.eps * exact + (drift if name == "std" else drift * drift)
    if x.dtype.kind == "c" and name != "sum":  # which part a NaN reaches depends on the order
        wild |= ~np.isfinite(exact)
    return exact.astype(value.dtype), np.where(
        wild, np.inf, np.nan_to_num(slack, posinf=0) + limits.tiny
    )


def random_program(seed, largest):
    writer = Writer(seed, largest)
    writer.arrays.append(writer.operand(writer.shape))
    steps = 14 * [writer.apply] + 4 * [writer.reduce, writer.view, writer.assign]
    steps += 2 * [writer.astype, writer.disturb] + [writer.chain, writer.progression]
    steps += [writer.pad, writer.roll]
    for _ in range(writer.random.randint(2, 12)):
        writer.random.choice(steps)()
    writer.reduce()
    for term in [writer.arrays[-1], writer.random.choice(writer.arrays)]:
        writer.program.expect(term.code, term.value)
    return writer.program
