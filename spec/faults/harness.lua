-- What the fault sweep and the fuzzer share.
local cl = require "opencl"
local layer = require "spec.layer"
local leaks = require "spec.support.leaks"

local harness = {}

-- Overrides the defaults with the command line's name=value words.
function harness.settings(defaults)
  for _, word in ipairs(arg) do
    local name, value = word:match "^(%w+)=(.*)"
    assert(defaults[name] ~= nil, "unknown setting " .. word)
    defaults[name] = type(defaults[name]) == "number" and assert(tonumber(value)) or value
  end
  return defaults
end

local function same(want, got)
  if type(want) ~= "table" then return want == got end
  if type(got) ~= "table" or #got ~= #want then return false end
  for i = 1, #want do
    if not same(want[i], got[i]) then return false end
  end
  return true
end

local function show(value)
  if type(value) ~= "table" then return tostring(value):sub(1, 60) end
  local items = {}
  for i = 1, math.min(#value, 12) do items[i] = show(value[i]) end
  return "{" .. table.concat(items, ", ") .. "}"
end

-- Set before the message is made, since making it can run out of memory.
harness.saw_wrong_result = false

function harness.expect(want, got)
  if same(want, got) then return end
  harness.saw_wrong_result = true
  error(("wrong result: expected %s, got %s"):format(show(want), show(got)), 2)
end

local last = 0

-- Each run writes other values, so that what an earlier one left is never right by chance.
function harness.fresh()
  last = last % 200 + 1
  return last
end

-- A scenario that prepares nothing.
function harness.simply(run)
  return function() return run end
end

-- Returns a function that tells what has been left alive or released twice since now, if anything.
function harness.watch(is_cached)
  leaks.start()
  local bytes = cl.memory_stats().live_bytes
  return function()
    local found = leaks.find(is_cached or function() end)
    local grown = cl.memory_stats().live_bytes - bytes
    if grown > 0 then found[#found + 1] = grown .. " bytes" end
    return layer.misuse() or #found > 0 and "leaked " .. table.concat(found, ", ") or nil
  end
end

-- What lives until shutdown is made first, so that it counts as nobody's leak.
function harness.start()
  for _, device in ipairs(cl.devices()) do
    cl.with(device, cl.host, "byte", 1 << 20)
  end
  assert(layer.active(), "the test layer is not loaded")
  io.stdout:setvbuf "line"
end

return harness
