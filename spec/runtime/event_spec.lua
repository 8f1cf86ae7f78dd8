local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

describe("an event", function()
  it("tells of its command", function()
    local buffer = cl.buffer("int", 1)
    local event = support.slow_store(buffer, 1)
    assert.truthy(({queued = 1, submitted = 1, running = 1, complete = 1})[event.status])
    event:wait()
    assert.same({"complete", true}, {event.status, event.done})
    assert.equal("ndrange_kernel", event.command_type)
    assert.equal("read_buffer", buffer:enqueue_read().command_type)
  end)

  it("makes progress when polled, across queues too", function()
    local buffer = cl.buffer("int", 1)
    support.slow_store(buffer, 1, {queue = cl.queue()})
    local event, host = buffer:enqueue_read{queue = cl.queue()}
    local deadline = os.time() + 30
    repeat until event.done or os.time() > deadline
    assert.is_true(event.done)
    assert.equal(1, host[1])
  end)

  it("has no times where the driver makes them up", function()
    support.layer()
    assert.matches("does not support timing commands\tnil$", support.output [[
      require "spec.layer".quirks "fake_times"
      local cl = require "opencl"
      local buffer = cl.buffer("int", 1)
      local event = buffer:enqueue_fill(1, {queue = cl.queue{profiling = true}})
      print(select(2, pcall(function() return event.profile end)),
        cl.profile(buffer.fill, buffer, 2).records[1].seconds)]])
  end)

  it("has times if its queue profiles", function()
    support.needs "timing"
    local buffer = cl.buffer("int", 1)
    local times = support.slow_store(buffer, 1, {queue = cl.queue{profiling = true}}).profile
    assert.is_true(times.queued <= times.submit and times.start < times.finish)
    support.close((times.finish - times.start) / 1e9, times.seconds, 1e-9)
    raises(function() return buffer:enqueue_fill(0).profile end, "profiling")
  end)

  it("is waited for in lists, which may mix contexts or be empty", function()
    local far = cl.buffer("int", 1, {context = cl.context()})
    local events = {support.slow_store(cl.buffer("int", 1), 1), far:enqueue_fill(1)}
    cl.wait(events)
    cl.wait(events[1])
    cl.wait{}
    assert.is_true(events[1].done and events[2].done)
    raises(function() cl.buffer("int", 1):fill(0, {after = events[2]}) end, "context")
  end)

  it("holds back every kind of command that comes after it", function()
    local gate, events = cl.user_event(), {}
    local function int() return cl.buffer("int", 1) end
    local function later() return {after = {gate}, queue = cl.queue()} end
    local a, b, c, d, e, f, g = int(), int(), int(), int(), int(), int(), int()
    events[1] = a:enqueue_read(later())
    events[2] = b:enqueue_write({1}, later())
    events[3] = c:enqueue_fill(1, later())
    events[4] = d:enqueue_copy_to(e, later())
    events[5] = support.common().add:enqueue({1, after = gate, queue = cl.queue()}, f, 1, 1)
    events[6] = cl.migrate({g}, later())
    events[7] = cl.queue():marker{gate}
    events[8] = cl.queue():barrier{gate}
    events[9] = cl.buffer("int", 0):enqueue_fill(0, later())
    for i, event in ipairs(events) do
      assert.is_false(event.done, i)
    end
    gate:complete()
    cl.wait(events)
    assert.same({1, 1, 1}, {b:read()[1], c:read()[1], f:read()[1]})
  end)
end)

