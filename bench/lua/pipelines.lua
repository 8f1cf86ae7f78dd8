-- Several array calls in a row, for the peers that do not compile and their hand-tuned forms.
local CLUSTERS, KMEANS_STEPS, HEAT_STEPS = 16, 4, 10
local workloads = {}

function workloads.black_scholes(job)
  local array = require "opencl.array"
  local spot, strike = (50 + 50 * job.array(1)):eval(), (50 + 50 * job.array(2)):eval()
  local years, rate, volatility = (0.25 + 2 * job.array(3)):eval(), 0.02, 0.3

  -- Formula 26.2.17 of Abramowitz and Stegun, since NumPy has no erf to compare with.
  local function normal_cdf(d)
    local k = 1 / (1 + 0.2316419 * d:abs())
    local series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937
      + k * (-1.821255978 + k * 1.330274429))))
    local tail = 0.3989422804 * (-0.5 * d * d):exp() * series
    return array.where(d:gt(0), 1 - tail, tail)
  end

  return function()
    local spread = volatility * years:sqrt()
    local d1 = ((spot / strike):log() + (rate + volatility ^ 2 / 2) * years) / spread
    local discounted = strike * (-rate * years):exp()
    return (spot * normal_cdf(d1) - discounted * normal_cdf(d1 - spread)):eval()
  end
end

function workloads.kmeans(job)
  local array = require "opencl.array"
  local points = job.matrix(1)
  return function()
    local centres = points:slice{1, CLUSTERS}
    for _ = 1, KMEANS_STEPS do
      local d = points:reshape{#points, 1, -1} - centres
      local labels = (d * d):sum(3):argmin(2)
      local sums = array.zeros("float", centres.shape)
      sums:add_at(labels, points)
      local counts = labels:histogram(CLUSTERS, 1, CLUSTERS + 1)
      centres = sums / counts:astype("float"):reshape{-1, 1}
    end
    return centres:eval()
  end
end

function workloads.heat(job)
  local u = job.matrix(1)
  local inner, before, after = {2, -2}, {1, -3}, {3, -1}
  return function()
    for _ = 1, HEAT_STEPS do
      local centre = u:slice(inner, inner)
      local around = u:slice(before, inner) + u:slice(after, inner)
        + u:slice(inner, before) + u:slice(inner, after)
      centre:assign(centre + 0.2 * (around - 4 * centre))
    end
    return u:eval()
  end
end

function workloads.normalise(job)
  local m = job.matrix(1)
  return function() return ((m - m:mean(1)) / m:std(1)):eval() end
end

return workloads
