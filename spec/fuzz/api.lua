-- Calls the whole API at random, with right, wrong, released and foreign values, while
-- metamethods and finalizers interfere. Each round has its own lua_State, which is closed with
-- work in flight and must leave no OpenCL object behind. It writes files in the current folder.
--
--   seed=     of the first round; standard error names each round's as it starts
--   calls=    in all
--   builds=   how many programs the driver may build in a round; later builds fail at once
--   trace=1   prints each call before it is made
local root = arg[0]:match "^(.-)spec/fuzz/"
package.path = root .. "?.lua;" .. package.path

local allocator = require "spec.allocator"
local harness = require "spec.faults.harness"
local layer = require "spec.layer"
local verdict = require "spec.fuzz.verdict"

local settings = harness.settings{seed = 1, calls = 20000, builds = 1000, trace = 0}
local ROUND, MEMORY_CAP = 2500, 256 << 20
local START = [[
  package.path = %q
  return assert(loadfile(package.searchpath("spec.fuzz.round", package.path))){
    root = %q, seed = %d, calls = %d, builds = %d, trace = %d}]]

local calls, worked = 0, {}

local function play(seed)
  layer.reset()
  layer.cap(MEMORY_CAP)
  local report = allocator.state()(START:format(package.path, root, seed,
    math.min(ROUND, settings.calls - calls), settings.builds, settings.trace))
  for name, called, successes in report:gmatch "([^\n]+)\t(%d+)\t(%d+)" do
    calls, worked[name] = calls + called, (worked[name] or 0) + successes
  end
  verdict.faults = verdict.faults + report:match "%d+$"
end

harness.start()
allocator.cap(MEMORY_CAP)
assert(io.open("a.cl", "w")):write("kernel void none(void) {}"):close()

-- Two OpenGL buffers and two textures, numbered from 1. Without them the gl functions only refuse.
if package.searchpath("spec.egl", package.cpath) and require "spec.egl".use "gl" then
  local opengl = require "spec.gl.opengl"
  for _ = 1, 2 do
    opengl.buffer(("\0"):rep(32))
    opengl.texture({"RGBA8", "RGBA", "UNSIGNED_BYTE"}, 2, 2)
  end
end

local seed = settings.seed
while calls < settings.calls do
  io.stderr:write("seed=", seed, "\n")
  local leaked = harness.watch()
  play(seed)
  local problem = leaked()
  if problem then verdict.fault("seed=" .. seed, problem) end
  seed = seed + 1
end

local count, successes, refused = 0, 0, {}
for name, times in pairs(worked) do
  count, successes = count + 1, successes + times
  if times == 0 then refused[#refused + 1] = name end
end
table.sort(refused)
print("never succeeded: " .. table.concat(refused, ", "))
verdict.finish(("%d calls to %d entry points, %d of them accepted"):format(calls, count, successes))
