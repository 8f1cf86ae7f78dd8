---@meta _
-- # Events

---@class opencl
local cl = {}

---@alias opencl.Events opencl.Event|opencl.Event[]

---Waits for all the events, and raises if a command failed.
---@param ... opencl.Events
function cl.wait(...) end

---A gate: commands that name it in `after` wait until it is completed or released, or Lua closes.
---Collection never opens it. A wait that depends on a closed gate raises an error.
---@param options? opencl.ContextOptions
---@return opencl.Event
function cl.user_event(options) end

---Runs the `on_complete` callbacks of the events that are done, without waiting. Gives how many
---ran and how many still wait.
---@return integer ran
---@return integer waiting
function cl.dispatch() end

---@class opencl.Event: opencl.Handle
---@field status "queued"|"submitted"|"running"|"complete"|"failed" Reading it flushes the queue
---@field done boolean Whether it is complete or failed
---@field command_type string Such as `"ndrange_kernel"` or `"read_buffer"`
---@field queue? opencl.Queue `nil` for a gate
---@field context opencl.Context
---@field profile opencl.Times Needs a profiling queue. Reading it waits for the command
local event = {}

---Waits, and raises if the command failed. Gives the event.
---@return opencl.Event
function event:wait() end

---Opens a gate from `cl.user_event`.
function event:complete() end

---Has `cl.dispatch` call `fn(event)` once the event is done. Gives the event.
---@param fn fun(event:opencl.Event)
---@return opencl.Event
function event:on_complete(fn) end

---A file descriptor that becomes readable when the event is done. The event owns it.
---@return integer
function event:pollfd() end

---Gives `"r"`, for `cqueues.poll`.
---@return string
function event:events() end

---Gives nothing, for `cqueues.poll`.
function event:timeout() end

---Counters are in nanoseconds, on the device's clock.
---@class opencl.Times
---@field seconds number From `start` to `finish`
---@field queued integer
---@field submit integer
---@field start integer
---@field finish integer
