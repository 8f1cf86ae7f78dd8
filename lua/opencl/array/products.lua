-- Products that are matmul or a sum in another arrangement, and what linalg.lua shares with them.
local P = require "opencl.array.primitives"

local array = P.api

---@type table<string, function>
local methods = {}

---The shape of a matrix or a stack of them, and its rows and columns.
---@param x any
---@param what string
---@return integer[], integer, integer
local function matrices(x, what)
  local shape = P.array(x, what).shape
  if #shape < 2 then
    P.fail("%s has shape %s; expected a matrix, or a stack of them", what, P.show_shape(shape))
  end
  return shape, shape[#shape - 1], shape[#shape]
end

---The axis of the vectors in two arrays that broadcast, counted from the end, and their length.
---@param x opencl.Array
---@param y opencl.Array
---@param axis any
---@return integer, integer
local function paired_axis(x, y, axis)
  local left, right = P.array(x, "operand 1").shape, P.array(y, "operand 2").shape
  if axis == nil then axis = -1 end
  local back = P.axis(#left < #right and y or x, axis) - math.max(#left, #right) - 1
  local length = left[#left + 1 + back]
  if length ~= right[#right + 1 + back] then
    P.fail("shapes %s and %s must have the same length along axis %d", P.show_shape(left),
      P.show_shape(right), axis)
  end
  return back, length
end

function methods.matrix_transpose(x)
  local order, rank = {}, #matrices(x, "the array")
  for i = 1, rank do order[i] = i end
  order[rank - 1], order[rank] = rank, rank - 1
  return x:transpose(order)
end

function methods.vecdot(x, y, options)
  options = P.options(options, "axis", "keep")
  local axis, keep = paired_axis(x, y, options.axis), P.flag(options, "keep")
  local type = x.type == y.type and x.type or array.result_type(x, y)
  local are_vectors = #x.shape == 1 and #y.shape == 1 and not keep
  if P.kind(x) == "c" then x = x:conj() end
  if type == "half" then
    x = x:astype "float"
  elseif are_vectors and P.kind(type):find "[fc]" then
    return x:dot(y)
  end
  local sums = x:dot(y, {axis = axis, keep = keep})
  if sums.type ~= type then sums = sums:astype(type) end
  if are_vectors then return sums:get() end
  return sums
end

---@param x opencl.Array
---@param y opencl.Array
---@param axes any
---@return integer[], integer[]
local function summed_axes(x, y, axes)
  if type(axes) == "table" then
    axes = P.list(axes, "axes", 2)
    if #axes < 2 then P.fail "axes: expected a count, or a list of axes for each operand" end
    return P.axes(x, axes[1]), P.axes(y, axes[2])
  end
  local left, right = {}, {}
  local count = P.integer(axes == nil and 2 or axes, "axes", 0, math.min(#x.shape, #y.shape))
  for i = 1, count do left[i], right[i] = #x.shape - count + i, i end
  return left, right
end

---A matrix with a row for each place on the `summed` axes. The other lengths are added to `rest`.
---If that takes a copy, the last axis stays last, so that it goes by runs.
---@param x opencl.Array
---@param summed integer[]
---@param rest integer[]
---@return opencl.Array
local function by_summed_axes(x, summed, rest)
  local shape, order, taken, rows, columns = x.shape, {}, {}, 1, 1
  for _, axis in ipairs(summed) do taken[axis], rows = true, rows * shape[axis] end
  for axis, length in ipairs(shape) do
    if not taken[axis] then
      order[#order + 1], rest[#rest + 1], columns = axis, length, columns * length
    end
  end
  local start = taken[#shape] and #order or 0
  for i, axis in ipairs(summed) do table.insert(order, start + i, axis) end
  for i, axis in ipairs(order) do
    if axis ~= i then
      x = x:transpose(order):copy():eval()
      break
    end
  end
  return taken[#shape] and x:reshape{columns, rows}:transpose() or x:reshape{rows, columns}
end

function methods.tensordot(x, y, options)
  x, y = P.array(x, "operand 1"), P.array(y, "operand 2")
  local axes = type(options) == "number" and options or P.options(options, "axes").axes
  local left, right = summed_axes(x, y, axes)
  if #left ~= #right then P.fail("axes: the lists have %d and %d items", #left, #right) end
  for i, axis in ipairs(left) do
    if x.shape[axis] ~= y.shape[right[i]] then
      P.fail("axis %d of shape %s and axis %d of shape %s differ in length", axis,
        P.show_shape(x.shape), right[i], P.show_shape(y.shape))
    end
  end
  local shape = {}
  local a, b = by_summed_axes(x, left, shape), by_summed_axes(y, right, shape)
  shape = P.shape(shape)
  local product = a:transpose():matmul(b):reshape(shape)
  if #shape == 0 then return product:get() end
  return product
end

return {methods = methods, makers = {}, matrices = matrices, paired_axis = paired_axis}
