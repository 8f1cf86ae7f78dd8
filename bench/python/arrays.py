"""The array workloads that PyOpenCL, CuPy and NumPy can all express."""
import numpy as np

from libraries import Workloads

workloads = Workloads()


@workloads
def axpy(lib):
    x, y = lib.noises(2)
    return lambda: 2.5 * x + y


@workloads
def chain(lib):
    x, y, z = lib.noises(3)
    return lambda: lib.sqrt(x * x + y * y) * lib.exp(-z) + 2.5


@workloads
def sum_(lib):
    x = lib.noise(1)
    return lambda: lib.sum(x)


@workloads
def dot(lib):
    x, y = lib.noises(2)
    return lambda: lib.dot(x, y)


@workloads
def distance(lib):
    x, y = lib.noises(2)

    def step():
        d = x - y
        return lib.sum(d * d)
    return step


@workloads
def cumsum(lib):
    x = lib.noise(1)
    return lambda: lib.cumsum(x)


@workloads
def filter_(lib):
    x = lib.noise(1)
    return lambda: lib.upper_half(x)


@workloads
def uniform(lib):
    return lambda: lib.uniform(lib.n), lambda: lib.sum(lib.uniform(lib.n)) / lib.n


@workloads
def normal(lib):
    def variance():
        x = lib.normal(lib.n)
        return lib.dot(x, x) / lib.n
    return lambda: lib.normal(lib.n), variance


@workloads
def sort(lib):
    keys = lib.noise(1)
    return lambda: lib.sort(keys)


@workloads
def assign(lib):
    x, v = lib.noises(2)

    def step():
        nonlocal x
        x += 0.125 * v
        return x
    return step


@workloads
def mix_bytes(lib):
    x, y = lib.noises(2)
    return lambda: (x & 240) | (y & 15)


@workloads
def count(lib):
    x = lib.noise(1)
    return lambda: lib.sum(x > 0.5)


@workloads
def max_(lib):
    x = lib.noise(1)
    return lambda: lib.max(x)


def positions(x, length):
    return (x * float(length)).astype(np.int32)


@workloads
def take(lib):
    x, indices = lib.noise(1), positions(lib.noise(2), lib.n)
    return lambda: lib.take(x, indices)


@workloads
def concat(lib):
    parts = lib.noises(2)
    return lambda: lib.concat(parts)


@workloads
def first_array(lib):
    x, y = lib.put(np.float32([1, 2, 3])), lib.put(np.float32([10, 20, 30]))
    return lambda: lib.sum(2 * x + y)


def normal_cdf(lib, d):
    """Formula 26.2.17 of Abramowitz and Stegun, since NumPy has no erf."""
    k = 1 / (1 + 0.2316419 * lib.abs(d))
    series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937
                  + k * (-1.821255978 + k * 1.330274429))))
    tail = 0.3989422804 * lib.exp(-0.5 * d * d) * series
    return lib.where(d > 0, 1 - tail, tail)


def call_price(lib, spot, strike, years, rate=0.02, volatility=0.3):
    spread = volatility * lib.sqrt(years)
    d1 = (lib.log(spot / strike) + (rate + volatility**2 / 2) * years) / spread
    discounted = strike * lib.exp(-rate * years)
    return spot * normal_cdf(lib, d1) - discounted * normal_cdf(lib, d1 - spread)


def options(lib):
    x, y, z = lib.noises(3)
    return 50 + 50 * x, 50 + 50 * y, 0.25 + 2 * z


@workloads
def black_scholes(lib):
    inputs = options(lib)
    return lambda: call_price(lib, *inputs)
