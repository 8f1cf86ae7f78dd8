local array = require "opencl.array"
local model = require "spec.array.model"
local support = require "spec.support"

local raises = support.raises

describe("views", function()
  it("slice by positions, ranges, steps and open ends", function()
    local x = array.new("int", {{1, 2, 3, 4}, {5, 6, 7, 8}})
    assert.same({2, 6}, x:slice(true, 2):totable())
    assert.same({{6, 7}}, x:slice({2, 2}, {2, -2}):totable())
    assert.same({8, 6}, x:slice(-1, {-1, 1, -2}):totable())
    assert.same({4, 3, 2, 1}, x:slice(1, {nil, nil, -1}):totable())
    assert.same({3, 4}, x:slice(1, {3}):totable())
    assert.same({2, 0}, x:slice(true, {5, 4}).shape)
    assert.same({{1, 5}, {2, 6}, {3, 7}, {4, 8}}, x:transpose():totable())
  end)

  it("of views agree with plain Lua, and write through", function()
    local random = support.random(1)
    local function any_slice(x, m)
      local picks = support.list(#m.shape, function(axis)
        local first, last = random(m.shape[axis]), random(m.shape[axis])
        if random(8) == 1 then return first end
        return random(2) == 1 and {1, m.shape[axis]}
          or {first, last, random(3) * (first > last and -1 or 1)}
      end)
      return x:slice(table.unpack(picks)), model.slice(m, table.unpack(picks))
    end
    local function any_transpose(x, m)
      local axes = {}
      for axis = 1, #m.shape do table.insert(axes, random(axis), axis) end
      return x:transpose(axes), model.transpose(m, axes)
    end
    -- Splitting an axis, or adding one of length 1, never takes a copy.
    local function any_split(x, m)
      local shape, axis = {table.unpack(m.shape)}, random(#m.shape + 1)
      if #shape == 8 then return x, m end
      local factor = (shape[axis] or 1) % 2 == 0 and 2 or 1
      if factor == 2 then shape[axis] = shape[axis] // 2 end
      table.insert(shape, axis, factor)
      return x:reshape(shape), model.reshape(m, shape)
    end
    for round = 1, 150 do
      local shape = support.list(random(4), function() return random(6) end)
      local base, whole = model.pair("int", shape, function() return random(1000) end)
      local x, m = base, whole
      for _ = 1, 4 do
        x, m = random.pick{any_slice, any_transpose, any_split}(x, m)
        model.check(m, x, "round " .. round)
      end
      local last = {table.unpack(m.shape)}
      last[#last + 1], m.cells[#m.cells][1] = -1, -1
      x:set(table.unpack(last))
      model.check(whole, base, "round " .. round)
    end
  end)

  it("reshape by copying only where no strides will do", function()
    local x = array.new("int", {{{1, 2, 3}, {4, 5, 6}}, {{7, 8, 9}, {10, 11, 12}}})
    local merged, copied = x:slice(true, true, {1, 2}):reshape{-1, 2}, x[1]:transpose():reshape(-1)
    x:set(1, 2, 1, 0)
    assert.same({{1, 2}, {0, 5}, {7, 8}, {10, 11}}, merged:totable())
    assert.same({1, 4, 2, 5, 3, 6}, copied:totable())
  end)

  it("outlive the array that they came from", function()
    local x = array.new("int", {{1, 2}, {3, 4}})
    local row = x[2]
    x:release()
    assert.same({3, 4}, row:totable())
    raises(function() return x[2] end, "released")
  end)

  it("take a range from any kind of table, and nothing else from it", function()
    local x = array.new("int", {1, 2, 3, 4, 5})
    assert.same({2, 4}, x:slice(setmetatable({2}, {__index = {[3] = 2}})):totable())
    assert.same({5, 3, 1}, x:slice{[3] = -2.0}:totable())
    local wrong = {{1, 2, step = 2}, {1, 2, 1, 1}, {[0] = 1}, {"1"}, {1.5}, {1, 2, 1 << 62}}
    for _, range in ipairs(wrong) do
      raises(function() x:slice(range) end)
    end
  end)

  it("and operators raise or finish when a finalizer releases their operand", function()
    for _, use in ipairs{
      function(x) return x:slice{1, 1} end,
      function(x) return x[1] end,
      function(x) return x + x end,
    } do
      local whole = array.new("float", {{1, 2}})
      for _ = 1, 20 do
        local x = whole:slice()
        setmetatable({}, {__gc = function() x:release() end})
        local ok, result
        repeat ok, result = pcall(use, x) until not ok
        assert.matches("released", result)
      end
    end
  end)

  it("and operators on floats make no protected call", function()
    local x, calls = array.new("float", {{1, 2}, {3, 4}}), 0
    local sethook, _ = debug.sethook, x + x
    collectgarbage "stop"
    sethook(function() calls = calls + 1 end, "c")
    local y = (2 * x[1] - x:slice(2, {1, -1})):abs()
    sethook()
    collectgarbage "restart"
    assert.equal(8, calls) -- five functions, two lookups of methods, and sethook
    assert.same({1, 0}, y:totable())
  end)

  it("show both sides of a mistake", function()
    local x = array.zeros("int", {5, 3})
    raises(function() x:slice(true, {2, 7}) end, 7, "axis 2", 3)
    raises(function() x:slice{4, 2} end, 4, 2, 5)
    raises(function() x:slice{1, 2, 0} end, "step")
    raises(function() x:slice(1, 1, 1) end, 3, "{5, 3}")
    raises(function() x:slice(false) end, "item 1", "true")
    raises(function() x:slice{step = 2} end, "step")
    raises(function() x:reshape{4, 4} end, "{5, 3}", "{4, 4}")
    raises(function() x:reshape{-1, 2} end, 15, 2)
    raises(function() x:reshape{-1, -1} end, "one", "-1")
    raises(function() x:transpose{1, 1} end, "twice")
    raises(function() x:transpose{1, 4} end, 4, "{5, 3}")
    raises(function() x:transpose{1} end, 1, "{5, 3}")
  end)
end)
