-- Array expressions and algorithms. Results are evaluated, then left to the collector.
local define = require "bench.lua.define"

local workloads = {}

-- Loaded on first use, so that the other workloads and the start-up times do without it.
local function array() return require "opencl.array" end

define(workloads, "array", {
  axpy = function(x, y) return 2.5 * x + y end,
  chain = function(x, y, z) return (x * x + y * y):sqrt() * (-z):exp() + 2.5 end,
  angle = function(x, y) return y:atan(x) end,
  log_base = function(x) return (x + 1):log(3) end,
  sum = function(x) return x:sum() end,
  cube = function(x) return x ^ 3 end,
  power = function(x) return x ^ 1.7 end,
  dot = function(x, y) return x:dot(y) end,
  distance = function(x, y)
    local d = x - y
    return (d * d):sum()
  end,
  cumsum = function(x) return x:cumsum() end,
  filter = function(x) return x:filter(x:gt(0.5)) end,
  sort = function(keys) return keys:sort() end,
  sort_floats = function(x) return x:sort() end,
  argsort = function(x) return x:argsort() end,
  assign = function(x, v)
    x:assign(x + 0.125 * v)
    return x
  end,
  mix_bytes = function(x, y) return (x & 240) | (y & 15) end,
  count = function(x) return x:gt(0.5):sum() end,
  max = function(x) return x:max() end,
  argmax = function(x) return x:argmax() - 1 end,
  variance = function(x) return x:var() end,
  differences = function(x) return x:slice{2, -1} - x:slice{1, -2} end,
  strided = function(x) return x:slice{1, -1, 2} * x:slice{2, -1, 2} end,
  concat = function(x, y) return array().concat{x, y} end,
})

define(workloads, "matrix", {
  row_sums = function(m) return m:sum(2) end,
  column_sums = function(m) return m:sum(1) end,
  add_transpose = function(m) return m + m:transpose() end,
  pad = function(m) return m:pad(1, {mode = "wrap"}) end,
  extremes = function(m) return (array().eval(m:min(1), m:max(1))) end,
  matmul = function(a, b) return a:matmul(b) end,
  matmul_transposed = function(a, b) return a:transpose():matmul(b) end,
})

function workloads.uniform(job)
  local uniform, n = array().uniform, job.n
  local function step() return uniform("float", n):eval() end
  return step, function() return step():mean() end
end

function workloads.normal(job)
  local normal, n = array().normal, job.n
  local function step() return normal("float", n):eval() end
  return step, function() return step():var() end
end

function workloads.add_row(job)
  local m, row = job.matrix(1), job.array(2, job.width)
  return function() return (m + row):eval() end
end

function workloads.add_column(job)
  local m, column = job.matrix(1), job.array(2, job.n // job.width):reshape{-1, 1}
  return function() return (m + column):eval() end
end

function workloads.matvec(job)
  local m, v = job.matrix(1), job.array(2, job.width)
  return function() return m:matmul(v):eval() end
end

function workloads.vecmat(job)
  local m, v = job.matrix(1), job.array(2, job.n // job.width)
  return function() return v:matmul(m):eval() end
end

function workloads.thin_product(job)
  local m, columns = job.matrix(1), job.noise(2, job.width, 3)
  return function() return m:matmul(columns):eval() end
end

local function positions(x, length) return ((x * length):astype "int" + 1):eval() end

local function skewed(x)
  for _ = 1, 3 do x = x * x end
  return x:eval()
end

for suffix, shape in pairs{[""] = function(x) return x end, _skewed = skewed} do
  workloads["histogram" .. suffix] = function(job)
    local x = shape(job.array(1))
    return function() return x:histogram(job.width, 0, 1):eval() end
  end
  workloads["add_at" .. suffix] = function(job)
    local indices, values = positions(shape(job.array(1)), job.width), job.array(2)
    local totals = array().zeros("float", job.width)
    return function() totals:add_at(indices, values) end, totals
  end
end

function workloads.take(job)
  local x, indices = job.array(1), positions(job.array(2), job.n)
  return function() return x:take(indices):eval() end
end

function workloads.put(job)
  local x, values, indices = job.array(1), job.array(2), array().range("int", job.n, 1, -1):eval()
  return function() x:put(indices, values) end, x
end

function workloads.put_column(job)
  local column, index = job.matrix(1):slice(true, 1), array().new("int", {1})
  return function() column:put(index, 2) end, column
end

function workloads.save_load(job)
  local x = job.array(1)
  local file = setmetatable({path = os.tmpname()}, {__gc = function(f) os.remove(f.path) end})
  return function()
    x:save(file.path)
    return array().load(file.path)
  end
end

function workloads.first_array()
  local x, y = array().new("float", {1, 2, 3}), array().new("float", {10, 20, 30})
  return function() return (2 * x + y):sum() end
end

return workloads
