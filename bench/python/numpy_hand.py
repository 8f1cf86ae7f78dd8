"""What NumPy reaches when its user allocates every temporary beforehand."""
import numpy as np

from libraries import Workloads

workloads = Workloads()


@workloads
def axpy(lib):
    x, y, out = lib.noises(3)
    return lambda: np.add(np.multiply(x, 2.5, out=out), y, out=out)


@workloads
def chain(lib):
    x, y, z, out, spare = lib.noises(5)

    def step():
        np.add(np.multiply(x, x, out=out), np.multiply(y, y, out=spare), out=out)
        np.exp(np.negative(z, out=spare), out=spare)
        return np.add(np.multiply(np.sqrt(out, out=out), spare, out=out), 2.5, out=out)
    return step


@workloads
def distance(lib):
    x, y, d = lib.noises(3)
    return lambda: float(np.subtract(x, y, out=d).dot(d))
