local cl = require "opencl"
local support = require "spec.support"

local LENGTH = 300

-- Memory, beside a plain table that holds what it should.
local function modelled(make)
  return {real = make("int", LENGTH), model = support.list(LENGTH, function() return 0 end)}
end

local function span(random, memories, n)
  local memory = random.pick(memories)
  local first = random(LENGTH - n + 1)
  return {
    real = memory.real:sub(first, first + n - 1),
    memory = memory,
    first = first,
    get = function() return table.move(memory.model, first, first + n - 1, 1, {}) end,
    set = function(fn) table.move(support.list(n, fn), 1, n, first, memory.model) end,
  }
end

local function transfer(from, to)
  local values = from.get()
  to.set(function(i) return values[i] end)
end

-- Each step gets two buffer ranges and a host range of n elements, and changes memory and model.
local steps = {
  function(s)
    s.a.real:fill(s.value, s.options)
    s.a.set(function() return s.value end)
  end,
  function(s)
    s.a.set(function(i) return s.value + i end)
    s.a.real:enqueue_write(s.a.get(), s.options)
  end,
  function(s)
    s.a.real:copy_to(s.b.real, s.options)
    transfer(s.a, s.b)
  end,
  function(s)
    s.a.real:enqueue_read(s.host.real, s.options)
    transfer(s.a, s.host)
  end,
  function(s)
    s.a.real:enqueue_write(s.host.real, s.options)
    transfer(s.host, s.a)
  end,
  function(s)
    s.host.real:fill(s.value)
    s.host.set(function() return s.value end)
  end,
  function(s)
    local old = s.a.get()
    s.kernels.add({1, queue = s.options.queue}, s.a.real, s.n, s.value)
    s.a.set(function(i) return old[i] + s.value end)
  end,
  function(s)
    if s.a.memory == s.b.memory and math.abs(s.a.first - s.b.first) < s.n then return end
    local x, y = s.a.get(), s.b.get()
    s.kernels.blend({1, queue = s.options.queue}, s.a.real, s.b.real, s.n)
    s.b.set(function(i) return (y[i] * 3 + x[i]) & 0xffff end)
  end,
  function(s)
    s.kernels.slow_store({1, queue = s.options.queue}, s.a.real, s.rounds, s.value)
    s.a.memory.model[s.a.first] = s.value
  end,
  function(s)
    if s.value % 4 == 0 then assert.same(s.a.get(), s.a.real:read(s.options)) end
    if s.value % 4 == 1 then assert.same(s.host.get(), s.host.real:totable()) end
  end,
  function(s)
    if s.value % 4 > 0 then return end
    local map <close> = s.a.real:map("rw", s.options)
    assert.same(s.a.get(), map:totable())
    map[1] = s.value
    s.a.memory.model[s.a.first] = s.value
  end,
}

local function run_model(seed, new_queue)
  local random, kernels = support.random(seed), support.common()
  local buffers, hosts = {modelled(cl.buffer), modelled(cl.buffer)}, {modelled(cl.host)}
  local queues, rounds = {cl.current_queue()}, support.has "speed" and 100000 or 10
  for step = 1, 400 do
    -- Queues join late and are replaced, since ordering costs nothing until there are two.
    if step % 40 == 0 then queues[math.min(#queues + 1, random(4))] = new_queue(random) end
    local n = random(random.pick{4, 40, LENGTH})
    random.pick(steps){
      a = span(random, buffers, n),
      b = span(random, buffers, n),
      host = span(random, hosts, n),
      options = {queue = random.pick(queues)},
      n = n, value = random(1000), kernels = kernels, rounds = rounds,
    }
  end
  assert.same(hosts[1].model, hosts[1].real:totable())
  assert.same(buffers[1].model, buffers[1].real:read())
  assert.same(buffers[2].model, buffers[2].real:read())
end

describe("program order", function()
  for seed = 1, 4 do
    it("holds for random commands on several queues, seed " .. seed, function()
      run_model(seed, function() return cl.queue() end)
    end)

    it("holds for random commands on out-of-order queues, seed " .. seed, function()
      support.needs "out_of_order"
      run_model(100 + seed, function(random) return cl.queue{out_of_order = random(4) > 1} end)
    end)
  end

  it("covers work queued before a second queue existed", function()
    local _ <close> = cl.use(cl.context())
    local source = support.read_file "spec/support/common.cl"
    local buffer, rounds = cl.buffer("int", 1), support.has "speed" and 1000000 or 100
    cl.program(source).kernels.slow_store(1, buffer, rounds, 4)
    assert.same({4}, buffer:read{queue = cl.queue()})
  end)

  it("holds from a download into a small host array to an upload from it", function()
    local first, second = cl.buffer("int", 1), cl.buffer("int", 1)
    support.slow_store(first, 6)
    second:enqueue_write(select(2, first:enqueue_read()))
    assert.same({6}, second:read())
  end)

  it("holds through a host array shared by two contexts", function()
    local near, far = cl.buffer("int", 1), cl.buffer("int", 1, {context = cl.context()})
    support.slow_store(near, 6)
    local _, host = near:enqueue_read()
    far:enqueue_write(host)
    assert.same({6}, far:read())
  end)

  it("leaves disjoint ranges, and reads of one range, independent", function()
    local buffer, queue = cl.buffer("int", {1, 2, 3, 4}), cl.queue()
    cl.finish()
    local gate <close> = cl.user_event()
    buffer:sub(1, 2):fill(0, {queue = queue, after = gate})
    buffer:sub(4, 4):enqueue_read{queue = queue}
    buffer:sub(3, 3):fill(9)
    assert.same({9, 4}, buffer:sub(3, 4):read())
    support.raises(function() buffer:sub(2, 3):read() end, {"gate", "user event"})
  end)

  it("counts a const or constant parameter as a read", function()
    local x, y, sum = cl.buffer("int", {1}), cl.buffer("int", {2}), cl.buffer("int", 1)
    local queue = cl.queue()
    cl.finish()
    local gate <close> = cl.user_event()
    support.common().total({1, queue = queue, after = gate}, x, y, 1, sum)
    assert.same({1, 2}, {x:read()[1], y:read()[1]})
    x:fill(100)
    gate:complete()
    assert.same({3}, sum:read())
  end)
end)
