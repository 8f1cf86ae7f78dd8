---@meta _
-- # Buffers and host arrays

---@class opencl
local cl = {}

---What kernels may do, or for a map what Lua may do.
---@alias opencl.Access "r"|"w"|"rw"|"wr"

---Device memory that holds `data`, or that many zeros.
---@param type opencl.Type
---@param data opencl.Data|number
---@param options? opencl.BufferOptions
---@return opencl.Buffer
function cl.buffer(type, data, options) end

---A buffer in shared virtual memory, whose `address` can be stored in other memory.
---@param type opencl.Type
---@param data opencl.Data|number
---@param options? opencl.BufferOptions
---@return opencl.Buffer
function cl.svm(type, data, options) end

---@class opencl.BufferOptions: opencl.ContextOptions, opencl.CommandOptions
---@field access? opencl.Access `"rw"` by default
---@field init? boolean `false` skips the zero fill

---Typed host memory that holds a copy of `data`, or that many zeros. From 64 KiB it is page-locked
---if the device has its own memory.
---@param type opencl.Type
---@param data opencl.Data|number
---@param options? opencl.HostOptions
---@return opencl.Host
function cl.host(type, data, options) end

---@class opencl.HostOptions: opencl.ContextOptions
---@field init? boolean `false` skips the zero fill
---@field pointer? lightuserdata Another library's memory, used in place; `data` is then a length
---@field owner? any A value to keep alive while `pointer` is in use

---Moves buffers or images ahead of their use.
---@param objects opencl.Memory|opencl.Memory[]
---@param options? opencl.MigrateOptions
---@return opencl.Event
function cl.migrate(objects, options) end

---@class opencl.MigrateOptions: opencl.CommandOptions
---@field to? "device"|"host" By default the queue's device
---@field discard? boolean The contents need not be kept

---The memory and objects that this Lua state holds.
---@return opencl.MemoryStats
function cl.memory_stats() end

---@class opencl.MemoryStats
---@field live_bytes integer Device and host memory in use, including garbage not yet collected
---@field peak_bytes integer The most that `live_bytes` has been
---@field pooled_bytes integer Idle memory kept for reuse
---@field objects table<string,integer> Live objects by kind, such as `buffer`

---Collects garbage and gives the pooled memory back to the driver.
function cl.trim_memory() end

---The commands of buffers and images. A source shorter than its target fills the start, and a
---longer one is an error. Element types must agree, unless one is `"byte"`.
---@class opencl.Memory: opencl.Handle
---@field access opencl.Access
---@field byte_size integer
---@field context opencl.Context
local memory = {}

---Waits, and gives the contents as a new table.
---@param options? opencl.TransferOptions
---@return any[]
function memory:read(options) end

---Waits, and gives the contents as packed bytes.
---@param options? opencl.TransferOptions
---@return string
function memory:read_string(options) end

---Waits, stores the contents in a table or host array, and gives that target.
---@generic T: table|opencl.Host
---@param target T
---@param options? opencl.TransferOptions
---@return T
function memory:read_into(target, options) end

---Queues a write. A table or string is captured before the call returns.
---@param data opencl.Data
---@param options? opencl.TransferOptions
function memory:write(data, options) end

---Queues setting every element. For an image, `value` is a pixel's channels or one number for all.
---@param value opencl.Value
---@param options? opencl.TransferOptions
function memory:fill(value, options) end

---Queues a copy. Source and target may overlap, as for `memmove`.
---@param target opencl.Memory
---@param options? opencl.TransferOptions
function memory:copy_to(target, options) end

---Starts a read into `target`, or into a new host array.
---@param target? opencl.Host
---@param options? opencl.TransferOptions
---@return opencl.Event
---@return opencl.Host
---@overload fun(self:opencl.Memory,options:opencl.TransferOptions):opencl.Event,opencl.Host
function memory:enqueue_read(target, options) end

---Starts a `write`.
---@param data opencl.Data
---@param options? opencl.TransferOptions
---@return opencl.Event
function memory:enqueue_write(data, options) end

---Starts a `fill`.
---@param value opencl.Value
---@param options? opencl.TransferOptions
---@return opencl.Event
function memory:enqueue_fill(value, options) end

---Starts a `copy_to`.
---@param target opencl.Memory
---@param options? opencl.TransferOptions
---@return opencl.Event
function memory:enqueue_copy_to(target, options) end

---@class opencl.TransferOptions: opencl.CommandOptions
---@field rect? opencl.Rect A block of a buffer, in a read, write or copy
---@field origin? integer[] The first pixel of an image's region, as `{x, y, z}` from 1
---@field size? integer[] The size of that region; by default it reaches the far corner
---@field to? integer[] Where the region lands, in a copy between images

---Each list is `{x, y, z}` in elements, with `x` running fastest. `z` may be left out.
---@class opencl.Rect
---@field size integer[] The size of the block
---@field from? integer[] Its first position in the source, from 1
---@field to? integer[] Its first position in the target, from 1
---@field from_shape? integer[] The size of the whole source; `size` by default
---@field to_shape? integer[] The size of the whole target; `size` by default

---`#buffer` is its length in elements.
---@class opencl.Buffer: opencl.Memory
---@field byte_offset integer Where a range starts in the whole buffer, from 0
---@field pointer? lightuserdata The address of shared virtual memory
---@field address? integer The same address, to store as a `ulong`
---@field type opencl.Type
---@field mem_type "buffer"
---@operator len:integer
local buffer = {}

---Elements `i` to `j`, by default to the end, as a buffer over the same memory.
---@param i integer
---@param j? integer
---@return opencl.Buffer
function buffer:sub(i, j) end

---The same memory as another type.
---@param type opencl.Type
---@return opencl.Buffer
function buffer:view(type) end

---Waits, and gives a host array over the buffer. Until that is released, a command on these bytes
---is an error. `access` is `"rw"` by default.
---@param access? opencl.Access
---@param options? opencl.CommandOptions
---@return opencl.Host
function buffer:map(access, options) end

---`host[i]` reads or sets an element; a vector or struct is copied. `#host` is its length, and
---`ipairs` works. Reading waits for transfers into it, and writing waits for every transfer.
---@class opencl.Host: opencl.Object
---@field pointer lightuserdata Its address. Reading this waits for every transfer
---@field byte_offset integer Where a range starts in the whole array, from 0
---@field type opencl.Type
---@field byte_size integer
---@field access opencl.Access
---@field [integer] any
---@operator len:integer
local host = {}

---Elements `i` to `j`, by default to the end, as a host array over the same memory.
---@param i integer
---@param j? integer
---@return opencl.Host
function host:sub(i, j) end

---The same memory as another type.
---@param type opencl.Type
---@return opencl.Host
function host:view(type) end

---Copies `data` to its start.
---@param data opencl.Data
function host:write(data) end

---Sets every element.
---@param value opencl.Value
function host:fill(value) end

---The contents as a new table.
---@return any[]
function host:totable() end

---The contents as packed bytes.
---@return string
function host:tostring() end
