-- numpy/areas/shapes.py has each function on many shapes and types.
local cl = require "opencl"
local array = require "opencl.array"
local commands = require "spec.array.commands"
local support = require "spec.support"

local raises = support.raises

local function matrix() return array.new("int", {{1, 2, 3}, {4, 5, 6}}) end

describe("the views", function()
  it("rearrange, and share the memory", function()
    local m = matrix()
    assert.same({{6, 5, 4}, {3, 2, 1}}, m:flip():totable())
    assert.same({{{1}, {4}}, {{2}, {5}}, {{3}, {6}}}, m:expand_dims(-1):moveaxis(2, 1):totable())
    m:expand_dims(1):squeeze():flip(2):unstack(2)[1]:set(1, 9)
    assert.same({{1, 2, 9}, {4, 5, 6}}, m:totable())
  end)
end)

describe("the index maps", function()
  it("give NumPy's values", function()
    local m = matrix()
    assert.same({{0, 2, 3}, {0, 0, 6}}, m:triu{k = 1}:totable())
    assert.same({{1, 2, 3, 1, 2, 3}, {4, 5, 6, 4, 5, 6}}, m:tile(2):totable())
    assert.same({{1, 1, 2, 2, 3, 3}, {4, 4, 5, 5, 6, 6}}, m:rep(2, 2):totable())
    assert.same({{6, 1, 2}, {3, 4, 5}}, m:roll(1):totable())
    assert.same({{1, 4}, {2, 5}, {3, 6}}, array.stack(m:unstack(), 2):totable())
    assert.same({{1, 1}, {1, 1}}, m:diff():totable())
  end)

  it("queue nothing and take no memory until they are used, and then fuse", function()
    local line = array.new("int", {1, 2, 3})
    local before = cl.memory_stats().live_bytes
    local total = commands.expect(0, function()
      local x, y = line:meshgrid(line)
      local parts = array.stack{x:tril(), y:roll(1, 1), array.eye("int", 3), line:tile{3, 1}}
      return parts:diff{axis = 1}:broadcast_to{2, 3, 3, 3} + line:rep(1):ones_like()
    end)
    assert.is_true(cl.memory_stats().live_bytes <= before)
    commands.expect(1, array.eval, total)
    assert.same({{{3, 4, 4}, {1, 0, 2}, {2, 1, 0}}, {{-1, -2, -2}, {0, 1, 0}, {-1, -1, 0}},
      {{1, 3, 4}, {2, 2, 4}, {2, 3, 3}}}, total[2]:totable())
  end)

  it("make one kernel of a large periodic stencil", function()
    support.needs "speed"
    local u = array.range("float", 1, 1 << 20):reshape{1024, 1024}:eval()
    local sums = commands.expect(1, function()
      return (u:roll(1, 1) + u:roll(-1, 1) + u:roll(1, 2) + u:roll(-1, 2) - 4 * u):eval()
    end)
    assert.same({(1 << 20) + 1024, 0, -1024}, {sums[1][1], sums[5][7], sums[9][1024]})
  end)

  it("name a mistake, at the caller's line", function()
    local m = matrix()
    raises(function() m:squeeze(1) end, "array.squeeze: axis 1", "length 2")
    raises(function() m:flip(1, 2) end, "array.flip: too many arguments")
    raises(function() m:tril{offset = 1} end, "offset", "k")
    raises(function() m[1]:triu() end, "{3}", "matrix")
    raises(function() m:roll({1, 2}, 1) end, "2 shifts", "1 axes")
    raises(function() m:rep({1, 2}, 2) end, "{2}", "length 3")
    raises(function() m:rep(-1) end, "counts", -1)
    raises(function() m:broadcast_to{2, 4} end, "{2, 3}", "{2, 4}")
    raises(function() m:moveaxis({1, 2}, 1) end, "2 axes", "1 places")
    raises(function() array.stack{m, m.T} end, "arrays[2]", "{3, 2}", "{2, 3}")
    raises(function() array.stack{m, 1} end, "arrays[2]", "expected an array")
    raises(function() array.meshgrid(m) end, "argument 1", "one axis")
    raises(function() array.flip(3) end, "self", "an array")
  end)

  it("give a driver's error the caller's line too", function()
    local layer, m = support.layer(), matrix()
    layer.fail_call(1, {call = "clEnqueueNDRangeKernel", code = -30})
    local problem = raises(function() m:rep({1, 2}, 1) end)
    assert.matches("^[^ ]*shapes_spec.lua:%d+: ", problem.message)
  end)
end)
