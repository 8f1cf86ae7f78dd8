local cl = require "opencl"
local array = require "opencl.array"
local support = require "spec.support"

local raises = support.raises

-- Filled in order, so that Lua's length stops at the hole.
local function with_hole(a, b)
  local list = {}
  list[1], list[3] = a, nil
  list[3] = b
  assert.equal(1, #list)
  return list
end

describe("a list with a hole, or an entry at 0,", function()
  it("is refused wherever a list is taken", function()
    local buffer, host, x = cl.buffer("int", 4), cl.host("int", 4), array.new("int", {1, 2, 3})
    local event, saxpy, floats = cl.marker(), support.common().saxpy, cl.buffer("float", 1)
    local Pair = cl.struct("Pair", {{"one", "int", 1}})
    for _, case in ipairs{
      {1, function(list) cl.buffer("int", list) end},
      {1, function(list) cl.host("int", list) end},
      {1, function(list) buffer:write(list) end},
      {1, function(list) host:write(list) end},
      {1, function(list) cl.host(Pair, {{one = list}}) end},
      {1, function(list) array.new("int", list) end},
      {1, function(list) array.new("int", {{1}, list}) end},
      {{1}, function(list) array.new("int", list) end},
      {1, function(list) x:assign(list) end},
      {1, function(list) x:take(list) end},
      {1, function(list) array.zeros("int", list) end},
      {1, function(list) x:transpose(list) end},
      {1, function(list) saxpy(list, 1, floats, floats) end},
      {1, function(list) buffer:read{rect = {size = list}} end},
      {x, function(list) array.concat(list) end},
      {event, function(list) cl.wait(list) end},
      {event, function(list) buffer:fill(0, {after = list}) end},
      {buffer, function(list) cl.migrate(list) end},
      {cl.current_device(), function(list) cl.context(list) end},
      {"", function(list) cl.program(list) end},
      {"-w", function(list) cl.program("", {options = list}) end},
      {{"a", "int"}, function(list) cl.struct("S", list) end},
    } do
      local item, call = case[1], case[2]
      raises(function() call(with_hole(item, item)) end, "item 2 of 3 is nil")
      raises(function() call{[0] = item, item} end, "entry at 0")
    end
  end)

  it("is told from a whole one however it was built", function()
    local random = support.random(11)
    for _ = 1, 3000 do
      local length = random.pick{random(40), random(300), (1 << random(4, 10)) + random(-2, 20)}
      local keys = support.list(length, function(i) return i end)
      local stray = random(3) > 1
        and random.pick{0, -1, 1.5, length + random(2, 9), random(2, 9) * length + 2}
      if stray then table.insert(keys, random.pick{1, random(length), length + 1}, stray) end
      for _ = 1, random(0, 1) * random(5) do
        table.insert(keys, random(#keys), "name" .. random(99))
      end
      local list, order = {}, random(3)
      for i = 1, #keys do
        if order == 3 then
          local other = random(i, #keys)
          keys[i], keys[other] = keys[other], keys[i]
        end
        list[keys[order == 2 and #keys + 1 - i or i]] = 1
      end
      local ok, result = pcall(cl.host, "char", list)
      assert.same({length, stray, not stray}, {length, stray, ok and #result == length})
    end
  end)

  it("includes one that table.pack counted, and one with only names", function()
    raises(function() cl.host("int", table.pack(1, 2, nil)) end, "item 3 of 3")
    raises(function() array.new("float", {x = 1}) end, '"x"')
    assert.same({{1, 2}, {}}, {cl.host("int", table.pack(1, 2)):totable(),
      cl.host("int", table.pack()):totable()})
  end)

  it("leaves a table with its own length to say what it holds", function()
    local sparse = setmetatable({[3] = 7},
      {__len = function() return 3 end, __index = function() return 0 end})
    assert.same({0, 0, 7}, cl.host("int", sparse):totable())
  end)
end)
