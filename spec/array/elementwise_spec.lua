local cl = require "opencl"
local array = require "opencl.array"
local model = require "spec.array.model"
local support = require "spec.support"

local raises = support.raises
local INF, NAN = math.huge, 0 / 0

local function single(x) return (("f"):unpack(("f"):pack(x))) end
local function same(x) return x end
local function unary(name) return function(x) return array[name](x) end end
local function clamp(x, most) return model.min{model.max{x, -most}, most} end

-- Each case is {name, on arrays, on numbers}. One kernel computes them all, a row for each, over
-- every pair of the values. `store` makes a Lua result what the type would hold.
local function check(type, values, store, within, cases)
  local n = #values
  local x = array.new(type, support.list(n * n, function(i) return values[(i - 1) % n + 1] end))
  local y = array.new(type, support.list(n * n, function(i) return values[(i - 1) // n + 1] end))
  local row, rows = array.new("int", support.list(#cases, same), {#cases, 1}), x
  for i, case in ipairs(cases) do
    rows = array.where(row:eq(i), case[2](x, y):astype(type), rows)
  end
  local as, bs = x:totable(), y:totable()
  for i, results in ipairs(rows:totable()) do
    for j, got in ipairs(results) do
      local want = (cases[i][3] or cases[i][2])(as[j], bs[j])
      want = store(want == true and 1 or want or 0)
      if want ~= got and (want == want or got == got) then
        assert(math.abs(want) < INF and math.abs(want - got) < within * math.abs(want),
          ("%s of %s and %s is %s, not %s"):format(cases[i][1], as[j], bs[j], got, want))
      end
    end
  end
end

local ARITHMETIC = {
  {"+", function(a, b) return a + b end},
  {"-", function(a, b) return a - b end},
  {"*", function(a, b) return a * b end},
  {"unary -", function(a) return -a end},
  {"lt", array.lt, function(a, b) return a < b end},
  {"le", array.le, function(a, b) return a <= b end},
  {"gt", array.gt, function(a, b) return a > b end},
  {"ge", array.ge, function(a, b) return a >= b end},
  {"eq", array.eq, function(a, b) return a == b end},
  {"ne", array.ne, function(a, b) return a ~= b end},
  {"abs", unary "abs", math.abs},
  {"minimum", array.minimum, function(a, b) return model.min{a, b} end},
  {"maximum", array.maximum, function(a, b) return model.max{a, b} end},
}

local function arithmetic_and(cases)
  return table.move(ARITHMETIC, 1, #ARITHMETIC, #cases + 1, cases)
end

local function floor_divide(a, b) return a // b end
local function modulo(a, b) return a % b end

local INTEGER_CASES = arithmetic_and{
  {"//", floor_divide, function(a, b) return b ~= 0 and a // b end},
  {"%", modulo, function(a, b) return b ~= 0 and a % b end},
  {"&", function(a, b) return a & b end},
  {"|", function(a, b) return a | b end},
  {"~", function(a, b) return a ~ b end},
  {"unary ~", function(a) return ~a end},
  {"<<", function(a, b) return a << b end, function(a, b) return b >= 0 and a << b end},
  {">>", function(a, b) return a >> b end,
   function(a, b) return (b < 0 or b > 62) and a // (1 << 62) // 4 or a // (1 << b) end},
}

local FLOATS = {0, 1, -1, 30, -15, 0.1, -2.5, 1e-5, 1e9, 1e18, 3e38, INF, -INF, NAN}

describe("element-wise work", function()
  for type, format in pairs{char = "i1", ushort = "I2", int = "i4", long = "i8"} do
    it("wraps, floors and never traps on " .. type, function()
      local function store(n) return (("<" .. format):unpack(("<i8"):pack(n))) end
      local half = 1 << 8 * format:packsize() - 1
      check(type, {0, 1, 2, 7, 8, 16, 32, 64, store(-1), store(-7), store(half), half - 1},
        store, 0, INTEGER_CASES)
    end)
  end

  it("rounds each step of float arithmetic, and keeps NaN", function()
    check("float", FLOATS, single, 0, arithmetic_and{
      {"x * x - x * x", function(a) return a * a - a * a end,
       function(a) return single(a * a) - single(a * a) end},
      {"%", modulo},
      {"round", unary "round",
        function(a) return a == -2.5 and -2 or math.abs(a) < 1 and 0 or a end},
      {"clamp", function(a) return a:clamp(-2, 2) end, function(a) return clamp(a, 2) end},
    })
  end)

  -- PoCL 3.1's own fmod gives 0.9375 for 30 and -15, and does not return for 1e18 and 3.
  it("takes exact remainders of doubles", function()
    support.needs "fp64"
    check("double", {3, 23, 1e308, -5e-324, 3e-310, table.unpack(FLOATS)}, same, 0, {
      {"%", modulo},
      {"fmod", array.fmod, math.fmod},
      {"//", function(a) return a:clamp(-99, 99) // 0.25 end,
       function(a) return clamp(a, 99) // 0.25 end},
    })
  end)

  it("raises doubles to powers, whatever lies beside them", function()
    support.needs "fp64"
    check("double", {0.35, 0, 31, 5e-324, -2, INF, 8, NAN, 0.04}, same, 1e-14,
      {{"^", function(a, b) return a ^ b end}})
  end)

  for _, case in ipairs{{"float", single, 1e-6, 0x1p44}, {"double", same, 2e-15, 0x1p355}} do
    local type, store, within, huge = table.unpack(case)
    it("raises " .. type .. " to a number as Lua does", function()
      if type == "double" then support.needs "fp64" end
      local cases = {}
      for i, n in ipairs{0, 1, 3, 12, 13, -1, -2, -3, 0.5, -0.5, 2.5, -1.5, 1.7} do
        cases[2 * i - 1] = {"^" .. n, function(a) return a ^ n end}
        cases[2 * i] = {"the sign of ^" .. n,
          function(a) return (a ^ n):signbit() & (a ^ n):eq(0) end,
          function(a) return 1 / store(a ^ n) == -INF end}
      end
      check(type, {0.0, -0.0, 0.35, -1, 31, -2.5, INF, -INF, NAN}, store, within, cases)
      local tiny = array.new(type, {huge ^ -3})
      assert.equal((tiny + tiny)[1], 2 * (array.new(type, {huge}) ^ -3)[1])
    end)
  end

  it("calls no logarithm for the usual exponents", function()
    local x = array.new("float", {4, 9})
    local report = cl.profile(function() (x:pow(3) + x:pown(-2) + x ^ 0.5 + x:pow(0.3)):eval() end)
    assert.equal("map: (((A ^ k) + (A ^ k)) + (A ^ k)) + pow(A, k)", report.kernels[1].name)
  end)

  it("gives whole powers exactly where it computes them itself", function()
    if not cl.current_device().quirks.slow_powers then pending "the driver computes them" end
    local bases, exponents = array.range("float", -9, 9), array.range("float", 0, 7):reshape{-1, 1}
    for n, row in ipairs((bases ^ exponents):totable()) do
      assert.same(support.list(19, function(i) return (i - 10) ^ (n - 1) end), row)
    end
    assert.same({-5, 1e3}, array.new("float", {-125, 1e9}):rootn(3):totable())
  end)

  it("takes a NaN exponent as 0, and keeps a double's precision", function()
    support.needs "fp64"
    check("double", {NAN, 1, 3}, same, 1e-15, {
      {"ldexp", array.ldexp, function(a, b) return b ~= b and a or a * 2 ^ b end},
      {"pown", array.pown, function(a, b) return b ~= b and 1 or a ^ b end},
      {"smoothstep", function(a) return array.smoothstep(0, 7, a:fmax(0)) end,
       function(a) return a == a and a * a * (21 - 2 * a) / 343 end},
    })
  end)

  -- The values put tiny angles beside huge ones, which PoCL's vector functions mix up.
  it("has the functions of analysis", function()
    check("float", FLOATS, single, 2e-6, {
      {"/", function(a, b) return a:clamp(-1e9, 1e9) / b:clamp(-1e9, 1e9) end,
       function(a, b) return clamp(a, 1e9) / clamp(b, 1e9) end},
      {"^", function(a) return a ^ 3 end},
      {"sqrt", unary "sqrt", math.sqrt},
      {"exp", unary "exp", math.exp},
      {"log", unary "log", function(a) return math.log(a) end},
      {"sin", unary "sin", math.sin},
      {"cos", unary "cos", math.cos},
      {"tan", unary "tan", math.tan},
      {"floor", unary "floor", function(a) return a // 1 end},
    })
  end)

  it("saturates floats that an integer type cannot hold", function()
    assert.same({-1, 1, 127, -128, 127, 0},
      array.new("float", {-1.9, 1.9, 300, -300, INF, NAN}):astype "char":totable())
  end)

  it("does logic on bools, and compares across signs exactly", function()
    local signed = array.new("long", {-1, math.maxinteger, 5, 5})
    local unsigned = array.new("ulong", {-1, math.mininteger, 5, 4})
    local bytes = array.new("uchar", {0, 255, 0, 0})
    assert.same({true, true, false, true},
      (signed:lt(unsigned) & bytes:lt(256) & ~bytes:eq(-1) | signed:gt(unsigned)):totable())
  end)

  it("takes any number but 0 as a true condition", function()
    local x = array.new("int", {1, 2})
    assert.same({{1, 2}, {7, 7}}, {array.where(3, x, 7):totable(), array.where(0, x, 7):totable()})
  end)

  it("broadcasts shapes as NumPy does", function()
    for _, case in ipairs{{{8, 1, 6, 1}, {7, 1, 5}, {8, 7, 6, 5}}, {{}, {3}, {3}},
                          {{0, 1}, {4}, {0, 4}}, {{1}, {0}, {0}}} do
      assert.same(case[3], (array.zeros("int", case[1]) + array.zeros("int", case[2])).shape)
    end
  end)

  it("leaves == as identity", function()
    local x = array.ones("int", 2)
    assert.is_false(x == x:copy())
  end)

  it("shows both sides of a mistake, at the caller's line", function()
    local x, mask = array.zeros("float", {2, 3}), array.zeros("bool", 3)
    assert.matches("elementwise_spec.lua:%d+:",
      raises(function() return x + array.zeros("float", {3, 2}) end, "{2, 3}", "{3, 2}"))
    raises(function() return x < 1 end, ":lt")
    raises(function() return x & 1 end, "&", "float")
    raises(function() return mask - mask end, "-", "bool")
    raises(function() return x + "1" end, "operand 2")
    raises(function() return array.where(mask, x) end, "operand 3")
    raises(function() return x:astype "byte" end, "byte", "float")
    raises(function() return x + array.zeros("float", 3, {context = cl.context()}) end, "context")
  end)
end)
