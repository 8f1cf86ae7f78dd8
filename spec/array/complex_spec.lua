-- numpy/areas/types.py has every function, over the edge values of both precisions.
local cl = require "opencl"
local array = require "opencl.array"
local commands = require "spec.array.commands"
local support = require "spec.support"

local raises = support.raises
local i = array.complex(0, 1)

local function parts(values)
  if values.re then return {values.re, values.im} end
  return support.list(#values, function(k) return parts(values[k]) end)
end

describe("a complex value", function()
  it("has arithmetic, equality and a text", function()
    local z = 3 + 4 * i
    assert.same({{-7, 24}, {2, -4}, {4, -3}, {-7, 24}}, parts{z * z, 5 - z, z / i, z ^ 2})
    support.close({{2, 1}, {math.exp(-math.pi / 2), 0}, {0.12, -0.16}},
      parts{z ^ 0.5, i ^ i, 1 / z})
    assert.is_true(-z == array.complex(-3, -4) and z ~= i)
    assert.equal("3-4i", tostring(6 - z))
    raises(function() return z + nil end, "arithmetic", "nil")
  end)

  it("has a size, an angle and a conjugate", function()
    local z = array.new("cfloat", {3 - 4 * i})[1]
    assert.same({5, 0, math.huge, math.pi / 2},
      {z:abs(), (0 * i):abs(), array.complex(0 / 0, -math.huge):abs(), i:angle()})
    support.close(5, (z * 1e300):abs() / 1e300)
    assert.equal(3 + 4 * i, z:conj())
  end)

  it("takes the precision of the array beside it", function()
    local x = array.ones("float", 1)
    assert.same({"cfloat", "cfloat", "cfloat", support.has "fp64" and "cdouble" or "cfloat"},
      {(i * x).type, (x * {re = 1, im = 2}).type, (x:astype "half" + i).type,
        (x:astype "int" + i).type})
  end)
end)

describe("complex arrays", function()
  it("are made of values and numbers, and read back as values", function()
    local z = array.new("cfloat", {{1, 2 * i}, {{re = 3, im = -4}, 0}})
    z:set(2, 2, 5 + i)
    assert.same({{{1, 0}, {0, 2}}, {{3, -4}, {5, 1}}}, parts(z:totable()))
    assert.equal(3 - 4 * i, z[2][1])
    assert.equal("array cfloat {2}\n[3.-4.i 5.+1.i]", tostring(z[2]))
    assert.same({}, array.new("cfloat", i).shape)
  end)

  it("fuse, through views and gathers, with a sum of each row", function()
    local columns = 37
    local values = support.list(3 * columns, function(k) return k % 7 + k % 5 * i end)
    local z = array.new("cfloat", values, {3, columns})
    local sums = commands.expect(1, function()
      return (z:roll(1, 2) * z:conj() + z:flip(2) * i):sum(2):eval()
    end)
    assert.same(parts(support.list(3, function(row)
      local sum = 0
      local function at(column) return values[(row - 1) * columns + (column - 1) % columns + 1] end
      for k = 1, columns do
        sum = sum + at(k - 1) * array.complex(at(k).re, -at(k).im) + at(columns + 1 - k) * i
      end
      return sum
    end)), parts(sums:totable()))
  end)

  it("take the side of a branch cut from the sign of a zero", function()
    local z = array.new("cfloat", {{re = -4, im = 0.0}, {re = -4, im = -0.0}, 3 + 4 * i})
    local roots, logarithms, sizes = array.eval(z:sqrt(), z:log(), z:abs())
    support.close({{0, 2}, {0, -2}, {2, 1}}, parts(roots:totable()))
    support.close({{math.log(4), math.pi}, {math.log(4), -math.pi}, {math.log(5), math.atan(4, 3)}},
      parts(logarithms:totable()))
    assert.same({"float", {4, 4, 5}}, {sizes.type, sizes:totable()})
  end)

  it("multiply out, and are float2 in your own C and in a kernel", function()
    local z = array.new("cfloat", {1 + i, 2, 3 * i})
    assert.equal(-6 + 6 * i, z:prod())
    local turned = array.map("cfloat", "z.yx + shift", {z = z, shift = 10 * i})
    local kernels = support.kernels
      "kernel void twice(global float2 *z) { z[get_global_id(0)] *= 2; }"
    kernels.twice(3, turned)
    assert.same({{2, 22}, {0, 24}, {6, 20}}, turned.buffer:read())
    assert.equal(1 + 2 * i, array.wrap(cl.buffer("float2", {{1, 2}}))[1])
  end)

  it("refuse to lose a part, or to be ordered", function()
    local z, x = array.ones("cfloat", 2), array.ones("float", 2)
    raises(function() x:assign(z) end, "float cannot hold", ":real()")
    raises(function() x[1] = i end, "float cannot hold a complex number")
    raises(function() array.map("cfloat", "x", {x = x}) end, "float")
    raises(function() z:lt(0) end, "no order", ":abs()")
    raises(function() z:max() end, "no order")
    raises(function() z:floor() end, "floor", "real numbers")
    raises(function() array.new("cfloat", {{re = 1}}) end, "data[1].im", "nil")
    raises(function() return z + {re = 1, imag = 2} end, "imag")
  end)
end)
