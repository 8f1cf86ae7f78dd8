-- Long runs in flat memory. `make soak` runs them at full length, and checks time per step too.
local support = require "spec.support"

local FULL = os.getenv "SOAK" ~= nil

-- Runs `step` in four equal parts, and prints the peak memory and the time after each. The ballast
-- makes Lua's own collections as rare as they are in a large program.
local harness = [[
  local cl, process = require "opencl", require "spec.process"
  local kernels = cl.program_file "spec/support/common.cl".kernels
  local buffer, queues = cl.buffer("int", 1 << 16), {cl.queue(), cl.queue()}
  local ballast = ("x"):rep(4 << 20)
  local function step(i) %s end
  for _ = 1, 4 do
    local start = process.now()
    for i = 1, %d // 4 do step(i) end
    print(process.peak_bytes() >> 20, process.now() - start)
  end]]

local function soak(name, quick, full, step, slack)
  it(name, function()
    support.needs "speed"
    local steps, megabytes, microseconds = FULL and full or quick, {}, {}
    local output = support.output(harness:format(step, steps),
      {timeout = FULL and 1800, env = {OPENCL_LAYERS = false}})
    for peak, seconds in output:gmatch "(%d+)\t(%S+)" do
      megabytes[#megabytes + 1] = tonumber(peak)
      microseconds[#megabytes] = seconds * 4e6 / steps
    end
    assert.is_true(megabytes[4] - megabytes[2] < (slack or 32), output)
    if not FULL then return end
    io.write(("\n  %s, %d steps: %d then %d MB, %.1f then %.1f us a step"):format(
      name, steps, megabytes[2], megabytes[4], microseconds[2], microseconds[4]))
    assert.is_true(microseconds[4] < 3 * microseconds[2], output)
  end)
end

describe("memory stays flat over", function()
  -- Its peaks are higher.
  local rusticl = require "opencl".current_device().platform.name == "rusticl"
  soak("launches whose events are dropped", 200000, 1000000,
    "kernels.add:enqueue(1, buffer, 1, 1)")
  soak("launches on two queues", 20000, 1000000,
    "kernels.add({1, queue = queues[i % 2 + 1]}, buffer, 1, 1)")
  soak("writes to ever different ranges on two queues", 20000, 500000,
    "local at = i * 7 % #buffer + 1 buffer:sub(at, at):fill(i, {queue = queues[i % 2 + 1]})")
  soak("launches from a producer that outruns the device", 20000, 1000000,
    "kernels.slow_store(1, buffer, 20000, i)")
  soak("uploads from a producer that outruns the device", 8000, 40000,
    "kernels.slow_store(1, buffer, 100000, i) buffer:write(('abcd'):rep(#buffer))",
    rusticl and 128)
  -- Garbage takes memory only once the device has filled it. So the first steps wait, to reach the
  -- collector's whole allowance at the start, and not whenever the device happens to catch up.
  soak("dropped 4 MB buffers, with 16 kept", 400, 2000, [[
    _ENV[i % 16] = cl.buffer('float', 1 << 20) _ENV[i % 16]:fill(1)
    steps = (steps or 0) + 1
    if steps <= 200 then cl.finish() end]], 128)
  soak("builds of one source", 100, 5000,
    "cl.program 'kernel void k(global int *x) { *x = 1; }'.kernels.k(0, buffer)")
  -- A context on a GPU takes a fifth of a second to make.
  local scale = require "opencl".current_device().type == "cpu" and 1 or 50
  soak("dropped contexts", 1000 // scale, 10000 // scale,
    "cl.buffer('int', {1}, {context = cl.context()}):read()")
  soak("dropped queues", 1000, 10000, "buffer:sub(1, 1):fill(i, {queue = cl.queue()})")
end)
