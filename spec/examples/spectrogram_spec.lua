local support = require "spec.support"

local read_wav = dofile "examples/lib/wav.lua"

local function chunk(name, body) return name .. ("<s4"):pack(body) .. ("\0"):rep(#body % 2) end

-- `samples` are packed by `code`. A chunk of odd size stands before the others.
local function wav(format, code, channels, samples, extension)
  local width, data = ("<" .. code):packsize(), {}
  for i, sample in ipairs(samples) do data[i] = ("<" .. code):pack(sample) end
  local header = ("<I2I2I4I4I2I2"):pack(format, channels, 8000, 0, channels * width, 8 * width)
  return chunk("RIFF", "WAVE" .. chunk("LIST", "odd") .. chunk("fmt ", header .. (extension or ""))
    .. chunk("data", table.concat(data)))
end

describe("examples/spectrogram.lua", function()
  it("draws the two tones of a stereo file at their pitches and strengths", function()
    support.needs "speed"
    local folder <close> = support.folder()
    local samples = support.list(4096, function(i)
      local pitch, strength = table.unpack(i % 2 == 1 and {1000, 30000} or {3000, 3000})
      return math.floor(strength * math.sin(2 * math.pi * pitch * ((i - 1) // 2) / 8000) + 0.5)
    end)
    local args = {folder:write("two.wav", wav(1, "i2", 2, samples)), folder.path .. "/two.png"}
    local result = support.run_file("examples/spectrogram.lua", {args = args})
    assert.equal(0, result.status, result.stderr)
    assert.matches("0.26 s, up to 4000 Hz. The strongest pitch is 1000 Hz", result.stdout)

    -- The rows are in stored blocks, with a byte before each, and the highest pitch first.
    local png, rows = support.read_file(args[2]), ""
    local at = png:find "IDAT" + 6
    while #rows < 513 * 1025 do
      local size = ("<I2"):unpack(png, at + 1)
      rows, at = rows .. png:sub(at + 5, at + 4 + size), at + 5 + size
    end
    local function level(pitch) return rows:byte((512 - pitch * 1024 // 8000) * 1025 + 500) end
    assert.same({255, 191, 0}, {level(1000), level(3000), level(2000)})
  end)

  it("reads each kind of sample", function()
    local folder <close> = support.folder()
    for _, bytes in ipairs{
      wav(1, "B", 2, {0, 128, 192, 192}),
      wav(1, "i3", 2, {-1 << 23, 0, 1 << 22, 1 << 22}),
      wav(0xfffe, "f", 2, {-1, 0, 0.5, 0.5}, ("<I2I2I4I2c14"):pack(22, 32, 3, 3, "")),
    } do
      local samples, rate = read_wav(folder:write("sound.wav", bytes))
      assert.same({{-0.5, 0.5}, 8000}, {samples:totable(), rate})
    end
  end)

  it("says what is wrong with a file", function()
    local folder <close> = support.folder()
    for words, bytes in pairs{
      ["not a WAV file"] = "ID3", ["format 7"] = wav(7, "B", 1, {0}),
      ["no samples"] = wav(1, "B", 1, {}), ["too short"] = wav(3, "f", 1, {0}),
    } do
      local args = {folder:write("sound.wav", bytes)}
      local result = support.run_file("examples/spectrogram.lua", {args = args})
      assert.equal(1, result.status)
      assert.matches(words, result.stderr)
    end
  end)
end)
