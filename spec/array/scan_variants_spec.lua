local array = require "opencl.array"
local cl = require "opencl"
local support = require "spec.support"

describe("scans, filters and scatters", function()
  it("agree with 64-bit indices, in the kernels for the other kind of device", function()
    support.needs "speed"
    local args = {"--tags=variants"}
    for name in ("scan filter take scatter histogram accuracy"):gmatch "%a+" do
      args[#args + 1] = "spec/array/" .. name .. "_spec.lua"
    end
    local style = cl.current_device().type == "cpu" and "gpu wide" or "cpu wide"
    local result = support.run('require "busted.runner"{standalone = false}',
      {args = args, env = {LUA_OPENCL_ARRAY_STYLE = style}, timeout = 200})
    assert.matches("%f[%d]8 passed, 0 failed", result.stdout .. result.stderr)
  end)

  it("reach past 2^32 elements", function()
    local device, n = cl.current_device(), (1 << 32) + (1 << 16)
    if device.type ~= "gpu" or device.max_mem_alloc_size < 2 * n then
      pending "it takes a GPU with room for arrays of 8 GB"
    end
    local positions = array.range("long", 0, n - 1, 1 << 16):eval():reshape{-1, 1}
      + array.range("long", 1, 1 << 16)
    local x = array.full("uchar", n, 1):scan("a + b", 0)
    assert.same({0, 255, 2}, x:take{1 << 32, -2, (1 << 31) + 2}:totable())
    assert.same({1, (1 << 31) + 1, (1 << 32) + 1},
      positions:filter((positions % (1 << 31)):eq(1)):totable())
    local nearly_all <close> = x:reshape(positions.shape):filter(positions:gt(1))
    assert.same({n - 1, 255}, {#nearly_all, nearly_all[-2]})
    assert.same({n}, x:histogram(1, 0, 255):totable())
    assert.same({n}, array.zeros("long", 1):add_at(array.full("char", n, 1), 1):totable())
    assert.same({n}, array.zeros("long", 1):put(positions:ge(0):astype "char", positions):totable())
    assert.equal(8, x:put({n}, 7):add_at({n}, 1)[n])
    assert.equal(8, array.concat{x:slice{1, 3}, x}[n + 3])
  end)
end)
