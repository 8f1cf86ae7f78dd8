-- Makers of objects that come from other libraries: adopted handles, lent memory and OpenGL's.
local cl = require "opencl"
local gl = require "opencl.gl"
local native = require "spec.foreign"

local foreign = {}

local function adopt(kind, handle)
  local ok, result = pcall(cl.adopt, kind, handle)
  native.release(kind, handle)
  return assert(ok and result, result)
end

-- The handles are of the default context, which lives as long as the lua_State.
local device, context = cl.current_device().handle, cl.current_context().handle

function foreign.context() return adopt("context", native.context(device)) end
function foreign.queue() return adopt("queue", native.queue(context, device)) end

function foreign.program()
  return adopt("program", native.program(context, "kernel void none(void) {}"))
end

function foreign.event()
  local queue = native.queue(context, device)
  local event = native.marker(queue)
  local _ <close> = setmetatable({}, {__close = function() native.release("queue", queue) end})
  return adopt("event", event)
end

function foreign.host()
  local owner, pointer = native.block(("\0"):rep(32))
  return cl.host("int", 8, {pointer = pointer, owner = owner})
end

function foreign.buffer()
  if math.random(2) == 1 then return gl.buffer("int", math.random(2)) end
  return adopt("buffer", native.buffer(context, ("\0"):rep(32)))
end

function foreign.image() return gl.texture(math.random(2)) end

return foreign
