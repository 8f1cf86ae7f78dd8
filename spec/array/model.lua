-- Arrays in plain Lua, computed at once, for the specs to compare with. A model has a `shape` and
-- row-major `cells`; each cell is a box with a value in it, so that views can share them.
local assert = require "luassert"
local array = require "opencl.array"

local model = {}

local function size_of(shape)
  local size = 1
  for _, length in ipairs(shape) do size = size * length end
  return size
end

-- `cell_at(position)` gets a list of coordinates.
local function arrange(shape, cell_at)
  local cells, position = {}, {}
  for i = 1, size_of(shape) do
    local rest = i - 1
    for axis = #shape, 1, -1 do
      position[axis], rest = rest % shape[axis] + 1, rest // shape[axis]
    end
    cells[i] = cell_at(position)
  end
  return {shape = shape, cells = cells}
end

-- Broadcasts: the position may have more axes, and anything along one of length 1.
local function cell(m, position)
  local index, extra = 0, #position - #m.shape
  for axis, length in ipairs(m.shape) do
    index = index * length + (length > 1 and position[axis + extra] - 1 or 0)
  end
  return m.cells[index + 1]
end

function model.values(m)
  local values = {}
  for i, box in ipairs(m.cells) do values[i] = box[1] end
  return values
end

-- An array of `draw()`s, and its model.
function model.pair(type, shape, draw)
  local m = arrange(shape, function() return {draw()} end)
  return array.new(type, model.values(m), shape), m
end

function model.map(fn, ...)
  local operands, shape = {...}, {}
  for _, m in ipairs(operands) do
    while #shape < #m.shape do table.insert(shape, 1, 1) end
    for axis, length in ipairs(m.shape) do
      if length ~= 1 then shape[axis + #shape - #m.shape] = length end
    end
  end
  return arrange(shape, function(position)
    local values = {}
    for i, m in ipairs(operands) do values[i] = cell(m, position)[1] end
    return {fn(table.unpack(values))}
  end)
end

function model.assign(target, source)
  local values = model.values(model.map(function(_, value) return value end, target, source))
  for i, box in ipairs(target.cells) do box[1] = values[i] end
end

-- Takes a position or {first, last, step} for each axis, with no negative or open ends.
function model.slice(m, ...)
  local picks, shape = {...}, {}
  for _, pick in ipairs(picks) do
    if type(pick) == "table" then shape[#shape + 1] = (pick[2] - pick[1]) // (pick[3] or 1) + 1 end
  end
  return arrange(shape, function(position)
    local old, axis = {}, 0
    for i, pick in ipairs(picks) do
      axis = axis + (type(pick) == "table" and 1 or 0)
      old[i] = type(pick) == "table" and pick[1] + (position[axis] - 1) * (pick[3] or 1) or pick
    end
    return cell(m, old)
  end)
end

function model.transpose(m, axes)
  local shape = {}
  for i, axis in ipairs(axes) do shape[i] = m.shape[axis] end
  return arrange(shape, function(position)
    local old = {}
    for i, axis in ipairs(axes) do old[axis] = position[i] end
    return cell(m, old)
  end)
end

function model.reshape(m, shape)
  return {shape = shape, cells = m.cells}
end

-- `indices` is a model of positions along the first axis.
function model.take(m, indices)
  local rank, shape = #indices.shape, {table.unpack(indices.shape)}
  return arrange(table.move(m.shape, 2, #m.shape, rank + 1, shape), function(position)
    local row = cell(indices, {table.unpack(position, 1, rank)})[1]
    return {cell(m, {row, table.unpack(position, rank + 1)})[1]}
  end)
end

-- Where a position outside an axis of length `n` leads, a step at a time.
local INWARDS = {
  edge = function(at) return at < 1 and at + 1 or at - 1 end,
  wrap = function(at, n) return at < 1 and at + n or at - n end,
  reflect = function(at, n) return n == 1 and 1 or at < 1 and 2 - at or 2 * n - at end,
}

-- Takes {before, after} for each axis.
function model.pad(m, widths, mode, value)
  local shape = {}
  for axis, n in ipairs(m.shape) do shape[axis] = widths[axis][1] + n + widths[axis][2] end
  return arrange(shape, function(position)
    local old = {}
    for axis, n in ipairs(m.shape) do
      old[axis] = position[axis] - widths[axis][1]
      while old[axis] < 1 or old[axis] > n do
        if mode == "constant" then return {value or 0} end
        old[axis] = INWARDS[mode](old[axis], n)
      end
    end
    return {cell(m, old)[1]}
  end)
end

-- `fold(values)` gets each line along the axis, or without one, everything.
function model.reduce(m, fold, axis)
  if not axis then return fold(model.values(m)) end
  local shape = {table.unpack(m.shape)}
  local length = table.remove(shape, axis)
  return arrange(shape, function(position)
    local old, line = {table.unpack(position)}, {}
    table.insert(old, axis, 0)
    for i = 1, length do
      old[axis] = i
      line[i] = cell(m, old)[1]
    end
    return {fold(line)}
  end)
end

function model.sum(values)
  local sum = 0
  for _, value in ipairs(values) do sum = sum + value end
  return sum
end

-- The place of the first value that none is `better` than. NaN beats every number.
function model.best(values, better)
  local best = 1
  for i, value in ipairs(values) do
    if value ~= value then return i end
    if better(value, values[best]) then best = i end
  end
  return best
end

function model.argmax(values) return model.best(values, function(a, b) return a > b end) end
function model.argmin(values) return model.best(values, function(a, b) return a < b end) end
function model.max(values) return values[model.argmax(values)] end
function model.min(values) return values[model.argmin(values)] end

local function flatten(nested, into)
  if type(nested) ~= "table" then into[#into + 1] = nested end
  for _, item in ipairs(type(nested) == "table" and nested or {}) do flatten(item, into) end
  return into
end

function model.flat(x)
  return flatten(x:totable(), {})
end

-- The array or number must equal the model or number exactly, with NaN equal to NaN.
function model.check(want, got, note)
  local wanted, values = {want}, {got}
  if type(want) == "table" then
    assert.same(want.shape, got.shape, note)
    wanted, values = model.values(want), model.flat(got)
  end
  assert.equal(#wanted, #values, note)
  for i, value in ipairs(wanted) do
    if value ~= values[i] and (value == value or values[i] == values[i]) then
      error(("%s: element %d is %s, not %s"):format(note or "the result", i, values[i], value), 2)
    end
  end
end

return model
