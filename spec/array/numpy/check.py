"""Checks opencl.array against NumPy 2, on the device that LUA_OPENCL_DEVICE selects."""

import argparse
import importlib
import multiprocessing
import os
import pathlib
import subprocess
import sys
import threading
import time
import warnings

import program
import programs
import sweep

WORKER = pathlib.Path(__file__).with_name("worker.lua")
AREAS = ["types", "shapes", "indexing", "statistics", "linalg", "fft"]
CASES = {**sweep.CASES, **{name: importlib.import_module("areas." + name).CASES for name in AREAS}}
KINDS = [*CASES, "random"]
options = lua = None


def read_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lua", default="lua5.4", help="the interpreter")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument(
        "--types",
        nargs="+",
        choices=program.TYPES,
        default=program.TYPES,
        help="the types to sweep",
    )
    parser.add_argument("--count", type=int, default=200, help="of random programs")
    parser.add_argument("--seed", type=int, default=1, help="of the first random program")
    parser.add_argument("--largest", type=int, default=150000, help="elements in a random array")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop after so long")
    parser.add_argument("--patience", type=float, default=300, help="seconds for one program")
    parser.add_argument(
        "--failures",
        type=pathlib.Path,
        default="build/numpy",
        help="the folder for programs that fail, which worker.lua can run",
    )
    return parser.parse_args()


def start(given):
    global options
    options = given
    warnings.simplefilter("ignore")


def ask(source):
    """The values that the program shows, and the error that ended it, if one did."""
    global lua
    if not lua or lua.poll() is not None:
        lua = subprocess.Popen([options.lua, WORKER], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    watchdog = threading.Timer(options.patience, lua.kill)
    watchdog.start()
    try:
        lua.stdin.write(f"{len(source)}\n{source}".encode())
        lua.stdin.flush()
        return read_answers()
    finally:
        watchdog.cancel()


def read_answers():
    values = []
    for line in lua.stdout:
        kind, size, *shape = line.decode().split()
        data = lua.stdout.read(int(size))
        if kind == "end":
            return values, data.decode()
        values.append(program.decode(kind, list(map(int, shape)), data))
    return values, f"Lua ended with status {lua.wait()}"


def check(case):
    write, *arguments = case
    name, written = "-".join(map(str, [write.__name__, *arguments])), write(*arguments)
    values, error = ask(written.source())
    problems = [
        line for pair in zip(written.expectations, values) for line in program.differences(*pair)
    ]
    problems += [error] if error else []
    if problems:
        options.failures.mkdir(parents=True, exist_ok=True)
        (options.failures / f"{name}.lua").write_text(written.source())
    return name, len(values), problems


def main():
    given = read_options()
    cases = [
        case
        for kind in given.kinds
        for case in CASES.get(kind, [])
        if all(name in given.types for name in case[1:] if name in program.TYPES)
    ]
    if "random" in given.kinds:
        cases += [
            (programs.random_program, given.seed + i, given.largest) for i in range(given.count)
        ]
    passed = failed = results = 0
    deadline = time.monotonic() + given.seconds
    with multiprocessing.Pool(given.jobs, start, [given]) as pool:
        for name, count, problems in pool.imap_unordered(check, cases):
            passed, failed, results = (
                passed + (not problems),
                failed + bool(problems),
                results + count,
            )
            for problem in problems:
                print(f"{name}: {problem}", flush=True)
            if time.monotonic() > deadline:
                break
    print(
        f"{passed} passed, {failed} failed, {len(cases) - passed - failed} not run;",
        f"{results} results compared",
    )
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
