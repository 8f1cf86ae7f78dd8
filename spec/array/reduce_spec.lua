local array = require "opencl.array"
local model = require "spec.array.model"
local support = require "spec.support"

local raises = support.raises
local NAN = 0 / 0

describe("reductions", function()
  it("count a mask without overflowing its type", function()
    local x = array.new("uchar", ("\200"):rep(1000) .. "\0")
    assert.equal(1000, x:gt(0):sum())
    assert.equal("integer", math.type(x:gt(0):sum()))
  end)

  it("sum floats past 2^24 as accurately as pairwise", function()
    support.needs "speed"
    local n = (1 << 25) + 6
    local x = array.full("float", n, 0.1):eval()
    support.close(n * x[1], x:sum(), 2e-6)
    support.close(x[1], x:mean(), 2e-6)
    support.close(n // 2 * x[1], x:reshape{-1, 2}:sum(1)[2], 2e-6)
  end)

  it("propagate NaN from any place, and take the first of a tie", function()
    for _, at in ipairs{1, 16, 17, 99, 100} do
      local x = array.new("float", support.list(100, function(i) return i % 7 end))
      assert.same({6, 6}, {x:max(), x:argmax()})
      x[at], x[100] = NAN, NAN
      model.check(NAN, x:max())
      assert.equal(at, x:argmax())
    end
    assert.equal(1, array.new("float", {-math.huge, -math.huge}):argmax())
  end)

  it("find the least along a middle axis of a view", function()
    local random = support.random(3)
    local x, m = model.pair("char", {5, 3, 7}, function() return random(-128, -120) end)
    x, m = x:transpose{3, 1, 2}, model.transpose(m, {3, 1, 2})
    model.check(model.reduce(m, model.min, 2), x:min(2))
    model.check(model.reduce(m, model.argmin, 2), x:argmin(-2))
    model.check(model.reduce(m, model.argmin), x:argmin())
  end)

  it("multiply, and take dot products, in 64 bits", function()
    local x = array.new("int", {100000, -100000, 3})
    assert.equal(-30000000000, x:prod())
    assert.equal(20000000009, x:dot(x))
  end)

  it("give the variance without cancelling", function()
    local x = array.new("float", {100001, 100002, 100003, 100004})
    assert.same({100002.5, 1.25}, {x:mean(), x:var()})
    support.close({math.sqrt(1.25), 5 / 3}, {x:std(), x:var{ddof = 1}})
  end)

  it("tell any from all", function()
    for _, case in ipairs{{{0, 0}, false, false}, {{0, 1}, true, false}, {{1, 1}, true, true}} do
      local x = array.new("bool", case[1])
      assert.same({case[2], case[3]}, {x:any(), x:all()})
    end
  end)

  it("keep axes on request", function()
    local x = array.new("float", {{1, 2, 3}})
    assert.same({{6}}, x:sum{axis = 2, keep = true}:totable())
    assert.same({{6}}, x:sum{keep = true}:totable())
    assert.same({{}, 6}, {x[1]:sum(1).shape, x[1]:sum(1):get()})
  end)

  it("take a list of axes", function()
    local x = array.range("int", 1, 12):reshape{2, 3, 2}
    assert.same({18, 26, 34}, x:sum{axis = {1, 3}}:totable())
    assert.same({{{4.5}, {6.5}, {8.5}}},
      x:astype "float":mean{axis = {-1, 1}, keep = true}:totable())
    assert.same({{4, 4, 4}, {78}}, {x:argmax{axis = {3, 1}}:totable(),
      x:transpose():sum{axis = {1, 2, 3}}:reshape(1):totable()})
    raises(function() x:sum{axis = {1, -3}} end, "twice")
    raises(function() x:sum{axis = {1, 4}} end, 4, "{2, 3, 2}")
  end)

  it("fold one-byte types along an axis", function()
    local x = array.new("char", {{3, -9, 4}, {-7, -2, 8}})
    assert.same({{3, -2, 8}, {-9, -7}, {3, -2, 8}, {true, true}},
      {x:max(1):totable(), x:min(2):totable(), x:reduce("max(a, b)", -128, 1):totable(),
        x:gt(0):any(2):totable()})
  end)

  it("give identities for empty arrays, where there are any", function()
    local x = array.zeros("float", {0, 2})
    assert.same({0, 1, false, true, 0}, {x:sum(), x:prod(), x:any(), x:all(), x:dot(x)})
    assert.same({{0, 0}, {}}, {x:sum(1):totable(), x:max(2):totable()})
    model.check(NAN, x:mean())
    for _, name in ipairs{"min", "max", "argmin", "argmax"} do
      raises(function() array[name](x) end, "empty", "{0, 2}")
      raises(function() array[name](x, 1) end, "empty", "{0, 2}")
    end
  end)

  it("show both sides of a mistake", function()
    local x = array.zeros("float", {5, 4})
    raises(function() x:sum(3) end, 3, "{5, 4}")
    raises(function() x:sum(0) end, 0, "{5, 4}")
    raises(function() x:mean{axis = -3} end, -3, "{5, 4}")
    raises(function() x:sum{keepdims = true} end, "keepdims", "keep")
    raises(function() x:dot(x[1]) end, "{5, 4}", "{4}")
    raises(function() x:dot(x:transpose()) end, "{5, 4}", "{4, 5}")
  end)
end)
