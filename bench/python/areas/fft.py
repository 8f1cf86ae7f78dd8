"""Fourier transforms. Complex results are compared as pairs of floats."""
import numpy as np

from libraries import Workloads

workloads = Workloads()


def reals(lib):
    return lib.matrix(1)


def complex_(lib, width=None):
    return lib.shaped(1, lib.n // lib.width, 2 * (width or lib.width)).view(np.complex64)


def half_spectrum(lib):
    """The ends are real, since cuFFT does not ignore their imaginary parts."""
    z = complex_(lib, lib.width // 2 + 1)
    z.imag[:, 0] = z.imag[:, -1] = 0
    return z


def define(make, names):
    def workload(lib, name):
        x, transform = make(lib), getattr(lib.xp.fft, name)
        return lambda: transform(x), lambda: lib.xp.ascontiguousarray(transform(x)).view(np.float32)

    for name in names.split():
        workloads[name] = lambda lib, name=name: workload(lib, name)


define(complex_, "fft ifft fftn ifftn")
define(reals, "rfft rfftn ihfft fftshift ifftshift")
define(half_spectrum, "irfft hfft")
define(lambda lib: lib.xp.fft.rfftn(reals(lib)), "irfftn")
workloads["fftfreq"] = lambda lib: lambda: lib.xp.fft.fftfreq(lib.n)
workloads["rfftfreq"] = lambda lib: lambda: lib.xp.fft.rfftfreq(lib.n)
