"""Products, factorisations and norms: lone, stacked and empty, and in several layouts."""

import numpy as np

from program import TYPES, Program, Term, literal

LAPACK_TYPES = ["float", "double", "cfloat", "cdouble"]
INF = float("inf")


class Algebra(Program):
    """Its results are compared with those in double precision."""

    def __init__(self, name):
        super().__init__()
        self.dtype, self.rng = np.dtype(TYPES[name]), np.random.default_rng(0)
        self.inexact = np.result_type(self.dtype if self.dtype.kind in "fc" else "f8", "f4")
        self.real = np.finfo(self.inexact).dtype
        self.do("linalg = array.linalg")

    def numbers(self, *shape, dtype=None):
        """Small whole ones, whose products are exact in any order."""
        dtype = dtype or self.dtype
        values = self.rng.integers(-5, 6, shape)
        if dtype.kind == "c":
            values = values + 1j * self.rng.integers(-5, 6, shape)
        return np.asarray(values > 3 if dtype == bool else values).astype(dtype)

    def regular(self, *shape):
        """Well conditioned, but in need of pivoting."""
        diagonal = np.eye(*shape[-2:], dtype=self.dtype) * self.dtype.type(6 * max(shape[-2:]))
        return (self.numbers(*shape) + diagonal)[..., ::-1, :]

    def layouts(self, value):
        yield self.new(value)
        if value.ndim > 1:
            yield Term(f"{self.new(value.mT).code}:matrix_transpose()", value)

    def near(self, code, value, dtype=None, ulps=200):
        value = np.asarray(value).astype(dtype or self.inexact)
        slack = None
        if value.dtype.kind in "fc":
            scale = abs(value[np.isfinite(value)]).max(initial=1)
            slack = np.full(value.shape, ulps * float(np.finfo(value.dtype).eps) * float(scale))
        self.expect(code, value if value.ndim else value[()], slack)


def wide(x):
    return x.astype("c16" if x.dtype.kind == "c" else "f8")


def adjoint(term):
    return f"{term}:conj():matrix_transpose()"


PRODUCTS = [
    ((7,), (7,)),
    ((3,), (2, 3, 5)),
    ((2, 4, 11), (11,)),
    ((19, 21), (21, 18)),
    ((5, 3, 3), (5, 3, 3)),
    ((3, 19, 21), (3, 21, 18)),
    ((2, 3, 19, 21), (21, 18)),
    ((19, 21), (2, 1, 21, 18)),
    ((2, 1, 19, 21), (3, 21, 18)),
    ((2, 1, 2, 1, 2, 1, 2, 9), (3, 1, 2, 9, 3)),
    ((300, 12, 12), (300, 12, 12)),
    ((0, 2, 3), (3, 4)),
    ((2, 3), (0, 3, 4)),
    ((2, 3, 0), (2, 0, 4)),
]


def products(name):
    p = Algebra(name)
    for left, right in PRODUCTS:
        a, b = p.numbers(*left), p.numbers(*right)
        for x, y in zip(p.layouts(a), p.layouts(b)):
            p.near(f"linalg.matmul({x.code}, {y.code})", a @ b, p.dtype, 1)
    for shapes, axes in [
        (((3, 4, 5), (4, 5, 2)), 2),
        (((3, 4), (2,)), 0),
        (((), ()), 0),
        (((3, 4), (3, 4)), 2),
        (((3, 4, 5), (5, 2, 3)), [[0, -1], [2, 0]]),
        (((3, 0), (0, 2)), 1),
    ]:
        x, y = (p.new(p.numbers(*shape)) for shape in shapes)
        ours = axes if np.ndim(axes) == 0 else [[i + (i >= 0) for i in each] for each in axes]
        code = f"{x.code}:tensordot({y.code}, {literal({'axes': ours})})"
        p.near(code, np.tensordot(x.value, y.value, axes), p.dtype, 1)
    for left, right, axis in [((3,), (3,), -1), ((4, 1, 3), (5, 3), -1), ((2, 3, 4), (3, 1), -2)]:
        x, y = p.new(p.numbers(*left)), p.new(p.numbers(*right))
        value = np.vecdot(x.value, y.value, axis=axis)
        p.near(f"{x.code}:vecdot({y.code}, {axis})", value, p.dtype, 1)
        if p.dtype != bool:
            value = np.cross(x.value, y.value, axis=axis)
            p.near(f"linalg.cross({x.code}, {y.code}, {axis})", value, p.dtype, 1)
    x, y = p.new(p.numbers(5)), p.new(p.numbers(3))
    p.near(f"linalg.outer({x.code}, {y.code})", np.outer(x.value, y.value), p.dtype, 1)
    for shape in [(4, 6), (2, 3, 5, 2), (2, 0, 3), (0, 3, 3)]:
        x = p.new(p.numbers(*shape))
        for offset in [0, 1, -2, 9]:
            arguments = f"({x.code}, {{offset = {offset}}})"
            p.expect("linalg.diagonal" + arguments, np.linalg.diagonal(x.value, offset=offset))
            value = np.linalg.trace(x.value, offset=offset)
            p.near("linalg.trace" + arguments, value, value.dtype, 1)
    x = p.new(p.numbers(2, 3, 3))
    for n in [0, 1, 3]:
        p.near(f"linalg.matrix_power({x.code}, {n})", np.linalg.matrix_power(x.value, n), p.dtype, 1)
    return p


