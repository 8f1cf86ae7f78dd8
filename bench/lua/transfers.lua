-- Every form of transfer.
local cl = require "opencl"
local fixture = require "bench.lua.fixture"

local workloads = {}

-- A step that calls one method, and the memory that it changes.
local function calling(changed, object, method, argument, options)
  local call = object[method]
  return function() call(object, argument, options) end, changed
end

local function write(target, data, ...) return calling(target, target, "write", data, ...) end
local function read(source, host, ...) return calling(host, source, "read_into", host, ...) end
local function copy(source, target, ...) return calling(target, source, "copy_to", target, ...) end
local function fill(target, value) return calling(target, target, "fill", value) end

local function pixels(step, image)
  return step, function() return image:read_string() end
end

-- The middle quarter of a square matrix, on the side that `inset` names.
local function block(job, inset)
  local side = job.width
  local rect = {size = {side // 2, side // 2}, from_shape = {side, side}, to_shape = {side, side}}
  rect[inset] = {side // 4 + 1, side // 4 + 1}
  return {rect = rect}
end

function workloads.upload(job) return write(job.buffer(2), job.host()) end
function workloads.download(job) return read(job.buffer(1), job.host()) end
function workloads.from_table(job) return write(job.buffer(2), job.host():totable()) end
function workloads.write_string(job) return write(job.buffer(2), job.host():tostring()) end
function workloads.read_range(job) return read(job.buffer(1):sub(2), job.host()) end
function workloads.fill(job) return fill(job.buffer(2), 7) end
function workloads.copy(job) return copy(job.buffer(1), job.buffer(2)) end
function workloads.write_rect(job) return write(job.buffer(2), job.host(), block(job, "to")) end
function workloads.read_rect(job) return read(job.buffer(1), job.host(), block(job, "from")) end
function workloads.copy_rect(job) return copy(job.buffer(1), job.buffer(2), block(job, "from")) end
function workloads.image_write(job) return pixels(write(job.image(1), job.host())) end
function workloads.image_read(job) return read(job.image(1), job.host()) end
function workloads.image_fill(job) return pixels(fill(job.image(1), {7, 7, 7, 7})) end
function workloads.image_copy(job) return pixels(copy(job.image(1), job.image(2))) end
function workloads.image_to_buffer(job) return copy(job.image(1), job.buffer(2)) end
function workloads.buffer_to_image(job) return pixels(copy(job.buffer(2), job.image(1))) end
function workloads.svm_write(job) return write(job.svm(2), job.host()) end
function workloads.svm_read(job) return read(job.svm(1), job.host()) end
function workloads.svm_fill(job) return fill(job.svm(2), 7) end
function workloads.svm_copy(job) return copy(job.svm(1), job.svm(2)) end

function workloads.to_table(job)
  local x = job.buffer(1)
  return function() return x:read() end
end

function workloads.read_string(job)
  local x = job.buffer(1)
  return function() return x:read_string() end
end

function workloads.enqueue_write(job)
  local y = job.buffer(2)
  return calling(y, y, "enqueue_write", job.host())
end

function workloads.enqueue_read(job)
  local host = job.host()
  return calling(host, job.buffer(1), "enqueue_read", host)
end

function workloads.write_range(job)
  local y = job.buffer(2)
  return calling(y, y:sub(2), "write", job.host():sub(1, -2))
end

function workloads.copy_overlap(job)
  local y = job.buffer(2)
  return calling(y, y:sub(1, -2), "copy_to", y:sub(2))
end

function workloads.map_read(job)
  local y = job.buffer(2)
  return function()
    local values <close> = y:map "r"
    return values[#values]
  end
end

function workloads.map_update(job)
  local y = job.buffer(2)
  return function()
    local values <close> = y:map "rw"
    values[1] = 7
  end, y
end

function workloads.migrate(job)
  local y = job.buffer(2)
  return function()
    cl.migrate({y}, {to = "host"})
    cl.migrate({y}, {to = "device"})
  end, y
end

local function bodies(job)
  local list = {}
  for i = 1, job.n do list[i] = {position = {i, 2, 3, 4}, mass = i / 2, tag = i} end
  local buffer = cl.buffer(fixture.Body, list)
  return list, buffer, function()
    local masses = buffer:read()
    for i, body in ipairs(masses) do masses[i] = body.mass end
    return masses
  end
end

function workloads.from_structs(job)
  local list, buffer, masses = bodies(job)
  return function() buffer:write(list) end, masses
end

function workloads.to_structs(job)
  local _, buffer, masses = bodies(job)
  return function() buffer:read() end, masses
end

return workloads
