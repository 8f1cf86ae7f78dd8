---@meta _
-- # Contexts and queues

---@class opencl
local cl = {}

---A new context, by default on the current device. Its devices must be of one platform.
---`profiling` applies to the context's own queues.
---@param devices? opencl.Device|opencl.Device[]
---@param options? {profiling:boolean?}
---@return opencl.Context
function cl.context(devices, options) end

---A new queue, by default in order, on the current context and device.
---@param options? opencl.QueueOptions
---@return opencl.Queue
function cl.queue(options) end

---@class opencl.QueueOptions: opencl.ContextOptions
---@field device? opencl.Device By default the current device, if it is in the context
---@field out_of_order? boolean Lets commands on different memory overlap
---@field profiling? boolean Gives its events a `profile`

---In the table form, a key that is `nil` or `false` keeps its outer value where that fits the rest.
---Otherwise it is the device's default context, or the context's default queue for the device.
---@alias opencl.State
---| opencl.Queue
---| opencl.Context
---| opencl.Device
---| {queue:opencl.Queue?,context:opencl.Context?,device:opencl.Device?}

---Calls `fn(...)` with `state` in force in this coroutine, and gives its results. `fn` may yield.
---@param state opencl.State
---@param fn function
---@param ... any
---@return any ...
function cl.with(state, fn, ...) end

---Puts `state` in force in this coroutine until the result is closed, as in
---`local _ <close> = cl.use(state)`. If it is never closed, the state stays.
---@param state opencl.State
---@return table
function cl.use(state) end

---The queue that commands go to.
---@return opencl.Queue
function cl.current_queue() end

---The context that new objects belong to.
---@return opencl.Context
function cl.current_context() end

---The current queue's device. With no state set, it is the one that the environment variable
---`LUA_OPENCL_DEVICE` selects, else `cl.device()`.
---@return opencl.Device
function cl.current_device() end

---`flush` of the current queue.
function cl.flush() end

---`finish` of the current queue.
function cl.finish() end

---`marker` of the current queue.
---@param events? opencl.Events
---@return opencl.Event
function cl.marker(events) end

---`barrier` of the current queue.
---@param events? opencl.Events
---@return opencl.Event
function cl.barrier(events) end

---@class opencl.Context: opencl.Handle
---@field queue opencl.Queue Its own in-order queue, on its first device
---@field devices opencl.Device[]
---@field num_devices integer
---@field platform opencl.Platform
local context = {}

---The image formats that work. By default `mem_type` is `"image2d"` and `access` is `"rw"`.
---@param options? {mem_type:opencl.ImageKind?,access:opencl.Access?}
---@return {order:string,type:string}[]
function context:image_formats(options) end

---@class opencl.Queue: opencl.Handle
---@field context opencl.Context
---@field device opencl.Device
---@field out_of_order boolean
---@field profiling boolean
local queue = {}

---Sends the queued commands to the device, without waiting.
function queue:flush() end

---Waits for every queued command, and raises if one failed.
function queue:finish() end

---An event that completes after `events`, or without them after every earlier command.
---@param events? opencl.Events
---@return opencl.Event
function queue:marker(events) end

---A marker that also holds back every later command.
---@param events? opencl.Events
---@return opencl.Event
function queue:barrier(events) end

---Changes properties by replacing the queue's `handle`. Commands keep their order.
---@param properties {profiling:boolean?,out_of_order:boolean?}
function queue:set(properties) end
