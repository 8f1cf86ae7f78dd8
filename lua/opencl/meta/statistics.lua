---@meta _
-- # Sets and statistics

---See [Sets and statistics](statistics.md).
---@class opencl.Statistics
local x = {}

---The distinct elements, sorted. Each NaN is distinct, and -0 is the same as 0. It waits.
---@return opencl.Array
function x:unique_values() end

---The same, and how often each occurs.
---@return opencl.Array values
---@return opencl.Array counts
function x:unique_counts() end

---The distinct elements, and for each element of `x`, its position among them.
---@return opencl.Array values
---@return opencl.Array inverse
function x:unique_inverse() end

---All of those, and the first row-major position in `x` of each distinct element.
---@return opencl.Array values
---@return opencl.Array positions
---@return opencl.Array inverse
---@return opencl.Array counts
function x:unique_all() end

---For each value, the first position at which it could go into the sorted line `x`, or with
---`side = "right"` the last. `sorter` has the positions that sort `x`. A number gives an integer.
---@param values opencl.Operand|any[]
---@param options? {side:"left"|"right"|nil,sorter:opencl.Array|integer[]|nil}
---@return opencl.Array|any
function x:searchsorted(values, options) end

---The value a fraction `q` of the way through the sorted elements, interpolated linearly. The axes
---of a list or an array of fractions come first in the result. A NaN among them gives NaN.
---@param q number|number[]|opencl.Array
---@param axis? integer|opencl.SkipOptions
---@return opencl.Array|any
function x:quantile(q, axis) end

---The quantile at 0.5.
---@param axis? integer|opencl.SkipOptions
---@return opencl.Array|any
function x:median(axis) end

---The covariances of a matrix's variables, whose observations lie along `axis`, by default the
---last. `ddof` is 1 by default, and `weights` has one for each observation.
---@param axis? integer|{axis:integer?,ddof:number?,weights:opencl.Array|number[]|nil}
---@return opencl.Array
function x:cov(axis) end

---At each element, the function that joins the points `(xp[i], fp[i])` by straight lines. `xp` must
---increase. Beyond its ends the values are `left` and `right`, by default those at the ends.
---@param xp opencl.Array|number[]
---@param fp opencl.Array|number[]
---@param options? {left:opencl.Operand?,right:opencl.Operand?}
---@return opencl.Array
function x:interp(xp, fp, options) end
