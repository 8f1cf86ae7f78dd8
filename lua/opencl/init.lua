-- The module is the C functions themselves, so that nothing stands between a user and a launch,
-- plus the few that must be Lua because they call the user's functions, which may yield.
local core = require "opencl.core"
local state = require "opencl.state"

local cl = setmetatable({_VERSION = "luaopencl scm"}, getmetatable(core.api))
for name, value in pairs(core.api) do cl[name] = value end

cl.with = state.with
cl.use = state.use
cl.dispatch = require "opencl.dispatch"

-- Loaded on first use; the tail call keeps its errors at the caller's line.
function cl.profile(...)
  return require "opencl.profile"(...)
end

return cl
