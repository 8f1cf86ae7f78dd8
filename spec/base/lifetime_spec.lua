local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

local function kernel_source() return "kernel void nothing(global int *x) {}" end

-- For each kind of object: how to make one, and a use that needs it alive.
local kinds = {
  context = {cl.context, function(context) return context.devices end},
  queue = {cl.queue, function(queue) queue:finish() end},
  event = {cl.marker, function(event) event:wait() end},
  buffer = {function() return cl.buffer("int", 4) end, function(buffer) buffer:read() end},
  host = {function() return cl.host("int", 4) end, function(host) return host[1] end},
  program = {function() return cl.program(kernel_source()) end, function(p) p:binary() end},
  kernel = {
    function() return cl.program(kernel_source()).kernels.nothing end,
    function(kernel) kernel(0, cl.null) end,
  },
  image = {
    function() return cl.image{size = {2, 2}} end,
    function(image) image:read() end,
    needs = "images",
  },
  sampler = {cl.sampler, function(sampler) return sampler.filter_mode end, needs = "images"},
}

describe("an object's life", function()
  for name, kind in pairs(kinds) do
    local make, use = table.unpack(kind)

    it("ends by release, <close> or collection: " .. name, function()
      if kind.needs then support.needs(kind.needs) end
      local released = make()
      use(released)
      assert.matches(name, tostring(released))
      released:release()
      released:release()
      raises(function() use(released) end, "released")
      assert.matches("released", tostring(released))

      local closed
      do
        local object <close> = make()
        closed = object
      end
      raises(function() use(closed) end, "released")
      closed:release()

      local weak = setmetatable({make()}, {__mode = "v"})
      cl.finish()
      cl.memory_stats()
      collectgarbage()
      collectgarbage()
      assert.is_nil(weak[1])
    end)

    it("has fields that info() lists, and no others: " .. name, function()
      if kind.needs then support.needs(kind.needs) end
      local object = make()
      cl.finish()
      raises(function() return object.no_such_field end, "no_such_field")
      raises(function() object.no_such_field = 1 end)
      if name == "host" then return end
      local info = object:info()
      assert.is_not_nil(next(info))
      for field, value in pairs(info) do
        assert.equal(type(value), type(object[field]), field)
      end
    end)
  end

  it("goes on when its context, queue or program is released, in any order", function()
    local random = support.random(1)
    for _ = 1, 4 do
      local context = cl.context()
      local queue = cl.queue{context = context}
      local program = cl.program("kernel void one(global int *x) { *x += 1; }", {context = context})
      local one, buffer = program.kernels.one, cl.buffer("int", 1, {context = context})
      local event = one:enqueue({1, queue = queue}, buffer)
      local doomed = {context, queue, program, context.queue, event}
      for expected = 2, #doomed + 1 do
        table.remove(doomed, random(#doomed)):release()
        one(1, buffer)
        assert.same({expected}, buffer:read())
      end
    end
  end)

  it("gets a fresh wrapper from a field once released", function()
    local context = cl.context()
    local buffer = cl.buffer("int", {1}, {context = context})
    local handle = context.handle
    context:release()
    local fresh = buffer.context
    assert.is_false(rawequal(context, fresh))
    assert.equal(handle, fresh.handle)
    assert.equal(fresh, buffer.context)
    raises(function() return context.queue end, "released")
  end)

  it("lets queued commands finish after their memory and queue are released", function()
    local queue, source, target = cl.queue(), cl.buffer("int", 1), cl.buffer("int", 1)
    support.slow_store(source, 7, {queue = queue})
    source:enqueue_copy_to(target, {queue = queue})
    source:release()
    queue:release()
    assert.same({7}, target:read())
  end)

  it("takes the ranges, views and maps of a released buffer with it", function()
    local buffer = cl.buffer("int", 8)
    local range, view, other = buffer:sub(1, 2), buffer:view "float", buffer:sub(3, 4)
    other:release()
    assert.same({0, 0}, range:read())
    local map = buffer:sub(7, 8):map "r"
    buffer:release()
    raises(function() range:read() end, "released")
    raises(function() view:read() end, "released")
    raises(function() return map[1] end, "released")
  end)

  it("takes the ranges and views of a released host array with it", function()
    local host = cl.host("int", 8)
    local range, view = host:sub(2, 3), host:view "float"
    host:release()
    raises(function() return range[1] end, "released")
    raises(function() view:fill(0) end, "released")
  end)

  it("keeps a range's buffer alive", function()
    local range, part = cl.buffer("int", {1, 2, 3}):sub(2), cl.host("int", {1, 2, 3}):sub(2)
    collectgarbage()
    collectgarbage()
    assert.same({2, 3}, range:read())
    assert.same({2, 3}, part:totable())
  end)

  it("has one identity", function()
    local context = cl.context()
    local queue = cl.queue{context = context}
    assert.equal(context, queue.context)
    assert.equal(context.queue, context.queue)
    assert.equal(queue, queue:marker().queue)
    assert.equal(cl.current_device(), queue.device)
    assert.equal(cl.platforms()[1], cl.platforms()[1].devices[1].platform)
    assert.equal(support.common().add, support.common().add.program.kernels.add)
  end)
end)
