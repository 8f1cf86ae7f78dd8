local cl = require "opencl"
local array = require "opencl.array"
local support = require "spec.support"

describe("a failure at any step", function()
  it("gives a clean error, leaks nothing and leaves the objects usable", function()
    support.layer()
    local result = support.run_file("spec/faults/sweep.lua", {
      args = {"stride=2", "slow=0"}, timeout = 200,
      env = {LD_PRELOAD = assert(package.searchpath("spec.allocator", package.cpath))},
    })
    assert(result.status == 0, result.stdout .. result.stderr)
    assert.matches("%d%d driver calls, %d%d+ commands and %d%d+ allocations", result.stdout)
    assert.not_matches("test layer:", result.stderr)
  end)
end)

describe("a full device", function()
  local SIZE = 1 << 20
  local makers = {
    buffer = function() return cl.buffer("byte", 2 * SIZE) end,
    array = function() return array.zeros("uchar", 2 * SIZE):eval() end,
    image = function()
      support.needs "images"
      return cl.image{size = {1024, 512}}
    end,
  }

  for name, make in pairs(makers) do
    it("collects garbage and empties the pool for a new " .. name, function()
      local layer = support.layer()
      cl.trim_memory()
      layer.cap(layer.bytes() + 2 * SIZE + SIZE // 2)
      array.zeros("uchar", SIZE):eval():release()
      assert.is_true(cl.memory_stats().pooled_bytes >= SIZE)
      cl.buffer("byte", SIZE)
      local made = make()
      assert.equal(2 * SIZE, made.byte_size)
      support.raises(make, "CL_MEM_OBJECT_ALLOCATION_FAILURE")
    end)
  end
end)
