import numpy as np

from arrays import positions
from libraries import Workloads

workloads = Workloads()


def shuffle(lib, length):
    return (lib.xp.arange(length, dtype=np.int64) * 40503 % length).astype(np.int32)


def assigning(target, key, values):
    def step():
        target[key] = values
    return step, target


@workloads
def assign_range(lib):
    m, v = lib.matrix(1), lib.matrix(2)

    def step():
        m[1:-1, :] = v[2:, :] - v[:-2, :]
    return step, m


@workloads
def take_columns(lib):
    m, j = lib.matrix(1), positions(lib.noise(2, lib.width), lib.width)
    return lambda: m.take(j, 1)


@workloads
def take_along_axis(lib):
    m, j = lib.matrix(1), positions(lib.matrix(2), lib.width)
    return lambda: lib.xp.take_along_axis(m, j, 1)


@workloads
def take_pairs(lib):
    m = lib.matrix(1)
    i, j = positions(lib.noise(2), len(m)), positions(lib.noise(3), lib.width)
    return lambda: m[i, j]


@workloads
def put_columns(lib):
    return assigning(lib.matrix(1), (slice(None), shuffle(lib, lib.width)), lib.matrix(2))


@workloads
def put_pairs(lib):
    return assigning(lib.matrix(1), divmod(shuffle(lib, lib.n), lib.width), lib.noise(2))


@workloads
def put_number(lib):
    m = lib.matrix(1)
    return assigning(m, positions(lib.noise(2, len(m)), len(m)), 0)


@workloads
def add_columns(lib):
    m, v, j = lib.matrix(1), lib.matrix(2), positions(lib.noise(3, lib.width), lib.width)
    return lambda: lib.xp.add.at(m, (slice(None), j), v), m


def extremes(lib, function, length):
    start, i, v = lib.noise(1, length), positions(lib.noise(2), length), lib.noise(3)

    def step():
        result = start.copy()
        function.at(result, i, v)
        return result
    return step


workloads["min_at"] = lambda lib: extremes(lib, lib.xp.minimum, lib.width)
workloads["max_at"] = lambda lib: extremes(lib, lib.xp.maximum, lib.n)


@workloads
def filter_rows(lib):
    m = lib.matrix(1)
    mask = lib.noise(2, len(m)) > 0.5
    return lambda: m[mask]


@workloads
def filter_columns(lib):
    m, mask = lib.matrix(1), lib.noise(2, lib.width) > 0.5
    return lambda: m[:, mask]


@workloads
def mask_number(lib):
    m = lib.matrix(1)

    def step():
        m[m < 0.5] = 0
    return step, m


@workloads
def mask_values(lib):
    mask = lib.matrix(2) > 0.5
    return assigning(lib.matrix(1), mask, lib.noise(3, int(mask.sum())))


def true_positions(lib, mask):
    return mask.nonzero, lambda: lib.xp.concatenate(mask.nonzero())


workloads["nonzero"] = lambda lib: true_positions(lib, lib.noise(1) > 0.5)
workloads["nonzero_matrix"] = lambda lib: true_positions(lib, lib.matrix(1) > 0.5)
