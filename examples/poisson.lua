-- Solves Poisson's equation, u_xx + u_yy = f, on a periodic square. Each wave's second derivative
-- is the wave times -k^2, so in the spectrum the equation is a division.
-- Usage: lua5.4 examples/poisson.lua [size]
local array = require "opencl.array"
local fft = array.fft

local size = math.tointeger(tonumber(arg[1] or 512))
if not (size and size >= 16) then
  io.stderr:write "usage: poisson.lua [size, at least 16]\n"
  os.exit(2)
end
local step = 2 * math.pi / size

-- Of the solutions, which differ by a constant, it gives the one whose mean is 0.
local function solve(f)
  local kx = fft.rfftfreq(f.type, size, {d = 1 / size})
  local ky = fft.fftfreq(f.type, size, {d = 1 / size}):reshape{size, 1}
  local k2 = kx * kx + ky * ky
  return fft.irfftn(fft.rfftn(f) * k2:gt(0):where(-1 / k2, 0), {s = f.shape})
end

-- A known solution, exp(sin x + cos y), and its Laplacian.
local angle = array.range("float", 0, size - 1) * step
local sin_x, cos_x = array.eval(angle:sin(), angle:cos())
local sin_y, cos_y = sin_x:reshape{size, 1}, cos_x:reshape{size, 1}
local known = (sin_x + cos_y):exp()
local f = known * (cos_x ^ 2 - sin_x + sin_y ^ 2 - cos_y)

local u = solve(f)
local worst = (u - (known - known:mean())):abs():max()
print(("On %d x %d points, u(0, 0) is %.4f and the largest error is %.1e")
  :format(size, size, u:get(1, 1), worst))
assert(worst < 1e-4, "the solution is wrong")
