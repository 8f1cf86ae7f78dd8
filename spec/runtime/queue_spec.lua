local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

describe("a context", function()
  it("is made from a device, a list, or the current device", function()
    local device = cl.current_device()
    for _, context in ipairs{cl.context(), cl.context(device), cl.context{device}} do
      assert.same({device}, context.devices)
      assert.not_equal(cl.current_context(), context)
      assert.is_false(context.queue.out_of_order)
    end
    raises(function() cl.context{device, 7} end, "device", 2)
  end)
end)

describe("a queue", function()
  it("has its options as fields", function()
    local plain, timed = cl.queue(), cl.queue{profiling = true}
    assert.same({false, false, true}, {plain.profiling, plain.out_of_order, timed.profiling})
    assert.equal(cl.current_context(), plain.context)
    support.needs "out_of_order"
    assert.is_true(cl.queue{out_of_order = true}.out_of_order)
  end)

  it("finishes its work", function()
    local queue = cl.queue()
    local event = support.slow_store(cl.buffer("int", 1), 1, {queue = queue})
    queue:flush()
    queue:finish()
    assert.is_true(event.done)
    event = support.slow_store(cl.buffer("int", 1), 1)
    cl.flush()
    cl.finish()
    assert.is_true(event.done)
  end)

  it("has markers that wait for all earlier work, or for some events", function()
    local queue = cl.queue()
    local first = support.slow_store(cl.buffer("int", 1), 1)
    cl.marker():wait()
    assert.is_true(first.done)
    local second = support.slow_store(cl.buffer("int", 1), 1)
    queue:marker{second}:wait()
    assert.is_true(second.done)
    assert.equal("marker", queue:marker(second).command_type)
  end)

  it("has barriers that hold back later work out of order", function()
    support.needs "out_of_order"
    local _ <close> = cl.use(cl.queue{out_of_order = true})
    local other, slow = cl.buffer("int", 1), support.slow_store(cl.buffer("int", 1), 1)
    assert.equal("barrier", cl.barrier().command_type)
    other:enqueue_fill(1):wait()
    assert.is_true(slow.done)
  end)

  it("changes its properties and keeps its order and identity", function()
    local queue, buffer, other = cl.queue(), cl.buffer("int", 1), cl.buffer("int", 1)
    local before = support.slow_store(buffer, 5, {queue = queue})
    queue:set{profiling = true}
    local after = other:enqueue_fill(1, {queue = queue})
    after:wait()
    assert.is_true(before.done)
    assert.is_true(queue.profiling)
    if support.has "timing" then assert.is_number(after.profile.seconds) end
    assert.equal(queue, before.queue)
    assert.equal(queue, after.queue)
    raises(function() queue:set{device = cl.current_device()} end, "device", "profiling")
  end)

  it("keeps program order while it turns out of order and back", function()
    support.needs "out_of_order"
    local queue, buffer = cl.queue(), cl.buffer("int", 1)
    local _ <close> = cl.use(queue)
    for round = 1, 4 do
      support.slow_store(buffer, round * 10)
      queue:set{out_of_order = round % 2 == 1}
      support.common().add(1, buffer, 1, 1)
      assert.same({round * 10 + 1}, buffer:read())
    end
  end)
end)
