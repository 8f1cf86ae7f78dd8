-- Fails each step of each scenario in turn, in each way. A trial passes if the scenario gives right
-- results or an error that names the failure, then works on the same objects, and leaves nothing
-- alive.
--
-- A scenario is {name, prepare}. `prepare` makes objects and returns the function to be failed.
-- It may also have:
--   needs      a test of the device
--   slow       it builds programs of its own
--   own_queue  it leaves the current queue, so its commands have no events to fail
--   remembers  it reads what `prepare` wrote, which a failed command may lose
local cl = require "opencl"
local allocator = require "spec.allocator"
local harness = require "spec.faults.harness"
local layer = require "spec.layer"

local settings = harness.settings{stride = 1, only = "", slow = 1}
local FOREVER, OUT_OF_RESOURCES, UNKNOWN_CODE = 1 << 40, -5, -9999

local function disarm_layer()
  local fired = layer.fired()
  layer.reset()
  return fired
end

local function driver_calls(name, code, times)
  local plan = {code = code, times = times}
  return {
    name = name, total = "driver calls", count = layer.calls, disarm = disarm_layer,
    arm = function(n) layer.fail_call(n, plan) end, sign = "failed with CL_",
    retried = code == OUT_OF_RESOURCES and times == 1,
  }
end

-- Lua skips a finalizer that it has no memory to call, which would count as a leak here.
local function allocations(name, heap, times)
  return {
    name = name, total = "allocations", count = heap.count, sign = "not enough [%a ]*memory",
    arm = function(n)
      if heap == allocator.lua then collectgarbage "stop" end
      heap.fail(n, times)
    end,
    disarm = function() return heap.reset(), collectgarbage "restart" end,
  }
end

-- Only an event tells that a command failed, and on these queues every command has one.
local function commands(name, around)
  return {
    name = name, total = "commands", count = function() return layer.calls "clEnqueue" end,
    disarm = disarm_layer, arm = layer.fail_command, sign = "failed with CL_", around = around,
  }
end

harness.start()
assert(allocator.c.count() > 0, "spec/allocator.so must be in LD_PRELOAD")

local ways = {
  driver_calls("one call is short of resources", OUT_OF_RESOURCES, 1),
  driver_calls("one call fails", UNKNOWN_CODE, 1),
  driver_calls("the device is lost", OUT_OF_RESOURCES, FOREVER),
  allocations("one Lua allocation fails", allocator.lua, 2),
  allocations("Lua's memory runs out", allocator.lua, FOREVER),
  allocations("one C allocation fails", allocator.c, 1),
  allocations("C's memory runs out", allocator.c, FOREVER),
}

-- The layer fails one command alone, which a driver whose failures spread never does.
local fails_alone = not cl.current_device().quirks.failures_spread
if fails_alone then
  table.insert(ways, commands("a command fails in order", function(...)
    return select(2, cl.with(cl.queue(), cl.profile, ...))
  end))
end
if fails_alone and cl.current_device().queue_properties.out_of_order then
  table.insert(ways, commands("a command fails out of order", function(...)
    return cl.with(cl.queue{out_of_order = true}, ...)
  end))
end

local function attempt(way, run, n)
  way.arm(n)
  local ok, problem = pcall(run)
  return way.disarm(), not ok and tostring(problem)
end

-- These may allocate device memory, so a shortage is met with a collection and another try.
local function allocates(call)
  return call == "clCreateBuffer" or call == "clCreateImage" or call == "clSVMAlloc"
    or call:find "^clEnqueue" and not call:find "WithWaitList$" and not call:find "Unmap"
end

-- Returns what was failed, and what is wrong if anything is.
local function trial(way, scenario, n)
  local run = scenario[2]()
  harness.saw_wrong_result = false
  local fired, problem = attempt(way, run, n)
  if harness.saw_wrong_result then return fired, problem end
  -- A map that could not be ended counts as a failed write.
  if problem and not (fired and (problem:find(way.sign) or problem:find "CL_MAP_FAILURE")) then
    return fired, "unclear error: " .. problem
  end
  if problem and way.retried and allocates(fired) then return fired, "no retry: " .. problem end
  pcall(cl.finish) -- a queue reports a failed command once
  local ok, again = pcall(run)
  if not ok and way.around and scenario.remembers then
    ok = tostring(again):find "was to write this memory failed"
  end
  return fired, not ok and "afterwards: " .. tostring(again)
end

local function steps_of(way, scenario)
  local run = scenario[2]()
  local before = way.count()
  run()
  return way.count() - before
end

local function call(fn, ...) return fn(...) end

local injected, faults = {["driver calls"] = 0, commands = 0, allocations = 0}, 0

local function watched_trial(way, scenario, n)
  local leaked = harness.watch()
  local fired, problem = (way.around or call)(trial, way, scenario, n)
  return fired, problem or leaked()
end

local function sweep(way, scenario, first)
  local steps = (way.around or call)(steps_of, way, scenario)
  for n = first, steps, settings.stride do
    local fired, problem = watched_trial(way, scenario, n)
    -- After a failure the plan may differ, and its kernels stay cached. A leak would come again.
    if problem and problem:find "^leaked %d+ driver kernel, %d+ driver program$" then
      fired, problem = watched_trial(way, scenario, n)
    end
    injected[way.total] = injected[way.total] + (fired and 1 or 0)
    if problem then
      faults = faults + 1
      print(("FAULT %s; %s, at step %d (%s): %s"):format(scenario[1], way.name, n, fired, problem))
      return
    end
  end
end

local function is_chosen(scenario)
  return scenario[1]:find(settings.only) and (settings.slow > 0 or not scenario.slow)
    and (not scenario.needs or scenario.needs(cl.current_device()))
end

local swept = 0
for _, group in ipairs{"core", "array", "indexing", "statistics", "linalg", "fft"} do
  for _, scenario in ipairs(require("spec.faults." .. group .. "_scenarios")) do
    if is_chosen(scenario) then
      scenario[2]()() -- fills the caches
      for _, way in ipairs(ways) do
        swept = swept + 1
        if not (way.around and scenario.own_queue) then
          sweep(way, scenario, swept % settings.stride + 1)
        end
      end
    end
  end
end

print(("failed %d driver calls, %d commands and %d allocations; %d faults"):format(
  injected["driver calls"], injected.commands, injected.allocations, faults))
os.exit(faults == 0, true)
