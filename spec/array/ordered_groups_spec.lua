-- The kernels in which a group waits for earlier ones. runtime/drivers_spec.lua has stand-ins.
local cl = require "opencl"
local array = require "opencl.array"
local support = require "spec.support"

local function numbers(count, low, high)
  if not cl.current_device().quirks.groups_start_in_order then
    pending "the driver does not start groups in order"
  end
  local random = support.random(count)
  return support.list(count, function() return random(low, high) end)
end

local function launches(fn)
  local report, result = cl.profile(fn)
  return report.kernels[1].count, result:totable()
end

describe("where groups start in order", function()
  it("a scan and a filter take one pass", function()
    local values, sums, kept = numbers(50001, -9, 9), {}, {}
    for i, value in ipairs(values) do
      sums[i] = (sums[i - 1] or 0) + value
      if value > 0 then kept[#kept + 1] = value end
    end
    local x = array.new("int", values)
    assert.same({1, sums}, {launches(function() return x:cumsum() end)})
    assert.same({1, kept}, {launches(function() return x:filter(x:gt(0)) end)})
  end)

  it("so does a scan of segments, whose sums take several words", function()
    local values, sums = numbers(20001, -9, 9), {}
    local starts = support.list(#values, function(i) return i % 9000 == 0 end)
    for i, value in ipairs(values) do sums[i] = (not starts[i] and sums[i - 1] or 0) + value end
    local x = array.new("long", values)
    assert.same({1, sums}, {launches(function() return x:cumsum{segments = starts} end)})
  end)

  it("a sort goes by radix, and is stable", function()
    local values = numbers(30011, -20000, 20000)
    local order = support.list(#values, function(i) return i end)
    table.sort(order, function(a, b)
      return values[a] < values[b] or values[a] == values[b] and a < b
    end)
    local x = array.new("short", values)
    -- One launch clears, one counts, and there is one for each byte.
    assert.same({4, order}, {launches(function() return x:argsort() end)})
  end)
end)
