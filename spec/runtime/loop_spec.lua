local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

local function dispatch_until(done)
  local deadline = os.time() + 30
  repeat cl.dispatch() until done() or os.time() > deadline
end

describe("a callback", function()
  it("runs once, with its event, and only inside dispatch", function()
    local event, seen = cl.buffer("int", 1):enqueue_fill(1), {}
    event:on_complete(function(finished) seen[#seen + 1] = finished end)
    event:on_complete(function() seen[#seen + 1] = "second" end)
    event:wait()
    cl.finish()
    assert.same({}, seen)
    dispatch_until(function() return #seen == 2 end)
    cl.dispatch()
    assert.same({event, "second"}, seen)
    raises(function() event:on_complete "later" end, "function")
  end)

  it("outlives a dropped event, and waits for a gate", function()
    local gate <close>, ran = cl.user_event(), false
    cl.marker{gate}:on_complete(function() ran = true end)
    collectgarbage()
    cl.dispatch()
    assert.is_false(ran)
    gate:complete()
    dispatch_until(function() return ran end)
    assert.is_true(ran)
  end)

  it("may raise, or add another, without losing the rest", function()
    local event, count = cl.marker(), 0
    local function tally() count = count + 1 end
    event:on_complete(function() error "from a callback" end)
    event:on_complete(function() event:on_complete(tally) end)
    event:on_complete(tally)
    event:wait()
    raises(function() dispatch_until(function() return false end) end, "from a callback")
    dispatch_until(function() return count == 2 end)
    assert.equal(2, count)
  end)

  it("costs nothing while it waits for a gate or for its turn, and keeps its order", function()
    support.needs "threads"
    local layer, foreign = support.layer(), require "spec.foreign"
    local raw = foreign.user_event(cl.current_context().handle)
    local gates, buffers, order = {cl.user_event(), cl.adopt("event", raw)}, {}, {}
    for i, gate in ipairs(gates) do
      local queue = cl.queue()
      buffers[i] = {cl.buffer("int", 1), {queue = queue}}
      buffers[i][1]:fill(0, {queue = queue, after = gate})
    end
    local before, last = layer.calls "clGetEventInfo", {}
    for i = 1, 200 do
      local buffer, options = table.unpack(buffers[i % 2 + 1])
      last[i % 2 + 1] = buffer:enqueue_fill(i, options)
      last[i % 2 + 1]:on_complete(function() order[#order + 1] = i end)
      assert.same({0, i}, {cl.dispatch()})
    end
    local calls = layer.calls "clGetEventInfo" - before
    gates[1]:complete()
    foreign.complete(raw)
    foreign.release("event", raw)
    cl.wait(last)
    assert.is_true(calls < 2000, calls)
    assert.same({200, 0}, {cl.dispatch()})
    assert.same(support.list(200, function(i) return i end), order)
  end)

  it("hears of a gate that another library opens", function()
    local closed <close> = cl.user_event()
    local gate <close>, ran = cl.user_event(), false
    gate:on_complete(function() ran = true end)
    assert.same({0, 1}, {cl.dispatch()})
    require "spec.foreign".complete(gate.handle)
    cl.dispatch()
    assert.same({true, false}, {ran, closed.done})
  end)

  it("hears of a failed command", function()
    local layer, buffer, status = support.layer(), cl.buffer("int", 1), nil
    layer.fail_command(1)
    buffer:enqueue_fill(1):on_complete(function(event) status = event.status end)
    dispatch_until(function() return status end)
    assert.equal("failed", status)
  end)
end)

describe("an event loop", function()
  it("of cqueues runs other coroutines while one polls an event", function()
    local cqueues = support.needs_module "cqueues"
    local loop, buffer, order = cqueues.new(), cl.buffer("int", 1), {}
    local gate <close> = cl.user_event()
    loop:wrap(function()
      local event = support.slow_store(buffer, 9, {after = gate})
      assert.equal(event, (cqueues.poll(event, 30)))
      order[#order + 1] = event.status
      assert.equal(event, (cqueues.poll(event, 30)))
    end)
    loop:wrap(function()
      cqueues.sleep(0.02)
      order[#order + 1] = "opening"
      gate:complete()
    end)
    assert(loop:loop())
    assert.same({"opening", "complete"}, order)
    assert.same({9}, buffer:read())
  end)

  it("of luv wakes on an event's descriptor", function()
    local uv = support.needs_module "luv"
    local gate <close>, order = cl.user_event(), {}
    local event = support.slow_store(cl.buffer("int", 1), 9, {after = gate})
    local poll, timer = uv.new_poll(event:pollfd()), uv.new_timer()
    event:on_complete(function() order[#order + 1] = event.status end)
    poll:start("r", function()
      poll:close()
      cl.dispatch()
    end)
    timer:start(20, 0, function()
      order[#order + 1] = "opening"
      gate:complete()
      timer:close()
    end)
    uv.run()
    assert.same({"opening", "complete"}, order)
  end)

  it("gets one descriptor for an event, which closes with it", function()
    local function descriptor()
      local event <close> = cl.marker()
      assert.equal(event:pollfd(), event:pollfd())
      event:wait()
      return event:pollfd()
    end
    local first = descriptor()
    for _ = 1, 300 do
      descriptor()
    end
    -- The last to let go of one may be the driver's thread, a little later.
    for _ = 1, 100 do
      if descriptor() <= first then return end
      os.execute "sleep 0.05"
    end
    error "the descriptors stayed open"
  end)
end)
