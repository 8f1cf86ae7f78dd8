-- Specs tagged #both also run with cl_khr_gl_sharing, from sharing_spec.lua.
local cl = require "opencl"
local gl = require "opencl.gl"
local support = require "spec.support"

local SOURCE = [[
  kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }
  #ifdef __IMAGE_SUPPORT__
  kernel void invert(read_only image2d_t from, write_only image2d_t to) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, 1 - read_imagef(from, at));
  }
  #endif]]
local RGBA8, RGBA32F = {"RGBA8", "RGBA", "UNSIGNED_BYTE"}, {"RGBA32F", "RGBA", "FLOAT"}

local egl, opengl, context, kernels

local function floats(...)
  return ("f"):rep(select("#", ...)):pack(...)
end

-- Every byte is below 64, so that no float among them is infinite or NaN.
local function pattern(size, seed)
  local random = support.random(seed)
  return string.char(table.unpack(support.list(size, function() return random(4, 63) end)))
end

local function prepare()
  context = gl.context()
  local _ <close> = cl.use(context)
  kernels = cl.program(SOURCE).kernels
  context.queue:finish()
end

local function with_gl(body)
  return function()
    egl, opengl = support.needs_module "spec.egl", require "spec.gl.opengl"
    if not egl.use "gl" then pending "EGL gives no OpenGL 4.5 context" end
    if not context then support.keep(prepare) end
    local _ <close> = cl.use(context)
    body()
    cl.finish()
    cl.trim_memory() -- the context outlives the spec, and so would its pool
    assert.equal(0, egl.call "glGetError")
  end
end

