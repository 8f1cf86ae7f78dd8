---@meta _
-- # Methods of arrays

---@class opencl.Rearranging: opencl.Shapes, opencl.Indexing

---@class opencl.Computing: opencl.Reductions, opencl.Algorithms, opencl.Statistics, opencl.Products

---@class opencl.Methods: opencl.Object, opencl.Elementwise, opencl.Rearranging, opencl.Computing
local x = {}

---The element at these positions, one for each axis.
---@param ... integer
---@return any
function x:get(...) end

---Sets the element at these positions to the last argument.
---@param ... opencl.Operand
function x:set(...) end

---Overwrites every element with `value`, broadcast and converted. Gives `x`.
---@param value opencl.Operand|any[]
---@return opencl.Array
function x:assign(value) end

---The elements as nested tables.
---@return any
function x:totable() end

---Queues any deferred work now. `array.eval(a, b, c)` computes several arrays together, in one pass
---where they share their inputs. Gives its arguments.
---@param ... opencl.Array
---@return opencl.Array
---@return opencl.Array ...
function x:eval(...) end

---A view. For each axis in turn, a position removes the axis, `{first, last, step}` narrows it, and
---`true` keeps it. In the table, `nil` leaves an end open, and a negative step runs downwards.
---@param ... integer|table|true
---@return opencl.Array
function x:slice(...) end

---The same elements in another shape, in which one length may be -1. It is a view where strides
---allow, and else a copy.
---@param shape opencl.Shape
---@return opencl.Array
function x:reshape(shape) end

---A view with the axes in this order, by default reversed.
---@param axes? integer[]
---@return opencl.Array
function x:transpose(axes) end

---A contiguous array with the same values.
---@return opencl.Array
function x:copy() end

---Writes a NumPy `.npy` file. An existing file is replaced only by a complete one.
---@param path string
function x:save(path) end

---@alias opencl.Unary fun(x:opencl.Operand):opencl.Array

---@alias opencl.Binary fun(x:opencl.Operand,y:opencl.Operand):opencl.Array

---@alias opencl.Ternary fun(x:opencl.Operand,y:opencl.Operand,z:opencl.Operand):opencl.Array

---These are deferred and fused. Those without a note are OpenCL C's functions of the same name.
---@class opencl.Elementwise
---@field lt opencl.Binary `<`, as a `"bool"` array
---@field le opencl.Binary `<=`
---@field gt opencl.Binary `>`
---@field ge opencl.Binary `>=`
---@field eq opencl.Binary `==`
---@field ne opencl.Binary `~=`
---@field where opencl.Ternary `y` where `x` is true, and else `z`
---@field minimum opencl.Binary The lesser, or NaN if either is
---@field maximum opencl.Binary The greater, or NaN if either is
---@field idiv opencl.Binary `//`
---@field band opencl.Binary `&`
---@field bor opencl.Binary Bitwise or
---@field bxor opencl.Binary `x ~ y`
---@field bnot opencl.Unary `~x`
---@field lshift opencl.Binary `<<`
---@field rshift opencl.Binary `>>`
---@field positive fun(x:opencl.Array):opencl.Array The same values, as `copy` gives
---@field square fun(x:opencl.Array):opencl.Array `x * x`
---@field reciprocal fun(x:opencl.Array):opencl.Array `1 / x`
---@field logaddexp opencl.Binary `log(exp(x) + exp(y))`, with no overflow
---@field real opencl.Unary The real part, as a new array
---@field imag opencl.Unary The imaginary part, which is 0 for other types
---@field conj opencl.Unary The complex conjugate
---@field angle opencl.Unary The argument, from -π to π
---@field abs opencl.Unary In the same type, or that of a complex number's parts
---@field sign opencl.Unary -1, 0, 1 or NaN, or a complex number over its size
---@field round opencl.Unary Halves go to the even neighbour
---@field sqrt opencl.Unary
---@field floor opencl.Unary
---@field ceil opencl.Unary
---@field trunc opencl.Unary
---@field rint opencl.Unary
---@field fabs opencl.Unary
---@field degrees opencl.Unary
---@field radians opencl.Unary
---@field rsqrt opencl.Unary
---@field cbrt opencl.Unary
---@field exp opencl.Unary
---@field exp2 opencl.Unary
---@field exp10 opencl.Unary
---@field expm1 opencl.Unary
---@field log2 opencl.Unary
---@field log10 opencl.Unary
---@field log1p opencl.Unary
---@field logb opencl.Unary
---@field sin opencl.Unary
---@field cos opencl.Unary
---@field tan opencl.Unary
---@field asin opencl.Unary
---@field acos opencl.Unary
---@field sinh opencl.Unary
---@field cosh opencl.Unary
---@field tanh opencl.Unary
---@field asinh opencl.Unary
---@field acosh opencl.Unary
---@field atanh opencl.Unary
---@field sinpi opencl.Unary
---@field cospi opencl.Unary
---@field tanpi opencl.Unary
---@field asinpi opencl.Unary
---@field acospi opencl.Unary
---@field atanpi opencl.Unary
---@field erf opencl.Unary
---@field erfc opencl.Unary
---@field tgamma opencl.Unary
---@field lgamma opencl.Unary
---@field isnan opencl.Unary
---@field isinf opencl.Unary
---@field isfinite opencl.Unary
---@field isnormal opencl.Unary
---@field signbit opencl.Unary
---@field popcount opencl.Unary
---@field clz opencl.Unary
---@field pow opencl.Binary
---@field powr opencl.Binary
---@field atan2 opencl.Binary
---@field atan2pi opencl.Binary
---@field hypot opencl.Binary
---@field fmod opencl.Binary
---@field remainder opencl.Binary
---@field copysign opencl.Binary
---@field fdim opencl.Binary
---@field fmin opencl.Binary
---@field fmax opencl.Binary
---@field minmag opencl.Binary
---@field maxmag opencl.Binary
---@field nextafter opencl.Binary
---@field step opencl.Binary
---@field ldexp opencl.Binary
---@field pown opencl.Binary
---@field rootn opencl.Binary
---@field fma opencl.Ternary
---@field mix opencl.Ternary
---@field smoothstep opencl.Ternary
local x = {}

---The complex numbers with the real parts `x`. Two Lua numbers give a Lua value.
---@param im opencl.Operand
---@return opencl.Array|opencl.Complex
function x:complex(im) end

---The values as another type. A float becomes an integer by truncating and saturating; NaN gives 0.
---Complex numbers become only complex ones, or `"bool"`.
---@param type opencl.ArrayType
---@return opencl.Array
function x:astype(type) end

---The values held between the bounds. A `nil` bound is open.
---@param low? opencl.Operand
---@param high? opencl.Operand
---@return opencl.Array
function x:clamp(low, high) end

---The logarithm, by default the natural one.
---@param base? opencl.Operand
---@return opencl.Array
function x:log(base) end

---The arc tangent. With `divisor`, it is `x:atan2(divisor)`.
---@param divisor? opencl.Operand
---@return opencl.Array
function x:atan(divisor) end
