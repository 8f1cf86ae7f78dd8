local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

local foreign = require "spec.foreign"

describe("a raw handle", function()
  it("lets another library use our objects", function()
    local buffer = cl.buffer("uchar", "abcd")
    cl.finish()
    assert.equal("abcd", foreign.read(cl.current_queue().handle, buffer.handle, 4))
  end)

  it("of ours is adopted as the same object", function()
    local add = support.common().add
    for kind, object in pairs{
      platform = cl.current_device().platform,
      device = cl.current_device(),
      context = cl.current_context(),
      queue = cl.queue(),
      buffer = cl.buffer("int", 1),
      event = cl.marker(),
      program = add.program,
      kernel = add,
    } do
      assert.equal(object, cl.adopt(kind, object.handle), kind)
    end
  end)

  it("of another library is retained, so that either side may let go first", function()
    local device = cl.current_device()
    local raw = {context = foreign.context(device.handle)}
    raw.queue = foreign.queue(raw.context, device.handle)
    raw.buffer = foreign.buffer(raw.context, string.pack("i4i4", 20, 1))
    raw.program = foreign.program(raw.context, "kernel void sum(global int *x) { *x += x[1]; }")
    raw.event = foreign.marker(raw.queue)
    cl.adopt("buffer", raw.buffer):release()

    local ours = {}
    for _, kind in ipairs{"event", "buffer", "program", "queue", "context"} do
      ours[kind] = cl.adopt(kind, raw[kind])
    end
    for kind, handle in pairs(raw) do
      foreign.release(kind, handle)
    end
    assert.equal(ours.context, ours.buffer.context)
    assert.equal(ours.queue, ours.event.queue)
    assert.is_true(ours.queue.profiling)
    assert.same({"byte", 8}, {ours.buffer.type, #ours.buffer})
    ours.program.kernels.sum({1, queue = ours.queue, after = ours.event}, ours.buffer)
    assert.same({21, 1}, ours.buffer:view("int"):read())
  end)

  it("must be light userdata of a known kind", function()
    raises(function() cl.adopt("bufer", cl.current_queue().handle) end, "bufer", "buffer")
    raises(function() cl.adopt("queue", 1234) end, "userdata")
    raises(function() cl.adopt("queue", cl.current_queue()) end, "userdata")
    raises(function() cl.adopt("buffer", cl.current_queue().handle) end, "queue")
  end)
end)
