"""One face for all the peers: inputs, finishing, and what they spell differently."""
import functools
import math
from pathlib import Path

import numpy as np

TYPES = {"float": np.float32, "double": np.float64, "uchar": np.uint8, "uint": np.uint32,
         "half": np.float16}


class Workloads(dict):
    """A decorator that files each function under its name, less a trailing underscore."""

    def __call__(self, function):
        self[function.__name__.rstrip("_")] = function
        return function

    def define(self, kind, **functions):
        """Each takes the library's NumPy-like module, and then inputs of that kind."""

        def make(lib, function):
            inputs = [getattr(lib, kind)(seed) for seed in range(1, function.__code__.co_argcount)]
            return functools.partial(function, lib.xp, *inputs)

        for name, function in functions.items():
            self[name] = functools.partial(make, function=function)


def source(name):
    return (Path(__file__).parent.parent / "kernels" / f"{name}.cl").read_text()


class Library:
    def begin(self, n, width, kind):
        self.n, self.width, self.kind = n, width, kind

    def noise(self, seed, n=None, kind=None):
        """The values of kernels/noise.cl, in the job's type and length unless told otherwise."""
        n, kind = n or self.n, kind or self.kind
        if kind in ("float", "uint"):
            return self.generate(seed, n, kind)
        x = self.generate(seed, n, "float")
        return (x * 256 if kind == "uchar" else x).astype(TYPES[kind])

    def noises(self, count):
        return [self.noise(seed + 1) for seed in range(count)]

    def matrix(self, seed):
        return self.noise(seed).reshape(-1, self.width)

    def pick(self, values, positions):
        flat = values if isinstance(values, list) else values.reshape(-1)
        return [z.real + 2 * z.imag for z in (complex(flat[i]) for i in positions)]

    def complex(self, seed):
        return (self.noise(seed) + 1j * self.noise(seed + 8)).astype(np.complex64)


class NumPy(Library):
    def __init__(self, xp=np, version=f"NumPy {np.__version__}"):
        self.xp, self.version = xp, version
        self.sqrt, self.exp, self.log, self.where = xp.sqrt, xp.exp, xp.log, xp.where
        self.put, self.cumsum, self.sort = xp.asarray, xp.cumsum, xp.sort
        self.concat, self.abs = xp.concatenate, xp.abs

    def finish(self):
        pass

    def shaped(self, seed, *shape):
        return self.noise(seed, math.prod(shape)).reshape(shape)

    def compile(self, step):
        return step

    def track(self, results):
        """Waits for a program's results, and gives a function that joins them."""
        self.last = results if isinstance(results, tuple) else (results,)
        self.finish()
        return lambda: np.concatenate([self.get(each).reshape(-1) for each in self.last])

    def get(self, x):
        return np.asarray(x)

    def set(self, x, index, value):
        x[index] = value
        return x

    def copy(self, x):
        return x.copy()

    def convert(self, x, name):
        return x.astype(name)

    def rsqrt(self, x):
        return 1 / self.sqrt(x)

    def std(self, x, axis):
        return x.std(axis=axis)

    def generate(self, seed, n, kind):
        h = self.xp.arange(n, dtype=np.uint32) + np.uint32(seed * 0x9E3779B9 % 2**32)
        for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
            h ^= h >> np.uint32(shift)
            h *= np.uint32(factor)
        return h if kind == "uint" else (h >> np.uint32(8)).astype(np.float32) * np.float32(2**-24)

    @functools.cached_property
    def generator(self):
        return self.xp.random.default_rng(1)

    def uniform(self, n):
        return self.generator.random(n, dtype=np.float32)

    def normal(self, n):
        return self.generator.standard_normal(n, dtype=np.float32)

    def sum(self, x):
        return float(x.sum())

    def max(self, x):
        return float(x.max())

    def dot(self, x, y):
        return float(x.dot(y))

    def upper_half(self, x):
        return x[x > 0.5]

    def take(self, x, indices):
        return x.take(indices)


class CuPy(NumPy):
    def __init__(self):
        import cupy
        super().__init__(cupy, f"CuPy {cupy.__version__}")
        self.finish, self.get = cupy.cuda.runtime.deviceSynchronize, cupy.asnumpy

    def begin(self, *job):
        super().begin(*job)
        self.xp.get_default_memory_pool().free_all_blocks()


class Jax(NumPy):
    def __init__(self):
        import jax
        jax.config.update("jax_default_matmul_precision", "highest")
        super().__init__(jax.numpy, f"JAX {jax.__version__}")
        self.compile, self.rsqrt = jax.jit, jax.lax.rsqrt
        self.finish = lambda: jax.block_until_ready(self.last)

    def set(self, x, index, value):
        return x.at[index].set(value)

    def copy(self, x):
        return x  # nothing writes to it


