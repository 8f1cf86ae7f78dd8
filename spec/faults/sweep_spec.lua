local cl = require "opencl"
local array = require "opencl.array"
local support = require "spec.support"

describe("a failure at any step", function()
  it("gives a clean error, leaks nothing and leaves the objects usable", function()
    support.layer()
    local result = support.run_file("spec/faults/sweep.lua", {
      args = {"stride=2", "slow=0"}, timeout = 200,
      env = {
        LD_PRELOAD = assert(package.searchpath("spec.allocator", package.cpath)),
        -- It never forgets a map whose end was made to fail, and blames later kernels.
        OCLGRIND_LOG = "/dev/null",
      },
    })
    assert(result.status == 0, result.stdout .. result.stderr)
    local commands = cl.current_device().quirks.failures_spread and "0" or "%d%d+"
    assert.matches("%d%d driver calls, " .. commands .. " commands and %d%d+ alloc", result.stdout)
    assert.not_matches("test layer:", result.stderr)
  end)
end)

describe("a metamethod that makes the same call again", function()
  it("ends in an error, on a small C stack too", function()
    local folder <close> = support.folder()
    local script = folder:write("deep.lua", [[
      local x = require "opencl.array".new("int", {1, 2, 3})
      for _, name in ipairs{"put", "add_at", "take", "filter", "assign", "sum", "sort"} do
        local endless = {}
        local function again()
          x[name](x, endless, (name == "put" or name == "add_at") and 1 or nil)
        end
        setmetatable(endless, {__len = again, __index = again})
        assert(select(2, pcall(again)):find "stack overflow")
      end]])
    local pipe = assert(io.popen(("ulimit -s 2048 && %s %s 2>&1"):format(arg[-1], script)))
    assert.equal("", pipe:read "a")
    assert.is_true(pipe:close())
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
