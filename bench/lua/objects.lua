-- Properties, state, events, and making objects. What is made is left to the collector.
local cl = require "opencl"
local fixture = require "bench.lua.fixture"

local workloads = {}

function workloads.device_property()
  local device = cl.current_device()
  return function() return device.max_compute_units end
end

function workloads.buffer_property(job)
  local x = job.buffer(1)
  return function() return x.byte_size end
end

function workloads.event_status()
  local event = cl.marker()
  return function() return event.status end, false
end

function workloads.host_get(job)
  local host = job.host()
  return function() return host[5] end
end

function workloads.host_set(job)
  local host = job.host()
  return function() host[5] = 7.0 end, host
end

function workloads.host_set_lane(job)
  local host = job.host()
  local vectors = host:view "float4"
  return function() vectors[2][1] = 7.0 end, host
end

function workloads.array_index(job)
  local x, n = job.array(1), job.n
  return function(turn) return x[turn % n + 1] end, false
end

function workloads.array_get(job)
  local x, width, height = job.matrix(1), job.width, job.n // job.width
  return function(turn) return x:get(turn % height + 1, turn // height % width + 1) end, false
end

function workloads.array_row_index(job)
  local x, width, height = job.matrix(1), job.width, job.n // job.width
  return function(turn) return x[turn // width % height + 1][turn % width + 1] end, false
end

function workloads.array_slice(job)
  local x = job.matrix(1)
  return function() x:slice({2, -2}, {2, -2}) end
end

function workloads.array_operator(job)
  local x, y = job.array(1), job.array(2)
  return function() return x + y end, false
end

function workloads.keep_array()
  local array, kept = require "opencl.array", {}
  return function(turn) kept[#kept + 1] = array.new("float", {turn, 2, 3}) end
end

function workloads.dispatch()
  local event = cl.marker()
  local function callback() end
  return function()
    event:on_complete(callback)
    cl.dispatch()
  end
end

function workloads.with(job)
  local queue = job.queue()
  return function() cl.with(queue, cl.current_queue) end
end

function workloads.use(job)
  local queue = job.queue()
  return function() local _ <close> = cl.use(queue) end
end

function workloads.marker_wait()
  local queue = cl.current_queue()
  return function() queue:marker():wait() end
end

function workloads.gate()
  return function() cl.user_event():complete() end
end

function workloads.create_buffer(job)
  local n = job.n
  return function() cl.buffer("float", n, {init = false}) end
end

function workloads.create_host(job)
  local n = job.n
  return function() cl.host("float", n) end
end

function workloads.create_range(job)
  local x = job.buffer(1)
  return function() x:sub(257, 320) end
end

function workloads.create_queue()
  return function() cl.queue():release() end
end

function workloads.create_sampler()
  return function() cl.sampler{} end
end

function workloads.build_program()
  local file <close> = assert(io.open(fixture.path "saxpy"))
  local source = file:read "a"
  return function() return cl.program(source).kernels.saxpy end, false
end

function workloads.build_headers()
  local file <close> = assert(io.open(fixture.path "saxpy"))
  local options = {headers = {["saxpy.h"] = file:read "a"}}
  return function() return cl.program('#include "saxpy.h"', options).kernels.saxpy end, false
end

function workloads.load_program()
  local binary = fixture.program("saxpy"):binary()
  return function() return cl.load_program(binary).kernels.saxpy end, false
end

return workloads
