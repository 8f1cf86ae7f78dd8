-- Whole programs, as a user of the arrays would write them. python/programs.py has the peers'.
-- Each takes noise(seed, length...) and its two sizes, and gives a step that returns the results.
local ROWS = {axis = 2, keep = true}
local ALL, INNER, BEFORE, AFTER = true, {2, -2}, {1, -3}, {3, -1}
local programs, array = {}, nil

local function inner(x) return x:slice(INNER, INNER) end
local function north(x) return x:slice(BEFORE, INNER) end
local function south(x) return x:slice(AFTER, INNER) end
local function west(x) return x:slice(INNER, BEFORE) end
local function east(x) return x:slice(INNER, AFTER) end
local function laplace(x) return north(x) + south(x) + west(x) + east(x) - 4 * inner(x) end

function programs.softmax(noise, rows, columns)
  local x = noise(1, rows, columns)
  return function()
    local e = (x - x:max(ROWS)):exp()
    return e / e:sum(ROWS)
  end
end
programs.softmax_short = programs.softmax

function programs.nbody(noise, n)
  local position, mass = noise(1, 3, n), noise(2, n)
  return function()
    local d = {}
    for k = 1, 3 do d[k] = position[k] - position[k]:reshape{n, 1} end
    local r = (d[1] * d[1] + d[2] * d[2] + d[3] * d[3] + 0.01):rsqrt()
    local pull = r * r * r * mass
    return (d[1] * pull):sum(2), (d[2] * pull):sum(2), (d[3] * pull):sum(2)
  end
end

function programs.nearest(noise, n, features)
  local points, centres = noise(1, n, 1, features), noise(2, 256, features)
  return function()
    local d = points - centres
    return (d * d):sum(3):min(2)
  end
end

function programs.jacobi(noise, rows, columns)
  local start = noise(1, rows, columns)
  return function()
    local u = start:copy()
    for _ = 1, 20 do inner(u):assign(inner(u) + 0.2 * laplace(u)) end
    return u
  end
end

function programs.gray_scott_small(noise, rows, columns)
  local u0, v0 = noise(1, rows, columns), (noise(2, rows, columns) * 0.25):eval()
  return function()
    local u, v = u0:copy(), v0:copy()
    for _ = 1, 200 do
      local a, b = inner(u), inner(v)
      local reaction = a * b * b
      local da = 0.16 * laplace(u) - reaction + 0.06 * (1 - a)
      local db = 0.08 * laplace(v) + reaction - 0.122 * b
      a:assign(a + da)
      b:assign(b + db)
    end
    return u, v
  end
end

function programs.adam(noise, n)
  local start, slope = noise(1, n), noise(2, n)
  return function()
    local w, m, v = start:copy(), array.zeros("float", n), array.zeros("float", n)
    for _ = 1, 5 do
      local gradient = slope * w
      m:assign(0.9 * m + 0.1 * gradient)
      v:assign(0.999 * v + 0.001 * gradient * gradient)
      w:assign(w - 0.01 * m / (v:sqrt() + 1e-3))
    end
    return w, m, v
  end
end

function programs.logistic(noise, n, features)
  local x, y = noise(1, n, features), noise(2, n):gt(0.3):astype "float":eval()
  return function()
    local w = array.zeros("float", features)
    for _ = 1, 10 do
      local p = 1 / (1 + (-x:matmul(w)):exp())
      w = w - (0.1 / n) * x:transpose():matmul(p - y)
    end
    return w
  end
end

function programs.conjugate_gradient(noise, rows, columns)
  local b = inner(noise(1, rows, columns)):pad(1):eval()
  return function()
    local x, q = array.zeros("float", b.shape), array.zeros("float", b.shape)
    local r, p, rr = b:copy(), b:copy(), b:dot(b)
    for _ = 1, 50 do
      inner(q):assign(0.01 * inner(p) - laplace(p))
      local alpha = rr / p:dot(q)
      x, r = x + alpha * p, r - alpha * q
      local new = r:dot(r)
      p, rr = r + (new / rr) * p, new
    end
    return x
  end
end

