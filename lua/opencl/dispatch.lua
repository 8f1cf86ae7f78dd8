-- Runs the callbacks of event:on_complete. They wait here between being found ready and being run,
-- so that one that raises or yields loses none of the others.
local core = require "opencl.core"

---@type table<integer, {[1]: function, [2]: userdata, [3]: integer}>
local ready = {}
local first, last = 1, 0

local function is_older(a, b) return a[3] < b[3] end

---Runs the callbacks of the events that are done, without waiting.
---@return integer ran
---@return integer waiting
return function(...)
  core.refuse_surplus("cl.dispatch", 0, ...)
  local found, waiting = core.take_ready_callbacks()
  table.sort(found, is_older)
  table.move(found, 1, #found, last + 1, ready)
  last = last + #found
  local ran = 0
  while first <= last do
    local entry = ready[first]
    ready[first], first = nil, first + 1
    entry[1](entry[2])
    ran = ran + 1
  end
  return ran, waiting
end
