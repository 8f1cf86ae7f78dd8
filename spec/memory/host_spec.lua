local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

local foreign = require "spec.foreign"

describe("a host array", function()
  it("is indexed like a list", function()
    local host = cl.host("int", 3)
    host[1], host[-1], host[2.0] = 5, 7, 6
    local seen = {}
    for i, value in ipairs(host) do seen[i] = value end
    assert.same({5, 6, 7}, seen)
    assert.same({3, 7, "int", 12}, {#host, host[-1], host.type, host.byte_size})
    assert.is_nil(host[4])
    for _, index in ipairs{0, 5, -4, 1.5} do
      raises(function() return host[index] end, index)
      raises(function() host[index] = 1 end, index)
    end
    raises(function() host[4] = 1 end, 4, 3)
    raises(function() host[1] = nil end, "nil")
  end)

  it("is unchanged by a bad vector", function()
    local host = cl.host("int2", {{1, 2}})
    raises(function() host[1] = {8, "x"} end, "string")
    assert.same({{1, 2}}, host:totable())
  end)

  it("has ranges and views of the same memory", function()
    local host = cl.host("uchar", "abcdefghi")
    host:sub(2):view("int")[2] = 0x2e2e2e2e
    host:sub(1, 2):fill(("-"):byte())
    host:sub(3):write "X"
    assert.equal("--Xde....", host:tostring())
    host:sub(2):write(host:sub(1, 5))
    assert.equal("---Xde...", host:tostring())
    raises(function() host:sub(1, 10) end, 10, 9)
    raises(function() host:view "short" end, 9, 2)
    raises(function() host:sub(1, 2):write "abc" end, 3, 2)
  end)

  it("is a copy of the data that it was made from", function()
    local first = cl.host("int", {1})
    local second = cl.host("int", first)
    local buffer = cl.buffer("int", first)
    first[1] = 2
    assert.same({1, 1}, {second[1], buffer:read()[1]})
  end)

  it("starts as zeros and carries data when large", function()
    support.needs "speed"
    for _ = 1, 2 do
      local host <close> = cl.host("int", 2 ^ 21)
      assert.is_nil(host:tostring():find "[^\0]")
      host:fill(3)
      host[-1] = 4
      local _, back = cl.buffer("int", host):enqueue_read()
      assert.same({3, 4}, {back[1], back[-1]})
    end
  end)

  it("waits for a transfer into it before a read, and for any before a write", function()
    local buffer, host = cl.buffer("int", 2), cl.host("int", {1})
    support.slow_store(buffer, 8)
    buffer:sub(2):enqueue_write(host)
    host[1] = 2
    assert.same({8, 1}, buffer:read())
    support.slow_store(buffer, 9)
    buffer:sub(1, 1):enqueue_read(host)
    assert.equal(9, host[1])
  end)

  it("can be read while a transfer reads it", function()
    local buffer, host = cl.buffer("int", 1), cl.host("int", {4})
    local gate <close> = cl.user_event()
    buffer:enqueue_write(host, {after = gate})
    assert.equal(4, host[1])
  end)

  it("stays alive for a transfer, without blocking, when dropped or released", function()
    local first, second = cl.buffer("uchar", 2 ^ 20), cl.buffer("uchar", 2 ^ 20)
    local gate <close>, released = cl.user_event(), cl.host("uchar", ("b"):rep(2 ^ 20))
    first:enqueue_write(cl.host("uchar", ("a"):rep(2 ^ 20)), {after = gate})
    second:enqueue_write(released)
    first:enqueue_read()
    released:release()
    collectgarbage()
    collectgarbage()
    local fresh = cl.host("uchar", ("c"):rep(2 ^ 20))
    gate:complete()
    assert.is_nil(first:read_string():find "[^a]")
    assert.is_nil(second:read_string():find "[^b]")
    assert.is_nil(fresh:tostring():find "[^c]")
  end)
end)

describe("foreign host memory", function()
  it("gets our address", function()
    local host = cl.host("uchar", "abcd")
    assert.equal("cd", foreign.peek(host:sub(3).pointer, 2))
  end)

  it("is used in place, and its owner kept as long as anything needs it", function()
    local owners, pointer = setmetatable({}, {__mode = "v"}), nil
    local range = (function()
      local owner
      owner, pointer = foreign.block "abcd"
      owners[1] = owner
      return cl.host("uchar", 4, {pointer = pointer, owner = owner}):sub(3)
    end)()
    collectgarbage()
    cl.buffer("uchar", "XY"):read_into(range)
    assert.equal("abXY", foreign.peek(pointer, 4))

    local gate <close>, buffer = cl.user_event(), cl.buffer("uchar", 2)
    buffer:enqueue_write(range, {after = gate})
    range = nil -- luacheck: ignore 311
    collectgarbage()
    collectgarbage()
    assert.is_not_nil(owners[1])
    gate:complete()
    assert.equal("XY", buffer:read_string())
    for _ = 1, 3 do
      cl.memory_stats()
      collectgarbage()
    end
    assert.is_nil(owners[1])
  end)

  it("needs a real pointer and a length", function()
    local _, pointer = foreign.block "abcd"
    raises(function() cl.host("int", 1, {pointer = 1234}) end, "pointer")
    raises(function() cl.host("int", {1}, {pointer = pointer}) end, "length")
  end)
end)
