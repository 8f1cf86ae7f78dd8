local array = require "opencl.array"
local helpers = require "spec.array.scan_support"
local support = require "spec.support"

local check = helpers.check

local function scanned(values, shape, axis, combine)
  local inner, result = 1, {}
  for i = axis + 1, #shape do inner = inner * shape[i] end
  for i, value in ipairs(values) do
    result[i] = (i - 1) // inner % shape[axis] == 0 and value or combine(result[i - inner], value)
  end
  return result
end

local function check_cumsum(type, shape, axis, random)
  local x, values = helpers.random_array(type, shape, random)
  for i, value in ipairs(type == "bool" and values or {}) do values[i] = value and 1 or 0 end
  local sum_type = (type == "float" or type == "double") and type
    or type:find "^u" and "ulong" or "long"
  shape = axis and shape or {#values}
  check(sum_type, shape, scanned(values, shape, axis or 1, function(a, b) return a + b end),
    x:cumsum(axis))
end

describe("cumsum", function()
  for seed, type in ipairs(helpers.types("float", "char")) do
    it("adds up " .. type .. " of any length", function()
      local random = support.random(seed)
      for _, n in ipairs{0, 1, 15, 16, 17, 33, 1021, 4096, 8192, 8193, helpers.long()} do
        check_cumsum(type, {n}, nil, random)
      end
      check_cumsum(type, {3, 5}, nil, random)
    end)
  end

  it("runs along any axis", function()
    local random, long = support.random(20), helpers.long()
    for _, shape in ipairs{{4, 3, 5}, {2, long}, {long // 2, 3}, {3, 1031}, {40, 48}, {2, 0, 3}} do
      for axis = 1, #shape do check_cumsum("float", shape, axis, random) end
    end
    check("float", {2, 2}, {1, 3, 3, 7}, array.new("float", {{1, 2}, {3, 4}}):cumsum(-1))
  end)

  it("takes deferred work on views as its input", function()
    local x, values = helpers.random_array("float", {37, 41}, support.random(21))
    local sum = 0
    check("float", {#values}, support.list(#values, function(i)
      sum = sum + 2 * values[(i - 1) % 37 * 41 + (i - 1) // 37 + 1]
      return sum
    end), (x:transpose() * 2):cumsum())
  end)

  it("carries -0, infinity and NaN forward only", function()
    local sums = array.new("float", {-0.0, 1, math.huge, 1, -math.huge, 1}):cumsum():totable()
    assert.same({-math.huge, 1, math.huge, math.huge}, {1 / sums[1], table.unpack(sums, 2, 4)})
    assert.is_true(sums[5] ~= sums[5] and sums[6] ~= sums[6])
  end)

  it("stays accurate past 2^24 floats, and rounds alike each time", function()
    support.needs "speed"
    local n = (1 << 24) + (1 << 22) + 1
    local x = array.full("float", n, 0.1):eval()
    local sums, tenth = x:cumsum(), x[1]
    for _, i in ipairs{1000, n // 3, 1 << 24, n} do support.close(i * tenth, sums[i], 4e-6) end
    assert.is_true(sums.buffer:read_string() == x:cumsum().buffer:read_string())
  end)

  it("starts afresh with each segment, and can leave each element out", function()
    local random, n = support.random(23), helpers.long()
    local x, values = helpers.random_array("float", {n}, random)
    local starts = support.list(n, function(i) return random(i < 500 and 5 or 5000) == 1 end)
    local sums = {}
    for i = 1, n do sums[i] = (i == 1 or starts[i]) and 0 or sums[i - 1] + values[i - 1] end
    check("float", {n}, sums, x:cumsum{segments = starts, exclusive = true})
  end)

  it("can put the identity first, as cumprod does too", function()
    local x = array.new("float", {{2, 3}, {4, 5}})
    check("float", {3, 2}, {1, 1, 2, 3, 8, 15}, x:cumprod{axis = 1, include_initial = true})
    check("float", {1}, {0}, array.zeros("float", 0):cumsum{include_initial = true})
  end)

  it("refuses options that do not fit", function()
    local x = array.zeros("int", {2, 3})
    support.raises(function() x:cumsum{exclusive = true, include_initial = true} end, "either")
    support.raises(function() x:cumsum{segments = x} end, "segments", "booleans")
    support.raises(function() x:cumsum{axis = 1, segments = x[1]:gt(0)} end, "{3}", "{2, 3}")
  end)

  it("refuses an axis that is not there", function()
    support.raises(function() return array.zeros("int", {2, 3}):cumsum(3) end, "axis", 3, "{2, 3}")
  end)
end)

describe("scan", function()
  -- Composes the maps x -> m * x + c modulo 2^16, held as m << 16 | c. The order matters.
  local COMPOSE = "(a >> 16) * (b >> 16) << 16 | (((a & 0xffff) * (b >> 16) + b) & 0xffff)"

  local function compose(a, b)
    return ((a >> 16) * (b >> 16) & 0xffff) << 16 | ((a & 0xffff) * (b >> 16) + b) & 0xffff
  end

  local function check_order(shape, axis)
    local values = select(2, helpers.random_array("uint", shape, support.random(22)))
    -- Odd factors never lose what came before.
    for i, value in ipairs(values) do values[i] = value | 1 << 16 end
    check("uint", shape, scanned(values, shape, axis or 1, compose),
      array.new("uint", values, shape):scan(COMPOSE, 1 << 16, axis))
  end

  it("keeps its operands in order #variants", function()
    for _, n in ipairs{1, 100, 2 * helpers.long()} do check_order{n} end
    check_order({helpers.long(), 2}, 1)
  end)

  it("keeps them in order along each row", function()
    check_order({3, helpers.long() - 1}, 2)
  end)

  it("says what is wrong with its arguments", function()
    local x = array.new("uchar", {1, 2})
    support.raises(function() return x:scan("a + b") end, "identity")
    support.raises(function() return x:scan("a + b", 256) end, "identity", 256)
    support.raises(function() return x:scan("a + missing", 0) end, "missing")
  end)
end)
