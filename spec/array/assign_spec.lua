local cl = require "opencl"
local array = require "opencl.array"
local model = require "spec.array.model"
local support = require "spec.support"

local raises = support.raises

describe("changing an array", function()
  it("sets elements and rows from numbers, tables and arrays", function()
    local x = array.zeros("int", {4, 2})
    x[1], x[2], x[-1] = 7, {1, 2}, array.new("int", {8, 9})
    x[3][2] = 5
    x:set(-1, 1, 6)
    assert.same({{7, 7}, {1, 2}, {0, 5}, {6, 9}}, x:totable())
  end)

  it("assigns with broadcasting and conversion, and returns the array", function()
    local x = array.zeros("int", {2, 2})
    assert.equal(x, x:assign(array.new("float", {1.9, -2.9})))
    assert.same({{1, -2}, {1, -2}}, x:totable())
    assert.same({{3, 3}, {3, 3}}, x:assign(3):totable())
  end)

  it("keeps views, buffers and the array together through a whole assign", function()
    local x = array.new("int", {1, 2, 3})
    local tail, buffer = x:slice{2, 3}, x.buffer
    x:assign(x + x)
    assert.same({{4, 6}, {2, 4, 6}}, {tail:totable(), buffer:read()})
    tail[1] = 0
    assert.same({2, 0, 6}, x:totable())
  end)

  it("adds a matrix to its own transpose", function()
    for _, n in ipairs{17, 33} do
      local x, m = model.pair("int", {n, n}, function() return math.random(99) end)
      x:assign(x + x:transpose())
      model.check(model.map(function(a, b) return a + b end, m, model.transpose(m, {2, 1})), x)
    end
  end)

  it("adds a shifted view into itself, and copies one over itself", function()
    local n = support.has "speed" and 50001 or 301
    local x, m = model.pair("int", {n}, function() return math.random(99) end)
    local head, tail = {1, n - 1}, {2, n}
    x:slice(tail):assign(x:slice(tail) + x:slice(head))
    model.assign(model.slice(m, tail),
      model.map(function(a, b) return a + b end, model.slice(m, tail), model.slice(m, head)))
    model.check(m, x)
    x:slice(tail):assign(x:slice(head))
    model.assign(model.slice(m, tail), model.slice(m, head))
    model.check(m, x)
  end)

  it("does nothing to an empty one", function()
    local x = array.zeros("int", {0, 3})
    assert.same({0, 3}, x:assign(x + array.ones("int", 3)).shape)
  end)

  it("shows both sides of a mistake, and changes nothing", function()
    local x = array.new("uchar", {{1, 2, 3}})
    raises(function() x:assign(array.zeros("uchar", {2, 3})) end, "{2, 3}", "{1, 3}")
    raises(function() x[1] = {1, 2} end, "{2}", "{3}")
    raises(function() x[2] = 0 end, 2, 1)
    raises(function() x:set(1, 1, 256) end, 256, 255)
    raises(function() x:set(1, 1, 0.5) end, 0.5)
    raises(function() x:set(1, 0) end, "{1, 3}")
    raises(function() x:assign "1" end, "value")
    raises(function() x.shape = {3} end, "shape")
    raises(function() x:assign(array.zeros("uchar", 3, {context = cl.context()})) end, "context")
    assert.same({{1, 2, 3}}, x:totable())
  end)
end)
