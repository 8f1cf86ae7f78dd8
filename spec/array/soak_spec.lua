-- Each distinct expression is a build, so these run only under `make soak`.
local cl = require "opencl"
local array = require "opencl.array"
local support = require "spec.support"

describe("the cache of array kernels", function()
  it("stays bounded over many distinct expressions, and keeps one that is in use", function()
    if not os.getenv "SOAK" then pending "runs under make soak" end
    local layer, x = support.layer(), array.new("int", {3, 3})
    local before = layer.live().program
    for shape = 1, 320 do
      local y, want = x, 3
      for bit = 0, 8 do
        if shape >> bit & 1 == 1 then y, want = y + x, want + 3 else y, want = y ~ x, want ~ 3 end
      end
      assert.equal(want, y[1])
      local report, square = cl.profile(function() return (x * x)[1] end)
      assert.equal(9, square)
      assert.is_true(shape == 1 or #report.builds == 0)
    end
    cl.trim_memory()
    assert.is_true(layer.live().program - before <= 256)
  end)
end)
