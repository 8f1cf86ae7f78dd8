-- Launches kernels/by_hand.cl, on the inputs that programs.lua has.
local fixture = require "bench.lua.fixture"

local workloads = {}

-- `setup` gives the range, the length of the result, and the other arguments around it.
local function by_hand(name, setup)
  workloads[name] = function(job)
    local kernel = fixture.program("by_hand").kernels[name]
    local range, length, inputs, last = setup(job.noise, job.n // job.width, job.width)
    local out = job.array(0, length)
    inputs[#inputs + 1] = out
    inputs[#inputs + 1] = last
    return function()
      kernel(range, table.unpack(inputs))
      job.finish()
    end, out
  end
end

by_hand("softmax", function(noise, rows, columns)
  return {256 * rows, group = 256}, rows * columns, {noise(1, rows, columns)}
end)

by_hand("nbody", function(noise, n)
  return {256 * n, group = 256}, 3 * n, {noise(1, 3, n), noise(2, n)}, n
end)

by_hand("nearest", function(noise, n, features)
  return {n, group = 128}, n, {noise(1, n, features), noise(2, 256, features)}
end)

by_hand("blur", function(noise, rows, columns)
  return {columns, rows // 10, group = {128, 1}}, (rows - 6) * (columns - 6),
    {noise(1, rows, columns)}
end)

by_hand("lookup", function(noise, n, features)
  return {n * features // 4, group = 256}, n * features,
    {noise(1, 65536, features), (noise(2, n * 8) * 65535):astype "long":eval()}
end)

function workloads.jacobi(job)
  local kernel = fixture.program("by_hand").kernels.jacobi
  local start, u, other = job.array(1), job.array(2), job.array(3)
  local range = {job.width // 4, job.n // job.width, group = {64, 4}}
  return function()
    for round = 1, 10 do
      kernel(range, round == 1 and start or u, other)
      kernel(range, other, u)
    end
    job.finish()
  end, u
end

return workloads
