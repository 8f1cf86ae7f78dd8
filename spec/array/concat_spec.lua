local array = require "opencl.array"
local cl = require "opencl"
local check = require "spec.array.scan_support".check
local support = require "spec.support"

describe("concat", function()
  it("joins along the first axis, into new memory", function()
    local x = array.new("int", {1, 2, 3})
    local joined, alone = array.concat{x, array.zeros("int", 0), x:slice{2, 3}}, array.concat{x}
    x[2] = 9
    check("int", {5}, {1, 2, 3, 2, 3}, joined)
    check("int", {3}, {1, 2, 3}, alone)
  end)

  it("joins views and deferred arrays along any axis", function()
    local x = array.new("int", {{1, 2}, {3, 4}})
    check("int", {2, 4}, {1, 2, 10, 30, 3, 4, 20, 40}, array.concat({x, x:transpose() * 10}, -1))
  end)

  it("promotes types as NumPy does", function()
    check("short", {2}, {-1, 255}, array.concat{array.new("char", {-1}), array.new("uchar", {255})})
    local parts = {array.zeros("short", 0), array.zeros("ushort", 0), array.zeros("float", 0)}
    check("float", {0}, {}, array.concat(parts))
  end)

  it("says which array does not fit", function()
    local x = array.zeros("int", {2, 3})
    support.raises(function() return array.concat{x, array.zeros("int", {2, 4})} end,
      "arrays[2]", "{2, 4}", "{2, 3}")
    support.raises(function() return array.concat{x, array.zeros("int", 2)} end, "{2}", "{2, 3}")
    support.raises(function() return array.concat{x, 5} end, "arrays[2]")
    support.raises(function() return array.concat({x}, 3) end, "axis", 3)
    support.raises(function() return array.concat{} end, "empty")
    support.raises(function()
      return array.concat{x, array.zeros("int", {2, 3}, {context = cl.context()})}
    end, "arrays[2]", "context")
  end)
end)
