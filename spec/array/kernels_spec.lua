local cl = require "opencl"
local array = require "opencl.array"
local support = require "spec.support"

describe("a kernel given an array", function()
  local function add(x, amount) support.common().add(1, x, x.size, amount) end

  it("evaluates it, and writes to it", function()
    local x = array.new("int", {1, 2, 3})
    local y = x + x
    support.common().blend(1, x + x, y, 3)
    assert.same({8, 16, 24}, y:totable())
  end)

  it("reaches a row at any offset", function()
    local x = array.new("int", {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}})
    add(x[2], 10)
    assert.same({{1, 2, 3}, {14, 15, 16}, {7, 8, 9}}, x:totable())
  end)

  it("sees a strided view in its own order, and has it copied back", function()
    local x = array.new("int", {{1, 2, 3}, {4, 5, 6}})
    local before = x:copy()
    support.common().blend(1, x:slice(true, 1), x:slice({2, 1, -1}, 3), 2)
    assert.same({{1, 2, 3 * 3 + 4}, {4, 5, 6 * 3 + 1}}, x:totable())
    assert.same({{1, 2, 3}, {4, 5, 6}}, before:totable())
  end)

  it("takes one view twice, but no other overlap with a written one", function()
    local x = array.new("int", {1, 2, 3, 4, 5})
    support.common().blend(1, x:slice{1, 5, 2}, x:slice{1, 5, 2}, 3)
    assert.same({4, 2, 12, 4, 20}, x:totable())
    support.raises(function() support.common().blend(1, x:slice{1, 5, 2}, x:slice{2, 4}, 3) end,
      "overlap")
  end)

  it("checks its type, context and life", function()
    local released = array.zeros("int", 1)
    released:release()
    support.raises(function() add(array.zeros("float", 1), 1) end, "float", "int")
    support.raises(function() add(array.zeros("int", 1, {context = cl.context()}), 1) end,
      "context")
    support.raises(function() support.common().add(1, released, 1, 1) end, "released")
  end)
end)
