local array = require "opencl.array"
local model = require "spec.array.model"
local support = require "spec.support"

describe("pad", function()
  -- The values are numpy.pad's.
  for mode, want in pairs{
    constant = {0, 0, 0, 0, 1, 2, 3, 0}, edge = {1, 1, 1, 1, 1, 2, 3, 3},
    wrap = {3, 1, 2, 3, 1, 2, 3, 1}, reflect = {1, 2, 3, 2, 1, 2, 3, 2},
  } do
    it("in the mode " .. mode, function()
      assert.same(want, array.new("int", {1, 2, 3}):pad({{4, 1}}, {mode = mode}):totable())
    end)
  end

  it("takes a value, and widths for each axis or for all", function()
    local x, m = model.pair("int", {3, 40}, function() return math.random(99) end)
    model.check(model.pad(m, {{2, 2}, {0, 1}}, "constant", 7), x:pad({2, {0, 1}}, {value = 7}))
    model.check(model.pad(m, {{1, 1}, {1, 1}}, "constant"), x:pad(1))
    assert.same({5, 5}, array.zeros("int", 0):pad(1, {value = 5}):totable())
  end)

  it("shows both sides of a mistake", function()
    local x = array.zeros("uchar", {2, 0})
    support.raises(function() x:pad{1} end, "widths", 1, "{2, 0}")
    support.raises(function() x:pad{1, {1}} end, "before, after")
    support.raises(function() x:pad(-1) end, "widths", -1)
    support.raises(function() x:pad(1, {mode = "mirror"}) end, "mirror", "reflect")
    support.raises(function() x:pad(1, {value = 256}) end, 256)
    support.raises(function() x:pad(1, {mode = "edge", value = 1}) end, "value", "constant")
    support.raises(function() x:pad(1, {mode = "edge"}) end, "axis 2", "empty")
    support.raises(function() x:pad(1 << 40) end, "too large")
  end)
end)
