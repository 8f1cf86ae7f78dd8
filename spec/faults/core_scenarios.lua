-- Scenarios for sweep.lua that use the core.
local cl = require "opencl"
local allocator = require "spec.allocator"
local files = require "spec.support.files"
local harness = require "spec.faults.harness"

local expect, fresh, simply = harness.expect, harness.fresh, harness.simply
local kernels = cl.program(files.read "spec/support/common.cl").kernels

local function ints(count)
  return cl.buffer("int", count)
end

local function transfers()
  local a, b, host = ints(4), ints(4), cl.host("int", 4)
  return function()
    local v = fresh()
    a:write{v, 2, 3, 4}
    expect({v, 2, 3, 4}, a:read())
    a:copy_to(b)
    b:sub(2, 3):fill(v)
    expect({v, v, v, 4}, b:read_into{})
    a:sub(1, 3):copy_to(a:sub(2))
    a:enqueue_read(host)
    expect({v, v, 2, 3}, host:totable())
    host[4] = v
    b:enqueue_write(host):wait()
    expect(("i4i4i4i4"):pack(v, v, 2, v), b:read_string())
    expect(v, select(2, b:enqueue_read())[4])
  end
end

local function large_transfers()
  local v, count = fresh(), (1 << 20) + 1
  local buffer, host = ints(count), cl.host("int", 20000)
  expect({0}, buffer:sub(-1):read())
  host:fill(v)
  buffer:write(host)
  buffer:sub(20001):write(("i4"):pack(v + 1):rep(20000))
  buffer:sub(2, 20001):read_into(host)
  expect({v, v + 1}, {host[1], host[20000]})
end

local function rectangles()
  local grid = ints(9)
  local corner = {size = {2, 2}, from = {2, 2}, from_shape = {3, 3}}
  return function()
    local v = fresh()
    grid:fill(v)
    grid:write({1, 2, 3, 4}, {rect = {size = {2, 2}, to_shape = {3, 3}}})
    expect({4, v, v, v}, grid:read{rect = corner})
    grid:copy_to(grid, {rect = corner})
    expect({4, v, v, v}, grid:sub(1, 4):read())
  end
end

local function structs()
  local v = fresh()
  local Body = cl.struct("Body", {{"at", "int3"}, {"tags", "short", 9}})
  local bodies = cl.buffer(Body, 2000)
  bodies:fill{at = {v, 2, 3}, tags = {1, 2, 3, 4, 5, 6, 7, 8, v}}
  local body = bodies:sub(-1):read()[1]
  expect({v, v, 32}, {body.at[1], body.tags[9], Body.offsets.tags + 16})
  expect(true, Body.source:find "int3 at;" ~= nil)
end

local function maps()
  local buffer = ints(3)
  return function()
    local v = fresh()
    buffer:fill(v)
    do
      local map <close> = buffer:map "rw"
      expect(v, map[3])
      map[1] = v + 1
    end
    expect({v + 1, v, v}, buffer:read())
  end
end

local function launches()
  local x, y = ints(300), ints(300)
  return function()
    local v = fresh()
    x:fill(v)
    y:fill(1)
    kernels.add(1, x, 2, 1)
    kernels.blend:enqueue(1, x, y:sub(2, 3), 2)
    kernels.add:bind(1, y:sub(257, 258), 1, v)():wait()
    kernels.add:run(1, y, 1, 5)
    expect({6, v + 4, v + 4, 1}, y:sub(1, 4):read())
    expect({v + 1, 1}, y:sub(257, 258):read())
  end
end

local function queues()
  local x, y = ints(2), ints(2)
  return function()
    local v = fresh()
    local first, second = cl.queue(), cl.queue{profiling = true}
    local filled = x:enqueue_fill(v, {queue = first})
    y:enqueue_fill(1, {queue = second})
    local event = kernels.blend:enqueue({1, queue = second, after = filled}, x, y, 2)
    first:set{profiling = true}
    cl.wait{first:marker(), second:barrier{event}, cl.migrate({y}, {to = "host"})}
    expect({v + 3, v + 3}, y:read{queue = first})
    expect(true, cl.current_device().quirks.fake_times or event.profile.seconds >= 0)
    second:finish()
  end
end

local function gates()
  local buffer = ints(1)
  return function()
    local v = fresh()
    local gate <close> = cl.user_event()
    local event = buffer:enqueue_write({v}, {after = gate})
    expect(false, event.done)
    event:pollfd()
    gate:complete()
    expect({v}, buffer:read())
    expect("complete", event:wait().status)
  end
