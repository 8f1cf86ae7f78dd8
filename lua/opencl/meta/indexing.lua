---@meta _
-- # Indexing

---Indices are an array or table of integers, from 1 or negative from the end. A bad one is an
---error, so the calls that take them wait for the device, unless their bounds are known.
---@class opencl.Indexing
local x = {}

---The items where the `"bool"` mask is true. Its shape is that of the first axes of `x`. It waits.
---@param mask opencl.Array|any[]
---@return opencl.Array
function x:filter(mask) end

---The items at these positions of the first axis.
---@param indices opencl.Array|any[]|integer
---@return opencl.Array
function x:take(indices) end

---Writes values at these positions of the first axis. Of equal indices the last wins. Gives `x`.
---@param indices opencl.Array|any[]|integer
---@param values opencl.Operand|any[]
---@return opencl.Array
function x:put(indices, values) end

---Adds values at these positions of the first axis. Equal indices add up. Gives `x`.
---@param indices opencl.Array|any[]|integer
---@param values opencl.Operand|any[]
---@return opencl.Array
function x:add_at(indices, values) end
