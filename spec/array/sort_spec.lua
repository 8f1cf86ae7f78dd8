local array = require "opencl.array"
local cl = require "opencl"
local support = require "spec.support"

local NAN, INF = 0 / 0, math.huge
local BITS = {char = 8, short = 16, int = 32, long = 64}

local function float_before(a, b) return a < b or (b ~= b and a == a) end

local function comparison(type)
  if type == "bool" then return function(a, b) return b and not a end end
  return type == "ulong" and math.ult or float_before
end

local function positions(type, values)
  local before, order = comparison(type), support.list(#values, function(i) return i end)
  table.sort(order, function(i, j)
    return before(values[i], values[j]) or (i < j and not before(values[j], values[i]))
  end)
  return order
end

local function sorted(type, values)
  local order = positions(type, values)
  return support.list(#values, function(i) return values[order[i]] end)
end

-- Tells the two zeros apart, and takes NaN as equal to itself.
local function check(want, got, label)
  assert.equal(#want, #got, label)
  for i, a in ipairs(want) do
    local b = got[i]
    if not (a == b and (a ~= 0 or 1 / a == 1 / b) or a ~= a and b ~= b) then
      error(("%s: item %d is %s, not %s"):format(label, i, b, a))
    end
  end
end

-- Values from the type's whole range, among many ties and its extremes.
local function generator(type, random)
  if type == "bool" then return function() return random(2) == 1 end end
  local bits = BITS[type:gsub("^u", "")]
  if bits then
    local function fit(n)
      local high = n << 64 - bits
      return type:find "^u" and high >> 64 - bits or high // (1 << 64 - bits)
    end
    local edges = {0, 1, -1, 1 << bits - 1, (1 << bits - 1) - 1}
    return function()
      return fit(random(4) == 1 and random.pick(edges) or random(1 << 32) << 32 ~ random(1 << 32))
    end
  end
  local edges = {0.0, -0.0, INF, -INF, NAN, -NAN, 0x1p-140, -0x1p-140, 1, -1}
  return function()
    return random(4) == 1 and random.pick(edges) or random(-99999, 99999) * 2.0 ^ random(-30, 30)
  end
end

local function check_rows(method, type, count, length, draw)
  local rows = support.list(count, function() return support.list(length, draw) end)
  local got = array[method](array.new(type, rows)):totable()
  for i, row in ipairs(rows) do
    local label = ("%s of %s, row %d of %d by %d"):format(method, type, i, count, length)
    check((method == "sort" and sorted or positions)(type, row), got[i], label)
  end
end

-- Rows by length, on both sides of each size at which a variant does something new.
local SHAPES = {{1, 1}, {1, 2}, {150, 3}, {2, 32}, {9, 33}, {1, 1025}}
local LONGER = {{3, 512}, {1, 1024}, {2, 2047}, {1, 4096}, {3, 4097}, {700, 17}, {1, 20011}}

local function check_shapes(method, type, seed)
  if type == "double" then support.needs "fp64" end
  local draw = generator(type, support.random(seed))
  for _, shapes in ipairs{SHAPES, support.has "speed" and LONGER or nil} do
    for _, shape in ipairs(shapes) do
      check_rows(method, type, shape[1], shape[2], draw)
    end
  end
end

describe("sort", function()
  for seed, type in ipairs{"bool", "char", "uchar", "short", "ushort", "int", "uint", "long",
                           "ulong", "float", "double"} do
    it("orders " .. type .. " as a stable sort in Lua does", function()
      check_shapes("sort", type, seed)
    end)
  end

  it("keeps zeros in their order, and NaNs in theirs with their bits", function()
    local function floats(...) return string.pack(("I4"):rep(select("#", ...)), ...) end
    local x = cl.buffer("float", floats(0xffc00001, 0, 0x7f800000, 0x80000000, 0x7fc00002, 0))
    local result = cl.buffer("float", 6)
    array.wrap(result):assign(array.wrap(x):sort())
    assert.equal(floats(0, 0x80000000, 0, 0x7f800000, 0xffc00001, 0x7fc00002), result:read_string())
  end)

  it("orders keys that differ only far below their highest bits", function()
    local random = support.random(20)
    check_rows("sort", "long", 1, 900, function()
      return random.pick{-1 << 62, 0, 0, 0, 1 << 62, random(40) << 50} + random(1 << 20)
    end)
  end)

  it("takes any axis, and the last by default", function()
    local x = array.new("int", {{{5, 1}, {2, 8}}, {{3, 7}, {9, 0}}})
    assert.same({{{1, 5}, {2, 8}}, {{3, 7}, {0, 9}}}, x:sort():totable())
    assert.same({{{3, 1}, {2, 0}}, {{5, 7}, {9, 8}}}, x:sort(1):totable())
    assert.same({{{2, 1}, {5, 8}}, {{3, 0}, {9, 7}}}, x:sort(-2):totable())
  end)

  it("takes views and expressions, and leaves its input alone", function()
    local x = array.new("int", {4, 9, 1, 7, 3})
    assert.same({1, 7, 9}, x:slice{2, 4}:sort():totable())
    assert.same({1, 3, 4}, x:slice{5, 1, -2}:sort():totable())
    assert.same({-9, -7, -4, -3, -1}, (-x):sort():totable())
    assert.same({4, 9, 1, 7, 3}, x:totable())
  end)

  it("gives an empty array for an empty one", function()
    assert.same({0}, array.zeros("int", 0):sort().shape)
    assert.same({3, 0}, array.zeros("int", {3, 0}):sort().shape)
    assert.same({0, 3}, array.zeros("float", {0, 3}):argsort().shape)
  end)

  it("refuses an axis that the array lacks", function()
    support.raises(function() array.zeros("int", {2, 2}):sort(3) end, "axis", 3, 2)
  end)

  it("orders long rows whether their keys are spread, crowded or equal", function()
    support.needs "speed"
    local random = support.random(21)
    local n, i = 0x40003, 0
    local values = support.list(3 * n, function()
      i = i + 1
      if i > 2 * n then return 7 end
      return i <= n and random(0, 0xffffffff) or i % 9999 == 0 and 0xffffffff or random(500, 900)
    end)
    local got = array.new("uint", values, {3, n}):sort():totable()
    for row = 1, 3 do
      local want = table.move(values, (row - 1) * n + 1, row * n, 1, {})
      table.sort(want)
      check(want, got[row], "row " .. row)
    end
  end)
end)

describe("argsort", function()
  it("gives 1-based long positions, the earlier of a tie first", function()
    local order = array.new("float", {2, NAN, 0, -1, -0.0, 2}):argsort()
    assert.equal("long", order.type)
    assert.same({4, 3, 5, 1, 6, 2}, order:totable())
    assert.same({{2, 1}, {1, 2}}, array.new("float", {{5, 1}, {2, 8}}):argsort(1):totable())
  end)

  for seed, type in ipairs{"uchar", "long", "float"} do
    it("orders " .. type .. " as a stable sort in Lua does", function()
      check_shapes("argsort", type, 30 + seed)
    end)
  end

  it("does the same with the kernels for the other kind of device", function()
    local result = support.run('require "busted.runner"{standalone = false}', {
      args = {"--filter=argsort orders float", "spec/array/sort_spec.lua"},
      env = {LUA_OPENCL_ARRAY_STYLE = cl.current_device().type == "cpu" and "gpu" or "cpu"},
    })
    assert.matches("%f[%d]1 passed, 0 failed", result.stdout .. result.stderr)
  end)

  it("is stable when descending too, with NaN still last", function()
    local x = array.new("float", {1, 0 / 0, -0.0, 2, 1, 0, -math.huge, 2})
    assert.same({4, 8, 1, 5, 3, 6, 7, 2}, x:argsort{descending = true, stable = true}:totable())
  end)

  it("stays stable on a long row", function()
    support.needs "speed"
    local values = support.list(0x100007, generator("float", support.random(40)))
    local order = array.new("float", values):argsort():totable()
    assert.equal(#values, #order)
    -- Positions that rise strictly in this order are all different, and so a permutation.
    for i = 2, #order do
      local a, b = values[order[i - 1]], values[order[i]]
      if not (float_before(a, b) or order[i - 1] < order[i] and not float_before(b, a)) then
        error(("positions %d and %d are out of order"):format(i - 1, i))
      end
    end
  end)

  it("runs in order on an out-of-order queue", function()
    support.needs "out_of_order"
    cl.with(cl.queue{out_of_order = true}, check_rows, "argsort", "float", 2, 5000,
      generator("float", support.random(41)))
  end)
end)
