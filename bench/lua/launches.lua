-- Every form of launch, and the pipeline.
local cl = require "opencl"
local fixture = require "bench.lua.fixture"

local CHUNKS = 16
local workloads = {}

local function saxpy(job)
  return fixture.program("saxpy").kernels.saxpy, job.buffer(1), job.buffer(2)
end

local function form(name) return fixture.program("forms").kernels[name] end

function workloads.launch(job)
  local kernel, x, y = saxpy(job)
  return function(a) kernel(64, a, x, y, 64) end, y
end

function workloads.round_trip(job)
  local host, kernel, x, y = job.host(), saxpy(job)
  return function(a)
    x:write(host)
    kernel(64, a, x, y, 64)
    y:read_into(host)
  end, host
end

function workloads.launch_event(job)
  local kernel, x, y = saxpy(job)
  return function(a) kernel:enqueue(64, a, x, y, 64) end, y
end

function workloads.launch_wait(job)
  local kernel, x, y = saxpy(job)
  return function(a) kernel:run(64, a, x, y, 64) end, y
end

function workloads.launch_bound(job)
  local kernel, x, y = saxpy(job)
  local bound = kernel:bind(64, 1, x, y, 64)
  return function() bound() end, y
end

function workloads.launch_after(job)
  local kernel, x, y = saxpy(job)
  local before
  return function(a) before = kernel:enqueue({64, after = before}, a, x, y, 64) end, y
end

function workloads.launch_padded(job)
  local kernel, x, y = saxpy(job)
  return function(a) kernel({60, group = 32, pad = true}, a, x, y, 60) end, y
end

function workloads.launch_range(job)
  local kernel, x, y = saxpy(job)
  local part = x:sub(257, 320)
  return function(a) kernel(64, a, part, y, 64) end, y
end

function workloads.launch_staged(job)
  local kernel, x, y = saxpy(job)
  local part = y:sub(2, 65)
  return function(a) kernel(64, a, x, part, 64) end, y
end

function workloads.launch_queues(job)
  local queues, kernel, x, y = {job.queue(), job.queue()}, saxpy(job)
  return function(a) kernel({64, queue = queues[a % 2 + 1]}, a, x, y, 64) end, y
end

function workloads.launch_unordered(job)
  local queue, kernel, x, y = job.queue{out_of_order = true}, saxpy(job)
  return function(a) kernel({64, queue = queue}, a, x, y, 64) end, y
end

function workloads.launch_svm(job)
  local kernel, x, y = saxpy(job), job.svm(1), job.svm(2)
  return function(a) kernel(64, a, x, y, 64) end, y
end

function workloads.launch_2d(job)
  local kernel, y = form "tile", job.buffer(2)
  return function(a) kernel({8, 8, group = {4, 4}, offset = {1, 1}}, a, y) end, y
end

function workloads.launch_local(job)
  local kernel, y = form "mirror", job.buffer(2)
  return function() kernel({64, group = 64}, y, 64) end, y
end

function workloads.launch_struct(job)
  local kernel, y = form "weigh", job.buffer(2)
  local body = {position = {1, 2, 3, 4}, mass = 5, tag = 6}
  return function() kernel(64, body, y) end, y
end

function workloads.launch_image(job)
  local kernel, image, sampler, y = form "look_up", job.image(1), cl.sampler{}, job.buffer(2)
  return function() kernel(16, image, sampler, y) end, y
end

local function pipeline(job, count)
  local spin, host, size, lanes = form "spin", job.host(), job.n // CHUNKS, {}
  for i = 1, count do lanes[i] = {queue = job.queue(), buffer = cl.buffer("float", size)} end
  return function()
    for i = 0, CHUNKS - 1 do
      local lane, chunk = lanes[i % count + 1], host:sub(i * size + 1, (i + 1) * size)
      local _ <close> = cl.use(lane.queue)
      lane.buffer:enqueue_write(chunk)
      spin(size, job.width, lane.buffer)
      lane.buffer:enqueue_read(chunk)
    end
  end, host
end

function workloads.one_queue(job) return pipeline(job, 1) end

function workloads.two_queues(job) return pipeline(job, 2) end

function workloads.first_kernel()
  local kernel = fixture.program("saxpy").kernels.saxpy
  local x, y = cl.buffer("float", {1, 2, 3}), cl.buffer("float", {10, 20, 30})
  return function(a) kernel(3, a, x, y, 3) end, y
end

return workloads
