local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

local function digits() return cl.buffer("int", {1, 2, 3, 4, 5, 6, 7, 8}) end

describe("a new buffer", function()
  it("is made from a table, a string, a host array or a length", function()
    for _, data in ipairs{{1, 2}, string.pack("ff", 1, 2), cl.host("float", {1, 2})} do
      local buffer = cl.buffer("float", data)
      assert.same({1, 2}, buffer:read())
      assert.same({2, "float", 8, "rw"}, {#buffer, buffer.type, buffer.byte_size, buffer.access})
    end
    assert.equal(1000, #cl.buffer("float", 1e3, {init = false}))
    assert.matches("float", tostring(cl.buffer("float", 1)))
  end)

  it("holds zeros, even in memory that was just used", function()
    for _ = 1, 3 do
      local buffer <close> = cl.buffer("uchar", 100003)
      assert.is_nil(buffer:read_string():find "[^\0]")
      buffer:fill(255)
      cl.finish()
    end
  end)

  it("has an access that binds kernels, not the host", function()
    for given, shown in pairs{r = "r", w = "w", rw = "rw", wr = "rw"} do
      local buffer = cl.buffer("int", 1, {access = given})
      buffer:write{3}
      assert.same({shown, 3}, {buffer.access, buffer:read()[1]})
    end
  end)

  it("refuses data that is not data", function()
    raises(function() cl.buffer("int", -1) end, -1)
    raises(function() cl.buffer("int", 1.5) end, "1.5")
    raises(function() cl.buffer("int", "abcde") end, 5, 4)
    raises(function() cl.buffer("int", true) end, "true")
    raises(function() cl.buffer "int" end)
    raises(function() cl.buffer("int", cl.host("float", 1)) end, "int", "float")
  end)
end)

describe("a range or view", function()
  it("counts from 1, inclusively, or from the end", function()
    local buffer = digits()
    assert.same({2, 3}, buffer:sub(2, 3):read())
    assert.same({7, 8}, buffer:sub(-2):read())
    assert.same({4, 5}, buffer:sub(2, -2):sub(3, 4.0):read())
    assert.same({}, buffer:sub(9, 8):read())
    assert.equal(0, #buffer:sub(1, 0))
    assert.same({12, 8}, {buffer:sub(2):sub(3, 4).byte_offset, buffer:sub(3, 4).byte_size})
  end)

  it("is never clamped", function()
    local buffer = digits()
    raises(function() buffer:sub(1, 9) end, 9, 8)
    raises(function() buffer:sub(-9) end, 9, 8)
    raises(function() buffer:sub(0) end, 0)
    raises(function() buffer:sub(5, 2) end, 5, 2)
    raises(function() buffer:sub(2, 3):sub(1, 3) end, 3, 2)
    raises(function() buffer:sub(math.mininteger, math.maxinteger) end)
    raises(function() buffer:sub "1" end, "string")
    raises(function() buffer:sub(1.5) end)
  end)

  it("is the same memory as another type, at any offset", function()
    local bytes = cl.buffer("byte", 9)
    bytes:sub(2):view("float"):fill(1.5)
    assert.equal("\0" .. string.pack("ff", 1.5, 1.5), bytes:read_string())
    assert.same({{1, 2, 3, 4}, {5, 6, 7, 8}}, digits():view("int4"):read())
    raises(function() bytes:view "int" end, 9, 4)
  end)
end)

describe("a transfer", function()
  it("reads into a table or a host array", function()
    local into, host = {0, 0, 0, "kept"}, cl.host("int", {0, 0, 0, 9})
    digits():sub(1, 3):read_into(into)
    digits():sub(1, 3):read_into(host)
    assert.same({1, 2, 3, "kept"}, into)
    assert.same({1, 2, 3, 9}, host:totable())
    raises(function() digits():read_into(host) end, 8, 4)
    raises(function() digits():read_into(cl.host("float", 8)) end, "int", "float")
  end)

  it("fills the start from a shorter source, and refuses a longer one", function()
    local buffer = cl.buffer("int", {9, 9, 9, 9})
    buffer:write{1, 2, 3}
    buffer:write(string.pack("i4i4", 4, 5))
    cl.buffer("int", {6}):copy_to(buffer)
    assert.same({6, 5, 3, 9}, buffer:read())
    raises(function() buffer:write{1, 2, 3, 4, 5} end, 5, 4)
    raises(function() buffer:write(cl.host("int", 5)) end, 5, 4)
    raises(function() digits():copy_to(buffer) end, 8, 4)
  end)

  it("needs types that agree, or bytes, and one context", function()
    local floats, bytes = cl.buffer("float", 8), cl.buffer("byte", 32)
    raises(function() digits():copy_to(floats) end, "int", "float")
    digits():copy_to(bytes)
    bytes:copy_to(floats)
    assert.equal(digits():read_string(), floats:read_string())
    raises(function() bytes:copy_to(cl.buffer("byte", 32, {context = cl.context()})) end, "context")
  end)

  it("copies overlapping ranges like memmove", function()
    for from = 1, 4 do
      for to = 1, 4 do
        local buffer = digits()
        local expected = table.move(buffer:read(), from, from + 4, to)
        buffer:sub(from, from + 4):copy_to(buffer:sub(to))
        assert.same(expected, buffer:read())
      end
    end
  end)

  it("fills with an element of any size", function()
    local Odd = cl.struct("Odd", {{"a", "uchar", 3}})
    local Wide = cl.struct("Wide", {{"a", "int", 64}})
    local wide = {a = support.list(64, function(i) return i end)}
    for of_type, value in pairs{[Odd] = {a = {1, 2, 3}}, [Wide] = wide, int3 = {1, 2, 3}} do
      local buffer = cl.buffer(of_type, 1001)
      local zero = buffer:read()[1]
      buffer:sub(2, -2):fill(value)
      local expected = support.list(1001, function(i) return i % 1000 == 1 and zero or value end)
      assert.same(expected, buffer:read())
    end
  end)

  it("has a queued form that returns an event", function()
    local a, b, target = cl.buffer("int", 3), cl.buffer("int", 3), cl.host("int", 3)
    local events = {a:enqueue_fill(7), a:enqueue_write{1}, a:enqueue_copy_to(b)}
    local event, host = b:enqueue_read()
    assert.equal(target, select(2, b:enqueue_read(target)))
    cl.wait(events)
    event:wait()
    assert.same({{1, 7, 7}, {1, 7, 7}}, {host:totable(), target:totable()})
  end)

  it("captures a table or string before it returns", function()
    local first, second, values = cl.buffer("int", 2), cl.buffer("uchar", 50000), {1, 2}
    local gate <close> = cl.user_event()
    first:write(values, {after = gate})
    second:enqueue_write(("x"):rep(50000))
    values[1] = 9
    collectgarbage()
    local _ = ("y"):rep(50000)
    gate:complete()
    assert.same({1, 2}, first:read())
    assert.equal(("x"):rep(50000), second:read_string())
  end)

  it("does nothing when empty", function()
    local empty = cl.buffer("int", 0)
    empty:write{}
    empty:write ""
    empty:fill(1)
    empty:copy_to(digits())
    digits():write{}
    cl.wait{empty:enqueue_fill(1), empty:enqueue_write{}, cl.migrate{empty}, (empty:enqueue_read())}
    local map <close> = empty:map "rw"
    assert.same({0, 0}, {#empty, #map})
    assert.same({{}, ""}, {cl.buffer("int", {}):read(), digits():sub(3, 2):read_string()})
  end)

  it("moves a large table both ways", function()
    local values = support.list(300007, function(i) return i * 0.5 end)
    support.close(values, cl.buffer("float", values):read(), 0)
  end)
end)

describe("migration", function()
  it("keeps the contents", function()
    local a, b = digits(), digits()
    cl.migrate({a, b:sub(2, 3)}, {to = "host"}):wait()
    cl.migrate({a}, {to = "device"})
    cl.migrate({b:sub(1, 2)}, {discard = true})
    cl.migrate{}:wait()
    assert.same(digits():read(), a:read())
    assert.same({3, 4}, b:sub(3, 4):read())
    raises(function() cl.migrate{a, 5} end, 2)
  end)
end)
