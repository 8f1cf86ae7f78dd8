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

describe("a program's binary", function()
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
    local function refused(text)
      assert.is_string(raises(function() cl.load_program(text) end, "binary"))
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
