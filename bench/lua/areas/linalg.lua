-- Products and factorisations. `width` is the side of each matrix of a stack.
local workloads = {}

local function array() return require "opencl.array" end

local function stack(job, seed, columns)
  return job.noise(seed, job.n // (job.width * job.width), job.width, columns or job.width)
end

local function evaluated(first, ...)
  if type(first) == "userdata" then array().eval(first, ...) end
  return first
end

-- Each function takes the job and array.linalg, and gives the function to time and its arguments.
local function define(makers)
  for name, make in pairs(makers) do
    workloads[name] = function(job)
      local compute, x, y = make(job, array().linalg)
      return function() return evaluated(compute(x, y)) end
    end
  end
end

local function stacked(job) return array().matmul, stack(job, 1), stack(job, 2) end

local function rows(job, seed) return job.noise(seed, job.n // 3, 3) end

define {
  stack_3 = stacked, stack_16 = stacked, stack_64 = stacked, stack_256 = stacked,
  stack_vectors = function(job) return array().matmul, stack(job, 1), stack(job, 2, 1) end,
  int_matmul = function(job)
    local function whole(seed) return (job.matrix(seed) * 100):astype "int":eval() end
    return array().matmul, whole(1), whole(2)
  end,
  tensordot = function(job)
    local side = job.width
    local x, y = job.noise(1, 8, side, side // 8), job.noise(2, side // 8, 8, side)
    return function() return x:tensordot(y, {axes = {{1, 3}, {2, 1}}}) end
  end,
  vecdot = function(job) return array().vecdot, job.matrix(1), job.matrix(2) end,
  vector_norm = function(job, linalg) return linalg.vector_norm, job.array(1) end,
  row_norms = function(job, linalg) return linalg.vector_norm, job.matrix(1), 2 end,
  matrix_norms = function(job, linalg) return linalg.matrix_norm, stack(job, 1), {ord = 1} end,
  cross = function(job, linalg) return linalg.cross, rows(job, 1), rows(job, 2) end,
  outer = function(job, linalg)
    return linalg.outer, job.array(1, job.width), job.array(2, job.width)
  end,
  traces = function(job, linalg) return linalg.trace, stack(job, 1) end,
  diagonals = function(job, linalg) return linalg.diagonal, stack(job, 1) end,
  matrix_power = function(job, linalg) return linalg.matrix_power, stack(job, 1), 5 end,
  lstsq = function(job, linalg)
    local a, b = job.matrix(1), job.array(2, job.n // job.width)
    return function()
      local x, residuals, _, values = linalg.lstsq(a, b)
      return x, residuals, values
    end
  end,
}

function workloads.complex_matmul(job)
  local function matrix(seed) return array().complex(job.matrix(seed), job.matrix(seed + 1)) end
  local a, b = matrix(1):eval(), matrix(3):eval()
  local function step() return a:matmul(b):eval() end
  return step, function() return step():imag() end
end

-- Positive definite, with a determinant of moderate size.
local function definite(job)
  local noise = stack(job, 1) - 0.5
  local x = (noise + noise:matrix_transpose()) / job.width + array().eye("double", job.width)
  return (#x == 1 and x[1] or x):copy():eval()
end

-- The signs of vectors are open, so the result that is compared is the one at this place.
local COMPARED = {
  det = 1, slogdet = 2, inv = 1, solve = 1, cholesky = 1, qr = 2, eigvalsh = 1, eigh = 1,
  svdvals = 1, svd = 2, pinv = 1, matrix_rank = 1,
}

for name, place in pairs(COMPARED) do
  workloads[name] = function(job)
    local compute, a = array().linalg[name], definite(job)
    local b = name == "solve" and job.array(2, job.width) or nil
    return function() evaluated(compute(a, b)) end, (select(place, compute(a, b)))
  end
end

return workloads
