---@meta _
-- # Profiling

---@class opencl
local cl = {}

---Calls `fn(...)` and waits for the commands that it queued. Gives a report, then `fn`'s results.
---It records every queue of the Lua state, and needs no profiling queue.
---@param fn function
---@param ... any
---@return opencl.ProfileReport
---@return any ...
function cl.profile(fn, ...) end

---It prints as a table for each kind of work. Rows come slowest first, and are also found by name,
---as in `report.kernels.saxpy` and `report.transfers.read`.
---@class opencl.ProfileReport
---@field seconds number Wall time, until the last command finished
---@field records opencl.ProfileRecord[] Each command and build, in the order of the calls
---@field kernel_seconds number
---@field transfer_seconds number
---@field build_seconds number
---@field kernels table<integer|string,opencl.ProfileRow>
---@field transfers table<integer|string,opencl.ProfileRow>
---@field builds table<integer|string,opencl.ProfileRow>
local report = {}

---Writes a trace in Chrome's JSON format, which Perfetto opens, with a track for each queue.
---@param path string
function report:save_trace(path) end

---@class opencl.ProfileRow
---@field name string
---@field count integer
---@field seconds number
---@field untimed integer How many of `count` failed, were behind a gate, or could not be timed
---@field bytes? integer For transfers
---@field bytes_per_second? number For transfers

---@class opencl.ProfileRecord
---@field kind "kernel"|"transfer"|"build"
---@field name string
---@field start number Seconds from the start of the profile
---@field seconds? number `nil` if it was not timed
---@field bytes? integer For transfers
---@field device? string The device's name
---@field queue? integer From 1, in order of first use
