"""What CuPy reaches when its user fuses by hand."""
import cupy

import arrays
import ndarrays
from libraries import Workloads

workloads = Workloads()


@workloads
def axpy(lib):
    x, y = lib.noises(2)
    kernel = cupy.ElementwiseKernel("float32 a, float32 x, float32 y", "float32 out",
                                    "out = a * x + y", "axpy")
    return lambda: kernel(2.5, x, y)


@workloads
def chain(lib):
    x, y, z = lib.noises(3)
    kernel = cupy.ElementwiseKernel("float32 a, float32 x, float32 y, float32 z", "float32 out",
                                    "out = sqrtf(x * x + y * y) * expf(-z) + a", "chain")
    return lambda: kernel(2.5, x, y, z)


@workloads
def distance(lib):
    """Sums by rows first, since a ReductionKernel gives each result to a single block."""
    x, y = (v.reshape(-1, min(lib.n, 16384)) for v in lib.noises(2))
    kernel = cupy.ReductionKernel("float32 x, float32 y", "float32 out", "(x - y) * (x - y)",
                                  "a + b", "out = a", "0", "distance")
    if len(x) == 1:
        return lambda: float(kernel(x, y))
    return lambda: float(kernel(x, y, axis=1).sum())


@workloads
def black_scholes(lib):
    inputs = arrays.options(lib)

    @cupy.fuse()
    def call_price(spot, strike, years):
        return arrays.call_price(lib, spot, strike, years)
    return lambda: call_price(*inputs)


@workloads
def heat(lib):
    return ndarrays.heat(lib, cupy.fuse(ndarrays.diffuse))


@workloads
def kmeans(lib):
    def nearest_by_product(points, centres):
        return ((centres * centres).sum(axis=1) - 2 * (points @ centres.T)).argmin(axis=1)
    return ndarrays.kmeans(lib, nearest_by_product)
