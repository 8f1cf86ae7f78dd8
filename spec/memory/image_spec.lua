local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

local function counting(n) return support.list(n, function(i) return i end) end

local function kernels()
  return support.kernels [[
    kernel void fetch(read_only image2d_t from, sampler_t how, float2 at, global float4 *out) {
      *out = read_imagef(from, how, at);
    }
    kernel void paint(write_only image2d_t to, float4 color) {
      write_imagef(to, (int2)(1, 0), color);
    }]]
end

local channels = {
  r = 1, a = 1, intensity = 1, luminance = 1, depth = 1, rg = 2, ra = 2, rgb = 3, srgb = 3,
}
local stored_limit = {
  snorm_int8 = 127, signed_int8 = 127, unorm_int8 = 255, unsigned_int8 = 255,
  snorm_int16 = 32767, signed_int16 = 32767, unorm_int16 = 65535, unsigned_int16 = 65535,
  signed_int32 = 0x7fffffff, unsigned_int32 = 0xffffffff, half_float = 2048, float = 1 << 24,
}
local packed_limit = {
  unorm_short_565 = 0xffff, unorm_short_555 = 0x7fff, unorm_int_101010 = 0x3fffffff,
  unorm_int_101010_2 = 0xffffffff, unorm_int24 = 0xffffff,
}

local function with_images(name, body)
  it(name, function()
    support.needs "images"
    body()
  end)
end

