-- Shapes and structure. Each function is a view or a deferred index map, and takes no memory.
local P = require "opencl.array.primitives"

local array = P.api

---@type table<string, function>, table<string, function>
local methods, makers = {}, {}

local MAX_RANK, MOST_FUSED = 8, 8

---@param count integer
---@param value any
---@return any[]
local function repeated(count, value)
  local list = {}
  for i = 1, count do list[i] = value end
  return list
end

---The elements that one step along an axis passes.
---@param shape integer[]
---@param axis integer
---@return integer
local function stride_of(shape, axis)
  local stride = 1
  for later = axis + 1, #shape do stride = stride * shape[later] end
  return stride
end

---@param x opencl.Array
---@param axis integer
---@param cut any
---@return opencl.Array
local function slice_along(x, axis, cut)
  local cuts = repeated(axis, true)
  cuts[axis] = cut
  return x:slice(table.unpack(cuts))
end

---@param a integer[]
---@param b integer[]
---@return boolean
local function same_shape(a, b)
  for i = 1, math.max(#a, #b) do
    if a[i] ~= b[i] then return false end
  end
  return true
end

---@param list any[]
---@param what string A format for the name of an item
---@param count? integer
---@return opencl.Array[]
local function check_arrays(list, what, count)
  for i = 1, count or #list do P.array(list[i], what:format(i)) end
  return list
end

-- Making

function makers.empty(name, shape, options) return array.zeros(name, shape, options) end

function methods.full_like(x, value, options)
  local name = P.options(options, "type").type or x.type
  return array.full(name, x.shape, value, {context = x.context})
end

function methods.zeros_like(x, options) return methods.full_like(x, 0, options) end

function methods.ones_like(x, options) return methods.full_like(x, 1, options) end

methods.empty_like = methods.zeros_like

---Compares the number of each element's diagonal, which is 0 for the main one, with `k`.
---@param comparison string
---@param rows integer
---@param columns integer
---@param k any
---@param context any
---@return opencl.Array
local function diagonals(comparison, rows, columns, k, context)
  local places = P.places({context = context}, {rows, columns}, {-1, 1}, rows)
  return places[comparison](places, rows + P.integer(k or 0, "k"))
end

function makers.eye(name, rows, columns, options)
  if type(columns) == "table" and options == nil then columns, options = nil, columns end
  options, rows = P.options(options, "k", "context"), P.integer(rows, "rows", 0)
  columns = P.integer(columns or rows, "columns", 0)
  local ones = diagonals("eq", rows, columns, options.k, options.context)
  return array.full(name, {rows, columns}, ones, {context = options.context})
end

for name, comparison in pairs{tril = "le", triu = "ge"} do
  methods[name] = function(x, options)
    local shape, k = x.shape, P.options(options, "k").k
    if #shape < 2 then P.fail("shape %s is not that of a matrix", P.show_shape(shape)) end
    return diagonals(comparison, shape[#shape - 1], shape[#shape], k, x.context):where(x, false)
  end
end

function methods.meshgrid(...)
  local lines, count, options = {...}, select("#", ...), nil
  if not P.is_array(lines[count]) then options, count = lines[count], count - 1 end
  local indexing = P.choice(P.options(options, "indexing").indexing or "xy", "indexing", "xy", "ij")
  local shape, axes, grids = {}, {}, {}
  check_arrays(lines, "argument %d", count)
  for i = 1, count do
    if #lines[i].shape ~= 1 then
      P.fail("argument %d has shape %s; expected one axis", i, P.show_shape(lines[i].shape))
    end
    axes[i] = indexing == "xy" and count > 1 and i <= 2 and 3 - i or i
    shape[axes[i]] = #lines[i]
  end
  for i = 1, count do
    local strides = repeated(count, 0)
    strides[axes[i]] = 1
    grids[i] = P.reindex(lines[i], shape, strides)
  end
  return table.unpack(grids)
end

-- Views

---The place from 1 of an axis that is to join those of `shape`.
---@param shape integer[]
---@param axis any
---@return integer
local function new_axis(shape, axis)
  if #shape == MAX_RANK then P.fail("the limit is %d axes", MAX_RANK) end
  axis = P.integer(P.options(axis, "axis").axis or 1, "axis", -#shape - 1, #shape + 1)
  if axis == 0 then P.fail "axis 0 is out of range; axes count from 1" end
  return axis < 0 and axis + #shape + 2 or axis
end

function methods.expand_dims(x, axis)
  local shape = x.shape
  table.insert(shape, new_axis(shape, axis), 1)
  return x:reshape(shape)
end

function methods.squeeze(x, axis)
  axis = P.options(axis, "axis").axis
  local shape, cuts = x.shape, repeated(#x.shape, true)
  for _, each in ipairs(P.axes(x, axis)) do
    if axis and shape[each] ~= 1 then
      P.fail("axis %d of shape %s has length %d, not 1", each, P.show_shape(shape), shape[each])
    end
    cuts[each] = shape[each] ~= 1 or 1
  end
  return x:slice(table.unpack(cuts))
end

function methods.flip(x, axis)
  local cuts = repeated(#x.shape, true)
  for _, each in ipairs(P.axes(x, P.options(axis, "axis").axis)) do cuts[each] = {nil, nil, -1} end
  return x:slice(table.unpack(cuts))
end

function methods.moveaxis(x, source, destination)
  source, destination = P.axes(x, source or false), P.axes(x, destination or false)
  if #source ~= #destination then
    P.fail("got %d axes to move, and %d places for them", #source, #destination)
  end
  local order, moved, place = {}, {}, 1
  for i, axis in ipairs(source) do order[destination[i]], moved[axis] = axis, true end
  for axis = 1, #x.shape do
    while order[place] do place = place + 1 end
    if not moved[axis] then order[place] = axis end
  end
  return x:transpose(order)
end

function methods.unstack(x, axis)
  axis = P.axis(x, P.options(axis, "axis").axis or 1)
  local items = {}
  for i = 1, P.integer(x.shape[axis], "the axis's length", 0, 2 ^ 24) do
    items[i] = slice_along(x, axis, i)
  end
  return items
end

-- Index maps

function methods.broadcast_to(x, shape) return P.expand(x, shape) end

function methods.broadcast_arrays(...)
  local arrays = check_arrays({...}, "argument %d", select("#", ...))
  local shape = {}
  for _, x in ipairs(arrays) do
    shape = x:ne(P.expand(array.zeros("bool", {}, {context = x.context}), shape)).shape
  end
  for i, x in ipairs(arrays) do arrays[i] = P.expand(x, shape) end
  return table.unpack(arrays)
end

-- Each element of a deferred stack reads all its arrays, so many are copied instead.
function makers.stack(arrays, axis)
  arrays = check_arrays(P.list(arrays, "arrays"), "arrays[%d]")
  if #arrays == 0 then P.fail "arrays: the list is empty" end
  local shape = arrays[1].shape
  for i = 2, #arrays do
    local own = arrays[i].shape
    if not same_shape(own, shape) then
      P.fail("arrays[%d] has shape %s and arrays[1] has %s", i, P.show_shape(own),
        P.show_shape(shape))
    end
  end
  axis = new_axis(shape, axis)
  table.insert(shape, axis, 1)
  for i, x in ipairs(arrays) do arrays[i] = x:reshape(shape) end
  if #arrays > MOST_FUSED then return array.concat(arrays, axis) end
  local name, strides = array.result_type(table.unpack(arrays)), repeated(#shape, 0)
  shape[axis], strides[axis] = #arrays, 1
  local result = arrays[#arrays]:astype(name)
  local places = P.places({context = result.context}, shape, strides)
  for i = #arrays - 1, 1, -1 do result = places:eq(i - 1):where(arrays[i], result) end
  return result
end

---`count` times each run of `run` elements, in a deferred array of three axes.
---@param x opencl.Array
---@param axis integer The one that grows
---@param count integer
---@param run integer
---@return opencl.Array
local function repeat_runs(x, axis, count, run)
  local shape, runs = x.shape, math.floor(x.size / math.max(run, 1))
  local copies = P.reindex(x, {runs, count, run}, {run, 0, 1})
  shape[axis] = shape[axis] * count
  return copies:reshape(shape)
end

-- With an axis for each set of copies, a kernel needs no division. Those axes may be too many.
function methods.tile(x, repetitions)
  local counts, shape = P.shape(repetitions), x.shape
  while #counts < #shape do table.insert(counts, 1, 1) end
  while #shape < #counts do table.insert(shape, 1, 1) end
  x = x:reshape(shape)
  if 2 * #shape > MAX_RANK then
    for axis, count in ipairs(counts) do
      x = repeat_runs(x, axis, count, stride_of(x.shape, axis - 1))
    end
    return x
  end
  local lengths, strides, tiled = {}, {}, {}
  for axis, count in ipairs(counts) do
    lengths[2 * axis - 1], lengths[2 * axis] = count, shape[axis]
    strides[2 * axis - 1], strides[2 * axis] = 0, stride_of(shape, axis)
    tiled[axis] = count * shape[axis]
  end
  return P.reindex(x, lengths, strides):reshape(tiled)
end

-- `repeat` is a keyword of Lua, so this is `x["repeat"]` or `x:rep`, as for a string.
function methods.rep(x, counts, axis)
  axis = P.options(axis, "axis").axis
  if not axis then x, axis = x:reshape(x.size), 1 end
  axis = P.axis(x, axis)
  if type(counts) == "table" then counts = array.new("long", counts, {context = x.context}) end
  if P.is_array(counts) and not P.kind(counts):find "[iu]" then
    P.fail("counts: got an array of %s; use one of integers", counts.type)
  end
  if P.is_array(counts) and counts.size == 1 then counts = counts:reshape{}:get() end
  if not P.is_array(counts) then
    return repeat_runs(x, axis, P.integer(counts, "counts", 0), stride_of(x.shape, axis))
  end
  if #counts.shape ~= 1 or #counts ~= x.shape[axis] then
    P.fail("counts: got shape %s for an axis of length %d", P.show_shape(counts.shape),
      x.shape[axis])
  end
  if #counts == 0 then return x:copy() end
  P.integer(counts:astype "ulong":max(), "counts", 0) -- a negative one is the greatest
  local ends = counts:astype "long":cumsum()
  local places = P.places({context = x.context}, {P.integer(ends[-1], "their sum", 0)}, {1})
  return P.pick(x, ends:searchsorted(places, {side = "right"}), axis)
end

methods["repeat"] = methods.rep

function methods.diff(x, options)
  options = P.options(options, "axis", "n", "prepend", "append")
  local axis, parts = P.axis(x, options.axis or -1), {x}
  for key, at in pairs{prepend = 1, append = 3} do
    local part, shape = options[key], x.shape
    shape[axis] = 1
    if part ~= nil and not (P.is_array(part) and #part.shape > 0) then
      if type(part) == "string" or type(part) == "table" and not part.re then
        P.expected(part, key, "an array or a number")
      end
      ---@cast part any
      part = array.full(array.result_type(x, part), shape, part, {context = x.context})
    end
    if part then table.insert(parts, math.min(at, #parts + 1), part) end
  end
  x = #parts > 1 and array.concat(parts, axis) or x:copy()
  for _ = 1, math.min(P.integer(options.n or 1, "n", 0), x.shape[axis]) do
    local later, earlier = slice_along(x, axis, {2, -1}), slice_along(x, axis, {1, -2})
    x = x.type == "bool" and later:ne(earlier) or later - earlier
  end
  return x
end

return {methods = methods, makers = makers, slice_along = slice_along, same_shape = same_shape}
