-- Scenarios for sweep.lua that use sets and statistics.
local array = require "opencl.array"
local harness = require "spec.faults.harness"

local expect, fresh, simply = harness.expect, harness.fresh, harness.simply

local function segments()
  local v = fresh()
  local x = array.new("int", {{v, 2, 3}, {4, 5, 6}})
  expect({{0, v, 0}, {0, 4, 0}},
    x:cumsum{axis = 2, exclusive = true, segments = {false, false, true}}:totable())
end

local function sets()
  local v = fresh()
  local values, positions, inverse, counts = array.new("int", {v + 1, v, v + 1}):unique_all()
  expect({{v, v + 1}, {2, 1}, {2, 1, 2}, {1, 2}},
    {values:totable(), positions:totable(), inverse:totable(), counts:totable()})
  expect(2, values:searchsorted(v + 1))
end

local function statistics()
  local v = fresh()
  local x = array.new("float", {v + 2, v, v + 1})
  expect(v + 1, x:median())
  expect({2, 5}, x:histogram(2, v, v + 2, {weights = {1, 2, 4}}):totable())
end

return {
  {"array segments", simply(segments), slow = true},
  {"array sets", simply(sets), slow = true},
  {"array statistics", simply(statistics), slow = true},
}
