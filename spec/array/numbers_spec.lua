-- Lua numbers and integer arrays keep their values. Lua's own arithmetic is the reference.
local array = require "opencl.array"
local support = require "spec.support"

local raises = support.raises

describe("a negative integer beside ulong", function()
  it("is an error wherever its sign would matter", function()
    local s = array.new("uchar", {{1, 2}, {3, 4}}):sum(1)
    for _, mistake in ipairs{
      function() return s:gt(-1) end, function() return array.eq(-1, s) end,
      function() return s:clamp(-1, 5) end, function() return s:maximum(-1) end,
      function() return s * -1 end, function() return s // -1 end, function() return s % -1 end,
      function() return array.where(s:gt(4), s, -1) end,
      function() return array.map("bool", "s > k", {s = s, k = -1}) end,
      function() return array.range("ulong", -1, 1) end,
    } do
      raises(mistake, "ulong cannot hold -1", "astype")
    end
    assert.same({{4, 6}, {-4, -6}, {true, true}, {-4, -6}}, {(s & ~1):totable(), (s / -1):totable(),
      s:gt(-1.0):totable(), (s * array.full("ulong", {}, -1)):totable()})
  end)
end)

describe("integers beside floats #exact", function()
  local values = {math.mininteger, -(1 << 53) - 1, -3, 0, 2, 16777216, 16777217, 1700000001,
    (1 << 53) + 1, math.maxinteger}
  local function each(fn, list)
    return support.list(#(list or values), function(i) return fn((list or values)[i]) end)
  end

  it("compare exactly with a Lua float", function()
    local x = array.new("long", values)
    for name, test in pairs{
      lt = function(a, b) return a < b end, ge = function(a, b) return a >= b end,
      le = function(a, b) return a <= b end, eq = function(a, b) return a == b end,
    } do
      for _, k in ipairs{2.5, -2.5, 2.0, 16777216.5, 1700000000.5, 2 ^ 53, 2 ^ 63, -2 ^ 63, -1e30,
        math.huge, 0 / 0} do
        assert.same({name, k == k and k, each(function(v) return test(v, k) end),
          each(function(v) return test(k, v) end)},
          {name, k == k and k, array[name](x, k):totable(), array[name](k, x):totable()})
      end
    end
  end)

  it("compare exactly with an array of float", function()
    local x = array.new("int", {16777217, 16777216, 0x7fffffff, -5})
    local y = array.new("float", {16777216, 16777216, 2 ^ 31, 0 / 0})
    assert.same({{true, false, false, false}, {false, false, true, false}},
      {x:gt(y):totable(), y:gt(x):totable()})
  end)

  it("are not rounded before a difference or a remainder", function()
    local times = {1700000001, 1700000063, 1699999990}
    local x = array.new("int", times)
    support.close(each(function(t) return t - 1700000000.25 end, times),
      (x - 1700000000.25):totable())
    support.close(each(function(t) return t % 6e1 end, times), (x:astype "long" % 6e1):totable())
    support.close(1700000018, x:mean(), 1e-12)
    support.close(math.sqrt((17 ^ 2 + 45 ^ 2 + 28 ^ 2) / 3), x:std())
    assert.same({1700000001, 1700000002, 1700000004},
      array.linspace("int", 1700000001, 1700000004, 3):totable())
  end)

  it("are binned exactly", function()
    local x = array.range("int", 1700000000, 1700000099)
    assert.same({25, 25, 25, 25}, x:histogram(4, 1699999999.5, 1700000099.5):totable())
    assert.same({0, 1, 0, 1}, x:histogram(4, 1700000000.5, 1700000002):totable())
    assert.same({0, 0}, x:histogram(2, 1e10, 1e11):totable())
    local wide = array.new("long", {math.mininteger, -1, -1, -1, 0, 1, 2, 3, 4, math.maxinteger})
    assert.same({0, 4, 6, 0}, wide:histogram(4, -2e19, 2e19):totable())
  end)

  it("keep a number's value in array.map", function()
    local function map(type, expression, of_type, v, k)
      return array.map(type, expression, {v = array.new(of_type, {v}), k = k})[1]
    end
    assert.equal(1000000007 * 1000000001, map("long", "v * k", "long", 1000000007, 1e9 + 1))
    assert.equal(10000000000, map("long", "v * k", "int", 100000, 100000))
    assert.equal(1e10, map("float", "v * k", "int", 100000, 100000))
    assert.is_true(map("bool", "v > k", "uint", 5, -1))
    assert.equal(1.5, map("float", "v / k", "int", 3, 2.0))
    local function after() return map("bool", "v > k", "long", 1700000001, 1700000000.5) end
    if support.has "fp64" then assert.is_true(after()) else raises(after, "k", "cannot hold") end
  end)
end)

describe("array.map", function()
  it("keeps 32-bit numbers where the types or a builtin ask for them", function()
    local n = array.new("int", {7, -3})
    assert.same({7, 0}, array.map("float", "max(v, k)", {v = n, k = 0}):totable())
    assert.same({7, 1}, array.map("float", "max(v, k)", {v = n, k = 1}):totable())
    assert.same({(3000000000 * 1664525 & 0xffffffff) >> 8},
      array.map("uint", "v * k >> 8", {v = array.new("uint", {3000000000}), k = 1664525}):totable())
    assert.is_false(array.map("bool", "v > k", {v = array.new("float", {0.1}), k = 0.1})[1])
  end)

  it("takes names that are macros as its own, and leaves the macros to others", function()
    local d = array.new("int", {1, 1 << 30})
    local x = array.map("float", "(d < INFINITY) + step * M_PI_F",
      {d = d, INFINITY = 1 << 30, step = 2, M_PI_F = 3})
    assert.same({7, 6}, x:totable())
    assert.same({math.huge, math.huge}, array.map("float", "x * INFINITY", {x = x}):totable())
  end)
end)

describe("without fp64", function()
  it("integers are as exact", function()
    support.layer()
    support.needs "fp64"
    local result = support.run_file(arg[0],
      {args = {"--tags=exact", "spec/array/numbers_spec.lua"}, env = {TEST_POSE = "no_fp64"}})
    assert.matches("%f[%d]5 passed, 0 failed", result.stdout .. result.stderr)
  end)
end)

describe("float floor division", function()
  it("is exact for quotients that a float only just holds", function()
    local random = support.random(5)
    local b = array.new("float", support.list(500, function() return 1 + random() end))
    local function quotient() return random(1 << 22, (1 << 24) - 9) * random.pick{1, -1} end
    local a = (b * array.new("float", support.list(500, quotient))):eval()
    local as, bs = a:totable(), b:totable()
    assert.same(support.list(500, function(i) return as[i] // bs[i] end), (a // b):totable())
  end)
end)
