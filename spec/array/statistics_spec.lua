local cl = require "opencl"
local array = require "opencl.array"
local support = require "spec.support"

local close, raises = support.close, support.raises
local INF, NAN = math.huge, 0 / 0
local SKIP = {skip_nan = true}

local function floats(values) return array.new("float", values) end

local function tables(...)
  local all = {...}
  for i, x in ipairs(all) do all[i] = x:totable() end
  return all
end

describe("reductions with options", function()
  it("skip NaN, unless there is nothing else", function()
    local x, none = floats{NAN, -INF, -4, NAN}, floats{NAN, NAN}
    close({-4, NAN}, {x:max(SKIP), none:max(SKIP)})
    close({2.5, NAN}, {floats{1, NAN, 4}:mean(SKIP), none:mean(SKIP)})
  end)

  it("take a fraction for ddof", function()
    close(2, floats{1, 2, 3, 4}:var{ddof = 1.5})
  end)

  it("say what is wrong with them", function()
    local x = array.zeros("float", {2, 3})
    raises(function() x:var{ddof = -1} end, "ddof", -1)
    raises(function() x:sum{skip_nan = 1} end, "skip_nan")
    raises(function() x:sum{type = "real"} end, "type", "real")
    raises(function() x:mean{axis = 1, weights = {1, 2, 3}} end, "weights", "{3}", "{2, 3}")
    raises(function() x:histogram(2, 0, 1, {weights = {1, 2}}) end, "weights", "{2}", "{2, 3}")
    for _, name in ipairs{"min", "argmax", "sort", "median"} do
      raises(function() array[name](x:astype "cfloat") end, "cfloat", "order")
    end
  end)
end)

describe("the distinct values", function()
  it("count each NaN, and both zeros as one", function()
    close({{0, 2, NAN, NAN}, {2, 3, 1, 1}},
      tables(floats{2, NAN, -0.0, 2, 0, NAN, 2}:unique_counts()))
  end)

  it("come with their first positions, and an inverse of the array's shape", function()
    assert.same({{1, 5, 7}, {4, 2, 1}, {{3, 2}, {3, 1}}, {1, 1, 2}},
      tables(floats{{7, 5}, {7, 1}}:unique_all()))
  end)

  it("of many close integers are counted with no sort, at the ends of their type too", function()
    support.needs "speed"
    local x = math.maxinteger - array.range("long", 1, 300000) % 3 * 7
    local report, values, counts = cl.profile(x.unique_counts, x)
    local top = math.maxinteger
    assert.same({{top - 14, top - 7, top}, {100000, 100000, 100000}}, tables(values, counts))
    assert.not_matches("sort", tostring(report))
  end)
end)

describe("searchsorted", function()
  it("finds the first place for each value, with NaN last", function()
    local line = support.list(5000, function(i) return i > 4998 and NAN or i // 2 end)
    local values = {-INF, 0, 0.5, 1, 1234, 2499, 2500, NAN}
    assert.same({1, 1, 2, 2, 2468, 4998, 4999, 4999}, floats(line):searchsorted(values):totable())
    assert.same({1, 1}, array.zeros("float", 0):searchsorted{1, 2}:totable())
  end)

  it("refuses what it cannot search", function()
    local x = floats{1, 2}
    raises(function() x:reshape{1, 2}:searchsorted(1) end, "{1, 2}")
    raises(function() x:searchsorted(1, {side = "middle"}) end, "side", "left")
    raises(function() x:searchsorted(1, {sorter = {1}}) end, "sorter", "{2}", "{1}")
    raises(function() x:searchsorted(1, {sorter = x}) end, "sorter", "integer")
    raises(function() x:searchsorted "1" end, "values")
  end)
end)

describe("quantiles", function()
  it("lie between the neighbours, and are NaN if an element is", function()
    local x = floats{40, 10, 20, 30}
    close({10, 25, 37, 40}, {x:quantile(0), x:median(), x:quantile(0.9), x:quantile(1)})
    close({NAN, INF, 2}, {floats{1, NAN, 2}:median(), floats{1, INF}:median(),
      floats{1, 2, INF}:median()})
  end)

  it("refuse fractions outside 0 to 1", function()
    local x = floats{1, 2}
    raises(function() x:quantile(50) end, "q", 50)
    raises(function() x:quantile{0.5, NAN} end, "q")
    raises(function() x:quantile() end, "q")
  end)
end)

describe("interp", function()
  it("joins the points, and goes on level or with the given values", function()
    close({-1, 10, 15, 20, 5, 0, 0, NAN},
      floats{0, 1, 1.5, 2, 5, 6, 9, NAN}:interp({1, 2, 6}, {10, 20, 0}, {left = -1}):totable())
  end)

  it("refuses points that are not a function's", function()
    local x = floats{1}
    raises(function() x:interp({1, 3, 2}, {1, 2, 3}) end, "xp", "increase", 3)
    raises(function() x:interp(floats{3, 2, 1}, {1, 2, 3}) end, "xp", "increase", 2)
    raises(function() x:interp(floats{1, 2, NAN}, {1, 2, 3}) end, "xp", "increase", 3)
    raises(function() x:interp({1, 2}, {1}) end, "fp", "{2}", "{1}")
    raises(function() x:interp({}, {}) end, "xp", "{0}")
  end)
end)

describe("cov", function()
  it("takes only a line or a matrix, and a weight for each observation", function()
    raises(function() array.zeros("float", {2, 2, 2}):cov() end, "{2, 2, 2}")
    raises(function() array.zeros("float", {2, 3}):cov{weights = {1, 2}} end, "weights", "{2}")
  end)
end)
