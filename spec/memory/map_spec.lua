local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

describe("a map", function()
  it("shows earlier commands, and its writes reach later ones", function()
    local buffer = cl.buffer("int", {1, 2, 3})
    support.slow_store(buffer:sub(2), 5, {queue = cl.queue()})
    do
      local host <close> = buffer:sub(2):map "rw"
      assert.same({5, 3}, host:totable())
      host[2] = 6
    end
    assert.same({1, 5, 6}, buffer:read{queue = cl.queue()})
  end)

  it("for writing keeps what it does not write", function()
    local buffer = cl.buffer("int", {1, 2})
    local host = buffer:map "w"
    host[1] = 9
    host:release()
    assert.same({9, 2}, buffer:read())
  end)

  it("that fails to end makes reads an error until the memory is written again", function()
    support.layer()
    -- In a child, since Oclgrind would take the next buffer at that address to be mapped.
    assert.equal("CL_MAP_FAILURE\t2", support.output [[
      local buffer = require "opencl".buffer("int", 1)
      local host = buffer:map "w"
      require "spec.layer".fail_call(1, {call = "clEnqueueUnmap"})
      host:release()
      local _, problem = pcall(buffer.read, buffer)
      buffer:fill(2)
      print(problem.name, buffer:read()[1])]])
  end)

  it("for reading refuses writes", function()
    local host <close> = cl.buffer("int", {1}):map "r"
    raises(function() host[1] = 2 end, "read")
    raises(function() host:sub(1):fill(2) end, "read")
    raises(function() cl.buffer("int", 1):read_into(host) end, "read")
  end)

  it("makes commands on its memory an error, and no others", function()
    local buffer = cl.buffer("int", 4)
    local _ <close> = buffer:sub(1, 2):map "rw"
    raises(function() buffer:read() end, "mapped")
    raises(function() buffer:sub(2, 3):fill(1) end, "mapped")
    raises(function() cl.buffer("int", 1):copy_to(buffer) end, "mapped")
    raises(function() support.common().add(1, buffer, 1, 1) end, "mapped")
    raises(function() buffer:map "rw" end, "mapped")
    buffer:sub(3):fill(7)
    assert.same({7, 7}, buffer:sub(3):read())
  end)

  it("takes its ranges with it when it ends", function()
    local host = cl.buffer("int", 4):map "rw"
    local range = host:sub(2)
    host:release()
    raises(function() return range[1] end, "released")
  end)

  it("ends when collected, and keeps its buffer until then", function()
    local buffer = cl.buffer("int", 1)
    buffer:map("w")[1] = 3
    local orphan = cl.buffer("int", {4}):map "r"
    collectgarbage()
    collectgarbage()
    assert.same({3, 4}, {buffer:read()[1], orphan[1]})
  end)

  it("serves in a transfer to or from the rest of its own buffer", function()
    local buffer = cl.buffer("int", {1, 2, 3})
    do
      local host <close> = buffer:sub(1, 1):map "rw"
      buffer:sub(2, 2):write(host)
      buffer:sub(3, 3):read_into(host)
    end
    assert.same({3, 1, 3}, buffer:read())
  end)

  it("serves in a transfer that outlasts it", function()
    local source, target, queue = cl.buffer("int", 1), cl.buffer("int", 1), cl.queue()
    support.slow_store(source, 8, {queue = queue})
    do
      local host <close> = target:map "w"
      source:enqueue_read(host, {queue = queue})
    end
    assert.same({8}, target:read())
  end)
end)
