"""Products and factorisations. `width` is the side of each matrix of a stack."""
import numpy as np

from libraries import Workloads

workloads = Workloads()


def stack(lib, seed, columns=None):
    return lib.shaped(seed, lib.n // lib.width**2, lib.width, columns or lib.width)


def stacked(lib, columns=None):
    a, b = stack(lib, 1), stack(lib, 2, columns)
    return lambda: a @ b


workloads.update({f"stack_{side}": stacked for side in (3, 16, 64, 256)})
workloads["stack_vectors"] = lambda lib: stacked(lib, 1)


def on_stack(**functions):
    for name, function in functions.items():
        workloads[name] = lambda lib, f=function: (lambda x=stack(lib, 1): f(lib.xp, x))


on_stack(
    matrix_norms=lambda xp, x: xp.linalg.norm(x, 1, axis=(1, 2)),
    traces=lambda xp, x: x.trace(axis1=1, axis2=2),
    diagonals=lambda xp, x: x.diagonal(axis1=1, axis2=2).copy(),
    matrix_power=lambda xp, x: xp.linalg.matrix_power(x, 5))


@workloads
def complex_matmul(lib):
    a, b = (lib.matrix(seed) + np.complex64(1j) * lib.matrix(seed + 1) for seed in (1, 3))
    return lambda: a @ b, (a @ b).imag


@workloads
def int_matmul(lib):
    a, b = ((lib.matrix(seed) * 100).astype(np.int32) for seed in (1, 2))
    return lambda: a @ b


@workloads
def tensordot(lib):
    x, y = lib.shaped(1, 8, lib.width, lib.width // 8), lib.shaped(2, lib.width // 8, 8, lib.width)
    return lambda: lib.xp.tensordot(x, y, ((0, 2), (1, 0)))


@workloads
def vecdot(lib):
    x, y = lib.matrix(1), lib.matrix(2)
    return (lambda: np.vecdot(x, y)) if lib.xp is np else lambda: (x * y).sum(axis=1)


@workloads
def vector_norm(lib):
    x = lib.noise(1)
    return lambda: float(lib.xp.linalg.norm(x))


@workloads
def row_norms(lib):
    x = lib.matrix(1)
    return lambda: lib.xp.linalg.norm(x, axis=1)


@workloads
def cross(lib):
    x, y = (lib.shaped(seed, lib.n // 3, 3) for seed in (1, 2))
    return lambda: lib.xp.cross(x, y)


@workloads
def outer(lib):
    x, y = lib.noise(1, lib.width), lib.noise(2, lib.width)
    return lambda: lib.xp.outer(x, y)


@workloads
def lstsq(lib):
    a, b = lib.matrix(1), lib.noise(2, lib.n // lib.width)
    return lambda: lib.xp.linalg.lstsq(a, b)[0]


def factorisation(name, place):
    def workload(lib):
        noise = stack(lib, 1) - 0.5
        a = (noise + noise.swapaxes(1, 2)) / lib.width + lib.xp.eye(lib.width)
        arguments = [a[0] if len(a) == 1 else a] + [lib.noise(2, lib.width)] * (name == "solve")
        compute = getattr(lib.xp.linalg, name)
        result = compute(*arguments)
        return lambda: compute(*arguments), lib.xp.asarray(result if place is None else result[place])
    return workload


# The signs of vectors are open, so of several results the one at this place is compared.
COMPARED = {"slogdet": 1, "qr": 1, "eigh": 0, "svd": 1}
for each in "det slogdet inv solve cholesky qr eigvalsh eigh svdvals svd pinv matrix_rank".split():
    workloads[each] = factorisation(each, COMPARED.get(each))
