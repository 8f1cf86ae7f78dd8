local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

local MB = 1 << 20

describe("memory_stats", function()
  it("follows bytes and objects", function()
    local before = cl.memory_stats()
    local buffer = cl.buffer("float", MB, {init = false})
    local during = cl.memory_stats()
    assert.equal(before.live_bytes + 4 * MB, during.live_bytes)
    assert.equal((before.objects.buffer or 0) + 1, during.objects.buffer)
    cl.finish()
    buffer:release()
    local after = cl.memory_stats()
    assert.equal(before.live_bytes, after.live_bytes)
    assert.is_true(after.peak_bytes >= during.live_bytes)
    assert.is_number(after.pooled_bytes)
  end)
end)

describe("the collector", function()
  local churn = [[
    local cl, mode, make = require "opencl", ...
    collectgarbage(mode)
    cl.buffer("float", 1):read()
    local kept, before = {}, require "spec.process".peak_bytes()
    for i = 1, %d do
      kept[i %% 16] = cl[make]("float", 2 ^ 20)
      kept[i %% 16]:fill(1)
    end
    cl.finish()
    print(math.max(cl.memory_stats().peak_bytes, require "spec.process".peak_bytes() - before))]]

  for _, case in ipairs{{"generational", "buffer"}, {"incremental", "buffer"},
                        {"generational", "host"}} do
    it(("keeps up with dropped memory when %s: %s"):format(table.unpack(case)), function()
      support.needs "speed"
      local grown = tonumber(support.output(churn:format(500), {args = case}))
      assert.is_true(grown < 500 * MB, grown // MB .. " MB")
    end)
  end

  it("is left alone when stopped", function()
    support.needs "speed"
    collectgarbage "stop"
    finally(function() collectgarbage "restart" end)
    local witness = setmetatable({{}}, {__mode = "v"})
    for _ = 1, 10 do
      cl.buffer("byte", 64 * MB, {init = false})
    end
    assert.is_not_nil(witness[1])
    assert.is_false(collectgarbage "isrunning")
  end)

  it("is called on when the device is full", function()
    support.needs "speed"
    local layer = support.layer()
    layer.cap(layer.bytes() + 10 * MB)
    for i = 1, 20 do
      cl.buffer("int", MB):fill(i)
    end
    local kept = {cl.buffer("int", MB), cl.buffer("int", MB)}
    local problem = raises(function() cl.buffer("int", MB) end)
    assert.equal("CL_MEM_OBJECT_ALLOCATION_FAILURE", problem.name)
    kept[1]:release()
    assert.same({0}, cl.buffer("int", MB):sub(-1):read())
  end)
end)
