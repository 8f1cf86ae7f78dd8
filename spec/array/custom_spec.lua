local cl = require "opencl"
local array = require "opencl.array"
local support = require "spec.support"

local raises = support.raises

describe("array.map", function()
  it("broadcasts, fuses with operators, and takes numbers as arguments", function()
    local x, y = array.new("float", {{3}, {0}}), array.new("float", {4, -4})
    local function scaled(k)
      return (array.map("float", "hypot(a, b) * k // scale", {a = x, b = y, k = k}) + 1):totable()
    end
    support.close({{11, 11}, {9, 9}}, scaled(2))
    local report, result = cl.profile(scaled, -3)
    support.close({{-14, -14}, {-11, -11}}, result)
    assert.same({0, 1}, {#report.builds, #report.kernels})
  end)

  it("keeps each preamble's names from the others', and from the kernel's own", function()
    local x = array.new("float", {1, 2})
    local function scaled(by, input)
      return array.map("float", "quotient(v)", {v = input}, {preamble = table.concat({
        "\xEF\xBB\xBF#define W \\", by, "// float sqrt(", "enum {map = 1, place_t};",
        "typedef struct { float x; } index_t;", "constant float PARAMS[] = {0.5f, 2}, sizes = 1;",
        "float quotient(float v) {",
        "  return (index_t){sqrt(v * v)}.x * W * map * PARAMS[1] * sizes;", "}",
      }, "\r\n")})
    end
    local report, result = cl.profile(function()
      return (scaled(3, scaled(3, x)) + scaled(5, x)):totable()
    end)
    assert.same({1, {46, 92}}, {#report.kernels, result})
  end)

  it("names the preamble's own mistakes", function()
    local values = {v = array.ones("int", 1)}
    local function try(text) array.map("int", "v", values, {preamble = text}) end
    raises(function() try "\nint f(int v) { return missing; }" end, "<preamble>:2", "missing")
    raises(function() try '#include "other.h"' end, "#include", "kernel")
    raises(function() try "#pragma OPENCL FP_CONTRACT ON" end, "FP_CONTRACT")
  end)

  it("reports a build error at its own call", function()
    local x = array.zeros("float", 2)
    local problem = raises(function() array.map("float", "a + missing", {a = x}) end, "missing")
    assert.equal("CL_BUILD_PROGRAM_FAILURE", problem.name)
  end)

  it("refuses what is not an expression of named values", function()
    local x = array.zeros("float", 2)
    raises(function() array.map("float", "a; a", {a = x}) end, ";")
    raises(function() array.map("float", " ", {a = x}) end, "empty")
    raises(function() array.map("float", "a", {["a b"] = x}) end, "a b")
    raises(function() array.map("float", "a", {a = 1}) end, "array")
    raises(function() array.map("float", "a", {a = x, b = "2"}) end, "b", "number")
    raises(function() array.map("float", "a + b", {a = x, b = array.zeros("int", 3)}) end,
      "{2}", "{3}")
  end)
end)

describe(":reduce", function()
  it("folds with the user's expression and identity", function()
    local values, want = support.list(301, function(i) return ~(1 << i % 20) end), -1
    for _, value in ipairs(values) do want = want & value end
    assert.equal(want, array.new("int", values):reduce("a & b", -1))
    assert.same({1, 4}, array.new("int", {{3, 6}, {5, 12}}):reduce("a & b", -1, 1):totable())
    assert.equal(-1, array.zeros("int", 0):reduce("a & b", -1))
  end)

  it("needs an identity that the type holds", function()
    local x = array.zeros("uchar", 2)
    raises(function() x:reduce "a + b" end, "identity")
    raises(function() x:reduce("a + b", 256) end, "identity", 256)
  end)
end)