function programs.mlp(noise, n, width)
  local x, bias = noise(1, n, width), noise(4, width)
  local w1, w2 = array.eval(noise(2, width, width) - 0.5, noise(3, width, width // 4) - 0.5)
  return function() return ((x:matmul(w1) + bias):maximum(0):matmul(w2) * 0.01):tanh() end
end

function programs.blur(noise, rows, columns)
  local x = noise(1, rows, columns)
  return function()
    local sum = 0
    for i = 1, 7 do
      for j = 1, 7 do sum = sum + x:slice({i, i - 8}, {j, j - 8}) * (1 / (i + j - 1)) end
    end
    return sum
  end
end

function programs.summary(noise, rows, columns)
  local x = noise(1, rows, columns)
  return function() return x:min(1), x:max(1), x:mean(1), x:std(1) end
end

function programs.lookup(noise, n, features)
  local rows, ids = noise(1, 65536, features), (noise(2, n * 8) * 65535):astype "long":eval()
  return function() return rows:take(ids + 1):reshape{n, 8, features}:sum(2) end
end

-- The rest are after problems in NPBench (Ziogas and others, 2021).

function programs.arc_distance(noise, n)
  local t1, p1, t2, p2 = noise(1, n), noise(2, n), noise(3, n), noise(4, n)
  return function()
    local h = ((t2 - t1) / 2):sin() ^ 2 + t1:cos() * t2:cos() * ((p2 - p1) / 2):sin() ^ 2
    return 2 * h:sqrt():atan((1 - h):sqrt())
  end
end

function programs.atax(noise, rows, columns)
  local a, x = noise(1, rows, columns), noise(2, columns)
  return function() return a:matmul(x):matmul(a) end
end

function programs.gemver(noise, n)
  local a, y, z = noise(1, n, n), noise(2, n), noise(3, n)
  local u1, v1, u2, v2 = noise(4, n, 1), noise(5, n), noise(6, n, 1), noise(7, n)
  return function()
    local updated = a + u1 * v1 + u2 * v2
    local x = 1.2 * y:matmul(updated) + z
    return updated, 1.5 * updated:matmul(x)
  end
end

function programs.covariance(noise, n, features)
  local data = noise(1, n, features)
  return function()
    local centred = data - data:mean(1)
    return centred:transpose():matmul(centred) / (n - 1)
  end
end

function programs.fdtd(noise, rows, columns)
  local first = {noise(1, rows, columns), noise(2, rows, columns), noise(3, rows, columns)}
  local head, tail = {1, -2}, {2, -1}
  return function()
    local ex, ey, hz = first[1]:copy(), first[2]:copy(), first[3]:copy()
    for _ = 1, 20 do
      ey[1]:assign(0.5)
      local y, x, h = ey:slice(tail), ex:slice(ALL, tail), hz:slice(head, head)
      y:assign(y - 0.5 * (hz:slice(tail) - hz:slice(head)))
      x:assign(x - 0.5 * (hz:slice(ALL, tail) - hz:slice(ALL, head)))
      h:assign(h - 0.7 * (ex:slice(head, tail) - ex:slice(head, head)
        + ey:slice(tail, head) - ey:slice(head, head)))
    end
    return ex, ey, hz
  end
end

function programs.heat_3d(noise, planes, side)
  local start = noise(1, planes, side, side)
  local function diffuse(to, from)
    local centre = from:slice(INNER, INNER, INNER)
    local function bend(a, b) return 0.125 * (a - 2 * centre + b) end
    to:slice(INNER, INNER, INNER):assign(centre
      + bend(from:slice(AFTER, INNER, INNER), from:slice(BEFORE, INNER, INNER))
      + bend(from:slice(INNER, AFTER, INNER), from:slice(INNER, BEFORE, INNER))
      + bend(from:slice(INNER, INNER, AFTER), from:slice(INNER, INNER, BEFORE)))
  end
  return function()
    local a, b = start:copy(), start:copy()
    for _ = 1, 10 do
      diffuse(b, a)
      diffuse(a, b)
    end
    return a
  end
end

function programs.hdiff(noise, side, levels)
  local field, weight = noise(1, side + 4, side + 4, levels), noise(2, side, side, levels)
  local head, tail, core = {1, -2}, {2, -1}, {3, -3}
  local function limited(flux, rise) return array.where((flux * rise):gt(0), 0, flux) end
  return function()
    local bend = -laplace(field)
    local fx = limited(bend:slice(tail, INNER) - bend:slice(head, INNER),
      field:slice({3, -2}, core) - field:slice({2, -3}, core))
    local fy = limited(bend:slice(INNER, tail) - bend:slice(INNER, head),
      field:slice(core, {3, -2}) - field:slice(core, {2, -3}))
    return field:slice(core, core)
      - weight * (fx:slice(tail) - fx:slice(head) + fy:slice(ALL, tail) - fy:slice(ALL, head))
  end
end

function programs.floyd_warshall(noise, n)
  local edges = (noise(1, n, n) * 999 + 1):astype "int":eval()
  return function()
    local path = edges:copy()
    for k = 1, 100 do path:assign(path:minimum(path:slice(ALL, {k, k}) + path[k])) end
    return path
  end
end

function programs.mandelbrot(noise, rows, columns)
  local cx, cy = array.eval(3 * noise(1, columns) - 2.25, 2.5 * noise(2, rows, 1) - 1.25)
  return function()
    local x, y = array.zeros("float", {rows, columns}), array.zeros("float", {rows, columns})
    local count = array.zeros("int", {rows, columns})
    for _ = 1, 40 do
      local near = (x * x + y * y):lt(4)
      count = count + near
      x, y = array.where(near, x * x - y * y + cx, x), array.where(near, 2 * x * y + cy, y)
    end
    return count
  end
end

function programs.cavity_flow(noise, rows, columns)
  local u0, v0 = array.eval(0.1 * noise(1, rows, columns), 0.1 * noise(2, rows, columns))
  local function dx(f) return (east(f) - west(f)) / 2 end
  local function dy(f) return (south(f) - north(f)) / 2 end
  return function()
    local u, v, p = u0:copy(), v0:copy(), array.zeros("float", {rows, columns})
    for _ = 1, 5 do
      local source = (dx(u) + dy(v)) / 0.1 - dx(u) ^ 2 - 2 * dy(u) * dx(v) - dy(v) ^ 2
      for _ = 1, 10 do
        inner(p):assign((north(p) + south(p) + west(p) + east(p) - source) / 4)
        p:slice(ALL, -1):assign(p:slice(ALL, -2))
        p[1]:assign(p[2])
        p:slice(ALL, 1):assign(p:slice(ALL, 2))
        p[-1]:assign(0)
      end
      local function moved(f, push)
        local carried = inner(u) * (inner(f) - west(f)) + inner(v) * (inner(f) - north(f))
        return inner(f) + 0.1 * (0.1 * laplace(f) - carried - push)
      end
      local new_u, new_v = moved(u, dx(p)), moved(v, dy(p))
      inner(u):assign(new_u)
      inner(v):assign(new_v)
      u[-1]:assign(1)
    end
    return u, v, p
  end
end

function programs.convolution(noise, n, side)
  local images, weights, bias = noise(1, n, side, side, 3, 1), noise(2, 3, 3, 3, 16), noise(3, 16)
  return function()
    local sum = bias
    for i = 1, 3 do
      for j = 1, 3 do
        sum = sum + (images:slice(ALL, {i, i - 4}, {j, j - 4}) * weights[i][j]):sum(4)
      end
    end
    return sum
  end
end

function programs.radial_means(noise, rings, n)
  local data, radius = noise(1, n), noise(2, n)
  local edges = (array.range("float", 0, rings) / rings):reshape{-1, 1}:eval()
  return function()
    local scaled = edges * radius:max{keep = true}
    local within = radius:ge(scaled:slice{1, -2}) & radius:lt(scaled:slice{2, -1})
    local weight = within:astype "float"
    return (weight * data):sum(2) / weight:sum(2)
  end
end

-- Not a whole program, but PyTorch and JAX take part.
function programs.sort_rows(noise, rows, columns)
  local x = noise(1, rows, columns)
  return function() return x:sort() end
end

local workloads = {}
for name, program in pairs(programs) do
  workloads[name] = function(job)
    array = require "opencl.array"
    local step = program(job.noise, job.n // job.width, job.width)
    local function finished(...)
      job.finish()
      return ...
    end
    return function() return finished(array.eval(step())) end
  end
end

-- One run of each of the first 13, at the sizes that the catalog has for a CPU.
function workloads.first_programs()
  local fixture = require "bench.lua.fixture"
  return function()
    for _, row in ipairs(require "bench.lib.catalog".rows "cpu") do
      if row.first then workloads[row.name](fixture.new(row.n, row.width, row.type))() end
    end
  end
end

return workloads
