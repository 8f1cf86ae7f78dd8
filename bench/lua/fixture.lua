-- The kernels and inputs that workloads share. Each input depends only on its seed.
local cl = require "opencl"

local fixture = {}

fixture.Body = cl.struct("Body", {{"position", "float4"}, {"mass", "float"}, {"tag", "int"}})

function fixture.path(name) return "bench/kernels/" .. name .. ".cl" end

local built = {}

function fixture.program(name)
  local options = name == "forms" and {types = {fixture.Body}} or {}
  built[name] = built[name] or cl.program_file(fixture.path(name), options)
  return built[name]
end

local function has(object, field)
  return (pcall(function() return assert(object[field]) end))
end

-- The length of a table, host array, buffer or array, and a function that reads one element.
function fixture.elements(values)
  if type(values) == "userdata" and has(values, "reshape") then
    values = values:reshape(values.size)
  elseif type(values) == "userdata" and has(values, "read") then
    return #values, function(i) return values:sub(i, i):read()[1] end
  end
  return #values, function(i) return values[i] end
end

function fixture.new(n, width, kind)
  local job, queues = {n = n, width = width}, {cl.current_queue()}

  function job.finish()
    for _, queue in ipairs(queues) do queue:finish() end
  end

  function job.queue(options)
    queues[#queues + 1] = cl.queue(options)
    return queues[#queues]
  end

  function job.buffer(seed, length, type)
    local buffer = cl.buffer(type or "float", length or n, {init = false})
    fixture.program("noise").kernels["noise_" .. buffer.type](#buffer, seed, buffer)
    return buffer
  end

  function job.host(seed)
    local host = cl.host("float", n)
    job.buffer(seed or 3):read_into(host)
    return host
  end

  function job.image(seed)
    return cl.image{size = {width, width}, order = "rgba", type = "float", data = job.host(seed)}
  end

  function job.svm(seed) return cl.svm("float", job.host(seed)) end

  function job.array(seed, length)
    local x = require("opencl.array").wrap(job.buffer(seed, length, kind == "uint" and kind or nil))
    if kind == "uchar" then x = (x * 256):floor() end
    return x:astype(kind):copy():eval()
  end

  function job.complex(seed) return job.array(seed):complex(job.array(seed + 8)):eval() end

  function job.noise(seed, ...)
    local size = 1
    for _, length in ipairs{...} do size = size * length end
    return job.array(seed, size):reshape{...}
  end

  function job.matrix(seed) return job.array(seed):reshape{-1, width} end

  return job
end

return fixture
