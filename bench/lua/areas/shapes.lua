local define = require "bench.lua.define"

local workloads = {}

local function array() return require "opencl.array" end

define(workloads, "matrix", {
  eye = function(m) return array().eye("float", #m) end,
  like = function(m) return m:zeros_like() + m:ones_like() + m:full_like(2) end,
  tril = function(m) return m:tril() end,
  triu = function(m) return m:triu{k = 1} end,
  stack_first = function(a, b) return array().stack{a, b} end,
  stack_last = function(a, b, c) return array().stack({a, b, c}, -1) end,
  tile = function(m) return m:tile{2, 2} end,
  rep = function(m) return m:rep(3) end,
  roll = function(m) return m:roll({5, -3}, {axis = {1, 2}}) end,
  roll_stencil = function(u)
    return u:roll(1, 1) + u:roll(-1, 1) + u:roll(1, 2) + u:roll(-1, 2) - 4 * u
  end,
  meshgrid = function(m)
    local x, y = m[1]:meshgrid(m[2])
    return x * x + y * y
  end,
  diff = function(m) return m:diff() end,
  diff_twice = function(m) return m:diff{axis = 1, n = 2} end,
  flip = function(m) return m:flip() + m end,
  moveaxis = function(m) return m:expand_dims(2):moveaxis(1, 3):squeeze(1):copy() end,
  broadcast = function(m)
    local a, b = m:broadcast_arrays(m[1])
    return a + b + m[2]:broadcast_to(m.shape)
  end,
  unstack = function(m)
    local parts = m:reshape{4, -1}:unstack()
    return parts[1] + parts[2] + parts[3] + parts[4]
  end,
})

function workloads.rep_counts(job)
  local m, counts = job.matrix(1), (job.array(2, job.width) * 3):astype "int":eval()
  return function() return m:rep(counts, 1):eval() end
end

return workloads
