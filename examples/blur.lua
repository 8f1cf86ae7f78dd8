-- A Gaussian blur of a PPM or PGM picture, through an image and a sampler.
-- Usage: lua5.4 examples/blur.lua INPUT OUTPUT [sigma, in pixels]
local cl = require "opencl"

local function check(ok, problem)
  if ok then return ok end
  io.stderr:write("blur: ", problem, "\n")
  os.exit(1)
end

local input, output, sigma = arg[1], arg[2], tonumber(arg[3] or 2)
check(input and output and sigma, "usage: blur.lua INPUT OUTPUT [sigma]")
check(sigma > 0 and sigma <= 1000, "sigma must be above 0 and at most 1000")

local function parse_header(text)
  local kind, at = text:gsub("^\239\187\191", "   "):match "^%s*P([2356])()"
  check(kind, input .. " is not a PPM or PGM picture")
  local numbers = {}
  while #numbers < 3 do
    local after_comment = text:match("^%s*#[^\r\n]*()", at)
    if after_comment then
      at = after_comment
    else
      local digits, after = text:match("^%s+0*([1-9]%d?%d?%d?%d?)%f[%s#]()", at)
      check(digits, input .. " needs a width, a height and a largest value, each 1 to 99999")
      numbers[#numbers + 1], at = tonumber(digits), after
    end
  end
  check(numbers[3] < 65536, input .. " has a largest value above 65535")
  return kind, text:sub(text:match("^#[^\r\n]*()", at) or at), table.unpack(numbers)
end

local function parse_plain(raster, top, format)
  local samples = {}
  for word in raster:gsub("#[^\r\n]*", ""):gmatch "%S+" do
    local value = word:find "^%d+$" and tonumber(word)
    check(value and value <= top, ("%s has '%s' for a sample of 0 to %d"):format(input, word, top))
    samples[#samples + 1] = format:pack(value)
  end
  return table.concat(samples)
end

-- One white-space byte ends the header, but Windows programs write CRLF, and some end with a line.
local function parse_raw(raster, size)
  local first = raster:find "^\r\n" and #raster > size + 1 and 3 or 2
  local rest = raster:sub(first + size)
  return raster:sub(first, (rest:find "^%s*$" or rest:find "^%s*P%d") and first + size - 1 or -1)
end

local file <close> = check(io.open(input, "rb"))
local kind, raster, width, height, top = parse_header(check(file:read "a"))
local channels, depth = (kind == "3" or kind == "6") and 3 or 1, top > 255 and 2 or 1
local size = width * height * channels * depth
local samples = kind < "4" and parse_plain(raster, top, ">I" .. depth) or parse_raw(raster, size)
check(#samples == size, ("%s should have %d samples for %d x %d, but has %d"):format(
  input, size // depth, width, height, #samples // depth))

local kernels = cl.program([[
  #define AT (int2)(get_global_id(0), get_global_id(1))
  #define PIXEL(bytes) (bytes + (AT.y * get_global_size(0) + AT.x) * channels * depth)

  kernel void load(global const uchar *bytes, int channels, int depth, write_only image2d_t to) {
    float color[4] = {0};
    for (int i = 0; i < channels * depth; i++)
      color[i / depth] = color[i / depth] * 256 + PIXEL(bytes)[i];
    write_imagef(to, AT, vload4(0, color));
  }

  kernel void blur(read_only image2d_t from, sampler_t edges, int2 step, float sigma,
                   write_only image2d_t to) {
    float4 sum = 0;
    float weights = 0;
    for (int radius = ceil(3 * sigma), i = -radius; i <= radius; i++) {
      float weight = i ? exp(-0.5f * i * i / (sigma * sigma)) : 1;
      sum += weight * read_imagef(from, edges, AT + i * step);
      weights += weight;
    }
    write_imagef(to, AT, sum / weights);
  }

  kernel void store(read_only image2d_t from, int channels, int depth, global uchar *bytes) {
    int color[4];
    vstore4(convert_int4_rte(read_imagef(from, AT)), 0, color);
    for (int i = 0; i < channels * depth; i++)
      PIXEL(bytes)[i] = color[i / depth] >> 8 * (depth - 1 - i % depth);
  }]]).kernels

local range, bytes = {width, height}, cl.buffer("uchar", samples)
local picture = cl.image{size = range, type = "float"}
local across = cl.image{size = range, type = "float"}
local edges = cl.sampler{addressing_mode = "clamp_to_edge"}
kernels.load(range, bytes, channels, depth, picture)
kernels.blur(range, picture, edges, {1, 0}, sigma, across)
kernels.blur(range, across, edges, {0, 1}, sigma, picture)
kernels.store(range, picture, channels, depth, bytes)

local header = ("P%d\n%d %d\n%d\n"):format(channels == 3 and 6 or 5, width, height, top)
local blurred = bytes:read_string()
local result = check(io.open(output, "wb"))
check(result:write(header, blurred))
check(result:close())
print(("blurred %d x %d pixels into %s"):format(width, height, output))
