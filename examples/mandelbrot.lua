-- Renders the Mandelbrot set on the best device, and again in plain Lua to compare.
-- Usage: lua5.4 examples/mandelbrot.lua [OUTPUT.png] [WIDTH]
local cl = require "opencl"
local picture = dofile((arg[0]:gsub("[^/]*$", "lib/picture.lua", 1)))

local path, width = arg[1] or "mandelbrot.png", math.tointeger(tonumber(arg[2] or 1200))
assert(width and width >= 16 and width <= 16384, "WIDTH must be a whole number from 16 to 16384")
local height, limit = width * 2 // 3, 255
local left, top, step = -2.45, -1.2, 3.6 / width

-- A work-item follows 16 neighbouring points, so that a CPU's vector units are busy too.
local mandelbrot = cl.program[[
  kernel void mandelbrot(global uchar *counts, int width, float2 corner, float step, int limit) {
    int column = 16 * get_global_id(0), row = get_global_id(1);
    float16 lane = (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    float16 cx = corner.x + step * (column + lane), cy = corner.y + step * row, x = 0, y = 0;
    int16 count = 0, inside = -1;
    for (int i = 0; i < limit && any(inside); i++) {
      float16 xx = x * x, yy = y * y;
      inside &= xx + yy <= 4;
      count -= inside; /* a true comparison of vectors is -1 */
      y = 2 * x * y + cy;
      x = xx - yy + cx;
    }
    uchar bytes[16];
    vstore16(convert_uchar16(count), 0, bytes);
    for (int i = 0; i < min(16, width - column); i++) counts[row * width + column + i] = bytes[i];
  }]].kernels.mandelbrot

local counts = cl.buffer("uchar", width * height)

local function on_device()
  mandelbrot({(width + 15) // 16, height}, counts, width, {left, top}, step, limit)
  return counts:read_string()
end

local function in_lua()
  local result = {}
  for row = 0, height - 1 do
    for column = 0, width - 1 do
      local cx, cy, x, y, count = left + step * column, top + step * row, 0.0, 0.0, 0
      while count < limit and x * x + y * y <= 4 do
        x, y, count = x * x - y * y + cx, 2 * x * y + cy, count + 1
      end
      result[#result + 1] = count
    end
  end
  return result
end

local function timed(fn)
  local start = cl.clock()
  return fn(), cl.clock() - start
end

local function palette(count)
  local t = math.log(math.max(count, 1), limit)
  local function channel(value) return math.min(255, math.floor(255 * value)) end
  return channel(9 * (1 - t) * t ^ 3), channel(15 * (1 - t) ^ 2 * t ^ 2),
    channel(8.5 * (1 - t) ^ 3 * t)
end

on_device() -- a driver may finish compiling at a kernel's first launch
local pixels, device_seconds = timed(on_device)
local image = {width = width, height = height, pixels = pixels, palette = palette}
picture.show(image, 78)
picture.save_png(image, path)
print(("Saved %s, %d x %d"):format(path, width, height))
print(("OpenCL    %9.1f ms  on %s"):format(1e3 * device_seconds, cl.current_device().name))

local reference, lua_seconds = timed(in_lua)
local same = 0
for i, count in ipairs(reference) do
  if count == pixels:byte(i) then same = same + 1 end
end
print(("Plain Lua %9.1f ms  %.0f times as long; %.1f%% of pixels are equal (float against double)")
  :format(1e3 * lua_seconds, lua_seconds / device_seconds, 100 * same / #reference))
