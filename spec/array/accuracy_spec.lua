-- Long float sums, against the exact product.
local array = require "opencl.array"
local support = require "spec.support"

local function tenth(type) return array.new(type, {0.1})[1] end

local function each_type(body)
  return function()
    support.needs "speed"
    body("float", 1e-6)
    if support.has "fp64" then body("double", 2e-15) end
  end
end

describe("as accurate as sum #variants", function()
  it("is cumsum, along any axis", each_type(function(type, within)
    for _, case in ipairs{{{1e6, 3}, 1}, {{8, 1e6}, 2}, {{2, 2e5, 5}, 2}} do
      local shape, axis = case[1], case[2]
      local sums = array.full(type, shape, 0.1):cumsum(axis)
      support.close(shape[axis] * tenth(type), sums:reshape{-1}[-1], within)
    end
    local x = array.new(type, {{math.huge}, {1}}) * array.ones(type, {20, 1, 2})
    assert.equal(math.huge, x:reshape{40, 2}:cumsum(1):get(-1, 1))
  end))

  it("is add_at, into a target of any size", each_type(function(type, within)
    local n = 1e5 * 3
    local thirds = (array.range("int", 1, n) % 3 + 1):eval()
    for _, rows in ipairs{3, 1e5, 2e7} do
      local sums = array.zeros(type, rows):add_at(thirds, 0.1):slice{1, 3}
      support.close(support.list(3, function() return n / 3 * tenth(type) end), sums:totable(),
        within)
    end
    local large = array.full(type, 2, 2 ^ 24):add_at(array.ones("int", 1000), 1)
    assert.same({2 ^ 24 + 1000, 2 ^ 24}, large:totable())
    assert.equal(math.huge, array.full(type, 1, math.huge):add_at(array.ones("int", 1000), 1)[1])
  end))
end)
