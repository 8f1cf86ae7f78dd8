-- Fourier transforms. Complex results are compared as pairs of floats.
local workloads = {}

local function array() return require "opencl.array" end

local function reals(job) return job.matrix(1) end

local function complex(job, width)
  local rows = job.n // job.width
  width = width or job.width
  return array().wrap(job.buffer(1, 2 * rows * width):view "float2", {rows, width})
end

local function half_spectrum(job) return complex(job, job.width // 2 + 1) end

local DEFERRED = {ihfft = true, fftshift = true, ifftshift = true}

for name, input in pairs{
  fft = complex, ifft = complex, fftn = complex, ifftn = complex,
  rfft = reals, rfftn = reals, ihfft = reals, fftshift = reals, ifftshift = reals,
  irfft = half_spectrum, hfft = half_spectrum,
  irfftn = function(job) return array().fft.rfftn(reals(job)) end,
} do
  workloads[name] = function(job)
    local x, transform = input(job), array().fft[name]
    local function step() return transform(x) end
    if DEFERRED[name] then step = function() return transform(x):eval() end end
    return step, function() return array().wrap(step():copy().buffer:view "float") end
  end
end

for _, name in ipairs{"fftfreq", "rfftfreq"} do
  workloads[name] = function(job)
    local make = array().fft[name]
    return function() return make("float", job.n):eval() end
  end
end

return workloads
