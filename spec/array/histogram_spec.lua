local array = require "opencl.array"
local helpers = require "spec.array.scan_support"
local support = require "spec.support"

local check = helpers.check

local function single(x) return (("f"):unpack(("f"):pack(x))) end

local function float_edges(bins, low, high)
  return support.list(bins + 1, function(i)
    return single(i > bins and high or (i - 1) * ((high - low) / bins) + low)
  end)
end

local function counted(values, edges)
  local counts = support.list(#edges - 1, function() return 0 end)
  for _, value in ipairs(values) do
    local first, last = 1, #counts
    while first < last do
      local middle = (first + last + 1) // 2
      if value >= edges[middle] then first = middle else last = middle - 1 end
    end
    if value >= edges[1] and value <= edges[#edges] then counts[first] = counts[first] + 1 end
  end
  return counts
end

describe("histogram", function()
  it("puts values on and beside each edge in the right bin #variants", function()
    local random, long = support.random(1), helpers.long()
    for _, sizes in ipairs{{1, 50}, {7, 0}, {30, long}, {long, long}} do
      local bins, n = table.unpack(sizes)
      local edges = float_edges(bins, -0.3, 1.1)
      local values = support.list(n, function()
        local near = random.pick(edges) * (1 + random(-1, 1) * 0x1p-23)
        return single(random.pick{near, near, 0.25, 2 * random() - 0.5, 0 / 0, math.huge})
      end)
      check("long", {bins}, counted(values, edges),
        array.new("float", values):histogram(bins, -0.3, 1.1))
    end
  end)

  it("counts deferred integers of any shape", function()
    local x = array.new("int", {{0, 1, 1}, {2, 3, 9}})
    check("long", {3}, {1, 2, 2}, (x + 1):histogram(3, 1, 4))
  end)

  it("widens a range of one point by a half each way", function()
    check("long", {2}, {1, 2}, array.new("float", {4.5, 5, 5.5, 6}):histogram(2, 5, 5))
  end)

  it("refuses bins that cannot be", function()
    local x = array.new("float", {1})
    support.raises(function() return x:histogram(0, 0, 1) end, "bins", 0)
    support.raises(function() return x:histogram(2, 0) end, "high")
    support.raises(function() return x:histogram(2, 7, 3) end, 7, 3)
    support.raises(function() return x:histogram(2, 0, math.huge) end, "finite")
    support.raises(function() return x:histogram(100, 1e9, 1e9 + 1) end, "float", 100)
  end)
end)
