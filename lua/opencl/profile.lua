-- cl.profile: runs a function while the core records its commands, and sums the records up.
local core = require "opencl.core"
local trace = require "opencl.profile_trace"

local clock = core.api.clock

local Report = {__name = "opencl.report"}
Report.__index = Report

local KINDS = {"kernel", "transfer", "build"}
local NAME_WIDTH = 100

local function slower(a, b)
  if a.seconds ~= b.seconds then return a.seconds > b.seconds end
  return a.name < b.name
end

---The rows of one kind, slowest first and also by name, and their total time.
local function summarize(records, kind)
  local rows, by_name, timed_bytes, total = {}, {}, {}, 0.0
  for _, record in ipairs(records) do
    if record.kind == kind then
      local row = by_name[record.name]
      if not row then
        row = {name = record.name, count = 0, seconds = 0.0, untimed = 0}
        rows[#rows + 1], by_name[record.name] = row, row
      end
      row.count = row.count + 1
      if kind == "transfer" then row.bytes = (row.bytes or 0) + record.bytes end
      if record.seconds then
        row.seconds, total = row.seconds + record.seconds, total + record.seconds
        timed_bytes[row] = (timed_bytes[row] or 0) + (record.bytes or 0)
      else
        row.untimed = row.untimed + 1
      end
    end
  end
  for _, row in ipairs(rows) do
    if row.bytes and row.seconds > 0 and timed_bytes[row] > 0 then
      row.bytes_per_second = timed_bytes[row] / row.seconds
    end
  end
  table.sort(rows, slower)
  return setmetatable(rows, {__index = by_name}), total
end

local function new_report(records, seconds)
  local numbers, queues = {}, 0
  for _, record in ipairs(records) do
    if record.queue then
      if not numbers[record.queue] then
        queues = queues + 1
        numbers[record.queue] = queues
      end
      record.queue = numbers[record.queue]
    end
  end
  local report = {seconds = seconds, records = records}
  for _, kind in ipairs(KINDS) do
    report[kind .. "s"], report[kind .. "_seconds"] = summarize(records, kind)
  end
  return setmetatable(report, Report)
end

local function scaled(value, units)
  local unit = 1
  while value >= 999.5 and units[unit + 1] do
    value, unit = value / 1000, unit + 1
  end
  local decimals = (math.type(value) == "integer" or value >= 99.95) and 0
    or value >= 9.995 and 1 or 2
  return ("%." .. decimals .. "f %s"):format(value, units[unit])
end

local function show_time(seconds)
  return scaled(seconds * 1e6, {"us", "ms", "s"})
end

local function show_bytes(bytes)
  return scaled(bytes, {"B", "kB", "MB", "GB", "TB"})
end

local function show_name(name)
  name = name:gsub("[\0- \127]+", " ")
  local cut = utf8.len(name) and utf8.offset(name, NAME_WIDTH + 1)
  return cut and cut <= #name and name:sub(1, cut - 1) .. "..." or name
end

-- The name comes last, since a fused kernel's is a whole expression.
local function line(count, total, mean, bytes, rate, name)
  return ("%8s %9s %9s %9s %11s  %s"):format(count, total, mean, bytes, rate, name)
end

local function row_line(row)
  local timed = row.count - row.untimed
  return line(row.count, timed > 0 and show_time(row.seconds) or "-",
    timed > 0 and show_time(row.seconds / timed) or "-", row.bytes and show_bytes(row.bytes) or "",
    row.bytes_per_second and show_bytes(row.bytes_per_second) .. "/s" or "",
    show_name(row.name) .. (row.untimed > 0 and (" (%d not timed)"):format(row.untimed) or ""))
end

function Report:__tostring()
  local lines = {("%s in all: kernels %s, transfers %s, builds %s"):format(show_time(self.seconds),
    show_time(self.kernel_seconds), show_time(self.transfer_seconds),
    show_time(self.build_seconds))}
  for _, kind in ipairs(KINDS) do
    local rows, moves = self[kind .. "s"] --[[@as table]], kind == "transfer"
    if #rows > 0 then
      lines[#lines + 1] = ""
      lines[#lines + 1] =
        line("count", "total", "mean", moves and "bytes" or "", moves and "rate" or "", kind)
    end
    for _, row in ipairs(rows) do
      lines[#lines + 1] = row_line(row)
    end
  end
  return table.concat(lines, "\n")
end

---Writes the records as Chrome trace JSON, which Perfetto opens.
---@param path string
function Report:save_trace(path, ...)
  core.refuse_surplus("report:save_trace", 2, self, path, ...)
  if getmetatable(self) ~= Report then
    error("report:save_trace: self: expected a report; call it with a colon", 2)
  elseif type(path) ~= "string" or path:find "\0" then
    error("report:save_trace: path: expected a string with no zero byte, got " .. type(path), 2)
  end
  local ok, problem = trace.save(self.records, path)
  if not ok then error("report:save_trace: cannot write " .. problem, 2) end
end

-- Closing covers an error, and a coroutine that is closed; collection, one that is dropped.
local function abandon(recording)
  if recording.mark and pcall(core.stop_recording) then recording.mark = nil end
end

local Recording = {__close = abandon, __gc = abandon}

---@param fn function
---@return opencl.ProfileReport
---@return any ...
return function(fn, ...)
  if type(fn) ~= "function" and not (getmetatable(fn) or {}).__call then
    error("cl.profile: expected a function to run, got " .. type(fn), 2)
  end
  local recording <close> = setmetatable({mark = false}, Recording)
  recording.mark = core.start_recording()
  local started = clock()
  local results = table.pack(fn(...))
  local records, seconds = core.read_recording(recording.mark, started)
  abandon(recording)
  return new_report(records, seconds), table.unpack(results, 1, results.n)
end
