local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

local saved

local function binary()
  saved = saved or cl.program([[
    typedef float real;
    kernel void scale(global real *x, real by, Shift shift) { *x = *x * by + shift.by; }]],
    {types = {cl.struct("Shift", {{"by", "float"}})}}):binary()
  return saved
end

-- The formats, written here from their description, so that a change to either side fails.
local function number(n) return string.pack("<I8", n) end
local function text(s) return string.pack("<s8", s) end

local function identity(device)
  return ("%s (%s, driver %s)"):format(device.name, device.platform.name, device.driver_version)
end

-- With `own`, the struct has that name, and the binary does not describe it.
local function stored(version, device, own, title)
  local function parameter(name, written, base, of_type, numbers)
    return text(name) .. text(written) .. text(base) .. of_type
      .. string.pack("<" .. ("I8"):rep(9), table.unpack(numbers)) .. number(0):rep(2 * version - 2)
  end
  local GLOBAL, PRIVATE, NO_ACCESS = 0x119B, 0x119E, 0x11A3
  local _, at = binary():find(text(identity(cl.current_device())), 1, true)
  local body = table.concat{
    text(title or "stored"), number(1), text "Shift", number(1), text "by", text "float", number(0),
    number(1), text "scale", number(3), number(1),
    parameter("x", "real*", "real", text "float", {1, 4, 1, GLOBAL, NO_ACCESS, 0, 0, 0, 0}),
    parameter("by", "real", "real", text "float", {0, 4, 1, PRIVATE, NO_ACCESS, 0, 0, 0, 0}),
    parameter("shift", own or "Shift", own or "Shift", text "" .. number(own and 0 or 1),
      {0, 4, 1, PRIVATE, NO_ACCESS, 0, 0, 0, 0}),
    version > 1 and number(0) .. text "" .. number(0) or "",
    number(1), text(device), binary():sub(at + 1),
  }
  local hash = 0xcbf29ce484222325
  for i = 1, #body do
    hash = (hash ~ body:byte(i)) * 0x100000001b3
  end
  return "\x89LCL\r\n\x1A\n" .. number(version) .. number(hash) .. body
end

describe("a program's binary", function()
  it("of format 1 loads", function()
    local program = cl.load_program(stored(1, identity(cl.current_device())))
    local x = cl.buffer("float", {3})
    program.kernels.scale(1, x, 2, {by = 1})
    assert.same({"stored", 7}, {program.name, x:read()[1]})
  end)

  it("of format 1 takes the one cl.struct with the name and size of the source's own", function()
    local function scale(name)
      return cl.load_program(stored(1, identity(cl.current_device()), name)).kernels.scale
    end
    local x = cl.buffer("float", {3})
    cl.struct("Alone", {{"by", "float"}})
    scale "Alone" (1, x, 2, {by = 1})
    assert.same({7}, x:read())
    cl.struct("Twofold", {{"by", "float"}})
    cl.struct("Twofold", {{"by", "int"}})
    raises(function() scale "Twofold" (1, x, 2, {by = 1}) end, "several", "Twofold")
  end)

  it("is saved as format 2", function()
    assert.equal(stored(2, identity(cl.current_device()), nil, "<source>"), binary())
  end)

  it("of a later format, or for another device, is refused", function()
    local device = cl.current_device()
    raises(function() cl.load_program(stored(3, identity(device))) end, "version", 3)
    raises(function() cl.load_program(stored(1, "Abacus")) end, "Abacus", device.name)
  end)

  it("loads with its signatures, in another context, and saves again", function()
    local _ <close> = cl.use(cl.context())
    local scale = cl.load_program(cl.load_program(binary()):binary()).kernels.scale
    local x = cl.buffer("float", {3})
    scale(1, x, 2, {by = 1})
    assert.same({7}, x:read())
    assert.equal("by", scale.params[2].name)
    raises(function() scale(1, cl.buffer("int", 1), 2, {by = 1}) end, "int", "float")
  end)

  it("loads in another process", function()
    local folder <close> = support.folder()
    assert.equal("7.0", support.output([[
      local cl = require "opencl"
      local x = cl.buffer("float", {3})
      cl.load_program(io.open(..., "rb"):read "a").kernels.scale(1, x, 2, {by = 1})
      print(x:read()[1])]], {args = {folder:write("scale.bin", binary())}}))
  end)

  it("is refused before the driver sees it when damaged", function()
    local layer, good, random = support.layer(), binary(), support.random(7)
    local before = layer.calls "clCreateProgram"
    local function refused(bytes)
      assert.is_string(raises(function() cl.load_program(bytes) end, "binary"))
    end
    for round = 1, 200 do
      local at = round <= 100 and round or random(#good)
      local flipped = string.char(good:byte(at) ~ 1 << random(0, 7))
      refused(good:sub(1, at - 1) .. flipped .. good:sub(at + 1))
      refused(good:sub(1, at - 1))
    end
    refused(good .. "\0")
    refused "kernel void k() {}"
    assert.equal(before, layer.calls "clCreateProgram")
  end)
end)