class PyTorch(NumPy):
    def __init__(self, device_name):
        import torch
        self.xp, self.version = torch, f"PyTorch {torch.__version__}"
        self.copy, self.rsqrt = torch.clone, torch.rsqrt
        self.device = "cpu"
        if torch.cuda.is_available() and device_name in torch.cuda.get_device_name():
            self.device, self.finish = "cuda", torch.cuda.synchronize

    def begin(self, *job):
        super().begin(*job)
        self.xp.compiler.reset()

    def generate(self, *job):
        return self.put(NumPy().generate(*job))

    def compile(self, step):
        return self.xp.compile(step, dynamic=False)

    def put(self, x):
        return self.xp.from_numpy(x).to(self.device)

    def get(self, x):
        return x.cpu().numpy()

    def convert(self, x, name):
        return x.to(getattr(self.xp, name))

    def std(self, x, axis):
        return x.std(axis, correction=0)

    def sort(self, x):
        return self.xp.sort(x).values


class PyOpenCL(Library):
    def __init__(self, device_name):
        import pyopencl as cl
        from pyopencl import array, clmath, tools
        self.cl, self.array, self.version = cl, array, f"PyOpenCL {cl.VERSION_TEXT}"
        devices = (d for p in cl.get_platforms() for d in p.get_devices())
        self.device = next(d for d in devices if device_name in d.name)
        self.context = cl.Context([self.device])
        self.queue = cl.CommandQueue(self.context)
        self.pool = tools.MemoryPool(tools.ImmediateAllocator(self.queue))
        self.sqrt, self.exp, self.log, self.abs = clmath.sqrt, clmath.exp, clmath.log, abs
        self.where, self.cumsum, self.take = array.if_positive, array.cumsum, array.take
        self.concat = functools.partial(array.concatenate, allocator=self.pool)

    def begin(self, *job):
        super().begin(*job)
        self.queues = [self.queue]
        self.pool.free_held()

    def finish(self):
        for queue in self.queues:
            queue.finish()

    def new_queue(self, **options):
        self.queues.append(self.cl.CommandQueue(self.context, **options))
        return self.queues[-1]

    @functools.cache
    def program(self, name):
        return self.cl.Program(self.context, source(name)).build()

    def kernel(self, program, name, *scalar_types):
        """A new kernel each time, so that no argument of an earlier workload lingers in it."""
        kernel = self.cl.Kernel(self.program(program), name)
        kernel.set_scalar_arg_dtypes(scalar_types)
        return kernel

    def fill_with_noise(self, buffer, seed, n, kind="float"):
        self.kernel("noise", "noise_" + kind, np.uint32, None)(self.queue, (n,), None, seed, buffer)
        self.queue.finish()

    def generate(self, seed, n, kind):
        x = self.array.empty(self.queue, n, TYPES[kind], allocator=self.pool)
        self.fill_with_noise(x.data, seed, n, kind)
        return x

    def pick(self, values, positions):
        if isinstance(values, self.array.Array):
            return [float(values[i].get()) for i in positions]
        return super().pick(values, positions)

    def put(self, values):
        return self.array.to_device(self.queue, values, allocator=self.pool)

    @functools.cached_property
    def generator(self):
        from pyopencl.clrandom import PhiloxGenerator
        return PhiloxGenerator(self.context, seed=1)

    def uniform(self, n):
        return self.generator.uniform(self.queue, n, np.float32, allocator=self.pool)

    def normal(self, n):
        return self.generator.normal(self.queue, n, np.float32, allocator=self.pool)

    def sum(self, x):
        wide = None if x.dtype.kind == "f" else np.dtype(np.int64)
        return float(self.array.sum(x, dtype=wide).get())

    def max(self, x):
        return float(self.array.max(x).get())

    def dot(self, x, y):
        return float(self.array.dot(x, y).get())

    @functools.cached_property
    def algorithm(self):
        from pyopencl import algorithm
        return algorithm

    def upper_half(self, x):
        kept, count, _ = self.algorithm.copy_if(x, "ary[i] > 0.5f")
        return kept[:int(count.get())]

    @functools.cached_property
    def sorter(self):
        return self.algorithm.RadixSort(self.context, "uint *keys", "keys[i]", ["keys"])

    def sort(self, keys):
        (ordered,), _ = self.sorter(keys, key_bits=32, allocator=self.pool)
        return ordered


def open_library(name, device_name):
    if name in ("pyopencl", "torch"):
        return (PyOpenCL if name == "pyopencl" else PyTorch)(device_name)
    return {"cupy": CuPy, "jax": Jax, "numpy": NumPy}[name]()
