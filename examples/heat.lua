-- Heat spreads from a hot ring through a square plate whose edges are kept cold.
-- Usage: lua5.4 examples/heat.lua [OUTPUT.png] [size] [steps]
local array = require "opencl.array"
local picture = dofile((arg[0]:gsub("[^/]*$", "lib/picture.lua", 1)))

local path = arg[1] or "heat.png"
local size = math.tointeger(tonumber(arg[2] or 512))
local steps = math.tointeger(tonumber(arg[3] or 2000))
if not (size and steps and size >= 16 and steps >= 0) then
  io.stderr:write "usage: heat.lua [OUTPUT.png] [size, at least 16] [steps]\n"
  os.exit(2)
end

-- A row and a column of coordinates broadcast to the whole plate.
local x = array.linspace("float", -1, 1, size):eval()
local radius = array.hypot(x - 0.2, x:reshape{size, 1})
local plate = (radius:gt(0.4) & radius:lt(0.6)):astype "float"

-- Slices are views, so these follow the plate as it changes.
local inner, before, after = {2, -2}, {1, -3}, {3, -1}
local centre = plate:slice(inner, inner)
local north, south = plate:slice(before, inner), plate:slice(after, inner)
local west, east = plate:slice(inner, before), plate:slice(inner, after)
for _ = 1, steps do
  centre:assign(centre + 0.2 * (north + south + west + east - 4 * centre))
end

local function palette(level)
  local function channel(from) return math.max(0, math.min(255, 3 * (level - from))) end
  return channel(0), channel(85), channel(170)
end

local hottest = plate:max()
local levels = (plate * (255 / hottest)):round():astype "uchar"
local image = {width = size, height = size, pixels = levels.buffer:read_string(), palette = palette}
picture.show(image, math.min(size, 64))
picture.save_png(image, path)
print(("Saved %s. After %d steps the hottest point is at %.5f"):format(path, steps, hottest))
