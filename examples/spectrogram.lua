-- Draws a sound's spectrogram: time runs to the right, and pitch rises. "-" is a test sound.
-- Usage: lua5.4 examples/spectrogram.lua [SOUND.wav] [OUTPUT.png]
local array = require "opencl.array"
local picture = dofile((arg[0]:gsub("[^/]*$", "lib/picture.lua", 1)))
local read_wav = dofile((arg[0]:gsub("[^/]*$", "lib/wav.lua", 1)))

local WINDOW, COLUMNS, DECIBELS = 1024, 1024, 80
local path, sound, rate = arg[2] or "spectrogram.png"
if arg[1] and arg[1] ~= "-" then
  sound, rate = read_wav(arg[1])
else -- a steady tone, and a weaker one that rises
  local t = array.range("float", 0, 31999) / 8000
  sound, rate = (2000 * t):sinpi() + 0.3 * (900 * t * t):sinpi(), 8000
end
if not sound or #sound < WINDOW then
  io.stderr:write(sound and "the sound is too short" or rate, "\n")
  os.exit(1)
end

-- Each row is one stretch of the sound, faded in and out, and all are transformed at once.
local offsets = array.range("int", 1, WINDOW)
local starts = array.range("long", 0, COLUMNS - 1) * (#sound - WINDOW) // (COLUMNS - 1)
local frames = sound:take(starts:reshape{-1, 1} + offsets)
local strength = array.fft.rfft(frames * (offsets:astype "float" / WINDOW):sinpi() ^ 2):abs()

local decibels = 20 * (strength / (strength:max() + 1e-30)):log10()
local levels = (255 * (1 + decibels / DECIBELS)):clamp(0, 255):round():astype "uchar"
local image = {width = COLUMNS, height = WINDOW // 2 + 1}
image.pixels = levels:transpose():slice{-1, 1, -1}:copy().buffer:read_string()
function image.palette(level) return level, level * level // 255, math.min(level, 255 - level) end
picture.show(image, 64)
picture.save_png(image, path)
print(("Saved %s: %.2f s, up to %g Hz. The strongest pitch is %.0f Hz")
  :format(path, #sound / rate, rate / 2, (strength:sum(1):argmax() - 1) * rate / WINDOW))
