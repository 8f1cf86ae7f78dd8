"""A Lua program, written side by side with the values that NumPy says it must show."""

import collections
import math

import numpy as np

TYPES = {
    "bool": "?",
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "long": "i8",
    "ulong": "u8",
    "half": "f2",
    "float": "f4",
    "double": "f8",
    "cfloat": "c8",
    "cdouble": "c16",
}
REAL_TYPES = [name for name, code in TYPES.items() if code[0] != "c"]
NAMES = {np.dtype(code): name for name, code in TYPES.items()}

# `code` is a Lua expression, and `value` what it is in NumPy: an array, or a weak Python scalar.
Term = collections.namedtuple("Term", "code value")

# `slack` is the absolute error allowed, and `explain(index)` names an element.
Expectation = collections.namedtuple("Expectation", "code value slack explain")


def literal(value):
    if value is None:
        return "nil"
    if isinstance(value, (list, tuple)):
        return "{" + ", ".join(map(literal, value)) + "}"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, complex):
        return literal({"re": value.real, "im": value.imag})
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return f'"{value}"'
    if isinstance(value, float):
        return "(0/0)" if math.isnan(value) else f"({value!r})".replace("inf", "1/0")
    return f"({value})" if -(2**63) < value < 2**63 else hex(value % 2**64)


def number(value):
    return Term(literal(value), value)


class Program:
    def __init__(self):
        self.lines, self.expectations = [], []

    def do(self, statement):
        self.lines.append(statement)

    def let(self, code, value):
        name = f"v{len(self.lines) + 1}"
        self.do(f"{name} = {code}")
        return Term(name, np.asarray(value))

    def new(self, value):
        data = ("|" + value.tobytes().hex("|")).replace("|", "\\x") if value.size else ""
        return self.let(
            f'array.new("{NAMES[value.dtype]}", "{data}", {literal(value.shape)})', value.copy()
        )

    def expect(self, code, value, slack=None, explain=str):
        """An ndarray stands for an array, and anything else for a Lua value."""
        self.do(f"show({code})")
        kept = value.copy() if isinstance(value, np.ndarray) else value
        self.expectations.append(Expectation(code, kept, slack, explain))

    def expect_error(self, code):
        self.expect(f"(pcall(function() return {code} end))", False)

    def source(self):
        return "\n".join(self.lines) + "\n"


def decode(kind, shape, data):
    if kind in TYPES:
        return np.frombuffer(data, TYPES[kind]).reshape(shape)
    readers = {"lua-float": float.fromhex, "lua-integer": int, "lua-boolean": "true".__eq__}
    readers["lua-table"] = lambda text: complex(*map(float.fromhex, text.split()))
    return readers.get(kind, str)(data.decode())


def agree(want, got, slack):
    if want.dtype.kind == "c":
        return agree(want.real, got.real, slack) & agree(want.imag, got.imag, slack)
    right = want == got
    if want.dtype.kind == "f":
        right &= np.signbit(want) == np.signbit(got)
        right |= np.isnan(want) & np.isnan(got)
        right |= (slack > 0) & ((abs(want - got) <= slack) & np.isfinite(want) | np.isinf(slack))
        right |= (slack > 0) & (want == got)
    return right


def differences(expectation, got):
    code, want, slack, explain = expectation
    if isinstance(want, np.generic):
        want = want.astype("i8").item() if want.dtype == "u8" else want.item()
    if type(want) is not type(got) or (isinstance(want, str) and want != got):
        return [f"{code}: got {got!r}, expected {want!r}"]
    if isinstance(want, str):
        return []
    want, got = np.asarray(want), np.asarray(got)
    if (want.dtype, want.shape) != (got.dtype, got.shape):
        return [f"{code}: got {got.dtype} {got.shape}, expected {want.dtype} {want.shape}"]
    right = agree(want, got, 0 if slack is None else slack)
    rows = collections.defaultdict(list)
    for index in np.argwhere(~right)[:10000].tolist():
        rows[index[0] if explain is not str else 0].append(tuple(index))
    return [
        f"{code}: {len(row)} wrong, as "
        + "; ".join(
            f"{explain(at)}: got {got[at]}, expected {want[at]}" for at in row[:: len(row) // 3 + 1]
        )
        for row in rows.values()
    ]
