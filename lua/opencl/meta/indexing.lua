---@meta _
-- # Indexing

---`x[{a, b}]`, `x[mask]` and `x[indices]` can be read and assigned. See [Indexing](indexing.md).
---@class opencl.Array: opencl.Methods
---@field ndim integer The number of axes
---@field T opencl.Array A view with the axes reversed
---@field mT opencl.Array A view with the last two axes swapped
---@field [table|opencl.Array] any

---@class opencl.array: opencl.Methods
---@field newaxis string In a subscript or a slice, adds an axis of length 1

---Indices are an array or table of integers, from 1 or negative from the end. A bad one is an
---error, so the calls that take them wait for the device, unless their bounds are known. The axis
---is the first by default.
---@class opencl.Indexing
local x = {}

---The items where the `"bool"` mask is true. Its shape is that of some axes of `x`, from `axis` on,
---and they become one. It waits.
---@param mask opencl.Array|any[]
---@param axis? integer|{axis:integer?}
---@return opencl.Array
function x:filter(mask, axis) end

---The positions of the elements that are not zero, in row-major order: an array of `"long"` for
---each axis. It waits.
---@return opencl.Array ...
function x:nonzero() end

---The items at these positions of an axis. The shape of the indices takes that axis's place.
---@param indices opencl.Array|any[]|integer
---@param axis? integer|{axis:integer?}
---@return opencl.Array
function x:take(indices, axis) end

---From each line along an axis, by default the last, the elements at that line's own indices, as
---`argsort` gives them. The indices have as many axes as `x`, and the others broadcast.
---@param indices opencl.Array|any[]
---@param axis? integer|{axis:integer?}
---@return opencl.Array
function x:take_along_axis(indices, axis) end

---Writes values where `take` would read. Of equal indices the last wins. Gives `x`.
---@param indices opencl.Array|any[]|integer
---@param values opencl.Operand|any[]
---@param axis? integer|{axis:integer?}
---@return opencl.Array
function x:put(indices, values, axis) end

---Adds values where `take` would read. Equal indices add up. Gives `x`.
---@param indices opencl.Array|any[]|integer
---@param values opencl.Operand|any[]
---@param axis? integer|{axis:integer?}
---@return opencl.Array
function x:add_at(indices, values, axis) end

---As `add_at`, but keeps the least of an element and its values, or NaN if any is.
---@param indices opencl.Array|any[]|integer
---@param values opencl.Operand|any[]
---@param axis? integer|{axis:integer?}
---@return opencl.Array
function x:min_at(indices, values, axis) end

---As `min_at`, for the greatest.
---@param indices opencl.Array|any[]|integer
---@param values opencl.Operand|any[]
---@param axis? integer|{axis:integer?}
---@return opencl.Array
function x:max_at(indices, values, axis) end
