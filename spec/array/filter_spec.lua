local array = require "opencl.array"
local cl = require "opencl"
local commands = require "spec.array.commands"
local helpers = require "spec.array.scan_support"
local support = require "spec.support"

local check = helpers.check

local function kept(values, keeps)
  local result = {}
  for i, value in ipairs(values) do
    if keeps(i, value) then result[#result + 1] = value end
  end
  return result
end

local function check_density(type, n, density, random)
  local x, values = helpers.random_array(type, {n}, random)
  local mask = support.list(n, function() return random() < density end)
  local want = kept(values, function(i) return mask[i] end)
  check(type, {#want}, want, x:filter(array.new("bool", mask)))
end

describe("filter", function()
  for seed, type in ipairs(helpers.types("long", "bool")) do
    it("keeps the chosen " .. type .. " in order", function()
      local random = support.random(seed)
      for _, n in ipairs{0, 1, 31, 32, 33, 1021, helpers.long()} do
        check_density(type, n, 0.5, random)
      end
    end)
  end

  it("keeps none, few or all #variants", function()
    local random = support.random(20)
    for _, density in ipairs{0, 0.01, 1} do
      for _, n in ipairs{77, helpers.long()} do check_density("long", n, density, random) end
    end
  end)

  it("takes a deferred input and mask, whose shape may be the array's", function()
    local x, values = helpers.random_array("float", {7, 143}, support.random(21))
    local want = kept(support.list(#values, function(i) return values[i] + 1 end),
      function(i) return values[i] > 0.5 end)
    check("float", {#want}, want, (x + 1):filter(x:gt(0.5)))
  end)

  it("keeps whole rows", function()
    local random = support.random(22)
    local x, values = helpers.random_array("long", {301, 3, 7}, random)
    local mask = helpers.values("bool", 301, random)
    local want = kept(values, function(i) return mask[(i - 1) // 21 + 1] end)
    check("long", {#want // 21, 3, 7}, want, x:filter(mask))
    check("long", {2, 0}, {}, array.zeros("long", {3, 0}):filter{true, false, true})
  end)

  it("has nonzero beside it, whose positions need no check", function()
    local x = array.new("bool", {{false, true, false}, {true, false, true}})
    local rows, columns = x:nonzero()
    commands.expect(0, array.take, x, columns, 2)
    check("long", {3}, {1, 2, 2}, rows)
    check("long", {3}, {2, 1, 3}, columns)
    check("long", {2}, {1, 3}, x[2]:nonzero())
    support.raises(function() return x[{1, 1}]:nonzero() end, "{}")
  end)

  it("gives a few elements no more memory than they need", function()
    local n = support.has "speed" and 1 << 15 or 1 << 13
    local x, mask = array.zeros("long", n):eval(), array.zeros("bool", n):eval()
    mask[5] = true
    cl.trim_memory()
    local before = cl.memory_stats().live_bytes
    local few = x:filter(mask)
    cl.finish()
    cl.trim_memory()
    assert.equal(1, #few)
    assert.is_true(cl.memory_stats().live_bytes - before < 1 << 17)
  end)

  it("says what is wrong with a mask", function()
    local x = array.zeros("long", {3, 2})
    support.raises(function() return x:filter{true, false} end, "mask", "{2}", "{3, 2}")
    support.raises(function() return x:filter(array.zeros("int", 3)) end, "mask", "int", "bool")
    support.raises(function() return x:filter(true) end, "mask")
    support.raises(function() return x:filter(array.zeros("bool", 3, {context = cl.context()})) end,
      "mask", "context")
  end)
end)
