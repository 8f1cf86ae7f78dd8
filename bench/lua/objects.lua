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
