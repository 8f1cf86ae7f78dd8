-- Scenarios for sweep.lua that use array.fft.
local cl = require "opencl"
local array = require "opencl.array"
local harness = require "spec.faults.harness"

local fft = array.fft

-- The spectrum of an impulse is flat. A length of 17 has tables that a kernel fills.
local function impulse(context)
  local v, values = harness.fresh(), {}
  for i = 1, 17 do values[i] = i == 1 and v or 0 end
  local x = array.new("cfloat", values, nil, {context = context})
  harness.expect(v, math.floor(fft.fft(x):get(17).re + 0.5))
end

local function round_trip()
  local v = harness.fresh()
  local x = array.new("float", {{v, 2, 3, 4}, {5, 6, 7, 8}})
  harness.expect({{v, 2, 3, 4}, {5, 6, 7, 8}}, fft.irfftn(fft.rfftn(x)):totable())
end

local function first_plan()
  local context = cl.context()
  return function() impulse(context) end
end

local function has_vkfft() return pcall(fft.fft, array.zeros("cfloat", 17)) end

return {
  {"fft round trip", harness.simply(round_trip), slow = true, needs = has_vkfft},
  {"fft first plan", first_plan, slow = true, needs = has_vkfft, own_queue = true},
}