end

local function callbacks()
  local buffer = ints(1)
  return function()
    local calls = 0
    buffer:enqueue_fill(fresh()):on_complete(function() calls = calls + 1 end):wait()
    cl.dispatch()
    expect(1, calls)
  end
end

local function images()
  local v = fresh()
  local image = cl.image{size = {2, 1}, data = {v, 2, 3, 4}}
  local other, buffer = cl.image{size = {2, 1}}, cl.buffer("uchar", 9)
  expect({v, 2, 3, 4, 0, 0, 0, 0}, image:read())
  image:fill(v, {origin = {2, 1}})
  image:copy_to(other)
  other:copy_to(buffer:sub(2))
  expect({0, v, 2, 3, 4, v, v, v, v}, buffer:read())
  expect({2, "linear"}, {image:info().width, cl.sampler{filter_mode = "linear"}.filter_mode})
end

local function shared_memory()
  local v = fresh()
  local memory = cl.svm("int", {v, 2})
  kernels.add({1, uses = memory}, memory, 2, 1)
  kernels.add(1, memory, 1, 1)
  expect({v + 2, 3}, memory:read())
end

local function contexts()
  local v, context = fresh(), cl.context()
  local _ <close> = cl.use(context)
  local buffer = cl.buffer("int", {v})
  expect({true, v}, {cl.adopt("buffer", buffer.handle).context == context, buffer:read()[1]})
end

local function queries()
  local device = cl.current_device()
  expect(device.name, device:info().name)
  expect(device.platform.name, device.platform:info().name)
  expect({3, "x"}, {kernels.add:info().arity, kernels.add.params[1].name})
  expect(1, kernels.add.program:info().num_devices)
end

local function sub_devices()
  expect(1, cl.current_device():partition{equally = 1}[1].max_compute_units)
end

local function profiles()
  local buffer = ints(2)
  return function()
    local v = fresh()
    local report, values = cl.profile(function()
      buffer:fill(v)
      return buffer:read()
    end)
    expect({v, v}, values)
    expect("string", type(tostring(report)))
  end
end

local function check_program(program)
  local v, out = fresh(), ints(1)
  program.kernels.store(1, out, v)
  expect({v}, out:read())
end

local STORE = "typedef T number; kernel void store(global int *out, number v) { *out = v; }"

local function builds()
  local program = cl.program(STORE, {defines = {T = "int"}, includes = {"spec"}})
  check_program(program)
  check_program(cl.load_program(program:binary()))
end

local function links()
  check_program(cl.link{cl.compile(STORE, {defines = {T = "int"}})})
end

local function failed_builds()
  local _, problem = pcall(cl.program, "kernel void broken(void) { missing(); }}")
  if problem.name ~= "CL_BUILD_PROGRAM_FAILURE" then error(problem, 0) end
  expect(true, problem.log:find "missing" ~= nil)
end

local function start_up()
  local state = allocator.state()
  return function()
    state[[
      local cl, array = require "opencl", require "opencl.array"
      local values = array.wrap(cl.buffer("int", {7, 8})):totable()
      assert(values[1] == 7 and values[2] == 8, "wrong result")]]
  end
end

-- A context on a GPU takes a fifth of a second to make, and a sweep makes hundreds.
local contexts_are_slow = cl.current_device().type ~= "cpu"

return {
  {"transfers", transfers},
  {"large transfers", simply(large_transfers)},
  {"rectangles", rectangles},
  {"structs", simply(structs)},
  {"maps", maps},
  {"launches", launches},
  {"queues", queues},
  {"gates", gates},
  {"callbacks", callbacks},
  {"images", simply(images), needs = function(device) return device.image_support end},
  {"shared memory", simply(shared_memory), needs = function(device)
    return (device.svm_capabilities or {}).coarse_grain_buffer
  end},
  {"contexts", simply(contexts), own_queue = true, slow = contexts_are_slow},
  {"queries", simply(queries)},
  {"sub-devices", simply(sub_devices), needs = function(device)
    return device.partition_max_sub_devices > 1
  end},
  {"profiles", profiles},
  {"start-up", start_up, own_queue = true, slow = contexts_are_slow},
  {"builds", simply(builds), slow = true},
  {"links", simply(links), slow = true},
  {"failed builds", simply(failed_builds), slow = true},
}
