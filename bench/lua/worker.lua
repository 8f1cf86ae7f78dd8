-- Our side of the benchmarks. bench/lib/worker.lua describes the requests it answers.
local cl = require "opencl"
local fixture = require "bench.lua.fixture"

local SAMPLES = 16
local SUITES = arg[1] == "lua_hand" and {"by_hand"}
  or {"launches", "transfers", "objects", "arrays", "pipelines", "programs", "areas.types",
    "areas.shapes", "areas.indexing", "areas.statistics", "areas.linalg", "areas.fft"}

-- A workload takes a fixture and returns a step. Its result is the second value, or what that
-- function returns, or else all that the step returns; false means that there is none.
local workloads = {}
for _, suite in ipairs(SUITES) do
  for name, workload in pairs(require("bench.lua." .. suite)) do workloads[name] = workload end
end

local function samples(result)
  if type(result) == "function" then result = result() end
  if not result then return {} end
  if type(result) == "number" then return {1, result} end
  if type(result) == "string" then result = cl.host("float", result) end
  local length, at = fixture.elements(result)
  local count, list = math.min(length, SAMPLES), {length}
  for k = 0, count - 1 do
    local value = at(k * (length - 1) // math.max(count - 1, 1) + 1)
    list[k + 2] = type(value) == "table" and value.re + 2 * value.im or value
  end
  return list
end

local function joined(first, ...)
  if not ... then return first end
  local parts = {first, ...}
  for i, part in ipairs(parts) do parts[i] = part:reshape(-1) end
  return require "opencl.array".concat(parts)
end

local step, job
local requests = {}

function requests.hello()
  local words = {("luaopencl on %s:"):format(_VERSION)}
  for name in pairs(workloads) do words[#words + 1] = name end
  return words
end

function requests.prepare(name, n, width, kind)
  step, job = nil, nil
  collectgarbage()
  job = fixture.new(math.tointeger(n), math.tointeger(width), kind)
  local result
  step, result = workloads[name](job)
  local returned = {step(1)}
  job.finish()
  if result == nil then result = joined(table.unpack(returned)) end
  return samples(result)
end

function requests.time(count)
  local run, start = step, cl.clock()
  for turn = 1, math.tointeger(count) do run(turn) end
  job.finish()
  return {cl.clock() - start}
end

for line in io.lines() do
  local words = {}
  for word in line:gmatch "%S+" do words[#words + 1] = word end
  if words[1] == "quit" then break end
  local ok, reply = pcall(requests[words[1]], table.unpack(words, 2))
  print(ok and "ok " .. table.concat(reply, " ") or "failed " .. tostring(reply):match "[^\n]*")
  io.flush()
end
