local array = require "opencl.array"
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
