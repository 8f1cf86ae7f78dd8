"""The Lua worker, and Python's values as Lua source."""

import math
import os
import subprocess
from pathlib import Path

worker = subprocess.Popen(
    [os.environ.get("LUA", "lua5.4"), Path(__file__).with_name("worker.lua")],
    stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
dropped = []


class LuaError(IndexError, TypeError, ValueError):
    """Lua's errors have no classes, so this is each one that the standard asks for."""


class Source(str):
    """Lua source, which stands for itself."""


class Type:
    def __init__(self, name):
        self.name = name

    def __repr__(self):
        return self.name


TYPES = {name: Type(name) for name in
         "bool char short int long uchar ushort uint ulong float double cfloat cdouble".split()}


class Array:
    def __init__(self, key, type_name, shape):
        self.key, self.dtype, self.shape = key, TYPES[type_name], tuple(shape)

    def __del__(self):
        dropped.append(self.key)


def lua(value, element_type=None):
    if isinstance(value, bool) and element_type not in (None, TYPES["bool"]):
        value = int(value)  # Python's booleans are integers too, and Lua's are not
    if isinstance(value, Source):
        return value
    if isinstance(value, Array):
        return f"held[{value.key}]" + (":get()" if element_type else "")
    if isinstance(value, (str, Type)):
        return f'"{value}"'
    if value is None or isinstance(value, bool):
        return {None: "nil", True: "true", False: "false"}[value]
    if isinstance(value, int):
        if 2**63 <= value < 2**64:  # Lua has these only as the bits of a ulong
            return hex(value) if element_type else f'array.full("ulong", {{}}, {value:#x})'
        return f"({value:#x})" if -2**63 <= value < 2**63 else lua(float(value))
    if isinstance(value, float):
        sign = "-" if math.copysign(1, value) < 0 else ""
        size = abs(value).hex() if math.isfinite(value) else f"array.{abs(value)}"
        return f"({sign}{size})"
    if isinstance(value, complex):
        return f"array.complex({lua(value.real)}, {lua(value.imag)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {lua(item)}" for key, item in value.items()) + "}"
    return "{" + ", ".join(lua(item, element_type) for item in value) + "}"


def run(source):
    """The results of a chunk of Lua, as a list."""
    drops = "".join(f"held[{dropped.pop()}] = nil " for _ in range(len(dropped)))
    print(drops + source, file=worker.stdin, flush=True)
    reply = worker.stdout.readline()
    if not reply:
        raise SystemExit(f"the Lua worker ended with status {worker.wait()} at: {source}")
    results = eval(reply)
    if isinstance(results, LuaError):
        raise LuaError(f"{results}, at: {source[:500]}")
    return results


def evaluate(form, *values):
    """The value of a Lua expression, with these values in its places."""
    return run("return " + form.format(*map(lua, values)))[0]
