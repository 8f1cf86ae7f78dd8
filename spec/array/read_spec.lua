local cl = require "opencl"
local array = require "opencl.array"
local commands = require "spec.array.commands"
local support = require "spec.support"

local raises = support.raises

local function counting(...)
  local size = 1
  for _, length in ipairs{...} do size = size * length end
  return array.new("int", support.list(size, function(i) return i end), {...})
end

describe("looking at an array", function()
  it("indexes from either end, and works with ipairs", function()
    local x, rows = counting(2, 3), {}
    assert.same({6, 4, 3, 2}, {x:get(2, 3), x:get(-1, 1), x[1][-1], x[-2][2.0]})
    for i, row in ipairs(x) do rows[i] = row:totable() end
    assert.same({{1, 2, 3}, {4, 5, 6}}, rows)
  end)

  it("gives integers, floats and booleans by type", function()
    assert.equal("integer", math.type(array.new("uchar", {1})[1]))
    assert.equal("float", math.type(array.new("float", {1})[1]))
    assert.is_false(array.new("bool", {0})[1])
  end)

  it("shows the index and the length when out of range", function()
    local x = counting(5, 3)
    raises(function() return x[7] end, 7, 5)
    raises(function() return x[0] end, 0, 5)
    raises(function() return x[1.5] end, 1.5)
    raises(function() return x:get(1, -4) end, -4, 3)
    raises(function() return x:get(1) end, "{5, 3}", 2, 1)
    raises(function() return #x:slice(1, 1) end, ":get")
    raises(function() return x.shap end, "shap")
  end)

  it("prints as NumPy does", function()
    assert.equal("array int {2, 1, 5}\n[[[ 1  2  3  4  5]]\n\n [[ 6  7  8  9 10]]]",
      tostring(counting(2, 1, 5)))
    assert.equal("array float {4}\n[  1.  0.1  nan -inf]",
      tostring(array.new("float", {1, 0.1, 0 / 0, -math.huge})))
    assert.equal("array bool {2}\n[ true false]", tostring(array.new("bool", {true, false})))
    assert.equal("array ulong {1}\n[18446744073709551615]", tostring(array.new("ulong", {-1})))
    assert.equal("array int {0, 3}\n[]", tostring(counting(0, 3)))
    assert.equal("array int {}\n1", tostring(counting()))
  end)

  it("wraps long lines, and elides a large array", function()
    for line in tostring(counting(1000)):gmatch "[^\n]+" do assert.is_true(#line <= 76) end
    assert.equal("array int {1001}\n[   1    2    3 ...  999 1000 1001]", tostring(counting(1001)))
    assert.equal("array int {2, 300000}\n[[     1      2      3 ... 299998 299999 300000]\n"
      .. " [300001 300002 300003 ... 599998 599999 600000]]", tostring(counting(2, 300000)))
  end)

  it("offers every method as a function of the module", function()
    local x = counting(2)
    for _, name in ipairs{"get", "totable", "slice", "assign", "sqrt", "lt", "sum", "release"} do
      assert.is_function(array[name])
      assert.equal(array[name], x[name])
    end
  end)
end)

describe("reading elements in a loop", function()
  local N = 50000

  local function reads(fn) return commands.count(fn).transfer end

  -- Reads element 7 until it takes no command.
  local function warm(x)
    for _ = 1, 50 do assert.equal(7, x[7]) end
    assert.equal(0, reads(function() assert.equal(7, x[7]) end))
    return x
  end

  it("takes few commands, in any order and through any view", function()
    local random = support.random(1)
    for name, right in pairs{
      sequential = function(x, i) return x[i] == i end,
      backwards = function(x, i) return x:slice{-1, 1, -1}[i] == N + 1 - i end,
      random = function(x) local i = random(N) return x[-i] == N + 1 - i end,
      rows = function(x, i)
        return x:reshape{-1, 100}[(i - 1) // 100 + 1][(i - 1) % 100 + 1] == i
      end,
      columns = function(x, i)
        local row, column = (i - 1) % 25, (i - 1) // 25
        return x:reshape{25, -1}:get(row + 1, column + 1) == row * 2000 + column + 1
      end,
    } do
      local x = counting(N)
      assert(reads(function()
        for i = 1, N do assert(right(x, i), name) end
      end) < 150, name)
    end
  end)

  it("gives each type's own values", function()
    for type, values in pairs{bool = {true, false}, char = {-128, 127}, ushort = {65535, 1},
      ulong = {-1, 2}, float = {0.5, -math.huge}} do
      local x = array.new(type, values)
      for _ = 1, 4 do assert.same(values, {x[1], x:get(2)}) end
    end
  end)

  it("still refuses a wrong position or a released buffer", function()
    local x = warm(counting(10))
    for _, position in ipairs{0, 12, -11, 1.5, math.mininteger} do
      raises(function() return x[position] end, "index")
      raises(function() return x:get(position) end, "index")
    end
    raises(function() return x:get "1" end, "integer")
    assert.is_nil(x[11])
    local buffer = cl.buffer("int", x:totable())
    x = warm(array.wrap(buffer))
    buffer:release()
    raises(function() return x[7] end, "released")
  end)

  it("moves one element at a time between writes", function()
    local x = counting(N)
    local counts = commands.count(function()
      for i = 1, 20 do x[i], x[-i] = x[-i], x[i] end
    end)
    assert.is_true(counts.bytes <= 80 * 4, counts.bytes)
    assert.same({N, 20}, {x[1], x[-20]})
  end)

  it("computes a large deferred value after a few", function()
    support.needs "speed"
    local x = array.range("int", 1, 1 << 20):eval():copy()
    assert.is_true(reads(function()
      for i = 1, 1000 do assert(x[i] == i) end
    end) < 100)
  end)

  it("keeps at most 64 MiB on the host, until memory is trimmed", function()
    support.needs "speed"
    local x = array.range("int", 1, 20 << 20):eval()
    local function visit(first, last)
      return reads(function()
        for i = first, last, 256 do assert(x[i] == i) end
      end)
    end
    assert.is_true(visit(1, #x) < 400)
    assert.equal(0, visit(5 << 20, #x))
    assert.is_true(visit(1, 1) > 0)
    cl.trim_memory()
    assert.is_true(visit(#x, #x) > 0)
  end)

  for name, write in pairs{
    ["an element"] = function(x) x[7] = 8 end,
    ["all of it"] = function(x) x:assign(x + 1) end,
    ["a view"] = function(x) x:slice{2, -2}:assign(x:slice{2, -2} + 1) end,
    ["a shifted view"] = function(x) x:slice{1, -2}:assign(x:slice{2, -1} * 1) end,
    ["put"] = function(x) x:put(array.new("int", {7}), 8) end,
    ["a kernel"] = function(x) support.common().add(1, x, 10, 1) end,
    ["a strided kernel"] = function(x) support.common().add(1, x:slice{1, 9, 2}, 5, 1) end,
    ["its buffer"] = function(x) x.buffer:sub(7, 7):write{8} end,
    ["another array of its buffer"] = function(x)
      local other = array.wrap(x.buffer)
      other:assign(other + 1)
    end,
    ["a map"] = function(x)
      local map <close> = x.buffer:map "rw"
      map[7] = 8
      raises(function() return x[7] end, "mapped")
    end,
    ["a map of a part"] = function(x)
      local map <close> = x.buffer:sub(7, 8):map "w"
      for _ = 1, 5 do assert.equal(6, x[6]) end
      map[1] = 8
    end,
    ["another queue"] = function(x)
      support.slow_store(x.buffer:sub(7), 8, {queue = cl.queue()})
    end,
  } do
    it("sees a write by " .. name, function()
      local x = warm(counting(10))
      write(x)
      for _ = 1, 5 do assert.same({8, 8}, {x[7], x:get(7)}) end
    end)
  end

  it("asks the device each time for memory that other code may write", function()
    local x = warm(counting(10))
    assert.is_userdata(x.buffer.handle)
    assert.equal(10, reads(function()
      for i = 1, 10 do assert.equal(i, x[i]) end
    end))
    support.needs "svm"
    x = array.wrap(cl.svm("int", x:totable()))
    assert.equal(10, reads(function()
      for i = 1, 10 do assert.equal(i, x[i]) end
    end))
  end)

  it("reports a failed write, and still reads the elements beside it", function()
    if cl.current_device().quirks.failures_spread then
      pending "the layer's failures do not spread"
    end
    local x, queue = warm(counting(10)), cl.queue()
    support.layer().fail_command(1)
    x.buffer:sub(7, 7):fill(8, {queue = queue})
    for _ = 1, 5 do assert.equal(6, x[6]) end
    for _ = 1, 5 do raises(function() return x[7] end, "failed") end
  end)

  it("does not wait for a write beside the element", function()
    local x = counting(10)
    local gate <close> = cl.user_event()
    x.buffer:sub(7, 7):fill(8, {queue = cl.queue(), after = gate})
    for _ = 1, 5 do assert.equal(6, x[6]) end
    gate:complete()
    assert.equal(8, x[7])
  end)
end)
