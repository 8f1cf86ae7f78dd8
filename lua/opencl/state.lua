-- The dynamic current queue. Each coroutine has at most one scope in `scopes`, which C reads.
local core = require "opencl.core"

local running = coroutine.running

---@type table<thread, table?>
local scopes = setmetatable(core.scopes, {__mode = "k"})

---@class opencl.Restorer
---@field thread thread?
---@field outer table?
local Restorer = {__name = "opencl.scope"}

function Restorer:__close()
  if self.thread then scopes[self.thread], self.thread = self.outer, nil end
end

---@param name string the public function, for errors
---@param wanted any
---@return opencl.Restorer
local function enter(name, wanted)
  local ok, scope = pcall(core.make_scope, wanted)
  if not ok then error(type(scope) == "string" and name .. ": " .. scope or scope, 3) end
  local thread = running()
  local restorer = setmetatable({thread = thread, outer = scopes[thread]}, Restorer)
  scopes[thread] = scope
  return restorer
end

local state = {}

---Runs `fn(...)` with a queue, context or device in force.
---@param wanted any
---@param fn function
---@return any ...
function state.with(wanted, fn, ...)
  if type(fn) ~= "function" and not (getmetatable(fn) or {}).__call then
    error("cl.with: expected a function to run, got " .. type(fn), 2)
  end
  local _ <close> = enter("cl.with", wanted)
  return fn(...)
end

---Puts a queue, context or device in force, until the result is closed.
---@param wanted any
---@return opencl.Restorer
function state.use(wanted, ...)
  core.refuse_surplus("cl.use", 1, wanted, ...)
  local restorer = enter("cl.use", wanted)
  return restorer
end

return state
