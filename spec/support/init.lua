-- What specs share: `local support = require "spec.support"`.
--
-- Every spec is checked for leaks (see leaks.lua), so an OpenCL object must not outlive the spec
-- that made it, except through `support.keep` or `support.kernels`. Objects held in locals need no
-- release: the check collects first.
--
--   support.kernels(source, [options])   a program's kernels, built once for the whole run
--   support.common()                     the kernels of common.cl
--   support.slow_store(buffer, value, [options])   an event; buffer[1] = value, some time later
--   support.keep(fn, ...)                fn's results; what fn leaves alive is not a leak
--   support.raises(fn, word, ...)        fn must raise a message with each word or number in it;
--                                        a list of words needs one of them; returns the error
--   support.close(want, got, [within])   numbers or nested lists, by relative error
--   support.list(n, fn)                  {fn(1), ..., fn(n)}
--   support.random(seed)                 a private generator: r(), r(n), r(low, high), r.pick(list)
--   support.needs(feature)               makes the spec pending if the device lacks it (needs.lua)
--   support.has(feature)                 whether it has it
--   support.needs_module(name)           the module, or makes the spec pending
--   support.classes()                    each class in C, by name, as a table of its members
--   support.layer()                      the test layer (layer/control.c), or pending
--   support.folder()                     a scratch folder for `<close>`: .path, :write(name, text)
--   support.read_file(path)
--   support.run(source, [options])       runs Lua in a child process (child.lua)
--   support.run_file(path, [options])
--   support.output(source, [options])    what the child prints; it must end cleanly
local assert = require "luassert"
local cl = require "opencl"
local child = require "spec.support.child"
local files = require "spec.support.files"
local leaks = require "spec.support.leaks"
local needs = require "spec.support.needs"

local support = {
  keep = leaks.keep,
  needs = needs.feature,
  has = needs.has,
  needs_module = needs.module,
  layer = needs.layer,
  folder = files.folder,
  read_file = files.read,
  run = child.run,
  run_file = child.run_file,
  output = child.output,
}

local built = {}

function support.kernels(source, options)
  built[source] = built[source] or leaks.keep(function()
    local kernels = {}
    for name, kernel in pairs(cl.program(source, options).kernels) do
      kernels[name] = kernel
    end
    return kernels
  end)
  return built[source]
end

function support.common()
  return support.kernels(files.read "spec/support/common.cl")
end

function support.slow_store(buffer, value, options)
  local range = {1, queue = options and options.queue, after = options and options.after}
  local rounds = not needs.has "speed" and 10 or cl.current_device().type == "cpu" and 2e7 or 1e5
  return support.common().slow_store:enqueue(range, buffer, rounds, value)
end

local function mentions(message, word)
  if type(word) == "table" then
    for _, choice in ipairs(word) do
      if mentions(message, choice) then return true end
    end
    return false
  elseif type(word) == "number" then
    return message:find("%f[%d]" .. tostring(math.abs(word)):gsub("%p", "%%%0") .. "%f[%D]") ~= nil
  end
  return message:lower():find(word:lower(), 1, true) ~= nil
end

function support.raises(fn, ...)
  local ok, problem = pcall(fn)
  assert(not ok, "expected an error, but the call succeeded")
  -- The position would supply words and numbers that the message itself lacks.
  local message = tostring(problem):gsub("^[^\n]-%.lua:%d+: ", "")
  for _, word in ipairs{...} do
    local shown = type(word) == "table" and table.concat(word, "' or '") or word
    assert(mentions(message, word), ("expected '%s' in the error: %s"):format(shown, problem))
  end
  return problem
end

local function compare(want, got, within, place)
  if type(want) == "table" then
    assert(type(got) == "table" and #got == #want, ("%s should have %d items"):format(place, #want))
    for i = 1, #want do
      compare(want[i], got[i], within, place .. "[" .. i .. "]")
    end
  elseif want ~= got and (want == want or got == got) then
    local near = math.abs(want) < math.huge
      and math.abs(want - got) <= within * math.max(1, math.abs(want))
    assert(near, ("%s is %s, not within %g of %s"):format(place, got, within, want))
  end
end

function support.close(want, got, within)
  compare(want, got, within or 1e-5, "the value")
end

function support.list(n, fn)
  local list = {}
  for i = 1, n do
    list[i] = fn(i)
  end
  return list
end

-- A class's __index holds its table of methods and fields: see src/base/metatable.c.
function support.classes()
  local classes = {}
  for _, metatable in pairs(debug.getregistry()) do
    local name = type(metatable) == "table" and rawget(metatable, "__gc")
      and tostring(rawget(metatable, "__name")):match "^opencl%.(%a+)$"
    if name then
      classes["opencl." .. name:gsub("^.", string.upper)] =
        select(2, debug.getupvalue(metatable.__index, 5))
    end
  end
  return classes
end

-- SplitMix64, so that a seed means the same whatever else has drawn from math.random.
function support.random(seed)
  local function draw(_, low, high)
    seed = seed + 0x9e3779b97f4a7c15
    local z = (seed ~ seed >> 30) * 0xbf58476d1ce4e5b9
    z = (z ~ z >> 27) * 0x94d049bb133111eb
    z = z ~ z >> 31
    if not low then return (z >> 11) * 0x1p-53 end
    if not high then low, high = 1, low end
    return low + (z >> 1) % (high - low + 1)
  end
  local function pick(list) return list[draw(nil, #list)] end
  return setmetatable({pick = pick}, {__call = draw})
end

return support
