-- Long runs in flat memory. `make soak` runs them at full length, and checks time per step too.
local support = require "spec.support"

local FULL = os.getenv "SOAK" ~= nil
local MB = 1 << 20

-- Runs `step` in four equal parts, and prints the peak memory, live objects and time after each.
local harness = [[
  local cl, process = require "opencl", require "spec.process"
  local kernels = cl.program_file "spec/support/common.cl".kernels
  local buffer, queues = cl.buffer("int", 1 << 16), {cl.queue(), cl.queue()}
  local function step(i) %s end
  for _ = 1, 4 do
    local start, objects = process.now(), 0
    for i = 1, %d // 4 do step(i) end
    local seconds = process.now() - start
    for _, count in pairs(cl.memory_stats().objects) do objects = objects + count end
    print(process.peak_bytes(), objects, seconds)
  end]]

local function soak(name, quick, full, step)
  it(name, function()
    support.needs "speed"
    local steps, parts = FULL and full or quick, {}
    -- The layer would keep its own table of handles, and slow each call.
    local output = support.output(harness:format(step, steps),
      {timeout = 1800, env = {OPENCL_LAYERS = false}})
    for bytes, objects, seconds in output:gmatch "(%d+)\t(%d+)\t(%S+)" do
      parts[#parts + 1] = {bytes = tonumber(bytes), objects = tonumber(objects),
                           seconds = tonumber(seconds)}
    end
    local second, last = parts[2], parts[4]
    assert.is_true(last.bytes - second.bytes < 64 * MB, output)
    assert.is_true(last.objects < steps / 2, output)
    if not FULL then return end
    io.write(("\n  %s: %d steps, %d MB half way and %d MB at the end, %.1f and %.1f us a step")
      :format(name, steps, second.bytes // MB, last.bytes // MB, second.seconds * 4e6 / steps,
        last.seconds * 4e6 / steps))
    assert.is_true(last.bytes < 600 * MB, output)
    assert.is_true(last.seconds < 3 * second.seconds, output)
  end)
end

describe("memory stays flat over", function()
  soak("launches whose events are dropped", 40000, 1000000,
    "kernels.add:enqueue(1, buffer, 1, 1)")
  soak("launches on two queues", 20000, 1000000,
    "kernels.add({1, queue = queues[i % 2 + 1]}, buffer, 1, 1)")
  soak("writes to ever different ranges on two queues", 20000, 500000,
    "local at = i * 7 % #buffer + 1 buffer:sub(at, at):fill(i, {queue = queues[i % 2 + 1]})")
  soak("launches from a producer that outruns the device", 20000, 1000000,
    "kernels.slow_store(1, buffer, 20000, i)")
  soak("uploads from a producer that outruns the device", 4000, 20000,
    "kernels.slow_store(1, buffer, 300000, i) buffer:write(('abcd'):rep(#buffer))")
  soak("dropped 4 MB buffers", 200, 2000, "cl.buffer('float', 1 << 20)")
  soak("builds of one source", 80, 5000,
    "cl.program 'kernel void k(global int *x) { *x = 1; }'.kernels.k(0, buffer)")
  soak("dropped contexts", 1000, 10000, "cl.buffer('int', {1}, {context = cl.context()}):read()")
  soak("dropped queues", 1000, 10000, "buffer:sub(1, 1):fill(i, {queue = cl.queue()})")
end)
