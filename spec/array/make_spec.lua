local cl = require "opencl"
local array = require "opencl.array"
local support = require "spec.support"

local raises = support.raises

describe("array.new", function()
  it("takes its shape from nested tables", function()
    local x = array.new("short", {{{1, 2}, {3, 4}, {5, 6}}})
    assert.same({{1, 3, 2}, "short", 6, 12, 1}, {x.shape, x.type, x.size, x.byte_size, #x})
    assert.same({{{1, 2}, {3, 4}, {5, 6}}}, x:totable())
    assert.equal(cl.current_context(), x.context)
  end)

  it("holds each type's extremes", function()
    for type, values in pairs{
      bool = {false, true}, char = {-128, 127}, uchar = {0, 255}, short = {-32768, 32767},
      ushort = {0, 65535}, int = {-1 << 31, (1 << 31) - 1}, uint = {0, (1 << 32) - 1},
      long = {math.mininteger, math.maxinteger}, ulong = {0, -1}, float = {-math.huge, 0x1p-149},
      double = support.has "fp64" and {0.1, 1e308} or nil,
    } do
      assert.same(values, array.new(type, values):totable())
    end
  end)

  it("takes flat tables, strings and host arrays with a shape, and copies them", function()
    local list, host = {1, 2, 3, 4}, cl.host("int", {1, 2, 3, 4})
    for _, data in ipairs{list, host, host:tostring()} do
      local x = array.new("int", data, {2, -1})
      if data == list or data == host then data[1] = 9 end
      assert.same({{1, 2}, {3, 4}}, x:totable())
    end
  end)

  it("makes empty arrays and ones with no axis", function()
    assert.same({0}, array.new("int", {}).shape)
    assert.same({{}, {}}, array.new("int", {{}, {}}):totable())
    assert.same(array.new("float", {-0.6, -0.4, -0.2, 0, 0.2, 0.4, 0.6}):totable(),
      array.linspace("float", -1, 1, 11):slice{3, -3}:totable())
    assert.equal(7, array.new("int", {7}, {}):get())
  end)

  it("says where the data is wrong", function()
    raises(function() array.new("int", {{1, 2}, {3}}) end, "data[2]", 2, 1)
    raises(function() array.new("int", {{1, 2}, {3, "4"}}) end, "data[2][2]")
    raises(function() array.new("uchar", {1, 256}) end, "data[2]", 256, 255)
    raises(function() array.new("bool", {true, 2}) end, "data[2]", 2)
    raises(function() array.new("int", {1, 2, 3}, {2, 2}) end, 3, "{2, 2}")
    raises(function() array.new("int", "12345") end, 5, 4)
    raises(function() array.new("float4", {1}) end, "float4", "bool", "double")
    local loop = {}
    loop[1] = loop
    raises(function() array.new("int", loop) end, 8)
  end)
end)

describe("array.zeros, ones and full", function()
  it("fill any shape", function()
    assert.same({{0, 0}, {0, 0}}, array.zeros("int", {2, 2}):totable())
    assert.same({true, true}, array.ones("bool", 2.0):totable())
    assert.same({-1.5, -1.5, -1.5}, array.full("float", 3, -1.5):totable())
    assert.same({{1, 2}}, array.full("int", {1, 2}, {1, 2}):totable())
  end)

  it("give each array its own memory", function()
    local x = array.zeros("int", 2)
    local y = x:copy()
    x[1], y[2] = 1, 2
    assert.same({{1, 0}, {0, 2}}, {x:totable(), y:totable()})
  end)

  it("refuse bad and huge shapes at once", function()
    for _, shape in ipairs{-1, 1.5, 0 / 0, "3", {2, -1}, 1 << 62, {1 << 40, 1 << 40}, 1 << 44} do
      raises(function() array.zeros("int", shape) end, "shape")
    end
    raises(function() array.zeros("int", {1, 1, 1, 1, 1, 1, 1, 1, 1}) end, 8, 9)
    raises(function() array.full("char", 2, 128) end, 128, 127)
  end)
end)

describe("array.range and linspace", function()
  it("count as Lua's for does", function()
    for _, case in ipairs{{1, 5}, {-9, 999, 7}, {5, -5, -2}, {3, 3}, {3, 2}, {1, 5, -1}} do
      local want = {}
      for i = case[1], case[2], case[3] or 1 do want[#want + 1] = i end
      assert.same(want, array.range("long", table.unpack(case)):totable())
    end
    assert.same({math.mininteger, -1, math.maxinteger - 1},
      array.range("long", math.mininteger, math.maxinteger, math.maxinteger):totable())
  end)

  it("reach an end that only rounding keeps out", function()
    support.close({0, 0.1, 0.2, 0.3}, array.range("float", 0, 0.3, 0.1):totable())
    assert.equal(3, #array.range("float", 0, 0.29, 0.1))
  end)

  it("space values evenly, with exact ends", function()
    assert.same({1, 0.75, 0.5, 0.25, 0}, array.linspace("float", 1, 0, 5):totable())
    assert.equal(7, array.linspace("float", 0.1, 7, 50)[-1])
    assert.same({0}, array.linspace("float", 2, 3, 0).shape)
  end)

  it("refuse what has no answer", function()
    raises(function() array.range("int", 1, 5, 0) end, "step")
    raises(function() array.range("uchar", 250, 260) end, 260, 255)
    raises(function() array.range("int", 0, 1, 0.5) end, "step", 0.5)
    raises(function() array.range("float", 0, math.huge) end, "last")
    raises(function() array.range("long", 0, math.maxinteger) end, "too large")
    raises(function() array.linspace("float", 0, 1, -1) end, "count")
  end)
end)

describe("array.wrap", function()
  it("shares a buffer's memory both ways", function()
    local buffer = cl.buffer("int", {1, 2, 3, 4, 5})
    local x = array.wrap(buffer:sub(2), {2, 2})
    x:set(2, 1, 40)
    buffer:sub(2, 2):fill(20)
    assert.same({{20, 3}, {40, 5}}, x:totable())
    assert.same({1, 20, 3, 40, 5}, buffer:read())
    assert.same({40, 5}, x[2].buffer:read())
  end)

  it("refuses a buffer that kernels may not both read and write", function()
    for _, access in ipairs{"r", "w"} do
      local buffer = cl.buffer("int", 2, {access = access})
      raises(function() array.wrap(buffer:sub(2)) end, '"' .. access .. '"', '"rw"')
    end
    assert.same({1}, array.wrap(cl.buffer("int", {1}, {access = "wr"})):totable())
  end)

  it("refuses types and shapes that do not fit, and a released buffer", function()
    local buffer = cl.buffer("float4", 2)
    raises(function() array.wrap(buffer) end, "float4", ":view")
    raises(function() array.wrap(buffer:view "float", {3, 3}) end, 8, 9)
    local x = array.wrap(buffer:view "float")
    buffer:release()
    raises(function() return x + 1 end, "released")
    raises(function() return x[1] end, "released")
  end)
end)
