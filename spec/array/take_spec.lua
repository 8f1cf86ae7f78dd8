local array = require "opencl.array"
local helpers = require "spec.array.scan_support"
local support = require "spec.support"

local check = helpers.check

local function check_take(type, shape, count, random)
  local x, values = helpers.random_array(type, shape, random)
  local rows, inner = shape[1], shape[2] or 1
  local picks = support.list(count, function() return random(rows) end)
  local indices = support.list(count, function(i) return picks[i] - i % 2 * (rows + 1) end)
  check(type, {count, shape[2]}, support.list(count * inner, function(i)
    return values[(picks[(i - 1) // inner + 1] - 1) * inner + (i - 1) % inner + 1]
  end), x:take(indices))
end

describe("take", function()
  for seed, type in ipairs(helpers.types "float") do
    it("picks " .. type .. " from either end", function()
      local random = support.random(seed)
      for _, count in ipairs{0, 1, 1031} do check_take(type, {97}, count, random) end
    end)
  end

  it("picks whole rows #variants", function()
    check_take("float", {50, 7}, helpers.long() // 7, support.random(20))
    check_take("float", {3, 0}, 4, support.random(21))
  end)

  it("shapes its result as the indices are shaped", function()
    local x = array.new("float", {{1, 2}, {3, 4}, {5, 6}})
    check("float", {2, 2, 2}, {5, 6, 1, 2, 3, 4, 3, 4}, x:take{{3, 1}, {2, -2}})
  end)

  it("takes deferred inputs, views and any integer type", function()
    local x = array.new("float", {{1, 2, 3}, {4, 5, 6}})
    check("float", {2, 2}, {30, 60, 10, 40},
      (x:transpose() * 10):take(array.new("char", {0, 2}) - 1))
  end)

  it("picks along any axis, with the same indices for each line or with its own", function()
    local x = array.new("float", {{1, 2, 3}, {4, 5, 6}})
    check("float", {2, 2}, {3, 1, 6, 4}, x:take({3, 1}, {axis = -1}))
    check("float", {2, 2}, {3, 1, 5, 6}, x:take_along_axis{{3, 1}, {2, -1}})
    support.raises(function() return x:take({3}, 1) end, 3, "length 2")
    support.raises(function() return x:take_along_axis({{3}}, 1) end, 3, "length 2")
    support.raises(function() return x:take_along_axis{1, 2} end, "{2}", "{2, 3}")
    support.raises(function() return x:take_along_axis{{1}, {1}, {1}} end, "{3, 1}", "{2, 3}")
  end)

  it("names a bad index", function()
    local x = array.new("float", {1, 2, 3})
    for _, bad in ipairs{0, 4, -4, (1 << 32) + 1, math.maxinteger, math.mininteger} do
      support.raises(function() return x:take{1, bad, -3} end, "indices", tostring(bad), 3)
    end
    support.raises(function() return array.zeros("float", 0):take{1} end, "length 0")
    support.raises(function() return array.zeros("float", {3, 0}):take{7} end, 7, 3)
    support.raises(function() return x:take(x) end, "indices", "float")
    support.raises(function() return x:take(x:gt(1)) end, "bool", "filter")
    support.raises(function() return x:take{1.5} end, "1.5")
  end)
end)
