"""opencl.array under the names of the Python array API standard, for its test suite.

It translates names, positions and values. Every element is computed by the library, in worker.lua.
The parameter lists are read from the standard's stubs, and only the arguments that a caller gives
are passed on, so the defaults are the library's.
"""

import inspect
import math
import sys
from collections import namedtuple
from types import SimpleNamespace

from array_api_stubs import _2024_12 as standard

from remote import TYPES, Array, Source, evaluate, lua, run

__array_api_version__ = "2024.12"
this = sys.modules[__name__]

TYPE_NAMES = dict(
    bool="bool", int8="char", int16="short", int32="int", int64="long", uint8="uchar",
    uint16="ushort", uint32="uint", uint64="ulong", float32="float", float64="double",
    complex64="cfloat", complex128="cdouble")
DEFAULT_TYPES = {bool: "bool", int: "long", float: "double", complex: "cdouble"}

NAMES = dict(
    bitwise_and="band", bitwise_or="bor", bitwise_xor="bxor", bitwise_invert="bnot",
    bitwise_left_shift="lshift", bitwise_right_shift="rshift", floor_divide="idiv",
    logical_and="band", logical_or="bor", logical_xor="bxor", logical_not="bnot",
    less="lt", less_equal="le", greater="gt", greater_equal="ge", equal="eq", not_equal="ne",
    clip="clamp", cumulative_sum="cumsum", cumulative_prod="cumprod", permute_dims="transpose",
    repeat="rep")
FORMS = dict(
    add="{} + {}", subtract="{} - {}", multiply="{} * {}", divide="{} / {}", remainder="{} % {}",
    negative="-{}")
OPTIONS = dict(keepdims="keep", correction="ddof", dtype="type")

OPERATORS = {
    "add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "^",
    "and": "&", "or": "|", "xor": "~", "lshift": "<<", "rshift": ">>"}
METHODS = dict(
    abs="{}:abs()", neg="-{}", pos="{}:positive()", invert="~{}",
    **{name: f"{{}}:{name}({{}})" for name in "lt le gt ge eq ne".split()})

TYPE_FIRST = "empty eye full linspace ones zeros fftfreq rfftfreq".split()
OPTION_THOUGH_POSITIONAL = ["axis"]
POSITIONS_GIVEN = "axis axes source destination indices sorter".split()
POSITIONS_RETURNED = "argmax argmin argsort nonzero searchsorted indices inverse_indices".split()
WITHOUT_KEEP = "matmul tensordot".split()
SEQUENCES = dict(broadcast_arrays=list, meshgrid=list, nonzero=tuple)
FIELDS = dict(
    unique_all="values indices inverse_indices counts", unique_counts="values counts",
    unique_inverse="values inverse_indices", eigh="eigenvalues eigenvectors", qr="Q R",
    slogdet="sign logabsdet", svd="U S Vh")


# Positions

def position(index):
    if isinstance(index, Array):
        return index if index.dtype is TYPES["bool"] else Source(f"positions({lua(index)})")
    if isinstance(index, (list, tuple)):
        return [position(each) for each in index]
    return index + 1 if index is not None and index >= 0 else index


def subscript(key, length):
    if isinstance(key, slice):
        # Python clips a slice to its axis, and leaves its end out.
        places = range(length)[key]
        return [places[0] + 1, places[-1] + 1, key.step] if places else [1, 0]
    return "..." if key is Ellipsis else Source("array.newaxis") if key is None else position(key)


def subscripts(x, key):
    if isinstance(key, Array):
        return position(key)
    keys = key if isinstance(key, tuple) else (key,)
    named = sum(each is not None and each is not Ellipsis for each in keys)
    items, axis = [], 0
    for each in keys:
        items.append(subscript(each, x.shape[axis] if isinstance(each, slice) else None))
        axis += len(x.shape) - named if each is Ellipsis else each is not None
    return items


# Functions

def default_type(value):
    """Our constructors have no default type, so this names the standard's."""
    if isinstance(value, (list, tuple)):
        return max(map(default_type, value), key=list(TYPES.values()).index, default=TYPES["double"])
    return TYPES[DEFAULT_TYPES[type(value)]]


def invoke(module, name, arguments, options):
    listed = ", ".join(lua(each) for each in arguments + ([options] if options else []))
    return run(f"return {module}.{NAMES.get(name, name)}({listed})")


def as_arrays(module, name, arguments, options, values):
    """Lua values as arrays with no axes, of the types that the library's arrays would have."""
    if name in WITHOUT_KEEP:
        types = [this.result_type(*arguments)]
    else:
        types = [x.dtype for x in invoke(module, name, arguments, dict(options, keep=True))]
    return [evaluate("array.new({}, {}, {{}})", type_, [value]) for type_, value in zip(types, values)]


def call(module, name, signature, given):
    arguments, options = [], {}
    for key, parameter in signature.parameters.items():
        value = given.get(key)
        if key in POSITIONS_GIVEN and not (name == "tensordot" and isinstance(value, int)):
            value = position(value)
        if parameter.kind is parameter.VAR_POSITIONAL:
            arguments += value or ()
        elif parameter.kind is not parameter.KEYWORD_ONLY and key not in OPTION_THOUGH_POSITIONAL:
            arguments.append(value)
        elif value is not None:
            options[OPTIONS.get(key, key)] = value
    if name in FORMS:
        return evaluate(FORMS[name], *arguments)
    if name in TYPE_FIRST:
        arguments.insert(0, options.pop("type", default_type(given.get("fill_value", 0.0))))
    results = invoke(module, name, arguments, options)
    if isinstance(results[0], (int, float, complex)):
        results = as_arrays(module, name, arguments, options, results)
    fields = FIELDS[name].split() if name in FIELDS else [name] * len(results)
    results = [evaluate("{} - 1", result) if field in POSITIONS_RETURNED else result
               for field, result in zip(fields, results)]
    if name in FIELDS:
        return namedtuple(name, fields)(*results)
    return SEQUENCES[name](results) if name in SEQUENCES else results[0]


