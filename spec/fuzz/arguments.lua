-- Makes the arguments of a call: right ones, of which some are then spoiled or booby-trapped.
local pool = require "spec.fuzz.pool"
local recipe_for = require "spec.fuzz.recipes"
local values = require "spec.fuzz.values"

local random, pick = math.random, values.pick

-- A stand-in for a table, which does mischief when it is read or written, and may lie about its
-- length.
local function trap(real, modest)
  local patience, lies = random(0, 3), random(6) == 1
  local function spring()
    patience = patience - 1
    if patience == -1 then values.mischief() end
  end
  return setmetatable({}, {
    __index = function(_, key)
      spring()
      local item = real[key]
      return type(item) == "table" and not getmetatable(item) and trap(item, modest) or item
    end,
    __newindex = spring,
    __len = function()
      spring()
      return lies and random(2) == 1 and values.wild(modest) or #real
    end,
  })
end

local function spoil(value, modest)
  if type(value) ~= "table" or getmetatable(value) or random(3) == 1 then
    return values.wild(modest)
  end
  local copy, keys = {}, {1, #value + 1, "queue", "size"}
  for key, item in pairs(value) do copy[key], keys[#keys + 1] = item, key end
  table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
  local key = pick(keys)
  copy[key] = spoil(copy[key], modest)
  return copy
end

return function(entry, self)
  if entry.kind and pool.kind_of(self) ~= entry.kind then self = values.right[entry.kind]() end
  local arguments = recipe_for(entry.name)(self)
  if entry.kind then arguments = table.pack(self, table.unpack(arguments, 1, arguments.n)) end
  local modest = entry.kind == "kernel"
  while random(4) == 1 do
    local at = random(arguments.n + 1)
    arguments[at], arguments.n = spoil(arguments[at], modest), math.max(arguments.n, at)
  end
  if random(30) == 1 then arguments.n = random(0, arguments.n) end
  for i = 1, arguments.n do
    local value = arguments[i]
    if type(value) == "table" and not getmetatable(value) and random(4) == 1 then
      arguments[i] = trap(value, modest)
    end
  end
  return arguments
end
