---@meta _
-- # Reductions and algorithms

---`keep` leaves the reduced axes in the result with length 1, so that it broadcasts.
---@alias opencl.Axis integer|{axis:integer|integer[]|nil,keep:boolean?}

---@alias opencl.Reduction fun(x:opencl.Array,axis?:opencl.Axis):opencl.Array|any

---With an axis or `keep`, each gives a deferred array. Without, it waits and gives a Lua value.
---@class opencl.Reductions
---@field sum opencl.Reduction Integers and booleans are summed in 64 bits
---@field prod opencl.Reduction Integers are multiplied in 64 bits
---@field mean opencl.Reduction A `"double"` for integers and booleans
---@field min opencl.Reduction NaN if any element is; an error for an empty axis
---@field max opencl.Reduction As for `min`
---@field argmin opencl.Reduction The first position of the least; without an axis, row-major
---@field argmax opencl.Reduction The first position of the greatest
---@field any opencl.Reduction Whether some element is true or not zero
---@field all opencl.Reduction Whether every element is
local x = {}

---The variance, with the divisor `n - ddof`. `ddof` is 0 by default.
---@param axis? integer|{axis:integer|integer[]|nil,keep:boolean?,ddof:integer?}
---@return opencl.Array|any
function x:var(axis) end

---The square root of `var`.
---@param axis? integer|{axis:integer|integer[]|nil,keep:boolean?,ddof:integer?}
---@return opencl.Array|any
function x:std(axis) end

---The sum of `x * y`. Without an axis, the shapes must be equal.
---@param y opencl.Array
---@param axis? opencl.Axis
---@return opencl.Array|any
function x:dot(y, axis) end

---Folds with an OpenCL C expression of `a` and `b`, which must be associative and commutative.
---@param expression string
---@param identity number|boolean
---@param axis? opencl.Axis
---@return opencl.Array|any
function x:reduce(expression, identity, axis) end

---Scans, sorts and counts.
---@class opencl.Algorithms
local x = {}

---Running sums along an axis. Without one, the result is flat, in row-major order.
---@param axis? integer
---@return opencl.Array
function x:cumsum(axis) end

---As `cumsum`, with an associative OpenCL C expression of the earlier `a` and the later `b`.
---@param expression string
---@param identity number|boolean
---@param axis? integer
---@return opencl.Array
function x:scan(expression, identity, axis) end

---A copy sorted along an axis, by default the last. It is stable, with NaN last.
---@param axis? integer|{axis:integer?}
---@return opencl.Array
function x:sort(axis) end

---The positions that `sort` would take the elements from, as `"long"`.
---@param axis? integer|{axis:integer?}
---@return opencl.Array
function x:argsort(axis) end

---Counts in `bins` equal bins, as `"long"`. The last includes `high`; values outside are left out.
---@param bins integer
---@param low number
---@param high number
---@return opencl.Array
function x:histogram(bins, low, high) end
