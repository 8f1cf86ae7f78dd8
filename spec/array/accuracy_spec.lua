-- Long float sums, variances and angles, against exact values or plain Lua's doubles.
local array = require "opencl.array"
local commands = require "spec.array.commands"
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

describe("the variance of many floats", function()
  local ROWS, COLUMNS = 4096, 256

  -- Each column has these values, and so this variance.
  local function check(value_at)
    local column = array.new("float", support.list(ROWS, value_at))
    local values, mean, squares = column:totable(), 0, 0
    for _, value in ipairs(values) do mean = mean + value / ROWS end
    for _, value in ipairs(values) do squares = squares + (value - mean) ^ 2 end
    local x = (column:reshape{ROWS, 1} * array.ones("float", COLUMNS)):eval()
    for _, got in ipairs{x:var(1)[-1], x:var()} do
      assert.near(squares / ROWS, got, 4e-6 * squares / ROWS)
    end
    return x
  end

  it("is accurate beside an offset, a trend or a pulse", function()
    support.needs "speed"
    check(function(i) return 1e6 + i * 37 % 11 end)
    check(function(i) return i * 0.37 end)
    check(function(i) return (math.abs(i - ROWS / 2) < ROWS / 32 and 1000.3 or 0) + i % 3 * 0.1 end)
    check(function() return 0.1 end)
  end)

  it("overflows to infinity, and is NaN with a NaN", function()
    support.needs "speed"
    local x = array.zeros("float", {ROWS, COLUMNS}):eval()
    x[1]:assign(3e38)
    x:set(2, 2, 0 / 0)
    local first, second = table.unpack(x:var(1):totable())
    assert.same({math.huge, true}, {first, second ~= second})
  end)

  it("shares one pass with other statistics", function()
    support.needs "speed"
    local x = check(function(i) return i end)
    local report = commands.count(array.eval, x:min(1), x:mean(1), x:std(1)).report
    assert.matches("min: A; sum: A; sum: (A - B) * (A - B); sum: A - B", tostring(report), 1, true)
  end)
end)

describe("sin, cos and tan of floats", function()
  it("are within OpenCL's ulp near multiples of a quarter turn, beside any other angle", function()
    local random = support.random(5)
    local x = array.new("float", support.list(600, function(i)
      local turns = random(-(1 << i % 26), 1 << i % 26)
      return (turns + (i % 3 == 0 and 0 or random(1000) / 1000)) * math.pi / 2
    end))
    local angles = x:totable()
    for name, ulps in pairs{sin = 4, cos = 4, tan = 5} do
      for i, got in ipairs(x[name](x):totable()) do
        local want = math[name](angles[i])
        assert.near(want, got, ulps * 2 ^ -23 * math.abs(want), name .. " " .. angles[i])
      end
    end
    assert.equal(-math.huge, 1 / array.new("float", {-0.0}):sin()[1])
  end)
end)
