local workloads = {}

local function array() return require "opencl.array" end

local function positions(x, length) return ((x * length):astype "int" + 1):eval() end

-- Scattered, and all different, since CuPy leaves it open which of equal indices wins.
local function shuffle(length) return array().range("long", 0, length - 1) * 40503 % length end

local function ints(x) return (x + 1):astype "int":eval() end

function workloads.assign_range(job)
  local m, v = job.matrix(1), job.matrix(2)
  return function()
    m[{{2, -2}, true}] = v[{{3, -1}, true}] - v[{{1, -3}, true}]
    return m:eval()
  end
end

function workloads.take_columns(job)
  local m, j = job.matrix(1), positions(job.array(2, job.width), job.width)
  return function() return m:take(j, 2):eval() end
end

function workloads.take_along_axis(job)
  local m, j = job.matrix(1), positions(job.matrix(2), job.width)
  return function() return m:take_along_axis(j):eval() end
end

function workloads.take_pairs(job)
  local m = job.matrix(1)
  local i, j = positions(job.array(2), #m), positions(job.array(3), job.width)
  return function() return m[{i, j}]:eval() end
end

function workloads.put_columns(job)
  local m, v, j = job.matrix(1), job.matrix(2), ints(shuffle(job.width))
  return function() m[{true, j}] = v end, m
end

function workloads.put_pairs(job)
  local m, v, at = job.matrix(1), job.array(2), shuffle(job.n)
  local i, j = ints(at // job.width), ints(at % job.width)
  return function() m[{i, j}] = v end, m
end

function workloads.put_number(job)
  local m = job.matrix(1)
  local i = positions(job.array(2, #m), #m)
  return function() m[i] = 0 end, m
end

function workloads.add_columns(job)
  local m, v, j = job.matrix(1), job.matrix(2), positions(job.array(3, job.width), job.width)
  return function() m:add_at(j, v, 2) end, m
end

for name, length in pairs{min_at = "width", max_at = "n"} do
  workloads[name] = function(job)
    local start, v = job.array(1, job[length]), job.array(3)
    local i = positions(job.array(2), #start)
    return function() return array()[name](start:copy(), i, v) end
  end
end

function workloads.filter_rows(job)
  local m = job.matrix(1)
  local mask = job.array(2, #m):gt(0.5):eval()
  return function() return m[mask]:eval() end
end

function workloads.filter_columns(job)
  local m, mask = job.matrix(1), job.array(2, job.width):gt(0.5):eval()
  return function() return m[{true, mask}]:eval() end
end

function workloads.mask_number(job)
  local m = job.matrix(1)
  return function()
    m[m:lt(0.5)] = 0
    return m:eval()
  end
end

function workloads.mask_values(job)
  local m, mask = job.matrix(1), job.matrix(2):gt(0.5):eval()
  local v = job.array(3, mask:sum())
  return function() m[mask] = v end, m
end

for name, input in pairs{nonzero = "array", nonzero_matrix = "matrix"} do
  workloads[name] = function(job)
    local mask = job[input](1):gt(0.5):eval()
    local function step() return array().eval(mask:nonzero()) end
    return step, function() return array().concat{step()} - 1 end
  end
end

return workloads
