-- Reads a WAV file of integers or floats. Returns its samples, with the channels mixed into one
-- array of floats from -1 to 1, and their rate; or nil and the reason.
local array = require "opencl.array"

local INTEGERS, FLOATS, EXTENSIBLE = 1, 3, 0xfffe

local function chunks_of(bytes)
  local chunks, at = {}, 13
  while at + 7 <= #bytes do
    local name, size = ("<c4I4"):unpack(bytes, at)
    chunks[name] = chunks[name] or bytes:sub(at + 8, at + 7 + size)
    at = at + 8 + size + size % 2
  end
  return chunks
end

-- As a fraction of the whole range, which for one byte starts at 0, and for more is signed.
local function from_integers(data, width)
  local weights = 256 ^ array.range("float", -width, -1)
  local fraction = (array.new("uchar", data):reshape{-1, width} * weights):sum(2)
  return 2 * ((fraction + (width > 1 and 0.5 or 0)) % 1) - 1
end

return function(path)
  local file <close>, problem = io.open(path, "rb")
  if not file then return nil, problem end
  local bytes = file:read "a" or ""
  local chunks = bytes:find "^RIFF....WAVE" and chunks_of(bytes) or {}
  local header, data = chunks["fmt "] or "", chunks.data
  if #header < 16 or not data then return nil, path .. " is not a WAV file" end

  local format, channels, rate, _, frame = ("<I2I2I4I4I2"):unpack(header)
  if format == EXTENSIBLE and #header >= 26 then format = ("<I2"):unpack(header, 25) end
  local width = channels > 0 and frame // channels or 0
  local float = format == FLOATS and ({[4] = "float", [8] = "double"})[width]
  if not (float or format == INTEGERS and width >= 1 and width <= 4) then
    return nil, ("%s has samples of format %d; only PCM and floats are read"):format(path, format)
  end
  data = data:sub(1, #data - #data % (channels * width))
  if data == "" then return nil, path .. " has no samples" end
  local samples = float and array.new(float, data):astype "float" or from_integers(data, width)
  return samples:reshape{-1, channels}:mean(2), rate
end
