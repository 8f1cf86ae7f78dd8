local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

local module = support.read_file "spec/program/blend.spv"
local Setting = cl.struct("Setting", {{"tag", "char"}, {"weights", "float2", 2}})

local function blend(program, changes)
  local out = cl.buffer("float4", 1)
  local args = {cl.buffer("uint", {1}), out, 1, -5, 1 << 31, {tag = 3, weights = {{0, 0}, {0, 4}}},
                cl.buffer("short", {20})}
  for i, value in pairs(changes or {}) do args[i] = value end
  program.kernels.blend(1, table.unpack(args))
  return out:read()[1]
end

describe("SPIR-V", function()
  it("runs with its arguments checked, and so does its binary", function()
    support.needs "spirv"
    local program = cl.program_il(module)
    for _, loaded in ipairs{program, cl.load_program(program:binary())} do
      assert.same({21, -5, 2 ^ 31, 7}, blend(loaded))
      raises(function() blend(loaded, {[1] = cl.buffer("float", 1)}) end, "argument 1", "float")
      raises(function() blend(loaded, {[4] = 256}) end, "argument 4", 256)
      raises(function() blend(loaded, {[6] = "short"}) end, Setting.byte_size)
    end
    assert.same({"local", true}, {program.kernels.blend.params[3].address,
                                  program.kernels.blend.params[1].const})
  end)

  it("takes images and samplers", function()
    support.needs "spirv"
    support.needs "images"
    local sample, out = cl.program_il(module).kernels.sample, cl.buffer("float", 4)
    sample(1, cl.image{size = {1, 1}, type = "float", data = {1, 2, 3, 4}}, cl.sampler(), out)
    assert.same({1, 2, 3, 4}, out:read())
    raises(function() sample(1, cl.image{size = {1}}, cl.sampler(), out) end, "image2d_t")
  end)

  it("is refused when it is cut short, or is something else", function()
    raises(function() cl.program_il "kernel void k() {}" end, "not SPIR-V")
    for size = 4, 400 do
      raises(function() cl.program_il(module:sub(1, size)) end, "SPIR-V", "truncated")
    end
  end)
end)
