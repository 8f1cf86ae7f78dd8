"""The Python side of the benchmarks. bench/lib/worker.lua describes the requests it answers.

Usage: worker.py PEER DEVICE_NAME, where PEER is a key of SUITES
"""
import importlib
import os
import sys
import time
import warnings

SAMPLES = 16
AREAS = ["areas." + name for name in "types shapes indexing statistics linalg fft".split()]
SUITES = {
    "pyopencl": ["binding", "arrays"],
    "pyopencl_hand": ["pyopencl_hand"],
    "cupy": ["arrays", "ndarrays", "programs", *AREAS],
    "cupy_hand": ["cupy_hand"],
    "numpy": ["arrays", "ndarrays", "programs", *AREAS],
    "numpy_hand": ["numpy_hand"],
    "jax": ["programs"],
    "torch": ["programs"],
}


def workloads_of(peer):
    """Maps names to functions that take the library and return a step, or a step and its result."""
    modules = [importlib.import_module(name) for name in SUITES[peer]]
    return {name: f for module in modules for name, f in module.workloads.items()}


def samples(lib, result):
    if callable(result):
        result = result()
    if result is None:
        return []
    if isinstance(result, (int, float)):
        return [1, result]
    length = getattr(result, "size", None) or len(result)
    count = min(length, SAMPLES)
    positions = [k * (length - 1) // max(count - 1, 1) for k in range(count)]
    return [length, *lib.pick(result, positions)]


class Session:
    def __init__(self, peer, device):
        import libraries
        self.lib = libraries.open_library(peer.removesuffix("_hand"), device)
        self.workloads = workloads_of(peer)
        self.step = self.kept = None

    def hello(self):
        return [self.lib.version + ":", *self.workloads]

    def prepare(self, name, n, width, kind):
        self.step = self.kept = None
        self.lib.begin(int(n), int(width), kind)
        made = self.workloads[name](self.lib)
        self.step, *self.kept = made if isinstance(made, tuple) else (made,)
        returned = self.step()
        self.lib.finish()
        return samples(self.lib, self.kept[0] if self.kept else returned)

    def time(self, count):
        step, turns = self.step, range(int(count))
        start = time.perf_counter()
        for _ in turns:
            step()
        self.lib.finish()
        return [time.perf_counter() - start]


def main():
    warnings.simplefilter("ignore")
    # OpenBLAS's idle threads would otherwise spin on through the next library's turn.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or it takes most of a GPU
    session = None
    for line in sys.stdin:
        request, *words = line.split()
        if request == "quit":
            break
        try:
            session = session or Session(*sys.argv[1:])
            print("ok", *getattr(session, request)(*words), flush=True)
        except Exception as error:
            print("failed", type(error).__name__ + ":", *str(error).split()[:40], flush=True)


if __name__ == "__main__":
    main()