def translated(module, stub):
    signature = inspect.signature(stub)

    def function(*arguments, **keywords):
        return call(module, stub.__name__, signature, signature.bind(*arguments, **keywords).arguments)

    function.__signature__, function.__name__ = signature, stub.__name__
    return function


def functions_of(module, stubs):
    """Those of the standard's functions that the library has."""
    return {name: translated(module, stub) for name, stub in stubs.items()
            if name in FORMS or evaluate(f"rawget({module}, {{}}) ~= nil", NAMES.get(name, name))}


def stubs_of(*modules):
    return {name: getattr(module, name) for module in modules for name in module.__all__}


plain = functions_of("array", stubs_of(
    *(module for name, module in vars(standard).items() if name.endswith("_functions"))))


# The functions whose arguments or results differ by more than the tables say

def arange(start, /, stop=None, step=1, *, dtype=None, device=None):
    if stop is None:
        start, stop = 0, start
    dtype = dtype or default_type([start, stop, step])
    if all(isinstance(each, int) for each in (start, stop, step)):
        last = stop - 1 if step > 0 else stop + 1
    else:
        last = math.nextafter(stop, -math.inf if step > 0 else math.inf)
    return evaluate("array.range({}, {}, {}, {})", dtype,
                    *(Source(lua(each, dtype)) for each in (start, last, step)))


def asarray(obj, /, *, dtype=None, device=None, copy=None):
    if isinstance(obj, Array):
        if dtype not in (None, obj.dtype):
            return astype(obj, dtype)
        return evaluate("{}:copy()", obj) if copy else obj
    data, shape = (obj, None) if isinstance(obj, (list, tuple)) else ([obj], ())
    dtype = dtype or default_type(obj)
    return evaluate("array.new({}, {}, {})", dtype, Source(lua(data, dtype)), shape)


def astype(x, dtype, /, *, copy=True, device=None):
    return evaluate("{}:astype({})", x, dtype)


def reshape(x, /, shape, *, copy=None):
    return evaluate("{}:reshape({})" + (":copy()" if copy else ""), x, shape)


def concat(arrays, /, *, axis=0):
    if axis is None:
        arrays, axis = [reshape(x, -1) for x in arrays], 0
    return plain["concat"](arrays, axis=axis)


def unstack(x, /, *, axis=0):
    return tuple(plain["unstack"](x, axis=axis))


def result_type(*arrays_and_dtypes):
    return TYPES[plain["result_type"](*arrays_and_dtypes)]


def can_cast(from_, to, /):
    return evaluate("array.can_cast({}, {})", from_, to)


def isdtype(dtype, kind):
    return evaluate("array.isdtype({}, {})", dtype, kind)


def number(value, dtype):
    return value % 2**64 if dtype is TYPES["ulong"] else value


def limits(fields):
    dtype = TYPES[fields.pop("type")]
    return SimpleNamespace(dtype=dtype, **{key: number(item, dtype) for key, item in fields.items()})


def finfo(type, /):
    return limits(evaluate("array.finfo({})", type))


def iinfo(type, /):
    return limits(evaluate("array.iinfo({})", type))


def __array_namespace_info__():
    """The library has no such object. The tests of other functions need this much of one."""
    types = {"indexing": TYPES["long"], "real floating": default_type(0.0)}
    return SimpleNamespace(devices=lambda: [None], default_dtypes=lambda *, device=None: types)


# The array object

def getitem(x, key, /):
    return evaluate("{}[{}]", x, subscripts(x, key))


def setitem(x, key, value, /):
    run(f"{lua(x)}[{lua(subscripts(x, key))}] = {lua(value)}")


def method(form, operands):
    if operands == 1:
        return lambda x, /: evaluate(form, x)
    return lambda x, y, /: evaluate(form, x, y)


def conversion(kind):
    return lambda x, /: kind(number(evaluate("{}:get()", x), x.dtype))


members = {name: method(form, form.count("{}")) for name, form in METHODS.items()}
for name, symbol in OPERATORS.items():
    members[name] = method(f"{{0}} {symbol} {{1}}", 2)
    members["r" + name] = method(f"{{1}} {symbol} {{0}}", 2)
    members["i" + name] = method(f"{{0}}:assign({{0}} {symbol} {{1}})", 2)
members.update(
    bool=conversion(bool), int=conversion(int), index=conversion(int), float=conversion(float),
    complex=conversion(complex), getitem=getitem, setitem=setitem, repr=method("tostring({})", 1),
    matmul=lambda x, y, /: plain["matmul"](x, y),
    array_namespace=lambda x, /, *, api_version=None: this)
for name, member in members.items():
    setattr(Array, f"__{name}__", member)
for name in ("ndim", "size", "T", "mT"):
    setattr(Array, name, property(method("{}." + name, 1)))

# The namespace. Its `bool`, `max` and the like must not hide Python's from the code above.
namespace = dict(
    plain, newaxis=None,
    linalg=SimpleNamespace(**functions_of("array.linalg", stubs_of(standard.linalg))),
    fft=SimpleNamespace(**functions_of("array.fft", stubs_of(standard.fft))),
    **{name: TYPES[ours] for name, ours in TYPE_NAMES.items()},
    **{name: evaluate("array." + name) for name in ("e", "inf", "nan", "pi")})


def __getattr__(name):
    if name not in namespace:
        raise AttributeError(f"opencl.array has no {name}")
    return namespace[name]
