-- Seeded checks of the code that differs between devices. Each uses few expressions, since those
-- cost a build, and many lengths, which cost nothing. `most` bounds the elements in an array.
local array = require "opencl.array"
local model = require "spec.array.model"

local properties = {}

local LENGTHS = {1, 2, 3, 15, 16, 17, 31, 32, 33, 127, 255, 256, 257, 1021, 1023, 1024, 1025, 4095,
                 4096, 4097, 8191, 8193, 16385, 65537}

local function small_numbers(type, shape)
  return model.pair(type, shape, function() return math.random(-99, 99) end)
end

local function each_length(most, check)
  for _, length in ipairs(LENGTHS) do
    if length <= most then check(length, "length " .. length) end
  end
end

-- Rows of an odd length, so that no vector width divides them.
local function each_matrix(most, check)
  for _, shape in ipairs{{2, 65}, {7, 67}, {33, 127}, {257, 71}, {3, 4099}, {1031, 65}} do
    if shape[1] * shape[2] <= most then check(shape, "shape " .. table.concat(shape, " x ")) end
  end
end

properties["a * x + y at any length"] = function(most)
  each_length(most, function(length, note)
    local x, mx = small_numbers("float", {length})
    local y, my = small_numbers("float", {length})
    model.check(model.map(function(a, b) return length * a + b end, mx, my), length * x + y, note)
  end)
end

properties["broadcast, transposed and reversed operands, stored into a window"] = function(most)
  each_matrix(most, function(shape, note)
    local rows, columns = table.unpack(shape)
    local row, mrow = small_numbers("int", {columns})
    local column, mcolumn = small_numbers("short", {rows, 1})
    local turned, mturned = small_numbers("char", {columns, rows})
    local frame, mframe = small_numbers("int", {rows + 2, columns + 2})
    local inside, reversed = {{2, rows + 1}, {2, columns + 1}}, {{rows, 1, -1}, {columns, 1, -1}}
    frame:slice(table.unpack(inside)):assign(
      row * column + turned:transpose() - frame:slice(table.unpack(reversed)))
    model.assign(model.slice(mframe, table.unpack(inside)),
      model.map(function(a, b, c, d) return a * b + c - d end, mrow, mcolumn,
        model.transpose(mturned, {2, 1}), model.slice(mframe, table.unpack(reversed))))
    model.check(mframe, frame, note)
  end)
end

-- From rows of 128 on, these go tile by tile.
properties["large transposed operands and targets"] = function(most)
  for _, shape in ipairs{{129, 131}, {131, 149}, {257, 129}} do
    if shape[1] * shape[2] > math.max(most, 17000) then return end
    local x, mx = small_numbers("int", shape)
    local y, my = small_numbers("int", {shape[2], shape[1]})
    local want = model.map(function(a, b) return a - b end, mx, model.transpose(my, {2, 1}))
    local difference = x - y:transpose()
    model.check(want, difference)
    y:transpose():assign(difference)
    model.check(model.transpose(want, {2, 1}), y)
  end
end

for _, name in ipairs{"sum", "argmax"} do
  properties[name .. " at any length"] = function(most)
    each_length(most, function(length, note)
      local x, m = small_numbers("float", {length})
      model.check(model.reduce(m, model[name]), array[name](x), note)
    end)
  end

  properties[name .. " along each axis"] = function(most)
    each_matrix(most, function(shape, note)
      local x, m = small_numbers("float", shape)
      for axis = 1, 2 do
        model.check(model.reduce(m, model[name], axis), array[name](x, axis), note)
      end
    end)
  end
end

return properties
