-- One round of api.lua, in a lua_State of its own. It returns a line for each entry: its name, how
-- often it was called, and how often that worked.
local cl = require "opencl"
local arguments_for = require "spec.fuzz.arguments"
local files = require "spec.support.files"
local harness = require "spec.faults.harness"
local layer = require "spec.layer"
local pool = require "spec.fuzz.pool"
local values = require "spec.fuzz.values"
local verdict = require "spec.fuzz.verdict"

local settings = ...
local random, pick = math.random, values.pick

math.randomseed(settings.seed)
-- Oclgrind reads freed memory when it is asked for a kernel's attributes.
local defines = {ATTRIBUTES = not cl.current_device().name:find "Oclgrind"}
values.kernels = cl.program(values.KERNELS, {defines = defines}).kernels
values.binary = values.kernels.none.program:binary()
values.spirv = files.read(settings.root .. "spec/program/blend.spv")

-- A gate that is dropped stays closed, with all that is behind it, so most are kept to be opened.
local gates, user_event = {}, cl.user_event
function cl.user_event(...)
  local gate = user_event(...)
  if random(20) > 1 then gates[#gates + 1] = gate end
  return gate
end

local last_build = layer.calls "clCreateProgram" + settings.builds
local function limit_builds()
  if layer.calls "clCreateProgram" >= last_build then verdict.refuse "clCreateProgram" end
end
limit_builds()

local entries = require "spec.fuzz.entries"
local calls, depth, victims, step = 0, 0, {n = 0}, nil

local function victim()
  return victims.n > 0 and random(4) > 1 and victims[random(victims.n)] or pool.pick()
end

local function by_hand(metamethod, value)
  local metatable = pool.kind_of(value) and getmetatable(value)
  if metatable and metatable[metamethod] then metatable[metamethod](value) end
end

-- The value comes back to life, finalized, at some later collection.
local function bury(value)
  pool.drop(value)
  setmetatable({value}, {__gc = function(grave) pool.add(grave[1]) end})
end

local mischiefs = {
  function() by_hand("__close", victim()) end,
  function() by_hand("__close", victim()) end,
  function() by_hand("__gc", victim()) end,
  function() bury(victim()) end,
  function() collectgarbage() end,
  function() step(victim()) end,
  function() step(victim()) end,
  function() error "raised by the fuzzer" end,
}

function values.mischief()
  if depth > 0 and depth < 3 then pick(mischiefs)() end
end

-- With the collector at its most eager, this does mischief at the n-th allocation from now.
local function set_fuse(n, serial)
  setmetatable({}, {__gc = function()
    if serial ~= victims then return end
    if n > 1 then set_fuse(n - 1, serial) else pcall(values.mischief) end
  end})
end

local function keep(entry, result)
  pool.add(result, entry.name == "kernel:bind" and "bound" or nil)
  if type(result) == "table" and not getmetatable(result) then pool.add(result[1]) end
end

local function trace(entry, arguments)
  local shown = {}
  for i = 1, arguments.n do
    local value = arguments[i]
    shown[i] = pool.kind_of(value) and ("%s %p"):format(pool.kind_of(value), value)
      or tostring(value):sub(1, 30)
  end
  print(("%d %s%s(%s)"):format(calls, ("  "):rep(depth), entry.name, table.concat(shown, ", ")))
end

local by_kind = {}
for _, entry in ipairs(entries) do
  local kind = entry.kind or entry.name:match "^%a+"
  by_kind[kind] = by_kind[kind] or {}
  local is_simple = entry.name:find " field " or entry.name:find ":__" or entry.name:find ":release"
  for _ = 1, is_simple and not entry.name:find "__call" and 1 or 5 do
    table.insert(by_kind[kind], entry)
  end
end

-- Half the calls go to the kinds where the work is, since devices and arrays have most entries.
local function choose(self)
  local busy = {"cl", "buffer", "buffer", "host", "kernel", "event", "queue", "image", "array",
                "bound", "gl"}
  return pick(by_kind[pool.kind_of(self)] or random(2) == 1 and by_kind[pick(busy)] or entries)
end

function step(self)
  local entry = choose(self)
  local outer, arguments = victims, arguments_for(entry, self)
  local eager = depth == 0 and random(12) == 1
  calls, entry.calls = calls + 1, entry.calls + 1
  if settings.trace > 0 then trace(entry, arguments) end
  depth, victims = depth + 1, arguments
  if eager then
    collectgarbage("incremental", 4, 1000, 40)
    collectgarbage()
    set_fuse(random(4), arguments)
  end
  local ok, result, second = pcall(entry.call, table.unpack(arguments, 1, arguments.n))
  depth, victims = depth - 1, outer
  if eager then collectgarbage("incremental", 200, 100, 13) end
  if not ok then
    local is_dead = type(result) == "string" and result:find "released"
    for i = 1, is_dead and random(2) == 1 and arguments.n or 0 do pool.drop(arguments[i]) end
    return verdict.judge(entry.name, result)
  end
  entry.worked = entry.worked + 1
  keep(entry, result)
  keep(entry, second)
end

while calls < settings.calls do
  limit_builds()
  step()
  if random(20) == 1 then cl.use(values.kernels.none.context) end -- where most objects are
  if random(40) == 1 then bury(pool.pick()) end
  if random(200) == 1 then collectgarbage(pick{"collect", "step", "generational"}) end
  while #gates > 0 and random(20) == 1 do table.remove(gates):release() end
end

local _ <close> = cl.use(cl.context(cl.device()))
harness.expect({1, 2}, cl.buffer("int", {1, 2}):read())

local lines = {}
for i, entry in ipairs(entries) do
  lines[i] = ("%s\t%d\t%d\n"):format(entry.name, entry.calls, entry.worked)
end
return table.concat(lines) .. verdict.faults