describe("an image", function()
  with_images("starts as zeros, and tells its shape", function()
    local image = cl.image{size = {3, 2}}
    assert.same({3, 2, "rgba", "unorm_int8"}, {image.width, image.height, image.order, image.type})
    assert.equal("image2d", image.mem_type)
    assert.equal(("\0"):rep(24), image:read_string())
  end)

  with_images("is written, filled and read in every format that the device lists", function()
    local formats, random = cl.current_context():image_formats(), support.random(6)
    assert.is_true(#formats > 0)
    for _, format in ipairs(formats) do
      local name = format.order .. " " .. format.type
      local width = packed_limit[format.type] and 1 or channels[format.order] or 4
      if format.order:find "x" then -- drivers differ on whether the padding is stored
        width = #cl.image{size = {1, 1}, order = format.order, type = format.type}:read()
      end
      local high = assert(packed_limit[format.type] or stored_limit[format.type], name)
      local low = format.type:find "^s" and -high - 1 or 0
      local values = support.list(6 * width, function() return random(low, high) end)
      local image = cl.image{size = {3, 2}, order = format.order, type = format.type, data = values}
      assert.same(values, image:read(), name)
      local pixel = table.move(values, 1, width, 1, {})
      image:fill(pixel, {origin = {3, 2}, size = {1, 1}})
      assert.same(table.move(pixel, 1, width, 5 * width + 1, values), image:read(), name)
    end
  end)

  for name, shape in pairs{
    image1d = {size = {12}},
    image2d = {size = {4, 3}},
    image3d = {size = {2, 3, 2}},
    image1d_array = {size = {4}, layers = 3},
    image2d_array = {size = {2, 3}, layers = 2},
  } do
    with_images("has regions, row-major: " .. name, function()
      local image = cl.image{size = shape.size, layers = shape.layers, data = counting(48)}
      assert.equal(name, image.mem_type)
      assert.same(counting(48), image:read())
      local last = {table.unpack(shape.size)}
      last[#last + 1] = shape.layers
      assert.same({45, 46, 47, 48}, image:read{origin = last})
      image:write({9, 9, 9, 9}, {origin = last})
      assert.same({44, 9, 9, 9, 9}, {table.unpack(image:read(), 44)})
    end)
  end

  with_images("is copied to images and buffers, and back", function()
    local image, other = cl.image{size = {2, 2}, data = counting(16)}, cl.image{size = {2, 2}}
    local buffer = cl.buffer("uchar", 19)
    image:copy_to(other)
    other:copy_to(buffer:sub(4))
    assert.same(counting(16), buffer:sub(4):read())
    image:copy_to(buffer, {origin = {2, 1}, size = {1, 2}})
    assert.same({5, 6, 7, 8, 13, 14, 15, 16}, buffer:sub(1, 8):read())
    buffer:sub(2, 5):copy_to(other, {origin = {1, 2}, size = {1, 1}})
    assert.same({6, 7, 8, 13}, other:read{origin = {1, 2}, size = {1, 1}})
    raises(function() image:copy_to(cl.buffer("uchar", 15)) end, 15, 16)
    raises(function() image:copy_to(cl.buffer("float", 16)) end, "float")
    raises(function() image:copy_to(cl.image{size = {2, 2}, type = "float"}) end, "float")
    raises(function() image:copy_to(cl.image{size = {1, 2}}) end, 1, 2)
  end)

  with_images("has queued transfers, in program order across queues", function()
    local image, buffer = cl.image{size = {1, 1}}, cl.buffer("int", 1)
    support.slow_store(buffer, 0x04030201)
    buffer:view("uchar"):enqueue_copy_to(image, {queue = cl.queue()})
    local _, first = image:enqueue_read{queue = cl.queue()}
    image:enqueue_fill({5, 6, 7, 8}, {queue = cl.queue()})
    local second = cl.host("uchar", 4)
    image:read_into(second)
    image:enqueue_write("abcd", {queue = cl.queue()}):wait()
    assert.same({{1, 2, 3, 4}, {5, 6, 7, 8}}, {first:totable(), second:totable()})
    assert.equal("abcd", image:read_string())
  end)

  with_images("refuses a bad shape, format, region or data", function()
    local image = cl.image{size = {3, 2}}
    raises(function() cl.image{} end, "size")
    raises(function() cl.image{size = {1, 1, 1, 1}} end, "size")
    raises(function() cl.image{size = {1, 1, 1}, layers = 2} end, "layers")
    raises(function() cl.image{size = {1 << 30, 1}} end, 1 << 30)
    raises(function() cl.image{size = {1, 1}, order = "cmyk"} end, "cmyk", "rgba")
    raises(function() cl.image{size = {1, 1}, order = "bgra", type = "unorm_short_565"} end, "bgra")
    raises(function() cl.image{size = {1, 1}, data = {1, 2, 3, 4, 5}} end, 5, 4)
    raises(function() cl.image{size = {1, 1}, data = {1, 2, 3, 256}} end, 256)
    raises(function() image:read{origin = {3, 1}, size = {2, 1}} end, 3)
    raises(function() image:read{origin = {0, 1}} end, 0)
    raises(function() image:fill{1, 2} end, 2, 4)
    assert.same({}, image:read{size = {0, 1}})
  end)
end)

describe("a sampler", function()
  with_images("has defaults, and its options as fields", function()
    local function fields(s) return {s.normalized_coords, s.addressing_mode, s.filter_mode} end
    assert.same({false, "clamp_to_edge", "nearest"}, fields(cl.sampler()))
    assert.same({true, "repeat", "linear"}, fields(cl.sampler{
      normalized_coords = true, addressing_mode = "repeat", filter_mode = "linear"}))
    raises(function() cl.sampler{filter_mode = "cubic"} end, "cubic", "linear")
    raises(function() cl.sampler{addressing_mode = "repeat"} end, "normalized_coords")
  end)

  with_images("steers a kernel's reads", function()
    local image = cl.image{size = {2, 1}, type = "float", data = {0, 0, 0, 0, 2, 4, 6, 8}}
    local out = cl.buffer("float4", 1)
    local function fetch(options, at)
      kernels().fetch(1, image, cl.sampler(options), at, out)
      return out:read()[1]
    end
    support.close({2, 4, 6, 8}, fetch({}, {7, 0}))
    support.close({0, 0, 0, 0}, fetch({addressing_mode = "clamp"}, {7, 0}))
    support.close({1, 2, 3, 4}, fetch({filter_mode = "linear"}, {1, 0.5}), 0.01)
  end)
end)

describe("an image argument", function()
  with_images("is refused, like a sampler, behind a typedef that drivers mishandle", function()
    local hidden = cl.program([[
      typedef sampler_t lookup;
      typedef image2d_t picture;
      kernel void by_sampler(lookup how) {}
      kernel void by_image(picture from) {}]]).kernels
    raises(function() hidden.by_image(1, cl.image{size = {1, 1}}) end, "typedef", "image2d_t")
    raises(function() hidden.by_sampler(1, cl.sampler()) end, "typedef", "sampler_t")
  end)

  with_images("is written by a kernel", function()
    local image = cl.image{size = {2, 1}, access = "w"}
    kernels().paint({1, queue = cl.queue()}, image, {1, 0, 0.2, 1})
    assert.same({0, 0, 0, 0, 255, 0, 51, 255}, image:read())
  end)

  with_images("must have the right kind, dimensions and access", function()
    local fetch, paint, out = kernels().fetch, kernels().paint, cl.buffer("float4", 1)
    local image, black = cl.image{size = {2, 1}, access = "w"}, {0, 0, 0, 0}
    raises(function() paint(1, out, black) end, "argument 1", "buffer")
    raises(function() paint(1, cl.null, black) end, "argument 1")
    raises(function() paint(1, cl.image{size = {2, 2, 2}}, black) end, "image2d_t")
    raises(function() paint(1, cl.image{size = {2, 1}, access = "r"}, black) end, "access")
    raises(function() fetch(1, image, cl.sampler(), {0, 0}, out) end, "access")
    raises(function() fetch(1, cl.image{size = {2, 1}}, 0, {0, 0}, out) end, "sampler")
  end)
end)
