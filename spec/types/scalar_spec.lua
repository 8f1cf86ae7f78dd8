local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

local integers = {
  char = {"i1", -128, 127},
  uchar = {"I1", 0, 255},
  short = {"i2", -32768, 32767},
  ushort = {"I2", 0, 65535},
  int = {"i4", -2147483648, 2147483647},
  uint = {"I4", 0, 4294967295},
  long = {"i8", math.mininteger, math.maxinteger},
}

describe("an integer type", function()
  for name, facts in pairs(integers) do
    local format, low, high = table.unpack(facts)

    it("holds its whole range and nothing else: " .. name, function()
      local buffer = cl.buffer(name, {low, 0, 1.0, high})
      assert.equal(string.pack(format:rep(4), low, 0, 1, high), buffer:read_string())
      assert.same({low, 0, 1, high}, buffer:read())
      assert.equal("integer", math.type(buffer:read()[3]))
      assert.equal(string.packsize(format), cl.sizeof(name))
      local wrong = {0.5, 0 / 0, math.huge, 2 ^ 64, "1", true, {}}
      if name ~= "long" then table.move({low - 1, high + 1}, 1, 2, #wrong + 1, wrong) end
      for _, value in ipairs(wrong) do
        raises(function() cl.host(name, {0, 0, 0, 0, 0, 0, value}) end, 7, name)
        raises(function() buffer:fill(value) end, name)
      end
    end)
  end

  it("takes any Lua integer as the 64 bits of a ulong", function()
    local host = cl.host("ulong", {-1, math.mininteger, 2 ^ 63})
    assert.equal(string.pack("i8i8i8", -1, math.mininteger, math.mininteger), host:tostring())
    assert.equal(-1, host[1])
    raises(function() host[1] = -1.0 end, "ulong")
    raises(function() host[1] = 2 ^ 64 end, "ulong")
  end)

  it("leaves the target as it was when one value is bad", function()
    local buffer, host = cl.buffer("char", {1, 2}), cl.host("char", {1, 2})
    raises(function() buffer:write{9, 300} end, 300)
    raises(function() host:write{9, 300} end, 300)
    assert.same({1, 2}, buffer:read())
    assert.same({1, 2}, host:totable())
  end)
end)

describe("a floating type", function()
  it("keeps infinities, NaN and the sign of zero", function()
    for _, name in ipairs{"half", "float", "double"} do
      local got = cl.buffer(name, {math.huge, -math.huge, 0 / 0, -0.0, 3}):read()
      support.close({math.huge, -math.huge, 0 / 0, 0, 3}, got, 0)
      assert.equal(-math.huge, 1 / got[4])
      assert.equal("float", math.type(got[5]))
      raises(function() cl.host(name, {1, "2"}) end, 2, "string")
    end
  end)

  it("rounds as C does", function()
    assert.equal(string.pack("ff", 0.1, 16777217), cl.host("float", {0.1, 16777217}):tostring())
    assert.equal(string.pack("d", 0.1), cl.host("double", {0.1}):tostring())
  end)

  local function half_value(bits)
    local exponent, fraction = bits >> 10, bits & 1023
    return exponent == 0 and fraction * 2 ^ -24 or (1024 + fraction) * 2 ^ (exponent - 25)
  end

  it("converts every finite half both ways", function()
    local bits = support.list(0x7c00, function(i) return i - 1 end)
    local values = support.list(0x7c00, function(i) return half_value(i - 1) end)
    support.close(values, cl.host("ushort", bits):view("half"):totable(), 0)
    support.close(bits, cl.host("half", values):view("ushort"):totable(), 0)
  end)

  it("rounds to the nearest half, and ties to even", function()
    local values, bits = {}, {}
    for low = 0, 0x7bff, 7 do
      local middle = (half_value(low) + half_value(low + 1)) / 2
      local hair = middle * 2 ^ -40
      table.move({middle - hair, middle, middle + hair}, 1, 3, #values + 1, values)
      table.move({low, low + low % 2, low + 1}, 1, 3, #bits + 1, bits)
    end
    support.close(bits, cl.host("half", values):view("ushort"):totable(), 0)
    assert.same({65504, math.huge, -math.huge}, cl.host("half", {65519, 65520, -1e300}):totable())
  end)
end)

describe("a vector type", function()
  it("takes the room of its lanes, with three counting as four", function()
    for _, name in ipairs{"uchar", "short", "half", "int", "float", "ulong", "double"} do
      for width, room in pairs{[2] = 2, [3] = 4, [4] = 4, [8] = 8, [16] = 16} do
        local value = support.list(width, function(i) return i end)
        assert.equal(room * cl.sizeof(name), cl.sizeof(name .. width))
        assert.same({value, value}, cl.buffer(name .. width, {value, value}):read())
      end
    end
    assert.same({1, 2, 3, 0}, cl.host("int3", {{1, 2, 3}}):view("int"):totable())
  end)

  it("refuses the wrong number of lanes, or a bad lane", function()
    raises(function() cl.host("float4", {{1, 2, 3}}) end, 4, 3)
    raises(function() cl.host("float2", {{1, 2, 3}}) end, 2, 3)
    raises(function() cl.host("uchar2", {{1, 2}, {1, 2}, {1, 256}}) end, 256, 3)
  end)
end)

describe("a type's name", function()
  it("must be exact", function()
    assert.equal(1, cl.sizeof "byte")
    for _, name in ipairs{"", "float5", "float1", "float04", "byte4", "Float", "int ", "int\0"} do
      raises(function() cl.sizeof(name) end, "type")
    end
    raises(function() cl.sizeof(4) end, "type")
  end)
end)
