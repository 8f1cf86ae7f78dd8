local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

local function counting(n) return support.list(n, function(i) return i end) end

local function position(shape, corner, x, y, z)
  return ((corner[3] + z - 2) * shape[2] + corner[2] + y - 2) * shape[1] + corner[1] + x - 1
end

local function model(rect, from, to)
  local result = table.move(to, 1, #to, 1, {})
  for z = 1, rect.size[3] do
    for y = 1, rect.size[2] do
      for x = 1, rect.size[1] do
        result[position(rect.to_shape, rect.to, x, y, z)] =
          from[position(rect.from_shape, rect.from, x, y, z)]
      end
    end
  end
  return result
end

local function random_rect(random)
  local rect = {size = support.list(3, function() return random(3) end)}
  for _, side in ipairs{"from", "to"} do
    rect[side] = support.list(3, function() return random(2) end)
    rect[side .. "_shape"] = support.list(3, function() return random(4, 5) end)
  end
  return rect
end

describe("a rectangle", function()
  it("is read as a packed block", function()
    local rect = {size = {2, 2}, from = {2, 2}, from_shape = {4, 3}}
    local grid = cl.buffer("short", counting(12))
    assert.same({6, 7, 10, 11}, grid:read{rect = rect})
    assert.equal(string.pack("i2i2i2i2", 6, 7, 10, 11), grid:read_string{rect = rect})
    assert.same({6, 7, 10, 11}, select(2, grid:enqueue_read{rect = rect}):totable())
  end)

  it("is written from a packed block", function()
    local grid = cl.buffer("int", 6)
    grid:write({1, 2, 3, 4}, {rect = {size = {2, 2}, to = {2, 1}, to_shape = {3, 2}}})
    assert.same({0, 1, 2, 0, 3, 4}, grid:read())
  end)

  it("moves between ranges, host arrays and tables as a model does", function()
    local random, source = support.random(5), counting(125)
    local blank = support.list(125, function(i) return -i end)
    local function range(values)
      local buffer = cl.buffer("int", 128):sub(4)
      buffer:write(values)
      return buffer
    end
    for _ = 1, 30 do
      local rect = random_rect(random)
      local expected, options = model(rect, source, blank), {rect = rect}
      local copied, written, host = range(blank), range(blank), cl.host("int", blank)
      local into = table.move(blank, 1, 125, 1, {})
      range(source):copy_to(copied, options)
      written:write(random.pick{source, cl.host("int", source)}, options)
      range(source):read_into(host, options)
      range(source):read_into(into, options)
      assert.same({expected, expected, expected, expected},
        {copied:read(), written:read(), host:totable(), into})

      local both = range(source)
      both:copy_to(both, options)
      assert.same(model(rect, source, source), both:read())
    end
  end)

  it("may be empty", function()
    assert.same({}, cl.buffer("int", 4):read{rect = {size = {0, 2}, from_shape = {2, 2}}})
  end)

  it("must lie inside its shape, and the shape inside the memory", function()
    local grid = cl.buffer("int", 12)
    local function read(rect) return function() grid:read{rect = rect} end end
    raises(read{size = {2, 2}, from = {4, 1}, from_shape = {4, 3}}, 4)
    raises(read{size = {2, 2}, from = {0, 1}, from_shape = {4, 3}}, 0)
    raises(read{size = {5, 5}, from_shape = {5, 5}}, {12, 48})
    raises(read{size = {2 ^ 40, 2 ^ 40}, from_shape = {2 ^ 40, 2 ^ 40}})
    raises(read{size = {1, 1, 1, 1}}, "size")
    raises(read{from = {1, 1}}, "size")
    raises(read{size = {1, 1}, form = {1, 1}}, "form", "from_shape")
    local block = {size = {2, 2}, to_shape = {4, 3}}
    raises(function() grid:write({1, 2, 3}, {rect = block}) end, {3, 12})
  end)
end)
