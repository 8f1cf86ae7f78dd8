-- numpy/sweep.py has every function, over the edge values.
local array = require "opencl.array"
local support = require "spec.support"

describe("half arrays", function()
  it("round each step to 11 bits", function()
    local x = array.new("half", {2048, 2050, 65504, 2 ^ -24})
    local y = (x + 1) * 2 - x - x
    assert.same({"half", 8, {0, 4, math.huge, 2}}, {y.type, y.byte_size, y:totable()})
  end)

  it("are summed in float, and rounded once", function()
    assert.equal(3000, array.ones("half", 3001):eval():sum())
  end)

  it("promote as NumPy's do", function()
    local types = {}
    for i, other in ipairs{"bool", "uchar", "short", "float", "cfloat", 0.5} do
      types[i] = array.result_type("half", other)
    end
    assert.same({"half", "half", "float", "float", "cfloat", "half"}, types)
    assert.same({type = "half", bits = 16, eps = 2 ^ -10, max = 65504, min = -65504,
      smallest_normal = 2 ^ -14}, array.finfo "half")
  end)

  it("go to a kernel as half *", function()
    local x = array.new("half", {1.5, -3})
    support.kernels [[kernel void negate(global half *x) {
      vstore_half(-vload_half(get_global_id(0), x), get_global_id(0), x);
    }]].negate(2, x)
    assert.equal("array half {2}\n[-1.5   3.]", tostring(x))
  end)
end)