describe("a failed command", function()
  it("shows in its event and raises in a wait", function()
    local layer, buffer = support.layer(), cl.buffer("int", 1)
    cl.finish()
    layer.fail_command(1, {call = "clEnqueueFill"})
    local event = buffer:enqueue_fill(1)
    assert.is_number(raises(function() event:wait() end).code)
    raises(function() cl.wait{cl.marker(), event} end)
    assert.same({"failed", true}, {event.status, event.done})
    buffer:fill(2)
    assert.same({2}, buffer:read())
  end)

  it("spoils what is queued behind it, even while that has yet to run", function()
    if cl.current_device().quirks.failures_spread then
      pending "the layer's failures do not spread"
    end
    local a, b, c = cl.buffer("int", 1), cl.buffer("int", 1), cl.buffer("int", 1)
    local gate = cl.user_event()
    cl.finish()
    support.layer().fail_command(1, {call = "clEnqueueFill"})
    local event = a:enqueue_fill(1)
    a:enqueue_copy_to(b, {after = {gate}})
    raises(function() event:wait() end)
    local copied, problem = pcall(b.copy_to, b, c)
    gate:complete()
    assert.matches("was to write this memory failed", not copied and tostring(problem))
    pcall(cl.finish)
  end)

  it("never hands back data that was not written", function()
    local layer, buffer = support.layer(), cl.buffer("int", {1, 2})
    buffer:read()
    for i, read in ipairs{
      function() buffer:map "r" end,
      function() buffer:read() end,
      function() buffer:read_string() end,
      function() buffer:read_into{} end,
      function() buffer:read_into(cl.host("int", 2)) end,
      function() return select(2, buffer:enqueue_read())[1] end,
      function() select(2, buffer:enqueue_read()):totable() end,
    } do
      layer.fail_command(1, {call = i == 1 and "clEnqueueMap" or "clEnqueueRead"})
      assert.is_number(raises(read).code)
      assert.same({1, 2}, buffer:read())
    end
  end)
end)

describe("a gate", function()
  it("opens on complete, once or more", function()
    local gate = cl.user_event()
    assert.same({false, "user"}, {gate.done, gate.command_type})
    assert.is_nil(gate.queue)
    gate:complete()
    gate:complete()
    gate:wait()
    assert.equal("complete", gate.status)
    raises(function() cl.marker():complete() end, "user")
  end)

  it("opens on release", function()
    local gate, buffer = cl.user_event(), cl.buffer("int", 1)
    buffer:fill(3, {after = gate})
    gate:release()
    assert.same({3}, buffer:read())
  end)

  it("does not open by collection", function()
    assert.equal("false", support.output [[
      local cl = require "opencl"
      local event = cl.buffer("int", 1):enqueue_fill(1, {after = cl.user_event()})
      collectgarbage()
      collectgarbage()
      os.execute "sleep 0.1"
      print(event.done)]])
  end)

  it("turns every wait that depends on it into an error", function()
    local queue, other = cl.queue(), cl.queue()
    local buffer, copy, bystander = cl.buffer("int", 1), cl.buffer("int", 1), cl.buffer("int", 1)
    local gate <close> = cl.user_event()
    local filled = buffer:enqueue_fill(5, {queue = queue, after = gate})
    local read, host = buffer:enqueue_read{queue = other}
    buffer:copy_to(copy, {queue = other})
    for _, wait in ipairs{
      function() gate:wait() end,
      function() filled:wait() end,
      function() cl.wait{read} end,
      function() queue:finish() end,
      function() other:finish() end,
      function() return host[1] end,
      function() host[1] = 1 end,
      function() copy:read() end,
      function() copy:map "r" end,
      function() bystander:read{queue = queue} end,
      function() bystander:read{after = gate} end,
      function() support.common().add:run({1, queue = queue}, cl.buffer("int", 1), 1, 0) end,
    } do
      raises(wait, {"gate", "user event"})
    end
    gate:complete()
    assert.same({5}, copy:read())
    assert.equal(5, host[1])
  end)

  it("lets unrelated work be waited for", function()
    local held, free = cl.buffer("int", 1), cl.buffer("int", {2})
    cl.finish()
    local first <close> = cl.user_event()
    local second <close> = cl.user_event()
    local queue = cl.queue()
    local early = held:enqueue_fill(1, {queue = queue, after = first})
    held:fill(2, {queue = queue, after = second})
    assert.same({2}, free:read())
    first:complete()
    early:wait()
    raises(function() held:read() end, {"gate", "user event"})
  end)

  it("holds up all later work on its queue, even out of order, as some drivers do", function()
    support.needs "out_of_order"
    local held, other = cl.buffer("int", 1), cl.buffer("int", {2})
    local _ <close> = cl.use(cl.queue{out_of_order = true})
    local gate <close> = cl.user_event()
    held:fill(1, {after = gate})
    raises(function() other:read() end, "gate")
    raises(function() cl.marker():wait() end, "gate")
    gate:complete()
    assert.same({1, 2}, {held:read()[1], other:read()[1]})
  end)

  it("takes any amount of work behind it without blocking", function()
    local buffer, add = cl.buffer("int", 1), support.common().add
    local gate <close> = cl.user_event()
    cl.barrier{gate}
    for _ = 1, 5000 do
      add(1, buffer, 1, 1)
    end
    gate:complete()
    assert.same({5000}, buffer:read())
  end)
end)
