local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

local function kernels()
  return support.kernels [[
    #define LATER(d) (get_global_id(d) != get_global_offset(d))
    #define TELL(d) out[4 * d] = get_global_size(d), out[4 * d + 1] = get_local_size(d), \
                    out[4 * d + 2] = get_global_id(d), out[4 * d + 3] = get_work_dim()
    kernel void shape(global int *out) {
      if (!LATER(0) && !LATER(1) && !LATER(2)) TELL(0), TELL(1), TELL(2);
    }
    kernel __attribute__((reqd_work_group_size(2, 1, 1))) void fixed(global int *out) {
      out[get_global_id(0)] = get_local_size(0);
    }]]
end

local function shape(range)
  local out = cl.buffer("int4", 3)
  kernels().shape(range, out:view "int")
  return out:read()
end

describe("a launch", function()
  it("runs the five-line program", function()
    local x, y = cl.buffer("float", {1, 2, 3}), cl.buffer("float", {10, 20, 30})
    support.common().saxpy(#y, 2, x, y)
    assert.same({12, 24, 36}, y:read())
  end)

  it("has up to three dimensions, a group and an offset", function()
    assert.same({{4, 2, 10, 3}, {3, 1, 0, 3}, {2, 1, 30, 3}},
      shape{4, 3, 2.0, group = {2, 1, 1}, offset = {10, 0, 30}})
    assert.same({6, 2, 5, 1}, shape{6, group = 2, offset = 5}[1])
  end)

  it("rounds the range up to the group when asked to", function()
    assert.same({6, 2, 0, 1}, shape{5, group = 2, pad = true}[1])
    raises(function() shape{5, group = 2} end, 5, 2, "pad")
  end)

  it("refuses a range or group that cannot be", function()
    local limit = cl.current_device().max_work_group_size
    raises(function() shape(-1) end, -1)
    raises(function() shape(1.5) end, "1.5")
    raises(function() shape "4" end, "range", "string")
    raises(function() shape{} end, "range")
    raises(function() shape{1, 1, 1, 1} end, 3)
    raises(function() shape{4, group = 0} end, "group", 0)
    raises(function() shape{4, 4, group = {2}} end, "group")
    raises(function() shape{4, offset = -1} end, "offset")
    raises(function() shape{limit * 2, group = limit * 2} end, "group", limit * 2)
    raises(function() shape{limit, 2, group = {limit, 2}} end, "group", limit)
    raises(function() shape{1 << 40, 1 << 40} end, 1 << 40, "too large")
    raises(function() kernels().shape(cl.buffer("int4", 3)) end, {"range", "argument"})
  end)

  it("uses a required group size, and allows no other", function()
    local out = cl.buffer("int", 4)
    kernels().fixed(4, out)
    assert.same({2, 2, 2, 2}, out:read())
    raises(function() kernels().fixed({4, group = 4}, out) end, 4, 2)
    raises(function() kernels().fixed(3, out) end, 3, 2)
  end)

  it("does nothing over an empty range, but checks its arguments", function()
    local buffer, add = cl.buffer("int", 1), support.common().add
    add(0, buffer, 1, 1)
    add:enqueue({4, 0}, buffer, 1, 1):wait()
    add(1, cl.buffer("int", 0), 0, 1)
    assert.same({0}, buffer:read())
    raises(function() add(0, buffer, 1, "one") end, "argument 3")
  end)

  it("returns nothing, an event, or a finished event", function()
    local buffer, add = cl.buffer("int", 1), support.common().add
    assert.equal(0, select("#", add(1, buffer, 1, 1)))
    assert.equal(cl.current_queue(), add:enqueue(1, buffer, 1, 1).queue)
    assert.equal("complete", add:run(1, buffer, 1, 1).status)
    assert.same({3}, buffer:read())
  end)

  it("allocates no Lua memory and in its plain form few events where failures spread", function()
    support.layer()
    assert.equal("0.0\ttrue\t100", support.output [[
      local cl, layer = require "opencl", require "spec.layer"
      layer.quirks "failures_spread"
      local add, buffer = cl.program_file "spec/support/common.cl".kernels.add, cl.buffer("int", 1)
      for _ = 1, 100 do add(1, buffer, 1, 0) end -- until its time is known
      cl.finish()
      collectgarbage "stop"
      local function events() return layer.live().event + layer.calls "clReleaseEvent" end
      local before, heap = events(), collectgarbage "count"
      for _ = 1, 100 do add(1, buffer, 1, 1) end
      print(collectgarbage "count" - heap, events() - before < 20, buffer:read()[1])]])
  end)

  it("chooses the plainest groups itself where the driver is slow to", function()
    support.needs "usual groups"
    assert.equal("100\t256\t7\ttrue", support.output([[
      local cl = require "opencl"
      local size = cl.program [=[
        kernel void size(global int *x) { if (!get_global_id(0)) *x = get_local_size(0); }
      ]=].kernels.size
      local function group(range)
        local x = cl.buffer("int", 1)
        size(range, x)
        return x:read()[1]
      end
      print(group(100), group(4096), group{14, group = 7}, 300 % group(300) == 0)]],
      {env = {LUA_OPENCL_QUIRKS = "chooses_groups_slowly"}}))
  end)

  it("gets a kernel's printf to standard output", function()
    assert.matches("from the device 7", support.output [[
      require "opencl".program 'kernel void say(int n) { printf("from the device %d\\n", n); }'
        .kernels.say:run(1, 7)]])
  end)
end)

describe("a bound launch", function()
  it("keeps its own arguments, and takes the queue current at each call", function()
    local add, a, b = support.common().add, cl.buffer("int", 2), cl.buffer("int", 1)
    local range = {1}
    local small, large = add:bind(range, a:sub(2), 1, 1), add:bind(1, b, 1, 100)
    range[1] = 0
    collectgarbage()
    local queue = cl.queue()
    assert.equal(queue, cl.with(queue, small, large()).queue)
    add(1, b, 1, 5)
    small{large(), large()}:wait()
    assert.same({{0, 2}, {305}}, {a:read(), b:read()})
  end)

  it("is checked when bound, and again for released arguments", function()
    local add, buffer = support.common().add, cl.buffer("int", 1)
    raises(function() add:bind(1, buffer, 1, "x") end, "argument 3")
    local launch = add:bind(1, buffer, 1, 1)
    raises(function() launch(5) end, "event")
    buffer:release()
    raises(launch, "released")
  end)

  it("captures a table given as a value", function()
    local set = cl.program("kernel void set(global int2 *out, int2 v) { *out = v; }").kernels.set
    local out, value = cl.buffer("int2", 1), {1, 2}
    local launch = set:bind(1, out, value)
    value[1] = 9
    launch()
    assert.same({{1, 2}}, out:read())
  end)
end)

describe("the events of launches, with NVIDIA's promises", function()
  local function output(source)
    support.layer()
    local device = cl.current_device()
    local is_remote = (device.name .. device.version):find "remote"
    if device.platform.name ~= "Portable Computing Language" or is_remote then
      pending "a local PoCL device stands in for NVIDIA"
    end
    return support.output([[
      local cl, layer = require "opencl", require "spec.layer"
      local foreign = require "spec.foreign"
      layer.quirks "failures_spread starts_unflushed"
      local kernels, buffer = cl.program_file "spec/support/common.cl".kernels, cl.buffer("int", 1)
      local function launch(options) return kernels.add:enqueue(options or 1, buffer, 1, 1) end
      local function events() return layer.live().event + layer.calls "clReleaseEvent" end
      -- Gives two events that share a fence, which they do once the kernel is known to be short.
      local function joint()
        while true do
          for _ = 1, 50 do launch() end
          local before = events()
          local first, second = launch(), launch()
          if events() == before then return first, second end
          cl.finish()
        end
      end
      ]] .. source, {timeout = 30})
  end

  it("take no driver event while they are dropped, and still work", function()
    assert.equal("ndrange_kernel\tcomplete\ttrue\ttrue\ttrue\t1", output [[
      local first, second = joint()
      local answers = {first.command_type, first:wait().status, second.done}
      first, second = joint()
      answers[4] = cl.adopt("event", first.handle) == first
      first = joint()
      cl.finish()
      answers[5] = type(first.handle) == "userdata"
      joint():on_complete(function() end):wait()
      answers[6] = cl.dispatch()
      local host = cl.host("int", 1)
      repeat
        for _ = 1, 50 do buffer:enqueue_read(host) end
        first, second = buffer:enqueue_read(host), buffer:enqueue_read(host)
      until first.handle == second.handle
      assert(first.command_type == "read_buffer" and host[1] == buffer:read()[1])
      print(table.unpack(answers))]])
  end)

  it("never wait for a later command that may be long", function()
    assert.equal("complete\tcomplete", output [[
      local event, gate = joint(), cl.user_event()
      launch{1, after = gate}
      local status = event:wait().status
      gate:complete()
      local raw = foreign.user_event(cl.current_context().handle)
      event = joint()
      launch{1, after = cl.adopt("event", raw)}
      print(status, event:wait().status)
      foreign.complete(raw)
      foreign.release("event", raw)
      joint()
      local markers = layer.calls "clEnqueueMarker"
      kernels.slow_store(1, buffer, 1, 0)
      assert(layer.calls "clEnqueueMarker" == markers + 1)]])
  end)

  it("are asked about a few at a time, and neither retained nor flushed", function()
    assert.equal("true\t0\t0", output [[
      local gate, host = cl.user_event(), cl.host("int", 1)
      buffer:fill(0, {after = gate})
      for _ = 1, 200 do buffer:enqueue_fill(1) end
      gate:complete()
      os.execute "sleep 0.5" -- or the wait on a CPU would begin by polling
      local asked = layer.calls "clGetEventInfo"
      cl.finish()
      asked = layer.calls "clGetEventInfo" - asked
      local flushed = layer.calls "clFlush"
      buffer:enqueue_read(host)
      print(asked < 10, layer.calls "clFlush" - flushed, layer.calls "clRetainEvent")]])
  end)
end)
