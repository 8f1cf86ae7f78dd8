local cl = require "opencl"
local json = require "dkjson"
local support = require "spec.support"

local SOURCE = [[
  kernel void slow(global float *x) {
    for (int i = 0; i < 50000; i++) x[0] = x[0] * 0.5f + 1.0f;
  }
  kernel void quick(global float *x) { x[0] += 1.0f; }]]

local function load_trace(report)
  local folder <close> = support.folder()
  local path = folder.path .. "/a tracé.json"
  report:save_trace(path)
  local text = support.read_file(path)
  assert.is_truthy(utf8.len(text))
  assert.is_nil(text:gsub(",?\n([{%]])", "%1"):sub(1, -2):find "[\0-\31]")
  local trace, after, problem = json.decode(text)
  assert.is_nil(problem)
  assert.equal("\n", text:sub(after))
  local tracks, by_id = {}, {}
  for _, event in ipairs(trace.traceEvents) do
    if event.name == "thread_name" then
      by_id[event.tid] = {}
      tracks[event.args.name] = by_id[event.tid]
    elseif event.ph == "X" then
      table.insert(by_id[event.tid], event)
    end
  end
  return tracks
end

-- While anything records, every command has an event, and so can be timed.
local function is_recording(buffer)
  local ok = pcall(function() return buffer:enqueue_fill(0).profile end)
  buffer:read()
  return ok
end

