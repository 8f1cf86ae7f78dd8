-- Writes a profile's records in Chrome's trace event format.
local trace = {}

local function escape(character)
  return ("\\u%04x"):format(character:byte())
end

-- JSON must be UTF-8, and a file's or a device's name need not be.
local function quote(text)
  local pieces, at = {}, 1
  while true do
    local valid, bad = utf8.len(text, at)
    pieces[#pieces + 1] = text:sub(at, valid and -1 or bad - 1)
    if valid then break end
    at = bad + 1
  end
  return '"' .. table.concat(pieces, "\u{fffd}"):gsub('[\0-\31"\\]', escape) .. '"'
end

local function nanoseconds(seconds)
  return math.max(0, math.floor(seconds * 1e9 + 0.5))
end

-- From integers, since "%f" follows the locale's decimal comma.
local function microseconds(count)
  return ("%d.%03d"):format(count // 1000, count % 1000)
end

local function timed_in_order(records)
  local timed, place = {}, {}
  for i, record in ipairs(records) do
    if record.seconds then timed[#timed + 1], place[record] = record, i end
  end
  table.sort(timed, function(a, b)
    if a.start ~= b.start then return a.start < b.start end
    return place[a] < place[b]
  end)
  return timed
end

-- Perfetto drops slices that overlap on one track, so commands that ran side by side on an
-- out-of-order queue spill on to further ones.
local function free_track(tracks, start)
  for _, track in ipairs(tracks) do
    if track.busy_until <= start then return track end
  end
  tracks[#tracks + 1] = {}
  return tracks[#tracks]
end

local function track_name(record, number)
  local name = record.queue and ("queue %d: %s"):format(record.queue, record.device) or "builds"
  return number > 1 and ("%s (%d)"):format(name, number) or name
end

local HEAD = '{"displayTimeUnit":"ns","traceEvents":[\n'
  .. '{"ph":"M","pid":1,"tid":0,"name":"process_name","args":{"name":"OpenCL"}}'
local TRACK = ',\n{"ph":"M","pid":1,"tid":%d,"name":"thread_name","args":{"name":%s}}'
local SLICE = ',\n{"ph":"X","pid":1,"tid":%d,"cat":"%s","name":%s,"ts":%s,"dur":%s%s}'

local function write_events(file, records)
  local queues, track_count, quoted = {}, 0, {}
  local ok, problem = file:write(HEAD)
  for _, record in ipairs(timed_in_order(records)) do
    if not ok then break end
    local queue, heading = record.queue or 0, ""
    local start, finish = nanoseconds(record.start), nanoseconds(record.start + record.seconds)
    queues[queue] = queues[queue] or {}
    local track = free_track(queues[queue], start)
    if not track.id then
      track_count = track_count + 1
      track.id = track_count
      heading = TRACK:format(track.id, quote(track_name(record, #queues[queue])))
    end
    track.busy_until = finish
    quoted[record.name] = quoted[record.name] or quote(record.name)
    ok, problem = file:write(heading, SLICE:format(track.id, record.kind, quoted[record.name],
      microseconds(start), microseconds(finish - start),
      record.bytes and (',"args":{"bytes":%d}'):format(record.bytes) or ""))
  end
  if not ok then return nil, problem end
  return file:write "\n]}\n"
end

---@param records opencl.ProfileRecord[]
---@param path string
---@return boolean? ok
---@return string? problem
function trace.save(records, path)
  local file <close>, refusal = io.open(path, "wb")
  if not file then return nil, refusal end
  local ok, problem = write_events(file, records)
  if ok then ok, problem = file:close() end
  if not ok then return nil, path .. ": " .. problem end
  return true
end

return trace
