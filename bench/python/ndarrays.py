"""For CuPy and NumPy alone: PyOpenCL has no broadcasting, axes, strides or scatter-add."""
import tempfile

import numpy as np

from arrays import positions
from libraries import Workloads

workloads = Workloads()
CLUSTERS, KMEANS_STEPS, HEAT_STEPS = 16, 4, 10


workloads.define(
    "matrix",
    pad=lambda xp, m: xp.pad(m, 1, mode="wrap"),
    extremes=lambda xp, m: (m.min(axis=0), m.max(axis=0))[0],
    row_sums=lambda xp, m: m.sum(axis=1),
    column_sums=lambda xp, m: m.sum(axis=0),
    add_transpose=lambda xp, m: m + m.T,
    normalise=lambda xp, m: (m - m.mean(axis=0)) / m.std(axis=0))


workloads.define(
    "noise",
    cube=lambda xp, x: x ** 3,
    power=lambda xp, x: x ** 1.7,
    differences=lambda xp, x: x[1:] - x[:-1],
    strided=lambda xp, x: x[::2] * x[1::2],
    argmax=lambda xp, x: int(x.argmax()),
    variance=lambda xp, x: float(x.var()),
    sort_floats=lambda xp, x: xp.sort(x),
    argsort=lambda xp, x: xp.argsort(x, kind="stable"))


@workloads
def add_row(lib):
    m, row = lib.matrix(1), lib.noise(2, lib.width)
    return lambda: m + row


@workloads
def add_column(lib):
    m, column = lib.matrix(1), lib.noise(2, lib.n // lib.width).reshape(-1, 1)
    return lambda: m + column


@workloads
def matmul(lib):
    a, b = lib.matrix(1), lib.matrix(2)
    return lambda: a @ b


@workloads
def matmul_transposed(lib):
    a, b = lib.matrix(1), lib.matrix(2)
    return lambda: a.T @ b


@workloads
def matvec(lib):
    a, v = lib.matrix(1), lib.noise(2, lib.width)
    return lambda: a @ v


@workloads
def vecmat(lib):
    a, v = lib.matrix(1), lib.noise(2, lib.n // lib.width)
    return lambda: v @ a


@workloads
def thin_product(lib):
    a, columns = lib.matrix(1), lib.shaped(2, lib.width, 3)
    return lambda: a @ columns


@workloads
def angle(lib):
    x, y = lib.noise(1), lib.noise(2)
    return lambda: lib.xp.arctan2(y, x)


@workloads
def log_base(lib):
    x, divisor = lib.noise(1), np.float32(np.log(3))
    return lambda: lib.xp.log(x + 1) / divisor


def skewed(x):
    for _ in range(3):
        x = x * x
    return x


@workloads
def histogram(lib, shape=lambda x: x):
    x = shape(lib.noise(1))
    return lambda: lib.xp.histogram(x, lib.width, (0, 1))[0]


@workloads
def add_at(lib, shape=lambda x: x):
    indices, values = positions(shape(lib.noise(1)), lib.width), lib.noise(2)
    totals = lib.xp.zeros(lib.width, np.float32)
    return lambda: lib.xp.add.at(totals, indices, values), totals


workloads["histogram_skewed"] = lambda lib: histogram(lib, skewed)
workloads["add_at_skewed"] = lambda lib: add_at(lib, skewed)


@workloads
def put(lib):
    x, values = lib.noises(2)
    indices = lib.xp.arange(lib.n - 1, -1, -1, dtype=np.int32)

    def step():
        x[indices] = values
    return step, x


@workloads
def put_column(lib):
    column, index = lib.matrix(1)[:, 0], lib.xp.zeros(1, np.int32)

    def step():
        column[index] = 2
    return step, column


@workloads
def save_load(lib):
    x, file = lib.noise(1), tempfile.NamedTemporaryFile(suffix=".npy")

    def step():
        lib.xp.save(file.name, x)
        return lib.xp.load(file.name)
    return step


def nearest_by_differences(points, centres):
    d = points[:, None, :] - centres
    return (d * d).sum(axis=2).argmin(axis=1)


@workloads
def kmeans(lib, nearest=nearest_by_differences):
    xp, points = lib.xp, lib.matrix(1)

    def step():
        centres = points[:CLUSTERS]
        for _ in range(KMEANS_STEPS):
            labels = nearest(points, centres)
            sums = xp.zeros_like(centres)
            xp.add.at(sums, labels, points)
            counts = xp.bincount(labels, minlength=CLUSTERS)
            centres = sums / counts.astype(np.float32)[:, None]
        return centres
    return step


def diffuse(centre, north, south, west, east):
    return centre + 0.2 * (north + south + west + east - 4 * centre)


@workloads
def heat(lib, update=diffuse):
    u = lib.matrix(1)

    def step():
        for _ in range(HEAT_STEPS):
            u[1:-1, 1:-1] = update(u[1:-1, 1:-1], u[:-2, 1:-1], u[2:, 1:-1],
                                   u[1:-1, :-2], u[1:-1, 2:])
        return u
    return step