describe("cl.profile", function()
  local kernels
  before_each(function() kernels = support.kernels(SOURCE) end)

  it("passes on arguments and results", function()
    local results = table.pack(cl.profile(function(...) return nil, ... end, 1, nil, 3, nil))
    assert.same({results[1], nil, 1, nil, 3, n = 6}, results)
    assert.same({}, results[1].records)
    assert.matches("kernels 0%.00 us", tostring(results[1]))
    assert.same({}, load_trace(results[1]))
  end)

  it("counts kernels and transfers, slowest first, and waits for them", function()
    support.needs "timing"
    local x = cl.buffer("float", 1000)
    local report, event = cl.profile(function()
      x:write(support.list(1000, function(i) return i end))
      x:sub(1, 10):read()
      x:sub(1, 15):read()
      for _ = 1, 3 do kernels.quick(1, x) end
      for _ = 1, 4 do kernels.slow(1, x) end
      return kernels.slow:enqueue(1, x)
    end)
    assert.is_true(event.done)
    assert.same({2, 2, 0}, {#report.kernels, #report.transfers, #report.builds})
    assert.same({3, 5}, {report.kernels.quick.count, report.kernels.slow.count})
    assert.is_true(report.kernels[1].seconds >= report.kernels[2].seconds)
    local read = report.transfers.read
    assert.same({2, 100, 4000}, {read.count, read.bytes, report.transfers.write.bytes})
    if read.seconds > 0 then support.close(100 / read.seconds, read.bytes_per_second) end
    assert.equal(event.profile.seconds, report.records[#report.records].seconds)
    support.close(report.kernels[1].seconds + report.kernels[2].seconds, report.kernel_seconds,
      1e-12)
    assert.is_true(report.kernel_seconds > 0 and report.kernel_seconds <= report.seconds)
    assert.matches("\n +5 +[%d.]+ [um]?s +[%d.]+ [um]?s +slow\n", tostring(report))
    assert.matches("\n +1 [^\n]* 4%.00 kB [^\n]* write", tostring(report))
    assert.is_false(cl.current_queue().profiling)
  end)

  it("names a fused kernel by its expression", function()
    local x = require "opencl.array".new("float", {1, 2, 3})
    local report = cl.profile(function() (x * 10):eval() end)
    assert.equal(1, #report.kernels)
    assert.matches("%w %* %w", report.kernels[1].name)
  end)

  it("reports builds, under names that stay text in the trace", function()
    local name = 'a "b" \\ %d\té\255'
    local report = cl.profile(cl.program, SOURCE, {name = name})
    assert.equal(1, report.builds[name].count)
    assert.is_true(report.build_seconds > 0 and report.build_seconds <= report.seconds)
    assert.equal('a "b" \\ %d\té\u{fffd}', load_trace(report).builds[1].name)
  end)

  it("prints a long name on one line, cut between characters", function()
    local text = tostring((cl.profile(cl.program, SOURCE, {name = "a\nb" .. ("é"):rep(200)})))
    assert.matches(" a b" .. ("é"):rep(97) .. "%.%.%.$", text)
  end)

  it("gives each queue one track, in order and without overlap", function()
    support.needs "timing"
    local queues = {cl.current_queue(), cl.queue()}
    local buffers = {cl.buffer("float", {1, 2, 3, 4}), cl.buffer("float", {1, 2, 3, 4})}
    local report = cl.profile(function()
      for _ = 1, 50 do
        for i = 1, 2 do kernels.quick({1, queue = queues[i]}, buffers[i]) end
      end
      buffers[2]:read{queue = queues[2]}
    end)
    local tracks = load_trace(report)
    for i = 1, 2 do
      local name = ("queue %d: %s"):format(i, cl.current_device().name)
      local slices, free = tracks[name], 0
      tracks[name] = nil
      assert.equal(49 + i, #slices)
      for _, slice in ipairs(slices) do
        assert.is_true(slice.ts >= free - 1e-4)
        free = slice.ts + slice.dur
      end
      assert.equal(i == 2 and 16 or nil, (slices[#slices].args or {}).bytes)
    end
    assert.same({}, tracks)
  end)

  it("moves commands that ran side by side to a further track", function()
    local report = cl.profile(function() end)
    for i, start in ipairs{1, 2, 3} do
      report.records[i] =
        {kind = "kernel", name = "k", start = start, seconds = 1.5, queue = 1, device = "d"}
    end
    local tracks = load_trace(report)
    assert.same({1e6, 3e6}, {tracks["queue 1: d"][1].ts, tracks["queue 1: d"][2].ts})
    assert.same({2e6, 1.5e6}, {tracks["queue 1: d (2)"][1].ts, tracks["queue 1: d (2)"][1].dur})
  end)

  it("stops when the function raises, and passes the error on", function()
    support.needs "timing"
    local x, problem = cl.buffer("float", {0}), {}
    local ok, raised = pcall(cl.profile, function()
      assert.is_true(is_recording(x))
      error(problem)
    end)
    assert.is_false(ok)
    assert.equal(problem, raised)
    assert.is_false(is_recording(x))
  end)

  it("survives yields, nests and overlaps", function()
    local x = cl.buffer("float", {0})
    local function task()
      return cl.profile(function()
        kernels.quick(1, x)
        return coroutine.yield(), cl.profile(kernels.slow, 1, x)
      end)
    end
    local first, second = coroutine.wrap(task), coroutine.wrap(task)
    first()
    second()
    local outer, resumed, inner = first "again"
    assert.same({2, 1, "again"}, {outer.kernels.quick.count, outer.kernels.slow.count, resumed})
    assert.same({1, "slow"}, {#inner.records, inner.records[1].name})
    local later = second()
    assert.same({1, 2}, {later.kernels.quick.count, later.kernels.slow.count})
    assert.is_false(is_recording(x))
  end)

  it("stops when its coroutine is dropped", function()
    local x = cl.buffer("float", {0})
    coroutine.wrap(cl.profile)(coroutine.yield)
    collectgarbage()
    assert.is_false(is_recording(x))
  end)

  it("counts a command behind a closed gate without waiting for it", function()
    local x, gate = cl.buffer("float", {0}), cl.user_event()
    local report = cl.profile(kernels.quick, {1, after = gate}, x)
    gate:complete()
    assert.same({name = "quick", count = 1, untimed = 1, seconds = 0}, report.kernels.quick)
    assert.matches("quick (1 not timed)", tostring(report), 1, true)
    assert.same({}, load_trace(report))
    assert.same({1}, x:read())
  end)

  it("reports bad arguments and failed writes at the caller's line", function()
    local report = cl.profile(function() end)
    for call, word in pairs{
      [function() cl.profile(7) end] = "expected a function",
      [function() report:save_trace() end] = "path",
      [function() report.save_trace "trace.json" end] = "colon",
      [function() report:save_trace "/dev/null/trace.json" end] = "/dev/null/trace.json",
      [function() report:save_trace "/dev/full" end] = "No space left",
    } do
      assert.matches("^[^:]*profile_spec%.lua:%d+: ", support.raises(call, word))
    end
  end)
end)
