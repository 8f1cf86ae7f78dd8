local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

describe("the current state", function()
  it("starts as the default context and queue of one device", function()
    local queue = cl.current_queue()
    assert.equal(cl.current_context(), queue.context)
    assert.equal(cl.current_device(), queue.device)
    assert.equal(cl.current_context().queue, queue)
  end)

  it("is set by with, which passes arguments and results, nils included", function()
    local queue, outer = cl.queue(), cl.current_queue()
    local results = table.pack(cl.with(queue, function(...)
      return cl.current_queue(), select("#", ...), nil
    end, nil, nil))
    assert.same({queue, 2, n = 3}, results)
    assert.equal(outer, cl.current_queue())
  end)

  it("nests, and is restored on error", function()
    local first, second, problem = cl.queue(), cl.queue(), {}
    cl.with(first, function()
      assert.equal(problem, select(2, pcall(cl.with, second, error, problem)))
      assert.equal(first, cl.current_queue())
      do
        local _ <close> = cl.use(second)
        assert.equal(second, cl.current_queue())
      end
      assert.equal(first, cl.current_queue())
    end)
  end)

  it("changes without running the collector each time", function()
    local queue, weak, collections = cl.queue(), setmetatable({}, {__mode = "v"}), 0
    for _ = 1, 1000 do
      if not weak[1] then weak[1], collections = {}, collections + 1 end
      cl.with(queue, cl.current_queue)
    end
    assert.is_true(collections < 20, collections)
  end)

  it("stays after use without <close>, even through a collection", function()
    coroutine.wrap(function()
      local handle = (function()
        local queue = cl.queue()
        cl.use(queue)
        return queue.handle
      end)()
      collectgarbage()
      assert.equal(handle, cl.current_queue().handle)
    end)()
  end)

  it("derives what a state leaves out", function()
    local device, default, context = cl.current_device(), cl.current_context(), cl.context()
    local queue = cl.queue{context = context}
    assert.equal(context.queue, cl.with(context, cl.current_queue))
    assert.equal(context, cl.with(queue, cl.current_context))
    assert.equal(default, cl.with(device, cl.current_context))
    local _ <close> = cl.use(queue)
    assert.equal(queue, cl.with({}, cl.current_queue))
    assert.equal(queue, cl.with({context = context, queue = false}, cl.current_queue))
    assert.equal(queue, cl.with({device = device}, cl.current_queue))
    assert.equal(default.queue, cl.with({context = default}, cl.current_queue))
  end)

  it("refuses parts that do not fit together", function()
    raises(function() cl.use{context = cl.context(), queue = cl.queue()} end, "queue", "context")
    raises(function() cl.use{qeueu = cl.queue()} end, "qeueu")
    raises(function() cl.use(cl.buffer("int", 1)) end, "buffer")
    local queue = cl.queue()
    queue:release()
    raises(function() cl.use(queue) end, "released")
  end)

  it("belongs to the coroutine that set it, and survives yields", function()
    local outer, inner = cl.current_queue(), cl.queue()
    local resume = coroutine.wrap(function()
      cl.with(inner, function()
        coroutine.yield(cl.current_queue())
        coroutine.yield(cl.current_queue(), coroutine.wrap(cl.current_queue)())
      end)
      return cl.current_queue()
    end)
    assert.equal(inner, resume())
    assert.equal(outer, cl.current_queue())
    assert.same({inner, outer}, {resume()})
    local later = cl.queue()
    assert.equal(later, cl.with(later, resume))
  end)

  it("yields to the context's queue when its queue is released", function()
    local context = cl.context()
    local queue = cl.queue{context = context}
    local _ <close> = cl.use(queue)
    queue:release()
    assert.equal(context.queue, cl.current_queue())
    assert.same({1}, cl.buffer("int", {1}):read())
  end)

  it("gives new objects their context, and commands their queue", function()
    local context, mine = cl.context(), cl.queue()
    local near, far = cl.buffer("int", 1), cl.with(context, cl.buffer, "int", 1)
    assert.equal(context, far.context)
    assert.equal(context, cl.buffer("int", 1, {context = context}).context)
    local _ <close> = cl.use(mine)
    local other = cl.queue()
    assert.equal(mine, near:enqueue_fill(1).queue)
    assert.equal(other, near:enqueue_fill(1, {queue = other}).queue)
    assert.equal(context.queue, far:enqueue_fill(1).queue)
    raises(function() far:fill(1, {queue = mine}) end, "context")
  end)
end)
