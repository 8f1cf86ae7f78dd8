-- The least time that a row could take, worked out from C's times in the "limits" suite.
local catalog = require "bench.lib.catalog"

local Limits = {}
Limits.__index = Limits

function Limits.new() return setmetatable({rows = {}, seconds = {}}, Limits) end

function Limits:record(row, seconds) self.rows[row.name], self.seconds[row.name] = row, seconds end

function Limits:per_element(name)
  local row, seconds = self.rows[name], self.seconds[name]
  return seconds and seconds / (row.n * row.width)
end

function Limits:faster_copy()
  local call, kernel = self.seconds.copy, self.seconds.copy_kernel
  return call and kernel and self.rows[call < kernel and "copy" or "copy_kernel"]
end

-- The steps of the `spin` kernel that take as long as uploading its input.
function Limits:balancing_steps()
  local upload, spin = self:per_element "upload", self:per_element "spin"
  return upload and spin and math.ceil(upload / spin) or 1
end

-- `copy_seconds`, if given, is a fresher time for the faster copy.
function Limits:of(row, copy_seconds)
  local name, copy = row.limit or row.passes and "launch", self:faster_copy()
  local floor = self.seconds[name]
  if floor and not name:find "launch" then return self:per_element(name) * row.n end
  if not (floor and row.passes and copy) then return floor end
  local bytes = row.passes * row.n * catalog.type_bytes[row.type]
  local copied = 2 * copy.n * catalog.type_bytes[copy.type]
  return math.max(floor, (copy_seconds or self.seconds[copy.name]) * bytes / copied)
end

return Limits
