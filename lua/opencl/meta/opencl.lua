---@meta opencl
-- # Common to all objects

---The module: `local cl = require "opencl"`. Requiring it touches no driver.
---@class opencl
---@field _VERSION string The library's name and version
---@field null lightuserdata The null pointer, as an argument of a kernel
local cl = {}

---Seconds on a monotonic wall clock. `os.clock` misses the time spent waiting for a device.
---@return number
function cl.clock() end

---@alias opencl.Kind
---| "platform"
---| "device"
---| "context"
---| "queue"
---| "event"
---| "buffer"
---| "image"
---| "sampler"
---| "pipe"
---| "program"
---| "kernel"

---Wraps and retains another library's handle. A buffer comes back with the type `"byte"`.
---@param kind opencl.Kind
---@param handle lightuserdata
---@return any
function cl.adopt(kind, handle) end

---Fields are read-only. One that the driver cannot answer is `nil`, and a misspelt one is an error.
---@class opencl.Object
local object = {}

---Frees the object now, as `<close>` and the collector do. Releasing again does nothing; any other
---use is an error. Queued commands still finish.
function object:release() end

---The object's fields in a table. Those that depend on a device describe `device`, by default the
---current one.
---@param device? opencl.Device
---@return table<string,any>
function object:info(device) end

---An object of OpenCL itself.
---@class opencl.Handle: opencl.Object
---@field handle lightuserdata The raw handle. Commands queued through it are not tracked

---Every command takes these.
---@class opencl.CommandOptions
---@field queue? opencl.Queue By default the current queue if its context fits, else `context.queue`
---@field after? opencl.Events Events that must complete first

---Every constructor takes this.
---@class opencl.ContextOptions
---@field context? opencl.Context By default the current context

---What a failure in the driver raises. It prints, concatenates and takes string methods like its
---message. A mistake in a call raises a plain string.
---@class opencl.Error
---@field code integer Such as -11
---@field name string Such as `"CL_BUILD_PROGRAM_FAILURE"`
---@field call string Such as `"clBuildProgram"`
---@field message string All of these, after the caller's file and line
---@field traceback string Where it was raised
---@field log? string The compiler's messages, for a build

return cl
