-- Every way into the library, found by walking its modules and metatables, so that a new one is
-- fuzzed without being listed. An entry is {name =, call =}, and has the `kind` of its `self` if
-- it takes one.
local cl = require "opencl"
local values = require "spec.fuzz.values"

local entries = {}

local function add(name, call, kind)
  entries[#entries + 1] = {name = name, call = call, kind = kind, calls = 0, worked = 0}
end

local function add_functions(prefix, functions, kind, except)
  for name, value in pairs(functions) do
    if type(value) == "function" and not (except and except[name]) then
      add(prefix .. name, value, kind)
    end
  end
end

-- Objects list their members only in their __index function.
local function members_of(metatable)
  if type(metatable.__index) ~= "function" then return metatable.__index or {} end
  for i = 1, 8 do
    local _, upvalue = debug.getupvalue(metatable.__index, i)
    if type(upvalue) == "table" then return upvalue end
  end
  return {}
end

local function add_class(kind, metatable)
  local members = members_of(metatable)
  add_functions(kind .. ":", metatable, kind)
  if members ~= metatable then add_functions(kind .. ":", members, kind) end
  for name, member in pairs(members) do
    if type(member) == "userdata" then
      add(kind .. " field " .. name, function(self) return self[name] end, kind)
    end
  end
  return members
end

local methods_of, seen = {}, {}
for _, kind in ipairs(values.kinds) do
  local metatable = getmetatable(values.right[kind]())
  local name = metatable and (metatable.__name or ""):match "^opencl%.(.*)"
  if type(metatable) == "table" and not seen[metatable] and not (name and name ~= kind
      and values.right[name]) then
    seen[metatable], methods_of[kind] = true, add_class(kind, metatable)
  end
end

add_functions("cl.", cl)
add_functions("gl.", (require "opencl.gl"))
add_functions("array.", require "opencl.array", nil, methods_of.array)
add_functions("linalg.", require("opencl.array").linalg)
add_functions("fft.", require("opencl.array").fft)
add("bound:call", function(self, ...) return self(...) end, "bound")

-- A handle is trusted, so it is read and adopted with no Lua allocation between, in which a
-- finalizer could free it.
local KINDS = {"buffer", "image", "event", "queue", "context", "kernel", "program", "sampler"}
for _, kind in ipairs(KINDS) do
  add(kind .. " handle", function(self)
    collectgarbage "stop"
    local ok, result = pcall(function()
      return cl.adopt(math.random(4) == 1 and values.pick(KINDS) or kind, self.handle)
    end)
    collectgarbage "restart"
    return ok and result or error(result, 0)
  end, kind)
end

table.sort(entries, function(a, b) return a.name < b.name end)
return entries
