---@meta _
-- # Reductions and algorithms

---`keep` leaves the reduced axes in the result with length 1, so that it broadcasts.
---@alias opencl.Axis integer|{axis:integer|integer[]|nil,keep:boolean?}

---@alias opencl.Reduction fun(x:opencl.Array,axis?:opencl.Axis):opencl.Array|any

---@class opencl.SkipOptions
---@field axis? integer|integer[] By default, all
---@field keep? boolean As in `opencl.Axis`
---@field skip_nan? boolean Leaves out the elements that are NaN

---@class opencl.SumOptions: opencl.SkipOptions
---@field type? opencl.ArrayType That of the result, to which the elements are converted first

---@class opencl.MeanOptions: opencl.SkipOptions
---@field weights? opencl.Operand|any[] One for each element, or a line along the axis

---@class opencl.SpreadOptions: opencl.SkipOptions
---@field ddof? number The divisor is the count less this. It is 0 by default

---@alias opencl.Extreme fun(x:opencl.Array,axis?:integer|opencl.SkipOptions):opencl.Array|any

---With an axis or `keep`, each gives a deferred array. Without, it waits and gives a Lua value.
---@class opencl.Reductions
---@field min opencl.Extreme NaN if any element is, or with `skip_nan` all; an error for none
---@field max opencl.Extreme As for `min`
---@field argmin opencl.Extreme The first position of the least; without an axis, row-major
---@field argmax opencl.Extreme The first position of the greatest
---@field any opencl.Reduction Whether some element is true or not zero
---@field all opencl.Reduction Whether every element is
---@field count_nonzero opencl.Reduction How many are
local x = {}

---The sum. Integers and booleans are summed in 64 bits.
---@param axis? integer|opencl.SumOptions
---@return opencl.Array|any
function x:sum(axis) end

---The product. Integers are multiplied in 64 bits.
---@param axis? integer|opencl.SumOptions
---@return opencl.Array|any
function x:prod(axis) end

---The mean, which is a `"double"` for integers and booleans.
---@param axis? integer|opencl.MeanOptions
---@return opencl.Array|any
function x:mean(axis) end

---The variance. That of complex numbers is real.
---@param axis? integer|opencl.SpreadOptions
---@return opencl.Array|any
function x:var(axis) end

---The square root of `var`.
---@param axis? integer|opencl.SpreadOptions
---@return opencl.Array|any
function x:std(axis) end

---The sum of `x * y`, with no conjugate. Without an axis, the shapes must be equal.
---@param y opencl.Array
---@param axis? opencl.Axis
---@return opencl.Array|any
function x:dot(y, axis) end

---Folds with an OpenCL C expression of `a` and `b`, which must be associative and commutative.
---They are `float` for `"half"`, and `float2` or `double2` for complex numbers.
---@param expression string
---@param identity number|boolean|table
---@param axis? opencl.Axis
---@return opencl.Array|any
function x:reduce(expression, identity, axis) end

---@class opencl.ScanOptions
---@field axis? integer Without one, the result is flat, in row-major order
---@field exclusive? boolean Each result leaves its own element out
---@field include_initial? boolean The result is longer by the identity, which comes first
---@field segments? opencl.Array|any[] True where it starts afresh: for each element, or position

---@class opencl.RunningOptions: opencl.ScanOptions
---@field skip_nan? boolean A NaN counts as the identity
---@field type? opencl.ArrayType That of the result, to which the elements are converted first

---@class opencl.SortOptions
---@field axis? integer By default, the last
---@field descending? boolean The greatest comes first. NaN is still last
---@field stable? boolean Has no effect: equal elements always keep their order

---Scans, sorts and counts.
---@class opencl.Algorithms
local x = {}

---Running sums along an axis, in the type that `sum` gives.
---@param axis? integer|opencl.RunningOptions
---@return opencl.Array
function x:cumsum(axis) end

---Running products.
---@param axis? integer|opencl.RunningOptions
---@return opencl.Array
function x:cumprod(axis) end

---As `cumsum`, with an associative OpenCL C expression of the earlier `a` and the later `b`.
---@param expression string
---@param identity number|boolean|table
---@param axis? integer|opencl.ScanOptions
---@return opencl.Array
function x:scan(expression, identity, axis) end

---A copy sorted along an axis. It is stable, with NaN last.
---@param axis? integer|opencl.SortOptions
---@return opencl.Array
function x:sort(axis) end

---The positions that `sort` would take the elements from, as `"long"`.
---@param axis? integer|opencl.SortOptions
---@return opencl.Array
function x:argsort(axis) end

---Counts in `bins` equal bins, as `"long"`. The last includes `high`; values outside are left out.
---With `weights`, which have the shape of `x`, it gives the sum of those in each bin.
---@param bins integer
---@param low number
---@param high number
---@param options? {weights:opencl.Array|any[]|nil}
---@return opencl.Array
function x:histogram(bins, low, high, options) end
