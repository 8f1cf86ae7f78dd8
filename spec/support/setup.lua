-- busted's helper. What it loads stays loaded for all spec files.
package.path = "./?/init.lua;./?.lua;" .. package.path

local busted = require "busted"
local layer = require "spec.layer"
local cl = require "opencl"
local leaks = require "spec.support.leaks"
require "spec.support"

-- Default contexts and queues live until shutdown, and are no spec's leak.
for _, device in ipairs(cl.devices()) do
  cl.with(device, cl.current_queue)
end
io.write(("%s (%s)\n"):format(cl.current_device().name, cl.current_device().platform.version))

local uses_arrays

-- The array engine keeps its kernels, and pools its memory, on purpose.
local function is_cached(kind)
  return uses_arrays and (kind == "program" or kind == "kernel" or kind:find "^driver ")
end

busted.subscribe({"test", "start"}, function()
  leaks.start()
  return nil, true
end)

busted.subscribe({"test", "end"}, function(spec, parent, status)
  local misuse = layer.misuse()
  layer.reset()
  uses_arrays = package.loaded["opencl.array"] ~= nil
  local found = status == "success" and leaks.find(is_cached) or {}
  local problem = misuse or #found > 0 and "leaked " .. table.concat(found, ", ")
  if problem then busted.publish({"failure", "it"}, spec, parent, problem, spec.trace) end
  return nil, true
end, {priority = 1})
