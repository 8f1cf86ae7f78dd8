local cl = require "opencl"
local array = require "opencl.array"
local support = require "spec.support"

local MIB = 1 << 20

describe("the memory pool", function()
  it("serves a loop from the same few allocations", function()
    local layer = support.layer()
    local before = layer.calls "clCreateBuffer"
    for i = 1, 100 do
      local x <close> = array.full("int", 5000, i)
      assert.equal(i, x[5000])
    end
    assert.is_true(layer.calls "clCreateBuffer" - before <= 4)
  end)

  it("makes new small arrays with no command, where the host shares the memory", function()
    if not cl.current_device().host_unified_memory then pending "the device has its own memory" end
    local layer, kept = support.layer(), {}
    cl.trim_memory()
    local commands, bytes = layer.calls "clEnqueue", layer.bytes()
    for i = 1, 100 do kept[i] = array.new("int", {i, 2, 3}) end
    assert.equal(commands, layer.calls "clEnqueue")
    assert.is_true(layer.bytes() - bytes <= 100 * 128)
    for i = 1, 100 do assert.same({i, 2, 3}, kept[i]:totable()) end
  end)

  it("keeps the heap flat in a loop that drops nothing but expressions", function()
    local output = support.output [[
      local x = require "opencl.array".new("float", {1, 2, 3})
      collectgarbage "incremental"
      local most = 0
      for _ = 1, 300000 do
        local _ = x + x
        most = math.max(most, collectgarbage "count")
      end
      print(most)]]
    assert.is_true(tonumber(output) < 1024, output)
  end)

  it("does not hand out memory that another queue has yet to read", function()
    local other, flag, kept = cl.queue(), cl.buffer("int", 1), cl.buffer("int", 1000)
    local x = array.full("int", 1000, 1):eval()
    support.slow_store(flag, 1, {queue = other})
    x.buffer:copy_to(kept, {queue = other})
    x:release()
    collectgarbage()
    for _ = 1, 4 do assert.equal(2, array.full("int", 1000, 2)[1000]) end
    assert.equal(("i4"):pack(1):rep(1000), kept:read_string())
  end)

  it("is emptied when an allocation fails", function()
    local layer = support.layer()
    array.zeros("uchar", 8 * MIB):eval():release()
    cl.finish()
    assert.is_true(cl.memory_stats().pooled_bytes >= 8 * MIB)
    layer.cap(layer.bytes() + MIB)
    assert.equal(7, array.full("uchar", 5 * MIB, 7)[-1])
    assert.is_true(cl.memory_stats().pooled_bytes < 8 * MIB)
  end)

  it("keeps a loop of large dropped results within a few, in both collector modes", function()
    support.needs "speed"
    for _, mode in ipairs{"incremental", "generational"} do
      local most = support.output(([[
        local cl, array = require "opencl", require "opencl.array"
        collectgarbage "%s"
        local most = 0
        for i = 1, 24 do
          assert(array.full("int", (16 << 20) + i * 4096, i)[-1] == i)
          local stats = cl.memory_stats()
          most = math.max(most, stats.live_bytes + stats.pooled_bytes)
        end
        print(most)]]):format(mode))
      local results = cl.current_device().type == "gpu" and 18 or 6
      assert.is_true(tonumber(most) <= results * 64 * MIB, most)
    end
  end)
end)
