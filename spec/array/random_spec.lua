local array = require "opencl.array"
local support = require "spec.support"

local WORD = 0xffffffff

local function philox(a, b, c, d, low_key, high_key)
  for _ = 1, 10 do
    local p, q = a * 0xD2511F53, c * 0xCD9E8D57
    a, b, c, d = q >> 32 ~ b ~ low_key, q & WORD, p >> 32 ~ d ~ high_key, p & WORD
    low_key, high_key = low_key + 0x9E3779B9 & WORD, high_key + 0xBB67AE85 & WORD
  end
  return {a, b, c, d}
end

local function word(seed, i)
  return philox((i - 1) // 4, 0, 0, 0, seed & WORD, seed >> 32)[(i - 1) % 4 + 1]
end

local function sample_size()
  return support.has "speed" and 200000 or 2000
end

local function average(values, fn)
  local sum = 0
  for i, value in ipairs(values) do sum = sum + fn(value, i) end
  return sum / #values
end

-- The mean of fn, whose own deviation is known, must be within four standard errors.
local function check_mean(values, fn, mean, deviation)
  local got = average(values, fn)
  assert(math.abs(got - mean) < 4 * deviation / math.sqrt(#values), got .. " is far from " .. mean)
end

-- Pearson's test, within four deviations of its own mean.
local function check_even(values, bins, bin_of)
  local counts, expected = support.list(bins, function() return 0 end), #values / bins
  for _, value in ipairs(values) do counts[bin_of(value)] = counts[bin_of(value)] + 1 end
  check_mean(counts, function(count) return (count - expected) ^ 2 / expected end,
    (bins - 1) / bins, math.sqrt(2))
end

describe("random numbers", function()
  it("are Philox4x32-10, by its published known answers", function()
    assert.same({0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}, philox(0, 0, 0, 0, 0, 0))
    assert.same({0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
      philox(WORD, WORD, WORD, WORD, WORD, WORD))
    assert.same({0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1},
      philox(0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0))
    array.seed(0)
    assert.same({0x9b00dbd8bc57ac4c}, array.integers("ulong", 1, 0, -1):totable())
  end)

  it("continue one stream from call to call, at any length", function()
    local seed, used = 0x299f31d0a4093822, 0
    array.seed(seed)
    for _, length in ipairs{1, 0, 4, 63, 65, 1025, support.has "speed" and 8197 or 5} do
      assert.same(support.list(length, function(i) return (word(seed, used + i) >> 8) / 2 ^ 24 end),
        array.uniform("float", length):totable())
      used = used + (length + 3) // 4 * 4
    end
  end)

  it("fill a double's 53 bits", function()
    support.needs "fp64"
    array.seed(7)
    assert.same(support.list(67, function(i)
      return ((word(7, 2 * i) << 32 | word(7, 2 * i - 1)) >> 11) / 2 ^ 53
    end), array.uniform("double", 67):totable())
  end)

  it("are uniform and uncorrelated", function()
    array.seed(1)
    local u = array.uniform("float", sample_size()):totable()
    check_even(u, 100, function(value) return math.floor(value * 100) + 1 end)
    for _, lag in ipairs{1, 2, 4, 64} do
      check_mean(u, function(value, i) return (value - 0.5) * (u[(i + lag - 1) % #u + 1] - 0.5) end,
        0, 1 / 12)
    end
  end)

  it("are normal in their moments and tails", function()
    array.seed(2)
    local z = array.normal("float", sample_size()):totable()
    for power, moment in ipairs{{0, 1}, {1, 2}, {0, 15}, {3, 96}} do
      check_mean(z, function(value) return value ^ power end, moment[1], math.sqrt(moment[2]))
    end
    check_mean(z, function(value) return math.abs(value) > 3 and 1 or 0 end, 0.0027, 0.052)
    check_mean(z, function(value, i) return value * z[i % #z + 1] end, 0, 1)
  end)

  it("cover an interval of integers evenly, both ends included", function()
    array.seed(3)
    check_even(array.integers("int", sample_size(), -3, 9):totable(), 13,
      function(value) return value + 4 end)
    assert.same({{5, 5}}, array.integers("int", {1, 2}, 5, 5):totable())
  end)

  it("differ from run to run without a seed", function()
    local script = [[print(table.unpack(require "opencl.array".uniform("float", 4):totable()))]]
    assert.not_equal(support.output(script), support.output(script))
  end)

  it("refuse types and bounds that do not fit", function()
    support.raises(function() array.uniform("int", 1) end, "int", "integers")
    support.raises(function() array.integers("float", 1, 0, 1) end, "float", "integer")
    support.raises(function() array.integers("int", 1, 5, 4) end, 5, 4)
    support.raises(function() array.integers("char", 1, 0, 128) end, "high", 128)
    support.raises(function() array.seed(0.5) end, "seed")
  end)
end)
