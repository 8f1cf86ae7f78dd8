local workloads = {}

local SKIP = {skip_nan = true}

local function array() return require "opencl.array" end

local function evaluated(first, ...)
  if type(first) == "userdata" then array().eval(first, ...) end
  return first, ...
end

-- Makes a workload of each function, which takes what `inputs` gives for the job.
local function define(inputs, functions)
  for name, compute in pairs(functions) do
    workloads[name] = function(job)
      local x, y, z = evaluated(inputs(job))
      return function() return evaluated(compute(x, y, z)) end
    end
  end
end

define(function(job) return array().where(job.array(2):lt(0.1), 0 / 0, job.array(1)) end, {
  nansum = function(x) return x:sum(SKIP) end,
  nanmax = function(x) return x:max(SKIP) end,
  nanargmin = function(x) return x:argmin(SKIP) - 1 end,
  nanmean = function(x) return x:mean(SKIP) end,
  nanstd = function(x) return x:std(SKIP) end,
  nancumsum = function(x) return x:cumsum(SKIP) end,
  nanmedian = function(x) return x:median(SKIP) end,
})

define(function(job) return job.array(1), job.array(2) end, {
  weighted_mean = function(x, w) return x:mean{weights = w} end,
  count_nonzero = function(x) return x:count_nonzero() end,
  cumsum_exclusive = function(x) return x:cumsum{exclusive = true} end,
  cumsum_initial = function(x) return x:cumsum{include_initial = true} end,
  sort_descending = function(x) return x:sort{descending = true} end,
  median = function(x) return x:median() end,
  quantiles = function(x) return x:quantile{0.05, 0.5, 0.95} end,
  histogram_weighted = function(x, w) return x:histogram(256, 0, 1, {weights = w}) end,
})

define(function(job) return 1 + (job.array(1) - 0.5) / 1024 end, {
  cumprod = function(x) return x:cumprod() end,
})

-- The peers subtract running totals, which is exact only for integers.
define(function(job) return (job.array(1) * 100):astype "int", job.array(2):lt(0.01) end, {
  cumsum_segments = function(x, starts) return x:cumsum{segments = starts, type = "int"} end,
})

-- Positions count from 0 for the peers, which the rows' tolerances allow for.
define(function(job) return (job.array(1) * 1000):astype "int" end, {
  unique_values = function(x) return x:unique_values() end,
  unique_counts = function(x) return (select(2, evaluated(x:unique_counts()))) end,
  unique_inverse = function(x) return (select(2, evaluated(x:unique_inverse()))) end,
  unique_all = function(x) return (select(4, evaluated(x:unique_all()))) end,
})

define(function(job) return job.array(1, job.n // 4):sort(), job.array(2) end, {
  searchsorted = function(line, values) return line:searchsorted(values) end,
})

define(function(job) return job.array(1), job.array(2, 1000):sort(), job.array(3, 1000) end, {
  interp = function(x, xp, fp) return x:interp(xp, fp) end,
})

define(function(job) return job.matrix(1) end, {
  median_rows = function(m) return m:median(2) end,
  cov = function(m) return m:cov(1) end,
})

return workloads
