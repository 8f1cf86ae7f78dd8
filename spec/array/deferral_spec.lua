local cl = require "opencl"
local array = require "opencl.array"
local model = require "spec.array.model"
local support = require "spec.support"

local function add_one(x) support.common().add(1, x, 4, 1) end

-- Each gets an array of four ints, and the buffer of the same memory.
local WRITES = {
  ["assign"] = function(x) x:assign(x + x) end,
  ["an element's assignment"] = function(x) x[2] = 0 end,
  ["a write through a view"] = function(x) x:reshape{2, 2}[2] = 0 end,
  ["a kernel"] = add_one,
  ["a kernel on its buffer"] = function(_, buffer) add_one(buffer) end,
  ["a kernel on another queue"] = function(x) cl.with(cl.queue(), add_one, x) end,
  ["a write to its buffer"] = function(_, buffer) buffer:write{0, 0} end,
  ["a fill of some bytes"] = function(_, buffer) buffer:view "uchar":sub(5, 5):fill(9) end,
  ["a copy into its buffer"] = function(_, buffer) cl.buffer("int", 4):copy_to(buffer) end,
  ["a write to a map"] = function(_, buffer)
    local host <close> = buffer:map "w"
    host:fill(0)
  end,
}

local ORIGINS = {
  function() return array.new("int", {1, 2, 3, 4}) end,
  function() return array.wrap(cl.buffer("int", {1, 2, 3, 4})) end,
  function() return array.new("int", {0, 1, 1, 2}) + array.new("int", {1, 1, 2, 2}) end,
}

describe("an expression keeps its value through", function()
  for name, write in pairs(WRITES) do
    it(name, function()
      for _, origin in ipairs(ORIGINS) do
        local x = origin()
        local copy, buffer = x:copy(), x.buffer
        local doubled = x + x
        write(x, buffer)
        assert.same({{1, 2, 3, 4}, {2, 4, 6, 8}}, {copy:totable(), doubled:totable()})
        assert.not_same({1, 2, 3, 4}, x:totable())
      end
    end)
  end

  it("a bound kernel that runs again", function()
    local x = array.new("int", {1, 2})
    local step, seen = support.common().add:bind(1, x, 2, 1), {}
    for i = 1, 3 do
      seen[i] = x + x
      step()
      x:assign(x + x)
    end
    assert.same({{2, 4}, {8, 12}, {20, 28}, {22, 30}},
      {seen[1]:totable(), seen[2]:totable(), seen[3]:totable(), x:totable()})
  end)

  it("the release of its operands and their buffers", function()
    local buffer, y = cl.buffer("int", {1, 2}), array.new("int", {10, 20})
    local sum = array.wrap(buffer) + y
    buffer:release()
    y:release()
    array.new("int", {0, 0})
    assert.same({11, 22}, sum:totable())
  end)

  it("a map that is still open", function()
    local buffer = cl.buffer("int", {1, 2})
    local x = array.wrap(buffer)
    local doubled = x + x
    for _, access in ipairs{"r", "rw"} do
      local copy = x:copy()
      local _ <close> = buffer:map(access)
      assert.same({1, 2}, copy:totable())
    end
    assert.same({2, 4}, doubled:totable())
  end)

  it("random sequences of all these, on two queues", function()
    local random, queues = support.random(5), {cl.current_queue(), cl.queue()}
    local function plus(a, b) return (a + b + (1 << 31)) % (1 << 32) - (1 << 31) end
    local function fresh()
      local x, m = model.pair("int", {2, 16}, function() return random(99) end)
      return {x = random(2) == 1 and x or array.wrap(x.buffer, x.shape), m = m}
    end
    -- Trees grow one level at most, and rows are aligned, so that few kernels are built.
    local steps = {
      fresh,
      function(a, b) return {x = a.x:eval() + b.x:eval(), m = model.map(plus, a.m, b.m)} end,
      function(a) return {x = a.x:copy(), m = model.map(math.tointeger, a.m)} end,
      function(a) return {x = a.x:slice(true), m = a.m} end,
      function(a, b)
        a.x:assign(b.x)
        model.assign(a.m, b.m)
      end,
      function(a, b)
        local to, from = random(2), random(2)
        a.x[to] = b.x[from] + a.x[to]
        local row = model.slice(a.m, to, {1, 16})
        model.assign(row, model.map(plus, row, model.slice(b.m, from, {1, 16})))
      end,
      function(a)
        add_one(a.x)
        for i = 1, 4 do a.m.cells[i][1] = plus(a.m.cells[i][1], 1) end
      end,
      function(a)
        local host <close> = a.x.buffer:map "rw"
        local at = random(32)
        host[at], a.m.cells[at][1] = at, at
      end,
      function(a) model.check(a.m, a.x) end,
      function() collectgarbage(random(20) == 1 and "collect" or "step") end,
    }
    local live = support.list(6, fresh)
    for _ = 1, support.has "speed" and 3000 or 200 do
      local made = cl.with(random.pick(queues), random.pick(steps), random.pick(live),
        random.pick(live))
      if made then live[random(#live)] = made end
    end
    for _, pair in ipairs(live) do model.check(pair.m, pair.x) end
  end)
end)
