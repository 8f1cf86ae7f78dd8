local array = require "opencl.array"
local cl = require "opencl"
local commands = require "spec.array.commands"
local support = require "spec.support"

local raises = support.raises

local function ints(values) return array.new("int", values) end
local function bools(values) return array.new("bool", values) end
local function matrix() return ints{{1, 2, 3}, {4, 5, 6}} end

-- The element at i, j, k is the number with those digits.
local function cube()
  return ints(support.list(2, function(i)
    return support.list(3, function(j)
      return support.list(4, function(k) return 100 * i + 10 * j + k end)
    end)
  end))
end

describe("a subscript", function()
  it("is a slice, which shares the memory", function()
    local x = cube()
    local view = x[{2, {3, 1, -2}, true}]
    assert.same({{2, 4}, 231, 214}, {view.shape, view:get(1, 1), view:get(2, 4)})
    x[{2, 3, 1}] = 0
    assert.same({0, {}, {2, 3, 4}}, {view:get(1, 1), x[{1, 1, 1}].shape, x[{}].shape})
  end)

  it("skips axes with an ellipsis, and adds new ones", function()
    local x, new = cube(), array.newaxis
    assert.same({{2, 3}, 232}, {x[{"...", 2}].shape, x[{"...", 2}]:get(2, 3)})
    assert.equal(123, x[{1, "...", 2, 3}]:get())
    assert.same({1, 3, 1, 2, 1}, x[{new, 1, true, new, {2, 3}, new}].shape)
    assert.same({2, 3, 4, 1}, x:slice("...", new).shape)
    assert.same({1}, array.zeros("int", {})[{new, "..."}].shape)
  end)

  it("is assigned in one kernel, and read with no protected call", function()
    local x, calls = ints{1, 2, 3, 4, 5}, 0
    commands.expect(1, function()
      x[{{2, -2}}] = x[{{1, -3}}] + x[{{3, -1}}]
      x:eval()
    end)
    assert.same({1, 4, 6, 8, 5}, x:totable())
    local sethook = debug.sethook
    collectgarbage "stop"
    sethook(function() calls = calls + 1 end, "c")
    local _ = x[{{2, -2}, "..."}]
    sethook()
    collectgarbage "restart"
    assert.equal(2, calls) -- the subscript, and sethook
  end)

  it("has fields beside it for the transposes and the number of axes", function()
    local x = cube()
    assert.same({3, {4, 3, 2}, {2, 4, 3}}, {x.ndim, x.T.shape, x.mT.shape})
    assert.same({134, 134}, {x.T:get(4, 3, 1), x.mT:get(1, 4, 3)})
    raises(function() return x[1][1].mT end, "{4}", "two axes")
  end)

  it("shows the form that there is for one that there is not", function()
    local x, form = matrix(), "{first, last"
    for _, use in ipairs{function(key) return x[key] end, function(key) x[key] = 0 end} do
      local function refuses(key, ...) raises(function() use(key) end, ...) end
      for _, key in ipairs{"1:3", "...", 1.5, true} do refuses(key, form) end
      for _, key in ipairs{{1, nil, 2}, {1, false}, {":"}, {1, axis = 2}} do refuses(key, form) end
      refuses(0, "first position is 1")
      refuses({true, {0, 2}}, "axis 2", "first position is 1")
      refuses({"...", 4}, 4, "axis 2", 3)
      refuses({1, 2, 1}, "{2, 3}", ":take")
      refuses(support.list(40, function() return 1 end), 40, ":take")
      refuses({{1, 2, 1, 2}}, "item 1", ":take")
      refuses({{true, false}}, ":filter")
      refuses({"...", "..."}, "only one")
      refuses(support.list(7, function() return array.newaxis end), "limit", 8)
      refuses(array.zeros("float", 2), "float", "astype")
      refuses({true, bools{true, false}}, "{2}", "{2, 3}", "axis 2")
      refuses({ints{1, 2}, ints{1, 2, 3}}, "{2}", "{3}")
      refuses({ints{1, 2}, ints{1, 4}}, 4, "length 3")
      refuses(array.zeros("int", 2, {context = cl.context()}), "context")
    end
    raises(function() x:slice(ints{1}) end, "copy", "x[{...}]")
    assert.same(matrix():totable(), x:totable())
  end)
end)

describe("arrays in a subscript", function()
  it("broadcast together, and come first if they stand apart", function()
    local x, i, k = cube(), ints{{2}, {1}}, ints{-1, 1}
    assert.same({{234, 231}, {134, 131}}, x[{i, 3, k}]:totable())
    assert.same({{2, 2, 2}, {2, 2, 3}, {2, 3}},
      {x[{true, i, k}].shape, x[{i, true, k}].shape, x[{1, true, k}].shape})
    assert.equal(121, x[{i, true, k}]:get(2, 2, 2))
    assert.same({2, 1, 3, 4}, x[i].shape)
  end)

  it("are assigned, and of equal indices the last wins", function()
    local x = matrix()
    x[{ints{1, 2, 1}, ints{3, 1, -1}}] = {7, 8, 9}
    assert.same({{1, 2, 9}, {8, 5, 6}}, x:totable())
  end)

  it("may be masks, of any number of axes", function()
    local x = matrix()
    assert.same({2, 4}, x[bools{{false, true, false}, {true, false, false}}]:totable())
    assert.same({{1, 3}, {4, 6}}, x[{true, bools{true, false, true}}]:totable())
    assert.same({{1, 2, 3}, {0, 2, 3}, {0, 3}}, {x[array.full("bool", {}, true)].shape,
      x[array.full("bool", {}, false)].shape, x[array.zeros("bool", 0)].shape})
  end)

  it("take one value through a mask in one kernel, with no wait", function()
    local x = ints{3, -1, 4, -5}
    local before, tail = x[{}]:copy(), x[{{3, 4}}]
    commands.expect(1, function()
      x[x:lt(0)] = 0
      x:eval()
    end)
    assert.same({{3, 0, 4, 0}, {4, 0}, -5}, {x:totable(), tail:totable(), before[4]})
  end)

  it("take a value for each true place, and only as many", function()
    local x, mask = matrix(), bools{{false, true, false}, {true, false, true}}
    raises(function() x[mask] = {7, 8} end, "{2}", "{3}")
    x[mask] = {7, 8, 9}
    assert.same({{1, 7, 3}, {8, 5, 9}}, x:totable())
  end)
end)