def mixed_products(first, second):
    p = Algebra(first)
    for left, right in [((2, 3), (3,)), ((2, 19, 21), (21, 18))]:
        x, y = p.new(p.numbers(*left)), p.new(p.numbers(*right, dtype=np.dtype(TYPES[second])))
        value = x.value @ y.value
        p.near(f"{x.code}:matmul({y.code})", value, value.dtype, 1)
    x, y = p.new(p.regular(4, 4)), p.new(p.numbers(4, dtype=y.value.dtype))
    value = np.linalg.solve(wide(x.value), y.value)
    dtype = np.result_type(x.value, y.value)
    p.near(f"linalg.solve({x.code}, {y.code})", value, dtype if dtype.kind in "fc" else "f8")
    return p


# The largest are worked on in place, on a CPU.
def square_factors(name):
    p = Algebra(name)
    for shape in [(1, 1), (5, 5), (2, 3, 4, 4), (0, 0), (2, 0, 0), (0, 3, 3), (4, 130, 130)]:
        n = shape[-1]
        for x in p.layouts(p.regular(*shape)):
            a = wide(x.value)
            p.near(f"linalg.inv({x.code}) * {n}", np.linalg.inv(a) * n)
            p.near(f"linalg.matrix_power({x.code}, -2)", np.linalg.matrix_power(a, -2))
            if n < 10:
                p.near(f"linalg.det({x.code})", np.linalg.det(a))
            p.do(f"sign, size = linalg.slogdet({x.code})")
            p.near("sign", np.linalg.slogdet(a).sign)
            p.near("size", np.linalg.slogdet(a).logabsdet, p.real)
            for sides in [(n,), (n, 2), (n, 0), (3, 1, 1, n, 2)]:
                b = p.new(p.numbers(*sides))
                p.near(f"linalg.solve({x.code}, {b.code})", np.linalg.solve(a, wide(b.value)))
            p.expect(x.code, x.value)
        # Not Hermitian, so that reading the wrong triangle shows.
        skewed = p.regular(*shape)[..., ::-1, :]
        for x in p.layouts(skewed):
            a = wide(x.value)
            p.near(f"linalg.cholesky({x.code})", np.linalg.cholesky(a))
            p.near(f"linalg.cholesky({x.code}, {{upper = true}})", np.linalg.cholesky(a, upper=True))
            values, vectors = np.linalg.eigh(a)
            p.near(f"linalg.eigvalsh({x.code})", values, p.real)
            p.do(f"values, v = linalg.eigh({x.code})")
            p.near("values", values, p.real)
            scaled = f"(v * values:reshape{literal((*shape[:-2], 1, n))})"
            whole = vectors * values[..., None, :] @ vectors.conj().mT
            p.near(f"{scaled}:matmul({adjoint('v')})", whole)
    return p


def identities(shape, n):
    return np.broadcast_to(np.eye(n), (*shape[:-2], n, n))