describe("opencl.gl", function()
  teardown(function() context, kernels = nil, nil end)

  it("shares only where the driver can #both", with_gl(function()
    local expected = os.getenv "TEST_GL_SHARES"
    if expected or not cl.current_device():has_extension "cl_khr_gl_sharing" then
      assert.equal(expected == "true", gl.is_shared())
    end
    assert.same({cl.current_device()}, context.devices)
    assert.is_false(gl.is_shared(cl.context()))
  end))

  it("hands a buffer back and forth #both", with_gl(function()
    local id = opengl.buffer(floats(1, 2, 3, 4))
    local x = gl.buffer("float", id)
    assert.same({4, "float", context}, {#x, x.type, x.context})
    for frame = 1, 3 do
      egl.call("glBufferSubData", egl.ARRAY_BUFFER, 0, 4, floats(frame))
      gl.acquire{x}:wait()
      kernels.twice(#x, x)
      assert.is_true(gl.release{x}.done)
      assert.equal(floats(2 * frame, 2 << frame, 3 << frame, 4 << frame),
        opengl.read_buffer(id, 16))
    end
  end))

  it("reads what OpenGL drew, and draws into a texture #both", with_gl(function()
    support.needs "images"
    local drawn, target = opengl.texture(RGBA8, 5, 3), opengl.texture(RGBA32F, 5, 3)
    -- With no mipmaps, this filter makes only the second complete, and so fit to share.
    egl.call("glTextureParameteri", target, 0x2801, 0x2600)
    local from, to = gl.texture(drawn, {access = "r"}), gl.texture(target, {access = "w"})
    assert.same({{5, 3}, "rgba", "unorm_int8", "r"},
      {from.size, from.order, from.type, from.access})
    opengl.clear(drawn, 1, 0, 1, 0)
    gl.acquire{from, to}
    kernels.invert({5, 3}, from, to)
    gl.release{from, to}
    assert.equal(floats(0, 1, 0, 1):rep(15), opengl.read_texture(target, RGBA32F, 240))
  end))

  it("hands back what is released while it is acquired #both", with_gl(function()
    local id = opengl.buffer(floats(1, 2))
    do
      local x <close> = gl.buffer("float", id)
      gl.acquire(x)
      kernels.twice(#x, x)
    end
    assert.equal(floats(2, 4), opengl.read_buffer(id, 8))
  end))

  it("takes a mipmap level, and a texture with no stated precision #both", with_gl(function()
    support.needs "images"
    local format, large = {"RGBA", "RGBA", "UNSIGNED_BYTE"}, pattern(96, 1)
    local id = opengl.texture(format, 6, 4, large)
    opengl.texture(format, 3, 2, pattern(24, 2), 1, id)
    local image = gl.texture(id, {level = 1})
    gl.acquire(image)
    assert.equal(pattern(24, 2), image:read_string())
    image:write(pattern(24, 3))
    gl.release(image)
    assert.equal(pattern(24, 3), opengl.read_texture(id, format, 24, 1))
    assert.equal(large, opengl.read_texture(id, format, 96))
  end))

  it("keeps what is not written, whatever the access #both", with_gl(function()
    for _, access in ipairs{"r", "w", "rw"} do
      local id = opengl.buffer(floats(1, 2, 3))
      local x = gl.buffer("float", id, {access = access})
      gl.acquire{x:sub(2, 2), x:view "byte", x}
      x:sub(2, 2):fill(9)
      gl.release(x)
      assert.equal(floats(1, 9, 3), opengl.read_buffer(id, 12))
    end
  end))

  it("keeps program order across queues #both", with_gl(function()
    local count, queue = 1 << 18, cl.queue{out_of_order = support.has "out_of_order"}
    if not support.has "speed" then count = 64 end
    local id = opengl.buffer(floats(1):rep(count))
    local x = gl.buffer("float", id)
    local acquired = gl.acquire(x, {queue = queue, after = cl.marker()})
    assert.equal(queue, acquired.queue)
    for _ = 1, 5 do kernels.twice(count, x) end
    gl.release(x, {queue = queue})
    assert.is_true(floats(32):rep(count) == opengl.read_buffer(id, 4 * count))
  end))

  it("takes empty lists and buffers #both", with_gl(function()
    local empty, full = gl.buffer("int", opengl.buffer ""), gl.buffer("byte", opengl.buffer "abc")
    for _, list in ipairs{{}, {empty}, {empty, full}} do
      gl.acquire(list):wait()
      assert.same({}, empty:read())
      assert.is_true(gl.release(list).done)
    end
  end))

  it("refuses memory that is not acquired #both", with_gl(function()
    local id = opengl.buffer(floats(1, 2))
    local x, other = gl.buffer("float", id), gl.buffer("float", opengl.buffer(floats(3)))
    local bound = kernels.twice:bind(2, x)
    for _ = 1, 2 do
      for _, use in ipairs{
        bound,
        function() kernels.twice(1, x:sub(2)) end,
        function() x:read() end,
        function() x:fill(0) end,
        function() x:map "r" end,
        function() cl.buffer("float", 2):copy_to(x) end,
        function() gl.release(x) end,
      } do
        support.raises(use, "OpenGL buffer", id, "not acquired")
      end
      gl.acquire(x)
      bound()
      support.raises(function() gl.acquire{other, x} end, id, "already acquired")
      support.raises(function() other:read() end, "not acquired")
      gl.release(x)
    end
    assert.equal(floats(4, 8), opengl.read_buffer(id, 8))
  end))

  it("stays acquired when a release is refused #both", with_gl(function()
    local id = opengl.buffer(floats(1))
    local x, gate = gl.buffer("float", id), cl.user_event()
    gl.acquire(x)
    do
      local host <close> = x:map "rw"
      host[1] = 5
      support.raises(function() gl.release(x) end, "mapped")
    end
    support.raises(function() gl.release(x, {after = gate}) end, {"gate", "user event"})
    gate:complete()
    kernels.twice(1, x)
    gl.release(x)
    assert.equal(floats(10), opengl.read_buffer(id, 4))
  end))

  it("notices objects that were deleted or given new storage #both", with_gl(function()
    support.needs "images"
    local buffer_id, texture_id = opengl.buffer "abcd", opengl.texture(RGBA8, 2, 3)
    local buffer, image = gl.buffer("byte", buffer_id), gl.texture(texture_id)
    opengl.buffer("abcdefg", buffer_id)
    opengl.texture(RGBA8, 3, 2, nil, 0, texture_id)
    support.raises(function() gl.acquire(buffer) end, "from 4 bytes to 7 bytes")
    support.raises(function() gl.acquire(image) end, "from 2x3 GL_RGBA8 to 3x2 GL_RGBA8")
    opengl.delete("Buffer", buffer_id)
    support.raises(function() gl.acquire(buffer) end, "no buffer", buffer_id)
  end))

  it("names the cause of a bad call #both", with_gl(function()
    local id, volume = opengl.buffer "abcdef", opengl.new "Texture"
    egl.call("glBindTexture", egl.TEXTURE_3D, volume)
    local x, rgb = gl.buffer("byte", id), opengl.texture({"RGB8", "RGB", "UNSIGNED_BYTE"}, 2, 2)
    local foreign = gl.buffer("byte", id, {context = cl.context()})
    support.raises(function() gl.context "gpu" end, "gl.context", "a device")
    support.raises(function() gl.buffer("float", id) end, 6, "float", 4)
    support.raises(function() gl.buffer("byte", 9999) end, "no buffer", 9999)
    support.raises(function() gl.buffer("byte", 0) end, "id")
    support.raises(function() gl.buffer("byte", id, {level = 1}) end, "level", "access")
    support.raises(function() gl.texture(9999) end, "no texture", 9999)
    support.raises(function() gl.texture(volume) end, "GL_TEXTURE_2D")
    support.raises(function() gl.texture(rgb) end, "0x8051", "GL_RGBA8")
    support.raises(function() gl.texture(rgb, {level = 31}) end, "no pixels", 31)
    support.raises(function() gl.acquire{x, cl.buffer("int", 1)} end, "item 2", "gl.buffer")
    support.raises(function() gl.acquire{x, 7} end, "item 2")
    support.raises(function() gl.acquire{x, foreign} end, "another context")
    egl.use()
    support.raises(function() gl.acquire(x) end, "no OpenGL context is current")
    egl.use "gl"
    x:release()
    support.raises(function() gl.acquire(x) end, "released")
    assert.equal("abcdef", opengl.read_buffer(id, 6))
  end))

  it("keeps the value that an array expression had while it was acquired #both", with_gl(function()
    local id = opengl.buffer(floats(1, 2, 3))
    local buffer = gl.buffer("float", id)
    local x = require "opencl.array".wrap(buffer)
    support.raises(function() return x * 2 end, "not acquired")
    gl.acquire(buffer)
    x:assign(x * 10)
    local later = x * 2
    gl.release(buffer)
    assert.equal(floats(10, 20, 30), opengl.read_buffer(id, 12))
    assert.same({20, 40, 60}, later:totable())
  end))

  it("needs no OpenGL until it is used", function()
    assert.matches("no OpenGL context is current", support.output [[
      local problem = select(2, pcall(require "opencl.gl".context))
      assert(not io.open "/proc/self/maps":read "a":find "libE?GL")
      print(problem)]])
  end)

  describe("by copies", function()
    local function copying(body)
      return with_gl(function() cl.with(cl.context(), body) end)
    end

    it("keeps every bit of every format that the device has", copying(function()
      support.needs "images"
      local has = {}
      for _, format in ipairs(cl.current_context():image_formats()) do
        has[format.order .. format.type] = true
      end
      local function check(format, order, type, size)
        local id = opengl.texture(format, 3, 2, pattern(size, 1))
        if not has[order .. type] then
          return support.raises(function() gl.texture(id) end, "does not support", order, type)
        end
        local image = gl.texture(id)
        gl.acquire(image)
        assert.same({order, type, pattern(size, 1)}, {image.order, image.type, image:read_string()})
        image:write(pattern(size, 2))
        gl.release(image)
        assert.equal(pattern(size, 2), opengl.read_texture(id, format, size))
      end
      for suffix, types in pairs{
        ["8"] = {"UNSIGNED_BYTE", "unorm_int8"}, ["16"] = {"UNSIGNED_SHORT", "unorm_int16"},
        ["16F"] = {"HALF_FLOAT", "half_float"}, ["32F"] = {"FLOAT", "float"},
        ["8I"] = {"BYTE", "signed_int8"}, ["8UI"] = {"UNSIGNED_BYTE", "unsigned_int8"},
        ["16I"] = {"SHORT", "signed_int16"}, ["16UI"] = {"UNSIGNED_SHORT", "unsigned_int16"},
        ["32I"] = {"INT", "signed_int32"}, ["32UI"] = {"UNSIGNED_INT", "unsigned_int32"},
      } do
        for order, layout in pairs{R = "RED", RG = "RG", RGBA = "RGBA"} do
          check({order .. suffix, layout .. (suffix:find "I" and "_INTEGER" or ""), types[1]},
            order:lower(), types[2], 6 * #order * tonumber(suffix:match "%d+") // 8)
        end
      end
      check({"SRGB8_ALPHA8", "RGBA", "UNSIGNED_BYTE"}, "srgba", "unorm_int8", 24)
    end))

    for _, api in ipairs{"gl", "es"} do
      it("ignores and keeps the bindings and pixel settings of " .. api, copying(function()
        support.needs "images"
        assert.is_true(egl.use(api))
        local image = gl.texture(opengl.texture(RGBA32F, 3, 2, pattern(96, 1)))
        local buffer = gl.buffer("byte", opengl.buffer(pattern(7, 1)))
        local state = {TEXTURE_BINDING_2D = opengl.texture(RGBA8, 1, 1),
          READ_FRAMEBUFFER_BINDING = opengl.new "Framebuffer"}
        egl.call("glBindFramebuffer", egl.READ_FRAMEBUFFER, state.READ_FRAMEBUFFER_BINDING)
        local settings = {ALIGNMENT = 8, ROW_LENGTH = 9, SKIP_ROWS = 2, SKIP_PIXELS = 3,
          SWAP_BYTES = api == "gl" and 1 or nil}
        local function disturb(really)
          for name, value in pairs(settings) do
            for _, key in ipairs{"PACK_" .. name, "UNPACK_" .. name} do
              state[key] = really and value or name == "ALIGNMENT" and 4 or 0
              egl.call("glPixelStorei", egl[key], state[key])
            end
          end
          for target in ("COPY_READ COPY_WRITE PIXEL_PACK PIXEL_UNPACK"):gmatch "%S+" do
            local id = really and opengl.buffer "x" or 0
            state[target .. "_BUFFER_BINDING"] = id
            egl.call("glBindBuffer", egl[target .. "_BUFFER"], id)
          end
        end
        disturb(true)
        local _ <close> = setmetatable({}, {__close = function() disturb(false) end})
        for seed = 1, 2 do
          gl.acquire{image, buffer}
          assert.same({pattern(96, seed), pattern(7, seed)},
            {image:read_string(), buffer:read_string()})
          image:write(pattern(96, seed + 1))
          buffer:write(pattern(7, seed + 1))
          gl.release{image, buffer}
        end
        for name, value in pairs(state) do
          assert.equal(value, opengl.integer(name), name)
        end
      end))
    end

    it("copies a buffer with immutable storage, and reports a mapped one", copying(function()
      local id = opengl.buffer ""
      egl.call("glBufferStorage", egl.ARRAY_BUFFER, 8, floats(1, 2), egl.MAP_READ_BIT)
      local x = gl.buffer("float", id)
      egl.call("glMapBufferRange", egl.ARRAY_BUFFER, 0, 8, egl.MAP_READ_BIT)
      support.raises(function() gl.acquire(x) end, "0x0502", "mapped")
      support.raises(function() x:read() end, "not acquired")
      egl.call("glUnmapBuffer", egl.ARRAY_BUFFER)
      gl.acquire(x)
      x:sub(2):fill(7)
      gl.release(x)
      assert.equal(floats(1, 7), opengl.read_buffer(id, 8))
    end))

    it("never hands OpenGL what a failed command left", copying(function()
      local id = opengl.buffer(floats(1, 2))
      local x = gl.buffer("float", id)
      gl.acquire(x)
      support.layer().fail_command(1)
      x:enqueue_fill(3)
      support.raises(function() gl.release(x) end, "failed")
      assert.equal(floats(1, 2), opengl.read_buffer(id, 8))
    end))
  end)
end)
