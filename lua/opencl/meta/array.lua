---@meta opencl.array
-- # Arrays

---The module: `local array = require "opencl.array"`. Every method of an array is also one of its
---functions, as in `array.sqrt(x)`. See [Arrays](arrays.md).
---@class opencl.array: opencl.Methods
---@field linalg opencl.linalg
---@field fft opencl.fft
---@field e number
---@field pi number
---@field inf number
---@field nan number
local array = {}

---A scalar type, `"bool"`, `"cfloat"` or `"cdouble"`.
---@alias opencl.ArrayType string

---A length, or a list of at most 8.
---@alias opencl.Shape number|number[]

---A complex number in Lua. The library's own have `+ - * / ^ ==`, `tostring` and these methods.
---@class opencl.Complex
---@field re number
---@field im number
---@field abs? fun(z:opencl.Complex):number
---@field angle? fun(z:opencl.Complex):number
---@field conj? fun(z:opencl.Complex):opencl.Complex

---@alias opencl.Number number|boolean|opencl.Complex

---@alias opencl.Operand opencl.Array|opencl.Number

---An array of nested tables, packed bytes or a host array, in row-major order.
---@param type opencl.ArrayType
---@param data any[]|string|opencl.Host
---@param shape? opencl.Shape
---@param options? opencl.ContextOptions
---@return opencl.Array
function array.new(type, data, shape, options) end

---An array of zeros.
---@param type opencl.ArrayType
---@param shape opencl.Shape
---@param options? opencl.ContextOptions
---@return opencl.Array
function array.zeros(type, shape, options) end

---The same as `zeros`: no array has undefined elements.
---@param type opencl.ArrayType
---@param shape opencl.Shape
---@param options? opencl.ContextOptions
---@return opencl.Array
function array.empty(type, shape, options) end

---A matrix with ones on its diagonal `k`. The main one is 0, and those above it are positive.
---@param type opencl.ArrayType
---@param rows integer
---@param columns? integer
---@param options? {k:integer?,context:opencl.Context?}
---@return opencl.Array
function array.eye(type, rows, columns, options) end

---An array of ones.
---@param type opencl.ArrayType
---@param shape opencl.Shape
---@param options? opencl.ContextOptions
---@return opencl.Array
function array.ones(type, shape, options) end

---`value`, broadcast to the shape.
---@param type opencl.ArrayType
---@param shape opencl.Shape
---@param value opencl.Operand|any[]
---@param options? opencl.ContextOptions
---@return opencl.Array
function array.full(type, shape, value, options) end

---The values of Lua's `for i = first, last, step`. A `last` that only rounding would miss is kept.
---@param type opencl.ArrayType
---@param first number
---@param last number
---@param step? number
---@param options? opencl.ContextOptions
---@return opencl.Array
function array.range(type, first, last, step, options) end

---`count` evenly spaced values, with `last` among them unless `endpoint` is false.
---@param type opencl.ArrayType
---@param first number|opencl.Complex
---@param last number|opencl.Complex
---@param count number
---@param options? {endpoint:boolean?,context:opencl.Context?}
---@return opencl.Array
function array.linspace(type, first, last, count, options) end

---An array over a buffer's own memory. The buffer's access must be `"rw"`.
---@param buffer opencl.Buffer
---@param shape? opencl.Shape
---@return opencl.Array
function array.wrap(buffer, shape) end

---Random numbers from 0 up to, and without, 1.
---@param type "float"|"double"
---@param shape opencl.Shape
---@param options? opencl.ContextOptions
---@return opencl.Array
function array.uniform(type, shape, options) end

---Normal random numbers with mean 0 and variance 1.
---@param type "float"|"double"
---@param shape opencl.Shape
---@param options? opencl.ContextOptions
---@return opencl.Array
function array.normal(type, shape, options) end

---Random integers from `low` to `high`, both included.
---@param type opencl.ArrayType
---@param shape opencl.Shape
---@param low integer
---@param high integer
---@param options? opencl.ContextOptions
---@return opencl.Array
function array.integers(type, shape, low, high, options) end

---Restarts this Lua state's random numbers. Without it, they differ in each run.
---@param seed integer
function array.seed(seed) end

---An OpenCL C expression of the named values, for each element. One value must be an array.
---`preamble` has functions, constants and macros for it to use.
---@param type opencl.ArrayType
---@param expression string
---@param values table<string,opencl.Operand>
---@param options? {preamble:string?}
---@return opencl.Array
function array.map(type, expression, values, options) end

---Joins arrays along an axis, by default the first.
---@param arrays opencl.Array[]
---@param axis? integer|{axis:integer?}
---@return opencl.Array
function array.concat(arrays, axis) end

---Joins arrays of one shape along a new axis, by default the first. Up to 8 are deferred.
---@param arrays opencl.Array[]
---@param axis? integer|{axis:integer?}
---@return opencl.Array
function array.stack(arrays, axis) end

---The type that an operator gives for these arrays, types and numbers.
---@param ... opencl.Operand|opencl.ArrayType
---@return opencl.ArrayType
function array.result_type(...) end

---Whether the two promote to `to`.
---@param from opencl.Array|opencl.ArrayType
---@param to opencl.ArrayType
---@return boolean
function array.can_cast(from, to) end

---Whether the type is of one of the kinds. A kind is a type, `"signed integer"`,
---`"unsigned integer"`, `"integral"`, `"real floating"`, `"complex floating"` or `"numeric"`.
---@param type opencl.Array|opencl.ArrayType
---@param kinds string|string[]
---@return boolean
function array.isdtype(type, kinds) end

---The limits of a float type, or of a complex type's parts.
---@param type opencl.Array|opencl.ArrayType
---@return {type:string,bits:integer,eps:number,min:number,max:number,smallest_normal:number}
function array.finfo(type) end

---The limits of an integer type. The `max` of `"ulong"` is its 64 bits, which Lua reads as -1.
---@param type opencl.Array|opencl.ArrayType
---@return {type:string,bits:integer,min:integer,max:integer}
function array.iinfo(type) end

---Reads a NumPy `.npy` file.
---@param path string
---@param options? opencl.ContextOptions
---@return opencl.Array
function array.load(path, options) end

---`#x` is the length of the first axis. `x[i]` is a value if `x` has one axis, and else a view;
---`x[i] = value` writes there. Arithmetic and bitwise operators work on each element.
---@class opencl.Array: opencl.Methods
---@field buffer opencl.Buffer The same memory, if it is contiguous. `"bool"` is held as `"uchar"`
---@field size integer The number of elements
---@field shape integer[]
---@field type opencl.ArrayType
---@field byte_size integer
---@field context opencl.Context
---@field [integer] any
---@operator len:integer
---@operator add:opencl.Array
---@operator sub:opencl.Array
---@operator mul:opencl.Array
---@operator div:opencl.Array
---@operator idiv:opencl.Array
---@operator mod:opencl.Array
---@operator pow:opencl.Array
---@operator unm:opencl.Array
---@operator band:opencl.Array
---@operator bor:opencl.Array
---@operator bxor:opencl.Array
---@operator bnot:opencl.Array
---@operator shl:opencl.Array
---@operator shr:opencl.Array

return array