def oblong_factors(name):
    p = Algebra(name)
    for shape in [(1, 1), (6, 3), (2, 3, 7), (2, 4, 4), (3, 0), (0, 3), (0, 2, 3), (3, 260, 90)]:
        *stack, m, n = shape
        k = min(m, n)
        x = p.new(p.regular(*shape))
        a = wide(x.value)
        values = np.linalg.svdvals(a)
        p.near(f"linalg.svdvals({x.code})", values, p.real)
        for mode, full in [("reduced", False), ("complete", True)]:
            p.do(f'q, r = linalg.qr({x.code}, {{mode = "{mode}"}})')
            p.near("q:matmul(r)", a)
            p.near("r", np.linalg.qr(a, mode).R)
            p.near(f"{adjoint('q')}:matmul(q)", identities(shape, m if full else k))
            p.do(f"u, s, vh = linalg.svd({x.code}, {literal({'full_matrices': full})})")
            p.near("s", values, p.real)
            p.near(f"{adjoint('u')}:matmul(u)", identities(shape, m if full else k))
            p.near(f"vh:matmul({adjoint('vh')})", identities(shape, n if full else k))
            every = "true, " * len(stack)
            scaled = f"(u:slice({every}true, {{1, {k}}}) * s:reshape{literal((*stack, 1, k))})"
            p.near(f"{scaled}:matmul(vh:slice({every}{{1, {k}}}))", a)
        p.near(f"linalg.pinv({x.code})", np.linalg.pinv(a))
        p.near(f"linalg.matrix_rank({x.code})", np.full(stack, k), "i8")
        for sides in [(m,), (m, 2), (m, 0)]:
            b = p.new(p.numbers(*sides))
            columns = wide(b.value[:, None] if len(sides) == 1 else b.value)
            solution = np.linalg.pinv(a) @ columns
            p.do(f"x, residuals, rank, s = linalg.lstsq({x.code}, {b.code})")
            p.near("x", solution[..., 0] if len(sides) == 1 else solution)
            p.near("residuals", (abs(columns - a @ solution) ** 2).sum(-2), p.real)
            p.near("rank", np.full(stack, k), "i8")
            p.near("s", values, p.real)
    x = p.new(p.numbers(2, 6, 2) @ p.numbers(2, 2, 5))
    a, b, rtol = wide(x.value), p.new(p.numbers(6)), p.new(np.array([1e-4, 0.999]))
    p.near(f"linalg.matrix_rank({x.code})", np.linalg.matrix_rank(a), "i8")
    p.near(f"linalg.matrix_rank({x.code}, {{rtol = {rtol.code}}})", [2, 1], "i8")
    p.near(f"linalg.pinv({x.code}, {{rtol = {rtol.code}}})", np.linalg.pinv(a, rtol=rtol.value))
    p.near(f"(linalg.lstsq({x.code}[1], {b.code}))", np.linalg.lstsq(a[0], wide(b.value))[0])
    return p


def norms(name):
    p = Algebra(name)
    for shape in [(4, 6), (2, 3, 5, 2), (0, 2, 2)]:
        x = p.new(p.numbers(*shape))
        for keep in [False, True]:
            for order in ["fro", "nuc", 1, -1, 2, -2, INF, -INF]:
                value = np.linalg.matrix_norm(wide(x.value), keepdims=keep, ord=order)
                options = literal({"keep": keep, "ord": order})
                p.near(f"linalg.matrix_norm({x.code}, {options})", value, p.real)
    x = p.new(p.numbers(3, 4, 5))
    for axis, keep in [(None, False), (-1, False), ((-1, -3), True)]:
        for order in [2, 1, 0, -1, 3, 0.7, INF, -INF]:
            value = np.linalg.vector_norm(wide(x.value), axis=axis, keepdims=keep, ord=order)
            options = literal({"axis": axis, "keep": keep, "ord": order})
            p.near(f"linalg.vector_norm({x.code}, {options})", value, p.real)
    return p


CASES = [
    *((products, name) for name in TYPES),
    *(
        (check, name)
        for check in [square_factors, oblong_factors, norms]
        for name in [*LAPACK_TYPES, "half", "int"]
    ),
    *(
        (mixed_products, *pair)
        for pair in [("char", "uchar"), ("int", "float"), ("half", "float"), ("double", "cfloat")]
    ),
]
