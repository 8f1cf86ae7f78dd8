"""What PyOpenCL reaches when its user fuses or page-locks by hand."""
import numpy as np
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.reduction import ReductionKernel

import binding
from libraries import Workloads

workloads = Workloads()
workloads["upload"] = lambda lib: binding.upload(lib, binding.pinned)
workloads["download"] = lambda lib: binding.download(lib, binding.pinned)


def elementwise(lib, expression):
    x, y, z = lib.noises(3)
    kernel = ElementwiseKernel(lib.context, "float a, float *x, float *y, float *z, float *out",
                               f"out[i] = {expression}")

    def step():
        out = lib.array.empty_like(x)
        kernel(2.5, x, y, z, out)
        return out
    return step


@workloads
def axpy(lib):
    return elementwise(lib, "a * x[i] + y[i]")


@workloads
def chain(lib):
    return elementwise(lib, "sqrt(x[i] * x[i] + y[i] * y[i]) * exp(-z[i]) + a")


@workloads
def distance(lib):
    x, y = lib.noises(2)
    kernel = ReductionKernel(lib.context, np.float32, "0", "a + b",
                             "(x[i] - y[i]) * (x[i] - y[i])", "float *x, float *y")
    return lambda: float(kernel(x, y, allocator=lib.pool).get())
