---@meta _
-- # Shapes and structure

---These give views, or deferred arrays that fuse with their users and take no memory. See
---[Shapes](shapes.md).
---@class opencl.Shapes
---@field repeat function `rep`, under the standard's name, which is a keyword of Lua
local x = {}

---Zeros in the shape and context of `x`, and by default its type.
---@param options? {type:opencl.ArrayType?}
---@return opencl.Array
function x:zeros_like(options) end

---The same as `zeros_like`: no array has undefined elements.
---@param options? {type:opencl.ArrayType?}
---@return opencl.Array
function x:empty_like(options) end

---Ones, as for `zeros_like`.
---@param options? {type:opencl.ArrayType?}
---@return opencl.Array
function x:ones_like(options) end

---`value` broadcast, as for `zeros_like`.
---@param value opencl.Operand|any[]
---@param options? {type:opencl.ArrayType?}
---@return opencl.Array
function x:full_like(value, options) end

---A view with a new axis of length 1, which is by default the first.
---@param axis? integer|{axis:integer?}
---@return opencl.Array
function x:expand_dims(axis) end

---A view without these axes, which must have length 1. By default, without all such.
---@param axis? opencl.Axes
---@return opencl.Array
function x:squeeze(axis) end

---A view that runs backwards along these axes, by default all.
---@param axis? opencl.Axes
---@return opencl.Array
function x:flip(axis) end

---A view with some axes in new places, and the rest in their order.
---@param source integer|integer[]
---@param destination integer|integer[]
---@return opencl.Array
function x:moveaxis(source, destination) end

---A list of views, one for each position along an axis, by default the first.
---@param axis? integer|{axis:integer?}
---@return opencl.Array[]
function x:unstack(axis) end

---The values, broadcast to the shape.
---@param shape opencl.Shape
---@return opencl.Array
function x:broadcast_to(shape) end

---`x` and the others, each broadcast to the shape that they have together.
---@param ... opencl.Array
---@return opencl.Array ...
function x:broadcast_arrays(...) end

---A grid for `x` and for each further vector. The first runs along rows and the second down
---columns, unless `{indexing = "ij"}` follows them.
---@param ... opencl.Array|{indexing:"xy"|"ij"|nil}
---@return opencl.Array ...
function x:meshgrid(...) end

---Each matrix with zeros above its diagonal `k`. The main one is 0, and those above are positive.
---@param options? {k:integer?}
---@return opencl.Array
function x:tril(options) end

---Each matrix with zeros below its diagonal `k`.
---@param options? {k:integer?}
---@return opencl.Array
function x:triu(options) end

---Copies of all of `x`, so many along each of the last axes.
---@param repetitions opencl.Shape
---@return opencl.Array
function x:tile(repetitions) end

---Each item along an axis `counts` times, or as often as its own count says. Without an axis, the
---result is flat. A list or array of counts makes it wait.
---@param counts integer|integer[]|opencl.Array
---@param axis? integer|{axis:integer?}
---@return opencl.Array
function x:rep(counts, axis) end

---The elements moved to later positions, with the last coming round to the first. There is one
---shift, or one for each axis. Without an axis, they move in row-major order.
---@param shift integer|integer[]
---@param axis? opencl.Axes
---@return opencl.Array
function x:roll(shift, axis) end

---`x` with a border. `widths` is one for all sides, or for each axis a width or `{before, after}`.
---The new elements are `value`, by default 0, or in the other modes those of `x`.
---@param widths integer|(integer|integer[])[]
---@param options? {mode:"constant"|"edge"|"wrap"|"reflect"|nil,value:opencl.Number?}
---@return opencl.Array
function x:pad(widths, options) end

---Each element less the one before, `n` times over, along an axis that is by default the last.
---`prepend` and `append` are joined to `x` first.
---@param axis? integer|{axis:integer?,n:integer?,prepend:opencl.Operand?,append:opencl.Operand?}
---@return opencl.Array
function x:diff(axis) end

---@alias opencl.Axes integer|{axis:integer|integer[]|nil}
